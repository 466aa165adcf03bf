"""What every action on a widget does: it finds the widget, reaches it, and reads it back.

An action holds the seat's input from the look in which it finds its widget until it ends. It lets go only
while it waits for the app, and has yet to do anything. If it fails or is cancelled, it undoes what it left
open.
"""

import contextlib
import enum
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from PIL import ImageChops

from ...actions import Click, Drag, Key, Move, Point
from ...errors import AppExited, Error, MissingProgram, NotDelivered, SeatClosed, UsageError
from ...geometry import Rect
from ...protocol.widgets import Policy
from ...protocol.windows import ActivateWindow, Describe
from ..core.call_log import log
from ..core.waits import deadline
from . import aiming, scrolling, semantic
from .atspi import methods, roles
from .atspi.methods import State
from .atspi.node import Node
from .matching import Target
from .reading.reader import POLL_SECONDS
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Check, Search
from .sight import Sighting

GLANCE_SECONDS = 1.0  # to wait for an effect that need not come. A tree may trail its pixels
_EFFECT_SECONDS = 5.0  # for one that must
_MOST_MENUS = 8
_MOVING_SECONDS = 0.05  # in which a widget that is moving has moved


class Found(NamedTuple):
    snapshot: Snapshot
    target: Target


class Effect(enum.Enum):
    """What came of waiting for a widget to change."""

    MADE = enum.auto()
    NOT_MADE = enum.auto()
    GONE = enum.auto()  # the widget or the app has, which may be what the action was for


class _Obstacle(NamedTuple):
    reason: str
    remove: Callable[[], None] | None = None
    """A step towards removing it. Without one, it is waited out."""


def effect_seconds() -> float:
    return min(_EFFECT_SECONDS, deadline().patience)


@contextlib.contextmanager
def action(search: Search, policy: Policy) -> Iterator["Actor"]:
    seat, undo = search.reader.seat, list[Callable[[], object]]()
    try:
        yield Actor(search, policy, undo)
    except BaseException:
        with seat.cleaning_up():
            for step in reversed(undo):
                with contextlib.suppress(Error):
                    step()
        raise
    finally:
        seat.release_input()


class Actor:
    """Acts on the widget of one search."""

    def __init__(self, search: Search, policy: Policy, undo: list[Callable[[], object]]) -> None:
        self.search, self.policy = search, policy
        self.reader, self.seat = search.reader, search.reader.seat
        self.undo = undo
        """What to do, from the last to the first, if the action fails."""

    def on(self, search: Search) -> "Actor":
        """Return an actor for another widget, as part of the same action."""
        return Actor(search, "seat", self.undo)

    # Finding

    def find(self, check: Check = aiming.unusable) -> Found:
        """Wait until there is one match that passes the check, and return it with the input held."""
        return self._until(lambda found: _waited_out(check(*found)))

    def node_of(self, found: Found, verb: str) -> Node:
        if isinstance(found.target, Sighting):
            raise UsageError(f"{self.search} is found by sight, so it cannot be {verb}.")
        return found.target

    def aim(
        self,
        found: Found | None = None,
        *,
        position: Point | None = None,
        spot_of: Callable[[Node], Rect] | None = None,
        check: Check = aiming.unusable,
    ) -> tuple[Found, tuple[int, int]]:
        """Return a point at which the pointer reaches the widget, once it is in view, at rest and clear.

        `found` is a look that was just taken. `spot_of` gives the part of the widget to press.
        """
        scroller, aims = scrolling.Scroller(self.reader), list[aiming.Aim]()

        def obstacle(found: Found) -> _Obstacle | None:
            snapshot, node = found
            if self.policy == "semantic":
                raise self.failure("cannot be reached through its toolkit, and " + _NO_SEAT, node)
            if reason := check(snapshot, node):
                return _Obstacle(reason)
            if isinstance(node, Sighting):
                x, y = node.bounds[:2]
                aims.append(
                    aiming.Aim(
                        (x + int(position[0]), y + int(position[1])) if position else node.bounds.center
                    )
                )
                return None
            if aiming.is_outside_open_menu(snapshot, node):
                return _Obstacle("outside an open menu", lambda: self.close_menus(snapshot))
            spot = spot_of(node) if spot_of else aiming.spot_of(node, position)
            if not scrolling.is_in_view(node, spot):
                return _Obstacle("scrolled out of view", lambda: scroller.step(snapshot, node, spot))
            try:
                aims.append(aiming.aim(self.reader.bus, snapshot, node, spot))
            except aiming.Covered as cover:
                middle = spot.intersection(node.bounds).center
                place = aiming.place_at(snapshot, middle)
                is_tooltip = (
                    place and place.is_popup and not place.is_menu
                )  # it stays until the pointer moves
                return _Obstacle(
                    str(cover), (lambda: self.seat.perform(Move(*middle))) if is_tooltip else None
                )
            return None

        found = self._until(obstacle, found, lambda found: self._why_not_there(found, aims[-1]))
        return found, aims[-1].point

    def in_view(self) -> Found:
        """Scroll until the widget shows, whatever covers it, and return it once it is at rest."""
        scroller = scrolling.Scroller(self.reader)

        def obstacle(found: Found) -> _Obstacle | None:
            snapshot, node = found
            if isinstance(node, Sighting) or scrolling.is_in_view(node, node.whole):
                return None
            return _Obstacle("scrolled out of view", lambda: scroller.step(snapshot, node, node.whole))

        return self._until(obstacle, None, lambda found: None if self._is_at_rest(found) else "moving")

    def _until(
        self,
        obstacle_of: Callable[[Found], _Obstacle | None],
        found: Found | None = None,
        last_check: Callable[[Found], str | None] = lambda _: None,
    ) -> Found:
        """Look until nothing is in the way. `last_check` may take time and move the pointer."""
        search, end = self.search, time.monotonic() + deadline().remaining
        log(f"waiting for {search}")

        def passive(snapshot: Snapshot, target: Target) -> str | None:
            obstacle = obstacle_of(Found(snapshot, target))
            return obstacle.reason if obstacle and not obstacle.remove else None

        while True:
            self.seat.hold_input()
            is_last = time.monotonic() >= end
            if not found:
                matches = search.look()
                if (target := search.one(matches)) is None:
                    search.refuse_stale_ref(matches)
                    if is_last:
                        raise search.no_match(matches)
                found = Found(matches.snapshot, target) if target else None
            obstacle = obstacle_of(found) if found else None
            if found and not obstacle and not (obstacle := _waited_out(last_check(found))):
                return found
            if found and obstacle:
                log(f"it is {obstacle.reason}")
                if is_last:
                    raise search.still(obstacle.reason, found.target)
            if obstacle and obstacle.remove:
                obstacle.remove()
            else:
                if not self.seat.has_acted:  # as another call's input may be what it waits for
                    self.seat.release_input()
                self.seat.pause(POLL_SECONDS)
                search.wait(passive, end - time.monotonic())
            found = None

    def _why_not_there(self, found: Found, aim: aiming.Aim) -> str | None:
        if not self._is_at_rest(found):
            return "moving"
        if aim.doubt and isinstance(found.target, Node) and not self._is_drawn_there(found.target, aim.point):
            return aim.doubt
        return None

    def _is_at_rest(self, found: Found) -> bool:
        """Return whether the widget is still where it was found, after long enough for a move to show."""
        snapshot, target = found
        pause = 0.0 if snapshot.settled else _MOVING_SECONDS
        if isinstance(target, Sighting):
            if pause:
                self.seat.pause(pause)
            return not pause or target in self.search.look().targets
        if lag := target.toolkit.lag_seconds:
            pause = max(pause, lag - self.reader.seconds_unchanged(target.bounds))
        if pause > 0:
            log("waiting to see that it is at rest")
            self.seat.pause(pause)
        now = self.reader.bus.ask(target.address, methods.extents(target.toolkit.origin))
        is_same = now is not None and Rect(*now) == target.told_extents
        return is_same and self.seat.call(Describe()).places == snapshot.scene.places

    def _is_drawn_there(self, node: Node, point: tuple[int, int]) -> bool:
        """Ask the pixels: its name is drawn in its bounds, or just those light up under the pointer."""
        before = self.seat.picture()
        area = node.bounds.grown(round(node.toolkit.bounds_error * before.scale))
        with contextlib.suppress(MissingProgram, UsageError):
            if node.name and self.reader.shared.finder.find_text(before.part(area), node.name):
                return True
        self.seat.perform(Move(0, 0))
        self.seat.settle()
        before = self.seat.picture()
        self.seat.perform(Move(*point))
        self.seat.settle()
        if (after := self.seat.picture())[1:] != before[1:]:
            return False
        left, top, right, bottom = ImageChops.difference(before.image(), after.image()).getbbox() or (
            0,
            0,
            0,
            0,
        )
        lit, own = Rect(left, top, right - left, bottom - top), node.bounds
        return (
            not lit.empty
            and area.grown(2).intersection(lit) == lit
            and 2 * lit.width * lit.height > own.width * own.height
        )

    # The keyboard

    def focus(self, found: Found, *, by_click: bool = False) -> None:
        """Give the widget the focus, without a click that would also activate it. Raises unless it has it."""
        snapshot, node = found
        if isinstance(node, Sighting):
            return self.seat.perform(Click(*self.aim(found)[1]))
        if node is snapshot.toplevels[-1] or (node.role not in roles.ITEMS and self.has_focus(node)):
            return self.seat.mark(node.bounds)
        if by_click or node.role in roles.ITEMS:
            self.seat.perform(Click(*self.aim(found)[1]))
        elif not self._grab_focus(snapshot, node):
            found, (x, y) = self.aim(found)
            if node.role in (*roles.WITH_TEXT, "document", *roles.COLLECTIONS):
                self.seat.perform(Click(x, y))
            else:  # a press takes the focus, and a release elsewhere makes it no click
                bounds = found.target.bounds
                aside = bounds.y - 8 if bounds.y >= 8 else min(bounds.bottom + 8, snapshot.scene.size[1] - 1)
                self.seat.perform(Drag(x, y, x, aside))
        self.require_focus(node)

    def require_focus(self, node: Node) -> None:
        """Wait until keys would go to the widget."""
        if self.wait_for(node, lambda: self.has_focus(node), effect_seconds()) is not Effect.MADE:
            raise self.failure("did not take the focus, so no key was sent", node)

    def has_focus(self, node: Node) -> bool:
        """Return whether its window is the active one, and it or a part of it has the focus there."""
        place, scene = node.projection.place, self.seat.call(Describe())
        if (
            place
            and not place.is_popup
            and not any(n.active and n.id == place.window_id for n in scene.windows)
        ):
            return False
        holder = next((each for each in node.lineage() if each.role in roles.COLLECTIONS), node)
        parts = [holder, node, *(node.descendants() if node.role not in roles.COLLECTIONS else node.children)]
        answers = self.reader.bus.ask_all([(part.address, methods.STATE) for part in parts])
        holder_has_it, *own = (methods.has_state(states, State.FOCUSED) for states in answers)
        if node.role not in roles.ITEMS:
            return any(
                own[:1]
                if node is holder
                and node.toolkit.calls_current_item_focused
                and node.role in roles.COLLECTIONS
                else own
            )
        if holder_has_it:
            return any(own) or methods.has_state(answers[1], State.SELECTED)
        return any(own) and not node.toolkit.calls_current_item_focused

    def _grab_focus(self, snapshot: Snapshot, node: Node) -> bool:
        place = node.projection.place
        if (
            place
            and not place.is_popup
            and not any(n.active and n.id == place.window_id for n in snapshot.scene.windows)
        ):
            self.seat.call(ActivateWindow(place.window_id))
        return semantic.call(self.reader, node, methods.GRAB_FOCUS)

    def close_menus(self, snapshot: Snapshot | None = None) -> None:
        """Press Escape as often as there are menus open.

        Those inside a window are known from the snapshot.
        """
        in_window = bool(snapshot and any(each.role == "menu" for each in snapshot.overlays))
        for _ in range(_MOST_MENUS):
            if not self.reader.look(Depth.CONTROLS if in_window else None).has_open_menu:
                return
            self.seat.perform(Key("Escape"))

    def close_all_menus(self) -> None:
        """Close the menus that this action may have opened. Those that the seat knows of need no tree."""
        if self.seat.has_acted:
            self.close_menus()
            self.close_menus(self.reader.look(Depth.CONTROLS))

    # Reading back

    def wait_for(self, node: Node, condition: Callable[[], bool], seconds: float) -> Effect:
        """Read the widget's states anew until the condition holds."""
        with contextlib.suppress(AppExited, SeatClosed):
            for _ in self.reader.ticks(seconds):
                node.states = methods.state_bits(self.reader.bus.ask(node.address, methods.STATE))
                is_put_away = node.role == "menuitem" and not node.showing
                if not node.has(State.VISIBLE) or node.has(State.DEFUNCT) or is_put_away:
                    return Effect.GONE
                if condition():
                    return Effect.MADE
            return Effect.NOT_MADE
        return Effect.GONE

    def refuse_seat(self, reason: str, node: Target) -> None:
        """Raise if the policy allows only the toolkit, which has failed for that reason."""
        if self.policy == "semantic":
            raise self.failure(f"{reason}, and {_NO_SEAT}", node)

    def failure(self, what: str, target: Target) -> NotDelivered:
        return NotDelivered(f"{self.search} {what}:{self.search.listing([target])}")

    def misuse(self, what: str, target: Target) -> UsageError:
        return UsageError(f"{self.search} {what}:{self.search.listing([target])}")


_NO_SEAT = "delivery='semantic' rules out seat input"


def _waited_out(reason: str | None) -> _Obstacle | None:
    return _Obstacle(reason) if reason else None
