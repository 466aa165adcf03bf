"""Chooses which readings of the widgets describe the app before, during and after one gesture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...geometry import Rect
from ..widgets.atspi import roles
from ..widgets.atspi.node import Node
from ..widgets.reading.labels import plain
from . import locators, pixels
from .events import Reading, Snapshot, Spot
from .gestures import Gesture, Keys, Located

_VAGUE = {"window", "dialog", "alert", "group", "canvas", "document", "toolbar", *roles.COLLECTIONS}
_KEPT_EACH_SIDE = 2
_BORDER = 4  # logical pixels, in which a focus ring or a hover's outline is drawn


class Found(NamedTuple):
    """A widget, and the reading in which it was found."""

    node: Node
    reading: Reading
    is_sure: bool = True


@dataclass(frozen=True)
class Context:
    """A gesture, with its neighbours and the readings that were made around it."""

    gesture: Gesture
    readings: Sequence[Reading]  # oldest first
    previous: Gesture | None = None
    following: Gesture | None = None

    @property
    def before(self) -> list[Reading]:
        """The readings that ended before the gesture began, the newest first."""
        return [reading for reading in reversed(self.readings) if reading.ended <= self.gesture.began]

    @property
    def fresh(self) -> Reading | None:
        """The last reading before the gesture, or None if other input came after that began."""
        since = self.previous.ended if self.previous else -math.inf
        return next((reading for reading in self.before if reading.began >= since), None)

    @property
    def since(self) -> list[Reading]:
        """The readings made between the gesture's start and the next gesture, the newest first."""
        until = self.following.began if self.following else math.inf
        return [
            reading
            for reading in reversed(self.readings)
            if self.gesture.began <= reading.began and reading.ended <= until
        ]

    @property
    def outcome(self) -> Reading | None:
        """The last reading that shows what the gesture did, and nothing that later input did."""
        return next((reading for reading in self.since if reading.began >= self.gesture.ended), None)

    @property
    def later(self) -> list[Reading]:
        """The readings that ended after the gesture began, the oldest first."""
        return [reading for reading in self.readings if reading.ended > self.gesture.began]

    @property
    def around(self) -> list[Reading]:
        """The last reading before the gesture, those during it, and the first after it."""
        during = [reading for reading in self.later if reading.began < self.gesture.ended]
        return [*self.before[:1], *self.later[: len(during) + 1]]

    @property
    def last_snapshot(self) -> Snapshot | None:
        """The last snapshot after the gesture that no later input had changed."""
        if isinstance(self.following, Located):
            return self.following.spot.snapshot
        return self.outcome.snapshots[1] if self.outcome else None

    @property
    def leads_to_typing(self) -> bool:
        """Whether the next gesture types into the same window."""
        this, keys = self.gesture, self.following
        if not (isinstance(this, Located) and isinstance(keys, Keys)):
            return False
        return keys.edits and keys.spot.pane.window == this.spot.pane.window

    @property
    def has_tree(self) -> bool:
        return any(reading.nodes for reading in self.readings)

    def value_before(self, node: Node) -> str | None:
        return next((old.value for reading in self.before if (old := reading.find(node))), None)

    def afterwards(self, node: Node) -> Node | None:
        """Return the widget as it was once the gesture was over, or None if that is not known.

        A reading from after the next gesture will do, unless that was typing, which may have changed it.
        """
        if self.outcome or isinstance(self.following, Keys):
            return self.outcome.find(node) if self.outcome else None
        return next(
            (reading.find(node) for reading in self.later if reading.began >= self.gesture.ended), None
        )

    def widget_at(self, spot: Spot) -> Found | None:
        """Find the widget at the spot, in a reading in which it was drawn as the person saw it."""
        candidates = {
            reading: Found(node, reading)
            for reading in [*self.before, *self.later]
            if not reading.spans_inputs
            and all(snapshot.has(spot.pane) for snapshot in reading.snapshots)
            and (node := locators.widget_at(reading.nodes, spot.pane, spot.point))
        }
        fresh = self.fresh
        for node, reading, _ in candidates.values():
            is_telling = reading is fresh or not (is_vague(node) or reading.is_undrawn)
            if is_telling and _is_drawn_alike(node, reading, spot):
                return Found(node, reading)
        before, after = (
            candidates.get(readings[0]) if readings else None for readings in (self.before, self.later)
        )
        if not before:
            return None
        # Failing that it must have been there both just before and just after. Only the content of a large
        # widget may have changed meanwhile.
        stayed = bool(after and (after.node.key, after.node.name) == (before.node.key, before.node.name))
        if stayed and (
            before.reading is fresh or is_vague(before.node) or before.node.role in roles.WITH_TEXT
        ):
            return before
        return before._replace(is_sure=False) if before.reading is fresh else None


def is_vague(node: Node) -> bool:
    """Whether the widget is a container, which says little about what a click in it was on."""
    return node.role in _VAGUE


def needed_readings(readings: Sequence[Reading], pending: Sequence[Gesture]) -> list[Reading]:
    """Return the newest readings, and those near a gesture's start or end. Each holds two frames."""
    kept = set(readings[-2 * _KEPT_EACH_SIDE :])
    for time in {time for gesture in pending for time in (gesture.began, gesture.ended)}:
        done = sum(reading.ended <= time for reading in readings)
        kept.update(readings[max(0, done - _KEPT_EACH_SIDE) : done + _KEPT_EACH_SIDE])
    return [reading for reading in readings if reading in kept]


def _is_drawn_alike(node: Node, reading: Reading, spot: Spot) -> bool:
    seen = spot.snapshot.picture
    areas = list(_identifying_areas(node, reading, round(_BORDER * seen.scale)))
    return all(pixels.alike(snapshot.picture, seen, area) for snapshot in reading.snapshots for area in areas)


def _identifying_areas(node: Node, reading: Reading, border: int) -> Iterator[Rect]:
    """Yield the areas whose pixels tell this widget from others. For an empty field, that is its label."""
    labels = [
        n.bounds for n in reading.nodes if node.label and n.role == "text" and plain(n.name) == node.label
    ]
    yield from labels
    if not (labels and node.role in roles.WITH_TEXT):
        x, y, width, height = node.bounds
        yield Rect(x + border, y + border, width - 2 * border, height - 2 * border)
    if node.parent and node.parent.role in roles.ITEMS:  # as do the buttons of a list's rows
        yield node.parent.bounds
