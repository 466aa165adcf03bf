"""The commands that read widgets and change them."""

from typing import Annotated

from msgspec import Meta

from ..actions import Secret
from ..client.cells import as_tsv, corners, rows_of
from ..client.locator import Outcome
from ..errors import UsageError
from ..protocol.widgets import Policy
from .base import Command, Form, Result, Start, Typed, page, quoted
from .screen import Screen
from .target import OnWidgetOrCell

Delivery = Annotated[Policy, Meta(description="Through the toolkit, or by mouse and keyboard. auto chooses.")]

_OPENING_A_LIST = 4  # how many simple calls that is worth
_LONGEST_VALUE = 200
_MOST_FOUND = 30  # lines
_ROWS_READ_BACK = 5


def result_of(outcome: Outcome) -> Result:
    result = Result({"delivery": outcome.delivery, "verified": outcome.verified, "value": outcome.value})
    if outcome.value is not None:
        is_long = len(outcome.value) > _LONGEST_VALUE
        value = quoted(outcome.value[:_LONGEST_VALUE] + "…" * is_long)
        result.add(f"verified: {value}" if outcome.verified else f"reads: {value}")
    elif outcome.verified:
        result.add("verified")
    return result


class Tree(OnWidgetOrCell):
    """Outline the widgets, or one widget's inside.

    A whole tree is long: give find or front. Some apps describe nothing, and only a screenshot shows them.
    """

    read_only = True

    find: Annotated[str | None, Meta(description="Only widgets with this text or role.")] = None
    front: Annotated[bool, Meta(description="Only the open menu or dialog, if any.")] = False
    changed: Annotated[bool, Meta(description="Only what changed since the last result.")] = False
    bounds: Annotated[bool, Meta(description="Keep each (x,y widthxheight) in a part of the tree.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.names_widget and (self.front or self.changed):
            raise UsageError("front and changed are for the whole app. Leave out the widget.")
        if self.window is not None:
            self.require_widget()

    def run(self, screen: Screen) -> Result:
        is_part = self.find is not None or self.front or self.changed
        brief = not self.bounds and (is_part or (self.names_widget and screen.for_model))
        limit = None if self.find is None else _MOST_FOUND
        if self.names_widget:
            tree = self.widget(screen).tree(
                find=self.find, brief=brief, limit=limit, timeout=screen.timeout()
            )
        else:
            tree = screen.app.tree(
                find=self.find, front=self.front, changed=self.changed, brief=brief, limit=limit
            )
        tree = screen.scaled(tree)
        return Result.answer(tree or "No widget changed.", tree=tree)


class Menu(Command):
    """Click through a menu, such as File, Save As. The first item may be in an open menu."""

    forms = (Form("menu", ("path?",)),)

    path: list[str] = []  # noqa: RUF012
    list_only: Annotated[bool, Meta(description="List that menu's items, and choose none.")] = False

    def __post_init__(self) -> None:
        if not (self.path or self.list_only):
            raise UsageError("Give the path of the item, such as File Save.")

    def run(self, screen: Screen) -> Result:
        timeout = screen.timeout(len(self.path) or 1)
        if self.list_only:
            items = screen.app.menu_items(*self.path, marked=screen.for_model, timeout=timeout)
            return Result.answer(quoted(items), items=items)
        screen.app.menu(*self.path, timeout=timeout)
        return Result({"menu": self.path})


class Fill(OnWidgetOrCell):
    """Replace the text of a field or a cell. For cells, it is TSV, written from there on."""

    text: str
    has_text: str | None = None
    enter: Annotated[bool, Meta(description="Then press Enter in the field.")] = False
    secret: Secret = False
    delivery: Delivery = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_widget()
        if self.cells is not None and (self.secret or self.delivery != "auto"):
            raise UsageError("For secret or delivery, name one cell by its row and column.")
        if self.cells is not None and ":" in self.cells:
            self._check_shape(self.cells)

    def _check_shape(self, area: str) -> None:
        (top, left), (bottom, right) = corners(area)
        height, width, rows = bottom - top + 1, right - left + 1, rows_of(self.text)
        if [len(row) for row in rows] != [width] * height or corners(area.partition(":")[0])[0] != (
            top,
            left,
        ):
            raise UsageError(f"{area} takes {height} lines of {width} texts. Or give only its top left cell.")

    @property
    def sought_text(self) -> str | None:
        return self.has_text

    def run(self, screen: Screen) -> Result:
        if self.cells is not None:
            with screen.waiting_up_to(None):  # many cells take long
                rows = self.table(screen).fill_cells(
                    self.cells.partition(":")[0], self.text, timeout=screen.timeout()
                )
            return Result({"cells": rows}, [_shortened(as_tsv(rows))])
        if self.enter and screen.is_attached:
            raise UsageError("Nothing was filled: an attached app takes no Enter. For keys, use launch.")
        field = self.widget(screen)
        outcome = field.fill(self.text, secret=self.secret, delivery=self.delivery, timeout=screen.timeout())
        result, is_cell = result_of(outcome), self.row is not None
        if outcome.value is not None and not outcome.verified:
            result.lines[-1] += ", which is not the text as it was given"
        if self.enter and not is_cell:
            field.press("Enter", timeout=screen.timeout())
        # What it reads has been told, so the report need not look for the text.
        result.typed.append(Typed("", self.secret, self.enter or is_cell))
        return result


def _shortened(tsv: str) -> str:
    rows = tsv.splitlines()
    if len(rows) > _ROWS_READ_BACK:
        rows[_ROWS_READ_BACK - 2 : -1] = [f"... {len(rows) - _ROWS_READ_BACK + 1} more rows"]
    return "\n".join(rows)


class Read(OnWidgetOrCell):
    """Read a widget's whole text, its options, or a range of cells as TSV."""

    read_only = True
    forms = (
        Form("text", (), {}, ("options", "formulas"), "Read a field, a cell or a document, whole."),
        Form("cells", ("cells",), {}, ("options", "row"), "Read a range of a table, such as A1:C20."),
        Form("options", (), {"options": True}, ("formulas",), "List the items of a combo box or a list."),
    )

    options: bool = False
    formulas: Annotated[bool, Meta(description="In place of the cells' values.")] = False
    start: Start = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_widget()
        if self.formulas and (self.options or self.cells is None):
            raise UsageError("formulas goes with cells alone.")

    def run(self, screen: Screen) -> Result:
        if self.options:
            options = self.widget(screen).options(timeout=screen.timeout(_OPENING_A_LIST))
            return Result.answer(self._paged(quoted(options)), options=options)
        if self.cells is None:
            text = self.widget(screen).text(timeout=screen.timeout())
            return Result.answer(quoted(page(text, self.start)), text=text[self.start :])
        table, timeout = self.table(screen), screen.timeout(_OPENING_A_LIST)
        if screen.for_model:
            return Result.answer(
                self._paged(table.cells_tsv(self.cells, formulas=self.formulas, timeout=timeout))
            )
        rows = table.cells(self.cells, timeout=timeout)
        formulas = [[cell.formula for cell in row] for row in rows]
        return Result.answer(self._paged(as_tsv(rows, formulas=self.formulas)), cells=rows, formulas=formulas)

    def _paged(self, text: str) -> str:
        part = page(text, self.start)
        rest = f"\n... for the rest, give start={part['next']}" if "next" in part else ""
        return f"{part['text']}{rest}" or "They are empty."


_STATES = ("option", "value", "checked", "expanded")


def _setting(name: str, summary: str, *arguments: str, **fixed: bool) -> Form:
    return Form(name, arguments, fixed, _STATES, summary)


class Set(OnWidgetOrCell):
    """Bring a widget to a state, and read it back. Give one of option, value, checked and expanded."""

    forms = (
        _setting("select-option", "Choose an item in a combo box or a list.", "option"),
        _setting("set-value", "Set a slider or a spin button.", "value"),
        _setting("check", "Check a box, unless it is checked.", checked=True),
        _setting("uncheck", "Uncheck a box, unless it is unchecked.", checked=False),
        _setting("expand", "Open a row of a tree, unless it is open.", expanded=True),
        _setting("collapse", "Close a row of a tree, unless it is closed.", expanded=False),
    )

    option: Annotated[str | None, Meta(description="For a combo box or a list.")] = None
    value: Annotated[float | None, Meta(description="For a slider or a spin button.")] = None
    checked: bool | None = None
    expanded: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_widget()
        if sum(getattr(self, state) is not None for state in _STATES) != 1:
            raise UsageError("Give one of option, value, checked and expanded.")

    def run(self, screen: Screen) -> Result:
        widget, timeout = self.widget(screen), screen.timeout()
        if self.option is not None:
            return result_of(widget.select_option(self.option, timeout=screen.timeout(_OPENING_A_LIST)))
        if self.value is not None:
            return result_of(widget.set_value(self.value, timeout=timeout))
        if self.checked is not None:
            return result_of((widget.check if self.checked else widget.uncheck)(timeout=timeout))
        return result_of((widget.expand if self.expanded else widget.collapse)(timeout=timeout))
