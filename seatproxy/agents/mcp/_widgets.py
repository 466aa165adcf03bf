"""The tools that know widgets by the refs in the tree."""

import json
from typing import Annotated

from msgspec import Meta

from ... import actions
from ...actions import ButtonName, Modifiers, Secret
from ...client.locator import Locator, Outcome
from ...errors import UsageError
from .._screen import Screen
from ._calls import OnApp, Reply, Start, as_json, as_text

_WIDGET_SECONDS = 5  # the model has seen the widget, and had better hear soon that it is not ready


class Tree(OnApp):
    """Outline the widgets in view: role, name, value, state, [ref] and (x,y widthxheight) in the screenshot.

    Give a ref to click, fill, read or set. Some apps describe nothing, and only a screenshot shows them.
    """

    read_only = True

    def run(self, screen: Screen) -> Reply:
        return Reply(screen.tree())


class Menu(OnApp):
    """Click through a menu by its path, such as ["File", "Save As..."]. The first may be in an open menu."""

    path: Annotated[list[str], Meta(min_length=1)]
    list_only: Annotated[bool, Meta(description="List its items.")] = False

    def run(self, screen: Screen) -> Reply | None:
        seconds = _WIDGET_SECONDS * len(self.path)
        if self.list_only:
            return as_json(screen.app.menu_items(*self.path, timeout=seconds))
        screen.app.menu(*self.path, timeout=seconds)
        return None


class _OnWidget(OnApp, kw_only=True):
    ref: Annotated[str | None, Meta(description='From tree, such as "e12".')] = None
    row: Annotated[int | None, Meta(description="For any cell of the table with that ref. From 0.")] = None
    column: Annotated[int | str | None, Meta(description="Goes with row. From 0, or a header.")] = None
    ocr: Annotated[str | None, Meta(description="In place of ref: words that the screenshot shows.")] = None

    def widget(self, screen: Screen) -> Locator:
        match self.ref, self.row, self.column, self.ocr:
            case str(ref), None, None, None:
                return screen.app.ref(ref)
            case str(ref), int(row), int(column) | str(column), None:
                return screen.app.ref(ref).cell(row, column)
            case None, None, None, str(words):
                return screen.app.locator(ocr=words)
        raise UsageError("Give ref, with both row and column for a cell, or else ocr.")


class Click(_OnWidget):
    """Click at the point (x, y), or else on a widget."""

    x: float | None = None
    y: float | None = None
    button: ButtonName = "left"
    count: Annotated[int, Meta(ge=1, le=3, description="2 is a double click.")] = 1
    modifiers: Modifiers = ""

    def run(self, screen: Screen) -> str | None:
        how = self.button, self.count, self.modifiers
        match self.x, self.y, self.ref or self.ocr:
            case None, None, str():
                return _describe(self.widget(screen).click(*how, timeout=_WIDGET_SECONDS))
            case float(x), float(y), None:
                screen.act(actions.Click(x, y, *how))
                return None
        raise UsageError("Give either x and y, or ref.")


class Fill(_OnWidget):
    """Replace the text of a field or a cell."""

    text: str
    secret: Secret = False

    def run(self, screen: Screen) -> str:
        return _describe(self.widget(screen).fill(self.text, secret=self.secret, timeout=_WIDGET_SECONDS))


class Read(_OnWidget):
    """The whole text of a field, a cell or a document. The tree has only its start."""

    read_only = True
    start: Start = 0
    cells: Annotated[str | None, Meta(description='A range of a table, as "A1:C9".')] = None
    options: Annotated[bool, Meta(description="List a combo box's.")] = False

    def run(self, screen: Screen) -> Reply:
        widget = self.widget(screen)
        if self.cells is not None and self.options:
            raise UsageError("Give either cells or options.")
        if self.options:
            text = "\n".join(widget.options(timeout=4 * _WIDGET_SECONDS))
        elif self.cells is not None:
            rows = widget.cells(self.cells, timeout=_WIDGET_SECONDS)
            listed = [[[each, each.formula] if each.formula else each for each in row] for row in rows]
            text = json.dumps(listed, ensure_ascii=False)
        else:
            text = widget.text(timeout=_WIDGET_SECONDS)
        return as_text(text, self.start)


class Set(_OnWidget):
    """Bring a widget to a state, and read it back. Give one of option, value, checked and expanded."""

    option: Annotated[str | None, Meta(description="For a combo box or a list.")] = None
    value: Annotated[float | None, Meta(description="For a slider or a spin button.")] = None
    checked: bool | None = None
    expanded: Annotated[bool | None, Meta(description="For a row of a tree.")] = None

    def run(self, screen: Screen) -> str:
        widget = self.widget(screen)
        match self.option, self.value, self.checked, self.expanded:
            case str(option), None, None, None:
                return _describe(widget.select_option(option, timeout=4 * _WIDGET_SECONDS))
            case None, float(value), None, None:
                return _describe(widget.set_value(value, timeout=_WIDGET_SECONDS))
            case None, None, bool(checked), None:
                return _describe((widget.check if checked else widget.uncheck)(timeout=_WIDGET_SECONDS))
            case None, None, None, bool(expanded):
                return _describe((widget.expand if expanded else widget.collapse)(timeout=_WIDGET_SECONDS))
        raise UsageError("Give one of option, value, checked and expanded.")


def _describe(outcome: Outcome) -> str:
    effect = "verified" if outcome.verified else "unknown"
    value = "" if outcome.value is None else f" It reads {outcome.value!r:.200}."
    return f"Done, by {outcome.delivery} delivery. Its effect is {effect}.{value}"


TOOLS = (Tree, Menu, Click, Fill, Read, Set)
