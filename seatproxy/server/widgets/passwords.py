"""Whether text that is typed now may be a password, which the trace must then hide."""

from ...protocol.widgets import PasswordAnswer
from ...protocol.windows import Describe
from .atspi import methods, roles
from .atspi.methods import State
from .atspi.node import Node
from .reading.reader import Reader
from .reading.walk import Depth

_TAKE_NO_TEXT = {
    *("button", "link", "menu", "menuitem", "slider", "spinbutton", "tab"),
    *(*roles.TOGGLES, *roles.COLLECTIONS, *roles.ITEMS),
}


def may_take_a_password(reader: Reader, focus_may_move: bool) -> PasswordAnswer:
    if reader.seat.bus_address is None:
        return "unknown"
    if not focus_may_move and _is_still_in_a_plain_field(reader):
        return "no"
    snapshot = reader.read(Depth.CONTROLS)
    if snapshot.toplevels and snapshot.is_loading:
        snapshot = reader.look(Depth.CONTROLS)
    if any(node.is_password and (focus_may_move or node.has(State.FOCUSED)) for node in snapshot.nodes):
        return "yes"
    focused = [node for node in snapshot.nodes if node.has(State.FOCUSED)]
    reader.shared.plain_field = (snapshot.scene, focused[0]) if len(focused) == 1 else None
    others = [node for node in snapshot.nodes if focus_may_move and node.role in ("textbox", "terminal")]
    return "no" if focused and all(map(_cannot_hide_text, [focused[-1], *others])) else "unknown"


def _is_still_in_a_plain_field(reader: Reader) -> bool:
    """Ask the field that had the focus last time, which saves a trace from reading the whole tree."""
    if not (known := reader.shared.plain_field):
        return False
    (then, node), now = known, reader.seat.call(Describe())
    if node.role != "textbox" or not node.toolkit.tells_passwords or node.toolkit.lag_seconds:
        return False
    states, role = reader.bus.ask_all([(node.address, methods.STATE), (node.address, methods.ROLE)])
    is_as_it_was = role == node.number and (now.places, now.windows) == (then.places, then.windows)
    return is_as_it_was and methods.has_state(states, State.FOCUSED)


def _cannot_hide_text(node: Node) -> bool:
    """Return whether a widget that is not marked as a password field is sure to be none."""
    if node.role in _TAKE_NO_TEXT:
        return True
    if node.toolkit.tells_passwords:
        is_in_a_document = any(each.role == "document" for each in node.lineage())
        return node.role in ("textbox", "combobox") or is_in_a_document
    # A page may hide what is typed by its own means.
    return node.role == "textbox" and node.has(State.MULTI_LINE) and not node.toolkit.nests_text
