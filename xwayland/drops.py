"""Dropping files on a client. The manager plays the source's part in XDND, with no pointer involved."""

from dataclasses import dataclass

from Xlib import X, Xatom

from .connection import Connection, Event
from .interface import DropReport
from .loop import Loop
from .transfers import Uploads

_VERSION = 5
_OLDEST_VERSION = 3
_URI_LIST = "text/uri-list"
_TAKEN = 0b11  # XDND names the low bit. tkdnd 2.6 sets the next.


@dataclass
class _Drop:
    target: int
    receiver: int  # The target, or the proxy that it names.
    version: int
    position: int  # On the root window, as XDND packs it.
    uri_list: bytes
    report: DropReport


class Drops:
    """Carries out one drop at a time. The last one's data stays on offer, for a client that is late."""

    def __init__(self, x: Connection, loop: Loop, uploads: Uploads) -> None:
        self._x = x
        self._uploads = uploads
        self._drop: _Drop | None = None
        loop.on(X.ClientMessage, self._message)
        loop.on(X.SelectionRequest, self._requested)

    def begin(self, window_id: int, point: tuple[int, int], uri_list: bytes, report: DropReport) -> None:
        x, self._drop = self._x, None
        on_root = x.window(x.root).translate_coords(window_id, *point)
        target = window_id
        while target:
            receiver = (x.numbers(target, "XdndProxy") or [target])[0]
            version = min([_VERSION, *(x.numbers(receiver, "XdndAware") or [0])[:1]])
            if version >= _OLDEST_VERSION:
                position = (on_root.x & 0xFFFF) << 16 | on_root.y & 0xFFFF
                self._drop = _Drop(target, receiver, version, position, uri_list, report)
                x.window(x.own).set_selection_owner(x.atom("XdndSelection"), x.now())
                self._send("XdndEnter", version << 24, x.atom(_URI_LIST))
                return
            child = x.window(target).translate_coords(x.root, on_root.x, on_root.y).child
            target = child and child.id
        report("failed")

    def hover(self) -> None:
        if self._drop:
            self._send("XdndPosition", 0, self._drop.position, self._x.now(), self._x.atom("XdndActionCopy"))

    def end(self, release: bool) -> None:
        if release:
            self._send("XdndDrop", 0, self._x.now())
        else:
            self._send("XdndLeave")

    def _send(self, kind: str, *values: int) -> None:
        if drop := self._drop:
            self._x.send_message(drop.target, kind, self._x.own, *values, by_way_of=drop.receiver)

    def _message(self, event: Event) -> None:
        bits, data = event.data
        if not (drop := self._drop) or bits != 32:
            return
        if event.client_type == self._x.atom("XdndStatus"):
            drop.report("accepted" if data[1] & 1 else "refused")
        elif event.client_type == self._x.atom("XdndFinished"):
            drop.report("finished" if data[1] & _TAKEN or drop.version < _VERSION else "failed")

    def _requested(self, request: Event) -> None:
        x = self._x
        if request.selection != x.atom("XdndSelection") or not request.requestor:
            return
        if self._drop and request.target == x.atom(_URI_LIST):
            self._uploads.send(request, request.target, self._drop.uri_list)
            self._drop.report("read")
        elif request.target == x.atom("TARGETS"):
            self._uploads.send_numbers(request, Xatom.ATOM, [request.target, x.atom(_URI_LIST)])
        else:
            self._uploads.refuse(request)
