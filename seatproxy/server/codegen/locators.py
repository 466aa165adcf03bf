"""Chooses the shortest locator that means one thing alone, and will still mean it in a later run.

It goes by the widgets where the app describes them, and otherwise by the words that OCR reads.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from ...actions import Point
from ...geometry import Rect
from ...protocol.locators import Beside, Cell, Filter, Nth, Query, Side, Steps, Words
from ..widgets import beside, query, unpaired_labels
from ..widgets.atspi import roles
from ..widgets.atspi.node import Node
from ..widgets.sight import Picture, Sighting
from . import pixels
from .events import Pane, Spot
from .steps import Start

_LONGEST_NAME = 80
_LONGEST_START = 30
_MOST_WORDS = 6
# Times, dates and hashes. GNOME writes a time with a ratio sign, and a mark of direction before it.
_CHANGEABLE = re.compile(r"\d\u200e?[:\u2236]\d\d|\d{4}-\d\d-\d\d|\d+/\d+/\d+|/tmp/|[0-9a-f]{12}")
_GENERATED_ID = re.compile(r"\d{3}|^\d|^:|^(Q|Gtk|Adw)[A-Z]|^qt_")
_CONTROLS = {*roles.NAMED_BY_CONTENT, *roles.FIELDS, *roles.HEADERS, "menu", "row"}
_ONE_OF_A_KIND = {*roles.FIELDS, *roles.COLLECTIONS, "alert", "canvas", "dialog", "document"}
_ONE_OF_A_KIND |= {"menubar", "status", "tablist", "toolbar", "window"}
PHRASE = re.compile(".+")
_WORDY = re.compile(r"[A-Za-z]{2}|\d")  # an icon reads as a stray letter or sign
_MOST_OCR_WORDS = 5
_NEAREST_LABELS = 4
_SIDES: tuple[Side, ...] = ("right_of", "left_of", "below")


def widget_at(nodes: list[Node], pane: Pane, point: Point) -> Node | None:
    """Return the control that takes a click at the point, and not the label or icon on it."""
    under = [node for node in nodes if _is_in(node, pane) and node.bounds.contains(*point)]
    if not under:
        return None
    # A menu or a dialog that is drawn inside the window covers what else is there.
    under = [n for n in under if any(each.toolkit.is_overlay(each) for each in n.lineage())] or under
    node = min(reversed(under), key=lambda each: each.bounds.width * each.bounds.height)
    if node.role not in _CONTROLS:
        node = next((each for each in node.lineage() if each.role in _CONTROLS and each in under), node)
    is_part = node.role == "button" or not (node.editable or node.role in roles.ITEMS)
    return node.parent if is_part and node.parent in under and node.parent.role in roles.FIELDS else node


def _is_in(node: Node, pane: Pane) -> bool:
    """Whether the widget is in the pane.

    Some toolkits place a popup's options as if they were in the window.
    """
    return pane.shows(node) or (pane.is_popup and not node.toolkit.places_popups and node.role == "menuitem")


def locator_of(node: Node, nodes: list[Node]) -> Steps:
    """Return a locator for the widget: by name, as a table's cell, by its neighbour, or else by number."""
    steps = (
        _named(node, nodes) or _as_cell(node, nodes) or _by_neighbour(node, nodes) or _numbered(node, nodes)
    )
    for count, step in enumerate(steps, 1):
        if isinstance(step, Query) and step.label and unpaired_labels.out_of_view(step, nodes):
            return (*steps[:count], Filter(visible=True), *steps[count:])
    return steps


def matches(steps: Steps, nodes: list[Node]) -> list[Node]:
    """Return the widgets that a locator matches."""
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
    """Return a locator by what the widget says, inside a container if need be, or None."""
    queries = list(_queries(node))
    if alone := next(((each,) for each in queries if matches((each,), nodes) == [node]), None):
        return alone
    scopes = list(_scopes(node, nodes))
    inside = ((*scope, each) for each in queries for scope in scopes)
    return next((steps for steps in inside if matches(steps, nodes) == [node]), None)


def _as_cell(node: Node, nodes: list[Node]) -> Steps | None:
    """Return a locator by row and column, or None. Which cells are in the tree depends on the window."""
    table = node.parent
    if not (node.role == "cell" and table and table.role in ("table", "tree")):
        return None
    headers = [each for each in table.children if each.role == "columnheader"]
    above = [each for each in headers if each.whole.x <= node.whole.center[0] < each.whole.right]
    if position := re.fullmatch(r"(\d+),(\d+)", node.slot):
        row, column = int(position[1]), int(position[2])
    elif headers and not table.gap:
        row, column = divmod(
            [each for each in table.children if each.role == "cell"].index(node), len(headers)
        )
        if above != [headers[column]]:
            return None
    else:
        return None
    is_named = (
        above and _is_stable(above[0].name) and sum(each.name == above[0].name for each in headers) == 1
    )
    return (*locator_of(table, nodes), Cell(row, above[0].name if is_named else column))


def _by_neighbour(node: Node, nodes: list[Node]) -> Steps | None:
    """Return a locator by the nearest text that has only this widget of its kind beside it, or None."""
    own = next(_queries(node), Query(node.role))
    alike = matches((own,), nodes)
    if len(alike) == 1 or any(each.bounds != each.whole or each.bounds.empty for each in alike):
        return None
    texts = [each for each in node.window.descendants() if each.role in ("text", "heading", "link")]
    for side in _SIDES:
        placed = ((beside.placing(side, each.bounds, node.bounds), each) for each in texts)
        in_line = [(at.distance, each) for at, each in placed if at and at.is_in_line]
        if not in_line:
            continue
        _, text = min(in_line, key=lambda each: each[0])
        anchor = (Query(text.role, Words(text.name)),)
        is_named = _is_stable(text.name) and matches(anchor, nodes) == [text]
        if is_named and _nearest(side, text, alike) == [node]:
            return (own, Beside(side, anchor))
    return None


def _nearest(side: Side, anchor: Node, nodes: list[Node]) -> list[Node]:
    placed = {each: at for each in nodes if (at := beside.placing(side, anchor.bounds, each.bounds))}
    reach = beside.reach(list(placed.values()), anchor.projection.scale)
    return [each for each, at in placed.items() if at.distance <= reach]


def _numbered(node: Node, nodes: list[Node]) -> Steps:
    own = next(_queries(node), Query(node.role))
    ways = [(own,), *((*scope, own) for scope in _scopes(node, nodes))]
    steps = min(ways, key=lambda each: len(matches(each, nodes)))
    found = matches(steps, nodes)
    return steps if found == [node] else (*steps, Nth(found.index(node)))


def _scopes(node: Node, nodes: list[Node]) -> Iterator[Steps]:
    """Yield locators for the widget's containers. A dialog comes first: a search in it waits for it."""
    holders = sorted(list(node.lineage())[1:], key=lambda each: each.role not in ("dialog", "alert"))
    for holder in holders:
        unique = (each for each in _queries(holder) if matches((each,), nodes) == [holder])
        if found := next(unique, None):
            yield (found,)


def _queries(node: Node) -> Iterator[Query]:
    """Yield queries that match the widget, the best first.

    None goes by a field's content or a window's title, which change as the app is used.
    """
    if node.role in ("window", "dialog", "alert", "document"):
        yield Query(node.role)
    is_field = node.role in roles.FIELDS
    is_captioned = _is_stable(node.label) and len(node.label.split()) <= _MOST_WORDS  # longer is a notice
    if is_field and is_captioned:
        yield Query(label=Words(node.label))
        yield Query(node.role, label=Words(node.label))
    is_named_by_content = is_field and (
        node.name == node.value or (node.role == "combobox" and not node.value)
    )
    if _is_stable(node.name) and not is_named_by_content:
        yield Query(node.role, Words(node.name))
    if is_captioned and not is_field:
        yield Query(node.role, label=Words(node.label))
    if _is_stable(node.id) and not _GENERATED_ID.search(node.id):
        yield Query(id=Words(node.id))
    if _is_stable(node.description):
        yield Query(node.role, description=Words(node.description))
    if node.role in ("row", "listitem", "treeitem", "group"):
        for words in [each.name for each in node.descendants() if _is_stable(each.name)][:1]:
            yield Query(node.role, text=Words(words))
    if node.role in _ONE_OF_A_KIND or (node.role in roles.TOGGLES and not node.name):
        yield Query(node.role)
    if not (is_field or _is_stable(node.name)) and (start := stable_start(node.name, _LONGEST_START)).source:
        yield Query(node.role, text=start)


def stable_start(words: str, most: int | None = None) -> Start:
    """Return the words up to the first time, date or the like, which would differ in a later run."""
    first, *rest = _CHANGEABLE.split(words)
    return Start((first.rstrip("0123456789 ") if rest else first)[:most], whole=words)


def _is_stable(words: str) -> bool:
    return 0 < len(words) <= _LONGEST_NAME and not _CHANGEABLE.search(words)


class Ocr(Protocol):
    """What the recorder needs of OCR."""

    def find_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]: ...
    def guess_rows(self, picture: Picture) -> list[str]: ...
    def find_field(self, picture: Picture, words: Rect) -> Rect | None: ...


class FoundWords(NamedTuple):
    """Words in the frame, with a locator for them."""

    steps: Steps
    bounds: Rect
    words: str
    field: Rect | None = None  # the field that they label, if the point is in it


def words_at(ocr: Ocr, spot: Spot, *, may_be_content: bool = True) -> FoundWords | None:
    """Find the words that name the spot: those under it or on its button or menu line, or its label."""
    picture, (x, y) = spot.snapshot.picture, spot.point
    phrases = [
        each
        for each in ocr.find_text(picture, PHRASE)
        if _WORDY.search(each.text) and spot.pane.bounds.contains(*each.bounds.center)
    ]
    level = [
        each
        for each in phrases
        if abs(each.bounds.center[1] - y) <= max(each.bounds.height, 11 * picture.scale)
    ]
    if spot.pane.is_menu:
        on_it = sorted(
            level, key=lambda each: (abs(each.bounds.center[1] - y) // (8 * picture.scale), each.bounds.x)
        )
        return _with_locator(ocr, picture, on_it[0]) if on_it else None
    on_it = [each for each in level if _is_on(picture, each.bounds, spot.point)]
    under = next((each for each in on_it if each.bounds.contains(x, y)), None)
    if under and not may_be_content:  # a lit radio button looks like a field, with its neighbour for a label
        return _with_locator(ocr, picture, under)
    labels = [
        each
        for each in phrases
        if each not in on_it and each.bounds.x < x and each.bounds.y < y + each.bounds.height
    ]
    labels.sort(
        key=lambda each: (each not in level, abs(y - each.bounds.center[1]) // 8, x - each.bounds.right)
    )
    for label in labels[:_NEAREST_LABELS]:
        field = ocr.find_field(picture, label.bounds)
        is_its_label = field and field.contains(x, y) and field.intersection(label.bounds).empty
        if is_its_label and (seen := _with_locator(ocr, picture, label)):
            return seen._replace(field=field)
    nearest = min(on_it, key=lambda each: abs(each.bounds.center[1] - y), default=None)
    return _with_locator(ocr, picture, nearest) if nearest else None


def _is_on(picture: Picture, words: Rect, point: Point) -> bool:
    """Whether the point is on the words, or close by with no border in between."""
    x, margin = int(point[0]), round(3 * picture.scale)
    start, end = (x, words.x - margin) if x < words.x else (words.right + margin, x)
    gap = Rect(start, words.center[1], end - start, 1)
    return gap.width <= 1 or (gap.width <= 3 * words.height and pixels.is_even(picture, gap))


def _with_locator(ocr: Ocr, picture: Picture, phrase: Sighting) -> FoundWords | None:
    """Return the phrase with a locator that matches it alone, or None if there is no such locator."""
    find = functools.partial(ocr.find_text, picture)
    words = [word for word in phrase.text.split() if re.search(r"\w", word)][:_MOST_OCR_WORDS]
    text = " ".join(words).strip(":") if " ".join(words) in phrase.text else max(words, key=len)
    whole = re.compile(f"^{re.escape(phrase.text)}$".replace("\\ ", " "))
    for wanted in (text, whole):
        if len(found := find(wanted)) == 1:
            return FoundWords((Query(ocr=Words.of("ocr", wanted)),), found[0].bounds, phrase.text)
    for index, each in enumerate(find(text)):
        if not each.bounds.intersection(phrase.bounds).empty:
            return FoundWords((Query(ocr=Words(text)), Nth(index)), each.bounds, phrase.text)
    return None
