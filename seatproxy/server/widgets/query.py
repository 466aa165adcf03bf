"""Which widgets a query means, and which come nearest."""

import difflib

from msgspec import structs

from ...protocol.locators import Filter, Query, Words
from . import patterns
from .atspi import roles
from .atspi.node import Node
from .reading import labels
from .sight import Sighting

_CANDIDATES = 5
_COMPARED = 100
_TRAITS = ("name", "label", "id", "description")
# Never among, or around, the cells of a large table or the paragraphs of a document.
_CONTROLS = {*roles.FIELDS, "button", "menu", "menubar", "menuitem", "radio", "tab", "tablist", "toolbar"}


def matches(query: Query, node: Node) -> bool:
    if query.role not in (None, node.role):
        return False
    if not all(_has(node, trait, wanted) for trait, wanted in _traits(query)):
        return False
    # By itself, text would also match everything that holds the widget that was meant.
    return not query.text or (holds if len(query.given()) > 1 else _says)(node, query.text)


def passes(wanted: Filter, target: Node | Sighting) -> bool:
    if wanted.visible not in (None, not target.bounds.empty):
        return False
    if isinstance(target, Sighting):
        return not wanted.has_text or patterns.found_in(wanted.has_text, target.text)
    return not wanted.has_text or holds(target, wanted.has_text)


def holds(node: Node, text: Words) -> bool:
    """Return whether the text is in the widget, or in one inside it."""
    return any(patterns.found_in(text, each.words) for each in (node, *node.descendants()))


def is_label_of(query: Query, node: Node) -> bool:
    """Return whether the query means the text that names the widget. A tidied tree has no node for that."""
    if node.role not in roles.NAMED_BY_CONTENT or not query.given().keys() <= {"role", "name", "text"}:
        return False
    return query.role in (None, "text") and matches(structs.replace(query, role=node.role), node)


def is_label(query: Query, words: str) -> bool:
    """Return whether a control with those words for its label would have the query's."""
    return any(patterns.equal(wanted, words) for trait, wanted in _traits(query) if trait == "label")


def role_sought(query: Query) -> str | None:
    """Return the role of what the query looks for. A label or a placeholder alone means a field."""
    return query.role or ("textbox" if query.label or query.placeholder else None)


def seeks_a_control(query: Query) -> bool:
    return role_sought(query) in _CONTROLS


def nearest(query: Query, nodes: list[Node]) -> list[Node]:
    trait, wanted = next(iter(_traits(query)), ("words", query.text))
    matcher = difflib.SequenceMatcher(b=(part := wanted.source.lower() if wanted else ""))

    def likeness(node: Node) -> float:
        matcher.set_seq1(words := (getattr(node, trait) or node.name or node.description)[:_COMPARED].lower())
        is_kind = node.role == query.role if query.role else bool(query.label and node.label)
        is_part = bool(wanted) and part in words
        return (max(matcher.ratio(), 0.8 * is_part) if wanted else 0) + 0.4 * is_kind

    return sorted(nodes, key=likeness, reverse=True)[:_CANDIDATES]


def _traits(query: Query) -> list[tuple[str, Words]]:
    given = {trait: wanted for trait in _TRAITS if (wanted := getattr(query, trait))}
    if query.label and query.label.flags is None:
        given["label"] = Words(labels.plain(query.label.source))
    return list(given.items())


def _has(node: Node, trait: str, wanted: Words) -> bool:
    if trait == "id" and node.id_path and wanted.flags is None:
        return f".{node.id_path}".endswith((f".{wanted.source}", f"::{wanted.source}"))
    others = node.other_labels if trait == "label" else ()
    return any(patterns.equal(wanted, each) for each in (getattr(node, trait), *others))


def _says(node: Node, text: Words) -> bool:
    """Return whether the text is the widget's own, and not that of a link or a paragraph inside it."""
    if not patterns.found_in(text, node.words):
        return False
    parts = node.descendants() if node.toolkit.nests_text and node.role != "combobox" else ()
    return not any(each.role in ("link", "text") and patterns.found_in(text, each.words) for each in parts)
