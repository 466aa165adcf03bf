"""What every action on a widget does: it finds the widget, reaches it, and reads it back.

An action holds the seat's input from the look in which it finds its widget until it ends. It lets go only
while it waits for the app, and has yet to do anything. If it fails or is cancelled, it undoes what it left
open.
"""

import contextlib
import enum
import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...actions import Click, Drag, Key, Move, Point
from ...errors import AppExited, Error, NotDelivered, SeatClosed, UsageError
from ...geometry import Rect
from ...protocol.widgets import Policy
from ...protocol.windows import ActivateWindow, Describe, DismissMenus, SceneInfo
from ..core.call_log import log
from ..core.waits import deadline
from . import aiming, evidence, numbers, scrolling, seeking, semantic, sweeping, tracks
from .atspi import methods, roles
from .atspi.methods import State
from .atspi.node import Node, flattened
from .matching import Matches, Target
from .reading.reader import POLL_SECONDS
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Check, Search
from .sight import Sighting

GLANCE_SECONDS = 1.0  # to wait for an effect that need not come. A tree may trail its pixels
_EFFECT_SECONDS = 5.0  # for one that must
_MOST_MENUS = 8
_ASIDE = 8  # pixels past a widget's edge, where a release is no click


class Found(NamedTuple):
    """A locator's one match, with the snapshot that it is in."""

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
    """Return how long to wait for an effect that must come."""
    return min(_EFFECT_SECONDS, deadline().patience)


@contextlib.contextmanager
def action(search: Search, policy: Policy) -> Iterator["Actor"]:
    """Give an actor for one action. Afterwards release the input, and first undo the action if it failed."""
    seat, undo = search.reader.seat, list[Callable[[], object]]()
    try:
        yield Actor(search, policy, undo)
    except BaseException as error:
        if undo and seat.tracer:
            seat.tracer.fails(error)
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
        self._seeker = seeking.Seeker(search)
        self.undo = undo
        """What to do, from the last to the first, if the action fails."""

    def on(self, search: Search) -> "Actor":
        """Return an actor for another widget, as part of the same action."""
        return Actor(search, "seat", self.undo)

    # Finding

    def find(self, check: Check = aiming.unusable) -> Found:
        """Wait until there is one match that passes the check, and return it with the input held."""
        return self._until(lambda found: _Obstacle(reason) if (reason := check(*found)) else None)

    def found_in(self, snapshot: Snapshot) -> Found | None:
        """Return the one match in a snapshot that was just taken, to save `aim` a reading."""
        return self._only(self.search.match(snapshot), must_match=False)

    def node_of(self, found: Found, verb: str) -> Node:
        """Return the widget. Raises that it "cannot be `verb`" if it was found by sight."""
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
        scroller, latest = scrolling.Scroller(self.reader), aiming.Aim((0, 0))

        def obstacle_of(found: Found) -> _Obstacle | None:
            nonlocal latest
            snapshot, target = found
            if self.policy == "semantic":
                raise self.failure(
                    f"cannot be reached through its toolkit, and {self.seat.why_no_input}", target
                )
            if reason := check(snapshot, target):
                return _Obstacle(reason)
            if isinstance(target, Sighting):
                latest = aiming.aim_at_sighting(target, position)
                return None
            spot = spot_of(target) if spot_of else aiming.spot_of(target, position)
            if isinstance(result := self._aim_at(snapshot, target, spot, scroller), _Obstacle):
                return result
            latest = result
            return None

        def why_not_there(found: Found) -> _Obstacle | None:
            """Let the pixels settle a doubt. Where they show the widget's name, that is pressed."""
            nonlocal latest
            target = found.target
            if (moving := self._why_moving(found)) or not (latest.doubt and isinstance(target, Node)):
                return moving
            if not (point := evidence.where_drawn(self.reader, found.snapshot, target, latest.point)):
                # It may be clipped by something that scrolls, and that the app does not describe.
                return _Obstacle(latest.doubt, scroller.guess(found.snapshot, target))
            if (spot_of(target) if spot_of else aiming.spot_of(target, position)).contains(*point):
                latest = aiming.Aim(point)
            return None

        found = self._until(obstacle_of, found, why_not_there)
        return found, latest.point

    def in_view(self) -> Found:
        """Scroll until the widget shows, whatever covers it, and return it once it is at rest."""
        scroller = scrolling.Scroller(self.reader)

        def obstacle_of(found: Found) -> _Obstacle | None:
            snapshot, node = found
            if isinstance(node, Sighting) or scrolling.is_in_view(node, node.whole):
                return None
            return _Obstacle("scrolled out of view", lambda: scroller.step(snapshot, node, node.whole))

        return self._until(obstacle_of, None, self._why_moving)

    def _aim_at(
        self, snapshot: Snapshot, node: Node, spot: Rect, scroller: scrolling.Scroller
    ) -> aiming.Aim | _Obstacle:
        """Return where to press that part of the widget, or else what is in the way."""
        if aiming.is_outside_open_menu(snapshot, node):
            return _Obstacle("outside an open menu", lambda: self.close_menus(snapshot))
        if not scrolling.is_in_view(node, spot):
            return _Obstacle("scrolled out of view", lambda: scroller.step(snapshot, node, spot))
        try:
            return aiming.aim(self.reader.bus, snapshot, node, spot)
        except aiming.Covered as cover:
            middle = spot.intersection(node.bounds).center
            on_top = aiming.place_at(snapshot, middle)
            if on_top and on_top.is_popup and not on_top.is_menu:  # a tooltip stays until the pointer moves
                return _Obstacle(str(cover), lambda: self.seat.perform(Move(*middle)))
            return _Obstacle(str(cover))

    def _until(
        self,
        obstacle_of: Callable[[Found], _Obstacle | None],
        found: Found | None = None,
        last_check: Callable[[Found], _Obstacle | None] = lambda _: None,
    ) -> Found:
        """Look until nothing is in the way, and return that look with the input held.

        `found` serves as the first look. `last_check` may take time and move the pointer, so it is made only
        when there is no other obstacle. The last look is the first that begins after the deadline.
        """
        search, end = self.search, time.monotonic() + deadline().remaining
        sweeps, scroller = sweeping.ListSweeps(self.seat, search.steps), scrolling.Scroller(self.reader)
        log(f"waiting for {search}")
        while True:
            self.seat.hold_input()
            is_last = time.monotonic() >= end
            obstacle = None
            if not found:
                matches = search.look()
                found = self._only(matches, must_match=is_last)
                if not found and self.policy != "semantic" and sweeps.step(matches):
                    continue
                if not found and self.policy != "semantic" and (label := _label_to_scroll_to(matches)):
                    scroller.step(matches.snapshot, label, label.whole)
                    continue
            if found:
                self._seeker.words = None  # scrolling for it later would move what else was aimed at
                if not (obstacle := obstacle_of(found) or last_check(found)):
                    return found
                log(f"it is {obstacle.reason}")
                if is_last:
                    raise search.still(obstacle.reason, found.target)
            if obstacle and obstacle.remove:
                obstacle.remove()
            elif not found and sweeps.is_pending(matches):
                self.seat.pause(POLL_SECONDS)
            else:
                self._wait_for_the_app(obstacle_of, end)
            found = None

    def _only(self, matches: Matches, *, must_match: bool) -> Found | None:
        """Return the one match. With none, return None, or raise if there must be one."""
        if (target := self.search.one(matches)) is not None:
            return Found(matches.snapshot, target)
        self.search.refuse_stale_ref(matches)
        if must_match:
            raise self.search.no_match(matches)
        return None

    def _wait_for_the_app(self, obstacle_of: Callable[[Found], _Obstacle | None], end: float) -> None:
        """Wait until there is a match with no obstacle but one that can be removed. Raises at `end`."""

        def check(snapshot: Snapshot, target: Target) -> str | None:
            obstacle = obstacle_of(Found(snapshot, target))
            return obstacle.reason if obstacle and not obstacle.remove else None

        if not self.seat.has_acted:  # another call's input may be what this one waits for
            self.seat.release_input()
        self.seat.pause(POLL_SECONDS)
        if self._seeker.words:
            return self._seeker.seek(end)
        self.search.wait(check, end - time.monotonic())

    def _why_moving(self, found: Found) -> _Obstacle | None:
        return None if evidence.is_at_rest(self.search, *found) else _Obstacle("moving")

    # The keyboard

    def focus(self, found: Found) -> None:
        """Give the widget the focus, without a click that would also activate it. Raises unless it has it.

        A row or a cell is clicked, which makes it the current one. So is a match by sight.
        """
        snapshot, node = found
        if isinstance(node, Sighting):
            return self.seat.perform(Click(*self.aim(found)[1]))
        if node.role in roles.ITEMS:
            self.seat.perform(Click(*self.aim(found)[1]))
        elif node is snapshot.toplevels[-1] or self.has_focus(node):
            return self.seat.mark(node.bounds)
        elif not self._grab_focus(snapshot, node):
            self._focus_by_pointer(found)
        self.require_focus(node)

    def require_focus(self, node: Node) -> None:
        """Wait until keys would go to the widget. Raises if they would not."""

        def has_it() -> bool:
            return self.has_focus(node) or (
                node.toolkit.hides_focus(node) and self._none_else_has_focus(node)
            )

        if self.wait_for(node, has_it, effect_seconds()) is not Effect.MADE:
            raise self.failure("did not take the focus, so no key was sent", node)

    def _none_else_has_focus(self, node: Node) -> bool:
        """Return whether its window is the active one, and only what holds the widget claims the focus."""
        snapshot, own = self.reader.read(Depth.CONTROLS), {each.key for each in node.lineage()}
        others = [each for each in snapshot.nodes if each.has(State.FOCUSED) and each.key not in own]
        return not others and _inactive_window_of(node, snapshot.scene) is None

    def has_focus(self, node: Node) -> bool:
        """Return whether its window is the active one, and it or a part of it has the focus there."""
        if _inactive_window_of(node, self.seat.call(Describe())) is not None:
            return False
        # Where the current item always says that it has the focus, only the list's own word counts.
        items_are_believed = not node.toolkit.calls_current_item_focused
        if node.role in roles.COLLECTIONS:
            return self._any_has([node, *(node.children if items_are_believed else ())], State.FOCUSED)
        says_so = self._any_has(flattened([node]), State.FOCUSED)
        if node.role not in roles.ITEMS:
            return says_so
        holder = next((each for each in node.lineage() if each.role in roles.COLLECTIONS), node)
        if self._any_has([holder], State.FOCUSED):
            return says_so or self._any_has([node], State.SELECTED)
        return says_so and items_are_believed

    def _any_has(self, nodes: list[Node], state: State) -> bool:
        """Ask the app whether one of those widgets is in that state now."""
        answers = self.reader.bus.ask_all([(node.address, methods.STATE) for node in nodes])
        return any(methods.has_state(states, state) for states in answers)

    def _grab_focus(self, snapshot: Snapshot, node: Node) -> bool:
        """Activate the widget's window and ask the toolkit to focus the widget. Returns whether it agreed."""
        if (window_id := _inactive_window_of(node, snapshot.scene)) is not None:
            self.seat.call(ActivateWindow(window_id))
        return semantic.call(self.reader, node, methods.GRAB_FOCUS)

    def _focus_by_pointer(self, found: Found) -> None:
        """Press the widget in a way that gives it the focus and does no more."""
        found, (x, y) = self.aim(found)
        node = self.node_of(found, "focused")
        if node.role in (*roles.WITH_TEXT, "document", *roles.COLLECTIONS):
            self.seat.perform(Click(x, y))
        elif node.role == "slider":
            self._click_thumb(node)
        else:  # a press takes the focus, and a release elsewhere makes it no click
            above, below = node.bounds.y - _ASIDE, node.bounds.bottom + _ASIDE
            aside = above if above >= 0 else min(below, found.snapshot.scene.size[1] - 1)
            self.seat.perform(Drag(x, y, x, aside))

    def _click_thumb(self, slider: Node) -> None:
        """Click a slider on its thumb, as a press anywhere else moves it. Raises if it has moved even so."""
        before = tracks.read_range(self.reader.bus, slider)
        if math.isnan(before.value):
            raise self.failure("does not tell its value, so a press for the focus might move it", slider)
        track = tracks.Track(slider, before)
        self.seat.perform(Click(*track.point(track.offset_of(before.value))))
        self.seat.settle()
        if not numbers.same(now := tracks.read_range(self.reader.bus, slider).value, before.value):
            raise self.failure(
                f"moved from {before.value:.15g} to {now:.15g} as it was given the focus", slider
            )

    # Menus

    def close_menus(self, snapshot: Snapshot | None = None) -> None:
        """Dismiss the open menus, and press Escape for any that the seat cannot dismiss.

        Escape comes last because an app may pass it on, from a drop-down list to the dialog that holds it.
        The seat does not know of menus that are drawn inside a window. They count if the snapshot has one.
        """
        self.seat.call(DismissMenus())
        in_window = bool(snapshot and any(each.role == "menu" for each in snapshot.overlays))
        for _ in range(_MOST_MENUS):
            if not self.reader.look(Depth.CONTROLS if in_window else None).has_open_menu:
                return
            self.seat.perform(Key("Escape"))
        # A window in which nothing can have the focus may take no keys. A menu's title closes it too.
        still_open = self.reader.look(Depth.CONTROLS).overlays if in_window else []
        for title in (each for each in still_open if each.parent and each.parent.role == "menubar"):
            self.seat.perform(Click(*title.bounds.center))

    def close_all_menus(self) -> None:
        """Close the menus that this action may have opened. Those that the seat knows of need no tree."""
        if self.seat.has_acted:
            self.close_menus()
            self.close_menus(self.reader.look(Depth.CONTROLS))

    # Reading back

    def wait_for(self, node: Node, condition: Callable[[], bool], seconds: float) -> Effect:
        """Read the widget's states anew until the condition holds, the widget goes or the time is up."""
        with contextlib.suppress(AppExited, SeatClosed):
            for _ in self.reader.ticks(seconds):
                node.toolkit.read_states(self.reader.bus, node)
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
            raise self.failure(f"{reason}, and {self.seat.why_no_input}", node)

    def failure(self, what: str, target: Target) -> NotDelivered:
        """Return the error for an action that the app did not take. `what` follows the locator."""
        return NotDelivered(f"{self.search} {what}:{self.search.listing([target])}")

    def misuse(self, what: str, target: Target) -> UsageError:
        """Return the error for an action that such a widget cannot take. `what` follows the locator."""
        return UsageError(f"{self.search} {what}:{self.search.listing([target])}")


def _label_to_scroll_to(matches: Matches) -> Node | None:
    """Return the label that is out of view, unless the wheel would go to a dialog or a menu."""
    snapshot, label = matches.snapshot, matches.label_out_of_view
    is_free = label and not (aiming.dialogs_over(snapshot, label) or aiming.behind_modal(snapshot, label))
    return label if is_free and not snapshot.has_open_menu else None


def _inactive_window_of(node: Node, scene: SceneInfo) -> int | None:
    """Return the id of the widget's window, unless that is the active one or the widget is in a popup."""
    place = node.projection.place
    if (
        not place
        or place.is_popup
        or any(each.active and each.id == place.window_id for each in scene.windows)
    ):
        return None
    return place.window_id
