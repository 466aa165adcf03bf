"""The window manager of a rootless server, as other threads see it."""

from collections.abc import Callable

from Xlib import X, Xatom
from Xlib.ext.composite import RedirectManual

from .barrier import Barriers
from .client import Client, nothing
from .connection import Connection, Event
from .focus import Focus
from .hints import WINDOW_TYPES
from .interface import Done, ManagerListener
from .states import States
from .transfers import Uploads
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


class Manager(Client[ManagerListener]):
    def resize(self, window_id: int, width: int, height: int) -> None:
        self._loop.post(lambda: self._windows.resize(window_id, width, height))

    def set_states(self, window_id: int, maximized: bool, fullscreen: bool) -> None:
        """Tell a window whether it is maximized or fullscreen. While it is, it cannot resize itself."""
        self._loop.post(lambda: self._states.grant(window_id, maximized, fullscreen))

    def close(self, window_id: int) -> None:
        """Ask a window to close. A client that cannot be asked is disconnected."""
        self._loop.post(lambda: self._windows.close(window_id))

    def focus(self, window_id: int | None, done: Done = nothing) -> None:
        """Raise a window and give it the keyboard. For a popup, the keyboard goes to its window."""
        self._loop.post(lambda: self._focus.focus(window_id, done))

    def raise_window(self, window_id: int, done: Done = nothing) -> None:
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

    def _begin(self, x: Connection, uploads: Uploads) -> None:
        loop = self._loop
        self._windows = Windows(x, loop, self._listener)
        self._barriers = Barriers(x, loop, self._windows, self._threads)
        self._focus = Focus(x, loop, self._windows, self._barriers, self._listener)
        self._states = States(x, loop, self._windows, self._listener)
        loop.on(X.SelectionRequest, lambda request: _tell_version(x, uploads, request))
        _take_office(x)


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


def _take_office(x: Connection) -> None:
    root, own = x.window(x.root), x.window(x.own)
    root.change_attributes(event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
    root.composite_redirect_subwindows(RedirectManual)
    own.change_property(x.atom("_NET_WM_NAME"), x.atom("UTF8_STRING"), 8, b"seatproxy")
    for window_id in (x.own, x.root):
        x.set_numbers(window_id, "_NET_SUPPORTING_WM_CHECK", "WINDOW", [x.own])
    x.set_numbers(x.root, "_NET_SUPPORTED", "ATOM", map(x.atom, _SUPPORTED))
    x.set_numbers(x.root, "_NET_ACTIVE_WINDOW", "WINDOW", [X.NONE])
    x.set_numbers(x.root, "_NET_CLIENT_LIST", "WINDOW", [])
    # Last, since this is what makes Xwayland accept clients: none can map a window unseen.
    own.set_selection_owner(x.atom("WM_S0"), x.now())
