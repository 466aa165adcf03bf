"""What the checks of an audit share."""

from typing import NamedTuple

from seatproxy.geometry import Rect
from seatproxy.protocol.audit import Kind

from ..atspi import roles
from ..atspi.node import Node


class Fault(NamedTuple):
    """A finding whose widget has no ref yet."""

    kind: Kind
    where: Node | Rect
    reason: str
    words: str = ""  # that were read in a region


def is_part_of_field(node: Node) -> bool:
    """Return whether it is inside a field, as the arrow of a combo box is."""
    return bool(node.parent) and any(each.role in roles.FIELDS for each in list(node.lineage())[1:])
