"""Connections straight to apps, over which a call takes less than half as long as through the bus."""

import contextlib
from collections.abc import Callable, Iterator

from seatproxy.linux import sockets

from ...desktop import registry
from . import methods
from .bus import Address, Bus, Connection
from .node import Node

RuntimeOf = Callable[[str], tuple[str, str]]
"""Gives an app's runtime folder: the path by which the seat sees it, and that by which the app does."""

# An app that is asked for its address first goes through its whole tree, in time that grows with the
# square of a widget's children. It leaves out the cells that a table draws.
_MOST_CHILDREN = 6000
_FEWEST_WIDGETS = 100  # with fewer there is little to gain


def address_of(bus: Bus, owner: str, runtime_of: RuntimeOf) -> contextlib.AbstractContextManager[str | None]:
    """Give the address at which the app itself listens. None unless that is in its own runtime folder."""
    offered = bus.ask(Address(owner, registry.ROOT), methods.DIRECT_ADDRESS)
    is_a_path = isinstance(offered, str) and offered.startswith("unix:path=")
    return sockets.bus_address_within(offered if is_a_path else "", *runtime_of(owner))


class Shortcuts:
    """Keeps one connection to each app, as ATK never frees one. They are lent to one reading at a time."""

    def __init__(self) -> None:
        self._idle: dict[str, Connection] = {}
        self._tried: set[str] = set()

    def open(self, bus: Bus, nodes: list[Node], runtime_of: RuntimeOf) -> None:
        """Connect to the apps of those widgets, where that is offered and worth it."""
        counts = [
            node.child_count
            for node in nodes
            if node.role not in ("table", "tree") or not node.toolkit.draws_cells
        ]
        if sum(counts) < _FEWEST_WIDGETS or max(counts) > _MOST_CHILDREN:
            return
        offering = {node.address.owner for node in nodes if not node.parent and node.toolkit.has_own_socket}
        for owner in offering - self._tried:
            self._tried.add(owner)
            # ATK reports its keys and events for as long as whoever has asked stays on the bus.
            with (
                contextlib.closing(Bus(bus.address, bus.patience, check=bus.check)) as asker,
                address_of(asker, owner, runtime_of) as address,
                contextlib.suppress(OSError),
            ):
                if address:
                    self._idle[owner] = Connection(address, bus.patience)

    @contextlib.contextmanager
    def lent_to(self, bus: Bus) -> Iterator[None]:
        """Have the bus use those that no other reading has. Those of apps that have gone are closed."""
        bus.shortcuts = {n: each for n in list(self._idle) if (each := self._idle.pop(n, None))}
        for owner in [owner for owner, each in bus.shortcuts.items() if each.has_hung_up]:
            bus.drop_shortcut(owner)
        try:
            yield
        finally:
            self._idle |= bus.shortcuts
            bus.shortcuts = {}
