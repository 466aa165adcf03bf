"""Chooses from an attached app's menus, combo boxes and lists, and opens none.

An open menu takes the person's keyboard and pointer. So only the items that a closed one lists are in reach.
"""

import functools

from ...errors import Error, NoMatch, NotDelivered
from ...protocol.locators import Query, Words
from ...protocol.widgets import Outcome
from ..widgets import menus, outline, semantic
from ..widgets.acting import Actor, Effect, effect_seconds
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import Bus
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.reading.reader import Reader
from ..widgets.search import Search

_ITEMS = ("menuitem", "menu", "listitem")
_HOLDERS = ("menu", "list", "listbox", "group")
_MOST_ITEMS, _MOST_LEVELS, _MOST_NAMED = 5000, 4, 60
_NOT_OPENED = "A menu or a list is not opened in an attached app, as it would take the person's keyboard"


def menu_bar(reader: Reader) -> Search:
    return Search(reader, (Query("menubar"),))


def choose_from_menu(actor: Actor, path: list[str]) -> None:
    item = _follow(actor, path)
    if _is_menu(actor.reader.bus, item):
        raise NotDelivered(f"{_called(path)} is a menu. {_NOT_OPENED}. Give the path to an item.")
    if not semantic.click(actor.reader, item):
        raise NotDelivered(f"{_called(path)} cannot be chosen by its toolkit, and {actor.seat.why_no_input}.")


def items_of_menu(actor: Actor, path: list[str], *, marked: bool) -> list[str]:
    """Return the items' names. Only submenus are marked, as the states in a closed menu may be old."""
    bus = actor.reader.bus
    items = _offer(bus, _follow(actor, path), _called(path))
    return [f"{item.name} >" if marked and _is_menu(bus, item) else item.name for item in items]


def options_of(actor: Actor, box: Node) -> list[str]:
    return [item.name for item in _offer(actor.reader.bus, box, str(actor.search))]


def select_option(actor: Actor, option: Words) -> Outcome:
    """Choose an option, and raise unless the widget is then read as having it."""
    box, bus = actor.node_of(actor.find(), "chosen from"), actor.reader.bus
    called = f"the option {option!r} of {actor.search}"
    if box.role in roles.COLLECTIONS:
        rows = [each for each in box.descendants() if each.role in ("menuitem", *roles.ITEMS)]
        found = menus.named(option, rows)
        outermost = [row for row in rows if set(found).isdisjoint(list(row.lineage())[1:])]
        return select(actor, _only(option, outermost, called))
    if box.role != "combobox":
        raise actor.misuse("is no combo box or list", box)
    item = _only(option, _offer(bus, box, str(actor.search)), called)
    # A page's list can be told to select an item, but then the page's scripts would not hear of it.
    for now in actor.search.again(box, effect_seconds()) if semantic.click(actor.reader, item) else ():
        if not now:
            return Outcome("semantic", False)
        if item.name in (each.value for each in (now, *now.children)):
            return Outcome("semantic", True, item.name)
    raise actor.failure(f"did not take {option!r} from its toolkit, and {actor.seat.why_no_input}", box)


def select(actor: Actor, item: Node) -> Outcome:
    """Make a row or a tab the selected one."""
    reader, is_selected = actor.reader, functools.partial(item.toolkit.is_selected, item)
    if not is_selected():
        # The action of a drawn cell may tick it or open it, so there the list is asked first.
        first, second = (
            (_select_in_list, semantic.click)
            if item.toolkit.draws_cells
            else (semantic.click, _select_in_list)
        )
        if not (first(reader, item) or second(reader, item)):
            actor.refuse_seat("cannot be selected by its toolkit", item)
    if (effect := actor.wait_for(item, is_selected, effect_seconds())) is Effect.NOT_MADE:
        raise actor.failure(f"was not selected by its toolkit, and {actor.seat.why_no_input}", item)
    others = [n for n in (item.parent.children if item.parent else ()) if n.has(State.SELECTED)]
    for other in others:
        other.toolkit.read_states(reader.bus, other)
    if any(n is not item and n.has(State.SELECTED) and n.whole.y != item.whole.y for n in others):
        raise actor.failure("is selected now, but the toolkit has left other rows selected too", item)
    return Outcome("semantic", effect is Effect.MADE, item.name if effect is Effect.MADE else None)


def _select_in_list(reader: Reader, item: Node) -> bool:
    """Ask what holds the item to select it. Returns whether that takes such requests."""
    parent, index = reader.bus.ask_all([(item.address, methods.PARENT), (item.address, methods.INDEX)])
    address = methods.address_in(parent)
    holders = asking.offering(
        reader.bus, [Node(address, item.toolkit)] if address else [], methods.HAS_SELECTION
    )
    if holders and index is not None:
        semantic.call(reader, holders[0], methods.select_child(index))
    return bool(holders)


def opens_a_popup(bus: Bus, node: Node) -> bool:
    """Return whether a click on the widget is known to open a menu or a list."""
    if node.role in ("menu", "combobox") or node.has(State.HAS_POPUP):
        return True
    if any(each.role in ("menubar", "combobox") for each in node.lineage()):
        return True
    inside = bus.ask_all([(child, methods.ROLE) for child in asking.children(bus, node.address)])
    # A toggle that fills a plain button is how a menu's button is made.
    holder = methods.address_in(bus.ask(node.address, methods.PARENT))
    is_wrapped = bool(node.role == "button" and holder and bus.ask(holder, methods.ROLE) == roles.PUSH_BUTTON)
    has_menu = any(roles.name_of(number) in ("menu", "menuitem") for number in inside)
    return is_wrapped or has_menu or "showmenu" in semantic.action_names(bus, node)


def _follow(actor: Actor, path: list[str]) -> Node:
    """Return the item at that path or, for no path, the menu bar."""
    if not any(node.role == "menubar" for node in actor.search.look().snapshot.nodes):
        raise NoMatch(f"The app shows no menu bar. {_NOT_OPENED}. For other menus, start it with launch.")
    item = actor.node_of(actor.find(), "chosen from")
    for depth, name in enumerate(path):
        offer = _offer(actor.reader.bus, item, _called(path[:depth]))
        item = _only(Words(name), offer, _called(path[: depth + 1]))
    return item


def _is_menu(bus: Bus, item: Node) -> bool:
    return item.role == "menu" or bool(bus.ask(item.address, methods.CHILD_COUNT) and _items(bus, item))


def _called(path: list[str]) -> str:
    return f"menu({', '.join(map(repr, path))})"


def _only(name: Words, items: list[Node], called: str) -> Node:
    """Return the one item with that name. Raises unless it is enabled."""
    match menus.named(name, items):
        case [item] if item.enabled:
            return item
        case [_]:
            raise NotDelivered(f"{called} is disabled, or was when the app last opened its menu.")
        case []:
            listed = ", ".join(outline.quoted(item.name) for item in items[:_MOST_NAMED])
            raise NoMatch(f"Nothing that the app lists matched {called}. It lists: {listed}.")
        case several:
            raise NotDelivered(f"{called} matches {len(several)} items, so none was chosen.")


def _offer(bus: Bus, opener: Node, called: str) -> list[Node]:
    items = _items(bus, opener)
    if not items or [item.name for item in items] == [opener.value]:  # some list only their choice
        raise Error(
            f"{called} does not list its items while it is closed. {_NOT_OPENED}. Start the app with launch."
        )
    return items


def _items(bus: Bus, opener: Node, levels: int = _MOST_LEVELS) -> list[Node]:
    """Return the named items of the closed menu or list that the widget opens. They are in no tree."""
    if (bus.ask(opener.address, methods.CHILD_COUNT) or 0) > _MOST_ITEMS:
        raise Error(f"A list of more than {_MOST_ITEMS:,} items is not read while it is closed.")
    nodes = [Node(address, opener.toolkit) for address in asking.children(bus, opener.address)]
    questions = methods.ROLE, methods.STATE, methods.NAME
    numbers, states, names = (bus.ask_all([(node.address, each) for node in nodes]) for each in questions)
    if None in (*numbers, *states, *names):
        raise Error("The app answered a question about one of the items with an error.")
    for node, number, state, name in zip(nodes, numbers, states, names, strict=True):
        node.number, node.role = number, roles.name_of(number)
        node.states, node.name = methods.state_bits(state), asking.on_one_line(name)
    # Some toolkits call every item of a closed menu invisible, and others only those that it would not show.
    hides_some = any(node.role != "listitem" and node.has(State.VISIBLE) for node in nodes)
    items = []
    for node in nodes:
        is_holder = node.role in _HOLDERS and not (node.name and opener.role in ("menu", "menubar"))
        if is_holder and levels:
            items += _items(bus, node, levels - 1)
        elif node.name and node.role in _ITEMS and (node.has(State.VISIBLE) or not hides_some):
            items.append(node)
    return items
