"""_NET_WM_STATE, and what else a client may ask of its window manager by message.

What only the compositor can grant is passed on as a wish. The property changes once it has come true.
"""

from Xlib import X, Xutil

from .connection import Connection, Event
from .interface import ManagerListener, Wish
from .loop import Loop
from .windows import FULLSCREEN, MAXIMIZED, MODAL, Window, Windows

_ADD, _TOGGLE = 1, 2
_WISHES: dict[tuple[str, ...], tuple[Wish, Wish]] = {
    MAXIMIZED: ("unmaximize", "maximize"),
    (FULLSCREEN,): ("unfullscreen", "fullscreen"),
}


class States:
    def __init__(self, x: Connection, loop: Loop, windows: Windows, listener: ManagerListener) -> None:
        self._x = x
        self._windows = windows
        self._listener = listener
        loop.on(X.ClientMessage, self._message)
        windows.on_admitted.append(self._admitted)

    def grant(self, window_id: int, maximized: bool, fullscreen: bool) -> None:
        if (window := self._windows.mapped.get(window_id)) and window.managed:
            self._windows.set_states(window, dict.fromkeys(MAXIMIZED, maximized) | {FULLSCREEN: fullscreen})

    def _admitted(self, window: Window) -> None:
        """Handle the states that a client wrote into the property before it mapped the window."""
        if window.managed:
            atoms = self._x.numbers(window.id, "_NET_WM_STATE")
            self._windows.set_states(window, {})
            self._change(window, _ADD, atoms)

    def _message(self, event: Event) -> None:
        x, window = self._x, self._windows.mapped.get(event.window.id)
        bits, data = event.data
        if not window or not window.managed or bits != 32:
            return
        if event.client_type == x.atom("_NET_WM_STATE"):
            self._change(window, data[0], list(data[1:3]))
        elif event.client_type == x.atom("_NET_ACTIVE_WINDOW"):
            self._listener.window_wishes(window.id, "activate")
        elif event.client_type == x.atom("_NET_CLOSE_WINDOW"):
            self._windows.close(window.id)
        elif event.client_type == x.atom("WM_CHANGE_STATE") and data[0] == Xutil.IconicState:
            # It stays mapped, so that it can still be captured. Qt draws nothing until it is told so.
            x.set_numbers(window.id, "WM_STATE", "WM_STATE", [Xutil.NormalState, X.NONE])
            self._listener.window_wishes(window.id, "minimize")

    def _change(self, window: Window, action: int, atoms: list[int]) -> None:
        def wanted(name: str) -> bool:
            return name not in window.states if action == _TOGGLE else action == _ADD

        if self._x.atom(MODAL) in atoms:
            self._windows.set_states(window, {MODAL: wanted(MODAL)})
        for names, wishes in _WISHES.items():
            if any(self._x.atom(name) in atoms for name in names):
                self._listener.window_wishes(window.id, wishes[wanted(names[0])])
