"""Finds fields by their placeholders: the hints that they show while they are empty."""

from ...protocol.locators import Words
from . import outline, patterns
from .atspi import asking, methods, roles
from .atspi.bus import Bus
from .atspi.node import Node
from .reading.snapshot import Snapshot

_FRAME = 3  # logical pixels
_FAINTEST = 5  # a hint may be all but invisible in a dark theme


def having(bus: Bus, snapshot: Snapshot, nodes: list[Node], wanted: Words) -> tuple[list[Node], str | None]:
    """Return the fields with that placeholder, and why another may have it too."""
    fields = [node for node in nodes if node.role in roles.FIELDS and not _is_blank(snapshot, node)]
    found, doubt = [], None
    for field, attributes in asking.each(bus, fields, methods.ATTRIBUTES):
        told, why_unsure = _placeholder(bus, field, attributes or {})
        if told and patterns.equal(wanted, asking.on_one_line(told)):
            found.append(field)
        doubt = doubt or why_unsure
    return [field for field in found if field.parent not in found], None if found else doubt


def _is_blank(snapshot: Snapshot, field: Node) -> bool:
    """Return whether the field is empty and shows no hint. Some hide theirs while they have the focus."""
    is_plain = field.value == "" and field.bounds == field.whole and not field.has(methods.State.FOCUSED)
    inner = field.bounds.grown(-round(_FRAME * field.projection.scale))
    return is_plain and not inner.empty and snapshot.ink.contrast(inner) < _FAINTEST


def _placeholder(bus: Bus, field: Node, attributes: dict[str, str]) -> tuple[str, str | None]:
    """Return the field's placeholder, and why it may have another."""
    if told := attributes.get("placeholder-text") or attributes.get("placeholder"):
        return told, None
    if not attributes:  # such a toolkit gives it as the description, unless the field has one of its own
        told = bus.ask(field.address, methods.DESCRIPTION) or ""
        return (
            told,
            f"a field's description, {outline.quoted(told)}, may hide its placeholder" if told else None,
        )
    if "name-from" in attributes:
        return field.name if attributes["name-from"] == "placeholder" else "", None
    # A page's field that has no label is named after its placeholder, which is then not told again.
    is_labelled = methods.LABELLED_BY in dict(bus.ask(field.address, methods.RELATIONS) or [])
    return field.name if field.toolkit.names_are_labels and not is_labelled else "", None
