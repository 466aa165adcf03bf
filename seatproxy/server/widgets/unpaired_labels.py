"""Finds a text that says a wanted label, while the layout does not tell which control it belongs to."""

from ...protocol.locators import Query
from . import query
from .atspi import roles
from .atspi.node import Node
from .reading import labels


def out_of_view(sought: Query, nodes: list[Node]) -> Node | None:
    """Return such a text that is scrolled away with a control, where the app tells the place of neither."""
    texts = [each for each in _saying(sought, nodes) if each.whole.empty]
    paired = [each for each in _labelled(sought, nodes) if each.whole.empty]
    windows = {each.window for each in _unlabelled(sought, nodes) if each.whole.empty}
    return (
        next((each for each in texts if each.window in windows), None) if len(texts) > len(paired) else None
    )


def in_view(sought: Query, nodes: list[Node]) -> Node | None:
    """Return such a text that labels nothing, and is level with a control that has no label."""
    if _labelled(sought, nodes):
        return None
    controls = _unlabelled(sought, nodes)
    for text in (each for each in _saying(sought, nodes) if not each.whole.empty):
        middle = text.whole.center[1]
        if any(
            each.window is text.window and each.whole.y <= middle < each.whole.bottom for each in controls
        ):
            return text
    return None


def _saying(sought: Query, nodes: list[Node]) -> list[Node]:
    texts = (each for each in nodes if each.role == "text" and each.name)
    return [each for each in texts if query.is_label(sought, labels.plain(each.name))]


def _labelled(sought: Query, nodes: list[Node]) -> list[Node]:
    return [each for each in nodes if each.label and query.matches(Query(label=sought.label), each)]


def _unlabelled(sought: Query, nodes: list[Node]) -> list[Node]:
    """Return the fields of the wanted role that have no label. The entry of a combo box never has one."""
    fields = (each for each in nodes if each.role in roles.FIELDS and sought.role in (None, each.role))
    return [each for each in fields if not (each.label or (each.parent and each.parent.role in roles.FIELDS))]
