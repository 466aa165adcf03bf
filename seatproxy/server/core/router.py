"""Which code serves each request, and who is asking."""

import contextvars
import os
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from ... import _pixels
from ...linux.calls import memfd_create
from ...protocol.messages import Request
from ...wayland.scene.canvas import Canvas
from ...wayland.scene.sheets import Sheet
from ...wayland.wire.fd import Fd

T = TypeVar("T")
R = TypeVar("R", bound=Request[Any])


class SharedSheet(Sheet):
    """A sheet in memory that a client maps too, and knows by its inode."""

    def _allocate(self, size: int) -> _pixels.Mapping:
        file = Fd(memfd_create("seatproxy-frame"))
        os.ftruncate(file.number, size)
        self.unsent: Fd | None = file
        self.inode = os.fstat(file.number).st_ino
        return _pixels.Mapping(file.number, size, True)


class Caller:
    """One control connection. It has a canvas of its own, so no other's capture can draw over it.

    Draw on that only while serving its request: between requests the client borrows the sheet.
    """

    current: contextvars.ContextVar["Caller"] = contextvars.ContextVar("caller")

    def __init__(self) -> None:
        self.canvas = Canvas(SharedSheet)
        self.delivered = 0
        self.files: list[Fd] = []  # those that came with its present request

    @property
    def sheets(self) -> list[SharedSheet]:
        return cast(list[SharedSheet], self.canvas.sheets.all)

    def new_memory(self) -> Fd | None:
        """Return the file of the present sheet, if the client has yet to get it."""
        file, self.sheets[0].unsent = self.sheets[0].unsent, None
        return file


class Router:
    """Passes each request to its handler. Requests that a handler makes share its caller and deadline."""

    def __init__(self, check_running: Callable[[], None]) -> None:
        self.kinds: dict[str, type[Request[Any]]] = {}
        self.before_each_call: list[Callable[[Request[Any]], Awaitable[None]]] = []  # that a client makes
        self._check_running = check_running
        self._handlers: dict[type, Callable[[Any], Awaitable[Any]]] = {}
        self._outlast_the_app: set[type] = set()

    def serve(self, kind: type[R], handler: Callable[[R], Awaitable[Any]], *, needs_app: bool = True) -> None:
        """Register a handler. One that opens a trace step passes `needs_app=False`, as the step checks."""
        self.kinds[kind.__name__] = kind
        self._handlers[kind] = handler
        if not needs_app:
            self._outlast_the_app.add(kind)

    async def call(self, request: Request[T]) -> T:
        if type(request) not in self._outlast_the_app:
            self._check_running()
        value: T = await self._handlers[type(request)](request)
        return value
