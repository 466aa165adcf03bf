"""Short names for widgets, which every client of the seat shares."""

import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from . import outline
from .atspi import roles
from .atspi.node import Node
from .sight import Sighting

_LONGEST_NAME = 200
_LISTED = 10


class Known(NamedTuple):
    identity: str
    role: str
    name: str


def identity(node: Node) -> str:
    """Return what tells the widget from all others, in this tree and later ones.

    A list hands a row's widgets on to another row as it scrolls, so there the row's words count too.
    """
    rows = (each.name[:_LONGEST_NAME] for each in node.lineage() if each.role in roles.ITEMS)
    return "\n".join([*node.key, node.role, *rows])


class Refs:
    def __init__(self) -> None:
        self.known: dict[str, Known] = {}
        self._by_identity: dict[str, str] = {}
        self._lock = threading.Lock()

    def assign(self, nodes: Iterable[Node]) -> dict[Node, str]:
        identities = {node: identity(node) for node in nodes}
        with self._lock:
            for node, key in identities.items():
                if key not in self._by_identity:
                    ref = self._by_identity[key] = f"e{len(self.known) + 1}"
                    self.known[ref] = Known(key, node.role, node.name[:_LONGEST_NAME])
        return {node: self._by_identity[key] for node, key in identities.items()}


def listing(refs: Refs, targets: Sequence[Node | Sighting]) -> str:
    """Return a line for each of the first few, for an error message."""
    named = refs.assign(each for each in targets[:_LISTED] if isinstance(each, Node))
    lines = (
        outline.sighted(each)
        if isinstance(each, Sighting)
        else outline.line(each, named[each]) + _traits(each)
        for each in targets[:_LISTED]
    )
    return "".join(f"\n  {line}" for line in lines)


def _traits(node: Node) -> str:
    known = {"label": node.label, "id": node.id, "description": node.name and node.description}
    return "".join(f" {trait}={outline.quoted(value)}" for trait, value in known.items() if value)
