"""Windows and popups, whichever protocol made them, and which window the agent is working in."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from seatproxy.geometry import NOWHERE, Rect

from .surface import Surface


class Shell:
    """A surface tree that stands on its own: a window or a popup."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.laid_out: Any = None  # its place and layers in the last layout, for reuse
        self.on_backdrop = False  # if so, the backdrop has its pixels and its place

    @property
    def geometry(self) -> Rect:
        """The part that is not shadow, in the surface's coordinates."""
        bounds = functools.reduce(Rect.union, (rect for _, rect in self.surface.tree()), NOWHERE)
        declared = self.surface.current.geometry
        visible = declared.intersection(bounds) if declared else NOWHERE
        return bounds if visible.empty else visible


class WindowControls(Protocol):
    def show_activated(self, activated: bool) -> None: ...
    def close(self) -> None: ...
    def toggle_maximized(self) -> None: ...


class Window(Shell):
    _ids = itertools.count(1)

    def __init__(self, surface: Surface, controls: WindowControls) -> None:
        super().__init__(surface)
        self.id = next(self._ids)
        self.controls = controls
        self.title = ""
        self.app_id = ""
        self.pid = 0  # of the process that draws it, where that is known
        self.parent: Window | None = None
        self.implied_parent: Window | None = None  # counts only while it has no other
        self.min_size = self.max_size = (0, 0)  # in surface units; 0 is no limit
        self.mapped = self.was_ever_mapped = False
        self.modal = False
        self.tells_if_modal = False  # Qt on Wayland did not, before it knew xdg-dialog
        self.blocked_by: Window | None = None  # as found by trying, where the app does not tell
        self.wants_focus = True  # when it opens
        self.is_splash = False  # only X11 has a way to say so
        # Whether it lets the desktop frame it; None if it has not said. It may draw a frame of its own.
        self.decorated: bool | None = None
        self.cascade = 0  # how many steps it lies from the middle of a screen, or of its parent there
        self.position: tuple[int, int] | None = None  # of its corner, once it has been dragged on a screen
        self.commits = 0  # of it and its popups, counted on a screen only
        self.drawn_in_version = 0  # of the scene, at the last of those
        self.is_maximized = False  # or fullscreen, where the seat itself decides that

    @property
    def resizable(self) -> bool:
        return not all(self.max_size) or self.min_size != self.max_size

    def can_fill(self, screen: Rect) -> bool:
        """Whether the app allows the window to grow to the size of the screen."""
        return self.resizable and all(
            not most or most >= side for most, side in zip(self.max_size, screen[2:], strict=True)
        )

    def ancestry(self) -> Iterator[Window]:
        window: Window | None = self
        while window:
            yield window
            window = window.parent


class Popup(Shell):
    def __init__(self, surface: Surface, parent: Shell, dismiss: Callable[[], None]) -> None:
        super().__init__(surface)
        self.parent = parent
        self.dismiss = dismiss
        self.position = (0, 0)  # of its geometry, from the corner of its parent's
        self.grabbing = False
        self.grabbing_on_host = False
        self.dismisses_itself = False  # on a click outside it, which must therefore reach its client
        self.is_tooltip = False

    @property
    def takes_input(self) -> bool:
        return self.grabbing or (self.dismisses_itself and not self.is_tooltip)


class Backdrop:
    """A surface that covers the screen, and has windows drawn in it by a window manager of its own."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.places: dict[Shell, Rect] = {}  # of its windows and popups, from bottom to top
        self.frames: dict[Shell, Rect] = {}  # the same, with their borders and title bars

    def shell_at(self, x: float, y: float) -> Shell | None:
        """Return the window or popup that shows at that point. A title bar belongs to none."""
        top = next((shell for shell, frame in reversed(self.frames.items()) if frame.contains(x, y)), None)
        return top if top and self.places[top].contains(x, y) else None


def shell_at(surface: Surface, x: float, y: float) -> Shell | None:
    """Return the window or popup that a surface shows at that point of the frame."""
    shell = surface.root.shell
    return (
        shell.shell_at(x, y) if isinstance(shell, Backdrop) else shell if isinstance(shell, Shell) else None
    )


def window_of(surface: Surface) -> Window | None:
    shell = surface.root.shell
    while isinstance(shell, Popup):
        shell = shell.parent
    return shell if isinstance(shell, Window) else None


class Scene:
    """The windows and popups that are mapped, oldest first, and which window is active."""

    def __init__(self, screen: Rect | None = None) -> None:
        self.screen = screen  # with one, the frame has its size and shows every window
        self.backdrop: Backdrop | None = None
        self.windows: list[Window] = []
        self.popups: list[Popup] = []
        self.checking_modality = False  # meanwhile `blocked_by` may be out of date
        self.version = 0
        self.structure_version = 0  # does not count mere commits
        self.on_change: Callable[[], None] = lambda: None
        self.on_active_change: Callable[[], None] = lambda: None
        self._by_recency: list[Window] = []
        self._main: Window | None = None

    @property
    def active(self) -> Window | None:
        return self._by_recency[-1] if self._by_recency else None

    @property
    def has_picture(self) -> bool:
        """Whether there is a frame to show. A screen has one even when it is empty."""
        return bool(self.screen or self.windows)

    def changed(self) -> None:
        self.structure_version += 1
        self.redrawn()

    def redrawn(self, surface: Surface | None = None) -> None:
        """Note a commit, which by itself opens, closes and retitles nothing."""
        if self.screen and surface and (window := window_of(surface)):
            window.commits, window.drawn_in_version = window.commits + 1, self.version + 1
        self.version += 1
        self.on_change()

    def takes_as_main(self, window: Window) -> bool:
        """Decide whether an opening window fills the screen. The first does, unless it is a splash."""
        if not (self._main and self._main.surface.shell is self._main):
            is_first = all(other.is_splash or other.decorated is False for other in self.windows)
            may_fill = window.resizable and not (window.parent or window.modal or window.is_splash)
            self._main = window if is_first and may_fill else None
        return self.is_main(window)

    def is_main(self, window: Window) -> bool:
        return self._main is window

    def update(self, shell: Shell) -> None:
        """Map or unmap a shell, according to whether its surface has content."""
        if not shell.surface.current.buffer:
            self.remove(shell)
        elif isinstance(shell, Window) and not shell.mapped:
            self._map(shell)
        elif isinstance(shell, Popup) and shell not in self.popups:
            self.popups.append(shell)
            self.changed()

    def remove(self, shell: Shell) -> None:
        if isinstance(shell, Popup) and shell in self.popups:
            self.popups.remove(shell)
        elif isinstance(shell, Window) and shell.mapped:
            was_active, shell.mapped = shell is self.active, False
            self.windows.remove(shell)
            self._by_recency.remove(shell)
            for window in self.windows:
                if window.parent is shell:
                    window.parent = shell.parent
                if window.implied_parent is shell:
                    window.implied_parent = None
            if was_active:
                self._bring_forward(self.active)
                self.on_active_change()
        self.changed()

    def dismiss_menus(self) -> None:
        """Tell the app to close each popup that holds a grab, from the top down."""
        for popup in reversed(self.popups.copy()):
            if popup.grabbing:
                popup.dismiss()

    def activate(self, window: Window) -> None:
        """Make a window the active one or, if it is blocked, the modal dialog that blocks it."""
        before, order = self.active, self._by_recency.copy()
        self._bring_forward(window)
        if self.active is not before:
            self.on_active_change()
        if self._by_recency != order:
            self.changed()

    def activate_next(self) -> None:
        """Activate the window that has not been active for longest. Repeating this reaches every window."""
        if window := next((each for each in self._by_recency if not self.blocker_of(each)), None):
            self.activate(window)

    def set_modal(self, window: Window, modal: bool) -> None:
        if modal != window.modal:
            window.modal = modal
            self.family_changed()

    def set_blocked(self, windows: list[Window], free: list[Window]) -> None:
        """Record that of one app's `windows` only the `free` ones take input. This replaces any guess."""
        dialogs = [window for window in free if self.parent_of(window) not in free]
        before = [(window.modal, window.blocked_by) for window in windows]
        for window in windows:
            related = [each for each in dialogs if self.lineage(each)[-1] is self.lineage(window)[-1]]
            window.modal, window.blocked_by = False, None if window in free else (related or dialogs)[-1]
        for window in windows:
            if dialog := window.blocked_by:
                dialog.modal = True
        if before != [(window.modal, window.blocked_by) for window in windows]:
            self.family_changed()

    def family_changed(self) -> None:
        """Note that a window has another parent or modality, so the active one may now be blocked."""
        if self.active:
            self.activate(self.active)
        self.changed()

    def parent_of(self, window: Window) -> Window | None:
        if window.parent and window.parent.mapped:
            return window.parent
        implied = window.implied_parent
        # It must head its own family, or there could be a circle.
        return (
            implied if implied and implied.mapped and not (implied.parent or implied.implied_parent) else None
        )

    def lineage(self, window: Window) -> list[Window]:
        """Return this window, the one that it is shown on, and so on."""
        found = [window]
        while parent := self.parent_of(found[-1]):
            found.append(parent)
        return found

    def dialogs(self) -> dict[Window | None, list[Window]]:
        """Return each window's dialogs, bottom to top. Windows without a parent are under None."""
        found: dict[Window | None, list[Window]] = {}
        for window in self._by_recency:
            found.setdefault(self.parent_of(window), []).append(window)
        return found

    def blocker_of(self, window: Window) -> Window | None:
        """Return the modal dialog that keeps input from this window, if there is one.

        Such a dialog blocks the rest of its family or, if it has no parent, of its process.
        """
        if window.blocked_by and window.blocked_by.mapped:
            return window.blocked_by
        own = self.lineage(window)
        modals = {
            other: lineage
            for other in self.windows
            if other.modal
            and ((lineage := self.lineage(other))[-1] is own[-1] or _blocks_its_process(other, window))
        }
        covered = {parent for lineage in modals.values() for parent in lineage[1:]}
        newest = next((modal for modal in reversed(modals) if modal not in covered), None)
        return None if newest in own else newest

    def _map(self, window: Window) -> None:
        before, window.mapped = self.active, True
        if self.screen:  # so that one window does not hide its twin
            taken = {other.cascade for other in self.windows if other.geometry[2:] == window.geometry[2:]}
            window.cascade = next(step for step in itertools.count() if step not in taken)
        # Windows that open together are drawn in any order. The first would take the keys from its own
        # dialog, and on a screen it would hide the rest.
        younger = [
            other
            for other in self._by_recency
            if not window.was_ever_mapped and other.id > window.id
            if self.screen or window in other.ancestry()
        ]
        window.was_ever_mapped = True
        self.windows.insert(min(map(self.windows.index, younger), default=len(self.windows)), window)
        self._by_recency.append(window)
        self._bring_forward(window if window.wants_focus or not self.parent_of(window) else before)
        for other in younger:
            self._bring_forward(other)
        if self.active is not before:
            self.on_active_change()
        self.changed()

    def _bring_forward(self, window: Window | None) -> None:
        if not window:
            return
        front = self.blocker_of(window) or window
        if front.modal and not self.parent_of(front):
            blocked = (
                each for each in [window, *reversed(self._by_recency)] if _blocks_its_process(front, each)
            )
            heads = (self.lineage(each)[-1] for each in blocked)
            front.implied_parent = next((head for head in heads if head is not front), None)
        for each in reversed(self.lineage(front) + self.lineage(window)):
            self._by_recency.remove(each)
            self._by_recency.append(each)


def _blocks_its_process(modal: Window, window: Window) -> bool:
    same_link = modal.surface.resource.link is window.surface.resource.link
    return not modal.parent and same_link and modal.pid == window.pid
