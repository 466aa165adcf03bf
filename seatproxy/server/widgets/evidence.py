"""The last checks before a widget is pressed, which take time: that it is at rest, and that it is drawn."""

import contextlib
import time

from PIL import ImageChops

from ...actions import Move
from ...errors import MissingProgram, UsageError
from ...geometry import NOWHERE, Rect
from ...protocol.windows import Describe
from ..core.call_log import log
from . import aiming
from .atspi import methods
from .atspi.node import Node
from .matching import Target
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .search import Search
from .sight import Sighting

_MOVING_SECONDS = 0.05  # in which a widget that is moving has moved


def is_at_rest(search: Search, snapshot: Snapshot, target: Target) -> bool:
    """Return whether the target is still where the snapshot has it, after long enough for a move to show."""
    reader, seat = search.reader, search.reader.seat
    if isinstance(target, Sighting):
        if snapshot.settled:
            return True
        seat.pause(_MOVING_SECONDS)
        return target in search.look().targets
    pause = 0.0 if snapshot.settled else _MOVING_SECONDS
    if target.toolkit.lag_seconds:
        pause = max(pause, _seconds_until_told(reader, target))
    if pause > 0:
        log("waiting to see that it is at rest")
        seat.pause(pause)
    extents = reader.bus.ask(target.address, methods.extents(target.toolkit.origin))
    is_in_place = extents is not None and Rect(*extents) == target.told_extents
    return is_in_place and seat.call(Describe()).places == snapshot.scene.places


def _seconds_until_told(reader: Reader, node: Node) -> float:
    """Return how much longer a toolkit that tells of moves late may take to tell of this widget's."""
    picture, lag = reader.seat.picture(), node.toolkit.lag_seconds
    still = reader.shared.frames.stillness(picture, reader.seat.drawn_at, node.bounds)
    own, around = (since + lag - time.monotonic() for since in still)
    if around <= max(0, own):
        return own
    return max(own, min(around, node.toolkit.ask_for_places(reader.bus, node)))


def where_drawn(
    reader: Reader, snapshot: Snapshot, node: Node, point: tuple[int, int]
) -> tuple[int, int] | None:
    """Return a point at which the pixels show the widget, in its bounds. None if they do not show it.

    That is the middle of its name, or else the given point if the widget lights up with the pointer there,
    and no other claims the same place.
    """
    picture = reader.seat.picture()
    error = round(node.toolkit.bounds_error * picture.scale)
    area = node.bounds.grown(error).intersection(Rect(0, 0, picture.width, picture.height))
    with contextlib.suppress(MissingProgram, UsageError):
        name = node.lines.partition("\n")[0] or node.name
        if name and (seen := reader.shared.finder.find_text(picture.part(area), name)):
            return seen[0].bounds.moved(area.x, area.y).center
    lit = _lit_by_pointer(reader, point)

    def may_be_lit(widget: Node) -> bool:
        stays_inside = widget.bounds.grown(error + 2).intersection(lit) == lit
        return stays_inside and 2 * lit.width * lit.height > widget.bounds.width * widget.bounds.height

    others = (each for each in aiming.rivals_of(snapshot, node, point) if each.name != node.name)
    return point if may_be_lit(node) and not any(map(may_be_lit, others)) else None


def _lit_by_pointer(reader: Reader, point: tuple[int, int]) -> Rect:
    """Move the pointer from the frame's corner to the point, and return the box round what that changes."""
    seat, pictures = reader.seat, []
    for place in ((0, 0), point):
        seat.perform(Move(*place))
        seat.settle()
        pictures.append(seat.picture().image())
    before, after = pictures
    if before.size != after.size or not (corners := ImageChops.difference(before, after).getbbox()):
        return NOWHERE
    left, top, right, bottom = corners
    return Rect(left, top, right - left, bottom - top)
