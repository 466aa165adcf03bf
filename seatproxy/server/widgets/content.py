"""What `text()` gives: the words that a widget shows, all of them, or else an error."""

from collections.abc import Iterator

from ...errors import Error, Refused
from ...protocol.locators import Cell
from . import acting, menus, outline
from .atspi import roles
from .atspi.node import Node, flattened
from .matching import Target
from .reading import texts
from .reading.snapshot import Snapshot
from .search import Search
from .sight import Sighting

_SHOW_THEIR_NAME = {"heading", "img", "menu", "text", "tooltip", *roles.NAMED_BY_CONTENT, *roles.HEADERS}
_BULLETS = set("•◦▪■")
_CELL_BORDER = 2
_ICON = 18  # logical pixels. Wider ink may be words


class UnknownText(Exception):
    """The app does not tell all of a widget's text."""


def read(search: Search) -> str:
    try:
        return text_of(search, *search.wait())
    except UnknownText as error:
        raise Error(str(error)) from None


def text_of(search: Search, snapshot: Snapshot, target: Target) -> str:
    if isinstance(target, Sighting):
        return target.text
    node, bus = target, search.reader.bus
    if node.role == "combobox" and node.value is None:  # one that takes text may tell it only in its entry
        node = next((each for each in node.descendants() if each.role == "textbox" and each.editable), node)
    if node.value is not None and node.role in roles.WITH_TEXT:
        texts.read_value(bus, node)
    if node.is_password:
        raise Refused(f"{search} is a password field, and its text is never read.")
    try:
        if (whole := node.toolkit.whole_text(bus, node)) is not None:
            return whole
    except Error as reason:
        raise UnknownText(f"The text of {search} is not known: {reason}.") from None
    if node.hides_choice:
        with acting.action(search, "seat") as actor:
            actor.seat.hold_input()
            if (choice := menus.choice_in_list(actor, node)) is not None:
                return choice
    if _is_blank_cell(node) and node.bounds.empty and isinstance(search.steps[-1], Cell):
        with acting.action(search, "seat") as actor:  # only its pixels can show that it is empty
            snapshot, node = (found := actor.in_view()).snapshot, actor.node_of(found, "read")
    if any(each.is_text_cut or (each.gap and each.gap.can_be_read) for each in _parts(node)):
        snapshot, node = search.whole(node) or (snapshot, node)
    if reason_text := _why_unknown(snapshot, node):
        raise UnknownText(f"The text of {search} is not known: {reason_text}.{search.listing([node])}")
    return _own_text(node) if _has_own_text(node) else "\n".join(lines_inside(node))


def lines_inside(node: Node) -> Iterator[str]:
    """Yield the text of each widget inside it, as far as that was read. No words are given twice."""
    for child in node.children:
        if child.role in ("img", *roles.WITH_NUMBER) or child.is_password or child.words in _BULLETS:
            continue
        own = _own_text(child) if _has_own_text(child) else ""
        if own and not (_has_own_text(node) and child.words in node.words):
            yield own
        if child.role not in roles.FIELDS:
            yield from lines_inside(child)


def _has_own_text(node: Node) -> bool:
    """Return whether its value or name is what it shows. A container's name is only a title or label."""
    if node.value is not None or node.role in roles.FIELDS:
        return True
    is_message = node.role in ("alert", "status", "row") and not node.children
    is_label = node.toolkit.names_are_labels and not node.own_words
    return bool(node.name) and (node.role in _SHOW_THEIR_NAME or (is_message and not is_label))


def _own_text(node: Node) -> str:
    return (
        (node.value or "") if node.value is not None or node.role in roles.FIELDS else node.lines or node.name
    )


def _is_blank_cell(node: Node) -> bool:
    """Return whether it is a cell that tells nothing. It may yet hold a widget, or a drawing."""
    is_drawn = node.role == "cell" and node.toolkit.draws_cells
    return is_drawn and node.value is None and not (node.name or node.children)


def _parts(node: Node) -> list[Node]:
    return [node] if _has_own_text(node) else flattened([node])


def _why_unknown(snapshot: Snapshot, node: Node) -> str | None:
    if node.role in roles.FIELDS and node.value is None:
        return f"the app does not tell what this {node.role} holds"
    for part in _parts(node):
        if part.is_text_cut:
            return "it is too long to be read in time"
        if part.gap and not (part is node and _has_own_text(node) and part.gap.is_out_of_view):
            return f"{part.role} {outline.quoted(part.name)}: {part.gap.note}"
    if _is_blank_cell(node):
        ink = snapshot.ink.box_within(node.bounds.grown(-_CELL_BORDER))
        if ink.width > _ICON * snapshot.picture.scale:
            return snapshot.why_undescribed(ink)
    is_bare = node.role == "group" and not (node.children or _has_own_text(node))  # as a custom control is
    if is_bare and not snapshot.ink.is_flat(node.bounds.grown(-_CELL_BORDER)):
        return snapshot.why_undescribed(node.bounds)
    if not _has_own_text(node):
        for region in snapshot.undescribed:
            if region.has_words and node.bounds.contains(*region.bounds.center):
                return snapshot.why_undescribed(region.bounds)
    return None
