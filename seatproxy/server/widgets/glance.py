"""Names the widget that has the focus, or the one at a point, for the report of an action."""

from ...actions import Point
from ...protocol.glance import Glance
from . import aiming, brief
from .atspi import roles
from .atspi.methods import State
from .atspi.node import Node
from .reading.reader import Reader

_TAKE_A_LINE = ("textbox", "spinbutton")


def focused(reader: Reader) -> Glance | None:
    """Return the innermost widget with the focus in the last tree. One behind a modal dialog has none."""
    if not (snapshot := reader.shared.last_tree):
        return None
    claims = [node for node in snapshot.nodes if node.has(State.FOCUSED)]
    free = [node for node in claims if not aiming.behind_modal(snapshot, node)]
    return _glance(reader, free[-1]) if free else None


def at(reader: Reader, point: Point) -> Glance | None:
    """Return the innermost widget at the point. None if two that are not inside each other claim it."""
    snapshot = reader.tree()
    place = aiming.place_at(snapshot, point)
    claims = [n for n in snapshot.nodes if n.projection.place is place and n.bounds.contains(*point)]
    if overlays := [node for node in claims if node in snapshot.overlays]:
        claims = [node for node in claims if overlays[-1] in node.lineage()]
    claims = [node for node in claims if node.role != "group"]
    holders = {holder for node in claims if node.parent for holder in node.parent.lineage()}
    innermost = [node for node in claims if node not in holders]
    return _glance(reader, innermost[0]) if len(innermost) == 1 else None


def _glance(reader: Reader, node: Node) -> Glance:
    ref = reader.shared.refs.assign([node])[node]
    words = brief.line(node, ref)
    is_one_line = node.role in _TAKE_A_LINE and node.editable and not node.has(State.MULTI_LINE)
    is_in_a_form = any(each.role in (*roles.DIALOGS, "document") for each in node.lineage())
    return Glance(
        line=node.role + ("" if words.startswith("=") else " ") + words,
        ref=ref,
        text=None if node.is_text_cut else node.value,
        awaits_enter=is_one_line and not is_in_a_form and not node.is_password,
    )
