"""Which widgets a query means, and which come nearest."""

import difflib

from ...protocol.locators import Filter, Query, Words
from .atspi import details, roles
from .atspi.node import Node

_CANDIDATES = 5
_COMPARED = 100
_TRAITS = ("name", "label", "id", "description")
# Never among, or around, the cells of a large table or the paragraphs of a document.
_CONTROLS = {*roles.FIELDS, "button", "menu", "menubar", "menuitem", "radio", "tab", "tablist", "toolbar"}


def matches(query: Query, node: Node) -> bool:
    if query.role not in (None, node.role):
        return False
    if not all(wanted.equal(getattr(node, trait)) for trait, wanted in _traits(query)):
        return False
    # By itself, text would also match everything that holds the widget that was meant.
    return not query.text or (_holds if len(query.given()) > 1 else _says)(node, query.text)


def passes(wanted: Filter, node: Node) -> bool:
    in_view = not node.bounds.empty
    return wanted.visible in (None, in_view) and (not wanted.has_text or _holds(node, wanted.has_text))


def seeks_a_control(query: Query) -> bool:
    return query.role in _CONTROLS or bool(query.label and not query.role)


def nearest(query: Query, nodes: list[Node]) -> list[Node]:
    trait, wanted = next(iter(_traits(query)), ("words", query.text))
    matcher = difflib.SequenceMatcher(b=(part := wanted.source.lower() if wanted else ""))

    def likeness(node: Node) -> float:
        matcher.set_seq1(words := (getattr(node, trait) or node.name)[:_COMPARED].lower())
        is_kind = node.role == query.role if query.role else bool(query.label and node.label)
        is_part = bool(wanted) and part in words
        return (max(matcher.ratio(), 0.8 * is_part) if wanted else 0) + 0.4 * is_kind

    return sorted(nodes, key=likeness, reverse=True)[:_CANDIDATES]


def _traits(query: Query) -> list[tuple[str, Words]]:
    given = {trait: wanted for trait in _TRAITS if (wanted := getattr(query, trait))}
    if query.label and query.label.flags is None:
        given["label"] = Words(details.plain(query.label.source))
    return list(given.items())


def _says(node: Node, text: Words) -> bool:
    """A page's sentence repeats the words of the links in it, and its editor those of its paragraphs."""
    if not text.found_in(node.words):
        return False
    parts = node.descendants() if node.toolkit.is_browser and node.role != "combobox" else ()
    return not any(each.role in ("link", "text") and text.found_in(each.words) for each in parts)


def _holds(node: Node, text: Words) -> bool:
    return any(text.found_in(each.words) for each in (node, *node.descendants()))
