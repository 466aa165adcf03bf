"""Tells whether a widget is in some state. A state that the widget does not have is unknown, not false."""

from ...errors import Error, UsageError
from ...protocol.widgets import StateName
from .atspi import roles
from .atspi.methods import State
from .atspi.node import Node
from .matching import Target
from .search import Search
from .sight import Sighting

_SELECTABLE = {"tab", "menuitem", "menu", *roles.ITEMS, *roles.HEADERS}
_TICKED_ROLES = (roles.TOGGLE, roles.CHECK_ITEM, roles.RADIO_ITEM)


class Unknown(Exception):
    """The app does not tell what a claim is about. The message says what is missing."""


def read(search: Search, state: StateName) -> bool:
    """Return whether the search's widget is in that state. Only "visible" and "hidden" do not wait for it."""
    if state in ("visible", "hidden"):
        is_there = bool((matches := search.look()).targets and search.one(matches)) or search.count() > 0
        return is_there == (state == "visible")
    try:
        return is_in(search, search.wait()[1], state)
    except Unknown as reason:
        raise Error(f"It cannot be told whether {search} is {state}: {reason}.") from None


def is_in(search: Search, node: Target, state: str) -> bool:
    if isinstance(node, Sighting):
        raise UsageError(f"{search} is found by sight, so it cannot be told whether it is {state}.")
    if (holds := told(node, state)) is not None:
        return holds
    if state in ("enabled", "disabled"):
        raise Unknown(f"its toolkit calls every {node.role} enabled")
    raise Unknown(f"the app does not say that it can be {state}. It matched 1:{search.listing([node])}")


def told(node: Node, state: str) -> bool | None:
    """Return whether the widget is in that state, or None if the app does not tell."""
    if state in ("enabled", "disabled") and not node.may_be_disabled:
        return node.enabled == (state == "enabled")
    if state == "focused":
        return _is_focused(node)
    if state in ("checked", "unchecked") and _can_be_checked(node):
        return node.checked == (state == "checked") and not (node.check_box or node).has(State.INDETERMINATE)
    if state == "selected" and (node.role in _SELECTABLE or node.has(State.SELECTED)):
        row = node.parent if node.role == "cell" and node.parent and node.parent.role in roles.ITEMS else node
        return node.toolkit.is_selected(node) or row.toolkit.is_selected(row)
    if state == "expanded" and (node.has(State.EXPANDABLE) or node.has(State.EXPANDED)):
        return node.has(State.EXPANDED)
    return None


def _is_focused(node: Node) -> bool:
    """Return whether it has the focus. A field has that if the entry inside it has."""
    if node.role in roles.ITEMS and node.toolkit.calls_current_item_focused:
        holder = next((each for each in node.lineage() if each.role in roles.COLLECTIONS), node)
        return node.has(State.FOCUSED) and holder.has(State.FOCUSED)
    parts = (
        (each for each in node.descendants() if each.role not in roles.ITEMS)
        if node.role in roles.FIELDS
        else ()
    )
    return any(each.has(State.FOCUSED) for each in (node, *parts))


def _can_be_checked(node: Node) -> bool:
    if (
        node.checked
        or node.check_box
        or node.has(State.CHECKABLE)
        or node.role in roles.TOGGLES
        or node.number in _TICKED_ROLES
    ):
        return True
    # These often have a tick without saying so. But one that holds a check box is not that box.
    return node.role in ("menuitem", *roles.ITEMS) and not any(
        n.role in roles.TOGGLES for n in node.descendants()
    )
