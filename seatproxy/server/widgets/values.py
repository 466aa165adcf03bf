"""Sets a spin button to a number by typing it, and a slider by dragging it."""

import contextlib
import math

from ...actions import Button, Key, Move
from ...errors import Error, UsageError
from ...geometry import Rect
from ...protocol.requests import Release
from ...protocol.widgets import Outcome
from . import filling, numbers, semantic
from .acting import GLANCE_SECONDS, Actor, Effect, Found
from .atspi import methods
from .atspi.methods import State
from .atspi.node import Node

_HALF_THUMB = 8  # logical pixels
_MOST_MOVES = 10
_MOST_STEPS = 1000
_ARROWS = (("Right", "Left"), ("Left", "Right"), ("Up", "Down"), ("Down", "Up"))


def set_value(actor: Actor, value: float) -> Outcome:
    node = actor.node_of(found := actor.find(), "given a value")
    if node.role not in ("slider", "spinbutton"):
        raise actor.misuse("is no slider or spin button", node)
    told = actor.reader.bus.ask_all([(node.address, each) for each in methods.RANGE])
    least, most, before = (math.nan if each is None else node.toolkit.exact_number(each) for each in told)
    if least < most and not least <= value <= most:
        raise UsageError(f"{actor.search} goes from {least:.15g} to {most:.15g}, and so not to {value:.15g}.")
    if actor.policy == "semantic":
        if not semantic.call(actor.reader, node, methods.set_number(value)):
            actor.refuse_seat("does not let its value be set", node)
        slider = _Slider(actor, node)
        actor.wait_for(node, lambda: slider.is_at(value), GLANCE_SECONDS)
        return slider.outcome(value)
    if node.role == "spinbutton":
        field = filling.field_of(actor, node)
        outcome = filling.fill(actor, found, field, numbers.write(value, filling.decimal_sign(actor, field)))
        if not outcome.verified:
            raise actor.failure(f"did not come to {value:.15g}", node)
        return outcome
    if math.isnan(before):
        raise actor.failure("does not tell its value, so it was not moved", node)
    slider = _Slider(actor, node)
    slider.bring_to(found, value, least, most)
    if not slider.is_at(value):
        nearest = slider.read()
        with contextlib.suppress(Error):
            slider.bring_to(None, before, least, most)
        state = "is as it was" if slider.is_at(before) else f"stays at {slider.read():.15g}"
        raise actor.failure(
            f"did not come to {value:.15g}. The pointer and the keys reached {nearest:.15g}, and it {state}",
            node,
        )
    return slider.outcome(value)


class _Slider:
    def __init__(self, actor: Actor, node: Node) -> None:
        self._actor, self._seat, self._node = actor, actor.seat, node

    def read(self) -> float:
        self._seat.settle()
        number = self._actor.reader.bus.ask(self._node.address, methods.NUMBER)
        return math.nan if number is None else self._node.toolkit.exact_number(number)

    def is_at(self, value: float) -> bool:
        return numbers.same(self.read(), value)

    def outcome(self, value: float) -> Outcome:
        if not self.is_at(value):
            raise self._actor.failure(f"did not come to {value:.15g}, but to {self.read():.15g}", self._node)
        return Outcome(
            "semantic" if self._actor.policy == "semantic" else "seat", True, f"{self.read():.15g}"
        )

    def bring_to(self, found: Found | None, value: float, least: float, most: float) -> None:
        """Drag it as near as the pointer can, and step the rest of the way with the keys."""
        if self.is_at(value):
            return
        found, _ = self._actor.aim(found)
        self._node = node = self._actor.node_of(found, "given a value")
        inset = _HALF_THUMB * node.projection.scale
        is_upright = node.has(State.VERTICAL) or node.bounds.height > 1.5 * node.bounds.width
        # Which end has the least value is not told, so each is tried.
        for is_reversed in (is_upright, not is_upright):
            if self._drag(
                _Track(node.whole, node.bounds, inset, is_upright, is_reversed, least, most), value
            ):
                break
        if not self.is_at(value) and not self._step_to(value):
            self._seat.perform(Key("Home"))  # whose steps are whole ones, where the pointer's were not
            self._step_to(value)

    def _drag(self, track: "_Track", value: float) -> bool:
        """Press the thumb, lead it to the value, and let go. Returns whether it followed the pointer."""
        seat, undo = self._seat, self._actor.undo
        undo.append(lambda: seat.call(Release()))
        seat.perform(Button("left", "down", *track.point(track.offset_of(self.read()))))
        offset, pressed = track.offset_of(value), self.read()
        # An app may take a press for the start of a drag only once the pointer has gone some way.
        seat.perform(
            Move(*track.point(aside := offset + math.copysign(2 * track.inset, track.length / 2 - offset)))
        )
        seen = {aside: self._changed_from(pressed)}
        while offset not in seen and len(seen) <= _MOST_MOVES:
            last = self.read()
            seat.perform(Move(*track.point(offset)))
            seen[offset] = self._changed_from(last) if len(seen) == 1 else self.read()
            offset = min(max(_interpolated(seen, value, offset), -track.inset), track.length + track.inset)
        has_followed = len(set(seen.values())) > 1
        if has_followed and not self.is_at(value) and self._actor.has_focus(self._node):
            self._step_to(value)  # before the release, at which the app may take the value
        seat.perform(Button("left", "up"))
        undo.pop()
        # Some sliders tell their value only once they are let go.
        return has_followed or abs(track.offset_of(self.read()) - track.offset_of(value)) <= track.inset

    def _step_to(self, value: float) -> bool:
        """Press the arrow keys, and return whether that reached the value.

        The first tells how far one goes.
        """
        if not self._actor.has_focus(self._node):
            self._actor.focus(self._actor.find())
        for key, opposite in _ARROWS:
            start = self.read()
            self._seat.perform(Key(key))
            if (now := self._changed_from(start)) != start:
                steps = round((value - now) / (now - start))
                if steps:
                    self._seat.perform(*[Key(key if steps > 0 else opposite)] * min(abs(steps), _MOST_STEPS))
                break
        lag = self._node.toolkit.lag_seconds
        return self._actor.wait_for(self._node, lambda: self.is_at(value), lag) is Effect.MADE

    def _changed_from(self, value: float) -> float:
        """Return the value, after giving a tree that trails its pixels the time to show a change."""
        self._actor.wait_for(self._node, lambda: self.read() != value, self._node.toolkit.lag_seconds)
        return self.read()


def _interpolated(seen: dict[float, float], value: float, last: float) -> float:
    """Return the offset at which the value should be, given the values at some offsets.

    Failing that, `last`.
    """
    (near, at_near), *others = sorted(seen.items(), key=lambda each: abs(each[1] - value))
    far, at_far = next((each for each in others if each[1] != at_near), (near, at_near))
    if numbers.same(seen[last], value) or at_far == at_near:
        return last
    return round(near + (value - at_near) * (far - near) / (at_far - at_near))


class _Track:
    """The line along which a slider's thumb is thought to move."""

    def __init__(
        self,
        whole: Rect,
        view: Rect,
        inset: float,
        is_upright: bool,
        is_reversed: bool,
        least: float,
        most: float,
    ) -> None:
        self.inset = inset
        self.length = max(1.0, (whole.height if is_upright else whole.width) - 2 * inset)
        self._whole, self._view, self._least, self._most = whole, view, least, most
        self._is_upright, self._is_reversed = is_upright, is_reversed

    def offset_of(self, value: float) -> float:
        """Return the thumb's distance from the lower end at that value. With no range told, the middle."""
        share = (value - self._least) / (self._most - self._least) if self._least < self._most else 0.5
        return round(share * self.length)

    def point(self, offset: float) -> tuple[float, float]:
        along, view = self.inset + (self.length - offset if self._is_reversed else offset), self._view
        x, y = (
            (view.center[0], self._whole.y + along)
            if self._is_upright
            else (self._whole.x + along, view.center[1])
        )
        return min(max(x, view.x), view.right - 1), min(max(y, view.y), view.bottom - 1)
