"""Asks for each widget's role, states, extents, name and number of children, in as few calls as will do."""

import itertools
from typing import Any

from seatproxy.geometry import NOWHERE, Rect

from . import atspi, gtk4, office, qt, roles, swing, toolkits
from .atspi import State
from .calls import Address, Bus, Method
from .node import Node
from .tidy import is_blank

_LEAVES = {"scrollbar", "separator", "slider"}
_IN_CACHE = {atspi.CHILD_COUNT: 4, atspi.NAME: 6, atspi.ROLE: 7, atspi.STATE: 9}


class Facts:
    """Good for one walk."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self.offices: set[str] = set()  # the names that LibreOffice has on the bus

    def describe(self, nodes: list[Node]) -> list[Node]:
        """Leaves out those that are hidden, or gone."""
        self._fetch_cache(nodes)
        for node, states in self.ask(nodes, atspi.STATE):
            node.states = atspi.state_bits(states)
        self._show_open_menus([node for node in nodes if node.toolkit is toolkits.GTK2])
        office.show_panes(self._bus, nodes)
        office.find_formula_bar([node for node in nodes if node.address.owner in self.offices])
        viewports = self._show_viewports(nodes)
        nodes = [node for node in nodes if _may_be_there(node)]
        for node, number in self.ask([node for node in nodes if not node.number], atspi.ROLE):
            node.number, node.role, node.is_password = number, roles.name_of(number), number == roles.PASSWORD
        nodes = [node for node in nodes if not _in_closed_menu(node)]
        office.tell_apart(self._bus, [node for node in nodes if node.address.owner in self.offices])
        # Firefox gathers each kind of fact once it is first asked for. A page's extents then come last.
        pages = [node for node in nodes if node.toolkit.is_browser and node.role == "document"]
        for method in (atspi.ACTION_COUNT, atspi.action_name(0), atspi.LENGTH, atspi.RELATIONS):
            self.ask(pages, method)
        for origin in (atspi.SCREEN, atspi.WINDOW):
            alike = [node for node in nodes if node.toolkit.origin == origin]
            for node, extents in self.ask(alike, atspi.extents(origin)):
                node.extents = Rect(*extents) if extents else NOWHERE
        for node in viewports:
            assert node.parent
            node.extents = node.extents._replace(x=node.parent.extents.x, y=node.parent.extents.y)
        gtk4.correct(self._bus, [node for node in nodes if node.toolkit is toolkits.GTK4])
        swing.correct(self._bus, [node for node in nodes if node.toolkit is toolkits.SWING])
        qt.correct([node for node in nodes if node.toolkit is toolkits.QT])
        nodes = [
            node for node in nodes if node.states
        ]  # which the corrections take from one that is not there
        for node, name in self.ask([node for node in nodes if not _unallocated(node)], atspi.NAME):
            node.name = name or ""
        for node, count in self.ask([node for node in nodes if _may_hold_more(node)], atspi.CHILD_COUNT):
            node.child_count = 0 if count == 1 and _has_own_label(node) else max(0, count or 0)
        office.find_combo_boxes(self._bus, [node for node in nodes if node.address.owner in self.offices])
        return nodes

    def ask(self, nodes: list[Node], method: Method) -> list[tuple[Node, Any]]:
        return list(zip(nodes, self._bus.ask_all([(node.address, method) for node in nodes]), strict=True))

    def _show_open_menus(self, nodes: list[Node]) -> None:
        """GTK 2 denies that the items of an open menu show. But the menu or bar above has it selected."""
        for menu, items in itertools.groupby(nodes, key=lambda node: node.parent):
            if not (menu and menu.role == "menu" and menu.parent and menu.parent.role in ("menu", "menubar")):
                continue
            if self._bus.ask(menu.parent.address, atspi.FIRST_SELECTED) == menu.address:
                for item in items:
                    item.states |= 1 << State.SHOWING

    def _show_viewports(self, nodes: list[Node]) -> list[Node]:
        """GTK 3 takes a viewport for part of its own content, and so for out of view once it has scrolled."""
        unseen = [
            node
            for node in nodes
            if node.toolkit is toolkits.GTK3 and node.has(State.VISIBLE) and not node.showing
            if node.parent and node.parent.number == roles.SCROLL_PANE and node.parent.showing
        ]
        viewports = [node for node, number in self.ask(unseen, atspi.ROLE) if number == roles.VIEWPORT]
        for node in viewports:
            node.states |= 1 << State.SHOWING
        return viewports

    def _fetch_cache(self, nodes: list[Node]) -> None:
        """GTK 4 is slow to answer a call, but tells in one of all the widgets that it has been asked for.

        That costs it about as much for each as a single call does.
        """
        known = self._bus.known
        unknown = [n for n in nodes if n.toolkit is toolkits.GTK4 and (n.address, atspi.STATE) not in known]
        if len(unknown) * len(_IN_CACHE) > max(len(known) // len(_IN_CACHE), 50):
            cache = Address(unknown[0].address.owner, atspi.CACHE_PATH)
            (items,) = self._bus.send_all([(cache, atspi.CACHED_ITEMS)])
            for item in items.decode() if items else ():
                if len(item) == 10:
                    address = Address(*item[0])
                    known |= {(address, method): item[index] for method, index in _IN_CACHE.items()}


def _unallocated(node: Node) -> bool:
    """The sign in GTK 4 of a page that is not shown, or of a row far out of view."""
    return node.toolkit is toolkits.GTK4 and node.extents.empty and node.role != "tab"


def _may_hold_more(node: Node) -> bool:
    if node.is_password or node.role in _LEAVES or _unallocated(node) or office.is_sheet_cell(node):
        return False
    if node.toolkit is toolkits.QT and node.role in (*roles.ITEMS, *roles.HEADERS):
        return False
    return not (
        node.name and node.number == roles.PUSH_BUTTON and node.toolkit in (toolkits.GTK3, toolkits.QT)
    )


def _has_own_label(node: Node) -> bool:
    """Then its one child is that label, which would double the cost of a window of buttons."""
    if node.has(State.EXPANDED):  # an expander, whose one child also holds what it shows
        return False
    half = len(node.name) // 2
    doubled = node.name[:half] == node.name[half + 1 :] and node.name[half : half + 1] == " "
    return node.toolkit is toolkits.GTK4 and node.role == "button" and not (doubled or is_blank(node.name))


def _may_be_there(node: Node) -> bool:
    """Whether it shows, or may be merely scrolled out of view."""
    parent = node.parent
    if node.has(State.DEFUNCT) or not node.states:
        return False
    if not node.has(State.VISIBLE):  # as Qt also says of a row out of view
        return bool(parent and parent.role in roles.COLLECTIONS and node.toolkit is toolkits.QT)
    return node.showing or bool(
        parent and (parent.scrolls or parent.role in (*roles.COLLECTIONS, "document"))
    )


def _in_closed_menu(node: Node) -> bool:
    opener = node.parent and node.parent.role in ("menu", "tab", "combobox")
    return not node.showing and bool(node.role == "menu" or opener)
