"""The recorder's raw material: input events, snapshots and readings of widgets. Times are in seconds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ...actions import ButtonName, Point
from ...geometry import Rect
from ..widgets.atspi.node import Node
from ..widgets.sight import Picture

_MOVES = ("ArrowLeft", "ArrowRight", "Home", "End", "Backspace", "Delete")
_EDITING_KEYS = {
    *(f"{held}{key}" for held in ("", "shift+", "ctrl+", "ctrl+shift+") for key in _MOVES),
    *("ctrl+a", "ctrl+x", "ctrl+v", "shift+Insert"),
}


class Pane(NamedTuple):
    """A window or a popup in the frame."""

    window: int  # for a popup, the window that it belongs to
    bounds: Rect
    title: str = ""
    is_popup: bool = False
    is_menu: bool = False
    is_blocked: bool = False
    is_resizable: bool = True

    def shows(self, node: Node) -> bool:
        """Whether the widget is in this window or popup."""
        place = node.projection.place
        return bool(place and (place.window_id, place.in_frame) == (self.window, self.bounds))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The frame at one moment, with the places of its windows and popups."""

    picture: Picture
    panes: tuple[Pane, ...]  # bottom to top
    windows: tuple[int, ...]  # also those that are not in the frame, oldest first
    titles: tuple[str, ...] = ()  # of those windows

    @property
    def menus(self) -> list[Pane]:
        return [pane for pane in self.panes if pane.is_menu]

    def has(self, pane: Pane) -> bool:
        return any((each.window, each.bounds) == (pane.window, pane.bounds) for each in self.panes)


class Spot(NamedTuple):
    """A point at which input arrived, with the frame as it was then.

    On a desktop, `pane` need not be the one that the frame has on top.
    """

    snapshot: Snapshot
    pane: Pane
    point: Point = (0, 0)
    is_ahead: bool = False  # the app lags, so the snapshot may not show the result of earlier input

    @property
    def depth(self) -> int:
        """How deep in menus the point is: 1 in a menu, 2 in its submenu, and 0 anywhere else."""
        return self.snapshot.menus.index(self.pane) + 1 if self.pane.is_menu else 0


@dataclass(frozen=True, eq=False)
class Reading:
    """One reading of all the widgets. It takes a while, so it has a start and an end."""

    began: float
    ended: float
    snapshots: tuple[Snapshot, Snapshot]  # at those two times
    nodes: list[Node]
    spans_inputs: bool = False  # several inputs came during it, so even equal snapshots prove nothing
    is_undrawn: bool = False  # the app had drawn nothing since its last input, so its widgets may be newer

    def find(self, node: Node) -> Node | None:
        """Return the same widget as it is in this reading, or None if it is not there."""
        return next((each for each in self.nodes if each.key == node.key), None)


class Stroke(NamedTuple):
    """One keystroke: either text, or a key such as "ctrl+s"."""

    text: str = ""
    key: str = ""
    is_secret: bool = False  # the app or the caller has said so
    pastes_from_outside: bool = False

    @property
    def edits(self) -> bool:
        """Whether it types text, or is a key that edits text or moves the caret."""
        return bool(self.text) or self.key in _EDITING_KEYS


@dataclass(frozen=True)
class Press:
    time: float
    spot: Spot
    button: ButtonName = "left"
    modifiers: str = ""


@dataclass(frozen=True)
class Motion:
    """The pointer moved while a button was down."""

    time: float
    point: Point


@dataclass(frozen=True)
class Release:
    time: float
    spot: Spot | None  # None outside the app


@dataclass(frozen=True)
class Wheel:
    time: float
    spot: Spot
    dx: float
    dy: float
    modifiers: str = ""


@dataclass(frozen=True)
class KeyPress:
    time: float
    spot: Spot
    stroke: Stroke


@dataclass(frozen=True)
class KeyRepeat:
    """The last key was held down for long enough to be repeated `times` times."""

    time: float
    times: int


@dataclass(frozen=True)
class MenuOpened:
    time: float
    pointer: Spot


@dataclass(frozen=True)
class Close:
    time: float
    spot: Spot


@dataclass(frozen=True)
class WindowTaken:
    """The press that is under way moves or resizes the window."""

    time: float


@dataclass(frozen=True)
class ClipboardRead:
    """The app has asked for what was copied outside it."""

    time: float


@dataclass(frozen=True)
class Delivered:
    """The agent's last action has finished."""

    time: float


@dataclass(frozen=True)
class Unrecordable:
    time: float
    what: str


Event = (
    Press
    | Motion
    | Release
    | Wheel
    | KeyPress
    | KeyRepeat
    | MenuOpened
    | Close
    | WindowTaken
    | ClipboardRead
    | Delivered
    | Unrecordable
)
