"""Reads widgets' labels, ids and descriptions, which only some searches need."""

import re
from collections.abc import Collection, Iterator

from seatproxy.geometry import Rect

from ..atspi import methods, roles
from ..atspi.bus import Address, Bus
from ..atspi.node import Node, by_toolkit
from .texts import read_descriptions

_ENDING = re.compile(r"\s*(\([_&]?[A-Z0-9]\))?\s*[:：]\s*$|(?<=[^\x00-\x7f])\([_&]?[A-Z0-9]\)$")  # "名前(N):"
_MOST_INDENT = 3  # of a field under its label, in heights of that label
_BOXES = {*roles.FIELDS, *roles.COLLECTIONS}


def read(bus: Bus, nodes: list[Node], wanted: Collection[str]) -> None:
    """Set those of `id`, `description` and `label` that are wanted. The nodes are of a tidied tree."""
    nodes = [node for node in nodes if not node.slot]  # the cells of a large table have none of them
    if "id" in wanted:
        for toolkit, group in by_toolkit(nodes):
            toolkit.read_ids(bus, group)
    if "description" in wanted:
        read_descriptions(bus, nodes)
    if "label" in wanted:
        for window in dict.fromkeys(node.window for node in nodes):
            _read_labels(bus, list(window.descendants()))


def plain(label: str) -> str:
    """Return the label without a colon at its end, or the mnemonic that some languages put there."""
    return _ENDING.sub("", " ".join(label.split()))


def _read_labels(bus: Bus, nodes: list[Node]) -> None:
    """Give each control the label that the app relates to it, or else the text to its left or above it."""
    texts = [node for node in nodes if node.role == "text" and node.name]
    controls = [node for node in nodes if _is_control(node)]
    relations = dict(related(bus, texts, controls))
    for control in controls:
        is_labelled_by_name = control.toolkit.names_are_labels and control.role != "button"
        own_name = control.name if control.role in roles.TOGGLES or is_labelled_by_name else ""
        _, label = relations.get(control, (None, own_name))
        # A label that wraps its field may have the field's value in it, which the field's name has not.
        control.label = plain((own_name or label) if control.toolkit.names_are_labels else label)
    taken = {address for address, _ in relations.values()}
    free = [text for text in texts if text.address not in taken and not text.whole.empty]
    waiting = [n for n in controls if not n.label and (n.role in _BOXES or not n.name) and not n.whole.empty]
    leaves = [node for node in nodes if node.role in _BOXES or not node.children]
    beside = {control: text for control in waiting if (text := _to_the_left(control, leaves)) in free}
    free = [text for text in free if text not in beside.values()]
    for control in waiting:
        if text := beside.get(control):
            control.label = plain(text.name)
        elif control.name and not _is_named_by_choice(control):
            control.label = plain(control.name)
        elif control.role in _BOXES and (text := _above(control, leaves)) and text in free:
            control.label = plain(text.name)
            free.remove(text)


def _is_control(node: Node) -> bool:
    """Return whether it can have a label. The entry of a combo box cannot, or one label would find both."""
    is_part = node.parent and node.parent.role in roles.FIELDS
    return not is_part and (node.role in _BOXES or node.role in roles.TOGGLES or node.role == "button")


def _is_named_by_choice(node: Node) -> bool:
    return node.role == "combobox" and not node.stands_for and node.value in (None, node.name)


def related(bus: Bus, texts: list[Node], controls: list[Node]) -> Iterator[tuple[Node, tuple[Address, str]]]:
    """Yield each control that has a label, with the label's address and text. Either end may tell of it."""
    by_address = {each.stands_for or each.address: each for each in controls}
    by_address |= {
        part.address: each for each in controls if each.role in roles.FIELDS for part in each.children
    }
    pairs = [(text.address, by_address[to]) for text, to in _targets(bus, texts) if to in by_address]
    pairs += [(label, control) for control, label in _targets(bus, controls)]
    kinds, names = (
        bus.ask_all([(label, method) for label, _ in pairs]) for method in (methods.ROLE, methods.NAME)
    )
    for (label, control), kind, name in reversed(list(zip(pairs, kinds, names, strict=True))):
        # The title of a group may be given as a label of all that is in it.
        if name and roles.name_of(kind) == "text":
            yield control, (label, name)


def _targets(bus: Bus, nodes: list[Node]) -> Iterator[tuple[Node, Address]]:
    """Yield the other end of each label relation. Apps differ on which way round the two relations go."""
    answers = bus.ask_all([(node.stands_for or node.address, methods.RELATIONS) for node in nodes])
    for node, relations in zip(nodes, answers, strict=True):
        for kind, targets in relations or []:
            if kind in (methods.LABEL_FOR, methods.LABELLED_BY):
                yield from ((node, Address(*target)) for target in targets)


def _neighbours(control: Node, leaves: list[Node]) -> Iterator[tuple[Node, Rect]]:
    holders = set(control.lineage()) - {control}
    return (
        (node, node.whole)
        for node in leaves
        if node.parent in holders and node is not control and not node.whole.empty
    )


def _to_the_left(control: Node, leaves: list[Node]) -> Node | None:
    """Return the nearest widget to the left in its row. A tall list's row is that of its first line."""
    box = control.whole
    found = [
        (other.right, node)
        for node, other in _neighbours(control, leaves)
        if other.x < box.x
        and other.right <= box.x + other.width // 4
        and (
            box.y <= other.y + other.height // 2 < box.bottom
            or other.y <= box.y + box.height // 2 < other.bottom
        )
        and (control.role not in roles.COLLECTIONS or other.y - box.y < other.height)
    ]
    return max(found, key=lambda each: each[0])[1] if found else None


def _above(control: Node, leaves: list[Node]) -> Node | None:
    box = control.whole
    found = [
        (other.bottom, node)
        for node, other in _neighbours(control, leaves)
        if other.y < box.y
        and -other.height // 2 < box.y - other.bottom <= other.height
        and other.x < box.right
        and box.x < other.right
        and box.x - other.x <= _MOST_INDENT * other.height
    ]
    return max(found, key=lambda each: each[0])[1] if found else None
