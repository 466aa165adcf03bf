"""Chromium, Chrome and Electron."""

import itertools
import struct

from ..widgets.atspi import asking, inventory, methods
from ..widgets.atspi.bus import Address, Bus
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from ..widgets.atspi.placing import Projection
from .base import FindInk, Signs
from .browser import Browser

_MOST_ROWS = 20  # that the list of a <select> shows at once
_LONG_LIST = 300
_BORDERS = 4  # of that list, above and below together


class Chromium(Browser):
    name = "Chromium"
    library = b"/resources.pak"

    lag_seconds = 0.65  # it sends the places of what has moved twice a second
    hit_test_seconds = 0.15  # it answers with a guess, and asks the page for the next time, unannounced
    has_own_socket = True
    can_be_read_in_part = True

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._unplaced: set[Node] = set()
        """The options that deny that they show, and have not been found in a popup."""

    def prefetch_children(self, bus: Bus, holder: Address, count: int) -> None:
        """Take a long list from the inventory, as Chromium counts from the start again for each child.

        The inventory has only the page that was open when the app's own socket was first asked for.
        """
        if (
            count > _LONG_LIST
            and holder.owner in bus.shortcuts
            and (holder, methods.CHILDREN) not in bus.prefetched
        ):
            inventory.prefetch(bus, items := inventory.read(bus, holder.owner))
            inventory.prefetch_children(bus, items)

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """Correct the options of an open <select>.

        Those outside the page deny that they show. All stay disabled if the <select> once was.
        """
        for menu, group in itertools.groupby(filter(_is_open_option, nodes), key=lambda node: node.parent):
            assert menu
            options = list(group)
            is_stale = not any(option.enabled for option in options)
            for option in options:
                option.set(State.SENSITIVE, option.enabled or is_stale)
                if not option.showing and (menu.child_count <= _MOST_ROWS or option.has(State.FOCUSED)):
                    option.set(State.SHOWING)
                    self._unplaced.add(option)

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """A list that does not scroll fills its popup, wherever the compositor has put that."""
        super().place(pairing, node, parent)
        popups = [place for place in pairing.scene.places if place.is_popup]
        if not (popups and _is_open_option(node)):
            return
        popup, first = popups[0].in_frame, parent.projection.to_frame(parent.children[0].extents)
        spare = popup.height - parent.child_count * first.height
        if 0 <= spare <= _BORDERS * pairing.scene.scale:
            x, y, scale, _ = parent.projection
            dx = 0 if popup.x <= first.x and first.right <= popup.right else popup.x - first.x
            node.projection = Projection(x + dx, y + popup.y + spare // 2 - first.y, scale, popups[0])
            node.clip = popup
            self._unplaced.discard(node)

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        """The current option is kept, since the keys find the others from it."""
        for option in self._unplaced:
            if option.parent and option in option.parent.children and not option.has(State.FOCUSED):
                option.parent.children.remove(option)

    def read_values(self, bus: Bus, fields: list[Node], limit: int) -> None:
        """Read the fields, and correct dates and numbers, whose text may be missing or old."""
        super().read_values(bus, fields, limit)
        spinners = [node for node in fields if node.role == "spinbutton"]
        for node, attributes in asking.each(bus, spinners, methods.ATTRIBUTES):
            if attributes and attributes.get("text-input-type") == "number":
                node.value = attributes.get("valuetext", "")
            elif attributes and not node.editable:
                node.value = attributes.get("valuetext", node.value)

    def ask_for_places(self, bus: Bus, node: Node) -> float:
        """A page sends its places along with the answer to a hit test."""
        if not (page := next((each for each in node.lineage() if each.role == "document"), None)):
            return 0  # the browser's own widgets are never late
        bus.ask(page.address, methods.child_at_point(*node.extents.center, self.origin))
        return self.hit_test_seconds

    def may_hide_words(self, node: Node) -> bool:
        """It gives the words in a named element as children of it."""
        return not node.name

    def exact_number(self, number: float) -> float:
        """Return the shortest number that is the same in single precision, in which Chromium keeps it."""
        kept = struct.pack("f", number)
        shortened = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        return next(
            (each for each in shortened if abs(each) < 1e38 and struct.pack("f", each) == kept), number
        )


def _is_open_option(node: Node) -> bool:
    box = node.parent.parent if node.parent and node.parent.role == "menu" else None
    return bool(node.states and box and box.role == "combobox" and box.has(State.EXPANDED))
