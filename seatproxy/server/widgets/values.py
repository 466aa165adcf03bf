"""Sets a spin button to a number by typing it, and a slider by dragging it."""

import contextlib
import math

from ...actions import Button, Key, Move
from ...errors import Error, NotDelivered, UsageError
from ...protocol.requests import Release
from ...protocol.widgets import Outcome
from . import filling, numbers, semantic
from .acting import GLANCE_SECONDS, Actor, Effect, Found
from .atspi import methods
from .atspi.node import Node
from .tracks import Range, Track, read_range

_MOST_MOVES = 10
_MOST_STEPS = 1000
_ARROWS = (("Right", "Left"), ("Left", "Right"), ("Up", "Down"), ("Down", "Up"))


def set_value(actor: Actor, value: float) -> Outcome:
    """Bring a slider or a spin button to exactly that value, or raise."""
    node = actor.node_of(found := actor.find(), "given a value")
    if node.role not in ("slider", "spinbutton"):
        raise actor.misuse("is no slider or spin button", node)
    least, most, _ = before = read_range(actor.reader.bus, node)
    if least < most and not least <= value <= most:
        raise UsageError(f"{actor.search} goes from {least:.15g} to {most:.15g}, and so not to {value:.15g}.")
    if actor.policy == "semantic":
        return _set_through_toolkit(actor, node, value)
    if node.role == "spinbutton" and not node.toolkit.takes_only_steps(node):
        return _type_number(actor, found, node, value)
    return _Slider(actor, node, before).set(found, value)


def _set_through_toolkit(actor: Actor, node: Node, value: float) -> Outcome:
    if not semantic.call(actor.reader, node, methods.set_number(value)):
        actor.refuse_seat("does not let its value be set", node)
    actor.wait_for(node, lambda: numbers.same(_read(actor, node), value), GLANCE_SECONDS)
    if not numbers.same(now := _read(actor, node), value):
        raise actor.failure(f"did not come to {value:.15g}, but to {now:.15g}", node)
    return Outcome("semantic", True, f"{now:.15g}")


def _type_number(actor: Actor, found: Found, spinner: Node, value: float) -> Outcome:
    field = filling.field_of(actor, spinner)
    outcome = filling.fill(actor, found, field, numbers.write(value, filling.decimal_sign(actor, field)))
    if not outcome.verified:
        raise actor.failure(f"did not come to {value:.15g}", spinner)
    return outcome


def _read(actor: Actor, node: Node) -> float:
    """Return the widget's value once the app has finished drawing. Raises if the app does not tell it."""
    actor.seat.settle()
    number = actor.reader.bus.ask(node.address, methods.NUMBER)
    if number is None or not math.isfinite(number):
        raise actor.failure("does not tell its value", node)
    return node.toolkit.exact_number(number)


class _Slider:
    """Moves one slider with the pointer and the keys, and reads its value after each step."""

    def __init__(self, actor: Actor, node: Node, numbers_told: Range) -> None:
        self._actor, self._seat, self._node, self._range = actor, actor.seat, node, numbers_told

    def set(self, found: Found, value: float) -> Outcome:
        """Bring it to the value. If that cannot be reached exactly, bring it back and raise."""
        before = self._read()
        try:
            self._bring_to(found, value)
        except NotDelivered:  # as when it takes no keys, after the pointer has moved it
            if self._is_at(before):
                raise
        if numbers.same(nearest := self._read(), value):
            return Outcome("seat", True, f"{nearest:.15g}")
        with contextlib.suppress(Error):
            self._bring_to(None, before)
        self._node.value = f"{self._read():.15g}"  # which the error lists
        state = "is as it was" if self._is_at(before) else f"stays at {self._node.value}"
        reached = f"The pointer and the keys reached {nearest:.15g}"
        raise self._actor.failure(f"did not come to {value:.15g}. {reached}, and it {state}", self._node)

    def _read(self) -> float:
        return _read(self._actor, self._node)

    def _is_at(self, value: float) -> bool:
        return numbers.same(self._read(), value)

    def _bring_to(self, found: Found | None, value: float) -> None:
        """Drag it as near as the pointer can, and step the rest of the way with the keys."""
        if self._is_at(value):
            return
        self._node = self._actor.node_of(self._actor.aim(found)[0], "given a value")
        if self._node.role == "slider" and not self._drag(Track(self._node, self._range), value):
            self._drag(Track(self._node, self._range, is_inverted=True), value)
        if self._is_at(value):
            return
        if not self._actor.has_focus(self._node):
            self._actor.focus(self._actor.find())
        if not self._step_to(value):
            self._press("Home")  # from there the steps land on whole numbers, where the pointer may not
            self._step_to(value)

    def _drag(self, track: Track, value: float) -> bool:
        """Press the thumb, lead it to the value, and let go. Returns whether it followed the pointer."""
        seat, undo = self._seat, self._actor.undo
        undo.append(lambda: seat.call(Release()))
        seat.perform(Button("left", "down", *track.point(track.offset_of(self._read()))))
        has_followed = self._lead_to(track, value)
        if has_followed and not self._is_at(value) and self._actor.has_focus(self._node):
            self._step_to(value)  # before the release, at which the app may take the value
        seat.perform(Button("left", "up"))
        undo.pop()
        # Some sliders tell their value only once they are let go.
        return has_followed or abs(track.offset_of(self._read()) - track.offset_of(value)) <= track.inset

    def _lead_to(self, track: Track, value: float) -> bool:
        """Move the pressed pointer towards the value, each time by what the earlier moves have shown.

        Returns whether the moves changed the value.
        """
        offset, pressed = track.offset_of(value), self._read()
        # An app may take a press for the start of a drag only once the pointer has gone some way.
        aside = offset + math.copysign(2 * track.inset, track.length / 2 - offset)
        self._seat.perform(Move(*track.point(aside)))
        values = {aside: self._changed_from(pressed)}
        while offset not in values and len(values) <= _MOST_MOVES:
            self._seat.perform(Move(*track.point(offset)))
            values[offset] = self._changed_from(values[aside]) if len(values) == 1 else self._read()
            offset = min(max(_next_offset(values, value, offset), -track.inset), track.length + track.inset)
        return len(set(values.values())) > 1

    def _step_to(self, value: float) -> bool:
        """Press the arrow keys, and return whether that reached the value.

        Each arrow is tried until one moves the slider, which tells how far a step goes, and which way.
        """
        for key, opposite in _ARROWS:
            start = self._read()
            self._press(key)
            if (now := self._changed_from(start)) != start:
                if steps := round((value - now) / (now - start)):
                    self._press(key if steps > 0 else opposite, times=min(abs(steps), _MOST_STEPS))
                break
        lag = self._node.toolkit.lag_seconds
        return self._actor.wait_for(self._node, lambda: self._is_at(value), lag) is Effect.MADE

    def _press(self, key: str, *, times: int = 1) -> None:
        """Press the key if the slider has the focus, which an arrow that it ignored may have moved on."""
        self._actor.require_focus(self._node)
        self._seat.perform(*[Key(key)] * times)

    def _changed_from(self, value: float) -> float:
        """Return the value, after giving a tree that trails its pixels the time to show a change."""
        self._actor.wait_for(self._node, lambda: self._read() != value, self._node.toolkit.lag_seconds)
        return self._read()


def _next_offset(values: dict[float, float], wanted: float, last: float) -> float:
    """Return the offset at which a slider should have the wanted value, given its values at some offsets.

    It is `last`, the offset that was tried last, if that was right or if the values are all the same.
    """
    (near, at_near), *others = sorted(values.items(), key=lambda each: abs(each[1] - wanted))
    far, at_far = next((each for each in others if each[1] != at_near), (near, at_near))
    if numbers.same(values[last], wanted) or at_far == at_near:
        return last
    return round(near + (wanted - at_near) * (far - near) / (at_far - at_near))
