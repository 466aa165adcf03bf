"""What a spot is known by: its widget, its words, or only where it is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...actions import Point
from ...errors import MissingProgram
from ...geometry import NOWHERE, Rect
from ...protocol.locators import Nth
from ..widgets.atspi import roles
from ..widgets.atspi.atspi import State
from ..widgets.atspi.node import Node
from . import naming, sighting
from .events import Pane, Spot, View
from .moment import Found, Moment, is_vague
from .steps import Call, Locator, Step, Window

_ONE_LINE = 48  # logical pixels


@dataclass(frozen=True)
class Target:
    """A spot, and what there is to know it by."""

    spot: Spot
    locator: Locator | None = None
    bounds: Rect = NOWHERE
    found: Found | None = None
    field_in_sight: Rect | None = None
    words: str = ""  # if it was found by sight
    note: str = ""
    warning: str = ""

    @property
    def node(self) -> Node | None:
        return self.found.node if self.found else None

    @property
    def field(self) -> object:
        """The same for each target in one text field."""
        return self.node.key if self.node and takes_text(self.node) else self.field_in_sight

    @property
    def point(self) -> tuple[int, int]:
        return logical(self.spot, self.spot.point)

    @property
    def is_one_line(self) -> bool:
        if self.field_in_sight:
            return self.field_in_sight.height <= _ONE_LINE * self.spot.view.picture.scale
        return bool(
            self.field and self.node and self.node.role != "terminal" and not self.node.has(State.MULTI_LINE)
        )

    @property
    def position(self) -> tuple[int, int]:
        x, y = self.spot.point
        return logical(self.spot, (x - self.bounds.x, y - self.bounds.y))

    def step(self, call: Call) -> Step:
        view, pane = self.spot.view, self.spot.pane
        has_position = any(name.endswith("position") for name in call.options)
        is_placed = has_position and (self.node or self.field_in_sight)
        panes = [*dict.fromkeys([view.panes[0], pane])] if not self.locator else [pane] if is_placed else []
        return Step(call, self.note, self.warning, needs_size_of=sizes_of(view, panes))


def window_of(view: View, pane: Pane) -> Window:
    size = round(pane.bounds.width / view.picture.scale), round(pane.bounds.height / view.picture.scale)
    return Window(pane.window, pane.title, pane.window == view.windows[0], size)


def sizes_of(view: View, panes: Iterable[Pane]) -> tuple[Window, ...]:
    return tuple(window_of(view, pane) for pane in panes if pane.is_resizable and not pane.is_popup)


def takes_text(node: Node) -> bool:
    return node.role in roles.WITH_TEXT or (node.role == "combobox" and node.editable)


def logical(spot: Spot, point: Point) -> tuple[int, int]:
    """The test runs at scale 1, whatever the desktop's."""
    return int(point[0] / spot.view.picture.scale), int(point[1] / spot.view.picture.scale)


def target_of(spot: Spot, found: Found) -> Target:
    steps = naming.locator_of(found.node, found.look.nodes)
    note = "Nothing but its place in the order tells this one apart." if isinstance(steps[-1], Nth) else ""
    doubt = "" if found.is_sure else "This widget had just changed its looks. Check that it is the right one."
    return Target(spot, Locator(steps), found.node.whole, found, note=note, warning=doubt)


def aim(eyes: sighting.Eyes, moment: Moment, spot: Spot) -> Target:
    """By its widget, or else by its words, or else by where it is."""
    found = moment.widget_at(spot)
    target = _best(eyes, moment, spot, found)
    if spot.is_ahead and target.locator and not (found and found.look is moment.fresh):
        return replace(
            target, warning="The app had not yet drawn the step before. Check that this is the right widget."
        )
    return target


def _best(eyes: sighting.Eyes, moment: Moment, spot: Spot, found: Found | None) -> Target:
    if found and not is_vague(found.node):
        return target_of(spot, found)
    if found and found.node.role in roles.COLLECTIONS:
        return target_of(spot, _row_that_unfolded(found, moment, spot) or found)
    is_unread = not found and moment.has_tree
    why, seen = "No widget is known here", None
    if is_unread:
        why = "The widget here was not read in time, or is not described"
    try:
        seen = sighting.words_at(eyes, spot, may_be_content=moment.leads_to_typing)
    except MissingProgram:
        why += ", and OCR is not installed"
    if seen:
        doubt = f"{why}, so it is found by its words."
        return Target(
            spot, Locator(seen.steps), seen.bounds, None, seen.field, seen.words, warning=doubt * is_unread
        )
    if found and found.node.role not in ("window", "dialog", "alert"):
        return target_of(spot, found)
    return Target(spot, warning=f"{why}, so these are coordinates.")


def _row_that_unfolded(tree: Found, moment: Moment, spot: Spot) -> Found | None:
    """Its arrow is beside it, and no part of it."""
    for row in tree.node.descendants():
        is_level = row.role in roles.ITEMS and row.bounds.y <= spot.point[1] < row.bounds.bottom
        if (
            is_level
            and (now := moment.afterwards(row))
            and now.has(State.EXPANDED) != row.has(State.EXPANDED)
        ):
            return tree._replace(node=row)
    return None


def number_in(value: str | None) -> float | None:
    """Of a slider or a spin button, which may show a unit too."""
    number = re.fullmatch(r"[^\d-]*(-?\d+([.,]\d+)?)\D*", value or "")
    if not number:
        return None
    return float(number[1].replace(",", ".")) if number[2] else int(number[1])
