"""Flutter. The window round its view is GTK's, and its own dialogs and menus are drawn inside the view."""

from ...geometry import NOWHERE, Rect
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import Bus
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Gap, Node
from .base import FindInk, Signs, Stacking, Toolkit

_CONTROLS = {"button", "link", *roles.FIELDS, *roles.TOGGLES}
# Each is named for the way that the content would move.
_TO_EARLIER, _TO_LATER = {"ScrollDown", "ScrollRight"}, {"ScrollUp", "ScrollLeft"}


class Flutter(Toolkit):
    library = b"/libflutter_linux_gtk.so"
    rank = 1

    times_clicks = True

    names_are_labels = True
    tells_passwords = True
    holds_children_in = False  # a menu's items are listed under whatever opens it
    sets_text = False  # the app is not told of text that is set
    alters_typed_lines = False

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._drawn: dict[Node, Rect] = {}
        """The box round what each check box and switch draws."""

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return signs.is_embedded and super().recognises(signs)

    def is_showing(self, node: Node) -> bool:
        """Its `SHOWING` means only that the widget is no password field."""
        return node.has(State.VISIBLE)

    def is_enabled(self, node: Node) -> bool:
        return node.has(State.SENSITIVE) or node.role not in _CONTROLS

    def may_be_there(self, node: Node) -> bool:
        """What is hidden is not listed, so a widget that does not show is only out of view."""
        return True

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        for node in nodes:
            if node.address not in bus.failed:  # a password field that is out of view may have no state
                node.set(State.SHOWING)

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        for node in nodes:
            if node.number == roles.TOGGLE:
                node.role = "switch"
            elif node.role == "group" and node.name and not node.child_count:
                is_tapped = node.has(State.FOCUSABLE) and node.has(State.SENSITIVE)
                node.role = "listitem" if is_tapped else "text"
            elif node.role == "textbox" and node.child_count and node.has(State.READ_ONLY):
                node.role = "combobox"  # its children are its arrows
        self._mark_lists(bus, [node for node in nodes if node.role == "group" and node.child_count])

    def _mark_lists(self, bus: Bus, groups: list[Node]) -> None:
        """A list may build only the rows near those in view. Its actions tell which ways it can scroll."""
        for node, count in asking.each(bus, groups, methods.ACTION_COUNT):
            actions = set(bus.ask_all([(node.address, methods.action_name(n)) for n in range(count or 0)]))
            before, after = bool(actions & _TO_EARLIER), bool(actions & _TO_LATER)
            if before or after:
                node.role = "list"
                node.gap = Gap("cut: more may be out of view. Scroll to reach it", None, True, before, after)

    def is_field(self, node: Node) -> bool:
        return node.role in ("textbox", "combobox")

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """A drop-down's choice is its text, which has been read."""

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        for node in nodes:
            if node.role in roles.TOGGLES and node.bounds == node.whole:
                self._drawn[node] = find_ink(node.bounds, [])

    def clickable_part(self, node: Node) -> Rect:
        """A check box may be given the whole width of its row, though only what is drawn takes a click."""
        drawn = self._drawn.get(node, NOWHERE)
        return super().clickable_part(node) if drawn.empty else drawn

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """Its bounds leave out any scaling or turning, and it has no hit test. So a name must be seen.

        What a click does to a field or a check box is read back, which is proof enough.
        """
        has_drawn_name = node.name and node.role in ("button", "link", "listitem", "text")
        return Stacking.UNKNOWN if has_drawn_name or rivals else Stacking.ON_TOP
