"""GTK 4 and libadwaita.

GTK 4.8 does not say whether a widget is drawn. A page that has given way to another, or a row that has
scrolled away, keeps the extents it last had. But it no longer claims to contain its own centre.
"""

import itertools
import math
import re
from collections.abc import Iterator

from ...geometry import NOWHERE, Rect
from ...protocol.windows import Place, WindowInfo
from ..widgets.atspi import asking, inventory, methods, placing, roles
from ..widgets.atspi.bus import Address, Bus
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Gap, Node
from ..widgets.atspi.pairing import Pairing
from .base import FindInk, Signs
from .file_dialog import FileDialog
from .gtk import Gtk
from .gtk_files import Gtk4FileDialog

_MOST_PAGES = 32
_MOST_PADDING = 12
_BORDER = 1  # by which a row may reach past a list that shows it whole
_CLASS_NAME = re.compile(r"(Gtk|Adw)[A-Z]\w+")  # the name of a widget that has none
_ONLY_IN_A_FILE_DIALOG = ("GtkFileChooserWidget", "Other Locations")
_BULLETS = set("●•∙*✱·⁕")


class Gtk4(Gtk):
    name = "GTK"
    library = b"/libgtk-4."

    bounds_error = 18  # it leaves out a widget's padding, or shifts it by its containers'
    press_seconds = 0.25
    needs_frame_per_notch = True  # seen in the list views of 4.8
    wheel_rest_seconds = 0.05  # then the glow at a list's end begins to fade

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._revealers: dict[Node, Address] = {}
        """For the header of each expander row that does not tell its state, what holds its other rows."""

    @property
    def describes_windows_late(self) -> bool:
        return True

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        return Gtk4FileDialog(window, root)

    def is_showing(self, node: Node) -> bool:
        return True

    def prefetch(self, bus: Bus, nodes: list[Node]) -> None:
        """It is slow to answer a call, but tells in one of all the widgets that it has been asked for.

        That costs it about as much for each widget as a single call does.
        """
        known = bus.prefetched
        unknown = [node for node in nodes if (node.address, methods.STATE) not in known]
        if len(unknown) * inventory.ANSWERS_PER_WIDGET > max(len(known) // inventory.ANSWERS_PER_WIDGET, 50):
            inventory.prefetch(bus, inventory.read(bus, unknown[0].address.owner))

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        """Disable what is in a disabled container, and take the extents from what is not drawn."""
        families: dict[Node, list[Node]] = {}
        for node in nodes:
            if node.parent and not node.parent.enabled:
                node.set(State.SENSITIVE, False)
            if node.parent and not node.extents.empty and not _may_be_popover(node, node.parent):
                families.setdefault(node.parent, []).append(node)
        groups = [group for family in families.values() for group in _rivals(family)]
        drawn = _drawn(bus, [node for group in groups for node in group])
        for group in groups:
            if not drawn.isdisjoint(group):
                for node in set(group) - drawn:
                    node.extents = NOWHERE
        # The page on show may have no width, and so overlap no other. What is in it is drawn all the same.
        beside_thin = {node.parent for node in nodes if _is_thin(node)}
        doubted = [parent for parent in families if parent in beside_thin or _is_thin(parent)]
        drawn = _drawn(bus, [node for each in doubted for node in (each, *families[each])])
        for parent in (each for each in doubted if each in drawn or _is_thin(each)):
            for node in set(families[parent]) - drawn:
                node.extents = NOWHERE

    def is_laid_out(self, node: Node) -> bool:
        return not node.extents.empty or node.role == "tab" or _is_thin(node)

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        for node in nodes:
            if node.name == "GtkTooltipWindow":
                node.role = "tooltip"
            if node.name in _ONLY_IN_A_FILE_DIALOG:
                node.window.number = roles.FILE_CHOOSER
            if _CLASS_NAME.fullmatch(node.name):
                node.name = ""
            # A named button's one child is its label, which would double the cost of a window of buttons.
            is_plain = not _is_said_twice(node.name) and "_" not in node.name
            has_own_label = node.role == "button" and node.name and is_plain
            if has_own_label and node.child_count == 1 and not node.has(State.EXPANDED):
                node.child_count = 0

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        if node.role == "tooltip":
            _place_tooltip(pairing, node)
        elif node.role == "group":
            pairing.claim_popup(node)
        elif node.role != "menu" or parent.role != "menuitem":
            super().place(pairing, node, parent)
        elif not pairing.claim_popup(node):
            _place_submenu(pairing, node)

    def fit(self, node: Node, place: Place, scale: float) -> placing.Projection | None:
        """A popover's extents leave out the padding on top of a drop-down list."""
        x, y, width, height = node.extents
        padding = place.surface_size[1] - height
        if (exact := super().fit(node, place, scale)) or not (
            place.is_popup and 0 < padding <= _MOST_PADDING
        ):
            return exact
        return placing.exact(Rect(x, y - padding, width, height + padding), place, scale)

    def read_values(self, bus: Bus, fields: list[Node], limit: int) -> None:
        """An entry that draws bullets passes for an ordinary one, and would give its text away."""
        entries = [n for n in asking.offering(bus, fields, methods.HAS_TEXT) if not n.has(State.MULTI_LINE)]
        for node, first in asking.each(bus, entries, methods.FIRST_CHARACTER_DRAWN):
            if first and first[0] in _BULLETS:
                node.is_password, node.value = True, None
        super().read_values(bus, fields, limit)

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """The box shows its choice in a widget of its own, which `tidy` reads."""

    def read_more_text(self, bus: Bus, nodes: list[Node], limit: int) -> None:
        """In 4.24 neither a menu's item nor its label has a name, but the label has its text."""
        nameless = [node for node in nodes if node.role == "menuitem" and not node.name]
        asking.name_after_labels(bus, nameless, methods.text_up_to(-1))
        for node in nodes:
            if node.role in roles.FIELDS and _CLASS_NAME.fullmatch(node.name):
                node.name = ""

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        for node in nodes:
            if node.role not in roles.ITEMS and not node.gap:
                node.gap = _rows_out_of_view(node)
            if parts := _parts_of_expander(node):
                header, revealer = parts
                header.set(State.EXPANDABLE)
                header.set(State.EXPANDED, not revealer.extents.empty)
                self._revealers[header] = revealer.address

    def read_states(self, bus: Bus, node: Node) -> None:
        super().read_states(bus, node)
        if revealer := self._revealers.get(node):
            extents = bus.ask(revealer, methods.extents(self.origin))
            node.set(State.EXPANDABLE)
            node.set(State.EXPANDED, bool(extents and not Rect(*extents).empty))

    def hides_focus(self, node: Node) -> bool:
        """Adwaita 1.2 does not tell that an entry row has the focus."""
        return node.role == "textbox" and bool(node.parent and node.parent.role in roles.COLLECTIONS)

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        labels = [each.name for each in children if each.role in ("text", "cell") and each.name]
        content = " ".join(dict.fromkeys(labels))
        is_tab_of_notebook = content and (node.role, node.name) == ("tab", "Tab")
        is_content = content and _without_mnemonic(node.name) in (content, f"{content} {content}")
        is_content = is_content or node.name == f"{content} {content}"
        if (node.role in roles.NAMED_BY_CONTENT and (is_content or is_tab_of_notebook)) or (
            node.role == "tooltip" and not node.name
        ):
            node.name = content
        if node.role == "button" and node.has(State.EXPANDED) and children and node.name in ("", content):
            node.name = children[0].name  # an expander keeps its name when it shows what it holds
        if node.role == "combobox" and node.value is None:
            node.value = _shown_choice(children)
        return children


def _rows_out_of_view(holder: Node) -> Gap | None:
    """A list view describes only the rows in view. The others have no extents, or a row meets its end."""
    if not (rows := [child.extents for child in holder.children if child.role in roles.ITEMS]):
        return None
    is_list, first, last, view = holder.role in roles.COLLECTIONS, rows[0], rows[-1], holder.extents
    before = first.empty or (is_list and first.y < view.y - _BORDER)
    after = last.empty or (is_list and last.bottom > view.bottom + _BORDER)
    # Newer versions call the others hidden, and the last row may end just where the view does.
    is_view = bool(holder.parent and holder.parent.number == roles.SCROLL_PANE)
    is_full = is_view and last.bottom + _MOST_PADDING >= view.bottom
    if is_full and holder.child_count > len(holder.children):
        before = after = True
    if not (before or after or any(row.empty for row in rows)):
        return None
    note = "cut: more rows are out of view. Scroll to reach them"
    return Gap(note, None, True, before or not after, after or not before, is_made_in_view=True)


def _parts_of_expander(row: Node) -> tuple[Node, Node] | None:
    """Return the header and the revealer of an expander row of Adwaita 1.2, which tells no state.

    It is a box of two: a list whose one row is the header, and a revealer just below that.
    """
    if row.role != "listitem" or len(row.children) != 1 or len(parts := row.children[0].children) != 2:
        return None
    top, revealer = parts
    is_below = revealer.role == "group" and revealer.told_extents.y >= top.told_extents.bottom
    if not (is_below and top.role == "list" and len(top.children) == 1):
        return None
    return None if top.children[0].has(State.EXPANDABLE) else (top.children[0], revealer)


def _place_tooltip(pairing: Pairing, tooltip: Node) -> None:
    """A tooltip is listed in its window, and measured from its own popup."""
    if pairing.claim_popup(tooltip):
        return
    if place := next((each for each in pairing.unclaimed_popups if not each.is_menu), None):
        scale = tooltip.projection.scale
        pairing.claim(tooltip, place)
        tooltip.projection = placing.of_surface(place, pairing.scene.scale, scale)
    else:
        tooltip.clip, tooltip.scrolls = NOWHERE, False


def _without_mnemonic(name: str) -> str:
    return name.replace("_", "", 1)


def _is_said_twice(name: str) -> bool:
    half = name[: len(name) // 2]
    return name == f"{half} {half}"


def _shown_choice(parts: list[Node]) -> str | None:
    """A drop-down's button is named after the choice, and Adwaita shows it as a list of one."""
    for part in parts:
        if part.role == "list" and len(part.children) == 1 and not part.is_in_popup:
            return part.children[0].name
    return next((part.name for part in parts if part.role == "button" and part.name), None)


def _place_submenu(pairing: Pairing, menu: Node) -> None:
    """4.8 gives a submenu a size that is not its popup's, so it is placed by its corner."""
    if menu.extents.empty or not (popups := pairing.unclaimed_popups):  # it is about to open
        menu.clip, menu.scrolls = NOWHERE, False
        return
    pairing.claim(menu, popups[0])
    (x, y, _, _), scale = popups[0].in_frame, menu.projection.scale
    menu.projection = menu.projection._replace(x=x - menu.extents.x * scale, y=y - menu.extents.y * scale)


def _may_be_popover(node: Node, parent: Node) -> bool:
    """Return whether its extents may say nothing of where it is.

    A widget of the app's own class has a popover's role. One that is centred in its parent is a page.
    """
    is_centred = math.dist(node.extents.center, parent.extents.center) <= 2
    return node.number == roles.MENU or (node.number == roles.FILLER and not is_centred)


def _is_thin(node: Node) -> bool:
    """Return whether it is a container with a height and no width, in the middle of its parent."""
    is_centred = node.parent and abs(node.extents.x - node.parent.extents.center[0]) <= 1
    return bool(is_centred and node.role == "group" and node.extents.width == 0 < node.extents.height)


def _drawn(bus: Bus, nodes: list[Node]) -> set[Node]:
    """Return those that claim to contain their own centre."""
    asked = list(dict.fromkeys(nodes))
    hits = bus.ask_all([(n.address, methods.contains(*n.extents.center, methods.WINDOW)) for n in asked])
    return {node for node, hit in zip(asked, hits, strict=True) if hit}


def _rivals(family: list[Node]) -> Iterator[list[Node]]:
    """Yield sets of siblings of which some may not be drawn."""
    if family[0].role in roles.ITEMS:
        yield family
    elif len(family) <= _MOST_PAGES:
        for one, other in itertools.combinations(family, 2):
            if not one.extents.intersection(other.extents).empty:
                yield [one, other]
