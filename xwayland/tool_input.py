"""Reports the clicks and keys that clients send by XTEST, with the exact point of each.

The RECORD extension copies each XTEST request to us, and then the event that the server makes of it.
An event with no such request before it is the seat's own. A connection that records can do nothing else.
"""

import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from Xlib import X
from Xlib.error import ConnectionClosedError
from Xlib.ext import record

from .connection import connect_on
from .display import Display
from .interface import Done

_FAKE_INPUT = 2
_EVENT = struct.Struct("=BB18xhh8x")  # its type, its key or button, and the pointer's place on the screen
_NOTHING_ELSE = dict.fromkeys(("core_requests", "core_replies", "delivered_events", "errors"), (0, 0)) | {
    "ext_replies": (0, 0, 0, 0),
    "client_started": False,
    "client_died": False,
}


class ToolInput(NamedTuple):
    is_press: bool
    button: int | None  # None for a key. Which key is not told, since it may be part of a password
    point: tuple[int, int]


def follow(display: Display, started: Done, report: Callable[[ToolInput], object]) -> None:
    """Call `started`, and then `report` for each press and release, from a thread that ends with X."""
    is_a_tools = False

    def read(reply: Any) -> None:
        nonlocal is_a_tools
        if reply.category == record.StartOfData:
            started()
        elif reply.category == record.FromClient:
            is_a_tools = True
        elif reply.category == record.FromServer:
            for kind, detail, x, y in _EVENT.iter_unpack(reply.data):
                if is_a_tools and kind != X.MotionNotify:
                    button = detail if kind in (X.ButtonPress, X.ButtonRelease) else None
                    report(ToolInput(kind in (X.KeyPress, X.ButtonPress), button, (x, y)))
                is_a_tools = False

    def run() -> None:
        with socket.socket(socket.AF_UNIX) as sock, suppress(OSError, ConnectionClosedError):
            sock.connect(display.listeners[0].getsockname())
            x = connect_on(sock, display.cookie)
            xtest = x.query_extension("XTEST").major_opcode
            wanted = {
                "ext_requests": (xtest, xtest, _FAKE_INPUT, _FAKE_INPUT),
                "device_events": (X.KeyPress, X.MotionNotify),
            }
            x.record_enable_context(
                x.record_create_context(0, [record.AllClients], [_NOTHING_ELSE | wanted]), read
            )

    threading.Thread(target=run, name="xwayland-record", daemon=True).start()
