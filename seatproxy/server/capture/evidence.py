"""What the judge of settling is told. Plain data, so that a wait can be recorded and played back."""

from collections.abc import Mapping
from typing import NamedTuple

Tile = tuple[int, int]  # the column and row of a small square of the frame


class Effort(NamedTuple):
    """What one thread did between two samples, in seconds."""

    ran: float
    waited: float = 0.0  # for a processor
    runnable: bool = False  # at the second sample
    rested: bool = True
    new: bool = False  # it began after the input


class Change(NamedTuple):
    """The RGB pixels of the tiles that changed. A change too large to be a spinner's lists none."""

    after: Mapping[Tile, bytes]
    before: Mapping[Tile, bytes]  # may be unknown


class Start(NamedTuple):
    """The state of things when a wait begins."""

    at: float
    quiet_since: float  # the last input or commit
    after_input: bool
    drawn: bool  # since that input
    efforts: Mapping[int, Effort]  # since the wait before
    step: float = 0.0  # the longest gap between the last few commits, of those since the input


class Sample(NamedTuple):
    """What happened since the sample before, or since the start."""

    at: float
    efforts: Mapping[int, Effort]  # by thread id; those that did nothing are left out
    commits: int = 0
    change: Change | None = None
    held_up: float = 0.0  # how long the seat or the compositor kept the app waiting
    answer_took: float | None = None  # if the app was pinged
    host_answered: bool = True
    window_opening: bool = False
    awaits_frame: bool = False  # a frame callback is outstanding
    delegates: bool = False  # the app is several processes, or has ended a thread since the input
    megapixels: float = 0.0  # of the frame
    sleeps_in_a_handler: bool = False
    sure_sleep: float = 0.0  # it has answered a ping, and nothing will wake it for so many seconds
