"""Follows a locator's steps through one snapshot, and keeps account of where more matches could be."""

import contextlib
import itertools
from dataclasses import dataclass, field

from msgspec import structs

from ...errors import AmbiguousMatch, NoWindow, StaleRef
from ...geometry import NOWHERE, Rect
from ...protocol.locators import (
    Beside,
    Cell,
    Filter,
    Nth,
    Query,
    Ref,
    Step,
    Steps,
    Words,
    spell,
    split_window,
)
from . import aiming, beside, outline, placeholders, query, refs, sightings, unpaired_labels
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
    doubt: str | None = None
    """Why a step could not tell what it leads to."""
    label_out_of_view: Node | None = None
    """A label that may be that of one more match, which would show once it was scrolled to."""
    window_id: int | None = None
    """The window to which the search is kept."""

    @property
    def nodes(self) -> list[Node]:
        return [target for target in self.targets if isinstance(target, Node)]

    def add_unknowns(self, other: "Matches") -> None:
        """Take over the reasons why another search, on which this one depends, may have missed something."""
        self.gaps += other.gaps
        self.searched += other.searched
        self.misread += other.misread
        self.doubt = self.doubt or other.doubt
        self.is_order_unknown |= other.is_order_unknown

    @property
    def can_read_on(self) -> bool:
        return any(gap.can_be_read for _, gap in self.gaps)


def follow(reader: Reader, snapshot: Snapshot, steps: Steps) -> Matches:
    """Take the steps one after another, until one finds nothing."""
    window, steps = split_window(steps)
    return _follow(reader, Matches(snapshot, window_id=window.id if window else None), steps, is_first=True)


def _follow(reader: Reader, matches: Matches, steps: Steps, *, is_first: bool) -> Matches:
    """Take the steps from those matches or, if `is_first`, from the whole snapshot."""
    for index, step in enumerate(steps):
        if not (is_first or matches.targets):
            break
        _take(reader, matches, step, is_first=is_first, in_view_only=_keeps_only_visible(steps[index:]))
        is_first = False
    return matches


def _keeps_only_visible(steps: Steps) -> bool:
    """Return whether one of the steps drops what is out of view, before any picks among the matches."""
    before_nth = itertools.takewhile(lambda step: not isinstance(step, Nth | Beside), steps)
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
    snapshot, window_id = matches.snapshot, matches.window_id
    within = None if is_first else [target.bounds for target in matches.targets]
    if is_first and window_id is not None:
        within = [place.in_frame for place in snapshot.scene.places if place.window_id == window_id]
    match step:
        case Nth():
            _take_nth(matches, step.index)
        case Filter():
            if step.has_text:
                shown = [node for node in matches.nodes if not (in_view_only and node.bounds.empty)]
                _note_unread_text(matches, shown, step.has_text)
            matches.targets = [target for target in matches.targets if query.passes(step, target)]
            if step.has and matches.targets:
                _keep_holders(reader, matches, step.has)
        case Beside():
            _take_nearest(reader, matches, step)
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
                matches.targets += [each for each in found if _is_in_window(matches, each)]
                matches.misread += misread
        case Query():
            holders = matches.nodes
            inside = (
                [n for n in snapshot.nodes if _is_in_window(matches, n)] if is_first else _inside(holders)
            )
            _note_gaps(matches, [*holders, *inside], query.role_sought(step), in_view_only=in_view_only)
            matches.searched.append((step, within))
            labels.read(reader.bus, inside, step.given())
            matches.targets = [node for node in inside if query.matches(step, node)]
            if step.text and len(step.given()) > 1:  # then the text may be anywhere inside the widget
                but_for_text = structs.replace(step, text=None)
                _note_unread_text(matches, [n for n in inside if query.matches(but_for_text, n)], step.text)
            elif step.text:
                _note_cut_texts(matches, [*holders, *inside])
            if step.label:
                _note_unpaired_label(matches, step, inside, in_view_only=in_view_only)
            if step.placeholder:
                fields, doubt = placeholders.having(
                    reader.bus, matches.snapshot, matches.nodes, step.placeholder
                )
                matches.targets, matches.doubt = [*fields], matches.doubt or doubt


def _window_of(snapshot: Snapshot, target: Target) -> int | None:
    place = (
        target.projection.place
        if isinstance(target, Node)
        else aiming.place_at(snapshot, target.bounds.center)
    )
    return place.window_id if place else None


def _is_in_window(matches: Matches, target: Target) -> bool:
    return matches.window_id is None or matches.window_id == _window_of(matches.snapshot, target)


def _keep_holders(reader: Reader, matches: Matches, steps: Steps) -> None:
    """Keep the matches that hold a match of those steps. The first step is taken once for them all."""
    snapshot, holders = matches.snapshot, matches.targets
    first = _follow(reader, Matches(snapshot, holders), steps[:1], is_first=False)
    found, matches.targets = set(first.targets), []
    seen = [each for each in first.targets if isinstance(each, Sighting)]
    lacking = []
    for holder in holders:
        inside: list[Target] = [*sightings.inside(seen, [holder.bounds])]
        if isinstance(holder, Node):
            inside += [node for node in holder.descendants() if node in found]
            if not inside and isinstance(steps[0], Query) and query.is_label_of(steps[0], holder):
                inside = [holder]
        rest = _follow(reader, Matches(snapshot, inside), steps[1:], is_first=False)
        if rest.targets:
            matches.targets.append(holder)
            continue
        lacking.append(holder.bounds)
        matches.add_unknowns(rest)
        if holder.bounds.empty and isinstance(steps[0], Query) and steps[0].by_sight:
            matches.doubt = "what is out of view cannot be searched by sight. Add filter(visible=True) first"
    if lacking:
        first.searched = [(sought, lacking) for sought, _ in first.searched]
        matches.add_unknowns(first)


def _take_nearest(reader: Reader, matches: Matches, step: Beside) -> None:
    """Keep the nearest match on that side of the anchor. Those that tie are all kept."""
    snapshot, candidates, matches.targets = matches.snapshot, matches.targets, []
    if (anchor := _anchor(reader, matches, step)) is None:
        return
    window = _window_of(snapshot, anchor)
    boxes = {
        each: _box_beside(anchor, each)
        for each in (*candidates, *matches.misread)
        if each != anchor and _window_of(snapshot, each) == window
    }
    origin = _box_beside(anchor, anchor)
    if (
        isinstance(anchor, Node)
        and anchor.role == "text"
        and not boxes.keys().isdisjoint(anchor.descendants())
    ):
        # The anchor is a sentence that has fields in it, so its own box says nothing of their sides.
        last = next((each for each in reversed(step.anchor) if isinstance(each, Query)), None)
        words = last and (last.text or last.name)
        origin = beside.place_of_words(reader.bus, anchor, words) if words else NOWHERE
        if origin.empty:
            matches.doubt = "the app does not tell where in their sentence those words are. Use ocr= for them"
            return
    placed = {
        each: placing
        for each, box in boxes.items()
        if not (origin.empty or box.empty) and (placing := beside.placing(step.side, origin, box))
    }
    if not placed:
        if origin.empty or any(isinstance(each, Node) and each.whole.empty for each in boxes):
            matches.doubt = "the app does not tell where a widget is while it is out of view. Scroll to it"
        return
    reach = beside.reach(list(placed.values()), snapshot.scene.scale)
    nearest = [each for each, placing in placed.items() if placing.distance <= reach]
    if doubt := _why_one_may_be_nearer(matches, nearest, placed[nearest[-1]].way):
        matches.doubt = doubt
    else:
        matches.targets, matches.gaps, matches.searched, matches.misread = nearest, [], [], []


def _anchor(reader: Reader, matches: Matches, step: Beside) -> Target | None:
    """Return the only match of the step's anchor. Of several, those behind a modal dialog do not count."""
    snapshot = matches.snapshot
    anchors = _follow(reader, Matches(snapshot, window_id=matches.window_id), step.anchor, is_first=True)
    found = [each for each in anchors.targets if not aiming.behind_modal(snapshot, each)] or anchors.targets
    if len(found) > 1:
        raise AmbiguousMatch(
            f"{step.side} needs one widget, and {spell(step.anchor)} matches {len(found)}:"
            + refs.listing(reader.shared.refs, found)
        )
    if not found:
        matches.add_unknowns(anchors)
    return found[0] if found else None


def _box_beside(anchor: Target, target: Target) -> Rect:
    """Return where the target is. A place out of view counts only if the anchor scrolls along with it."""
    if isinstance(target, Node) and isinstance(anchor, Node) and target.clip == anchor.clip:
        return target.whole
    return target.bounds


def _why_one_may_be_nearer(matches: Matches, nearest: list[Target], way: Rect) -> str | None:
    """Return why a match that was not read could lie on the way from the anchor to the nearest one."""
    if misread := next((each for each in matches.misread if each in nearest), None):
        return f"the nearest may be what was read as {outline.sighted(misread)}"
    for holder, gap in matches.gaps:
        is_all_in_view = gap.is_out_of_view and not any(each.bounds.empty for each in nearest)
        if not (is_all_in_view or holder.whole.intersection(way).empty):
            return f"a nearer one may be in {holder.role} {outline.quoted(holder.name)}: {gap.note}"
    for sought, _ in matches.searched[-1:] if isinstance(nearest[0], Node) else ():
        for region in matches.snapshot.undescribed:
            if way.contains(*region.bounds.center) and region.may_hold(query.role_sought(sought)):
                return f"there may be a nearer one: {matches.snapshot.why_undescribed(region.bounds)}"
    return None


def _inside(holders: list[Node]) -> list[Node]:
    return list(dict.fromkeys(node for holder in holders for node in holder.descendants()))


def _note_gaps(matches: Matches, nodes: list[Node], role: str | None, *, in_view_only: bool = False) -> None:
    """Note each gap of those nodes that could hold a widget with that role. None is any role."""
    for node in nodes:
        if not (gap := node.gap) or (in_view_only and gap.is_out_of_view):
            continue
        if role is None or _may_hold(gap, role):
            matches.gaps.append((node, gap))


def _note_unpaired_label(matches: Matches, step: Query, nodes: list[Node], *, in_view_only: bool) -> None:
    if not in_view_only and (label := unpaired_labels.out_of_view(step, nodes)):
        matches.label_out_of_view = label
        matches.doubt = (
            f"the label {outline.quoted(label.name)} is out of view, where the app does not tell its field. "
            "Scroll to it, and add filter(visible=True)"
        )
    elif label := unpaired_labels.in_view(step, nodes):
        matches.doubt = f"it is not clear what the text {outline.quoted(label.name)} labels. Use right_of"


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
    if matches.doubt or not -len(matches.targets) <= index < len(matches.targets):
        matches.targets, matches.label_out_of_view = [], None  # scrolling would not settle the order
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
    holders, cells, cut = matches.nodes, list[Target](), list[Node]()
    why = f"This is no table, and holds none:{refs.listing(reader.shared.refs, holders[:1])}"
    for holder in holders:
        within = [holder] if holder.role in roles.COLLECTIONS else holder.descendants()
        for table in (node for node in within if node.role in roles.COLLECTIONS):
            try:
                cells.append(Table(reader.bus, matches.snapshot.scene, table).cell(step.row, step.column))
            except NoCell as reason:
                why = f"The {table.role} {reason}"
                if not table.toolkit.grid(reader.bus, table).size:  # only the rows that were read are known
                    cut.append(table)
    matches.targets, matches.no_cell = cells, None if cells else why
    matches.gaps, matches.searched = [], []
    _note_gaps(matches, cut, None)
