"""LibreOffice, whose tree mixes widgets of GTK 3 with those that it draws and describes itself."""

from . import atspi, roles, toolkits
from .atspi import State
from .calls import Address, Bus
from .node import Node
from .placing import Projection

PROGRAMS = ("soffice", "soffice.bin")
_OF_ONE_KIND = ("menu", "table", "tree", "tablist", "cell")  # with what is in them


def tell_apart(bus: Bus, level: list[Node]) -> None:
    """Gives each its toolkit. GTK signs its widgets with an attribute, but not their cells and tabs."""
    unknown = [node for node in level if node.parent and node.parent.role not in _OF_ONE_KIND]
    for node, attributes in zip(
        unknown, bus.ask_all([(n.address, atspi.ATTRIBUTES) for n in unknown]), strict=True
    ):
        node.toolkit = toolkits.GTK3 if (attributes or {}).get("toolkit") == "gtk" else toolkits.OFFICE


def find_combo_boxes(bus: Bus, level: list[Node]) -> None:
    """It makes its own of an entry and a button. Hidden between them is GTK's, which has the label."""
    boxes = [node for node in level if node.number == roles.FILLER and node.child_count == 3]
    answers = bus.ask_all([(box.address, atspi.child_at(1)) for box in boxes])
    middles = {
        box: each for box, answer in zip(boxes, answers, strict=True) if (each := atspi.address_in(answer))
    }
    for box, middle in middles.items():
        role, states = bus.ask_all([(middle, atspi.ROLE), (middle, atspi.STATE)])
        if roles.name_of(role) == "combobox" and not atspi.state_bits(states) >> State.SHOWING & 1:
            box.role, box.number, box.stands_for = "combobox", role, middle


def projection(node: Node, parent: Node) -> Projection:
    """For a widget of one kind inside one of the other.

    GTK's are all measured from the window. The others are measured from the outermost of them,
    which fills the GTK widget that holds it.
    """
    if node.toolkit is not toolkits.OFFICE:
        return next(each.projection for each in parent.lineage() if each.toolkit is node.toolkit)
    x, y, scale, place = parent.projection
    dx, dy = parent.extents.x - node.extents.x, parent.extents.y - node.extents.y
    return Projection(x + dx * scale, y + dy * scale, scale, place)


def show_panes(bus: Bus, level: list[Node]) -> None:
    """Frozen rows and columns are documents of their own, each with the whole sheet. They deny showing."""
    unshown = [n for n in level if n.toolkit is toolkits.OFFICE and n.parent and not n.showing]
    unshown = [n for n in unshown if n.parent and n.parent.number in (roles.SCROLL_PANE, roles.SPREADSHEET)]
    for node, role in zip(unshown, bus.ask_all([(n.address, atspi.ROLE) for n in unshown]), strict=True):
        if role == roles.SPREADSHEET or roles.name_of(role) == "table":
            node.states |= 1 << State.SHOWING


def find_formula_bar(level: list[Node]) -> None:
    """Its input line denies showing. It would only repeat a cell, so it is left out of the tree."""
    for node in (node for node in level if not node.showing):
        _, *holders = node.lineage()
        is_scrolled = [each.number for each in holders[:2]] == [roles.FILLER, roles.VIEWPORT]
        if is_scrolled and any(each.role == "toolbar" for each in holders):
            holders[-1].formula_bar = node.address


def was_cleared(bus: Bus, cell: Node) -> bool:
    """The current cell goes on telling its last text, until it is left. The formula bar knows better."""
    *_, window = cell.lineage()
    if not (window.formula_bar and cell.has(State.FOCUSED)):
        return False
    lines = bus.ask(window.formula_bar, atspi.CHILDREN) or []
    return bus.ask_all([(Address(*line), atspi.LENGTH) for line in lines]) == [0]


def is_being_edited(sheet: Node) -> bool:
    """A cell's editor then lies beside the sheet. It claims the focus even while the formula bar has that."""
    beside = (each for pane in (sheet, *sheet.panes) if pane.parent for each in pane.parent.descendants())
    return any(each.number == roles.PARAGRAPH and each.has(State.FOCUSED) for each in beside)


def join_panes(holder: Node) -> None:
    """The largest pane's table stands for the sheet, and lists the cells that show in any of them."""
    sheets = [table for pane in holder.children for table in pane.children if is_sheet(table)]
    if len(sheets) < 2:
        return
    sheets.sort(key=lambda table: table.extents.width * table.extents.height)
    *others, sheet = sheets
    sheet.panes = others
    cells = (cell for table in sheets for cell in table.children)
    sheet.children = sorted(cells, key=lambda cell: (cell.whole.y, cell.whole.x))
    sheet.note = sheet.note.replace(". Reach", ", and the frozen ones. Reach")
    holder.children = [pane for pane in holder.children if all(pane is not each.parent for each in others)]


def is_sheet(node: Node) -> bool:
    return (
        node.toolkit is toolkits.OFFICE
        and node.role == "table"
        and bool(node.parent and node.parent.number == roles.SPREADSHEET)
    )


def is_sheet_cell(node: Node) -> bool:
    return node.role == "cell" and bool(node.parent and is_sheet(node.parent))


def is_text_document(node: Node) -> bool:
    return node.toolkit is toolkits.OFFICE and node.number == roles.TEXT_DOCUMENT


def is_prose(node: Node) -> bool:
    return node.number == roles.PARAGRAPH or node.role == "heading"


def body(document: Node) -> list[Node]:
    """Its paragraphs, without those of headers, footnotes and frames, which are in flows of their own."""
    holders = [document, *(node for node in document.descendants() if node.role == "cell")]
    return [node for node in document.descendants() if is_prose(node) and node.parent in holders]


def flow(bus: Bus, paragraph: Address, relation: int, most: int) -> list[Address]:
    """The paragraphs after or before one, nearest first. Writer lists only those in view, but links all."""
    found = {paragraph: None}
    while len(found) <= most:
        targets = dict(bus.ask(paragraph, atspi.RELATIONS) or []).get(relation)
        if not targets or (paragraph := Address(*targets[0])) in found:
            break
        found[paragraph] = None
    return list(found)[1:]


def paragraphs_out_of_view(bus: Bus, document: Node, most: int) -> tuple[list[Node], list[Node]]:
    """Those before and after what it lists, yet to be described. It gets a note if there are more."""
    if not (prose := body(document)):
        return [], []
    before = flow(bus, prose[0].address, atspi.FLOWS_FROM, most + 1)
    after = flow(bus, prose[-1].address, atspi.FLOWS_TO, most + 1)
    if max(len(before), len(after)) > most:
        document.note = "cut: paragraphs far out of view were not read. Scroll to reach them"
    return (
        [Node(address, document.toolkit, document) for address in reversed(before[:most])],
        [Node(address, document.toolkit, document) for address in after[:most]],
    )
