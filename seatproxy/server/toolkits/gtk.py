"""GTK 2 and GTK 3, which both describe their widgets through ATK, and what GTK 4 shares with them."""

import itertools
import re

from ...actions import Action, Click, Key
from ...geometry import NOWHERE, Rect
from ...protocol.windows import Place, WindowInfo
from ..widgets.atspi import asking, methods, placing, roles
from ..widgets.atspi.bus import Bus
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from ..writing import reads_from_right
from .base import FindInk, Signs, Stacking, Toolkit, stacking_in_order
from .file_dialog import FileDialog
from .gtk_files import GtkFileDialog

_FAR_OFF = -(1 << 30)  # what is out of view is said to be at the least integer
_TOOLTIP_GAP = 16  # the most between a widget and its tooltip, in logical pixels
_SCROLL_ARROW = 24  # the height of one in a menu
_ARROW = 18  # the side of an expander's arrow
_GTK_3_24_49 = 2417  # in its library's name. The newest that is known to take a quick click in a menu


class Gtk(Toolkit):
    """Every version."""

    times_clicks = True

    tells_clipping = True
    tells_modal_windows = True
    set_text_is_typed = True
    set_lines_are_edits = False  # an app may heed only a text view's "end-user-action"
    expansion_keys = ("plus", "minus")

    def tells_place(self, node: Node) -> bool:
        return node.extents.x > _FAR_OFF

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        return stacking_in_order(node, rivals)

    def keys_to_select_all(self, field: Node) -> list[Action]:
        """Select it without ctrl+a, as an app's own shortcut for that would come before the field's."""
        if field.has(State.MULTI_LINE):
            return [Key("ctrl+End"), Key("ctrl+shift+Home")]
        return [Key("End"), Key("shift+Home")]

    def clickable_part(self, node: Node) -> Rect:
        """Return an expander's arrow, as its bounds also take in its content and a blank."""
        if node.role == "button" and node.has(State.EXPANDABLE):
            side = round(_ARROW * node.projection.scale)
            return node.whole.intersection(node.whole._replace(width=side, height=side))
        part = super().clickable_part(node)
        return part._replace(x=node.whole.right - part.width) if node.is_mirrored else part

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        return GtkFileDialog(window, root)


class Atk(Gtk):
    """GTK 2 and GTK 3."""

    draws_cells = True
    tells_passwords = True
    blocks_in_actions = True
    has_own_socket = True

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        """A cell that is a check box is known by its action, and a mirrored spin button by its text."""
        nameless = [node for node in nodes if node.role == "cell" and not (node.name or node.child_count)]
        for cell, action in asking.each(bus, nameless, methods.action_name(0)):
            cell.set(State.CHECKABLE, action == "toggle")
        spinners = [node for node in nodes if node.role == "spinbutton"]
        may_be_mirrored = spinners and any(reads_from_right(node.name) for node in nodes)
        for node, style in asking.each(bus, spinners if may_be_mirrored else [], methods.TEXT_STYLE):
            node.is_mirrored = (style or {}).get("direction") == "rtl"

    def is_closed(self, node: Node, pairing: Pairing) -> bool:
        """Count a menu as closed while no popup is open, which saves most questions to a large app."""
        is_menu = node.number in (roles.MENU, roles.POPUP_MENU)
        return is_menu and not any(place.is_popup for place in pairing.scene.places)

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Place a menu's items in its popup. They are listed under whatever opens the menu."""
        if node.role not in ("menuitem", "menu") or parent.role not in ("menu", "button"):
            return super().place(pairing, node, parent)
        is_opener = parent.parent and parent.parent.role in ("menu", "menubar", "button")
        if parent.number == roles.MENU and not is_opener:
            return  # the parent is the menu itself, which has been placed
        if (first := parent.children[0]) is not node:
            node.projection, node.clip, node.scrolls = first.projection, first.clip, False
        elif popups := pairing.unclaimed_popups:
            pairing.unclaimed.remove(popups[0])
            node.projection = placing.of_surface(popups[0], pairing.scene.scale, parent.projection.scale)
            node.clip, node.scrolls = popups[0].in_frame, False
        elif parent.role == "menu":  # it is about to open
            node.clip, node.scrolls = NOWHERE, False

    def opening_editor(self, cell: Node) -> list[Action]:
        """Return a second click, which opens the editor. A key would open the row of a read-only cell."""
        table = next(each for each in cell.lineage() if each.role in roles.COLLECTIONS)
        # If the table has lost the focus, the cell was the current one, and the first click has opened it.
        return [Click(*cell.bounds.center)] if table.has(State.FOCUSED) else []


class Gtk2(Atk):
    name = "GAIL"

    def is_enabled(self, node: Node) -> bool:
        return node.has(State.ENABLED)

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """Mark the items of an open menu as showing. The menu or bar above says which one is open."""
        for menu, items in itertools.groupby(nodes, key=lambda node: node.parent):
            if not (menu and menu.role == "menu" and menu.parent and menu.parent.role in ("menu", "menubar")):
                continue
            if bus.ask(menu.parent.address, methods.FIRST_SELECTED) == menu.address:
                for item in items:
                    item.set(State.SHOWING)


class Gtk3(Atk):
    name = "gtk"
    library = b"/libgtk-3."

    dialog_closing_seconds = 0.65  # its file dialog is that slow

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._scrolled_viewports: set[Node] = set()

    @property
    def menu_opening_seconds(self) -> float:
        versions = re.findall(rb"/libgtk-3\.so\.0\.(\d+)", self.signs.libraries)
        return 0.55 if max(map(int, versions), default=0) > _GTK_3_24_49 else 0

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """Mark a scrolled viewport as showing. GTK gives it its content's place, and so calls it hidden."""
        unseen = [
            node
            for node in nodes
            if node.has(State.VISIBLE) and not node.showing
            if node.parent and node.parent.number == roles.SCROLL_PANE and node.parent.showing
        ]
        for node, number in asking.each(bus, unseen, methods.ROLE):
            if number == roles.VIEWPORT:
                node.set(State.SHOWING)
                self._scrolled_viewports.add(node)

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        for node in self._scrolled_viewports.intersection(nodes):
            assert node.parent
            node.extents = node.extents._replace(x=node.parent.extents.x, y=node.parent.extents.y)
        for node in nodes:
            if _may_be_popover(node) and node.has(State.MODAL):  # a click elsewhere closes it
                node.role = "menu"
                node.set(State.MODAL, False)

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Place a popover in its subsurface, from whose corner it is measured on Wayland."""
        if _may_be_popover(node):
            pairing.claim_float(node)
        else:
            super().place(pairing, node, parent)

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        """Keep the items of a menu that is cut short from under the scroll arrows at its ends."""
        for menu in nodes:
            items = [each for each in menu.children if each.role in ("menuitem", "menu") and each.is_in_popup]
            if not (items and (place := items[0].projection.place)):
                continue
            view, arrow = place.in_frame, round(_SCROLL_ARROW * items[0].projection.scale)
            between = view._replace(y=view.y + arrow, height=view.height - 2 * arrow)
            boxes = [each.whole for each in items if not each.whole.empty]
            if any(box.y < view.y or box.bottom > view.bottom for box in boxes):
                for item in items:
                    item.clip = item.clip.intersection(between)

    def is_overlay(self, node: Node) -> bool:
        return node.role == "menu" and node.number == roles.PANEL

    def unlisted_tooltip(self, bus: Bus, nodes: list[Node], place: Place) -> Node | None:
        """A tooltip is not described. But it is centred on its widget, whose description has its words."""
        area, reach = place.in_frame, round(_TOOLTIP_GAP * nodes[0].projection.scale)
        beside = [
            node
            for node in nodes
            if node.parent and not node.bounds.grown(reach).intersection(area).empty
            if abs(node.whole.center[0] - area.center[0]) <= 2 and node.bounds.intersection(area).empty
        ]
        words = {text for _, text in asking.each(bus, beside, methods.DESCRIPTION) if text}
        name = words.pop() if len(words) == 1 else ""
        window = nodes[0]
        tooltip = Node(window.address, self, role="tooltip", states=window.states, name=name, slot="tooltip")
        tooltip.told_extents = window.told_extents
        tooltip.set(State.ACTIVE, False)
        tooltip.extents, tooltip.clip, tooltip.projection = area, area, placing.Projection(0, 0, 1, place)
        return tooltip

    def may_have_children(self, node: Node) -> bool:
        return not (node.name and node.number == roles.PUSH_BUTTON)


def _may_be_popover(node: Node) -> bool:
    """Return whether it is a panel directly inside a window, which is how a popover is listed."""
    return node.number == roles.PANEL and bool(node.parent and not node.parent.parent)
