"""LibreOffice, whose tree mixes widgets of GTK 3 with those that it draws and describes itself."""

import re
from collections.abc import Iterable, Sequence

from ...actions import Action, Key, Text
from ...errors import Error
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.asking import EMBEDDED
from ..widgets.atspi.bus import Address, Bus
from ..widgets.atspi.grid import MOST_COLUMNS, Grid, NoCell, Position, position
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Gap, Node
from ..widgets.atspi.pairing import Pairing
from ..widgets.atspi.placing import Projection
from .base import FindInk, Signs, Stacking, Toolkit
from .gtk import Gtk3

# What is in these is of their own toolkit. A document's shapes are not safe to ask: see `OfficeOwn.correct`.
_OF_ONE_KIND = ("menu", "table", "tree", "tablist", "cell", "document")
_IN_A_TEXT = {"text", "heading", "link", "img", "table", "cell", "list", "listitem", "group"}
_CELL_NAME = re.compile(r"\b([A-Z]{1,4})([0-9]+)\b")
_HEADERS_AT_ONCE = 8
_ALL = 1 << 24
_TO_NAME_BOX = "ctrl+shift+F5"
_UNTOLD_RESULT = Gap("it has a formula whose result Calc does not tell: an error, or no text", {"text"})
_EMBEDDED_OBJECT = 78  # AT-SPI's role
_OBJECT_OUT_OF_VIEW = Gap("a chart or other object out of view was not read", {"group"}, is_out_of_view=True)
_MAY_BE_CLEARED = Gap(
    "Calc does not tell whether the current cell has been cleared. Click another cell first", {"text"}
)


class OfficeGtk(Gtk3):
    """The widgets of GTK 3, which every window begins with."""

    rank = Gtk3.rank + 1

    # It updates toolbars, sidebars and the status bar after up to two timers of 300 ms, and then in slices.
    # A new slide is shown by an earlier timer. All are hidden behind one that repeats every 100 or 150 ms.
    timer_seconds = 0.0
    hidden_timer_seconds = 1.1
    hidden_timer_after_change_seconds = 0.75

    def __init__(self, signs: Signs) -> None:
        super().__init__(signs)
        self.own = OfficeOwn(self)
        self.formula_bars: dict[Node, Address] = {}  # by their windows

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        is_office = signs.program in ("soffice", "soffice.bin") or b"/soffice.bin\n" in signs.libraries
        return is_office and super().recognises(signs)

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        self.find_formula_bar(nodes)
        super().correct_states(bus, nodes)

    def find_formula_bar(self, nodes: list[Node]) -> None:
        """Note the address of the formula bar's input line, which denies showing and is not in the tree."""
        for node in (node for node in nodes if not node.showing):
            _, *holders = node.lineage()
            is_scrolled = [each.number for each in holders[:2]] == [roles.FILLER, roles.VIEWPORT]
            if is_scrolled and any(each.role == "toolbar" for each in holders):
                self.formula_bars[node.window] = node.address

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        """Give each widget its toolkit.

        GTK signs its widgets with an attribute, but not their cells and tabs.
        """
        unknown = [node for node in nodes if node.parent and node.parent.role not in _OF_ONE_KIND]
        for node, attributes in asking.each(bus, unknown, methods.ATTRIBUTES):
            node.toolkit = self if (attributes or {}).get("toolkit") == "gtk" else self.own

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        """Make one combo box of an entry, a button, and the hidden box between them that has the label."""
        super().after_names(bus, [node for node in nodes if node.toolkit is self])
        boxes = [node for node in nodes if node.number == roles.FILLER and node.child_count == 3]
        for box, middle in asking.follow(bus, boxes, methods.child_at(1)).items():
            role, states = bus.ask_all([(middle, methods.ROLE), (middle, methods.STATE)])
            if roles.name_of(role) == "combobox" and not methods.has_state(states, State.SHOWING):
                box.role, box.number, box.stands_for = "combobox", role, middle

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Measure a GTK widget from the window, even inside a widget that LibreOffice draws itself."""
        if parent.toolkit is not self:
            node.projection = next(each.projection for each in parent.lineage() if each.toolkit is self)
        super().place(pairing, node, parent)

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        super().read_choices(bus, [box for box in boxes if not box.stands_for])

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        if node.role == "group" and len(children) == 1 and children[0].stands_for and not children[0].name:
            children[0].name, node.name = node.name, ""  # a toolbar names what holds a combo box
        if node.stands_for:
            node.value = next((each.value for each in children if each.role == "textbox"), node.value)
            node.hides_choice = node.value is None
        return children


class OfficeOwn(Toolkit):
    """What LibreOffice draws itself: documents, sheets, toolbars and some lists."""

    origin = methods.SCREEN
    draws_cells = True
    tells_passwords = True
    tells_clipping = True
    blocks_in_actions = True
    fills_documents = False

    def __init__(self, gtk: OfficeGtk) -> None:
        super().__init__(gtk.signs)
        self._gtk = gtk

    def is_enabled(self, node: Node) -> bool:
        return node.has(State.ENABLED)

    def tells_place(self, node: Node) -> bool:
        return node.showing

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """Frozen rows and columns are documents of their own, each with the whole sheet.

        They deny showing.
        """
        holders = (roles.SCROLL_PANE, roles.SPREADSHEET)
        unshown = [
            node for node in nodes if not node.showing and node.parent and node.parent.number in holders
        ]
        for node, role in asking.each(bus, unshown, methods.ROLE):
            if role == roles.SPREADSHEET or roles.name_of(role) == "table":
                node.set(State.SHOWING)
        self._gtk.find_formula_bar(nodes)

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        self._gtk.after_roles(bus, nodes)

    def may_be_there(self, node: Node) -> bool:
        is_in_cell = bool(node.parent and node.parent.role == "cell" and node.parent.showing)
        return super().may_be_there(node) or (is_in_cell and node.has(State.VISIBLE))

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        """Whether a paragraph shows is not told anew as it scrolls. But out of view its size is a dot's.

        A sheet's embedded object with no size is dropped. It may be a chart whose insertion was cancelled,
        and LibreOffice reads freed memory for the name of that, so that it crashes or hangs.
        """
        for node in (node for node in nodes if node.number == _EMBEDDED_OBJECT and node.extents.empty):
            if node.parent and node.parent.number == roles.SPREADSHEET:
                node.states, node.parent.gap = 0, node.parent.gap or _OBJECT_OUT_OF_VIEW
        for node in filter(_is_prose, nodes):
            if any(each.number == roles.TEXT_DOCUMENT for each in node.lineage()):
                node.set(State.SHOWING, node.extents.width > 1)
            elif (shape := node.parent) and shape.parent and shape.parent.number == roles.PRESENTATION:
                # On a slide a line is said to start at its shape's left side, however it is aligned.
                node.extents = node.extents._replace(x=shape.extents.x, width=shape.extents.width)

    def may_have_children(self, node: Node) -> bool:
        return not _is_sheet_cell(node)

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        self._gtk.after_names(bus, nodes)

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Measure these widgets from the outermost of them, which fills the GTK widget that holds it."""
        if parent.toolkit is not self:
            x, y, scale, place = parent.projection
            dx, dy = parent.extents.x - node.extents.x, parent.extents.y - node.extents.y
            node.projection = Projection(x + dx * scale, y + dy * scale, scale, place)
        super().place(pairing, node, parent)

    def grid(self, bus: Bus, table: Node) -> Grid:
        return _Sheet(bus, table) if _is_sheet(table) else _TextTable(bus, table)

    def unlisted_children(self, bus: Bus, node: Node, most: int) -> tuple[list[Node], list[Node]]:
        """Return the paragraphs out of view. Writer does not list them, but links each to the next."""
        if node.number != roles.TEXT_DOCUMENT or not (prose := _body(node)):
            return [], []
        before = _flow(bus, prose[0].address, methods.FLOWS_FROM, most + 1)
        after = _flow(bus, prose[-1].address, methods.FLOWS_TO, most + 1)
        if max(len(before), len(after)) > most:
            note = "cut: paragraphs far out of view were not read. Scroll to reach them"
            node.gap = Gap(note, _IN_A_TEXT, True, len(before) > most, len(after) > most, can_be_read=True)
        return [Node(n, self, node) for n in reversed(before[:most])], [
            Node(n, self, node) for n in after[:most]
        ]

    def read_more_text(self, bus: Bus, nodes: list[Node], limit: int) -> None:
        """Read the text of cells, paragraphs and status fields, whose names do not have it."""
        cells = list(filter(_is_sheet_cell, nodes))
        for cell, text in asking.each(bus, cells, methods.text_up_to(-1)):
            cell.value = text or ""
        for cell in _current(bus, [cell for cell in cells if cell.value]):
            self._check_if_cleared(bus, cell)
        prose = [node for node in nodes if _is_prose(node) or (node.role == "text" and not node.name)]
        for node, text in asking.texts(bus, prose, limit):
            node.name = text.replace(EMBEDDED, "")
            node.role = "text" if node.role == "group" else node.role

    def whole_text(self, bus: Bus, node: Node) -> str | None:
        if _is_sheet_cell(node) and not node.value and self.has_formula(bus, node):
            raise Error(_UNTOLD_RESULT.note)
        if node.number != roles.TEXT_DOCUMENT or not (known := _body(node)):
            return None
        start = known[0].address
        before, after = (_flow(bus, start, way, _ALL) for way in (methods.FLOWS_FROM, methods.FLOWS_TO))
        lines = bus.ask_all([(each, methods.text_up_to(-1)) for each in (*reversed(before), start, *after)])
        if None in lines:
            raise Error("Writer did not tell the text of each paragraph")
        return asking.with_newlines("\n".join(lines)).replace(EMBEDDED, "")

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        for node in nodes:
            if node.number == roles.SCROLL_PANE:
                _join_panes(node)
        for cell in (node for node in nodes if _is_sheet_cell(node) and not node.value):
            if not find_ink(cell.bounds.grown(-2), ()).empty and self.has_formula(bus, cell):
                cell.gap = _UNTOLD_RESULT

    def is_worth_listing(self, node: Node) -> bool:
        if node.number == roles.PARAGRAPH:
            return bool(node.name) or node.has(State.FOCUSED)
        return super().is_worth_listing(node)

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        if node.role == "cell" and node.value is None:
            node.value = "\n".join(each.name for each in children if each.role in ("text", "heading"))
        return self._gtk.tidy(node, children)

    def is_filler(self, node: Node) -> bool:
        return _is_sheet_cell(node) and not (node.value or node.gap or node.has(State.FOCUSED))

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """Take a document's content to be on top. Its bounds overlap margins, shapes and a cell's editor."""
        is_content = any(each.role == "document" for each in node.lineage())
        return Stacking.UNKNOWN if rivals and not is_content else Stacking.ON_TOP

    def scroll_to(self, bus: Bus, node: Node) -> list[Action] | None:
        if _is_sheet_cell(node) and (place := position(node)):
            return [Key(_TO_NAME_BOX), Key("ctrl+a"), Text(f"{_cell_name(place)}\n")]
        return None

    def why_not_to_fill(self, node: Node, text: str) -> str | None:
        if _is_sheet_cell(node) and node.parent and _is_being_edited(node.parent):
            return (
                "a cell is being edited. Press Enter or Escape first"  # or the text would join what is there
            )
        return None

    def text_to_paste(self, cell: Node, texts: list[str]) -> str | None:
        """Return a tab-separated line, which Calc neither completes nor corrects as it does what is typed.

        More than one line would open the dialog "Text Import". A lone text is taken with any quotes it has.
        """
        if not _is_sheet_cell(cell):
            return None
        return "\t".join('"' + n.replace('"', '""') + '"' for n in texts) if texts[1:] else texts[0]

    def keys_to_fill(self, cell: Node, text: str) -> list[Action] | None:
        """Return the keys that fill a cell of Calc or Writer. Delete drops a completion that is on offer."""
        if _is_sheet_cell(cell):  # where typing replaces the content
            return [Text(text), Key("Delete"), Key("Enter")] if text else [Key("Delete")]
        if not any(each.number == roles.TEXT_DOCUMENT for each in cell.lineage()):
            return None
        # In an empty cell of Writer's, ctrl+a would select the whole table.
        clearing: list[Action] = [Key("ctrl+a"), Key("BackSpace")] if cell.value else []
        return [*clearing, Text(text), Key("Delete")]

    def has_formula(self, bus: Bus, cell: Node) -> bool:
        return bool((bus.ask(cell.address, methods.ATTRIBUTES) or {}).get("Formula"))

    def _check_if_cleared(self, bus: Bus, cell: Node) -> None:
        """Empty the current cell if it has been cleared, or give it a gap if that cannot be told.

        It goes on telling its last text, until it is left. The formula bar knows better.
        """
        bar = self._gtk.formula_bars.get(cell.window)
        lengths = bus.ask_all([(line, methods.LENGTH) for line in asking.children(bus, bar)]) if bar else []
        # A protected sheet may keep a formula out of the formula bar.
        if not (any(lengths) or self.has_formula(bus, cell) or bus.ask(cell.address, methods.NUMBER)):
            cell.value, cell.gap = "", None if lengths == [0] else _MAY_BE_CLEARED


class _TextTable(Grid):
    def headers(self, rows: Iterable[int], columns: Iterable[int]) -> list[Node]:
        """Return no headers, as LibreOffice does not say where they are."""
        return []

    def title_row(self) -> int | None:
        return 0


class _Sheet(_TextTable):
    def cells(self, positions: Sequence[Position]) -> dict[Position, Node]:
        found = super().cells(positions)
        for cell in found.values():
            cell.number, cell.role = roles.CELL, "cell"  # which saves asking a thousand times
        return found

    def title_row(self) -> int | None:
        return None

    def titles(self) -> list[str]:
        """The first row, until a run of empty cells.

        Each costs Calc the more, the farther it has scrolled.
        """
        texts: list[str] = []
        for start in range(0, min(len(self.columns), MOST_COLUMNS), _HEADERS_AT_ONCE):
            some = self.cells([(0, column) for column in self.columns[start:][:_HEADERS_AT_ONCE]])
            found = [text for _, text in asking.each(self.bus, [*some.values()], methods.text_up_to(-1))]
            if not any(found):
                break
            texts += map(asking.on_one_line, found)
        return texts

    def column_called(self, name: str, titles: list[str]) -> int | None:
        if not re.fullmatch("[A-Z]{1,3}", name):
            return None
        number = _column_number(name)
        if alike := [each for index, each in enumerate(titles) if each.upper() == name and index != number]:
            raise NoCell(
                f'has both a column {name} and a header "{alike[0]}". '
                f"Spell the header so, or give the number {number}"
            )
        return number

    def _positions(self, cells: list[Address]) -> dict[Address, Position]:
        """Return each cell's position from its name, such as "B7". They are too many for an index."""
        names = (
            _CELL_NAME.search(name or "") for name in self.bus.ask_all([(n, methods.NAME) for n in cells])
        )
        pairs = zip(cells, names, strict=True)
        return {cell: (int(name[2]) - 1, _column_number(name[1])) for cell, name in pairs if name}


def _is_sheet(node: Node) -> bool:
    return node.role == "table" and bool(node.parent and node.parent.number == roles.SPREADSHEET)


def _is_sheet_cell(node: Node) -> bool:
    return node.role == "cell" and bool(node.parent and _is_sheet(node.parent))


def _current(bus: Bus, cells: list[Node]) -> list[Node]:
    """Return those that the cursor is on. No state says so while the sheet lacks the focus.

    But that cell is the only one for which Calc does not make a new object each time it is asked.
    """
    places = {
        cell: (cell.parent.address, *place)
        for cell in cells
        if cell.parent and not cell.parent.has(State.FOCUSED) and (place := position(cell))
    }
    again = bus.ask_all([(sheet, methods.cell_at(row, column)) for sheet, row, column in places.values()])
    kept = [cell for cell, answer in zip(places, again, strict=True) if answer == cell.address]
    if kept:
        sheet, row, column = places[kept[0]]
        first, second = bus.ask_all([(sheet, methods.cell_at(row + 1, column))] * 2)
        kept = [] if first == second else kept  # a version that keeps them all
    return [cell for cell in cells if cell.has(State.FOCUSED) or cell in kept]


def _is_being_edited(sheet: Node) -> bool:
    """Return whether a cell's editor is open. It lies beside the sheet, and always claims the focus."""
    beside = (each for pane in (sheet, *sheet.panes) if pane.parent for each in pane.parent.descendants())
    return any(each.number == roles.PARAGRAPH and each.has(State.FOCUSED) for each in beside)


def _join_panes(holder: Node) -> None:
    """Let the largest pane's table stand for the sheet, and list the cells that show in any of them."""
    sheets = [table for pane in holder.children for table in pane.children if _is_sheet(table)]
    if len(sheets) < 2:
        return
    *others, sheet = sheets = sorted(sheets, key=lambda table: table.extents.width * table.extents.height)
    sheet.panes = others
    cells = (cell for table in sheets for cell in table.children)
    sheet.children = sorted(cells, key=lambda cell: (cell.whole.y, cell.whole.x))
    if sheet.gap:
        sheet.gap = sheet.gap._replace(note=sheet.gap.note.replace(". Reach", ", and the frozen ones. Reach"))
    holder.children = [pane for pane in holder.children if all(pane is not each.parent for each in others)]


def _column_number(letters: str) -> int:
    """Column A is 0, and AA is 26."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _cell_name(place: Position) -> str:
    """Return an address such as "AA7"."""
    letters, rest = "", place[1] + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{place[0] + 1}"


def _is_prose(node: Node) -> bool:
    return node.number == roles.PARAGRAPH or node.role == "heading"


def _body(document: Node) -> list[Node]:
    """Return its paragraphs, without those of headers, footnotes and frames, which have their own flows."""
    holders = [document, *(node for node in document.descendants() if node.role == "cell")]
    return [node for node in document.descendants() if _is_prose(node) and node.parent in holders]


def _flow(bus: Bus, paragraph: Address, relation: int, most: int) -> list[Address]:
    """Return the paragraphs after or before one, the nearest first."""
    found = {paragraph: None}
    while len(found) <= most:
        targets = dict(bus.ask(paragraph, methods.RELATIONS) or []).get(relation)
        if not targets or (paragraph := Address(*targets[0])) in found:
            break
        found[paragraph] = None
    return list(found)[1:]
