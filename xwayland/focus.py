"""Who gets input: the X focus for keys, and the stacking order for the pointer."""

from contextlib import suppress

from Xlib import X
from Xlib.error import XError

from .barrier import Barriers
from .connection import Connection, Event
from .interface import Done, ManagerListener
from .loop import Loop
from .windows import FOCUSED, Window, Windows

_PATIENCE = 1.0
"""Seconds to wait for a client that moves the focus itself."""


class Focus:
    def __init__(
        self, x: Connection, loop: Loop, windows: Windows, barriers: Barriers, listener: ManagerListener
    ) -> None:
        self._x = x
        self._loop = loop
        self._windows = windows
        self._barriers = barriers
        self._listener = listener
        loop.on(X.FocusIn, self._focus_moved)
        windows.on_gone.append(self._window_gone)

    def raise_window(self, window_id: int, done: Done) -> None:
        if window := self._windows.mapped.get(window_id):
            self._raise(window)
        self._x.sync()
        done()

    def focus(self, window_id: int | None, done: Done) -> None:
        window = self._windows.mapped.get(window_id or X.NONE)
        if window:
            self._raise(window)
            # Popups get their keys by a grab, and close when their window loses the focus.
            window = next((other for other in window.lineage() if not other.popup), window)
        offered = False
        with suppress(XError):
            self._mark(window)
            offered = self._give(window)
        self._x.sync()
        if window and offered and not window.hints.wants_focus:
            self._await_client(window, done)
        else:
            done()

    def _raise(self, window: Window) -> None:
        self._x.window(window.id).configure(stack_mode=X.Above)
        for other in self._windows.mapped.values():
            if other.popup and other.parent is window:
                self._raise(other)

    def _mark(self, window: Window | None) -> None:
        previous, self._windows.focused = self._windows.focused, window
        if window is previous:
            return
        x = self._x
        x.set_numbers(x.root, "_NET_ACTIVE_WINDOW", "WINDOW", [window.id if window else X.NONE])
        for other in (previous, window):
            if other and other.id in self._windows.mapped:
                self._windows.set_states(other, {FOCUSED: other is window})

    def _focus_moved(self, event: Event) -> None:
        """Ask to activate a window that its client has focused, as Tk and Java sometimes do."""
        if (
            event.mode == X.NotifyNormal
            and (focused := self._windows.focused)
            and event.window.id != focused.id
        ):
            holder = self._holder()  # As it is now, since the event may be from before our own last move.
            if holder and holder is not focused and not holder.popup:
                self._listener.window_wishes(holder.id, "activate")

    def _give(self, window: Window | None) -> bool:
        """Give a window the X focus, and return whether its client was sent WM_TAKE_FOCUS."""
        x = self._x
        if not window:
            x.display.set_input_focus(X.NONE, X.RevertToNone, X.CurrentTime)
            return False
        holder = self._holder()
        if holder is window or (holder and holder.popup and window in holder.lineage()):
            return False
        time, take_focus = x.now(), x.atom("WM_TAKE_FOCUS")
        offered = take_focus in window.hints.protocols
        if window.hints.wants_focus or not offered:
            # Even one that wants no keys takes the focus, or they would go to the previous window.
            x.display.set_input_focus(window.id, X.RevertToNone, time)
        if offered:
            x.send_message(window.id, "WM_PROTOCOLS", take_focus, time)
        return offered

    def _holder(self) -> Window | None:
        """Return the top-level window that has the X focus, which clients also move."""
        handle = self._x.display.get_input_focus().focus
        with suppress(XError):
            while not isinstance(handle, int):  # None and PointerRoot come as plain numbers.
                if window := self._windows.mapped.get(handle.id):
                    return window
                handle = handle.query_tree().parent
        return None

    def _await_client(self, window: Window, done: Done) -> None:
        """Call `done` once the client has taken the focus. Java would lose the keys sent before."""

        def finish() -> None:
            self._barriers.cancel(finish)
            self._loop.cancel(timer)
            done()

        timer = self._loop.later(_PATIENCE, finish)
        self._barriers.start(window.id, finish)

    def _window_gone(self, window: Window) -> None:
        if window is self._windows.focused:
            self._mark(None)
        elif window.popup and self._windows.focused and not self._holder():
            self._give(self._windows.focused)  # The popup had taken the focus, and did not hand it back.
