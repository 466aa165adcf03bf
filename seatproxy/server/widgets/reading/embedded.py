"""Finds the trees that are embedded in another, such as a web page in an app's window.

The outer tree has a socket there: a widget with no states, which lists no children but gives one when it is
asked for the first. That child is the plug, the root of the inner tree. Newer toolkits list the plug as a
child like any other, and it is known by being on another connection.
"""

from ...desktop import registry
from ...toolkits import detector
from ..atspi import methods, roles
from ..atspi.bus import DAEMON, Address, Bus, Method
from ..atspi.node import Gap, Node

_UNANSWERED = Gap("a part of this, such as a web page, did not answer. It is busy, or waits for a dialog")
_NO_STAND_IN = Gap("a part of this is read only in a launched app, as reading it here would freeze the app")


def is_plug(node: Node) -> bool:
    """Return whether the widget is served by another connection than the one that listed it."""
    return node.parent is not None and node.address.owner != node.parent.address.owner


def plug_in(bus: Bus, socket: Node) -> Node | None:
    """Return the plug, with its toolkit and states, to take the socket's place. None if none shows."""
    holder = socket.parent
    assert holder
    if holder.role == "tab" and not holder.toolkit.is_selected(holder):
        return None  # a socket does not tell that it is hidden
    address = socket.address if is_plug(socket) else _child_of_socket(bus, socket.address)
    if not address:
        return None
    if not address.owner.startswith(":"):  # its children will give the connection's unique name
        owner = bus.ask(DAEMON, Method(DAEMON.owner, "GetNameOwner", "s", (address.owner,)))
        address = address._replace(owner=owner or address.owner)
    if address.owner != socket.address.owner or is_plug(socket):
        bus.guests |= {address.owner}
    elif not _stand_in_for_socket(bus, address, holder):
        holder.gap = _NO_STAND_IN
        return None
    attributes, states = bus.ask_all([(address, methods.ATTRIBUTES), (address, methods.STATE)])
    if states is None:
        holder.gap = _UNANSWERED
        return None
    signs = holder.toolkit.signs._replace(name=(attributes or {}).get("toolkit"), is_embedded=True)
    plug = Node(address, detector.detect(signs), holder, states=methods.state_bits(states))
    plug.set(methods.State.VISIBLE)
    plug.set(methods.State.SHOWING, holder.showing)
    return plug


def _child_of_socket(bus: Bus, address: Address) -> Address | None:
    """Return None if the widget is no socket. A browser can abort if its widget is taken for a plug."""
    role, listed = bus.ask_all([(address, methods.ROLE), (address, methods.CHILDREN)])
    if role != roles.FILLER or listed != []:
        return None
    return methods.address_in(bus.ask(address, methods.child_at(0)))


def _stand_in_for_socket(bus: Bus, plug: Address, holder: Node) -> bool:
    """Have the seat answer when the plug asks where its socket is. Returns whether there is a seat to.

    ATK asks that over the bus and waits. With both in one process, the app would wait 25 s for itself.
    """
    request = Method(registry.NAME, registry.HOLD, "(so)(iiii)", (tuple(plug), tuple(holder.extents)))
    is_held = bool(bus.ask(Address(registry.STAND_IN, registry.ROOT), request))
    # A call over the app's own socket could overtake that news. One through the bus cannot.
    bus.drop_shortcut(plug.owner)
    return is_held
