"""The mapped top-level windows: their geometry, their parents and their surfaces.

X positions mean nothing on the desktop, so they are chosen to mirror a captured frame: main windows
at the origin, dialogs centred on them, and popups wherever the client puts them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from Xlib import X, Xutil
from Xlib.protocol.event import ConfigureNotify

from .connection import Connection, Event
from .hints import MAX_SIDE, PROPERTIES, Hints, read_hints
from .interface import ManagerListener, XWindow
from .loop import Loop

FOCUSED, MODAL, FULLSCREEN = "_NET_WM_STATE_FOCUSED", "_NET_WM_STATE_MODAL", "_NET_WM_STATE_FULLSCREEN"
MAXIMIZED = "_NET_WM_STATE_MAXIMIZED_VERT", "_NET_WM_STATE_MAXIMIZED_HORZ"
STATES = (FOCUSED, MODAL, FULLSCREEN, *MAXIMIZED)
_GEOMETRY = {"x": X.CWX, "y": X.CWY, "width": X.CWWidth, "height": X.CWHeight}


@dataclass(eq=False)
class Window:
    id: int
    managed: bool
    popup: bool
    hints: Hints
    position: tuple[int, int]
    size: tuple[int, int]
    pid: int
    surface_id: int = 0
    parent: "Window | None" = None
    reported: XWindow | None = None
    states: set[str] = field(default_factory=set)

    def lineage(self) -> Iterator["Window"]:
        """Yield this window, its parent, and so on."""
        window: Window | None = self
        while window:
            yield window
            window = window.parent


class Mapped:
    """The windows that show."""

    def __init__(self, x: Connection) -> None:
        self._x = x
        self.mapped: dict[int, Window] = {}
        self.on_gone: list[Callable[[Window], object]] = []

    def of_client(self, window_id: int) -> list[Window]:
        """Return the windows of the client that made `window_id`."""
        client = self._x.client_of(window_id)
        return [window for window in self.mapped.values() if self._x.client_of(window.id) == client]


class Windows(Mapped):
    """Manages the windows. They are kept oldest first."""

    def __init__(self, x: Connection, loop: Loop, listener: ManagerListener) -> None:
        super().__init__(x)
        self._listener = listener
        self._watched = {x.atom(name) for name in PROPERTIES}
        self.focused: Window | None = None
        self.on_admitted: list[Callable[[Window], object]] = []
        loop.on(X.MapRequest, self._map_requested)
        loop.on(X.MapNotify, self._mapped)
        loop.on(X.UnmapNotify, self._unmapped)
        loop.on(X.DestroyNotify, lambda event: self._forget(event.window.id))
        loop.on(X.ConfigureRequest, self._configure_requested)
        loop.on(X.ConfigureNotify, self._configured)
        loop.on(X.PropertyNotify, self._property_changed)
        loop.on(X.ClientMessage, self._message)

    def resize(self, window_id: int, width: int, height: int) -> None:
        if (window := self.mapped.get(window_id)) and window.managed:
            window.size = min(max(width, 1), MAX_SIDE), min(max(height, 1), MAX_SIDE)
            self._arrange(window)

    def set_states(self, window: Window, changes: dict[str, bool]) -> None:
        window.states = {name for name in STATES if changes.get(name, name in window.states)}
        self._x.set_numbers(window.id, "_NET_WM_STATE", "ATOM", map(self._x.atom, sorted(window.states)))
        self._report(window)

    def close(self, window_id: int) -> None:
        if window := self.mapped.get(window_id):
            delete = self._x.atom("WM_DELETE_WINDOW")
            if delete in window.hints.protocols:
                self._x.send_message(window_id, "WM_PROTOCOLS", delete, self._x.now())
            else:
                self._x.window(window_id).kill_client()

    def _map_requested(self, event: Event) -> None:
        if event.window.id not in self.mapped:
            self._admit(event.window.id, managed=True)
        event.window.map()

    def _mapped(self, event: Event) -> None:
        if event.window.id not in self.mapped:
            self._admit(event.window.id, managed=not event.override)

    def _admit(self, window_id: int, managed: bool) -> None:
        x, handle = self._x, self._x.window(window_id)
        handle.change_attributes(event_mask=X.PropertyChangeMask | X.FocusChangeMask)
        if managed:
            handle.configure(border_width=0)
            x.set_numbers(window_id, "WM_STATE", "WM_STATE", [Xutil.NormalState, X.NONE])
            x.set_numbers(window_id, "_NET_FRAME_EXTENTS", "CARDINAL", [0] * 4)
        hints = read_hints(x, window_id)
        rect = _rect(handle.get_geometry())
        window = Window(window_id, managed, hints.popup or not managed, hints, *rect, x.pid_of(window_id))
        self.mapped[window_id] = window
        if managed:
            # Until it is raised, a new window must not take the pointer from the one that was.
            handle.configure(stack_mode=X.Above if window.popup else X.Below)
            self._list_clients()
        window.parent = self._choose_parent(window)
        for other in self.mapped.values():  # A dialog may be mapped before its parent.
            if other.hints.transient_for == window_id and not other.popup:
                other.parent = self._choose_parent(other)
        self._arrange(window)
        for callback in self.on_admitted:
            callback(window)

    def _list_clients(self) -> None:
        managed = (window.id for window in self.mapped.values() if window.managed)
        self._x.set_numbers(self._x.root, "_NET_CLIENT_LIST", "WINDOW", managed)

    def _unmapped(self, event: Event) -> None:
        if not (window := self.mapped.get(event.window.id)):
            return
        if event.send_event:
            event.window.unmap()  # Withdrawn while its map request was on the way to us.
            return
        if window.managed:
            event.window.delete_property(self._x.atom("_NET_WM_STATE"))
            self._x.set_numbers(window.id, "WM_STATE", "WM_STATE", [Xutil.WithdrawnState, X.NONE])
        self._forget(window.id)

    def _forget(self, window_id: int) -> None:
        if not (gone := self.mapped.pop(window_id, None)):
            return
        for window in self.mapped.values():
            if window.parent is gone:
                window.parent = gone.parent or self._choose_parent(window)
                self._arrange(window)
        if gone.managed:
            self._list_clients()
        if gone.reported:
            self._listener.window_gone(window_id)
        for callback in self.on_gone:
            callback(gone)

    def _configure_requested(self, event: Event) -> None:
        # Requests to restack are dropped: the stack decides who gets the pointer.
        asked = {name: getattr(event, name) for name, bit in _GEOMETRY.items() if event.value_mask & bit}
        if (window := self.mapped.get(event.window.id)) and window.managed:
            if not window.states & {FULLSCREEN, *MAXIMIZED}:
                window.size = asked.get("width", window.size[0]), asked.get("height", window.size[1])
            window.position = asked.get("x", window.position[0]), asked.get("y", window.position[1])
            self._arrange(window)
        else:
            event.window.configure(**asked)
            self._confirm(event.window.id, *_rect(event.window.get_geometry()))

    def _configured(self, event: Event) -> None:
        if (window := self.mapped.get(event.window.id)) and not window.managed and not event.send_event:
            window.position, window.size = _rect(event)
            self._report(window)

    def _property_changed(self, event: Event) -> None:
        if event.atom in self._watched and (window := self.mapped.get(event.window.id)):
            before, window.hints = window.hints, read_hints(self._x, window.id)
            if window.hints.transient_for != before.transient_for:
                window.parent = self._choose_parent(window)
                self._arrange(window)
            self._report(window)

    def _message(self, event: Event) -> None:
        if event.client_type == self._x.atom("_NET_REQUEST_FRAME_EXTENTS"):
            self._x.set_numbers(event.window.id, "_NET_FRAME_EXTENTS", "CARDINAL", [0] * 4)
        window = self.mapped.get(event.window.id)
        # Only the server may name a surface, and what a client sends is marked as sent.
        if window and event.client_type == self._x.atom("WL_SURFACE_ID") and not event.send_event:
            window.surface_id = event.data[1][0]
            for reported in (window, *self._children(window)):
                self._report(reported)

    def _choose_parent(self, window: Window) -> Window | None:
        candidates = [self.mapped.get(window.hints.transient_for or X.NONE)]
        if window.popup:
            own = [other for other in reversed(self.of_client(window.id)) if other.surface_id]
            candidates += [other for other in own if other.popup and not other.hints.passive]
            candidates += [other for other in own if other is self.focused]
            candidates += [other for other in own if not other.popup]
            candidates.append(self.focused)
        alive = (other for other in candidates if other and other.id in self.mapped)
        return next((other for other in alive if window not in other.lineage()), None)

    def _children(self, window: Window) -> list[Window]:
        return [other for other in self.mapped.values() if other.parent is window]

    def _arrange(self, window: Window) -> None:
        if not window.popup:
            window.position = _centred(window, window.parent) if window.parent else (0, 0)
        if window.managed:
            geometry = dict(zip(_GEOMETRY, (*window.position, *window.size), strict=True))
            self._x.window(window.id).configure(**geometry)
            self._confirm(window.id, window.position, window.size)
        self._report(window)
        for child in self._children(window):
            if not child.popup:
                self._arrange(child)

    def _confirm(self, window_id: int, position: tuple[int, int], size: tuple[int, int]) -> None:
        """Send a ConfigureNotify. Clients wait for one even if nothing changed, when X sends none."""
        fields: dict[str, Any] = dict(zip(_GEOMETRY, (*position, *size), strict=True))
        notice = ConfigureNotify(
            event=window_id, window=window_id, above_sibling=X.NONE, border_width=0, override=False, **fields
        )
        self._x.window(window_id).send_event(notice, event_mask=X.StructureNotifyMask)

    def _report(self, window: Window) -> None:
        if not window.surface_id:
            return
        hints, take_focus = window.hints, self._x.atom("WM_TAKE_FOCUS")
        parent = window.parent.id if window.parent and window.parent.reported else None
        snapshot = XWindow(
            window.id,
            window.surface_id,
            *window.position,
            *window.size,
            title=hints.title,
            app_id=hints.app_id,
            min_size=hints.min_size,
            max_size=hints.max_size,
            transient_for=parent if not window.popup or parent == hints.transient_for else None,
            popup=window.popup,
            passive=hints.passive,
            pid=window.pid,
            parent=parent if window.popup else None,
            modal=MODAL in window.states,
            wants_focus=not hints.opens_unfocused and (hints.wants_focus or take_focus in hints.protocols),
            splash=hints.splash,
            decorated=hints.decorated if window.managed else False,
        )
        if snapshot != window.reported:
            window.reported = snapshot
            self._listener.window_changed(snapshot)


def _rect(geometry: Event) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return the position and size with the border, which is part of the surface."""
    border = 2 * geometry.border_width
    return (geometry.x, geometry.y), (
        min(geometry.width + border, 0xFFFF),
        min(geometry.height + border, 0xFFFF),
    )


def _centred(window: Window, parent: Window) -> tuple[int, int]:
    x, y = (parent.position[axis] + (parent.size[axis] - window.size[axis]) // 2 for axis in (0, 1))
    return min(max(x, 0), MAX_SIDE), min(max(y, 0), MAX_SIDE)
