"""Which widget is at a point, and the shortest locator that means it alone and will mean it tomorrow."""

import re
from collections.abc import Iterator

from ...actions import Point
from ...protocol.locators import Cell, Nth, Query, Steps, Words
from ..widgets import query
from ..widgets.atspi import roles
from ..widgets.atspi.node import Node
from .events import Pane

_LONGEST_NAME = 80
_MOST_WORDS = 6
_PASSING = re.compile(r"\d:\d\d|\d{4}-\d\d-\d\d|\d+/\d+/\d+|/tmp/|[0-9a-f]{12}")  # times, dates and hashes
_GENERATED_ID = re.compile(r"\d{3}|^\d|^:|^(Q|Gtk|Adw)[A-Z]|^qt_")
_CONTROLS = {*roles.NAMED_BY_CONTENT, *roles.FIELDS, *roles.HEADERS, "menu", "row"}
_ONE_OF_A_KIND = {*roles.FIELDS, *roles.COLLECTIONS, "alert", "canvas", "dialog", "document"}
_ONE_OF_A_KIND |= {"menubar", "status", "tablist", "toolbar", "window"}


def widget_at(nodes: list[Node], pane: Pane, point: Point) -> Node | None:
    """The control that takes a click there, and not the label or icon on it."""
    under = [node for node in nodes if _is_in(node, pane) and node.bounds.contains(*point)]
    if not under:
        return None
    node = min(reversed(under), key=lambda each: each.bounds.width * each.bounds.height)
    if node.role not in _CONTROLS:
        node = next((each for each in node.lineage() if each.role in _CONTROLS and each in under), node)
    is_part = node.role == "button" or not (node.editable or node.role in roles.ITEMS)
    return node.parent if is_part and node.parent in under and node.parent.role in roles.FIELDS else node


def _is_in(node: Node, pane: Pane) -> bool:
    """Chromium draws a page's list of options in a popup, and yet measures them from the page."""
    return pane.shows(node) or (pane.is_popup and node.toolkit.is_browser and node.role == "menuitem")


def locator_of(node: Node, nodes: list[Node]) -> Steps:
    """By what it says if that is enough, then inside something that can be named, and by number last."""
    return _named(node, nodes) or _as_cell(node, nodes) or _numbered(node, nodes)


def matches(steps: Steps, nodes: list[Node]) -> list[Node]:
    found: list[Node] | None = None
    for step in steps:
        if isinstance(step, Nth):
            found = (found or [])[step.index :][:1]
        elif isinstance(step, Query):
            inside = (
                nodes if found is None else dict.fromkeys(n for each in found for n in each.descendants())
            )
            found = [each for each in inside if query.matches(step, each)]
    return found or []


def _named(node: Node, nodes: list[Node]) -> Steps | None:
    queries = list(_queries(node))
    if alone := next(((each,) for each in queries if matches((each,), nodes) == [node]), None):
        return alone
    scopes = list(_scopes(node, nodes))
    inside = ((*scope, each) for each in queries for scope in scopes)
    return next((steps for steps in inside if matches(steps, nodes) == [node]), None)


def _as_cell(node: Node, nodes: list[Node]) -> Steps | None:
    """Which of a table's cells are in the tree depends on the window's size, so their order says nothing."""
    table = node.parent
    if not (node.role == "cell" and table and table.role in ("table", "tree")):
        return None
    headers = [each for each in table.children if each.role == "columnheader"]
    above = [each for each in headers if each.whole.x <= node.whole.center[0] < each.whole.right]
    if position := re.fullmatch(r"(\d+),(\d+)", node.slot):
        row, column = int(position[1]), int(position[2])
    elif headers and not table.note:
        row, column = divmod(
            [each for each in table.children if each.role == "cell"].index(node), len(headers)
        )
        if above != [headers[column]]:
            return None
    else:
        return None
    is_named = above and _lasts(above[0].name) and sum(each.name == above[0].name for each in headers) == 1
    return (*locator_of(table, nodes), Cell(row, above[0].name if is_named else column))


def _numbered(node: Node, nodes: list[Node]) -> Steps:
    own = next(_queries(node), Query(node.role))
    ways = [(own,), *((*scope, own) for scope in _scopes(node, nodes))]
    steps = min(ways, key=lambda each: len(matches(each, nodes)))
    found = matches(steps, nodes)
    return steps if found == [node] else (*steps, Nth(found.index(node)))


def _scopes(node: Node, nodes: list[Node]) -> Iterator[Steps]:
    """A dialog comes first: a search inside it waits for it to open."""
    holders = sorted(list(node.lineage())[1:], key=lambda each: each.role not in ("dialog", "alert"))
    for holder in holders:
        unique = (each for each in _queries(holder) if matches((each,), nodes) == [holder])
        if found := next(unique, None):
            yield (found,)


def _queries(node: Node) -> Iterator[Query]:
    """The best first. What a field holds, and a window's title, change as the app is used."""
    if node.role in ("window", "dialog", "alert", "document"):
        yield Query(node.role)
    is_field = node.role in roles.FIELDS
    is_captioned = (
        _lasts(node.label) and len(node.label.split()) <= _MOST_WORDS
    )  # and not merely under a notice
    if is_field and is_captioned:
        yield Query(label=Words(node.label))
        yield Query(node.role, label=Words(node.label))
    is_named_by_content = is_field and (
        node.name == node.value or (node.role == "combobox" and not node.value)
    )
    if _lasts(node.name) and not is_named_by_content:
        yield Query(node.role, Words(node.name))
    if is_captioned and not is_field:
        yield Query(node.role, label=Words(node.label))
    if _lasts(node.id) and not _GENERATED_ID.search(node.id):
        yield Query(id=Words(node.id))
    if _lasts(node.description):
        yield Query(node.role, description=Words(node.description))
    if node.role in ("row", "listitem", "treeitem", "group"):
        for words in [each.name for each in node.descendants() if _lasts(each.name)][:1]:
            yield Query(node.role, text=Words(words))
    if node.role in _ONE_OF_A_KIND or (node.role in roles.TOGGLES and not node.name):
        yield Query(node.role)
    if not (is_field or _lasts(node.name)) and (start := lasting_start(node.name)[:30]):
        yield Query(node.role, text=Words(start))


def lasting_start(words: str) -> str:
    first, *rest = _PASSING.split(words)
    return first.rstrip("0123456789 ") if rest else first


def _lasts(words: str) -> bool:
    return 0 < len(words) <= _LONGEST_NAME and not _PASSING.search(words)
