"""Reads widgets' labels, ids and descriptions, which only some searches need."""

import re
from collections.abc import Collection, Iterator

from ..atspi import methods, roles
from ..atspi.bus import Address, Bus
from ..atspi.node import Node, by_toolkit
from .layout import BOXES, Layout, has_own_name
from .texts import read_descriptions

_ENDING = re.compile(r"\s*(\([_&]?[A-Z0-9]\))?\s*[:：]\s*$|(?<=[^\x00-\x7f])\([_&]?[A-Z0-9]\)$")  # "名前(N):"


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
    """Give each control the label that the app relates to it, or else those that the layout suggests."""
    texts = [node for node in nodes if node.role == "text" and node.name]
    controls = [node for node in nodes if _is_control(node)]
    relations = related(bus, texts, controls)
    for control in controls:
        is_labelled_by_name = control.toolkit.names_are_labels and control.role != "button"
        own_name = control.name if control.role in roles.TOGGLES or is_labelled_by_name else ""
        _, label = relations.get(control, (None, own_name))
        # A label that wraps its field may have the field's value in it, which the field's name has not.
        control.label = plain((own_name or label) if control.toolkit.names_are_labels else label)
    taken = {address for address, _ in relations.values()}
    free = [text for text in texts if text.address not in taken and not text.whole.empty]
    waiting = [n for n in controls if not n.label and (n.role in BOXES or not n.name) and not n.whole.empty]
    layout = Layout(nodes, free, waiting)
    for control in waiting:
        _set_labels(control, _labels_in(layout, control))
    for control in waiting:
        _label_by_combo_box(layout, control)
    for field, row, column in layout.heads_in_grids():
        if field in controls:
            _set_labels(field, [field.label, *field.other_labels, f"{plain(row.name)} {plain(column.name)}"])
    for field in waiting:  # one that draws its own label, as a slider may, tells that only as its tooltip
        if field.role in roles.FIELDS and not (field.label or field.name):
            _set_labels(field, [field.description])


def _labels_in(layout: Layout, control: Node) -> list[str]:
    """Return all that the control may be called, the likeliest first."""
    beside = [text.name for text in layout.beside[control]]
    above = [layout.above[control].name] if control in layout.above else []
    own = [control.name] if has_own_name(control) else []
    if row := layout.heads_of_rows.get(control):
        return [" ".join(map(plain, (row.name, *above))), row.name, *above, *own]
    if control in layout.with_units:
        return [*own, *above, *beside]
    return [*beside, *above] if beside else [*own, *above]


def _label_by_combo_box(layout: Layout, field: Node) -> None:
    """Call a field after the choice of the combo box before it, as with a phone number and its kind."""
    box = layout.next_to(field, -1) if field.role in roles.WITH_TEXT and not layout.beside[field] else None
    if box and box.role == "combobox" and box.value:
        # If the box takes text too, its own label may be meant for either of them.
        shared = [box.label] if any(each.editable for each in (box, *box.children)) else []
        _set_labels(field, [field.label, *field.other_labels, box.value, *shared])


def _set_labels(control: Node, labels: list[str]) -> None:
    labels = list(dict.fromkeys(filter(None, map(plain, labels))))
    control.label, control.other_labels = labels[0] if labels else "", tuple(labels[1:])


def _is_control(node: Node) -> bool:
    """Return whether it can have a label. The entry of a combo box cannot, or one label would find both."""
    is_part = node.parent and node.parent.role in roles.FIELDS
    return not is_part and (node.role in BOXES or node.role in roles.TOGGLES or node.role == "button")


def related(bus: Bus, texts: list[Node], controls: list[Node]) -> dict[Node, tuple[Address, str]]:
    """Return the address and the words of the label that the app relates to each control.

    Either of them may tell of the relation, and a field's entry stands for the field. Of several labels,
    the first counts.
    """
    by_address = {each.stands_for or each.address: each for each in controls}
    for field in (each for each in controls if each.role in roles.FIELDS):
        by_address |= {part.address: field for part in field.children}
    pairs = [(text.address, by_address[to]) for text, to in _targets(bus, texts) if to in by_address]
    pairs += [(label, control) for control, label in _targets(bus, controls)]
    kinds = bus.ask_all([(label, methods.ROLE) for label, _ in pairs])
    names = bus.ask_all([(label, methods.NAME) for label, _ in pairs])
    found: dict[Node, tuple[Address, str]] = {}
    for (label, control), kind, name in zip(pairs, kinds, names, strict=True):
        if name and roles.name_of(kind) == "text":  # and so no group, whose title may label all that is in it
            found.setdefault(control, (label, name))
    return found


def _targets(bus: Bus, nodes: list[Node]) -> Iterator[tuple[Node, Address]]:
    """Yield the other end of each label relation. Apps differ on which way round the two relations go."""
    answers = bus.ask_all([(node.stands_for or node.address, methods.RELATIONS) for node in nodes])
    for node, relations in zip(nodes, answers, strict=True):
        for kind, targets in relations or []:
            if kind in (methods.LABEL_FOR, methods.LABELLED_BY):
                yield from ((node, Address(*target)) for target in targets)
