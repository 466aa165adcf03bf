"""The tree and a locator's matches, as data."""

from ...protocol.listing import Matches, Widget
from . import outline
from .atspi.node import Node
from .reading import labels
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .search import Search
from .sight import Sighting


def as_data(reader: Reader, snapshot: Snapshot) -> list[tuple[int, Widget | str]]:
    rows = [*outline.rows(snapshot.toplevels, whole=True), *((0, remark) for remark in snapshot.remarks())]
    refs = reader.shared.refs.assign(row for _, row in rows if isinstance(row, Node))
    return [
        (depth, row if isinstance(row, str) else _widget(snapshot, row, refs[row])) for depth, row in rows
    ]


def matches(search: Search) -> Matches:
    found = search.look()
    if len(found.nodes) == 1:
        labels.read(search.reader.bus, found.nodes, ("id", "description", "label"))
    refs = search.reader.shared.refs.assign(found.nodes)
    widgets = [
        Widget(None, outline.role_of(each), each.text, None, [], each.bounds, None)
        if isinstance(each, Sighting)
        else _widget(found.snapshot, each, refs[each])
        for each in found.targets
    ]
    return Matches(widgets, search.why_there_may_be_more(found))


def _widget(snapshot: Snapshot, node: Node, ref: str) -> Widget:
    name, description, label, id = map(outline.shortened, (node.name, node.description, node.label, node.id))
    value = node.value and outline.shortened(node.value)
    layer = next((n for n, place in enumerate(snapshot.scene.places) if place == node.projection.place), None)
    return Widget(
        ref, node.role, name, value, outline.states(node), node.bounds, layer, description, label, id
    )
