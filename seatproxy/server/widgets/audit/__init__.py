"""Compares what an app says of its widgets with what it draws, and with where Tab goes.

A check that cannot be made is a finding too, so no findings means that every check passed.
"""

from collections.abc import Iterator

from seatproxy.errors import NoWindow
from seatproxy.geometry import Rect
from seatproxy.protocol.audit import Finding

from ...core.waits import deadline
from .. import outline
from ..atspi.node import Node
from ..reading.reader import Reader
from ..reading.snapshot import Snapshot
from ..reading.walk import Depth
from . import drawing, naming, tabbing
from .faults import Fault

_SETTLING_SECONDS = 10  # a busy app gets longer than for a capture, as an unsettled frame is a finding


def run(reader: Reader, *, tab: bool) -> list[Finding]:
    """Audit what is in the frame. With `tab`, also press Tab round the active window."""
    reader.seat.hold_input()  # so that the tree and the picture are of the same moment
    try:
        any(reader.ticks(min(_SETTLING_SECONDS, deadline().remaining)))
        snapshot = reader.look(Depth.IN_VIEW)
        if not snapshot.scene.places:
            raise NoWindow("The app has no window to audit.")
        frame = Rect(0, 0, snapshot.picture.width, snapshot.picture.height)
        faults = [*_unread(snapshot, frame), *naming.faults(reader.bus, snapshot)]
        unreachable = list(tabbing.faults(reader, snapshot)) if tab else []
    finally:
        reader.seat.release_input()
    faults += [*drawing.faults(reader.shared.finder, snapshot, frame), *unreachable]
    refs = reader.shared.refs.assign(fault.where for fault in faults if isinstance(fault.where, Node))
    return [
        Finding(kind, reason, where.bounds, refs[where], where.role, outline.shortened(where.name))
        if isinstance(where, Node)
        else Finding(kind, reason, where, text=words)
        for kind, where, reason, words in faults
    ]


def _unread(snapshot: Snapshot, frame: Rect) -> Iterator[Fault]:
    """Yield each part of the frame whose widgets could not be read."""
    for place in snapshot.bare_windows:
        reason = f"no widget was checked: {snapshot.why_undescribed(place.in_frame)}"
        yield Fault("not-checked", place.in_frame, reason)
    if snapshot.toplevels and snapshot.is_loading:
        yield Fault("not-checked", frame, "the page is still loading")
    for node in snapshot.nodes:
        if node.gap and not node.gap.is_out_of_view and not node.bounds.empty:
            yield Fault("not-checked", node, node.gap.note)
