"""Requests about widgets."""

from typing import Annotated, ClassVar, Literal, TypeVar, get_args

from msgspec import Meta, Struct

from ..actions import MAX_TEXT_LENGTH, ButtonName, Modifiers, Point
from ..geometry import Rect
from .locators import Steps, Words, spell
from .messages import Request

T = TypeVar("T")
Policy = Literal["auto", "semantic", "seat"]
Route = Literal["semantic", "seat"]
Name = Annotated[str, Meta(min_length=1, max_length=1000)]
Index = Annotated[int, Meta(ge=0, lt=1 << 31)]


class Outcome(Struct, frozen=True):
    delivery: Route
    verified: bool
    value: str | None = None


class Excerpt(Struct, frozen=True):
    """How much of an outline to give."""

    find: Words | None = None
    brief: bool = False
    limit: Index | None = None


class Tree(Request[str]):
    excerpt: Excerpt = Excerpt()
    front: bool = False
    changed: bool = False


PasswordAnswer = Literal["yes", "no", "unknown"]


class MayTakeAPassword(Request[PasswordAnswer]):
    """Whether text that is typed now could end up in a password field. "no" needs evidence."""

    focus_may_move: bool


class Menu(Request[None]):
    path: Annotated[list[Name], Meta(min_length=1, max_length=20)]


class MenuItems(Request[list[str]]):
    path: Annotated[list[Name], Meta(max_length=20)]
    marked: bool = False


class ChooseFiles(Request[None]):
    """Answer the file dialog that is in front."""

    paths: Annotated[list[str], Meta(min_length=1, max_length=1000)]


class OnWidget(Request[T]):
    steps: Annotated[Steps, Meta(min_length=1)]

    traced_as: ClassVar[str | None] = None
    """None if it only reads."""

    def details(self) -> dict[str, object]:
        """For the trace."""
        return {}


def _unusual(**arguments: object) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value not in (None, "", "left", 1)}


class Count(OnWidget[int]):
    pass


class ReadText(OnWidget[str]):
    pass


class Subtree(OnWidget[str]):
    excerpt: Excerpt = Excerpt()


class Bounds(OnWidget[Rect]):
    pass


class ReadCells(OnWidget[list[list[tuple[str, str | None]]]]):
    """Read the text and the formula of each cell from one corner to the other, both as (row, column)."""

    first: tuple[Index, Index]
    last: tuple[Index, Index]
    formulas: bool = True
    untold: str = ""
    """What to give for a formula's result that the app does not tell. If it is empty, that is an error."""


class FillCells(OnWidget[None]):
    """Write rows of texts into a table, from the cell at `first` to the right and downwards."""

    traced_as = "fill_cells"

    first: tuple[Index, Index]
    rows: list[list[Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]]]

    def details(self) -> dict[str, object]:
        return {"row": self.first[0], "column": self.first[1], "cells": sum(map(len, self.rows))}


class ReadOptions(OnWidget[list[str]]):
    traced_as = "options"


class Focus(OnWidget[None]):
    traced_as = "focus"


class ScrollIntoView(OnWidget[None]):
    traced_as = "scroll_into_view"


class ClickWidget(OnWidget[Outcome]):
    traced_as = "click"

    button: ButtonName
    count: int
    modifiers: Modifiers
    delivery: Policy | None
    position: Point | None = None

    def details(self) -> dict[str, object]:
        return _unusual(
            button=self.button, count=self.count, modifiers=self.modifiers, position=self.position
        )


class Hover(OnWidget[None]):
    traced_as = "hover"

    position: Point | None

    def details(self) -> dict[str, object]:
        return _unusual(position=self.position)


class Press(OnWidget[None]):
    traced_as = "press"

    key: str

    def details(self) -> dict[str, object]:
        return {"key": self.key}


class DragTo(OnWidget[None]):
    traced_as = "drag_to"

    target: Annotated[Steps, Meta(min_length=1)]
    source_position: Point | None
    target_position: Point | None

    def details(self) -> dict[str, object]:
        ends = _unusual(source_position=self.source_position, target_position=self.target_position)
        return {"target": spell(self.target), **ends}


class Fill(OnWidget[Outcome]):
    traced_as = "fill"  # at first without the text: the field may turn out to be for a password

    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
    secret: bool
    delivery: Policy | None


class SetValue(OnWidget[Outcome]):
    traced_as = "set_value"

    value: Annotated[float, Meta(ge=-1e300, le=1e300)]
    delivery: Policy | None

    def details(self) -> dict[str, object]:
        return {"value": self.value}


class SelectOption(OnWidget[Outcome]):
    traced_as = "select_option"

    option: Words

    def details(self) -> dict[str, object]:
        return {"option": self.option.source}


class SetChecked(OnWidget[Outcome]):
    traced_as = "set_checked"

    checked: bool
    delivery: Policy | None

    def details(self) -> dict[str, object]:
        return {"checked": self.checked}


class SetExpanded(OnWidget[Outcome]):
    traced_as = "set_expanded"

    expanded: bool

    def details(self) -> dict[str, object]:
        return {"expanded": self.expanded}


class WaitForWidget(OnWidget[None]):
    traced_as = "wait_for"

    state: Literal["visible", "hidden"]

    def details(self) -> dict[str, object]:
        return {"state": self.state}


StateName = Literal[
    "visible", "hidden", "enabled", "disabled", "checked", "unchecked", "focused", "selected", "expanded"
]
Claim = Literal["have the text", "contain the text", "have the value", "have the count", "match the tree"]


class ReadState(OnWidget[bool]):
    state: StateName


class Expect(OnWidget[None]):
    traced_as = "expect"

    claim: StateName | Claim
    text: Words | None = None
    count: int = 0
    number: float | None = None
    negated: bool = False

    @property
    def wording(self) -> str:
        """The claim as it reads after "to". It leaves out the text, which may be a password."""
        claim = f"match {self.count} widgets" if self.claim == "have the count" else self.claim
        return ("not " if self.negated else "") + (f"be {claim}" if claim in get_args(StateName) else claim)

    def details(self) -> dict[str, object]:
        return {"to": self.wording}
