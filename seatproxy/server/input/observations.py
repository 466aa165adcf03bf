"""What a caller saw, kept so that actions chosen from an outdated picture can be refused."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

from seatproxy import _pixels, actions
from seatproxy.actions import Action
from seatproxy.errors import Refused, UsageError
from seatproxy.geometry import NOWHERE, Rect
from seatproxy.wayland.scene.canvas import Canvas
from seatproxy.wayland.scene.layout import Layout
from seatproxy.wayland.scene.windows import Window

from ...wayland.protocols.connection import Proxy

MAX_AGE_SECONDS = 30
MAX_ACTIONS = 64
MAX_NOTCHES = 20
DEADLINE_SECONDS = 12
_KEPT = 8
_TARGET_RADIUS = 24
_CARET_WIDTH = 3


@dataclass
class Observation:
    window: Window | None  # the active one, which may be a dialog of the main one
    places: tuple[Rect, Rect]  # of the main window and the active one
    bounds: Rect
    scale: float
    pixels: bytes
    wall_time: float
    monotonic_time: float
    person_was_holding: bool  # a key or button, so their use goes on past the picture
    target: tuple[float, float] | None = None  # the first point of the batch that was admitted
    used: bool = False


def _refusal(reason: str) -> Refused:
    return Refused(f"Refused: {reason}. Observe again, and choose actions from the new screenshot.")


def check_limits(batch: Sequence[Action]) -> None:
    if not 1 <= len(batch) <= MAX_ACTIONS:
        raise UsageError(f"A guarded batch takes 1 to {MAX_ACTIONS} actions, not {len(batch)}.")
    for index, action in enumerate(batch):
        if isinstance(action, actions.Scroll) and not 0 < max(abs(action.dx), abs(action.dy)) <= MAX_NOTCHES:
            raise UsageError(
                f"actions[{index}]: dx and dy are each -{MAX_NOTCHES} to {MAX_NOTCHES}, and not both 0."
            )
    waits = sum(action.seconds for action in batch if isinstance(action, actions.Wait))
    if waits >= DEADLINE_SECONDS:
        raise UsageError(f"The batch waits {waits:g} s, but must be done within {DEADLINE_SECONDS} s.")


class Observations:
    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy
        self._kept: dict[str, Observation] = {}

    def record(self, layout: Layout, canvas: Canvas) -> str:
        observation_id = os.urandom(16).hex()
        active, pixels = self._proxy.scene.active, canvas.crop(layout.bounds)
        places, hand = _places(layout, active), self._proxy.person.hand
        holding = bool(hand.keys or hand.buttons)
        self._kept[observation_id] = Observation(
            active, places, layout.bounds, layout.scale, pixels, time.time(), time.monotonic(), holding
        )
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]
        return observation_id

    def admit(self, observation_id: str, batch: Sequence[Action]) -> Observation:
        seen = self._kept.get(observation_id)
        if not seen:
            raise _refusal(
                f"the observation is from a seat that was replaced, or is not among this one's last {_KEPT}"
            )
        if seen.used:
            raise _refusal("the observation was already acted on")
        seen.target = self._first_target(batch)
        self.recheck(seen)
        return seen

    def begin(self, seen: Observation, action: Action) -> None:
        """Called before each action. A wait sends nothing, so what follows one is checked as if first."""
        self.recheck(seen)
        seen.used = seen.used or not isinstance(action, actions.Wait)

    def recheck(self, seen: Observation) -> None:
        scene, last_used = self._proxy.scene, self._proxy.person.last_used
        if scene.active is not seen.window:
            raise _refusal("the observed window was closed, or another has taken its place")
        layout = Layout(scene, seen.window)
        if layout.scale != seen.scale:
            raise _refusal(f"the scale is now {layout.scale:g}, not {seen.scale:g}")
        if _places(layout, seen.window) != seen.places:
            raise _refusal("the window's size has changed")
        if seen.person_was_holding or (last_used is not None and last_used >= seen.monotonic_time):
            raise _refusal("the person has used the window since it was observed")
        if seen.used:  # from here on, the batch itself changes the picture
            return
        # The monotonic clock stands still during a suspend, and the wall clock can be set back.
        ages = time.time() - seen.wall_time, time.monotonic() - seen.monotonic_time
        if max(ages) > MAX_AGE_SECONDS:
            raise _refusal(f"the observation is more than {MAX_AGE_SECONDS} s old")
        if min(ages) < 0:
            raise _refusal("the clock has been set back, so the observation's age is unknown")
        if layout.bounds != seen.bounds:
            raise _refusal(f"the frame is now {layout.width}x{layout.height}, not the size observed")
        if (
            (target := seen.target)
            and seen.bounds.contains(*target)
            and _changed_around(target, seen, layout)
        ):
            raise _refusal(
                f"the pixels around the first target, ({target[0]:g}, {target[1]:g}), have changed"
            )

    def _first_target(self, batch: Sequence[Action]) -> tuple[float, float] | None:
        for action in filter(actions.uses_pointer, batch):
            return next(iter(actions.points(action)), self._proxy.agent.position)
        return None


def _places(layout: Layout, active: Window | None) -> tuple[Rect, Rect]:
    return layout.main_place, layout.places[active] if active else NOWHERE


def _changed_around(target: tuple[float, float], seen: Observation, layout: Layout) -> bool:
    radius = round(_TARGET_RADIUS * seen.scale)
    x, y = map(int, target)
    area = Rect(x - radius, y - radius, 2 * radius + 1, 2 * radius + 1).intersection(seen.bounds)
    canvas = Canvas()
    canvas.update(layout)
    before = _pixels.crop(seen.pixels, layout.width, area)
    columns = [column for column, _ in _pixels.changed_tiles(canvas.pixels, layout.width, area, before, 1)]
    return bool(columns) and max(columns) - min(columns) >= _CARET_WIDTH * seen.scale
