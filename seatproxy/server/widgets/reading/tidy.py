"""Removes what only lays widgets out or repeats their names, so that one form reads alike in all toolkits."""

import itertools

from ..atspi import asking, roles
from ..atspi.methods import State
from ..atspi.node import Gap, Node

_SCROLLED_AWAY = Gap(
    "the app does not describe what this shows, and it scrolls. Use locator(ocr=...) or locator(image=...)",
    {*roles.ITEMS, *roles.HEADERS, "img", "text", "checkbox"},
    is_out_of_view=True,
)


def tidy(toplevels: list[Node]) -> list[Node]:
    """Tidy each window, and return those that hold anything. A browser keeps empty ones in reserve."""
    for window in toplevels:
        for node in window.descendants():
            _mark_custom_view(node)
        tidy_below(window)
    return list(filter(_holds_anything, toplevels))


def _holds_anything(window: Node) -> bool:
    # A lone field or list can be a window, with no frame around it.
    is_a_widget = window.role in (*roles.FIELDS, *roles.COLLECTIONS) and not window.is_in_popup
    has_content = not all(each.extents.empty for each in window.children)
    return bool(window.name or window.gap or is_a_widget or has_content)


def tidy_below(node: Node) -> None:
    if "\n" in (name := asking.with_newlines(node.name).strip()):
        node.lines = "\n".join(map(asking.on_one_line, name.split("\n")))
    node.name = asking.on_one_line(name)
    if node.parent and node.number in roles.CHOOSERS:
        node.role = "group"
    kept: list[Node] = []
    for child in node.children:
        tidy_below(child)
        if child.toolkit.is_worth_listing(child):
            kept.append(child)
        elif child.role not in ("toolbar", "menubar"):  # what is in a hidden one may claim to show
            kept += child.children
            node.gap = node.gap or child.gap
    if node.role == "combobox" and node.value is None:
        node.value = next((each.name for each in node.descendants() if each.has(State.SELECTED)), None)
    kept = node.toolkit.tidy(node, kept)
    if node.role in roles.NAMED_BY_CONTENT and not node.name:
        labels = (each.name for each in kept if each.role in ("text", "cell") and each.name)
        node.name = " ".join(dict.fromkeys(labels))
    if node.role == "button" and kept and kept[0].role == "button":  # a menu button that wraps the real one
        kept[0].name = kept[0].name or node.name
        node.role, node.name = "group", ""
    node.children = [child for child in kept if child.gap or not _repeats(child, node)]
    for child in node.children:
        child.parent = node
    _find_check_boxes(node)


def _find_check_boxes(node: Node) -> None:
    """Give an item the only check box that is in it, and a table's cell the only one of its row."""
    if node.role in roles.ITEMS and not node.has(State.CHECKABLE):
        parts = (each for each in node.children if each.role not in ("listitem", "treeitem", "row"))
        boxes = [each.check_box or each for each in parts if each.check_box or _is_check_box(each)]
        node.check_box = boxes[0] if len(boxes) == 1 else None
    elif (
        node.role in roles.COLLECTIONS and node.toolkit.draws_cells and any(map(_is_check_box, node.children))
    ):
        cells = (each for each in node.children if each.role == "cell" and not each.whole.empty)
        for _, group in itertools.groupby(cells, key=lambda cell: cell.whole.y):
            row = list(group)
            boxes = list(filter(_is_check_box, row))
            for cell in row if len(boxes) == 1 and not boxes[0].name else ():
                cell.check_box = None if cell is boxes[0] else boxes[0]


def _is_check_box(node: Node) -> bool:
    return node.role == "checkbox" or (node.role == "cell" and node.has(State.CHECKABLE))


def _mark_custom_view(node: Node) -> None:
    """Call it a canvas if it scrolls and takes keys, yet claims to hold nothing, as a view of icons may."""
    is_bare = node.number == roles.PANEL and not node.child_count and not node.bounds.empty
    if not (is_bare and node.has(State.FOCUSABLE) and node.parent):
        return
    beside = (each for sibling in node.parent.children for each in (sibling, *sibling.children))
    if any(each.role == "scrollbar" and not each.bounds.empty for each in beside):
        node.role, node.gap = "canvas", _SCROLLED_AWAY
    elif any(each.number in (roles.SCROLL_PANE, roles.DIRECTORY_PANE) for each in list(node.lineage())[:3]):
        node.role = "canvas"


def _repeats(child: Node, parent: Node) -> bool:
    """Return whether the child says only what its parent does."""
    if child.role not in ("text", parent.role) or child.children or child.role in roles.FIELDS:
        return False
    if child.number == roles.STATIC:
        return child.name in (parent.own_words or parent.name) or parent.role in roles.WITH_TEXT
    is_title = parent.role in ("window", "dialog")
    return child.name == parent.name and child.role in ("text", "cell") and not is_title
