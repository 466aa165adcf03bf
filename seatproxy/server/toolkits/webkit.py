"""WebKitGTK's pages, and so Tauri's. The window round a page, its menus and its dialogs are GTK's."""

import re
from collections.abc import Iterator

from ...geometry import NOWHERE, Rect
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import DAEMON, Address, Bus, Method
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from .base import FindInk, Signs, Stacking
from .browser import Browser
from .gtk4 import Gtk4

_OBJECTS = "/org/a11y/webkit/accessible"
_INTROSPECT = Method("org.freedesktop.DBus.Introspectable", "Introspect")
_ROOT_IN_LISTING = re.compile(r'<node name="([0-9a-f]{8}_\w+)"')  # a UUID, where other objects have numbers
_TEXT = 61
_SURE_TO_HAVE_INK = 3  # letters


class WebKit(Browser):
    name = "WebKitGTK"

    origin = methods.WINDOW  # by which it means the page's own corner
    places_popups = True  # the list of a <select> is GTK's
    tells_clipping = False  # nor that the whole view is hidden
    hit_test_finds_toggles = True
    scroll_bar_width = 21

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._corner = (0, 0)
        """Where the page is, in the coordinates of its window."""

    def is_loading(self, nodes: list[Node]) -> bool:
        return any(node.role == "document" and node.has(State.BUSY) for node in nodes)

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """The view that scrolls a page or a frame never says that it shows."""
        unseen = [node for node in nodes if node.states and not node.has(State.VISIBLE)]
        for node, number in asking.each(bus, unseen, methods.ROLE):
            if number == roles.SCROLL_PANE and node.parent:
                node.set(State.VISIBLE)
                node.set(State.SHOWING, node.parent.showing)

    def may_be_there(self, node: Node) -> bool:
        return node.has(State.VISIBLE)

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        for node in nodes:
            assert node.parent
            if _is_root(node):
                node.extents = NOWHERE
            elif node.number == roles.SCROLL_PANE:
                self._place_view(bus, node, node.parent)
            elif node.role == "document":  # which would be all of the page, in view or not
                node.extents = node.parent.extents
                node.set(State.SHOWING, node.parent.showing)
            elif node.number == _TEXT and not node.has(State.EDITABLE):  # such as a list's marker
                node.role = "text"

    def _place_view(self, bus: Bus, view: Node, holder: Node) -> None:
        """Correct the extents of what scrolls a page or a frame, which move as if they were its content."""
        _, _, width, height = told = view.extents
        if not _is_root(holder):
            x, y = holder.extents.center
            view.extents = Rect(x - width // 2, y - height // 2, width, height)
            return
        window, view.extents = view.window, Rect(0, 0, width, height)
        if holder.parent and holder.parent.extents[2:] == (width, height):
            self._corner = holder.parent.extents.x, holder.parent.extents.y
            return
        # GTK 3 does not tell where a web view is. But it and its window tell their places on the screen.
        own, outer = bus.ask_all([(n.address, methods.extents(methods.SCREEN)) for n in (view, window)])
        if own and outer and bus.ask(view.address, methods.extents(self.origin)) == told:
            x, y = own[0] - told.x, own[1] - told.y
            self._corner = x - outer[0] + window.extents.x, y - outer[1] + window.extents.y
        else:  # it has scrolled meanwhile, or gone
            view.states = 0
            bus.failed.add(view.address)

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        if _is_root(parent):
            (x, y, scale, _), (dx, dy) = parent.projection, self._corner
            node.projection = parent.projection._replace(x=x + dx * scale, y=y + dy * scale)

    def clips(self, node: Node) -> bool:
        return node.number == roles.SCROLL_PANE

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        for node in reversed(nodes):
            if _is_root(node) and _is_undrawn(node, find_ink):
                node.children = []
            elif node.role == "textbox" and any(each.role == "spinbutton" for each in node.descendants()):
                node.role, node.value = "group", None  # a date or a time
            elif node.role in ("text", "tablist") and _only_repeats_children(node):
                node.role, node.name = "group" if node.role == "text" else node.role, ""
            elif node.role in roles.FIELDS:
                _take_value_out_of_name(node)
            elif node.role == "group" and node.has(State.EXPANDABLE) and node.children:
                # A <details> has the state, and its <summary> the name.
                summary = node.children.pop(0)
                node.role, node.name, node.extents = "button", summary.name, summary.extents

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """The page does not know what the window draws over it."""
        stacking = super().stacking(bus, node, point, rivals)
        is_shared = any(rival.toolkit is not self for rival in rivals)
        return Stacking.UNKNOWN if is_shared and stacking is Stacking.ON_TOP else stacking


class Gtk4WithWebKit(Gtk4):
    """Before 4.14 GTK cannot embed a tree, so a page is on the bus with nothing that leads to it."""

    rank = 1

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return super().recognises(signs) and b"/libwebkitgtk-6." in signs.libraries

    def unlisted_children(self, bus: Bus, node: Node, most: int) -> tuple[list[Node], list[Node]]:
        """Give a web view the app's page, if there is only one. Of several, nothing tells which it shows."""
        if node.child_count or not (bus.ask(node.address, methods.NAME) or "").endswith("WebView"):
            return [], []
        names = bus.ask(DAEMON, Method(DAEMON.owner, "ListNames")) or []
        owners = [name for name in names if ".WebProcess-" in name]
        bus.guests |= set(owners)
        listings = bus.ask_all([(Address(owner, _OBJECTS), _INTROSPECT) for owner in owners])
        roots = [
            Address(owner, f"{_OBJECTS}/{name}")
            for owner, listing in zip(owners, listings, strict=True)
            for name in _ROOT_IN_LISTING.findall(listing or "")
        ]
        return [], [Node(roots[0], self, node)] if len(roots) == 1 and all(listings) else []


def _is_root(node: Node) -> bool:
    return bool(node.parent and node.parent.toolkit is not node.toolkit)


def _is_undrawn(root: Node, find_ink: FindInk) -> bool:
    """Return whether none of the page's words is on the screen. A hidden view describes its page as ever."""
    places = [
        node.bounds
        for node in root.descendants()
        if node.role in ("button", "heading", "link", "text") and len(node.name) >= _SURE_TO_HAVE_INK
        if not node.bounds.empty and node.bounds == node.whole
    ]
    return bool(places) and all(find_ink(place, []).empty for place in places)


def _only_repeats_children(node: Node) -> bool:
    """A block's text includes that of the labels and tabs in it, with no mark in their place."""
    inner = "".join(_outermost_names(node))
    return bool(node.own_words) and "".join(node.own_words.split()) == "".join(inner.split())


def _outermost_names(node: Node) -> Iterator[str]:
    for child in node.children:
        if node.number != roles.LABEL:  # whose words are its own, though its field is named after them
            yield from [child.name] if child.name else _outermost_names(child)


def _take_value_out_of_name(field: Node) -> None:
    """A field that is inside its label is named after all of the label, with its own value."""
    label = next((each for each in field.lineage() if each.number == roles.LABEL), None)
    if label and label.own_words and set(label.own_words.split()) <= set(field.name.split()):
        field.name = label.own_words
