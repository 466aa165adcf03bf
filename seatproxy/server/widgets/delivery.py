"""Acting on a widget as a person would. Its toolkit is asked instead only where that comes to the same."""

import contextlib
from collections.abc import Callable
from typing import Any

from ... import actions
from ...actions import Point
from ...errors import AppExited, NotDelivered, SeatClosed, UsageError
from ...protocol.requests import Capture, ExpectRepaint
from ...protocol.widgets import Outcome, Policy, Route
from ...protocol.windows import Describe
from ..core.waits import deadline
from . import reach
from .access import SeatAccess
from .atspi import acts, atspi, roles, toolkits
from .atspi.atspi import State
from .atspi.node import Node
from .scrolling import Scroller
from .search import Obstacle, Search
from .sightings import is_sighting
from .widgets import Snapshot

GLANCE_SECONDS = 1.0  # for an effect that need not come. A browser's tree trails its page
_EFFECT_SECONDS = 5.0  # for one that must
_TICKS = 1 << State.CHECKED | 1 << State.PRESSED | 1 << State.INDETERMINATE
_PLUS_AND_MINUS = (toolkits.GTK2, toolkits.GTK3, toolkits.GTK4, toolkits.QT)


def effect_seconds() -> float:
    return min(_EFFECT_SECONDS, deadline().patience)


class Delivery:
    """One action on one widget."""

    def __init__(self, seat: SeatAccess, search: Search, policy: Policy | None = None) -> None:
        self.seat, self.search, self.bus = seat, search, search.bus
        self.policy = policy or seat.plan.delivery

    def click(
        self,
        button: actions.ButtonName = "left",
        count: int = 1,
        modifiers: str = "",
        position: Point | None = None,
    ) -> Outcome:
        plain = (button, count, modifiers, position) == ("left", 1, "", None)
        if self.policy == "semantic" and not plain:
            raise UsageError("Only a single left click without modifiers can be delivered semantically.")
        snapshot, node = self.search.wait(self._unclickable)
        if not plain:
            self._point_and_click(snapshot, node, position, button, count, modifiers)
            return Outcome("seat", False)
        was_checked, route = node.checked, self._click(snapshot, node, _arrow_of(node))
        if _is_toggle(node):
            wanted = _is_radio(node) or not was_checked
            return Outcome(route, bool(self.comes_to(node, lambda: node.checked == wanted, GLANCE_SECONDS)))
        is_item = node.role in (*roles.ITEMS, "tab")
        sign = State.FOCUSED if (node.role, node.toolkit) == ("tab", toolkits.QT) else State.SELECTED
        return Outcome(route, is_item and bool(self.comes_to(node, lambda: node.has(sign), 0)))

    def hover(self, position: Point | None) -> None:
        found = self.search.wait(reach.behind_modal)
        x, y = self.aim(*found, position, reach.behind_modal)
        # A hand never arrives in one motion, and GTK 3 shows its first tooltip only after a second.
        self.seat.perform(actions.Move(abs(x - 1), y))
        self.seat.call(Capture(wait_for_window=False))
        self.seat.perform(actions.Move(x, y))

    def press(self, key: str) -> None:
        snapshot, node = self.search.wait(reach.unusable)
        self.focus(snapshot, node)
        self.seat.perform(actions.Key(key))

    def drag_to(self, target: "Delivery", start: Point | None, end: Point | None) -> None:
        self.aim(*self.search.wait(reach.unusable), start)
        snapshot, node = target.search.wait(reach.behind_modal)
        to = target.aim(snapshot, node, end, reach.behind_modal)
        snapshot, node = self.search.wait()  # scrolling to the target may have moved it
        at = "out of view" if node.bounds.empty else reach.free_point(snapshot, node, start)
        if isinstance(at, str):
            raise NotDelivered(
                f"{self.search} is {at} while {target.search} shows. Nothing was dragged. "
                "Make the window larger, or use hover, mouse_down and mouse_up."
            )
        self.seat.perform(actions.Drag(*at, *to))

    def set_checked(self, checked: bool) -> Outcome:
        def obstacle(snapshot: Snapshot, node: Node) -> str | None:
            return None if node.checked == checked else self._unclickable(snapshot, node)

        snapshot, node = self.search.wait(obstacle)
        if not (_is_toggle(node) or node.role in ("cell", "menuitem")):
            raise UsageError(f"{self.search} cannot be checked:{self.search.listing([node])}")

        def is_so() -> bool:
            return node.checked == checked and not node.has(State.INDETERMINATE)

        if is_so():
            return Outcome("semantic", True)
        if _is_radio(node) and not checked:
            raise UsageError(f"{self.search} is a radio button, which is unchecked by checking another.")
        for _ in range(2):  # one with three states may have to pass through the third
            before, route = node.states & _TICKS, self._click(snapshot, node, _tick_of(node))
            changed = self.comes_to(node, lambda: node.states & _TICKS != before, effect_seconds())  # noqa: B023
            if changed is None or is_so():
                return Outcome(route, bool(changed))
            if not changed:
                break
        raise self.failure(f"was clicked, and did not become {'checked' if checked else 'unchecked'}", node)

    def set_expanded(self, expanded: bool) -> Outcome:
        snapshot, node = self.search.wait(reach.unusable)

        def is_so() -> bool:
            return node.has(State.EXPANDED) == expanded

        if not (node.has(State.EXPANDABLE) or node.has(State.EXPANDED)):
            raise UsageError(f"{self.search} has nothing to expand:{self.search.listing([node])}")
        if is_so():
            return Outcome("semantic", True)
        self.seat.perform(actions.Click(*self.aim(snapshot, node, _corner_of(node))))
        if node.role in roles.ITEMS and self.comes_to(node, is_so, 0) is False:
            keys = ("minus", "plus") if node.toolkit in _PLUS_AND_MINUS else ("Left", "Right")
            self.seat.perform(actions.Key(keys[expanded]))
        if (done := self.comes_to(node, is_so, effect_seconds())) is False:
            raise self.failure(f"did not {'expand' if expanded else 'collapse'}", node)
        if done is None and node.slot:  # Qt 6.11 has made its rows anew
            now = next(self.search.again(node, 0))
            done = now is not None and now.has(State.EXPANDED) == expanded
        return Outcome("seat", bool(done))

    def aim(
        self, snapshot: Snapshot, node: Node, position: Point | None = None, unfit: Obstacle = reach.unusable
    ) -> Point:
        """A point at which the pointer reaches it, once it is in view and nothing is in the way."""
        self.refuse_seat("cannot be reached through its toolkit", node)
        if reach.outside_open_menu(snapshot, node):
            self.seat.close_menus()
            snapshot, node = self.search.wait(unfit)
        scroll, point = Scroller(self.seat, position), (0.0, 0.0)

        def obstacle(snapshot: Snapshot, node: Node) -> str | None:
            nonlocal point
            found = (
                unfit(snapshot, node) or scroll(snapshot, node) or reach.free_point(snapshot, node, position)
            )
            if isinstance(found, str):
                at = reach.spot(node, position)[:2] if position else reach.centre(node)
                if not node.bounds.empty and reach.under_tooltip(snapshot, at):
                    self.seat.perform(actions.Move(*at))  # it stays while the pointer rests on its widget
                return found
            point = found
            return None

        if obstacle(snapshot, node):
            self.search.wait(obstacle)
        return point

    def focus(self, snapshot: Snapshot, node: Node, *, by_click: bool = False) -> None:
        """Never by a click that would do more than that."""
        if is_sighting(node) or (by_click and not self._has_focus(node)) or node.role in roles.ITEMS:
            self.seat.perform(actions.Click(*self.aim(snapshot, node)))
        elif self._has_focus(node) or (node is snapshot.toplevels[-1]):
            return self.seat.mark(*reach.centre(node))
        elif self.bus.ask(node.address, atspi.GRAB_FOCUS):
            self.acted_on(node)
        elif node.role in roles.WITH_TEXT or node.role in ("document", *roles.COLLECTIONS):
            self.seat.perform(actions.Click(*self.aim(snapshot, node)))
        else:  # a press takes the focus, and a release elsewhere makes it no click
            x, y = self.aim(snapshot, node)
            aside = node.bounds.y - 8 if node.bounds.y >= 8 else node.bounds.bottom + 8
            self.seat.perform(actions.Drag(x, y, x, min(aside, snapshot.scene.size[1] - 1)))
        is_told = not (is_sighting(node) or node.role in roles.ITEMS)
        if is_told and not self.comes_to(node, lambda: self._has_focus(node), deadline().patience):
            raise self.failure("did not take the focus, so nothing was typed", node)

    def may_ask_toolkit(self, snapshot: Snapshot, node: Node) -> bool:
        if reach.may_be_blocked(snapshot, node):
            self.refuse_seat("is behind a dialog that may be modal", node)
            return False
        return self.policy != "seat" and not is_sighting(node)

    def refuse_seat(self, reason: str, node: Node) -> None:
        if self.policy == "semantic":
            raise self.failure(f"{reason}, and delivery='semantic' rules out seat input", node)

    def failure(self, what: str, node: Node) -> NotDelivered:
        return NotDelivered(f"{self.search} {what}:{self.search.listing([node])}")

    def comes_to(self, node: Node, condition: Callable[[], bool], seconds: float) -> bool | None:
        """Reads its states anew until then. None if it has gone, which may be what the action was for."""
        with contextlib.suppress(AppExited, SeatClosed):
            for _ in self.search.widgets.ticks(seconds):
                node.states = atspi.state_bits(self.bus.ask(node.address, atspi.STATE))
                is_put_away = node.role == "menuitem" and not node.showing
                if not node.has(State.VISIBLE) or node.has(State.DEFUNCT) or is_put_away:
                    return None
                if condition():
                    return True
            return False
        return None

    def acted_on(self, node: Node) -> None:
        self.seat.note_bypass()
        if not node.bounds.empty:
            self.seat.mark(*reach.centre(node))
        with contextlib.suppress(AppExited):
            self.seat.call(ExpectRepaint())

    def _unclickable(self, snapshot: Snapshot, node: Node) -> str | None:
        blocked = reach.unusable(snapshot, node)
        return blocked or (None if self.policy == "semantic" else reach.overlaid(snapshot, node))

    def _click(self, snapshot: Snapshot, node: Node, position: Point | None = None) -> Route:
        suits = self.policy == "semantic" or _action_is_a_click(snapshot, node)
        if (
            suits
            and self.may_ask_toolkit(snapshot, node)
            and acts.click(self.bus, node, self.seat.runtime_of)
        ):
            self.acted_on(node)
            return "semantic"
        self.refuse_seat("offers no action that is a click", node)
        self._point_and_click(snapshot, node, position)
        return "seat"

    def _point_and_click(self, snapshot: Snapshot, node: Node, position: Point | None, *how: Any) -> None:
        point = self.aim(snapshot, node, position)
        if not reach.may_be_blocked(snapshot, node):
            return self.seat.perform(actions.Click(*point, *how))
        # Whether the dialog is modal shows only in that nothing here answers the pointer.
        snapshot, node = self.search.wait()  # it may have been scrolled to
        before = self.seat.pixels(node.bounds), snapshot.scene.places
        self.seat.perform(actions.Click(*point, *how) if how else actions.Button("left", "down", *point))
        try:
            pressed = self.seat.pixels(node.bounds), self.seat.call(Describe()).places
        finally:
            if not how:
                self.seat.perform(actions.Button("left", "up"))
        if pressed == before:
            raise self.failure("did not answer the click: it is behind a dialog, which may be modal", node)

    def _has_focus(self, node: Node) -> bool:
        """It, or a part of it such as a combo box's entry."""
        parts = [node, *node.descendants()]
        found = self.bus.ask_all([(part.address, atspi.STATE) for part in parts])
        return any(atspi.state_bits(states) >> State.FOCUSED & 1 for states in found)


def _is_toggle(node: Node) -> bool:
    checks = node.number in (roles.TOGGLE, roles.CHECK_ITEM, roles.RADIO_ITEM) or node.has(State.CHECKABLE)
    return checks or node.role in roles.TOGGLES


def _is_radio(node: Node) -> bool:
    return node.role == "radio" or node.number == roles.RADIO_ITEM


def _tick_of(node: Node) -> Point | None:
    """In an item of Qt's, only the box at its start takes the click."""
    if node.toolkit is toolkits.QT and node.role in roles.ITEMS:
        return 9 * node.projection.scale, node.whole.height / 2
    return None


def _corner_of(node: Node) -> Point | None:
    """An expander's bounds take in what it shows, and the blank after its label."""
    corner = 9 * node.projection.scale
    is_plain = node.role in ("combobox", *roles.ITEMS) or min(node.whole[2:]) <= corner
    return None if is_plain else (corner, corner)


def _arrow_of(node: Node) -> Point | None:
    is_expander = node.role == "button" and node.has(State.EXPANDABLE) and not node.toolkit.is_browser
    return _corner_of(node) if is_expander else None


def _action_is_a_click(snapshot: Snapshot, node: Node) -> bool:
    """Only for a plain button. Any other action skips the menu's closing, the selection or a signal."""
    is_button = node.role in ("button", "link", *roles.TOGGLES)
    if node.whole.empty:  # where no pointer can be aimed
        return is_button or not node.scrolls
    if not is_button or any(place.is_menu for place in snapshot.scene.places):
        return False
    if node.toolkit.is_browser:  # which moves the focus, and sends the page the events of a real click
        return True
    if any(each.role in ("toolbar", "menu", *roles.COLLECTIONS) for each in node.lineage()):
        return False
    # An app may take in what was typed only as its field loses the focus.
    if any(n.has(State.FOCUSED) and (n.editable or n.role in roles.ITEMS) for n in snapshot.nodes):
        return False
    if node.toolkit is toolkits.QT:  # whose action on a toggle emits no `clicked`
        return not _is_toggle(node)
    if node.toolkit is toolkits.GTK3 and node.role == "button":  # whose action has no press and no release
        return node.bounds.empty or isinstance(reach.free_point(snapshot, node), str)
    return node.toolkit in (toolkits.GTK2, toolkits.GTK3, toolkits.GTK4)
