"""The pointer as the app sees it. It is in one hand at a time, and leaves and enters to change hands."""

from typing import Any, Protocol

from ..scene.surface import Surface
from ..scene.windows import Window, window_of
from ..wire.link import Resource
from .hands import Hand, Stamps

BUTTONS = {"left": 0x110, "right": 0x111, "middle": 0x112, "back": 0x113, "forward": 0x114}
VERTICAL, HORIZONTAL = 0, 1
NOTCH = 120
_WHEEL = 0
_HAS_VALUE120 = 8
_UNITS_PER_NOTCH = 10  # GTK and Qt divide by this to get notches

Step = tuple[float, float]


class Constraint(Protocol):
    """An app's request to lock the pointer on a surface, or to confine it there."""

    surface: Surface

    @property
    def locks(self) -> bool: ...

    def follow_pointer(self) -> None:
        """Called when the pointer is on another surface, or in another hand."""


def _window(surface: Surface | None) -> Window | None:
    return window_of(surface) if surface else None


class Pointer:
    def __init__(self, stamps: Stamps, hand: Hand) -> None:
        self.hand = hand
        self.surface: Surface | None = None
        self.buttons: list[int] = []
        self.constraints: list[Constraint] = []
        self._stamps = stamps
        self._position = (0.0, 0.0)
        self._fractions = [0, 0]

    def add(self, pointer: Resource) -> None:
        if self.surface and self.surface.resource.link is pointer.link:
            pointer.emit("enter", self._stamps.serial(self.hand), self.surface.resource, *self._position)
            pointer.emit("frame")

    def move(
        self, hand: Hand, surface: Surface | None, x: float = 0, y: float = 0, by: Step | None = None
    ) -> None:
        """Move to a point of a surface. `by` is the agent's step. The compositor reports the person's."""
        if hand is not self.hand:
            self._fractions = [0, 0]
        # A held button follows the pointer into a window's menus, and nowhere else.
        if self.buttons and (hand is not self.hand or _window(surface) is not _window(self.surface)):
            self.let_go()
        if hand is not self.hand or surface is not self.surface:
            if self.surface:
                self._emit_frame("leave", self._stamps.serial(self.hand), self.surface.resource)
            self.hand, self.surface = hand, surface
            if surface:
                self._emit_frame("enter", self._stamps.serial(hand), surface.resource, x, y)
            for constraint in self.constraints.copy():
                constraint.follow_pointer()
        elif (x, y) == self._position:
            return
        # Also after an enter: menus pick their item on motion only.
        self._position = x, y
        constraints = [each for each in self.constraints if each.surface is surface]
        if by and constraints:
            self._emit_relative_motion(*by)
        if not (by and any(each.locks for each in constraints)):
            self.emit("motion", self._stamps.time(), x, y)
        self.emit("frame")

    def forget_position(self) -> None:
        """The next move is sent even if it goes nowhere."""
        self._position = (-1.0, -1.0)

    def let_go(self) -> None:
        for button in reversed(self.buttons.copy()):
            self.button(button, False)

    def withdraw(self) -> None:
        """Leave without releasing buttons, as when a drag or a window move takes the pointer over."""
        self.buttons.clear()
        self.move(self.hand, None)

    def button(self, button: int, pressed: bool) -> None:
        if pressed == (button in self.buttons) or (pressed and not self.surface):
            return
        if pressed:
            self.buttons.append(button)
        else:
            self.buttons.remove(button)
        self._emit_frame("button", self._stamps.serial(self.hand), self._stamps.time(), button, pressed)

    def turn_wheel(self, axis: int, direction: int) -> None:
        self.emit("axis_source", _WHEEL)
        if direction:
            self.count_notches(axis, direction * NOTCH)
        self._emit_frame("axis", self._stamps.time(), axis, direction * _UNITS_PER_NOTCH)

    def count_notches(self, axis: int, value120: int) -> None:
        """A fine wheel's fractions reach an older client only once they add up to whole notches."""
        self._fractions[axis] += value120
        notches = int(self._fractions[axis] / NOTCH)
        self._fractions[axis] -= notches * NOTCH
        for pointer in self._devices():
            if pointer.version >= _HAS_VALUE120:
                pointer.emit("axis_value120", axis, value120)
            elif notches:
                pointer.emit("axis_discrete", axis, notches)

    def emit(self, name: str, *args: Any) -> None:
        for pointer in self._devices():
            pointer.emit(name, *args)

    def _devices(self) -> list[Resource]:
        return self.surface.resource.link.each("wl_pointer") if self.surface else []

    def _emit_relative_motion(self, dx: float, dy: float) -> None:
        """Send even a motion of no length, or Xwayland presents the pointer as an absolute device."""
        if self.surface:
            microseconds = divmod(self._stamps.time() * 1000, 1 << 32)
            for pointer in self.surface.resource.link.each("zwp_relative_pointer_v1"):
                pointer.emit("relative_motion", *microseconds, dx, dy, dx, dy)

    def _emit_frame(self, name: str, *args: Any) -> None:
        self.emit(name, *args)
        self.emit("frame")
