"""The frame at this moment, with its windows and popups."""

from ...wayland.scene.canvas import Canvas
from ...wayland.scene.layout import Layout
from ...wayland.scene.windows import Popup, Scene, Shell, Window, window_of
from ..widgets.sight import Picture
from .events import Pane, View


class Views:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._canvas = Canvas()
        self._layout: Layout | None = None
        self._last: tuple[Layout, View] | None = None

    def layout(self, window: Window) -> Layout:
        """Of the frame that has that window in it."""
        known = self._layout
        if not (known and known.version == self._scene.version and window in known.places):
            known = self._layout = Layout(self._scene, window)
        return known

    def view(self, layout: Layout) -> View:
        if not (self._last and self._last[0] is layout):
            self._canvas.update(layout)
            picture = Picture(self._canvas.crop(layout.bounds), layout.width, layout.height, layout.scale)
            panes = tuple(self.pane(layout, shell) for shell in layout.places)
            self._last = layout, View(picture, panes, tuple(window.id for window in self._scene.windows))
        return self._last[1]

    def now(self) -> View | None:
        return self.view(self.layout(self._scene.active)) if self._scene.active else None

    def pane(self, layout: Layout, shell: Shell) -> Pane:
        window = window_of(shell.surface) or layout.window
        return Pane(
            window.id,
            layout.places[shell],
            window.title,
            is_popup=isinstance(shell, Popup),
            is_menu=isinstance(shell, Popup) and shell.takes_input,
            is_blocked=bool(self._scene.blocker_of(window)),
            is_resizable=window.resizable,
        )
