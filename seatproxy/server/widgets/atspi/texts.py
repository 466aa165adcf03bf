"""What widgets hold, beyond their names. A password is never asked for."""

import html
import re

from . import acts, atspi, hypertext, office, roles, toolkits
from .atspi import State
from .calls import Address, Bus, Method
from .node import Node
from .tidy import is_blank

WHOLE = 1 << 24
MOST_CHARACTERS = 10_000
_HOLD_WORDS = {"alert", "group", "status"}
_KNOWN_BY_TOOLTIP = {"button", "canvas", "combobox", "spinbutton", "tab", "textbox", *roles.TOGGLES}
_RICH_TEXT = re.compile(r"[^<\n]*<(!doctype|html|qt|p|b|i|br|div|span|nobr|table)\b", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:(?P<block>p|br|div|li|td)\b)?[^<>]*>")
_BULLETS = "●•∙*✱·⁕"


def read(bus: Bus, nodes: list[Node]) -> None:
    read_values(bus, [node for node in nodes if _is_field(node)])
    _read_labels(bus, [node for node in nodes if node.role in roles.FIELDS and not node.name], atspi.NAME)
    # In GTK 4.24 neither a menu's item nor its label has a name, but the label has its text.
    items = [node for node in nodes if node.toolkit is toolkits.GTK4 and node.role == "menuitem"]
    _read_labels(bus, [node for node in items if not node.name], atspi.text_up_to(-1))
    _read_pages(bus, [node for node in nodes if node.toolkit.is_browser and not _is_field(node)])
    _read_office(bus, [node for node in nodes if node.toolkit is toolkits.OFFICE])
    _read_choices(bus, [n for n in nodes if n.toolkit.is_browser and n.role == "combobox" and not n.editable])
    nameless = [node for node in nodes if node.role in _KNOWN_BY_TOOLTIP and is_blank(node.name)]
    read_descriptions(bus, [node for node in nameless if node.role == "button" or not node.bounds.empty])
    gauges = [node for node in nodes if node.role in roles.WITH_NUMBER]
    for node, number in zip(gauges, bus.ask_all([(n.address, atspi.NUMBER) for n in gauges]), strict=True):
        node.value = None if number is None else f"{number:.10g}"


def read_values(bus: Bus, fields: list[Node], limit: int = MOST_CHARACTERS) -> None:
    spinners = [n for n in fields if n.toolkit is toolkits.CHROMIUM and n.role == "spinbutton"]
    fields = _with_text(bus, fields)
    # A GTK 4 entry that draws bullets passes for an ordinary one, and would give its text away.
    suspects = [n for n in fields if n.toolkit is toolkits.GTK4 and not n.has(State.MULTI_LINE)]
    drawn = bus.ask_all([(node.address, atspi.FIRST_CHARACTER_DRAWN) for node in suspects])
    bulleted = [
        node for node, first in zip(suspects, drawn, strict=True) if first and first[0] in set(_BULLETS)
    ]
    for node in bulleted:
        node.is_password, node.value = True, None
    found = _texts(bus, [node for node in fields if not node.is_password], limit)
    for node, text in found:
        node.value = text.replace(hypertext.MARK, "")
    in_pages = [(node, text) for node, text in found if node.toolkit.is_browser]
    for (node, _), text in zip(in_pages, _spelled_out(bus, in_pages, blocks=True), strict=True):
        node.value = text[:limit]
    _read_chromium_spinners(bus, spinners)


def _read_chromium_spinners(bus: Bus, spinners: list[Node]) -> None:
    """It has no text for the parts of a date, and may keep the old text of a number field."""
    described = bus.ask_all([(node.address, atspi.ATTRIBUTES) for node in spinners])
    for node, attributes in zip(spinners, described, strict=True):
        if attributes and attributes.get("text-input-type") == "number":
            node.value = attributes.get("valuetext", "")
        elif attributes and not node.editable:
            node.value = attributes.get("valuetext", node.value)


def read_descriptions(bus: Bus, nodes: list[Node]) -> None:
    """They are mostly tooltips. That of a button in a toolbar may be on the item that holds it."""
    found = bus.ask_all([(node.stands_for or node.address, atspi.DESCRIPTION) for node in nodes])
    for node, text in zip(nodes, found, strict=True):
        if text and node.toolkit is toolkits.QT and _RICH_TEXT.match(text):
            text = html.unescape(_MARKUP.sub(lambda tag: " " if tag["block"] else "", text))
        node.description = " ".join((text or "").split()) or node.description
    held = {n: n.parent for n in nodes if not n.description and n.parent and _is_tool_item(n.parent)}
    for node, text in zip(
        held, bus.ask_all([(n.address, atspi.DESCRIPTION) for n in held.values()]), strict=True
    ):
        node.description = " ".join((text or "").split())


def _is_tool_item(node: Node) -> bool:
    return (
        node.role == "group" and node.child_count == 1 and bool(node.parent and node.parent.role == "toolbar")
    )


def of_document(bus: Bus, document: Node) -> str | None:
    """All of a Writer document, a paragraph to a line. None for anything else."""
    if not (office.is_text_document(document) and (known := office.body(document))):
        return None
    start = known[0].address
    before, after = (office.flow(bus, start, way, WHOLE) for way in (atspi.FLOWS_FROM, atspi.FLOWS_TO))
    lines = bus.ask_all([(each, atspi.text_up_to(-1)) for each in (*reversed(before), start, *after)])
    return "\n".join(line or "" for line in lines).replace(hypertext.MARK, "")


def _read_pages(bus: Bus, nodes: list[Node]) -> None:
    # Chromium gives the words in a named element as children of it, and Firefox does not.
    prose = [n for n in nodes if not n.name or (n.toolkit is toolkits.FIREFOX and n.role in _HOLD_WORDS)]
    found = _texts(bus, _with_text(bus, prose), MOST_CHARACTERS)
    sentences = [(node, text) for node, text in found if text.replace(hypertext.MARK, "").strip()]
    for (node, own), text in zip(sentences, _spelled_out(bus, sentences, blocks=False), strict=True):
        words = " ".join(text.split())
        if not node.name:
            node.own_words = " ".join(own.replace(hypertext.MARK, " ").split())
            node.name, node.role = words, "text" if node.role == "group" else node.role
        elif words != node.name and re.search(r"\w", words):  # and not just the strokes in a date
            node.value = words


def _spelled_out(bus: Bus, found: list[tuple[Node, str]], *, blocks: bool) -> list[str]:
    return hypertext.spelled_out(bus, [(node.address, text) for node, text in found], blocks=blocks)


def _read_office(bus: Bus, nodes: list[Node]) -> None:
    """A cell is named by its address and a paragraph by its number, if at all. A status field is not."""
    cells = [node for node in nodes if office.is_sheet_cell(node)]
    for cell, text in zip(
        cells, bus.ask_all([(n.address, atspi.text_up_to(-1)) for n in cells]), strict=True
    ):
        # A protected sheet may keep a formula out of the formula bar.
        is_stale = text and office.was_cleared(bus, cell) and not acts.has_formula(bus, cell)
        cell.value = "" if is_stale else text or ""
    prose = [node for node in nodes if office.is_prose(node) or (node.role == "text" and not node.name)]
    for node, text in _texts(bus, _with_text(bus, prose), MOST_CHARACTERS):
        node.name = text.replace(hypertext.MARK, "")
        node.role = "text" if node.role == "group" else node.role


def _read_choices(bus: Bus, boxes: list[Node]) -> None:
    """A browser hides the list of a closed <select>, which alone knows what is chosen."""
    found = {box: box.address for box in boxes}
    for method in (atspi.child_at(0), atspi.FIRST_SELECTED):
        answers = bus.ask_all([(address, method) for address in found.values()])
        found = {
            box: Address(*answer) for box, answer in zip(found, answers, strict=True) if answer and answer[0]
        }
    for box, name in zip(found, bus.ask_all([(each, atspi.NAME) for each in found.values()]), strict=True):
        box.value = name


def _is_field(node: Node) -> bool:
    if node.toolkit.is_browser and node.role == "group" and node.name and node.editable:  # contenteditable
        return node.has(State.MULTI_LINE) and not (node.parent and node.parent.editable)
    return node.role in roles.WITH_TEXT or (node.role == "combobox" and node.editable)


def _with_text(bus: Bus, nodes: list[Node]) -> list[Node]:
    """Asking one that has none makes the app print a warning."""
    offered = bus.ask_all([(node.address, atspi.INTERFACES) for node in nodes])
    return [node for node, names in zip(nodes, offered, strict=True) if atspi.HAS_TEXT in (names or [])]


def _texts(bus: Bus, nodes: list[Node], limit: int) -> list[tuple[Node, str]]:
    lengths = bus.ask_all([(node.address, atspi.LENGTH) for node in nodes])
    calls = [
        (n.address, atspi.text_up_to(min(size or 0, limit))) for n, size in zip(nodes, lengths, strict=True)
    ]
    return [(node, text or "") for node, text in zip(nodes, bus.ask_all(calls), strict=True)]


def _read_labels(bus: Bus, nodes: list[Node], wording: Method) -> None:
    relations = bus.ask_all([(node.stands_for or node.address, atspi.RELATIONS) for node in nodes])
    labels = {
        node: Address(*targets[0])
        for node, related in zip(nodes, relations, strict=True)
        for kind, targets in related or []
        if kind == atspi.LABELLED_BY and targets
    }
    for node, name in zip(labels, bus.ask_all([(label, wording) for label in labels.values()]), strict=True):
        node.name = name or ""
