"""The window manager, as other threads see it.

python-xlib blocks on the server, and the server blocks on its compositor. The manager has its own
thread so that the compositor's thread may drive it.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import get_args

from Xlib import X, Xatom
from Xlib.ext.composite import RedirectManual

from .barrier import Barriers
from .connection import Connection, Event
from .drops import Drops
from .focus import Focus
from .hints import WINDOW_TYPES
from .interface import Done, DropReport, Listener, Reply, Threads, Which
from .loop import Loop
from .selections import Selection
from .states import States
from .transfers import Downloads, Uploads
from .windows import STATES, Windows

_SUPPORTED = (
    "_NET_ACTIVE_WINDOW",
    "_NET_CLIENT_LIST",
    "_NET_CLOSE_WINDOW",
    "_NET_FRAME_EXTENTS",
    "_NET_REQUEST_FRAME_EXTENTS",
    "_NET_SUPPORTING_WM_CHECK",
    "_NET_WM_NAME",
    "_NET_WM_PING",
    "_NET_WM_STATE",
    *STATES,
    "_NET_WM_USER_TIME",
    "_NET_WM_WINDOW_TYPE",
    *WINDOW_TYPES,
)


def _nothing() -> None:
    pass


class Manager:
    """Runs the window manager. Each method is thread-safe and returns at once, even before X is up.

    Calls take effect in order. Callbacks run on the manager's thread. A window that has gone is no
    error, and `done` is still called.
    """

    def __init__(
        self,
        sock: socket.socket,
        listener: Listener,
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

    def resize(self, window_id: int, width: int, height: int) -> None:
        self._loop.post(lambda: self._windows.resize(window_id, width, height))

    def set_states(self, window_id: int, maximized: bool, fullscreen: bool) -> None:
        """Tell a window whether it is maximized or fullscreen. While it is, it cannot resize itself."""
        self._loop.post(lambda: self._states.grant(window_id, maximized, fullscreen))

    def close(self, window_id: int) -> None:
        """Ask a window to close. A client that cannot be asked is disconnected."""
        self._loop.post(lambda: self._windows.close(window_id))

    def focus(self, window_id: int | None, done: Done = _nothing) -> None:
        """Raise a window and give it the keyboard. For a popup, the keyboard goes to its window."""
        self._loop.post(lambda: self._focus.focus(window_id, done))

    def raise_window(self, window_id: int, done: Done = _nothing) -> None:
        """Make a window, with its open popups, the one that pointer events go to."""
        self._loop.post(lambda: self._focus.raise_window(window_id, done))

    def barrier(self, window_id: int, done: Done) -> Callable[[], None]:
        """Call `done` once the window's client has handled its input, or has no windows left.

        This covers the input that Xwayland has read, so first have it answer an xdg_wm_base ping.
        Returns a function that cancels the wait.
        """

        def passed() -> None:
            done()

        self._loop.post(lambda: self._barriers.start(window_id, passed))
        return lambda: self._loop.post(lambda: self._barriers.cancel(passed))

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

    def own_selection(self, which: Which, mime_types: Iterable[str], done: Done = _nothing) -> None:
        """Take a selection from whoever has it, or with no types clear it."""
        offered = list(mime_types)
        self._loop.post(lambda: self._selections[which].own(offered, done))

    def stop(self) -> None:
        """End the thread, even one blocked on a hung server. Pending callbacks are dropped."""
        self._stopped = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        try:
            with self._socket, closing(self._loop) as loop:
                x = Connection(self._socket, self._outer_pid)
                self._windows = Windows(x, loop, self._listener)
                self._barriers = Barriers(x, loop, self._windows, self._threads)
                self._focus = Focus(x, loop, self._windows, self._barriers, self._listener)
                self._states = States(x, loop, self._windows, self._listener)
                transfers = Downloads(x, loop), Uploads(x, loop)
                self._drops = Drops(x, loop, transfers[1])
                self._selections = {
                    which: Selection(which, x, loop, self._listener, *transfers) for which in get_args(Which)
                }
                loop.on(X.SelectionRequest, lambda request: _tell_version(x, transfers[1], request))
                _take_office(x, self._a11y_bus)
                loop.run(x)
        except Exception as error:
            if not self._stopped:
                self._listener.failed(error)


def _tell_version(x: Connection, uploads: Uploads, request: Event) -> None:
    """Answer a client that asks the owner of WM_S0 which version of ICCCM it follows."""
    if request.selection != x.atom("WM_S0") or not request.requestor:
        return
    if request.target == x.atom("VERSION"):
        uploads.send_numbers(request, Xatom.INTEGER, [2, 0])
    elif request.target == x.atom("TARGETS"):
        uploads.send_numbers(request, Xatom.ATOM, [request.target, x.atom("VERSION")])
    else:
        uploads.refuse(request)


def _take_office(x: Connection, a11y_bus: str | None) -> None:
    root, own = x.window(x.root), x.window(x.own)
    root.change_attributes(event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
    root.composite_redirect_subwindows(RedirectManual)
    own.change_property(x.atom("_NET_WM_NAME"), x.atom("UTF8_STRING"), 8, b"seatproxy")
    for window_id in (x.own, x.root):
        x.set_numbers(window_id, "_NET_SUPPORTING_WM_CHECK", "WINDOW", [x.own])
    x.set_numbers(x.root, "_NET_SUPPORTED", "ATOM", map(x.atom, _SUPPORTED))
    x.set_numbers(x.root, "_NET_ACTIVE_WINDOW", "WINDOW", [X.NONE])
    x.set_numbers(x.root, "_NET_CLIENT_LIST", "WINDOW", [])
    if a11y_bus:
        root.change_property(x.atom("AT_SPI_BUS"), x.atom("STRING"), 8, os.fsencode(a11y_bus))
    # Last, since this is what makes Xwayland accept clients: none can map a window unseen.
    own.set_selection_owner(x.atom("WM_S0"), x.now())
