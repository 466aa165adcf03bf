"""Finds controls with no name, and fields whose label is missing or belongs elsewhere."""

from collections.abc import Iterator
from typing import NamedTuple

from seatproxy.geometry import Rect

from ..atspi import roles
from ..atspi.bus import Address, Bus
from ..atspi.node import Node
from ..outline import place, quoted
from ..reading import labels
from ..reading.snapshot import Snapshot
from .faults import Fault, is_part_of_field

_NEED_A_NAME = {"button", "link", "menuitem", "tab", *roles.TOGGLES}
_NEED_A_LABEL = {"textbox", "spinbutton", "combobox", "slider"}


class _Text(NamedTuple):
    node: Node
    bounds: Rect  # only as wide as its words

    @property
    def name(self) -> str:
        return self.node.name


def faults(bus: Bus, snapshot: Snapshot) -> Iterator[Fault]:
    shown = [node for node in snapshot.nodes if not node.bounds.empty and not is_part_of_field(node)]
    texts = [_as_drawn(snapshot, n) for n in shown if n.role == "text" and any(map(str.isalpha, n.name))]
    fields = list(filter(_needs_a_label, shown))
    controls = [node for node in shown if node.role in _NEED_A_NAME and not _has_a_name(node)]
    related = labels.related(bus, [text.node for text in texts], fields + controls)
    for control in controls:
        if control not in related:
            hint = f", only the description {quoted(control.description)}" if control.description else ""
            yield Fault("no-name", control, f"it has no name{hint}")

    label_of = {field: _text_at(*related[field], texts) for field in fields if field in related}
    for field in fields:
        if field not in related and field.toolkit.names_are_labels:  # its name is then its label's text
            label_of[field] = _text_at(field.address, field.name, texts)
    for field in fields:
        if label := label_of.get(field):
            others = [other for other in fields if label_of.get(other) is not label]
            if reason := _contradiction(field, label, texts, others):
                yield Fault("wrong-label", field, reason)
        elif field not in related and not _is_named_for_its_purpose(field):
            text = _text_before(field, texts)
            hint = f". The app does not relate it to the text {quoted(text.name)}" if text else ""
            yield Fault("no-label", field, f"it has no label and no name of its own{hint}")


def _as_drawn(snapshot: Snapshot, text: Node) -> _Text:
    """Return the text with the width of its words. Its bounds may span the window, and hold a field."""
    bounds = text.bounds
    ink = snapshot.ink.box_within(bounds, [child.bounds for child in text.children if child.role != "text"])
    return _Text(text, bounds if ink.empty else bounds._replace(x=ink.x, width=ink.width))


def _text_at(address: Address, words: str, texts: list[_Text]) -> _Text | None:
    """Return the text that a relation points at. The tree may list only the words inside it."""
    alike = [text for text in texts if text.name.split() == words.split()]
    return next(
        (text for text in texts if text.node.address == address), alike[0] if len(alike) == 1 else None
    )


def _needs_a_label(node: Node) -> bool:
    """Return whether it is a field. Text that can only be selected is none, and a cell has its headers."""
    is_only_text = node.role == "textbox" and node.enabled and not node.editable
    is_in_a_cell = bool(node.parent and node.parent.role in ("cell", "table", "tree"))
    return node.role in _NEED_A_LABEL and not (is_only_text or is_in_a_cell)


def _has_a_name(node: Node) -> bool:
    return any(each.name for each in (node, *node.descendants()))


def _is_named_for_its_purpose(field: Node) -> bool:
    """Return whether the field has a name that is more than its value. Its entry's name will do."""
    if field.toolkit.names_are_labels:
        return bool(field.name)
    parts = [field, *(each for each in field.children if each.role == "textbox")]
    is_choice = field.role == "combobox" and field.value is None
    return not is_choice and any(each.name and each.name != field.value for each in parts)


def _contradiction(field: Node, label: _Text, texts: list[_Text], other_fields: list[Node]) -> str | None:
    """Return how the layout contradicts that the field has that label. Distance alone does not."""
    if (
        label.node.window is not field.window
        or label.node in field.lineage()
        or _is_beside(label, field, texts)
    ):
        return None
    told = f"its label is said to be {quoted(label.name)}"
    if text := _text_before(field, texts):
        return f"{told}, but {quoted(text.name)} stands before it"
    if other := next((each for each in other_fields if _text_before(each, texts) is label), None):
        return f"{told}, which stands before the {other.role} at {place(other.bounds)}"
    return None


def _is_beside(label: _Text, field: Node, texts: list[_Text]) -> bool:
    """Return whether the label is just over the field, or in its row with no other text between them."""
    one, other = label.bounds, field.bounds
    if _is_over(one, other) or not one.intersection(other).empty:
        return True
    left, right = min(one.right, other.right), max(one.x, other.x)
    between = (text for text in texts if left <= text.bounds.x < text.bounds.right <= right)
    return _is_level(one, other) and not any(_is_level(text.bounds, one) for text in between)


def _text_before(field: Node, texts: list[_Text]) -> _Text | None:
    """Return the nearest text to the left of the field, or else one just over it."""
    box, holders = field.bounds, set(field.lineage())
    near = [text for text in texts if text.node.parent in holders]
    left = [text for text in near if _is_level(text.bounds, box) and text.bounds.center[0] < box.x]
    over = (text for text in near if _is_over(text.bounds, box))
    return max(left, key=lambda text: text.bounds.right) if left else next(over, None)


def _is_level(one: Rect, other: Rect) -> bool:
    return other.y <= one.center[1] < other.bottom or one.y <= other.center[1] < one.bottom


def _is_over(text: Rect, field: Rect) -> bool:
    is_in_column = text.x < field.right and field.x < text.right
    return is_in_column and -text.height / 2 < field.y - text.bottom <= 1.5 * text.height
