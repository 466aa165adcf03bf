"""Questions that are put to many widgets at once, or that take several calls."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from . import methods
from .bus import Address, Bus, Method
from .node import Node

EMBEDDED = "\ufffc"  # stands in a text for an element inside it, such as a link or a picture
MOST_LEVELS = 200
_LINE_END = re.compile("\r\n?|[\u2028\u2029]")


def each(bus: Bus, nodes: Sequence[Node], method: Method) -> list[tuple[Node, Any]]:
    """Return each widget with its answer."""
    return list(zip(nodes, bus.ask_all([(node.address, method) for node in nodes]), strict=True))


def offering(bus: Bus, nodes: Sequence[Node], interface: str) -> list[Node]:
    """Return those that have the interface. A call to one that lacks it makes the app print a warning."""
    return [node for node, offered in each(bus, nodes, methods.INTERFACES) if interface in (offered or [])]


def texts(bus: Bus, nodes: Sequence[Node], limit: int) -> list[tuple[Node, str]]:
    """Return each widget that has text, with at most `limit` characters of it. Lines end in a newline."""
    lengths = each(bus, offering(bus, nodes, methods.HAS_TEXT), methods.LENGTH)
    for node, length in lengths:
        node.is_text_cut = (length or 0) > limit
    answers = bus.ask_all([(node.address, methods.text_up_to(min(n or 0, limit))) for node, n in lengths])
    return [(node, with_newlines(text or "")) for (node, _), text in zip(lengths, answers, strict=True)]


def with_newlines(text: str) -> str:
    return _LINE_END.sub("\n", text)


def on_one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def name_after_labels(bus: Bus, nodes: list[Node], wording: Method) -> None:
    """Name each widget after the label that it is related to, whose words `wording` asks for."""
    relations = bus.ask_all([(node.stands_for or node.address, methods.RELATIONS) for node in nodes])
    labels = {
        node: Address(*targets[0])
        for node, related in zip(nodes, relations, strict=True)
        for kind, targets in related or []
        if kind == methods.LABELLED_BY and targets
    }
    for node, name in zip(labels, bus.ask_all([(label, wording) for label in labels.values()]), strict=True):
        node.name = name or ""


def follow(bus: Bus, nodes: Sequence[Node], *steps: Method) -> dict[Node, Address]:
    """Go from each widget to another, by calls that each answer with one. Dead ends are left out."""
    found = {node: node.stands_for or node.address for node in nodes}
    for step in steps:
        answers = map(methods.address_in, bus.ask_all([(address, step) for address in found.values()]))
        found = {node: address for node, address in zip(found, answers, strict=True) if address}
    return found


def children(bus: Bus, address: Address) -> list[Address]:
    return list(filter(None, map(methods.address_in, bus.ask(address, methods.CHILDREN) or [])))


def lineage(bus: Bus, address: Address | None) -> Iterator[Address]:
    """Yield a widget and its ancestors, with those that a tidied tree leaves out."""
    for _ in range(MOST_LEVELS):
        if not address:
            return
        yield address
        address = methods.address_in(bus.ask(address, methods.PARENT))
