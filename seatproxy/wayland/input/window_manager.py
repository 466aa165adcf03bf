"""What a screen does with the agent's input itself, as a desktop's window manager does."""

import enum
from collections.abc import Collection
from typing import NamedTuple

from ..scene.decoration import Decoration, Part
from ..scene.layout import Layout
from ..scene.windows import Scene, Window
from .keymap import MODIFIER_KEYS
from .pointer import BUTTONS

Point = tuple[float, float]

# evdev codes
_TAB, _F4 = 15, 62
_ALTS, _SHIFTS = {56, 100}, {42, 54}
_DOUBLE_CLICK_SECONDS, _DOUBLE_CLICK_DISTANCE = 0.5, 5


class Shortcut(enum.Enum):
    NEXT_WINDOW = enum.auto()
    CLOSE_WINDOW = enum.auto()


class _Press(NamedTuple):
    window: Window
    part: Part
    point: Point
    time: float


class _Move(NamedTuple):
    window: Window
    grip: Point  # from the window's corner


class WindowManager:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._held: _Press | None = None
        self._last_click: _Press | None = None
        self._move: _Move | None = None

    @property
    def has_the_pointer(self) -> bool:
        """Whether a button is held on a title bar. No app hears of the pointer until it is let go."""
        return bool(self._held or self._move)

    def shortcut(self, key: int, held: Collection[int]) -> Shortcut | None:
        """Return what the screen does when that key goes down, or None if the key is for the app."""
        modifiers = MODIFIER_KEYS.intersection(held)
        scene = self._scene
        backdrop_has_them = scene.active.on_backdrop if scene.active else scene.backdrop
        if not scene.screen or backdrop_has_them or not modifiers & _ALTS:
            return None
        if key == _TAB and modifiers <= _ALTS | _SHIFTS:
            return Shortcut.NEXT_WINDOW
        return Shortcut.CLOSE_WINDOW if key == _F4 and modifiers <= _ALTS else None

    def carry_out(self, shortcut: Shortcut) -> None:
        if not (active := self._scene.active):
            return
        self._scene.dismiss_menus()
        if shortcut is Shortcut.CLOSE_WINDOW:
            active.controls.close()
        else:
            self._scene.activate_next()

    def press(self, decoration: Decoration, button: int, point: Point, now: float) -> None:
        """Take a press on a window's title bar or border."""
        press = _Press(decoration.window, decoration.part_at(*point), point, now)
        before, self._last_click = self._last_click, None
        self._scene.activate(press.window)
        if button != BUTTONS["left"]:
            return
        self._held = press
        if press.part is not Part.TITLE:
            return
        if before and decoration.may_maximize and _is_double_click(before, press):
            press.window.controls.toggle_maximized()
        else:
            self._last_click = press
            self.begin_move(press.window, point)

    def begin_move(self, window: Window, pressed_at: Point) -> None:
        """Have a window follow the pointer, until the button is let go. Its dialogs stay where they are."""
        if window.is_maximized:
            return
        places = Layout(self._scene, window).places
        for dialog in self._scene.dialogs().get(window, ()):
            dialog.position = places[dialog][:2]
        self._move = _Move(window, (pressed_at[0] - places[window].x, pressed_at[1] - places[window].y))

    def pointer_moved(self, x: float, y: float) -> None:
        if self._move:
            window, grip = self._move
            window.position = round(x - grip[0]), round(y - grip[1])
            self._scene.changed()

    def release(self, point: Point) -> None:
        """Let go of the pointer. A button of the title bar acts only if the pointer is still on it."""
        held, self._held, self._move = self._held, None, None
        under = Layout(self._scene, self._scene.active).decoration_at(*point)
        if held and under and (under.window, under.part_at(*point)) == (held.window, held.part):
            if held.part is Part.CLOSE:
                held.window.controls.close()
            elif held.part is Part.MAXIMIZE:
                held.window.controls.toggle_maximized()


def _is_double_click(first: _Press, second: _Press) -> bool:
    is_near = all(
        abs(a - b) <= _DOUBLE_CLICK_DISTANCE for a, b in zip(first.point, second.point, strict=True)
    )
    return first.window is second.window and is_near and second.time - first.time < _DOUBLE_CLICK_SECONDS
