"""Follows a locator's steps through one snapshot, and keeps account of where more matches could be."""

import contextlib
import itertools
from dataclasses import dataclass, field

from msgspec import structs

from ...errors import NoWindow, StaleRef
from ...geometry import Rect
from ...protocol.locators import Cell, Filter, Nth, Query, Ref, Step, Steps, Words
from . import query, refs, sightings
from .atspi import roles
from .atspi.grid import NoCell
from .atspi.node import Gap, Node, flattened
from .reading import labels
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.tables import Table
from .sight import Sighting
from .sight.picture import in_reading_order

Target = Node | Sighting

_CUT_TEXT = Gap("only the start of its text was read", can_be_read=True)


@dataclass
class Matches:
    """What a locator's steps have found in one snapshot, and where more could be."""

    snapshot: Snapshot
    targets: list[Target] = field(default_factory=list)
    gaps: list[tuple[Node, Gap]] = field(default_factory=list)
    """The unread parts of the tree that could hold another match."""
    searched: list[tuple[Query, list[Rect] | None]] = field(default_factory=list)
    """What was looked for in the tree, and within which parts of the frame. The pixels may show more."""
    misread: list[Sighting] = field(default_factory=list)
    """Words that are no match as they were read, but may be one as they are drawn."""
    is_order_unknown: bool = False
    """`nth` chose nothing, because a gap or a misreading could change which match that is."""
    no_cell: str | None = None
    """Why a table did not give the cell."""

    @property
    def nodes(self) -> list[Node]:
        return [target for target in self.targets if isinstance(target, Node)]

    @property
    def can_read_on(self) -> bool:
        return any(gap.can_be_read for _, gap in self.gaps)


def follow(reader: Reader, snapshot: Snapshot, steps: Steps) -> Matches:
    """Take the steps one after another, until one finds nothing."""
    matches = Matches(snapshot)
    for index, step in enumerate(steps):
        if index and not matches.targets:
            break
        _take(reader, matches, step, is_first=not index, in_view_only=_keeps_only_visible(steps[index:]))
    return matches


def _keeps_only_visible(steps: Steps) -> bool:
    """Return whether one of the steps drops what is out of view, before any picks a match by its number."""
    before_nth = itertools.takewhile(lambda step: not isinstance(step, Nth), steps)
    return any(isinstance(step, Filter) and step.visible for step in before_nth)


def known(reader: Reader, step: Ref) -> refs.Known:
    """Return the widget that a ref was given to. Raises if there was none."""
    if found := reader.shared.refs.known.get(step.ref):
        return found
    raise StaleRef(f"No tree of this app has had the ref {step.ref}. Take a tree, and use a ref from it.")


def _take(reader: Reader, matches: Matches, step: Step, *, is_first: bool, in_view_only: bool) -> None:
    """Replace the matches so far by those that the step leads to.

    With `in_view_only`, a match that is out of view would be dropped later, so none is missed there.
    """
    within = None if is_first else [target.bounds for target in matches.targets]
    match step:
        case Nth():
            _take_nth(matches, step.index)
        case Filter():
            if step.has_text:
                shown = [node for node in matches.nodes if not (in_view_only and node.bounds.empty)]
                _note_unread_text(matches, shown, step.has_text)
            matches.targets = [target for target in matches.targets if query.passes(step, target)]
        case Cell():
            _take_cells(reader, matches, step)
        case Ref():
            wanted, nodes = known(reader, step), matches.snapshot.nodes
            matches.targets = [node for node in nodes if refs.identity(node) == wanted.identity]
            if not matches.targets:
                _note_gaps(matches, nodes, wanted.role, in_view_only=in_view_only)
        case Query(by_sight=True):
            matches.targets = []
            with contextlib.suppress(NoWindow):
                found, misread = sightings.find(reader, matches.snapshot, step, within)
                matches.targets += found
                matches.misread += misread
        case Query():
            holders = matches.nodes
            inside = matches.snapshot.nodes if is_first else _inside(holders)
            _note_gaps(matches, [*holders, *inside], query.role_sought(step), in_view_only=in_view_only)
            matches.searched.append((step, within))
            labels.read(reader.bus, inside, step.given())
            matches.targets = [node for node in inside if query.matches(step, node)]
            if step.text and len(step.given()) > 1:  # then the text may be anywhere inside the widget
                but_for_text = structs.replace(step, text=None)
                _note_unread_text(matches, [n for n in inside if query.matches(but_for_text, n)], step.text)
            elif step.text:
                _note_cut_texts(matches, [*holders, *inside])


def _inside(holders: list[Node]) -> list[Node]:
    return list(dict.fromkeys(node for holder in holders for node in holder.descendants()))


def _note_gaps(matches: Matches, nodes: list[Node], role: str | None, *, in_view_only: bool = False) -> None:
    """Note each gap of those nodes that could hold a widget with that role. None is any role."""
    for node in nodes:
        if not (gap := node.gap) or (in_view_only and gap.is_out_of_view):
            continue
        if role is None or _may_hold(gap, role):
            matches.gaps.append((node, gap))


def _note_cut_texts(matches: Matches, nodes: list[Node]) -> None:
    matches.gaps += [(node, _CUT_TEXT) for node in nodes if node.is_text_cut]


def _note_unread_text(matches: Matches, holders: list[Node], text: Words) -> None:
    """Note where each widget that seems not to hold the text may yet do so: in a gap, or in its pixels."""
    lacking = [node for node in holders if not query.holds(node, text)]
    _note_gaps(matches, flattened(lacking), None)
    _note_cut_texts(matches, flattened(lacking))
    matches.searched.append((Query(text=text), [node.bounds for node in lacking]))


def _may_hold(gap: Gap, role: str) -> bool:
    return role not in ("window", "dialog") if gap.holds is None else role in gap.holds


def _take_nth(matches: Matches, index: int) -> None:
    """Keep that one match, unless something that was not read could change which one it is."""
    if not -len(matches.targets) <= index < len(matches.targets):
        matches.targets = []
        return
    chosen = matches.targets[index]
    seen = in_reading_order([*matches.misread, *(n for n in matches.targets if isinstance(n, Sighting))])
    if isinstance(chosen, Sighting) and matches.misread and seen[index] != chosen:
        matches.targets, matches.is_order_unknown = [], True
        return
    if isinstance(chosen, Node) and (gap := _gap_counted_before(matches, chosen, from_end=index < 0)):
        matches.targets, matches.gaps, matches.is_order_unknown = [], [gap], True
        return
    matches.targets, matches.gaps, matches.searched, matches.misread = [chosen], [], [], []


def _gap_counted_before(matches: Matches, chosen: Node, *, from_end: bool) -> tuple[Node, Gap] | None:
    """Return a gap that comes before that match in the tree's order or, counting `from_end`, after it."""
    order = {node: place for place, node in enumerate(matches.snapshot.nodes)} if matches.gaps else {}
    for holder, gap in matches.gaps if chosen in order else ():
        # What was not read lies just after the holder itself, or just after the last widget in it.
        unread = [order.get(holder, 0) + 0.5] if gap.before else []
        unread += [order.get(flattened([holder])[-1], 0) + 0.5] if gap.after else []
        if any(place > order[chosen] if from_end else place < order[chosen] for place in unread):
            return holder, gap
    return None


def _take_cells(reader: Reader, matches: Matches, step: Cell) -> None:
    """Replace each match by that cell of the table that it is, or of each table inside it."""
    holders, cells = matches.nodes, list[Target]()
    why = f"This is no table, and holds none:{refs.listing(reader.shared.refs, holders[:1])}"
    for holder in holders:
        within = [holder] if holder.role in roles.COLLECTIONS else holder.descendants()
        for table in (node for node in within if node.role in roles.COLLECTIONS):
            try:
                cells.append(Table(reader.bus, matches.snapshot.scene, table).cell(step.row, step.column))
            except NoCell as reason:
                why = f"The {table.role} {reason}"
    matches.targets, matches.no_cell = cells, None if cells else why
    matches.gaps, matches.searched = [], []
