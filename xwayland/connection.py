"""python-xlib on the window manager's socket, with readers that distrust what clients store."""

import re
import socket
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from Xlib import X, Xatom, display
from Xlib.error import XError
from Xlib.ext.res import LocalClientPIDMask
from Xlib.protocol.event import ClientMessage
from Xlib.support import connect

from .display import COOKIE_PROTOCOL

Event = Any  # python-xlib makes up the fields of events and replies at run time.

# A title must fit in a Wayland message, even where every byte becomes three.
_TEXT_WORDS = 256
_LIST_WORDS = 1024


class _Connected(str):
    """A display name that brings its own socket, since python-xlib has no way to take one."""

    socket: socket.socket
    auth: tuple[bytes, bytes]


def _get_socket(name: str, *address: Any, dial: Any = connect.get_socket) -> Any:
    return name.socket if isinstance(name, _Connected) else dial(name, *address)


def _get_auth(sock: Any, name: str, *address: Any, look_up: Any = connect.get_auth) -> Any:
    return name.auth if isinstance(name, _Connected) else look_up(sock, name, *address)


vars(connect).update(get_socket=_get_socket, get_auth=_get_auth)


def connect_on(sock: socket.socket, cookie: bytes = b"") -> Any:
    """Return python-xlib's Display on a socket that is connected already."""
    name = _Connected(":0")
    name.socket, name.auth = sock, (COOKIE_PROTOCOL if cookie else b"", cookie)
    return display.Display(name)


class Connection:
    """The manager's X connection, for one thread only. Windows are passed by id, and atoms by name."""

    def __init__(self, sock: socket.socket, outer_pid: Callable[[int], int] = int) -> None:
        self._outer_pid = outer_pid
        self.display = connect_on(sock)
        # Any window may be gone by the time a request about it arrives.
        self.display.set_error_handler(lambda *_: None)
        self.root: int = self.display.screen().root.id
        self.own = self.create_window()
        self._events: deque[Event] = deque()

    def atom(self, name: str) -> int:
        return int(self.display.get_atom(name))

    def window(self, window_id: int) -> Any:
        return self.display.create_resource_object("window", window_id)

    def create_window(self) -> int:
        window = self.window(self.root).create_window(
            -1, -1, 1, 1, 0, 0, X.InputOnly, override_redirect=True, event_mask=X.PropertyChangeMask
        )
        return int(window.id)

    def client_of(self, window_id: int) -> int:
        return window_id & ~int(self.display.display.info.resource_id_mask)

    def pid_of(self, window_id: int) -> int:
        """Return the pid of the client that made a window, or 0 if it is unknown."""
        with suppress(XError):
            reply = self.display.res_query_client_ids([{"client": window_id, "mask": LocalClientPIDMask}])
            for entry in reply.ids:
                return self._outer_pid(entry.value[0])
        return 0

    def numbers(self, window_id: int, name: str) -> list[int]:
        reply = self.window(window_id).get_property(self.atom(name), X.AnyPropertyType, 0, _LIST_WORDS)
        return list(reply.value) if reply and reply.format == 32 else []

    def text(self, window_id: int, name: str) -> str:
        reply = self.window(window_id).get_property(self.atom(name), X.AnyPropertyType, 0, _TEXT_WORDS)
        return self.decode(reply.property_type, reply.value) if reply and reply.format == 8 else ""

    def decode(self, kind: int, data: bytes) -> str:
        if kind == Xatom.STRING:
            return data.decode("latin-1")
        if kind == self.atom("COMPOUND_TEXT"):
            return _decode_compound(data)
        return data.decode(errors="replace")

    def set_numbers(self, window_id: int, name: str, kind: str, values: Iterable[int]) -> None:
        self.window(window_id).change_property(self.atom(name), self.atom(kind), 32, list(values))

    def send_message(
        self, window_id: int, kind: str, *values: int, by_way_of: int = X.NONE, mask: int = 0
    ) -> None:
        data = [*values, 0, 0, 0, 0, 0][:5]
        message = ClientMessage(window=window_id, client_type=self.atom(kind), data=(32, data))
        self.window(by_way_of or window_id).send_event(message, event_mask=mask)

    def sync(self) -> None:
        self.display.sync()

    def now(self) -> int:
        """Return the server's time. It tells that only in events, so this causes one."""
        clock = self.atom("_SEATPROXY_CLOCK")
        self.set_numbers(self.own, "_SEATPROXY_CLOCK", "CARDINAL", [])
        while True:
            event = self.display.next_event()
            if event.type == X.PropertyNotify and (event.window.id, event.atom) == (self.own, clock):
                return int(event.time)
            self._events.append(event)

    def poll(self) -> Event | None:
        """Return the next event. After None, everything has been sent and it is safe to sleep."""
        if self._events:
            return self._events.popleft()
        if not self.display.pending_events():
            if not self.display.display.data_send:
                return None
            self.sync()  # python-xlib's flush gives up after one partial write.
            return self.poll()
        return self.display.next_event()


_COMPOUND_CODECS = {
    **{b"-%c" % final: f"iso8859-{part}" for part, final in enumerate(b"ABCDLGFHM", start=1)},
    b"-b": "iso8859-15",
    b"%G": "utf-8",
    b"$(A": "gb2312",
    b"$(B": "euc-jp",
    b"$(C": "euc-kr",
}
_HIGH_BIT = bytes(byte | 0x80 if byte > 0x20 else byte for byte in range(256))


def _decode_compound(data: bytes) -> str:
    """Decode COMPOUND_TEXT, in which each escape names the character set of the run that follows."""
    first, *rest = re.split(rb"\x1b([ -/]+[0-~])", data)
    runs, upper_half = [first.decode("latin-1")], "latin-1"
    for escape, run in zip(rest[::2], rest[1::2], strict=True):
        codec = _COMPOUND_CODECS.get(escape, upper_half)
        if escape.startswith(b"-"):
            upper_half = codec
        runs.append((run.translate(_HIGH_BIT) if escape.startswith(b"$") else run).decode(codec, "replace"))
    return "".join(runs)
