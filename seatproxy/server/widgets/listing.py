"""The tree, and a locator's matches, as data."""

from ...protocol.listing import Matches, Widget
from .atspi import details, outline
from .atspi.calls import Bus
from .atspi.node import Node
from .search import Search
from .sightings import is_sighting
from .widgets import Snapshot, Widgets


def tree(widgets: Widgets, bus: Bus) -> list[tuple[int, Widget | str]]:
    snapshot = widgets.listing(bus)
    rows = [*outline.rows(snapshot.toplevels, whole=True), *((0, remark) for remark in snapshot.remarks())]
    refs = widgets.refs.assign(row for _, row in rows if isinstance(row, Node))
    return [(depth, row if isinstance(row, str) else _widget(snapshot, row, refs)) for depth, row in rows]


def matches(search: Search) -> Matches:
    found = search.all(snapshot := next(search.snapshots()))
    described = [node for node in found if not is_sighting(node)]
    if len(described) == 1:
        details.read(search.bus, described, ("id", "description", "label"))
    refs = search.widgets.refs.assign(described)
    return Matches([_widget(snapshot, node, refs) for node in found], search.unseen)


def _widget(snapshot: Snapshot, node: Node, refs: dict[Node, str]) -> Widget:
    name, description, label, id = map(outline.shortened, (node.name, node.description, node.label, node.id))
    value = node.value and outline.shortened(node.value)
    layer = next((n for n, place in enumerate(snapshot.scene.places) if place == node.projection.place), None)
    states = outline.states(node)
    return Widget(refs.get(node), node.role, name, value, states, node.bounds, layer, description, label, id)
