"""Shortens an outline for a reader who pays by the character, and puts it in reading order."""

import re

from ...geometry import Rect
from . import outline
from .atspi import roles
from .atspi.node import Node

_LONGEST_DESCRIPTION = 60
_ONLY_DRAWN = ("group", "separator", "scrollbar", "img")
_IN_OWN_ORDER = ("document", *roles.COLLECTIONS)  # a text's columns, or a table's, are not to be interleaved
_ADVICE = re.compile(r"\. (Use locator\(|Reach the others|Scroll to reach)[^\"]*$")
_OVERLAP = 4  # pixels by which neighbours may overlap


def line(node: Node, ref: str) -> str:
    """Return a widget's line without its role. It has bounds only if no words tell which widget it is."""
    name = outline.quoted(node.name) if node.name else ""
    value = outline.value_of(node)
    words = [name + (f"={outline.quoted(value)}" if value else "")]
    if node.description and not node.name:
        words.append(f"description={outline.quoted(node.description, _LONGEST_DESCRIPTION)}")
    needs_place = node.bounds.empty or node.role == "canvas" or not (any(words) or node.children)
    words += [*outline.states(node), f"[{ref}]", outline.place(node.bounds) if needs_place else ""]
    return " ".join(filter(None, words))


def note(text: str) -> str:
    """Return the note without its last sentence, if that only gives the usual advice."""
    return _ADVICE.sub("", text)


def children(parent: Node) -> list[Node]:
    """Return what is worth a line directly inside the widget, in reading order."""
    kept: list[Node] = []
    is_ordered = any(each.role in _IN_OWN_ORDER for each in parent.lineage())
    names = {parent.name, *(each.name for each in parent.children if each.role in roles.FIELDS)}
    for node in parent.children if is_ordered else _in_reading_order(parent.children):
        if node.gap or not _says_nothing(node, parent, names):
            kept.append(node)
        else:
            kept += children(node)
    return kept


def _says_nothing(node: Node, parent: Node, names: set[str]) -> bool:
    """Return whether it only lays out or decorates, or repeats one of the names around it."""
    if parent.role == "combobox" and not node.name and node.role in ("textbox", "button"):
        return (node.value or "") in ("", parent.value) and "focused" not in outline.states(node)
    if node.role == "text":
        is_repeated = node.name in names or any(each.name == node.name for each in node.children)
        return is_repeated and not outline.states(node)
    return node.role in _ONLY_DRAWN and not (node.name or node.description or outline.states(node))


def _in_reading_order(nodes: list[Node]) -> list[Node]:
    """Sort siblings from top to bottom, and each band from left to right. Those out of view come last."""
    boxes = {node: box for node in nodes if not (box := node.bounds).empty}
    return [*_sorted(boxes), *(node for node in nodes if node not in boxes)]


def _sorted(boxes: dict[Node, Rect]) -> list[Node]:
    """Cut them into rows or else columns, and sort each part likewise. What overlaps goes by its corner."""
    rows = {node: (box.y, box.bottom) for node, box in boxes.items()}
    columns = {node: (box.x, box.right) for node, box in boxes.items()}
    for spans in (rows, columns):
        if len(parts := _bands(spans)) > 1:
            return [node for part in parts for node in _sorted({each: boxes[each] for each in part})]
    return sorted(boxes, key=lambda node: (boxes[node].y, boxes[node].x))


def _bands(spans: dict[Node, tuple[int, int]]) -> list[list[Node]]:
    """Group the widgets whose spans along one axis overlap."""
    bands: list[list[Node]] = []
    reach = 0
    for node, (start, end) in sorted(spans.items(), key=lambda each: each[1][0]):
        if not bands or start >= reach - _OVERLAP:
            bands.append([])
        bands[-1].append(node)
        reach = max(reach, end)
    return bands
