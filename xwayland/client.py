"""The seat's own X client, as other threads see it: what a rootless and a rootful server both need.

python-xlib blocks on the server, and the server blocks on its compositor. The client has its own
thread so that the compositor's thread may drive it.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Generic, TypeVar, get_args

from .connection import Connection
from .drops import Drops
from .interface import Done, DropReport, Listener, Reply, Threads, Which
from .loop import Loop
from .selections import Selection
from .transfers import Downloads, Uploads

L = TypeVar("L", bound=Listener)


def nothing() -> None:
    pass


class Client(Generic[L]):
    """Runs the X client. Each method is thread-safe and returns at once, even before X is up.

    Calls take effect in order. Callbacks run on the client's thread. A window that has gone is no
    error, and `done` is still called.
    """

    def __init__(
        self,
        sock: socket.socket,
        listener: L,
        threads: Threads,
        a11y_bus: str | None = None,
        outer_pid: Callable[[int], int] = int,
    ) -> None:
        """Takes over `sock`, whose other end is Xwayland's `-wm` fd.

        `a11y_bus` is the address of the accessibility bus, which Qt 5 looks for on the root window.
        `outer_pid` translates the pids of a server that has a namespace of its own.
        """
        self._socket = sock
        self._listener = listener
        self._threads = threads
        self._a11y_bus = a11y_bus
        self._outer_pid = outer_pid
        self._loop = Loop()
        self._stopped = False
        threading.Thread(target=self._run, name="xwayland-wm", daemon=True).start()

    def begin_drop(self, window_id: int, point: tuple[int, int], uri_list: bytes, report: DropReport) -> None:
        """Bring files to a point in a window. `report` gets each thing that the client then says or does."""
        self._loop.post(lambda: self._drops.begin(window_id, point, uri_list, report))

    def hover_drop(self) -> None:
        """Ask the client whether it would take the files."""
        self._loop.post(lambda: self._drops.hover())

    def end_drop(self, release: bool) -> None:
        """Drop the files if `release` is true, or else take them away."""
        self._loop.post(lambda: self._drops.end(release))

    def read_selection(self, which: Which, mime_type: str, done: Reply) -> None:
        """Fetch an X client's selection. `done` gets None if it refuses, stalls, dies or has too much."""
        self._loop.post(lambda: self._selections[which].read(mime_type, done))

    def own_selection(self, which: Which, mime_types: Iterable[str], done: Done = nothing) -> None:
        """Take a selection from whoever has it, or with no types clear it."""
        offered = list(mime_types)
        self._loop.post(lambda: self._selections[which].own(offered, done))

    def stop(self) -> None:
        """End the thread, even one blocked on a hung server. Pending callbacks are dropped."""
        self._stopped = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _begin(self, x: Connection, uploads: Uploads) -> None:
        """Set up a subclass's part. It must take WM_S0, since Xwayland accepts no other client before."""
        raise NotImplementedError

    def _run(self) -> None:
        try:
            with self._socket, closing(self._loop) as loop:
                x = Connection(self._socket, self._outer_pid)
                downloads, uploads = Downloads(x, loop), Uploads(x, loop)
                self._drops = Drops(x, loop, uploads)
                self._selections = {
                    which: Selection(which, x, loop, self._listener, downloads, uploads)
                    for which in get_args(Which)
                }
                if self._a11y_bus:
                    address = os.fsencode(self._a11y_bus)
                    x.window(x.root).change_property(x.atom("AT_SPI_BUS"), x.atom("STRING"), 8, address)
                self._begin(x, uploads)
                loop.run(x)
        except Exception as error:
            if not self._stopped:
                self._listener.failed(error)
