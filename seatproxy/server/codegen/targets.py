"""Finds how the test can point at a spot: by its widget, by its words, or only by coordinates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...actions import Point
from ...errors import MissingProgram, NoMatch, StaleRef
from ...geometry import NOWHERE, Rect
from ...protocol.locators import Nth
from ...protocol.recording import PointOrRef
from ..widgets import numbers, refs
from ..widgets.atspi import roles
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from . import locators
from .context import Context, Found, is_vague
from .events import Pane, Reading, Snapshot, Spot
from .steps import Call, Locator, Step, Window

_ONE_LINE = 48  # logical pixels


@dataclass(frozen=True)
class Target:
    """A spot, with its locator and widget if it has them."""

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
        """A value that is equal for all targets in one text field, or None outside any field."""
        return self.node.key if self.node and takes_text(self.node) else self.field_in_sight

    @property
    def point(self) -> tuple[int, int]:
        return logical(self.spot, self.spot.point)

    @property
    def is_one_line(self) -> bool:
        if self.field_in_sight:
            return self.field_in_sight.height <= _ONE_LINE * self.spot.snapshot.picture.scale
        return bool(
            self.field and self.node and self.node.role != "terminal" and not self.node.has(State.MULTI_LINE)
        )

    @property
    def position(self) -> tuple[int, int]:
        x, y = self.spot.point
        return logical(self.spot, (x - self.bounds.x, y - self.bounds.y))

    def step(self, call: Call) -> Step:
        """Wrap a call on this target in a step, with its comments and the window sizes that it needs."""
        snapshot, pane = self.spot.snapshot, self.spot.pane
        has_position = any(name.endswith("position") for name in call.options)
        is_placed = has_position and (self.node or self.field_in_sight)
        panes = (
            [*dict.fromkeys([snapshot.panes[0], pane])] if not self.locator else [pane] if is_placed else []
        )
        return Step(call, self.note, self.warning, needs_size_of=sizes_of(snapshot, panes))


def window_of(snapshot: Snapshot, pane: Pane) -> Window:
    size = (
        round(pane.bounds.width / snapshot.picture.scale),
        round(pane.bounds.height / snapshot.picture.scale),
    )
    place, start = snapshot.windows.index(pane.window), locators.stable_start(pane.title)
    title = start.source
    others = [each for at, each in enumerate(snapshot.titles) if at != place]
    is_telling = title not in others and (title == pane.title or not any(title in each for each in others))
    return Window(pane.window, start if title and is_telling else None, place, size)


def sizes_of(snapshot: Snapshot, panes: Iterable[Pane]) -> tuple[Window, ...]:
    return tuple(window_of(snapshot, pane) for pane in panes if pane.is_resizable and not pane.is_popup)


def takes_text(node: Node) -> bool:
    return node.role in roles.WITH_TEXT or (node.role == "combobox" and node.editable)


def logical(spot: Spot, point: Point) -> tuple[int, int]:
    """Convert a point to logical pixels. The test runs at scale 1, whatever the desktop's."""
    return int(point[0] / spot.snapshot.picture.scale), int(point[1] / spot.snapshot.picture.scale)


def target_of(spot: Spot, found: Found) -> Target:
    steps = locators.locator_of(found.node, found.reading.nodes)
    note = "Nothing but its place in the order tells this one apart." if isinstance(steps[-1], Nth) else ""
    doubt = "" if found.is_sure else "This widget had just changed its looks. Check that it is the right one."
    return Target(spot, Locator(steps), found.node.whole, found, note=note, warning=doubt)


def target_at(ocr: locators.Ocr, context: Context, spot: Spot) -> Target:
    """Return the target at the spot: by its widget, or else by its words, or else by coordinates."""
    found = context.widget_at(spot)
    target = _best_target(ocr, context, spot, found)
    if spot.is_ahead and target.locator and not (found and found.reading is context.fresh):
        return replace(
            target, warning="The app had not yet drawn the step before. Check that this is the right widget."
        )
    return target


def _best_target(ocr: locators.Ocr, context: Context, spot: Spot, found: Found | None) -> Target:
    if found and not is_vague(found.node):
        return target_of(spot, found)
    if found and found.node.role in roles.COLLECTIONS:
        return target_of(spot, _row_that_unfolded(found, context, spot) or found)
    is_unread = not found and context.has_tree
    why, seen = "No widget is known here", None
    if is_unread:
        why = "The widget here was not read in time, or is not described"
    try:
        seen = locators.words_at(ocr, spot, may_be_content=context.leads_to_typing)
    except MissingProgram:
        why += ", and OCR is not installed"
    if seen:
        doubt = f"{why}, so it is found by its words." if is_unread else ""
        return Target(spot, Locator(seen.steps), seen.bounds, None, seen.field, seen.words, warning=doubt)
    if found and found.node.role not in ("window", "dialog", "alert"):
        return target_of(spot, found)
    return Target(spot, warning=f"{why}, so these are coordinates.")


def _row_that_unfolded(tree: Found, context: Context, spot: Spot) -> Found | None:
    """Find the row of a tree whose arrow was clicked. The arrow is outside the row's bounds."""
    for row in tree.node.descendants():
        is_level = row.role in roles.ITEMS and row.bounds.y <= spot.point[1] < row.bounds.bottom
        if (
            is_level
            and (now := context.afterwards(row))
            and now.has(State.EXPANDED) != row.has(State.EXPANDED)
        ):
            return tree._replace(node=row)
    return None


def number_in(value: str | None, node: Node) -> float | None:
    """Return the number in a value of that slider or spin button, which may have a unit too, or None."""
    if (number := numbers.find(value or "", node.decimal_sign)) is None:
        return None
    return int(number) if number == number.to_integral_value() else float(number)


def pick(
    ocr: locators.Ocr, known: refs.Refs, reading: Reading, subject: PointOrRef, to_assert: bool
) -> Target:
    """Return the target at a point, or the one that has a ref. It always has a locator.

    By sight, a field is found by its label. But what is asserted is the words in it.
    """
    snapshot = reading.snapshots[1]
    if isinstance(subject, str):
        identity = known.known[subject].identity if subject in known.known else None
        if node := next((each for each in reading.nodes if refs.identity(each) == identity), None):
            pane = next((each for each in snapshot.panes if each.shows(node)), snapshot.panes[0])
            return target_of(Spot(snapshot, pane), Found(node, reading))
        raise StaleRef(f"No widget has the ref {subject!r} now. Take a new tree.")
    if not (panes := [pane for pane in snapshot.panes if pane.bounds.contains(*subject)]):
        raise NoMatch(f"No window is at {subject}.")
    spot, node = Spot(snapshot, panes[-1], subject), locators.widget_at(reading.nodes, panes[-1], subject)
    try:
        seen = (
            locators.words_at(ocr, spot, may_be_content=not to_assert)
            if not node or node.role == "canvas"
            else None
        )
    except MissingProgram:
        if not node:
            raise
        seen = None
    if seen:
        return Target(spot, Locator(seen.steps), seen.bounds, words=seen.words)
    if node:
        return target_of(spot, Found(node, reading))
    raise NoMatch(f"Neither a widget nor any words are at {subject}.")
