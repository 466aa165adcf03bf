"""Lists all the items of a menu, a combo box or a list, and chooses none. A list is complete, or an error."""

from ...actions import Click, Key, Move, Scroll
from ...errors import Error, NotDelivered, Timeout, UsageError
from ...protocol.locators import Query
from ...protocol.windows import Describe
from ..core.waits import deadline
from . import content, menus
from .acting import GLANCE_SECONDS, Actor, action, effect_seconds
from .atspi import asking, methods, roles
from .atspi.bus import Bus
from .atspi.methods import State
from .atspi.node import Gap, Node
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Search

_NOTCHES_TO_THE_TOP = 30  # at a time. An app may draw each notch, even where it cannot move


def of_menu(reader: Reader, path: list[str], *, marked: bool = False) -> list[str]:
    def switch_back(toggle: Node) -> None:
        """Undo the click on a toggle button, unless it did open a menu."""
        if reader.seat.has_acted and not reader.look(Depth.CONTROLS).has_open_menu:
            reader.seat.perform(Click(*toggle.bounds.center))

    def require_menu(actor: Actor, item: Node) -> None:
        if item.number == roles.TOGGLE:  # as which a menu's button passes. Only a click tells
            actor.undo.append(lambda: switch_back(item))
        elif not (_opens_a_menu(reader.bus, item) or _opens_under_pointer(actor, item)):
            raise actor.misuse("does not say that it opens a menu, so it was not clicked", item)

    with action(Search(reader, (Query("menu"),)), "seat") as actor:
        actor.seat.hold_input()
        offered = menus.open_menu(actor, path, require_menu)
        names = _all_names(actor, offered, f"the menu {' > '.join(path)}".strip(), marked=marked)
        actor.close_menus()
        actor.close_menus(reader.look(Depth.CONTROLS))
        if reader.look(Depth.CONTROLS).has_open_menu:
            raise NotDelivered("The menu was read, and Escape did not close it.")
        return names


def of_widget(actor: Actor) -> list[str]:
    search = actor.search
    box = actor.node_of(found := actor.find(lambda *_: None), "asked for its options")

    def inside(snapshot: Snapshot) -> list[Node]:
        holders = (node for node in snapshot.nodes if node.key == box.key)
        return [n for holder in holders for n in holder.descendants() if n.role in roles.ITEMS]

    if box.role in roles.COLLECTIONS:
        if not (box.gap or inside(found.snapshot)):
            if remarks := found.snapshot.remarks_on_pixels(box.bounds):
                raise Error(f"The items of {search} are not known: {remarks[0]}.")
            return []
        return _all_names(actor, inside, str(search))
    if box.role != "combobox":
        raise UsageError(f"{search} is no combo box or list:{search.listing([box])}")
    box, offered = menus.open_list(actor, actor.find())
    names = _all_names(actor, offered, str(search))
    if any(n.has(State.EXPANDABLE) and not n.has(State.EXPANDED) for n in _items(actor.reader, offered)):
        raise Error(f"Not all the items of {search} could be read: some are in groups that are collapsed.")
    for closing in (Key("Escape"), Click(*box.bounds.center)):  # a box may take no keys
        actor.seat.perform(closing)
        for _ in actor.reader.ticks(effect_seconds()):
            if all(item.bounds.empty for item in offered(actor.reader.look(Depth.IN_VIEW))):
                return names
    raise actor.failure("kept its list open", box)


def _opens_a_menu(bus: Bus, item: Node) -> bool:
    """Return whether a click on the item is known to open a menu, and to do no more."""
    if item.has(State.EXPANDABLE) or item.has(State.HAS_POPUP) or _holds_a_menu(bus, item):
        return True
    if item.parent and item.parent.role == "menubar":  # whose items do, unless the others differ from it
        return not any(_holds_a_menu(bus, each) for each in item.parent.children)
    holder = methods.address_in(bus.ask(item.address, methods.PARENT))
    if item.role == "button" and holder and bus.ask(holder, methods.ROLE) == roles.PUSH_BUTTON:
        return True  # a menu's button that wraps a plain one
    has_action = asking.offering(bus, [item], methods.HAS_ACTION)
    return bool(has_action) and bus.ask(item.address, methods.action_name(0)) == "ShowMenu"


def _opens_under_pointer(actor: Actor, item: Node) -> bool:
    """Point at an item of an open menu, and return whether one more menu is open then."""
    if not item.is_in_popup:
        return False
    seat = actor.seat
    before = seat.call(Describe()).places
    seat.perform(Move(*item.bounds.center))
    return any(
        place.is_menu and place not in before
        for _ in actor.reader.ticks(GLANCE_SECONDS)
        for place in seat.call(Describe()).places
    )


def _holds_a_menu(bus: Bus, item: Node) -> bool:
    """Return whether it is a menu, or has one inside, or the toggle by which a menu's button works."""
    inside = bus.ask_all([(child, methods.ROLE) for child in asking.children(bus, item.address)])
    return item.role == "menu" or not {roles.MENU, roles.POPUP_MENU, roles.TOGGLE}.isdisjoint(inside)


def _all_names(actor: Actor, offered: menus.Offer, called: str, *, marked: bool = False) -> list[str]:
    """Wait for the items to show, and return the names of them all."""
    reader = actor.reader
    for _ in reader.ticks(effect_seconds()):
        if items := _items(reader, offered):
            break
    else:
        raise NotDelivered(f"No item of {called} showed, or the app does not describe them.")
    if not (gap := _gap_around(items)):
        everything = menus.with_unlisted(reader.bus, items)
        return [_name(item) + (menus.marks(item) if marked else "") for item in everything]
    if not gap.is_out_of_view:
        raise Error(f"Not all the items of {called} could be read: {gap.note}.")
    return _by_scrolling(actor, offered, items, called)


def _items(reader: Reader, offered: menus.Offer) -> list[Node]:
    """Read the items anew. A cell of a row is no item, nor is a menu that only holds the others."""
    found = offered(reader.look(Depth.IN_VIEW))
    if (gap := _gap_around(found)) and gap.can_be_read:
        found = offered(reader.look(Depth.WHOLE))
    holders = {node for node in found if node.role == "menu" and node.children}
    known = set(found) - holders
    return [
        node
        for node in found
        if node in known and (node.role == "treeitem" or known.isdisjoint(list(node.lineage())[1:]))
    ]


def _gap_around(items: list[Node]) -> Gap | None:
    return next((each.gap for item in items for each in item.lineage() if each.gap), None)


def _name(item: Node) -> str:
    return item.words or " ".join(content.lines_inside(item)) or item.description


def _by_scrolling(actor: Actor, offered: menus.Offer, items: list[Node], called: str) -> list[str]:
    """Scroll to the top of a list that describes only the items in view, and read it down to its end.

    Each page must begin with the items that ended the one before, so that none is skipped or taken twice.
    """

    def page_after(notches: int) -> list[tuple[tuple[str, ...], str]]:
        nonlocal items
        if not (shown := [each for each in items if not each.bounds.empty]):
            raise Error(f"The items of {called} are out of view. Scroll to them first.")
        actor.seat.perform(Scroll(*shown[len(shown) // 2].bounds.center, dy=notches))
        items = _items(actor.reader, offered)
        return [(each.key, _name(each)) for each in items if not each.bounds.empty]

    page = page_after(-1)
    while page != (page := page_after(-_NOTCHES_TO_THE_TOP)) and deadline().remaining:
        pass
    listed, notches = page.copy(), 1
    while deadline().remaining:
        before, boxes, page = page, [each.bounds for each in items], page_after(notches)
        if page == before and boxes == [each.bounds for each in items]:
            return [name for _, name in listed]
        shared = len(before) - before.index(page[0]) if page and page[0] in before else 0
        if not shared or page[:shared] != before[-shared:]:
            raise Error(f"Not all the items of {called} could be read: some were skipped in scrolling.")
        listed += page[shared:]
        moved = len(before) - shared + 1  # at most, in rows
        notches = max(1, notches * (len(before) - 2) // moved)
    raise Timeout(f"The end of {called} was not reached within {deadline().seconds:g} s.")
