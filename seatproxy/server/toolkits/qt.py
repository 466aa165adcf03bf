"""Qt 5 and Qt 6, with Qt Widgets."""

import functools
import html
import re
from collections.abc import Iterable, Iterator, Sequence

from ...actions import Action, Drag, Key
from ...errors import Error
from ...geometry import Rect
from ...protocol.windows import Place, WindowInfo
from ..widgets.atspi import asking, methods, placing, roles
from ..widgets.atspi.bus import Address, Bus
from ..widgets.atspi.grid import MOST_COLUMNS, Grid
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from .base import Stacking, Toolkit, stacking_in_order
from .file_dialog import FileDialog
from .qt_files import KdeFileDialog, QtFileDialog

_FIRST_NUMBER, _BLOCK, _MOST_BLOCKS = 1 << 31, 512, 40
_LIST = 31  # the number of the role
_MOST_MARGIN = 12
_CHECK_BOX = 18  # the width of an item's box, with its margins
_BAR, _BAR_WITH_FRAME = 14, 16  # the width of a scroll bar, which is also the length of each of its arrows
_MOST_JUMPS = 4
_MOST_OPTIONS = 5000  # of a combo box, that its name is looked for among
_FIRST_ROWS = 3
_OPEN_POPUPS = ("button", "combobox", "menuitem")
_RICH_TEXT = re.compile(r"[^<\n]*<(!doctype|html|qt|p|b|i|br|div|span|nobr|table)\b", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:(?P<block>p|br|div|li|td)\b)?[^<>]*>")


class Qt(Toolkit):
    name = "Qt"
    library = b"/libQt"
    rank = 2

    times_clicks = True
    takes_committed_text = False  # it queues keys, which the text would overtake. It takes any key
    tells_refused_drops = False  # it reports a refusal unless the app accepts in so many words

    origin = methods.SCREEN
    draws_cells = True
    hides_empty_boxes = True
    remakes_cells = True
    tells_passwords = True
    calls_current_item_focused = True
    tells_clipping = True
    expansion_keys = ("plus", "minus")
    press_seconds = 0.12
    can_be_read_in_part = True
    any_item_holds_popups = False

    @property
    def crashes_on_empty_paste(self) -> bool:
        return b"/libQt6Widgets.so.6.4." in self.signs.libraries  # its text areas do

    @property
    def crashes_on_frame_while_closing(self) -> bool:
        """One thread deletes the window while another handles its callback. Qt 6.8 has a lock for that."""
        return bool(re.search(rb"/libQt6WaylandClient\.so\.6\.[0-7]\.", self.signs.libraries))

    @property
    def describes_windows_late(self) -> bool:
        return True

    def is_selected(self, node: Node) -> bool:
        """Count a focused tab as selected too, which is how Qt 5 marks the current one."""
        return node.has(State.SELECTED) or (node.role == "tab" and node.has(State.FOCUSED))

    def may_be_there(self, node: Node) -> bool:
        """Keep every row of a list, as Qt calls those out of view invisible."""
        return super().may_be_there(node) or bool(node.parent and node.parent.role in roles.COLLECTIONS)

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        for node in nodes:
            if not node.parent:
                continue
            if not _is_there(node, node.parent):
                node.states = 0
            elif node.role in roles.ITEMS:
                node.set(State.VISIBLE)
                node.set(State.SHOWING)
            elif node.role in ("window", "dialog") and not self.is_overlay(node):
                node.role = "group"  # a dock, or a dialog that serves as a panel
            elif node.role == "tab" and node.has(State.FOCUSED):
                node.set(State.SELECTED)
                node.set(State.FOCUSED, node.parent.has(State.FOCUSED))

    def may_have_children(self, node: Node) -> bool:
        is_named_button = node.name and node.number == roles.PUSH_BUTTON
        return not (is_named_button or node.role in (*roles.ITEMS, *roles.HEADERS))

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Take no panel or list for a popup of its size. A widget lists only the popups that it opens."""
        if self.any_item_holds_popups or node.role == "menu" or parent.role in _OPEN_POPUPS:
            super().place(pairing, node, parent)

    def fit(self, node: Node, place: Place, scale: float) -> placing.Projection | None:
        """Fit a combo box's list into the middle of its popup, which has a margin and perhaps arrows."""
        if not (node.parent and node.parent.role == "combobox"):
            return super().fit(node, place, scale)
        (x, y, width, height), outer = node.extents, place.in_frame
        side, top = (outer.width - width * scale) / 2, (outer.height - height * scale) / 2
        if not (0 <= side <= _MOST_MARGIN * scale and 0 <= top <= 2 * _MOST_MARGIN * scale):
            return None
        return placing.Projection(outer.x + side - x * scale, outer.y + top - y * scale, scale, place)

    def clips(self, node: Node) -> bool:
        return node.number == roles.FILLER or super().clips(node)

    def grid(self, bus: Bus, table: Node) -> Grid:
        return _QtGrid(bus, table)

    def unlisted_popups(self, bus: Bus, nodes: list[Node]) -> Iterator[list[Node]]:
        """No parent lists a context menu, or a list of completions.

        But Qt numbers its objects as it makes them. It makes new ones each time a tree view is read, so the
        search goes inwards from both ends.
        """
        owner, folder = nodes[0].address.owner, nodes[0].address.path.rpartition("/")[0]
        listed = {node.address for node in nodes}
        numbers = [int(last) for _, path in listed if (last := path.rpartition("/")[2]).isdigit()]
        newest = max(((number - _FIRST_NUMBER) // _BLOCK for number in numbers), default=0)

        def roles_in(block: int) -> dict[Address, int]:
            start = _FIRST_NUMBER + block * _BLOCK
            addresses = [Address(owner, f"{folder}/{start + n}") for n in range(_BLOCK)]
            answers = bus.ask_all([(each, methods.ROLE) for each in addresses])
            return {each: role for each, role in zip(addresses, answers, strict=True) if role}

        def menus(found: dict[Address, int]) -> list[Node]:
            return [
                Node(n, self)
                for n, role in found.items()
                if role in (roles.POPUP_MENU, _LIST) and n not in listed
            ]

        for block in range(newest, newest + _MOST_BLOCKS):
            if not (found := roles_in(block)):
                break
            yield menus(found)
        for block in sorted(range(newest), key=lambda block: min(block, newest - 1 - block))[:_MOST_BLOCKS]:
            yield menus(roles_in(block))

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """Take each box's name for its choice. Qt names it so, whatever name the app has given it."""
        for box in boxes:
            box.value = box.name

    def read_more_text(self, bus: Bus, nodes: list[Node], limit: int) -> None:
        """Read what a QTextBrowser shows. It is a label with no name, and with a viewport inside."""
        views = [node for node in nodes if node.role == "text" and node.child_count and not node.name]
        for node, text in asking.texts(bus, views, limit):
            node.name = text.replace(asking.EMBEDDED, "")

    def whole_text(self, bus: Bus, node: Node) -> str | None:
        """Raise for a combo box whose name is no item's. With nothing chosen, it is named by its label."""
        if node.role != "combobox" or node.editable or not node.value:
            return None
        view = methods.address_in(bus.ask(node.address, methods.child_at(0)))
        if not view or roles.name_of(bus.ask(view, methods.ROLE)) not in roles.COLLECTIONS:
            return None
        if (bus.ask(view, methods.CHILD_COUNT) or 0) <= _MOST_OPTIONS:
            names = bus.ask_all([(item, methods.NAME) for item in asking.children(bus, view)])
            if node.value not in names:
                raise Error("it seems to have no choice, as Qt tells a name that none of its items has")
        return None

    def read_ids(self, bus: Bus, nodes: list[Node]) -> None:
        """Read the ids, without those of the widget's ancestors, which Qt puts in front."""
        super().read_ids(bus, nodes)
        for node in nodes:
            node.id_path, node.id = node.id, node.id.rpartition(".")[2]

    def plain_description(self, description: str) -> str:
        if not _RICH_TEXT.match(description):
            return description
        return html.unescape(_MARKUP.sub(lambda tag: " " if tag["block"] else "", description))

    def clickable_part(self, node: Node) -> Rect:
        """Return only the box of a toggle, as the blank after its label takes no click."""
        if node.role not in roles.TOGGLES:
            return super().clickable_part(node)
        x, y, width, height = node.whole
        if node.children:  # a group whose title has the box
            height = min(height, round(_CHECK_BOX * node.projection.scale))
        return Rect(x, y, min(width, height), height)

    def check_box_of(self, node: Node) -> Rect:
        if node.role in roles.ITEMS:
            return node.whole._replace(width=round(_CHECK_BOX * node.projection.scale))
        return super().check_box_of(node)

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        return stacking_in_order(node, rivals)

    def is_overlay(self, node: Node) -> bool:
        return False

    def has_click_action(self, node: Node) -> bool:
        """Rule out an item in a popup, whose action would choose it and leave the popup open."""
        return super().has_click_action(node) and not (
            node.is_in_popup and node.role in ("menuitem", "listitem")
        )

    def opening_editor(self, cell: Node) -> list[Action] | None:
        return [Key("F2")]

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        kdes = KdeFileDialog(window, root)
        has_kde = re.search(rb"/libKF\dKIOFileWidgets", self.signs.libraries)
        return kdes if has_kde and kdes.is_recognised() else QtFileDialog(window, root)


class _QtGrid(Grid):
    @functools.cached_property
    def columns(self) -> Sequence[int]:
        """Qt counts them as the data has them, the hidden and the moved ones too."""
        count = self.size[1] if self.size else 0
        if not 1 < count <= MOST_COLUMNS:
            return range(count)
        # Headers tell their places even if they or a row are hidden, and as if the table were not mirrored.
        headers = asking.each(self.bus, Grid.headers(self, (), range(count)), methods.extents(methods.SCREEN))
        lefts = {int(header.slot.split()[1]): box[0] for header, box in headers if box and box[2] > 0}
        return sorted(lefts, key=lefts.__getitem__) or range(count)

    def in_view(self) -> tuple[list[int], list[int]]:
        rows, columns = super().in_view()
        order = {column: place for place, column in enumerate(self.columns)} if columns else {}
        places = [order[column] for column in columns if column in order]
        return rows, list(self.columns[min(places) : max(places) + 1]) if places else []

    def headers(self, rows: Iterable[int], columns: Iterable[int]) -> list[Node]:
        sides = self._nodes({f"row {row}": methods.row_header(row) for row in rows})
        return [*super().headers((), columns), *sides]

    def jump(self, wanted: float, now: float, earlier: list[list[Action]]) -> list[Action] | None:
        """The scroll bar is not described.

        But its thumb comes to the middle button, and follows the pointer.
        """
        view, inset = self.table.bounds, _BAR * self.table.projection.scale
        x = view.x + inset / 2 if self.table.is_mirrored else view.right - inset / 2
        top, bottom = view.y + 2 * inset, view.bottom - 3 * inset
        step = (wanted - now) * (bottom - top)
        if abs(step) < 1 or len(earlier) >= _MOST_JUMPS or bottom <= top:
            return None
        last = earlier[-1][0] if earlier else None
        y = last.to_y + step if isinstance(last, Drag) else top + wanted * (bottom - top)
        return [Drag(x, bottom if now < 0.5 else top, x, min(max(y, view.y), view.bottom - 1), "middle")]

    def clip_cells(self, cells: list[Node]) -> None:
        if cells is self.table.children:  # and so the headers have just been read
            self.table.is_mirrored = self._is_mirrored()
            _scroll_headers(self.table)
        super().clip_cells(cells)

    def _is_mirrored(self) -> bool:
        """Return whether the rows' headers are at the right or, with none, a row's cells run leftwards."""
        if sides := [node.extents for node in self.table.children if node.role == "rowheader"]:
            return sides[0].x > self.table.extents.center[0]
        if not self.table.child_count or len(self.columns) < 2:
            return False
        for row in range(_FIRST_ROWS):  # as the first may be hidden
            cells = list(self.cells([(row, column) for column in self.columns[:2]]).values())
            answers = asking.each(self.bus, cells, methods.extents(methods.SCREEN))
            if len(lefts := [box[0] for _, box in answers if box and box[2] > 0]) == 2:
                return bool(lefts[0] > lefts[1])
        return False

    def _area_of_cells(self) -> Rect:
        """Return the area of the cells without the scroll bars, which Qt counts as the table."""
        area = super()._area_of_cells()
        items = [node.whole for node in self.table.children if node.role in roles.ITEMS]
        bar = round(_BAR_WITH_FRAME * self.table.projection.scale)
        if not items or any(each.y < area.y or each.bottom > area.bottom for each in items):
            area = area._replace(x=area.x + bar * self.table.is_mirrored, width=area.width - bar)
        if not items or any(each.x < area.x or each.right > self.table.bounds.right for each in items):
            area = area._replace(height=area.height - bar)
        return area

    def _corner_of_cells(self, left: int, top: int) -> tuple[int, int]:
        """Return the corner past the headers, as the hit test finds cells that have scrolled under them."""
        for header in self.headers([0], [0]):
            questions = methods.STATE, methods.extents(methods.SCREEN)
            states, extents = self.bus.ask_all([(header.address, each) for each in questions])
            if extents and methods.has_state(states, State.VISIBLE):
                if not header.slot.startswith("row"):
                    top = max(top, Rect(*extents).bottom)
                elif extents[0] < self.table.extents.center[0]:
                    left = max(left, Rect(*extents).right)
        return left, top


def _is_there(node: Node, parent: Node) -> bool:
    if node.role in roles.COLLECTIONS and node.extents.empty:
        return False  # Qt 5 calls a table visible, though its page is not
    if parent.role in roles.COLLECTIONS or parent.role == "combobox":
        # Not a hidden column or header, or a closed list.
        return not node.extents.empty and (node.role in roles.ITEMS or node.has(State.VISIBLE))
    # A dock behind another's tab is parked outside the window.
    return node.role != "window" or parent.scrolls or not node.extents.intersection(node.window.extents).empty


def _scroll_headers(table: Node) -> None:
    """Move the headers from where they would be if the table were neither scrolled nor mirrored."""
    tops = [node for node in table.children if node.role == "columnheader"]
    sides = [node for node in table.children if node.role == "rowheader"]
    cells = [node.extents for node in table.children if node.role in roles.ITEMS]
    if tops and table.is_mirrored:
        edge = min(cell.x for cell in cells) if cells else table.extents.x
        last = max(top.extents.right for top in tops)
        for top in tops:
            top.extents = top.extents._replace(x=edge + last - top.extents.right)
    elif cells and tops:
        # By their right edges, since a tree indents its first column. A line of the grid may lie between.
        dx = max(cell.right for cell in cells) - max(top.extents.right for top in tops)
        for top in tops if dx < -1 else ():
            top.extents = top.extents.moved(dx, 0)
    if cells and sides:
        dy = min(cell.y for cell in cells) - min(side.extents.y for side in sides)
        for side in sides:
            side.extents = side.extents.moved(0, dy)
