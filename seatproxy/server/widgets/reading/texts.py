"""Reads what widgets hold, beyond their names: values, choices, numbers and descriptions."""

from .. import numbers
from ..atspi import asking, methods, roles
from ..atspi.bus import Bus
from ..atspi.node import Node, by_toolkit

WHOLE = 1 << 24
MOST_CHARACTERS = 10_000
_KNOWN_BY_TOOLTIP = {"button", "canvas", "combobox", "spinbutton", "tab", "textbox", *roles.TOGGLES}


def read(bus: Bus, nodes: list[Node], limit: int) -> None:
    """Read at most `limit` characters of each text."""
    for toolkit, group in by_toolkit(nodes):
        toolkit.read_values(bus, list(filter(toolkit.is_field, group)), limit)
        toolkit.read_choices(bus, [node for node in group if node.role == "combobox" and not node.editable])
        asking.name_after_labels(
            bus, [n for n in group if n.role in roles.FIELDS and not n.name], methods.NAME
        )
        toolkit.read_more_text(bus, group, limit)
    nameless = [node for node in nodes if node.role in _KNOWN_BY_TOOLTIP and not node.name]
    read_descriptions(bus, [node for node in nameless if node.role == "button" or not node.bounds.empty])
    for node, number in asking.each(bus, [n for n in nodes if n.role in roles.WITH_NUMBER], methods.NUMBER):
        node.value = None if number is None else f"{node.toolkit.exact_number(number):.15g}"


def read_value(bus: Bus, field: Node) -> None:
    """Read all of one field's text anew. Its value is None if the app answers with an error."""
    bus.failed.discard(field.address)
    field.toolkit.read_values(bus, [field], WHOLE)
    if field.address in bus.failed:
        field.value = None


def read_decimal_signs(bus: Bus, spinners: list[Node], expected: str) -> None:
    """Find the sign that each spin button writes its value with. `expected` is that of the app's locale."""
    told = dict(asking.each(bus, asking.offering(bus, spinners, methods.HAS_VALUE), methods.NUMBER))
    for node in spinners:
        shown = next((each.value for each in (node, *node.children) if each.value), "")
        node.decimal_sign = numbers.sign_shown(shown, told.get(node), expected)


def read_descriptions(bus: Bus, nodes: list[Node]) -> None:
    """Read the descriptions, which are mostly tooltips. A toolbar's button may have its own on its holder."""
    found = bus.ask_all([(node.stands_for or node.address, methods.DESCRIPTION) for node in nodes])
    for node, text in zip(nodes, found, strict=True):
        node.description = asking.on_one_line(node.toolkit.plain_description(text or "")) or node.description
    held = {n.parent: n for n in nodes if not n.description and n.parent and _is_tool_item(n.parent)}
    for holder, text in asking.each(bus, list(held), methods.DESCRIPTION):
        held[holder].description = asking.on_one_line(text)


def _is_tool_item(node: Node) -> bool:
    is_in_toolbar = bool(node.parent and node.parent.role == "toolbar")
    return is_in_toolbar and node.role == "group" and node.child_count == 1
