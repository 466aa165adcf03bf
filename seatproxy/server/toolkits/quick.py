"""Qt Quick, and so Kirigami.

Its dialogs and menus are drawn inside the window. Its lists and most other items that scroll are not in the
tree, and what they hide still claims to show. quick_lists.py finds those lists.
"""

import functools
import re

from ...geometry import Rect
from ...protocol.windows import WindowInfo
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import Address, Bus, Method
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from .base import FindInk, Signs, Stacking
from .file_dialog import FileDialog
from .qt import Qt
from .qt_files import QuickFileDialog
from .quick_lists import Lists

_MNEMONIC = re.compile(r"&(&|(?=\w))")
_WITH_MNEMONIC = ("menu", "menuitem", "button", "tab", *roles.TOGGLES)
_ROOT = "/org/a11y/atspi/accessible/root"
_VERSION = Method("org.freedesktop.DBus.Properties", "Get", "ss", ("org.a11y.atspi.Application", "Version"))
_TELLS_MORE = [6, 12]  # the oldest version that is known to tell what is modal
_SHEET_HEADER = 80  # the most that a sheet's title lies above its content, in logical pixels
_MOST_CHARACTERS_OF_ROW = 1000

_CONTROLS = {"button", "menuitem", "tab", *roles.FIELDS, *roles.TOGGLES}


class Quick(Qt):
    rank = Qt.rank + 1

    draws_cells = False
    tells_clipping = False
    any_item_holds_popups = True  # which have windows of their own since Qt 6.8
    wheel_gains_speed = True
    can_be_read_in_part = False  # its lists and dialogs are told from the items beside them

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._scroll_views: set[Node] = set()
        self._text_delegates: set[Node] = set()
        self._doubtful_rows: set[Node] = set()
        self._calls_all_enabled = bool(
            re.search(rb"/libQt(5Quick\.|6Quick\.so\.6\.[0-6]\.)", signs.libraries)
        )

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return super().recognises(signs) and bool(re.search(rb"/libQt\dQuick\.", signs.libraries))

    def may_be_there(self, node: Node) -> bool:
        """Keep every item. One outside the window is called invisible, and a hidden one is not listed."""
        return bool(node.parent) or super().may_be_there(node)

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        """Give a window of Qt Widgets that toolkit. Only such a window has actions."""
        may_embed = re.search(rb"/libQt\dQuickWidgets\.", self.signs.libraries)
        for window in asking.offering(bus, [node for node in nodes if not node.parent], methods.HAS_ACTION):
            window.toolkit = (_WidgetsAroundQuick if may_embed else Qt)(self.signs)

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        # A ScrollView is a panel with two scroll bars, which it lists even while they are hidden.
        holders = [node.parent for node in nodes if node.role == "scrollbar" and node.parent]
        self._scroll_views.update(n for n in holders if n.number == roles.PANEL and holders.count(n) == 2)
        for node in nodes:
            is_inside = not node.extents.intersection(node.window.extents).empty
            if not node.has(State.VISIBLE) and (is_inside or node.extents.empty):
                node.states = 0
                continue
            node.set(State.VISIBLE)
            node.set(State.SHOWING)
            if node.parent:
                _correct_role(node, node.parent)
            node.may_be_disabled = self._calls_all_enabled and node.enabled and node.role in _CONTROLS

    def is_selected(self, node: Node) -> bool:
        return node.has(State.CHECKED) if node.role == "tab" else node.has(State.SELECTED)

    def may_have_children(self, node: Node) -> bool:
        return True

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        """Qt 5.15 and 6.4 leave in the "&" that marks a mnemonic."""
        for node in nodes:
            if node.role in _WITH_MNEMONIC and node.name.count("&") == 1 + 2 * node.name.count("&&"):
                node.name = _MNEMONIC.sub(r"\1", node.name)

    def clips(self, node: Node) -> bool:
        return node in self._scroll_views or node.role in roles.COLLECTIONS

    def read_values(self, bus: Bus, fields: list[Node], limit: int) -> None:
        """A spin box has a number and no text."""
        super().read_values(bus, fields, limit)
        spinners = [node for node in fields if node.role == "spinbutton"]
        for node, number in asking.each(bus, spinners, methods.NUMBER):
            node.value = node.value if number is None else f"{number:.15g}"

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """The box holds a field with its current text, which `tidy` reads."""

    def read_more_text(self, bus: Bus, nodes: list[Node], limit: int) -> None:
        """6.12 describes a plain Text that is a row of a list, as a label with text and no name."""
        nameless = [node for node in nodes if node.role == "text" and not node.name]
        for node, text in asking.texts(bus, nameless, _MOST_CHARACTERS_OF_ROW):
            node.name = text
            self._text_delegates.add(node)

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        for node in nodes:
            if node in self._scroll_views:
                _clip_at_scroll_bar(node)
            if node.role == "tablist" and not any(each.role == "tab" for each in node.children):
                node.role = "group"  # the buttons of a dialog
            elif node.parent and node.role == "dialog" and _is_drop_down(node):
                node.role = "menu"
            if node.role == "menu" and self.is_overlay(node):
                self._scroll_views.add(node)
            if b"/libKF5Kirigami2." in self.signs.libraries:
                _gather_sheet(node, self._scroll_views)
        version = bus.ask(Address(nodes[0].address.owner, _ROOT), _VERSION) or ""
        is_new = [int(each) for each in re.findall(r"\d+", version)] >= _TELLS_MORE
        self.tells_modality = is_new
        lists = Lists(find_ink, self._scroll_views, self._text_delegates)
        lists.gather(nodes)
        self._doubtful_rows = lists.doubtful

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        if node.role == "combobox" and node.value is None:
            node.value = next((each.value for each in children if each.role == "textbox"), None)
        if node.role == "spinbutton" or (node.role == "combobox" and not node.editable):
            return [each for each in children if each.role != "textbox"]  # which only draws its value
        return children

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """Trust only a popup to be on top. Anything else may be clipped by what is not in the tree."""
        own = self._overlay_of(node)
        in_popups = [each for each in rivals if self._overlay_of(each) not in (None, own)]
        if super().stacking(bus, node, point, in_popups) is Stacking.COVERED or (in_popups and not own):
            return Stacking.COVERED
        is_contested = any(self._overlay_of(each) is own for each in rivals)
        is_doubtful = not self._doubtful_rows.isdisjoint(node.lineage())
        return Stacking.UNKNOWN if is_contested or is_doubtful else Stacking.ON_TOP

    def is_overlay(self, node: Node) -> bool:
        is_in_bar = node.parent and node.parent.role == "menubar"
        return node.role in ("dialog", "menu") and not is_in_bar

    def clickable_part(self, node: Node) -> Rect:
        """A spin box has its text in the middle, and may have a button at either end."""
        return node.whole if node.role == "spinbutton" else super().clickable_part(node)

    def takes_only_steps(self, spinner: Node) -> bool:
        return not spinner.editable

    def _overlay_of(self, node: Node) -> Node | None:
        return next((each for each in node.lineage() if each.parent and self.is_overlay(each)), None)

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        return QuickFileDialog(window, root)


class _WidgetsAroundQuick(Qt):
    """A window of Qt Widgets that may show Qt Quick's items in a QQuickWidget."""

    can_be_read_in_part = False

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self._quick = Quick(signs)

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return False

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        """Give the items their toolkit. Unlike a widget, the topmost of them name no parent."""
        super().after_roles(bus, nodes)
        inside = [node for node in nodes if node.parent and node.parent.number == roles.FILLER]
        for node, answer in asking.each(bus, inside, methods.PARENT):
            if answer and not methods.address_in(answer):
                node.toolkit = self._quick


def _correct_role(node: Node, parent: Node) -> None:
    if node.role == "menubar" and parent.role == "menubar":
        node.role = "menu"
    elif node.role == "tab" and parent.role != "tablist":
        node.role = "group"  # a page
    elif node.role == "tab":
        node.set(State.SELECTED, node.has(State.CHECKED))


def _clip_at_scroll_bar(view: Node) -> None:
    """The bar along the bottom lies over the content, and takes clicks even while it is faded out."""
    for bar in (child.whole for child in view.children if child.role == "scrollbar"):
        for node in view.descendants() if bar.width > bar.height else ():
            node.clip = node.clip.intersection(view.whole._replace(height=bar.y - view.whole.y))


def _is_drop_down(popup: Node) -> bool:
    """Every popup is called a dialog. A drawer may hold only rows too, but it lies along a window's edge."""
    kinds = {each.role for each in popup.children} - {"scrollbar", "group"}
    own, window = popup.extents.corners, popup.window.extents.corners
    is_drawer = sum(abs(one - other) <= 1 for one, other in zip(own, window, strict=True)) >= 3
    return not popup.name and not is_drawer and bool(kinds) and kinds <= {"menuitem", "listitem"}


def _gather_sheet(holder: Node, scroll_views: set[Node]) -> None:
    """Make a dialog of a Kirigami 2 sheet. That is only a ScrollView and a title, laid over a page."""
    children = holder.children
    for index, view in enumerate(children):
        pages = (each for each in children[:index] if each.role == "group" and each.children)
        if view in scroll_views and any(page.extents.contains(*view.extents.center) for page in pages):
            x, y, width, _ = view.extents
            header, start = Rect(x, y - _SHEET_HEADER, width, _SHEET_HEADER).grown(2), index
            while start and header.intersection(children[start - 1].extents) == children[start - 1].extents:
                start -= 1
            parts = children[start:]
            sheet = Node(view.address, view.toolkit, holder, role="dialog", states=view.states, slot="sheet")
            sheet.name = next((each.name for each in children[start:index] if each.role == "text"), "")
            sheet.extents = functools.reduce(
                Rect.union, (each.extents for each in children[start : index + 1])
            )
            sheet.told_extents, sheet.projection, sheet.clip = view.told_extents, view.projection, view.clip
            sheet.children, holder.children = parts, [*children[:start], sheet]
            for part in parts:
                part.parent = sheet
            return
