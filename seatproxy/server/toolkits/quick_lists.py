"""Finds the lists of a Qt Quick window, which are not in its tree.

A list's rows hang under whatever holds the list. Only those near its view exist, and one that is scrolled
away still claims to show. So does one that has left the list and is kept for reuse (`reuseItems`). So rows
are known by being alike, and the view by a scroll bar or by the pixels.
"""

import functools
import itertools
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...geometry import NOWHERE, Rect
from ..widgets.atspi import roles
from ..widgets.atspi.node import Gap, Node, flattened
from .base import FindInk

_FEWEST_ROWS = 3
_FEWEST_SPACED_ROWS = 5  # fewer equal widgets with space between them are taken for a form
_TALLER = 2.2  # two lines of text are more than this times as tall as one, and an icon is less
_NOTE = "cut: more rows may be out of view. Scroll to reach them"
# Logical pixels
_SLACK = 4  # by which the letters of one row lie otherwise than those of the next
_ICON_SLACK = 12  # the same for their left edge, where an icon may be
_BAR = 24  # the most from the right edge of a list's rows to that of its scroll bar


class _View(NamedTuple):
    """Where a column of rows shows, and whether it may go on beyond that."""

    area: Rect
    before: bool
    after: bool


class Lists:
    """Gathers the rows of one reading of the tree into lists."""

    def __init__(
        self, find_ink: FindInk, scroll_views: Collection[Node], delegates: Collection[Node]
    ) -> None:
        self._find_ink, self._scroll_views, self._delegates = find_ink, scroll_views, delegates
        self._in_columns: set[Node] = set()
        self.doubtful: set[Node] = set()
        """The rows whose place has ink that may be another item's."""

    def gather(self, nodes: list[Node]) -> None:
        found = [(holder, grid) for holder in nodes for grid in _grids(holder, list(self._columns(holder)))]
        self._in_columns = set(flattened([row for _, grid in found for column in grid for row in column]))
        for holder, grid in sorted(found, key=lambda each: each[1][0][0].whole.y):
            views = [view for column in grid if (view := self._view(holder, column))]
            if views:
                area = functools.reduce(Rect.union, (view.area for view in views))
                whole = _View(area, any(view.before for view in views), any(view.after for view in views))
                _put_in_list(holder, [row for column in grid for row in column], whole)
        for node in flattened([row for row in nodes if self._is_row(row) and self._is_undrawn(row)]):
            node.clip = NOWHERE

    def _is_undrawn(self, row: Node) -> bool:
        """Return whether it has a name and a blank place. A lone sign may have too little ink to tell."""
        has_words = sum(map(str.isalnum, row.name)) > 1
        return has_words and not row.bounds.empty and self._find_ink(row.bounds, []).empty

    def _columns(self, holder: Node) -> Iterator[list[Node]]:
        """Yield each run of children that are alike, and that follow one another down the screen."""
        alike: dict[tuple[str, int, int], list[list[Node]]] = {}
        for child in holder.children:
            if (child.name or child.children or child.role in roles.ITEMS) and not child.extents.empty:
                width = 0 if child in self._delegates else child.extents.width
                groups = alike.setdefault((child.role, child.extents.x, width), [[]])
                # Rows that overlap are those of two lists.
                if any(child.extents.intersection(each.extents).height > _SLACK for each in groups[-1]):
                    groups.append([])
                groups[-1].append(child)
        for rows in itertools.chain(*alike.values()):
            rows.sort(key=lambda row: row.extents.y)
            breaks = [
                index
                for index, (above, row) in enumerate(itertools.pairwise(rows), 1)
                if row.extents.y - above.extents.bottom > 2 * row.extents.height
            ]
            for start, end in itertools.pairwise([0, *breaks, len(rows)]):
                if end - start >= (2 if self._is_row(rows[start]) else _FEWEST_ROWS):
                    yield rows[start:end]

    def _is_row(self, node: Node) -> bool:
        return node.role in roles.ITEMS or node in self._delegates

    def _looks_like_list(self, rows: list[Node]) -> bool:
        spaces = {row.extents.y - above.extents.bottom for above, row in itertools.pairwise(rows)}
        is_even = len(spaces) == 1 and len({row.extents.height for row in rows}) == 1
        is_dense = max(spaces) <= 1 or (is_even and len(rows) >= _FEWEST_SPACED_ROWS)
        return self._is_row(rows[0]) or is_dense

    def _view(self, holder: Node, rows: list[Node]) -> _View | None:
        """Return where the rows show. None if they are no list."""
        span, is_list = rows[0].whole.union(rows[-1].whole), self._looks_like_list(rows)
        told = self._told_view(holder, span)
        if told and (span.y < told.y or span.bottom > told.bottom):
            area = span._replace(y=told.y, height=told.height)
            return _View(area, span.y < told.y, span.bottom > told.bottom) if is_list else None
        inks = self._inks(holder, rows)
        drawn = self._drawn(rows, inks)
        if not drawn or len(drawn) == len(rows):
            # A list that keeps no rows in reserve looks the same whether or not it goes on.
            may_go_on = not told
            return _View(span, may_go_on, may_go_on) if is_list else None
        first, last = drawn[0], drawn[-1]
        before, after = first > 0, last < len(rows) - 1
        # A row at either end may be drawn only in part.
        top = inks[first].y if before else span.y
        bottom = inks[last].bottom if after else span.bottom
        return _View(Rect(span.x, top, span.width, bottom - top), before, after)

    def _told_view(self, holder: Node, span: Rect) -> Rect | None:
        """Return the bounds of what scrolls the rows, or of their scroll bar, if the tree has either."""
        if holder in self._scroll_views:
            return holder.whole
        for bar in (child.whole for child in holder.children if child.role == "scrollbar"):
            is_beside = abs(bar.right - span.right) <= _BAR * holder.projection.scale
            if is_beside and bar.height > bar.width and bar.y < span.bottom and span.y < bar.bottom:
                return bar
        return None

    def _inks(self, holder: Node, rows: list[Node]) -> list[Rect]:
        """Return the ink in each row's place, without that of the other widgets there."""
        own = set(flattened(rows))
        layer = next((each for each in holder.lineage() if each.toolkit.is_overlay(each)), holder.window)
        popups = set(flattened([each for each in layer.descendants() if each.toolkit.is_overlay(each)]))
        others = [n for n in layer.descendants() if n.name and not (n in own or n in popups or n.children)]
        inks = [self._find_ink(row.bounds, [each.bounds for each in others]) for row in rows]
        if all(ink.empty for ink in inks):  # the hidden rows of another list may lie over them all
            solid = [each.bounds for each in others if each not in self._in_columns]
            inks = [self._find_ink(row.bounds, solid) for row in rows]
        return inks

    def _drawn(self, rows: list[Node], inks: list[Rect]) -> range:
        """Return the indexes of the rows that are drawn.

        Plain text may lie where a hidden row claims to be. But it seldom lies there as a row's own would.
        """
        stretches = [
            list(run)
            for is_blank, run in itertools.groupby(range(len(rows)), lambda n: inks[n].empty)
            if not is_blank
        ]
        slack = rows[0].projection.scale * _SLACK
        level = [n for n in itertools.chain(*stretches) if _is_level(inks[n], rows[n].whole, slack)]
        level = _without_paragraphs(level, rows, inks, slack)
        fitting = max(
            ([n for n in level if _lines_up(inks[n], inks[m], slack)] for m in level), key=len, default=[]
        )
        if len(fitting) < 2:
            longest = max(stretches, key=len, default=[])
            return range(longest[0], longest[-1] + 1) if longest else range(0)
        stretch = max(stretches, key=lambda each: len(set(each) & set(fitting)))
        first, last = min(set(stretch) & set(fitting)), max(set(stretch) & set(fitting))
        for inner, outer in ((first, first - 1), (last, last + 1)):
            if outer not in stretch:
                continue
            if not _is_cut_short(
                inks[outer].moved(0, rows[inner].whole.y - rows[outer].whole.y), inks[inner], slack
            ):
                if outer not in (0, len(rows) - 1):
                    continue
                self.doubtful.add(rows[outer])
            first, last = min(first, outer), max(last, outer)
        return range(first, last + 1)


def _is_level(ink: Rect, row: Rect, slack: float) -> bool:
    """Return whether the ink is as a row's would be: half way down, and clear of its edges or round it."""
    is_clear = row.y < ink.y and ink.bottom < row.bottom
    is_outline = ink.width >= row.width - 4 * slack
    return abs(ink.center[1] - row.center[1]) <= max(slack, row.height / 8) and (is_clear or is_outline)


def _without_paragraphs(indexes: list[int], rows: list[Node], inks: list[Rect], slack: float) -> list[int]:
    """Drop the rows whose ink is far taller than that of two rows which the tree describes just alike."""
    shapes = {n: (rows[n].extents.height, len(rows[n].children), rows[n].name.count("\n")) for n in indexes}
    return [
        n
        for n in indexes
        if inks[n].width >= rows[n].whole.width - 4 * slack
        or sum(shapes[m] == shapes[n] and _TALLER * inks[m].height < inks[n].height for m in indexes) < 2
    ]


def _lines_up(ink: Rect, other: Rect, slack: float) -> bool:
    return (
        abs(ink.x - other.x) <= slack * _ICON_SLACK / _SLACK or abs(ink.center[0] - other.center[0]) <= slack
    )


def _is_cut_short(ink: Rect, whole: Rect, slack: float) -> bool:
    """Return whether the ink could be the top or the bottom of ink like the other."""
    shares_an_edge = min(abs(ink.y - whole.y), abs(ink.bottom - whole.bottom)) <= slack / 2
    return shares_an_edge and abs(ink.x - whole.x) <= slack / 2 and ink.height <= whole.height + slack


def _grids(holder: Node, columns: list[list[Node]]) -> list[list[list[Node]]]:
    """Group the columns whose rows are listed in turns, as are those of one grid."""
    order = {child: index for index, child in enumerate(holder.children)} if columns else {}
    grids: list[list[list[Node]]] = []
    end = -1
    for column in sorted(columns, key=lambda rows: min(map(order.__getitem__, rows))):
        indexes = [order[row] for row in column]
        if min(indexes) > end:
            grids.append([])
        grids[-1].append(column)
        end = max(end, *indexes)
    return grids


def _put_in_list(holder: Node, rows: list[Node], view: _View) -> None:
    """Move the rows into a list that is as large as the view, or cut the holder if it is that list."""
    own = set(flattened(rows))
    holds = {each.role for each in own} | {"text", "listitem"}
    gap = Gap(_NOTE, holds, True, view.before, view.after, is_made_in_view=True)
    is_cut = view.before or view.after
    for node in own if is_cut else ():
        node.clip, node.scrolls = node.clip.intersection(view.area), True
    rows.sort(key=lambda row: (row.extents.y, row.extents.x))
    place = min(map(holder.children.index, rows))
    holder.children = [child for child in holder.children if child not in own]
    if holder.role in ("menu", *roles.COLLECTIONS) or not (is_cut or rows[0].role in roles.ITEMS):
        holder.children[place:place] = rows
        holder.gap = gap if is_cut else holder.gap
        return
    found = Node(holder.address, holder.toolkit, holder, role="list", states=holder.states, children=rows)
    found.slot, found.gap = f"rows at {min(row.extents.x for row in rows)}", gap if is_cut else None
    while any(child.slot == found.slot for child in holder.children):
        found.slot += ", below"
    found.told_extents = holder.told_extents
    found.extents = functools.reduce(Rect.union, (row.extents for row in rows))
    found.projection, found.clip = holder.projection, rows[0].clip
    holder.children.insert(place, found)
    for row in rows:
        row.parent = found
