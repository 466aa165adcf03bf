"""Follows a locator's steps through one snapshot, and keeps account of where more matches could be."""

import contextlib
from dataclasses import dataclass, field

from ...errors import NoWindow, StaleRef
from ...geometry import Rect
from ...protocol.locators import Cell, Filter, Nth, Query, Ref, Step, Steps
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
    matches = Matches(snapshot)
    for index, step in enumerate(steps):
        if index and not matches.targets:
            break
        # What is out of view does not matter to a search that drops it, unless that counts matches first.
        rest = next(
            (steps[index:end] for end in range(index, len(steps)) if isinstance(steps[end], Nth)),
            steps[index:],
        )
        in_view_only = any(isinstance(each, Filter) and each.visible for each in rest)
        _take(reader, matches, step, is_first=not index)
        if in_view_only:
            matches.gaps = [(node, gap) for node, gap in matches.gaps if not gap.is_out_of_view]
    return matches


def known(reader: Reader, step: Ref) -> refs.Known:
    if found := reader.shared.refs.known.get(step.ref):
        return found
    raise StaleRef(f"No tree of this app has had the ref {step.ref}. Take a tree, and use a ref from it.")


def _take(reader: Reader, matches: Matches, step: Step, *, is_first: bool) -> None:
    """Replace the matches so far by those that the step leads to."""
    within = None if is_first else [target.bounds for target in matches.targets]
    match step:
        case Nth():
            _take_nth(matches, step.index)
        case Filter():
            if step.has_text:
                _note_gaps(matches, flattened(matches.nodes), None, by_text=True)
                lacking = [each.bounds for each in matches.nodes if not query.holds(each, step.has_text)]
                matches.searched.append((Query(text=step.has_text), lacking))
            matches.targets = [target for target in matches.targets if query.passes(step, target)]
        case Cell():
            _take_cells(reader, matches, step)
        case Ref():
            wanted = known(reader, step)
            matches.targets = [
                node for node in matches.snapshot.nodes if refs.identity(node) == wanted.identity
            ]
            _note_gaps(matches, [] if matches.targets else matches.snapshot.nodes, wanted.role)
        case Query(by_sight=True):
            matches.targets = []
            with contextlib.suppress(NoWindow):
                found, matches.misread = sightings.find(reader, matches.snapshot, step, within)
                matches.targets += found
        case Query():
            holders = matches.nodes
            inside = matches.snapshot.nodes if is_first else _inside(holders)
            _note_gaps(matches, [*holders, *inside], query.role_sought(step), by_text=bool(step.text))
            matches.searched.append((step, within))
            labels.read(reader.bus, inside, step.given())
            matches.targets = [node for node in inside if query.matches(step, node)]


def _inside(holders: list[Node]) -> list[Node]:
    return list(dict.fromkeys(node for holder in holders for node in holder.descendants()))


def _note_gaps(matches: Matches, nodes: list[Node], role: str | None, *, by_text: bool = False) -> None:
    for node in nodes:
        if node.gap and (role is None or _may_hold(node.gap, role)):
            matches.gaps.append((node, node.gap))
        if by_text and node.is_text_cut:
            matches.gaps.append((node, _CUT_TEXT))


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
    order = {node: place for place, node in enumerate(matches.snapshot.nodes)} if matches.gaps else {}
    if isinstance(chosen, Node) and chosen in order:
        for holder, gap in matches.gaps:
            start, end = order.get(holder, 0), order.get(flattened([holder])[-1], 0)
            unread = [place + 0.5 for place, is_there in ((start, gap.before), (end, gap.after)) if is_there]
            if any(place < order[chosen] if index >= 0 else place > order[chosen] for place in unread):
                matches.targets, matches.gaps, matches.is_order_unknown = [], [(holder, gap)], True
                return
    matches.targets, matches.gaps, matches.searched, matches.misread = [chosen], [], [], []


def _take_cells(reader: Reader, matches: Matches, step: Cell) -> None:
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
