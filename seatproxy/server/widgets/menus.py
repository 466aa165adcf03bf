"""Choosing from menus, combo boxes and lists. An item is known by having appeared with the last click."""

import contextlib
import re
from collections.abc import Callable

from ...actions import Click, Key, Move, Scroll
from ...errors import AppExited, Error, NotDelivered, SeatClosed, UsageError
from ...geometry import Rect
from ...protocol.locators import Query, Words
from ...protocol.widgets import Outcome
from ...protocol.windows import Describe
from . import query, reach
from .access import SeatAccess
from .atspi import acts, roles
from .atspi.atspi import State
from .atspi.calls import Bus
from .atspi.node import Node
from .delivery import GLANCE_SECONDS, Delivery, effect_seconds
from .search import Search
from .widgets import Snapshot, Widgets

_MENU_ITEMS = ("menuitem", "menu", "button", *roles.TOGGLES)  # a popover's are buttons
_OPTIONS = ("menuitem", *roles.ITEMS)
_MNEMONIC = re.compile(r"\([_&]?[A-Z0-9]\)|[_&~](?=\w)")
_ARROW_INSET = 8

_Offer = Callable[[Snapshot], list[Node]]


class _Item(Search):
    """The item with a name, among those on offer."""

    def __init__(self, widgets: Widgets, bus: Bus, called: str, name: Words, offered: _Offer) -> None:
        super().__init__(widgets, bus, (Query("menuitem"),))
        self._called, self._name, self.offered = called, name, offered

    def __str__(self) -> str:
        return self._called

    def all(self, snapshot: Snapshot) -> list[Node]:
        items, name = self.offered(snapshot), self._name
        if name.flags is not None:
            found = [item for item in items if name.equal(item.name)]
        else:
            forms = (str, _spelling, _gist)
            alike = (
                [item for item in items if form(item.name or item.description) == form(name.source)]
                for form in forms
            )
            found = next(filter(None, alike), [])
        # A toolkit may name a menu after what opens it, and a row after its cell.
        return [item for item in found if not any(each in found for each in list(item.lineage())[1:])]

    def leaf_through(self, seat: SeatAccess) -> None:
        """Down and then up until it is listed, since a toolkit may list only the items in view."""
        notches, before = 2, set[tuple[str, Rect]]()
        for snapshot in self.snapshots():
            if self.all(snapshot):
                return
            if not (shown := [each for each in self.offered(snapshot) if not each.bounds.empty]):
                continue
            if (page := {(each.name, each.bounds) for each in shown}) == before:
                if notches < 0:
                    return
                notches = -notches
            elif 3 * len(dict(page).keys() & dict(before).keys()) > 2 * len(page):  # twice as far skips none
                notches *= 2
            before = page
            seat.perform(Scroll(*reach.centre(shown[len(shown) // 2]), dy=notches))

    def candidates(self, snapshot: Snapshot) -> str:
        named = [item for item in self.offered(snapshot) if item.name]
        if nearest := query.nearest(Query(name=self._name), named):
            return f" The nearest are:{self.listing(nearest)}"
        dialog = ", perhaps for the dialog in front" if snapshot.toplevels[1:] else ""
        return f" No item was on offer{dialog}." + "".join(f"\nNote: {each}." for each in snapshot.remarks())


def choose(seat: SeatAccess, widgets: Widgets, bus: Bus, path: list[str]) -> None:
    def item(depth: int, offered: _Offer) -> _Item:
        called = f"menu({', '.join(map(repr, path[: depth + 1]))})"
        return _Item(widgets, bus, called, Words(path[depth]), offered)

    offered: _Offer = _in_open_menus
    if not item(0, offered).all(next(item(0, offered).snapshots())):
        seat.close_menus()
        offered = lambda snapshot: _openers(snapshot, item(0, _in_menu_bar))  # noqa: E731
    try:
        for depth in range(len(path)):
            search = item(depth, offered)
            snapshot, node = search.wait(reach.unusable)
            point = Delivery(seat, search, "seat").aim(snapshot, node)
            offered = _new_since(snapshot, _MENU_ITEMS)
            if 0 < depth < len(path) - 1 and node.role == "menu":
                seat.perform(Move(*point))  # which opens most submenus, and a click may close them again
                if any(map(offered, search.snapshots(GLANCE_SECONDS))):
                    continue
            seat.perform(Click(*point))
        _confirm(seat, search, snapshot, node)
    except Error:
        with contextlib.suppress(Error):
            seat.close_menus()
        raise


def _confirm(seat: SeatAccess, search: _Item, before: Snapshot, item: Node) -> None:
    """A plain item closes its menu or opens another. One that ticks may leave all as it was."""
    if item.number != roles.MENU_ITEM or not any(place.is_popup for place in before.scene.places):
        return
    with contextlib.suppress(AppExited, SeatClosed):
        for _ in search.widgets.ticks(effect_seconds()):
            if seat.call(Describe()).places != before.scene.places:
                return
            if (now := next(search.again(item, 0))) is None or now.bounds != item.bounds or now.children:
                return
        raise NotDelivered(f"{search} was clicked, and its menu stayed open.")


def select(delivery: Delivery, option: Words) -> Outcome:
    seat, search = delivery.seat, delivery.search
    snapshot, box = search.wait(reach.unusable)

    def item(offered: _Offer) -> _Item:
        called = f"the option {option!r} of {search}"
        return _Item(search.widgets, search.bus, called, option, offered)

    def inside(snapshot: Snapshot) -> list[Node]:
        return [n for holder in search.all(snapshot) for n in holder.descendants() if n.role in _OPTIONS]

    if box.role in roles.COLLECTIONS:
        (chooser := item(inside)).leaf_through(seat)
        return _click_option(Delivery(seat, chooser, "seat"), box)
    if box.role != "combobox":
        raise UsageError(f"{search} is no combo box or list:{search.listing([box])}")
    seat.close_menus()
    before, (_, y) = _choice(box), delivery.aim(snapshot, box)
    snapshot, box = search.wait()
    # On its arrow, since one that takes text opens nowhere else.
    seat.perform(Click(box.bounds.right - _ARROW_INSET * box.projection.scale, y))
    try:
        chosen = _pick(seat, item(_new_since(snapshot, _OPTIONS)), option)
    except Error:
        with contextlib.suppress(Error):
            if box.toolkit.is_browser and delivery.comes_to(box, lambda: box.has(State.EXPANDED), 0):
                seat.perform(Key("Escape"))
            seat.close_menus()
        raise
    for now in search.again(box, effect_seconds()):
        is_chosen = bool(now and chosen in (_choice(now), *(each.name for each in now.children)))
        if is_chosen or not now or not before or _choice(now) != before:
            return Outcome("seat", is_chosen)
    raise delivery.failure(f"did not change when {option!r} was chosen", now or box)


def _click_option(delivery: Delivery, box: Node) -> Outcome:
    """A page's list box always tells its selection. The rows of other lists may only be activated."""
    if not (box.toolkit.is_browser and box.role == "listbox"):
        return delivery.click()
    _, item = delivery.search.wait(reach.unusable)
    route = delivery.click().delivery
    is_selected = delivery.comes_to(item, lambda: item.has(State.SELECTED), effect_seconds())
    if is_selected is False:
        raise delivery.failure("was clicked, and is not selected", item)
    return Outcome(route, bool(is_selected))


def _pick(seat: SeatAccess, chooser: _Item, option: Words) -> str:
    """From a list that is opening. Returns the name of the item."""
    offered = next((items for each in chooser.snapshots() if (items := chooser.offered(each))), [])
    if offered and offered[0].toolkit.is_browser and not any(option.equal(each.name) for each in offered):
        # Chromium never learns that its list has scrolled, so the arrow keys go there.
        names = acts.enabled_siblings(chooser.bus, offered[0])
        if len(places := [index for index, name in enumerate(names) if option.equal(name)]) == 1:
            seat.perform(Key("Home"), *[Key("Down")] * places[0], Key("Enter"))
            return names[places[0]]
    chooser.leaf_through(seat)
    snapshot, node = chooser.wait(reach.unusable)
    seat.perform(Click(*Delivery(seat, chooser, "seat").aim(snapshot, node)))
    return node.name


def _choice(box: Node) -> str:
    return next(
        (each.value for each in (box, *box.descendants()) if each.value), "" if box.stands_for else box.name
    )


def _in_open_menus(snapshot: Snapshot) -> list[Node]:
    popped_up = (node for node in snapshot.nodes if node.projection.place and node.projection.place.is_popup)
    return [node for node in popped_up if node.role in _MENU_ITEMS and node.parent]


def _in_menu_bar(snapshot: Snapshot) -> list[Node]:
    bars = [node for node in snapshot.nodes if node.role == "menubar"]
    usable = [bar for bar in bars if not reach.behind_modal(snapshot, bar)]
    return [item for bar in (usable or bars)[-1:] for item in bar.children]


def _openers(snapshot: Snapshot, in_bar: _Item) -> list[Node]:
    """The menu bar's items or, failing those, the buttons: an app may keep its menu behind one."""
    buttons = [] if in_bar.all(snapshot) else [node for node in snapshot.nodes if node.role == "button"]
    return _in_menu_bar(snapshot) + buttons


def _new_since(before: Snapshot, kinds: tuple[str, ...]) -> _Offer:
    known = {node.key for node in before.nodes if not node.bounds.empty or node.role not in _OPTIONS}
    return lambda snapshot: [node for node in snapshot.nodes if node.role in kinds and node.key not in known]


def _spelling(name: str) -> str:
    return " ".join(_MNEMONIC.sub("", name).replace("…", "...").split())


def _gist(name: str) -> str:
    return _spelling(name).removesuffix("...").strip().casefold()
