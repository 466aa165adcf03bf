"""Groups input events into gestures: a click, a drag, a scroll or a run of keys."""

import math
from dataclasses import dataclass, field

from ...actions import ButtonName, Point
from . import events
from .events import Spot, Stroke
from .steps import Step

# As in most toolkits. Distances are in logical pixels.
_DOUBLE_CLICK_SECONDS = 0.4
_DOUBLE_CLICK_DISTANCE = 5
_DRAG_DISTANCE = 8
_SCROLL_DISTANCE = 40
_MOST_CLICKS = 10
PASTED = "The app pasted what was copied outside it, which the test's clipboard lacks."


@dataclass(eq=False)
class Gesture:
    began: float
    ended: float


@dataclass(eq=False)
class Located(Gesture):
    """A gesture that has a place in the frame."""

    spot: Spot


@dataclass(eq=False)
class Click(Located):
    button: ButtonName = "left"
    modifiers: str = ""
    count: int = 1
    opened_menu: bool = False


@dataclass(eq=False)
class Hover(Located):
    """The pointer rested on something, and that opened a menu."""


@dataclass(eq=False)
class Drag(Located):
    to: Spot
    path: list[Point]
    button: ButtonName = "left"
    modifiers: str = ""


@dataclass(eq=False)
class Scroll(Located):
    dx: float
    dy: float
    modifiers: str = ""


@dataclass(eq=False)
class Keys(Located):
    """A run of text and the keys that edit it, or one other key, since that may move the focus."""

    strokes: list[Stroke] = field(default_factory=list)
    repeated: bool = False

    @property
    def edits(self) -> bool:
        return self.strokes[0].edits


@dataclass(eq=False)
class Close(Located):
    pass


@dataclass(eq=False)
class Assertion(Located):
    """A claim about what is at the spot. Like input, it needs its window in front and its menu open."""

    steps: list[Step]


@dataclass(eq=False)
class Remark(Gesture):
    warning: str


class Gestures:
    """The gestures that have not been interpreted yet. Only the last can still grow."""

    def __init__(self) -> None:
        self.pending: list[Gesture] = []
        self._held: Click | None = None
        self._path: list[Point] = []

    def add(self, event: events.Event) -> None:
        if isinstance(event, events.Press | events.KeyPress):
            self.abandon_drag(event.time)
        last = self.pending[-1] if self.pending else None
        match event:
            case events.Press():
                self._press(event, last)
            case events.Motion() if self._held:
                self._path.append(event.point)
            case events.Release():
                self._release(event, last)
            case events.Wheel():
                self._scroll(event, last)
            case events.KeyPress():
                self._key(event, last)
            case events.KeyRepeat() if isinstance(last, Keys):
                last.strokes += last.strokes[-1:] * event.times
                last.ended, last.repeated = event.time, True
            case events.MenuOpened():
                self._menu_opened(event, last)
            case events.Close():
                self.pending.append(Close(event.time, event.time, event.spot))
            case events.WindowTaken() if last is not None and last is self._held:
                self.pending.pop()
                self._held = None
                self.warn(event.time, "Moving or resizing the window is left out.")
            case events.ClipboardRead() if isinstance(last, Click) and last.button != "right":
                if not last.opened_menu:  # a menu may look, to know whether to offer Paste
                    self.warn(event.time, PASTED)
            case events.Delivered() if last and not isinstance(last, Assertion):
                last.ended = event.time
            case events.Unrecordable():
                self.warn(event.time, event.what)

    def warn(self, time: float, warning: str) -> None:
        self.pending.append(Remark(time, time, warning))

    def abandon_drag(self, time: float) -> None:
        """End a drag whose release never came, as when it was cancelled or dropped outside the app."""
        if self._held and not self._held.opened_menu and self._has_moved(self._held):
            self._release(events.Release(time, None), self.pending[-1])

    def _has_moved(self, held: Click) -> bool:
        reach = _DRAG_DISTANCE * held.spot.snapshot.picture.scale
        return any(math.dist(self._path[0], point) >= reach for point in self._path)

    def _press(self, press: events.Press, last: Gesture | None) -> None:
        if self._held and self._held is last and self._held.button != press.button:
            self.warn(press.time, "Two buttons were down at once. Here they take turns.")
        if (
            isinstance(last, Click)
            and (last.button, last.modifiers) == (press.button, press.modifiers)
            and press.time - last.ended < _DOUBLE_CLICK_SECONDS
            and _is_near(last.spot, press.spot, _DOUBLE_CLICK_DISTANCE)
            and last.count < _MOST_CLICKS
            and not last.opened_menu
        ):
            last.count, last.ended = last.count + 1, press.time
        else:
            last = Click(press.time, press.time, press.spot, press.button, press.modifiers)
            self.pending.append(last)
        self._held, self._path = last, [press.spot.point]

    def _release(self, release: events.Release, last: Gesture | None) -> None:
        held, self._held, to = self._held, None, release.spot
        if not held:
            return
        self._path += [to.point] if to else []
        if not self._has_moved(held):
            held.ended = release.time if held is last else held.ended
        elif to and to.depth and (held.opened_menu or held.spot.depth):  # a menu's item, by letting go on it
            if held is last and held.spot.depth == to.depth:
                self.pending.pop()
            self.pending.append(Click(release.time, release.time, to))
        elif held.opened_menu:
            pass
        elif held is not last:
            self.warn(release.time, "A drag is left out: other input came in its midst.")
        else:
            held.count -= 1
            self.pending[-1:] = [held] if held.count else []
            if to and to.snapshot.panes[0].window == held.spot.snapshot.panes[0].window:
                self.pending.append(
                    Drag(held.began, release.time, held.spot, to, self._path, held.button, held.modifiers)
                )
            else:
                self.warn(held.began, "A drag that did not end in its own window is left out.")

    def _scroll(self, wheel: events.Wheel, last: Gesture | None) -> None:
        if (
            isinstance(last, Scroll)
            and last.modifiers == wheel.modifiers
            and _is_near(last.spot, wheel.spot, _SCROLL_DISTANCE)
            and last.dx * wheel.dx >= 0 <= last.dy * wheel.dy  # an end may have stopped the way there
        ):
            last.dx, last.dy, last.ended = last.dx + wheel.dx, last.dy + wheel.dy, wheel.time
        else:
            self.pending.append(
                Scroll(wheel.time, wheel.time, wheel.spot, wheel.dx, wheel.dy, wheel.modifiers)
            )

    def _key(self, key: events.KeyPress, last: Gesture | None) -> None:
        if (
            isinstance(last, Keys)
            and last.edits
            and key.stroke.edits
            and last.spot.pane.window == key.spot.pane.window
            and (key.spot.snapshot.menus or not last.spot.snapshot.menus)
        ):
            last.strokes.append(key.stroke)
            last.ended = key.time
        else:
            self.pending.append(Keys(key.time, key.time, key.spot, [key.stroke]))

    def _menu_opened(self, opened: events.MenuOpened, last: Gesture | None) -> None:
        pointer, menus = opened.pointer, len(opened.pointer.snapshot.menus)
        follows_a_menu = isinstance(last, Hover) or (isinstance(last, Click) and last.opened_menu)
        if isinstance(last, Click) and not last.opened_menu and last.spot.depth == menus - 1:
            last.opened_menu = True
        elif pointer.depth == menus - 1 and (pointer.depth or follows_a_menu):
            self.pending.append(Hover(opened.time, opened.time, pointer))


def _is_near(one: Spot, other: Spot, distance: int) -> bool:
    is_same_pane = one.pane[:2] == other.pane[:2]
    return is_same_pane and math.dist(one.point, other.point) <= distance * one.snapshot.picture.scale
