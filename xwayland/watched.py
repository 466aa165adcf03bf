"""Reads the windows of a screen that another window manager runs: their places, order and states."""

from collections.abc import Callable
from contextlib import suppress

from Xlib import X
from Xlib.error import XError

from .connection import Connection, Event
from .hints import PROPERTIES, read_hints
from .interface import XScreen, XWindow
from .loop import Loop
from .windows import FULLSCREEN, MAXIMIZED, MODAL, Mapped, Window

_SHADED = "_NET_WM_STATE_SHADED"  # rolled up into its title bar
_STATES = (MODAL, FULLSCREEN, *MAXIMIZED, _SHADED)
_ROOT_PROPERTIES = ("_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW")
_GATHERING_SECONDS = 0.005  # one change comes as a burst of events


class Watched(Mapped):
    """The windows that show. One that is iconified, or is on another desktop, does not count."""

    def __init__(self, x: Connection, loop: Loop, report: Callable[[XScreen], object]) -> None:
        super().__init__(x)
        self.screen = XScreen()
        self._loop = loop
        self._report = report
        self._properties = {x.atom(name) for name in (*PROPERTIES, *_ROOT_PROPERTIES, "_NET_WM_STATE")}
        self._showing: set[int] = set()  # children of the root: the manager's frames, and popups
        self._frames: dict[int, int] = {}  # of each managed window
        self._stale: set[int] = set()  # windows whose hints have changed
        self._is_due = False
        loop.on(X.MapNotify, self._mapped_or_unmapped)
        loop.on(X.UnmapNotify, self._mapped_or_unmapped)
        loop.on(X.ConfigureNotify, self._configured)
        loop.on(X.ReparentNotify, self._reparented)
        loop.on(X.PropertyNotify, self._property_changed)
        # Qt answers a ping only to the window manager, and to those that have chosen StructureNotify.
        wanted = X.SubstructureNotifyMask | X.StructureNotifyMask | X.PropertyChangeMask
        x.window(x.root).change_attributes(event_mask=wanted)

    def refresh(self) -> None:
        """Read the screen and report it, if it may have changed."""
        if not self._is_due:
            return
        self._is_due = False
        x, before = self._x, self.mapped
        manager = x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK") or [x.own]
        not_apps = {x.client_of(x.own), x.client_of(manager[0])}
        self._frames = {each: self._frame_of(each) for each in x.numbers(x.root, "_NET_CLIENT_LIST")}
        framed = {frame: window_id for window_id, frame in self._frames.items()}
        found: list[tuple[Window, tuple[int, int, int, int]]] = []
        for top in x.window(x.root).query_tree().children:
            if top.id in self._showing and (top.id in framed or x.client_of(top.id) not in not_apps):
                with suppress(XError):  # it has gone meanwhile
                    if window := self._read(framed.get(top.id, top.id), managed=top.id in framed):
                        found.append((window, self._rect(top.id)))
        self.mapped = {window.id: window for window, _ in found}
        active = next((each for each in x.numbers(x.root, "_NET_ACTIVE_WINDOW") if each in self.mapped), None)
        screen = XScreen(tuple(self._describe(window, frame, active) for window, frame in found), active)
        if screen != self.screen:
            self.screen = screen
            self._report(screen)
        for window in [each for each in before.values() if each.id not in self.mapped]:
            for callback in self.on_gone:
                callback(window)

    def under_the_pointer(self) -> int | None:
        child = self._x.window(self._x.root).query_pointer().child
        top = child.id if child else None
        return next((each for each in self.mapped if self._frames.get(each, each) == top), None)

    def _refresh_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._loop.later(_GATHERING_SECONDS, self.refresh)

    def _mapped_or_unmapped(self, event: Event) -> None:
        if not event.send_event:
            (self._showing.add if event.type == X.MapNotify else self._showing.discard)(event.window.id)
            self._refresh_soon()

    def _configured(self, event: Event) -> None:
        if event.window.id in self._showing:
            self._refresh_soon()

    def _reparented(self, event: Event) -> None:
        self._frames.pop(event.window.id, None)
        self._showing.discard(event.window.id)
        self._refresh_soon()

    def _property_changed(self, event: Event) -> None:
        if event.atom in self._properties:
            self._stale.add(event.window.id)
            self._refresh_soon()

    def _frame_of(self, window_id: int) -> int:
        """Return the child of the root that holds a managed window, or 0 if the window has gone."""
        if window_id in self._frames:
            return self._frames[window_id]
        with suppress(XError):
            self._x.window(window_id).change_attributes(event_mask=X.PropertyChangeMask)
            while (parent := self._x.window(window_id).query_tree().parent) and parent.id != self._x.root:
                window_id = parent.id
            return window_id
        return 0

    def _read(self, window_id: int, managed: bool) -> Window | None:
        """Return a window as it is now, or None if nothing of it can be seen."""
        x, window = self._x, self.mapped.get(window_id)
        if not (window or managed):
            attributes = x.window(window_id).get_attributes()
            if attributes.win_class == X.InputOnly or not attributes.override_redirect:
                return None
        if not window or window_id in self._stale:
            self._stale.discard(window_id)
            hints, atoms = read_hints(x, window_id), x.numbers(window_id, "_NET_WM_STATE")
            window = window or Window(window_id, managed, False, hints, (0, 0), (0, 0), x.pid_of(window_id))
            window.hints, window.popup = hints, hints.popup or not managed
            window.states = {name for name in _STATES if x.atom(name) in atoms}
        left, top, width, height = self._rect(window_id)
        window.position, window.size = (left, top), (width, height)
        is_off_screen = left + width <= 0 or top + height <= 0
        return None if _SHADED in window.states or (window.popup and is_off_screen) else window

    def _rect(self, window_id: int) -> tuple[int, int, int, int]:
        """Return a window's place on the screen, with its border."""
        geometry = self._x.window(window_id).get_geometry()
        corner, border = self._x.window(self._x.root).translate_coords(window_id, 0, 0), geometry.border_width
        return corner.x - border, corner.y - border, geometry.width + 2 * border, geometry.height + 2 * border

    def _describe(self, window: Window, frame: tuple[int, int, int, int], active: int | None) -> XWindow:
        hints = window.hints
        named = hints.transient_for if hints.transient_for in self.mapped else None
        return XWindow(
            window.id,
            0,
            *window.position,
            *window.size,
            title=hints.title,
            app_id=hints.app_id,
            min_size=hints.min_size,
            max_size=hints.max_size,
            transient_for=None if window.popup else named,
            popup=window.popup,
            passive=hints.passive,
            parent=self._owner_of(window, named, active) if window.popup else None,
            pid=window.pid,
            modal=MODAL in window.states,
            splash=hints.splash,
            decorated=hints.decorated if window.managed else False,
            maximized=window.states >= set(MAXIMIZED),
            fullscreen=FULLSCREEN in window.states,
            frame=frame,
        )

    def _owner_of(self, popup: Window, named: int | None, active: int | None) -> int | None:
        """Return the window that a popup belongs to: the one it names, or the foremost of its process."""
        own = [each.id for each in self.mapped.values() if not each.popup and each.pid == popup.pid]
        return next((each for each in (named, active, *reversed(own)) if each in own), None)
