"""Which looks at the widgets were true of one gesture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...geometry import Rect
from ..widgets.atspi import details, roles
from ..widgets.atspi.node import Node
from . import likeness, naming
from .events import Look, Spot, View
from .gestures import Aimed, Gesture, Keys

_VAGUE = {"window", "dialog", "alert", "group", "canvas", "document", "toolbar", *roles.COLLECTIONS}
_KEPT_EACH_SIDE = 2
_BORDER = 4  # logical pixels, in which a focus ring or a hover's outline is drawn


class Found(NamedTuple):
    node: Node
    look: Look
    is_sure: bool = True


@dataclass(frozen=True)
class Moment:
    gesture: Gesture
    looks: Sequence[Look]  # oldest first
    previous: Gesture | None = None
    following: Gesture | None = None

    @property
    def before(self) -> list[Look]:
        """The newest first."""
        return [look for look in reversed(self.looks) if look.ended <= self.gesture.began]

    @property
    def fresh(self) -> Look | None:
        """The last look before it, if no other input came since that began."""
        since = self.previous.ended if self.previous else -math.inf
        return next((look for look in self.before if look.began >= since), None)

    @property
    def since(self) -> list[Look]:
        """From its start until the next gesture, the newest first."""
        until = self.following.began if self.following else math.inf
        return [
            look for look in reversed(self.looks) if self.gesture.began <= look.began and look.ended <= until
        ]

    @property
    def outcome(self) -> Look | None:
        """The last look that shows what it did, and nothing that later input did."""
        return next((look for look in self.since if look.began >= self.gesture.ended), None)

    @property
    def later(self) -> list[Look]:
        return [look for look in self.looks if look.ended > self.gesture.began]

    @property
    def around(self) -> list[Look]:
        """The one before it, and those up to the first that began after it."""
        during = [look for look in self.later if look.began < self.gesture.ended]
        return [*self.before[:1], *self.later[: len(during) + 1]]

    @property
    def last_view(self) -> View | None:
        """The frame before other input changed it."""
        if isinstance(self.following, Aimed):
            return self.following.spot.view
        return self.outcome.views[1] if self.outcome else None

    @property
    def leads_to_typing(self) -> bool:
        """In the same window."""
        this, keys = self.gesture, self.following
        if not (isinstance(this, Aimed) and isinstance(keys, Keys)):
            return False
        return keys.edits and keys.spot.pane.window == this.spot.pane.window

    @property
    def has_tree(self) -> bool:
        return any(look.nodes for look in self.looks)

    def value_before(self, node: Node) -> str | None:
        return next((old.value for look in self.before if (old := look.find(node))), None)

    def afterwards(self, node: Node) -> Node | None:
        """The widget once the gesture was over. Unlike keys, a later click is unlikely to touch it."""
        if self.outcome or isinstance(self.following, Keys):
            return self.outcome.find(node) if self.outcome else None
        return next((look.find(node) for look in self.later if look.began >= self.gesture.ended), None)

    def widget_at(self, spot: Spot) -> Found | None:
        """From a look, older or newer, in which it was drawn as the person saw it."""
        sightings = {
            look: Found(node, look)
            for look in [*self.before, *self.later]
            if not look.is_torn
            and all(view.has(spot.pane) for view in look.views)
            and (node := naming.widget_at(look.nodes, spot.pane, spot.point))
        }
        fresh = self.fresh
        for node, look, _ in sightings.values():
            if (look is fresh or not is_vague(node)) and _is_drawn_alike(node, look, spot):
                return Found(node, look)
        before, after = (sightings.get(looks[0]) if looks else None for looks in (self.before, self.later))
        if not before:
            return None
        # Failing that it must have been there both just before and just after. Only the content of a large
        # widget may have changed meanwhile.
        stayed = bool(after and (after.node.key, after.node.name) == (before.node.key, before.node.name))
        if stayed and (before.look is fresh or is_vague(before.node) or before.node.role in roles.WITH_TEXT):
            return before
        return before._replace(is_sure=False) if before.look is fresh else None


def is_vague(node: Node) -> bool:
    """Whether it says little of what a click in it is on."""
    return node.role in _VAGUE


def worth_keeping(looks: Sequence[Look], pending: Sequence[Gesture]) -> list[Look]:
    """Each holds two frames, so only those around the start and the end of a gesture stay."""
    kept = set(looks[-2 * _KEPT_EACH_SIDE :])
    for time in {time for gesture in pending for time in (gesture.began, gesture.ended)}:
        done = sum(look.ended <= time for look in looks)
        kept.update(looks[max(0, done - _KEPT_EACH_SIDE) : done + _KEPT_EACH_SIDE])
    return [look for look in looks if look in kept]


def _is_drawn_alike(node: Node, look: Look, spot: Spot) -> bool:
    seen = spot.view.picture
    areas = list(_telling_areas(node, look, round(_BORDER * seen.scale)))
    return all(likeness.alike(view.picture, seen, area) for view in look.views for area in areas)


def _telling_areas(node: Node, look: Look, border: int) -> Iterator[Rect]:
    """Empty fields, and switches, all look the same: their labels tell them apart."""
    labels = [
        n.bounds
        for n in look.nodes
        if node.label and n.role == "text" and details.plain(n.name) == node.label
    ]
    yield from labels
    if not (labels and node.role in roles.WITH_TEXT):
        x, y, width, height = node.bounds
        yield Rect(x + border, y + border, width - 2 * border, height - 2 * border)
    if node.parent and node.parent.role in roles.ITEMS:  # as do the buttons of a list's rows
        yield node.parent.bounds
