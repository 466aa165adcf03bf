"""Tells from the layout which text labels which control, where the app does not say.

A label may stand before its control, after it or above it, and a window may read from right to left. Where a
text could label either of two controls, it labels both, so that a locator for it raises as ambiguous.
"""

import enum
import itertools
from collections.abc import Container, Iterable, Iterator

from seatproxy.geometry import Rect

from ...writing import ends_in_colon, reads_from_right
from ..atspi import roles
from ..atspi.node import Node

BOXES = {*roles.FIELDS, *roles.COLLECTIONS}
_MOST_INDENT = 3  # of a field under its label, in heights of that label
_SEPARATORS = {"x", "\N{MULTIPLICATION SIGN}", "-", "\N{EN DASH}", "/", ":"}  # as in "[400] x [300]"


class _Side(enum.Enum):
    """Where the labels of a row are, in the order of reading."""

    BEFORE = enum.auto()
    AFTER = enum.auto()
    EITHER = enum.auto()


def has_own_name(control: Node) -> bool:
    """Return whether it has a name, other than the choice that a combo box may be named after."""
    is_named_by_choice = (
        control.role == "combobox" and not control.stands_for and control.value in (None, control.name)
    )
    return bool(control.name) and not is_named_by_choice


class Layout:
    """The labels of one window. `texts` and `controls` are those that the app has not related to anything."""

    def __init__(self, nodes: list[Node], texts: list[Node], controls: list[Node]) -> None:
        self.beside: dict[Node, list[Node]] = {control: [] for control in controls}
        """For each control, the texts in its row that label it. The first is the likeliest."""
        self.above: dict[Node, Node] = {}
        """The text above a control, or at the head of its column."""
        self.heads_of_rows: dict[Node, Node] = {}
        """For each field of a grid that has them, the text at the head of its row."""
        self._leaves = [n for n in nodes if (n.role in BOXES or not n.children) and not n.whole.empty]
        self._texts = {text for text in texts if not self._label_controls_in(text)}
        self._is_mirrored = False
        self._labels_follow = False  # in most rows
        self.with_units: set[Node] = set()  # the controls whose only text is after them, and may be a unit
        self._label_rows()
        self._texts -= {text for labels in self.beside.values() for text in labels}
        self._possible_heads = self._texts.copy()
        self._label_grids()
        for control in self.beside:
            if not has_own_name(control):
                self._label_from_above(control)

    def next_to(self, node: Node, step: int) -> Node | None:
        """Return the nearest widget in its row: after it for a step of 1, and before it for -1."""
        is_leftwards = (step < 0) != self._is_mirrored
        box = node.whole if is_leftwards else _mirrored(node.whole)
        found = [
            (other.right, each)
            for each in self._neighbours(node)
            if (other := each.whole if is_leftwards else _mirrored(each.whole)).x < box.x
            if other.right <= box.x + other.width // 4 and _are_level(node, each)
        ]
        return max(found, key=lambda each: each[0])[1] if found else None

    def heads_in_grids(self) -> Iterator[tuple[Node, Node, Node]]:
        """Yield each field of a grid, with the heads of its row and of its column.

        The app may have related some of these fields to a label, and a sign may stand between two of them.
        """
        parents = {control.parent for control in self.beside if control.role in roles.FIELDS}
        fields = [each for each in self._leaves if each.role in roles.FIELDS and each.parent in parents]
        following = {}
        for field in fields:
            if (after := self.next_to(field, 1)) and after.role == "text" and after.name in _SEPARATORS:
                after = self.next_to(after, 1)
            if after and after in fields:
                following[field] = after
        for row in _runs(following):
            tops = {each: self._over_column(each, fields) for each in row}
            heads = {each: top for each, top in tops.items() if top and top in self._possible_heads}
            first = self.next_to(row[0], -1)
            if first and first.role == "text" and first.name and len(set(heads.values())) > 1:
                yield from ((field, first, head) for field, head in heads.items())

    def _label_controls_in(self, text: Node) -> bool:
        """Let a paragraph label the fields that are set into it, and return whether there are any."""
        inside = [
            control
            for control in self.beside
            if control.role in roles.FIELDS and text.whole.contains(*control.whole.center)
            if text.whole.width > control.whole.width
            and _document_of(text) is _document_of(control) is not None
        ]
        for control in inside:
            self.beside[control].append(text)
        return bool(inside)

    def _label_rows(self) -> None:
        rows = list(self._rows())
        at_left = [row[0] for row in rows if row[0] in self._texts and row[-1] not in self._texts]
        at_right = [row[-1] for row in rows if row[0] not in self._texts and row[-1] in self._texts]
        is_foreign = reads_from_right("".join(text.name for text in self._texts))
        if len(at_left) == len(at_right):
            self._is_mirrored = is_foreign
        elif len(at_right) > len(at_left):
            self._is_mirrored = is_foreign or any(ends_in_colon(text.name) for text in at_right)
        before, after = (at_right, at_left) if self._is_mirrored else (at_left, at_right)
        after = [text for text in after if not ends_in_colon(text.name)]
        self._labels_follow = len(after) > max(1, len(before))
        for row in rows:
            row = row[::-1] if self._is_mirrored else row
            self._label_row(row, self._side_of(row))

    def _side_of(self, row: list[Node]) -> _Side:
        if any(ends_in_colon(each.name) for each in row if each in self._texts):
            return _Side.BEFORE
        if row[0] in self._texts or row[-1] not in self._texts:
            return _Side.EITHER if self._labels_follow and len(row) > 2 else _Side.BEFORE
        # A lone row such as "[ ] Width [ ] px" looks just like "[ ] X [ ] Y".
        return _Side.AFTER if self._labels_follow or len(row) == 2 else _Side.EITHER

    def _label_row(self, row: list[Node], side: _Side) -> None:
        for first, second in itertools.pairwise(row):
            if first in self._texts and second in self.beside and side is not _Side.AFTER:
                self.beside[second].append(first)
            elif second in self._texts and first in self.beside and side is not _Side.BEFORE:
                self.beside[first].append(second)
                # A unit after a field does not replace the label above it.
                if not self._labels_follow and len(self.beside[first]) == 1:
                    self.with_units.add(first)

    def _rows(self) -> Iterator[list[Node]]:
        """Yield each run in which texts and controls take turns, from left to right."""
        lefts = {control: self.next_to(control, -1) for control in self.beside}
        rights = {control: self.next_to(control, 1) for control in self.beside}
        lone = [n for n in self.beside if n.role in BOXES and not {lefts[n], rights[n]} & self._texts]
        titles = {self._over(each) for each in lone}
        following: dict[Node, Node] = {}
        for control in self.beside:
            if (text := lefts[control]) and text in self._texts:
                following.setdefault(text, control)
                if following[text] is not control:  # as a label in the middle of two rows of fields
                    yield [text, control]
        for control in self.beside:
            if not (text := rights[control]) or text not in self._texts:
                continue
            if text in following:
                if control.whole.height <= 2 * following[text].whole.height:  # and so no side pane
                    following[control] = text
            elif text not in titles and not self._is_before_a_control(text):
                following[control] = text
        yield from _runs(following)

    def _is_before_a_control(self, text: Node) -> bool:
        """Return whether it may be the label of a button, or of a field that has another label too."""
        control = self.next_to(text, 1)
        return bool(control and control.role in (*roles.FIELDS, "button"))

    def _label_grids(self) -> None:
        """Find the heads of fields that stand side by side, each under a text of its own."""
        fields = [control for control in self.beside if control.role in roles.FIELDS]
        following = {
            field: after for field in fields if (after := self.next_to(field, 1)) and after in fields
        }
        for row in _runs(following):
            heads = {each: head for each in row if (head := self._head_of_column(each))}
            if len(set(heads.values())) > 1:
                self.above |= heads
                self.heads_of_rows |= {each: text for text in self.beside[row[0]][:1] for each in row}
        self._texts -= set(self.above.values())

    def _head_of_column(self, field: Node) -> Node | None:
        over = self._over_column(field, self.beside)
        return over if over in self._texts else None

    def _over_column(self, field: Node, others: Container[Node]) -> Node | None:
        """Return the first widget above the field that is not a field among those others."""
        over = self._over(field)
        while over and over in others and over.role in roles.FIELDS:
            over = self._over(over)
        return over

    def _label_from_above(self, control: Node) -> None:
        is_open = not self.beside[control] or control in self.with_units
        text = self._over(control) if is_open and control.role in BOXES else None
        if text and text in self._texts and control not in self.above:
            self.above[control] = text
            self._texts.remove(text)

    def _over(self, control: Node) -> Node | None:
        """Return the widget just above it. A button at the far end of a text's row gives way to that text."""
        box, found = self._as_read(control), []
        for node in self._neighbours(control):
            other = self._as_read(node)
            is_close = other.y < box.y and -other.height // 2 < box.y - other.bottom <= other.height
            is_over = other.x < box.right and box.x < other.right
            if is_close and is_over and box.x - other.x <= _MOST_INDENT * other.height:
                found.append(node)
        if not found:
            return None
        lowest = max(found, key=lambda each: each.whole.bottom)
        first = min((each for each in found if _are_level(each, lowest)), key=lambda n: self._as_read(n).x)
        is_aside = (
            lowest.role == "button" and self._as_read(first).x < box.center[0] < self._as_read(lowest).x
        )
        return first if is_aside and first.role == "text" else lowest

    def _as_read(self, node: Node) -> Rect:
        return _mirrored(node.whole) if self._is_mirrored else node.whole

    def _neighbours(self, node: Node) -> Iterable[Node]:
        holders = set(node.lineage()) - {node}
        return (each for each in self._leaves if each.parent in holders and each is not node)


def _runs(following: dict[Node, Node]) -> Iterator[list[Node]]:
    """Yield each chain of widgets, given the one that follows each."""
    for first in [each for each in following if each not in following.values()]:
        run = [first]
        while (after := following.get(run[-1])) and after not in run:
            run.append(after)
        yield run


def _are_level(node: Node, other: Node) -> bool:
    """Return whether they are in one row. A tall list's row is that of its first line."""
    own, its = node.whole, other.whole
    if node.role in roles.COLLECTIONS and its.y - own.y >= its.height:
        return False
    return own.y <= its.center[1] < own.bottom or its.y <= own.center[1] < its.bottom


def _mirrored(box: Rect) -> Rect:
    return box._replace(x=-box.right)


def _document_of(node: Node) -> Node | None:
    return next((each for each in node.lineage() if each.role == "document"), None)
