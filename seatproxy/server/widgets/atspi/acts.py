"""Acting on a widget through its toolkit. Each returns whether the app took the request."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator

from ....linux import sockets
from ...desktop import registry
from . import atspi, roles, toolkits
from .calls import Address, Bus
from .node import Node

# Not "activate": in a field or a row that means Enter or a double click.
_CLICKS = ("click", "press", "toggle", "check", "uncheck", "jump", "open", "select", "switch", "showmenu")
_MOST_ACTIONS = 8
_MOST_LEVELS = 100


def click(bus: Bus, node: Node, runtime_of: Callable[[str], tuple[str, str]]) -> bool:
    """`runtime_of` gives an app's XDG_RUNTIME_DIR, as we see that and as it does.

    A sandboxed app must not send us to a socket elsewhere.
    """
    if (index := _click_action(bus, node)) is None:
        return False
    action = node.address, atspi.do_action(index)
    # GTK 3 serves a connection no more until an action returns, and one may run a modal dialog.
    offered = node.toolkit.blocks_in_actions and _direct_address(bus, node)
    with sockets.bus_address_within(offered or "", *runtime_of(node.address.owner)) as direct:
        if direct:
            with contextlib.closing(Bus(direct, bus.patience, direct=True, check=bus.check)) as spare:
                answer = spare.ask(*action)
        else:
            # An action that opens a modal dialog may not answer until that closes, but the next call does.
            answer = bus.ask_all([action, (node.address, atspi.ROLE)], until_last=True)[0]
    if answer is False:  # and not None: the widget or the app may have gone because it was clicked
        return False
    if node.role == "button":
        time.sleep(node.toolkit.press_seconds)
    bus.ask(node.address, atspi.ROLE)
    return True


def takes_text(bus: Bus, node: Node) -> bool:
    """Firefox offers to, says that it has, and does nothing."""
    offered = bus.ask(node.address, atspi.INTERFACES) or []
    return atspi.HAS_EDITING in offered and not node.toolkit.is_browser


def set_text(bus: Bus, node: Node, text: str) -> bool:
    calls = atspi.set_text(text), atspi.set_caret(len(text))
    return bool(bus.ask_all([(node.address, call) for call in calls])[0])


def has_formula(bus: Bus, cell: Node) -> bool:
    return bool((bus.ask(cell.address, atspi.ATTRIBUTES) or {}).get("Formula"))


def move_scroll_bar(bus: Bus, scrolled: Node, share: float) -> bool:
    """The upright one beside a widget, to that share of its length."""
    for holder in itertools.islice(lineage(bus, scrolled.address), 1, 3):
        for child in filter(None, map(atspi.address_in, bus.ask(holder, atspi.CHILDREN) or [])):
            role, states = bus.ask_all([(child, atspi.ROLE), (child, atspi.STATE)])
            if roles.name_of(role) == "scrollbar" and atspi.state_bits(states) >> atspi.State.VERTICAL & 1:
                least, most, _ = bus.ask_all([(child, each) for each in atspi.RANGE])
                return bool(most and bus.ask(child, atspi.set_number(least + share * (most - least))))
    return False


def enabled_siblings(bus: Bus, item: Node) -> list[str]:
    """The names of the items in its list, itself among them, whether they show or not."""
    holder = atspi.address_in(bus.ask(item.address, atspi.PARENT))
    items = list(filter(None, map(atspi.address_in, (holder and bus.ask(holder, atspi.CHILDREN)) or [])))
    names, states = (bus.ask_all([(each, method) for each in items]) for method in (atspi.NAME, atspi.STATE))
    return [
        " ".join((name or "").split())
        for name, bits in zip(names, map(atspi.state_bits, states), strict=True)
        if bits >> atspi.State.SENSITIVE & 1
    ]


def lineage(bus: Bus, address: Address | None) -> Iterator[Address]:
    """It and its ancestors, with those that a tidied tree leaves out."""
    for _ in range(_MOST_LEVELS):
        if address:
            yield address
            address = atspi.address_in(bus.ask(address, atspi.PARENT))


def _click_action(bus: Bus, node: Node) -> int | None:
    # There the action would choose the item, and leave its popup open.
    in_qt_popup = node.toolkit is toolkits.QT and node.projection.place and node.projection.place.is_popup
    in_combo = any(each.role == "combobox" for each in node.lineage())
    if node.role in ("menuitem", "listitem") and (in_qt_popup or in_combo):
        return None
    if node.role in roles.WITH_TEXT or atspi.HAS_ACTION not in (
        bus.ask(node.address, atspi.INTERFACES) or []
    ):
        return None
    count = min(bus.ask(node.address, atspi.ACTION_COUNT) or 0, _MOST_ACTIONS)
    names = bus.ask_all([(node.address, atspi.action_name(index)) for index in range(count)])
    return next((index for index, name in enumerate(names) if name and name.lower() in _CLICKS), None)


def _direct_address(bus: Bus, node: Node) -> str | None:
    address = bus.ask(Address(node.address.owner, registry.ROOT), atspi.DIRECT_ADDRESS)
    return address if isinstance(address, str) and address.startswith("unix:path=") else None
