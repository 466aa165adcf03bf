"""A description of one widget, looked up anew each time it is used."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NoReturn, Self, TypedDict, Unpack

from ..actions import MAX_TEXT_LENGTH, ButtonName, Point
from ..errors import Error, UsageError
from ..geometry import Rect
from ..protocol import widgets
from ..protocol.locators import (
    Beside,
    Cell,
    Filter,
    Image,
    Nth,
    Query,
    Step,
    Steps,
    Words,
    spell,
    split_window,
)
from ..protocol.requests import Capture, ExpectRepaint
from ..protocol.widgets import Policy, StateName
from .cells import UNTOLD, CellText, as_tsv, corners, position_of, rows_of
from .client import Client
from .config import check_timeout
from .frame import Frame
from .handles import Handle, blocking, client_of

Text = str | re.Pattern[str]


class Traits(TypedDict, total=False):
    """The other things by which a widget can be found."""

    label: Text | None
    id: Text | None
    description: Text | None
    placeholder: Text | None
    ocr: Text | None
    image: str | os.PathLike[str] | None


@dataclass(frozen=True)
class Outcome:
    delivery: Literal["semantic", "seat"]
    verified: bool
    """True if the widget was read back and had changed as asked. False means unknown, not failed."""
    value: str | None = field(default=None, compare=False)
    """What was read back: a field's text, a number, an option, or a state such as "checked".

    Never a secret.
    """


class Located(Handle):
    def __init__(self, client: Client, steps: Steps) -> None:
        self._client = client
        self._steps = steps

    def __bool__(self) -> NoReturn:
        raise UsageError(
            f"{spell(self._steps)} is neither true nor false: it only describes a widget. "
            "Assert with expect(locator).to_be_visible(), or ask with locator.is_visible()."
        )


def steps_of(located: Located) -> Steps:
    return located._steps  # noqa: SLF001


class LocatorCalls(Located):
    def __repr__(self) -> str:
        return spell(self._steps)

    def locator(
        self,
        role: str | None = None,
        name: Text | None = None,
        text: Text | None = None,
        **traits: Unpack[Traits],
    ) -> Self:
        """A widget inside this one."""
        return self._then(query(role, name, text, traits))

    def nth(self, index: int) -> Self:
        """One of several matches, in the tree's order. The first is 0 and the last is -1."""
        return self._then(Nth(index))

    @property
    def first(self) -> Self:
        return self.nth(0)

    @property
    def last(self) -> Self:
        return self.nth(-1)

    def filter(
        self, *, visible: bool | None = None, has_text: Text | None = None, has: Self | None = None
    ) -> Self:
        """The matches that are in view (or out of it), have that text, and hold a match of `has`."""
        words = None if has_text is None else Words.of("has_text", has_text)
        if has is None:
            return self._then(Filter(visible, words))
        return self._then_with(has, "has", lambda steps: Filter(visible, words, steps))

    def right_of(self, other: Self) -> Self:
        """The nearest match to the right of the other locator's only match, in the same row."""
        return self._then_with(other, "right_of", lambda steps: Beside("right_of", steps))

    def left_of(self, other: Self) -> Self:
        """The nearest match to the left of the other locator's only match, in the same row."""
        return self._then_with(other, "left_of", lambda steps: Beside("left_of", steps))

    def above(self, other: Self) -> Self:
        """The nearest match above the other locator's only match, in the same column."""
        return self._then_with(other, "above", lambda steps: Beside("above", steps))

    def below(self, other: Self) -> Self:
        """The nearest match below the other locator's only match, in the same column."""
        return self._then_with(other, "below", lambda steps: Beside("below", steps))

    def cell(self, row: int | str, column: int | str | None = None) -> Self:
        """Any cell of this table, in view or not, by an address such as "C20" or by its row and column.

        Both count from 0. A column may be given by its header.
        """
        if isinstance(row, str) and column is None:
            return self._then(Cell(*position_of(row)))
        if isinstance(row, str) or column is None:
            raise UsageError("cell takes an address such as 'C20', or a row's number and a column.")
        return self._then(Cell(row, column))

    @blocking
    def cells(self, area: str, *, timeout: float | None = None) -> list[list[CellText]]:
        """Read a range of this table, such as "A1:C20", row by row. Each text has a `formula` too."""
        rows = self._client.call(widgets.ReadCells(self._steps, *corners(area), timeout=seconds(timeout)))
        return [[CellText(*cell) for cell in row] for row in rows]

    @blocking
    def cells_tsv(self, area: str, *, formulas: bool = False, timeout: float | None = None) -> str:
        """Read a range of this table as tab-separated lines. With `formulas`, they replace their results."""
        return as_tsv(self._marked_cells(*corners(area), bool(formulas), timeout), formulas=formulas)

    @blocking
    def fill_cells(
        self, start: str, rows: str | Sequence[Sequence[str]], *, timeout: float | None = None
    ) -> list[list[str]]:
        """Write rows, or tab-separated lines, from a cell such as "B2". Returns what the cells then hold."""
        texts, first = rows_of(rows), position_of(start)
        for row in texts:
            for text in row:
                _check_text(text)
        last = first[0] + len(texts) - 1, first[1] + max(map(len, texts)) - 1
        self._client.call(widgets.FillCells(self._steps, first, texts, timeout=seconds(timeout)))
        try:
            return [list(map(str, row)) for row in self._marked_cells(first, last, False, timeout)]
        except Error as error:
            raise type(error)(f"The cells were written, but could not be read back. {error}") from None

    @blocking
    def options(self, *, timeout: float | None = None) -> list[str]:
        """Return the names of all the items of this combo box or list. Nothing is chosen or left open."""
        return self._client.call(widgets.ReadOptions(self._steps, timeout=seconds(timeout)))

    @blocking
    def is_visible(self) -> bool:
        """Return whether it is there now, in view or scrolled away. The other `is_` calls wait for it."""
        return self._is("visible", None)

    @blocking
    def is_hidden(self) -> bool:
        return self._is("hidden", None)

    @blocking
    def is_enabled(self, *, timeout: float | None = None) -> bool:
        return self._is("enabled", timeout)

    @blocking
    def is_disabled(self, *, timeout: float | None = None) -> bool:
        return self._is("disabled", timeout)

    @blocking
    def is_checked(self, *, timeout: float | None = None) -> bool:
        return self._is("checked", timeout)

    @blocking
    def is_focused(self, *, timeout: float | None = None) -> bool:
        return self._is("focused", timeout)

    @blocking
    def is_selected(self, *, timeout: float | None = None) -> bool:
        return self._is("selected", timeout)

    @blocking
    def is_expanded(self, *, timeout: float | None = None) -> bool:
        return self._is("expanded", timeout)

    @blocking
    def all(self) -> list[Self]:
        """A locator for each widget that matches now."""
        return [self.nth(index) for index in range(self._client.call(widgets.Count(self._steps)))]

    @blocking
    def count(self) -> int:
        """How many widgets match now."""
        return self._client.call(widgets.Count(self._steps))

    @blocking
    def click(
        self,
        button: ButtonName = "left",
        count: int = 1,
        modifiers: str = "",
        *,
        position: Point | None = None,
        delivery: Policy = "auto",
        timeout: float | None = None,
    ) -> Outcome:
        """Click it once it is enabled. `position` is in pixels from its top left corner."""
        how = button, count, modifiers, _policy(delivery), position
        return self._act(widgets.ClickWidget(self._steps, *how, timeout=seconds(timeout)))

    @blocking
    def hover(self, *, position: Point | None = None, timeout: float | None = None) -> None:
        self._client.call(widgets.Hover(self._steps, position, timeout=seconds(timeout)))

    @blocking
    def focus(self, *, timeout: float | None = None) -> None:
        """Give it the keyboard's focus, without activating it. An item of a list is selected by that."""
        self._client.call(widgets.Focus(self._steps, timeout=seconds(timeout)))

    @blocking
    def scroll_into_view(self, *, timeout: float | None = None) -> None:
        self._client.call(widgets.ScrollIntoView(self._steps, timeout=seconds(timeout)))

    @blocking
    def press(self, key: str, *, timeout: float | None = None) -> None:
        """Give it the focus, and press a key or a combination."""
        self._client.call(widgets.Press(self._steps, key, timeout=seconds(timeout)))

    @blocking
    def drag_to(
        self,
        target: Self,
        *,
        source_position: Point | None = None,
        target_position: Point | None = None,
        timeout: float | None = None,
    ) -> None:
        window, own, theirs = self._in_one_window(target, "drag_to")
        ends = (*window, *own), (*window, *theirs), source_position, target_position
        self._client.call(widgets.DragTo(*ends, timeout=seconds(timeout)))

    @blocking
    def fill(
        self, text: str, *, secret: bool = False, delivery: Policy = "auto", timeout: float | None = None
    ) -> Outcome:
        """Replace its text. Secret text, and any for a password field, is kept out of traces."""
        _check_text(text)
        how = text, bool(secret), _policy(delivery)
        return self._act(widgets.Fill(self._steps, *how, timeout=seconds(timeout)))

    @blocking
    def set_value(self, value: float, *, delivery: Policy = "auto", timeout: float | None = None) -> Outcome:
        """Set a slider or a spin button to a number."""
        return self._act(widgets.SetValue(self._steps, value, _policy(delivery), timeout=seconds(timeout)))

    @blocking
    def select_option(self, option: Text, *, timeout: float | None = None) -> Outcome:
        """Choose the item with that name in a combo box or a list."""
        wanted = Words.of("option", option)
        return self._act(widgets.SelectOption(self._steps, wanted, timeout=seconds(timeout)))

    @blocking
    def check(self, *, delivery: Policy = "auto", timeout: float | None = None) -> Outcome:
        """Click it unless it is checked already."""
        return self._act(widgets.SetChecked(self._steps, True, _policy(delivery), timeout=seconds(timeout)))

    @blocking
    def uncheck(self, *, delivery: Policy = "auto", timeout: float | None = None) -> Outcome:
        return self._act(widgets.SetChecked(self._steps, False, _policy(delivery), timeout=seconds(timeout)))

    @blocking
    def expand(self, *, timeout: float | None = None) -> Outcome:
        """Open a row of a tree, or an expander, unless it is open already."""
        return self._act(widgets.SetExpanded(self._steps, True, timeout=seconds(timeout)))

    @blocking
    def collapse(self, *, timeout: float | None = None) -> Outcome:
        return self._act(widgets.SetExpanded(self._steps, False, timeout=seconds(timeout)))

    @blocking
    def tree(
        self,
        *,
        find: Text | None = None,
        brief: bool = False,
        limit: int | None = None,
        timeout: float | None = None,
    ) -> str:
        """Return an outline of it and of what is inside it. The arguments are those of the app's `tree`."""
        part = excerpt(find, brief, limit)
        return self._client.call(widgets.Subtree(self._steps, part, timeout=seconds(timeout)))

    @blocking
    def text(self, *, timeout: float | None = None) -> str:
        """Return all the text that it shows, or raise if the app does not tell that. Never a password."""
        return self._client.call(widgets.ReadText(self._steps, timeout=seconds(timeout)))

    @blocking
    def bounds(self, *, timeout: float | None = None) -> Rect:
        """The part of it that is in view, in frame pixels. Scrolls to it if need be."""
        return self._client.call(widgets.Bounds(self._steps, timeout=seconds(timeout)))

    @blocking
    def screenshot(self, *, timeout: float | None = None) -> Frame:
        """The frame, cut to its bounds."""
        bounds = self._client.call(widgets.Bounds(self._steps, timeout=seconds(timeout)))
        self._client.call(ExpectRepaint())  # a widget may be described before it is drawn
        return self._client.capture(Capture(timeout=timeout), bounds)[0]

    @blocking
    def wait_for(
        self, state: Literal["visible", "hidden"] = "visible", *, timeout: float | None = None
    ) -> None:
        """Wait until it is in the tree, or until nothing there matches."""
        if state not in ("visible", "hidden"):
            raise UsageError(f"state must be 'visible' or 'hidden', not {state!r:.80}.")
        self._client.call(widgets.WaitForWidget(self._steps, state, timeout=seconds(timeout)))

    def _then(self, step: Step) -> Self:
        return type(self)(self._client, (*self._steps, step))

    def _then_with(self, other: Self, call: str, step_for: Callable[[Steps], Step]) -> Self:
        """Add a step that refers to another locator."""
        window, own, theirs = self._in_one_window(other, call)
        return type(self)(self._client, (*window, *own, step_for(theirs)))

    def _in_one_window(self, other: Self, call: str) -> tuple[Steps, Steps, Steps]:
        """Return the step for the window that either locator is kept to, and the other steps of each."""
        if not (isinstance(other, LocatorCalls) and client_of(other) is self._client):
            raise UsageError(f"{call} takes a locator of the same app, not {other!r:.80}.")
        (window, own), (others_window, theirs) = split_window(self._steps), split_window(steps_of(other))
        if window and others_window and window.id != others_window.id:
            raise UsageError(f"{call} takes a locator of the same window, not {other!r:.200}.")
        window = window or others_window
        return (window,) if window else (), own, theirs

    def _marked_cells(
        self, first: tuple[int, int], last: tuple[int, int], formulas: bool, timeout: float | None
    ) -> list[list[CellText]]:
        """Read a range, with a mark in place of each result that the app does not tell."""
        request = widgets.ReadCells(self._steps, first, last, formulas, UNTOLD, timeout=seconds(timeout))
        return [[CellText(*cell) for cell in row] for row in self._client.call(request)]

    def _is(self, state: StateName, timeout: float | None) -> bool:
        return self._client.call(widgets.ReadState(self._steps, state, timeout=seconds(timeout)))

    def _act(self, request: widgets.OnWidget[widgets.Outcome]) -> Outcome:
        told = self._client.call(request)
        return Outcome(told.delivery, told.verified, told.value)


class Locator(LocatorCalls):
    """Made by `locator` and `ref`. A call waits for its widget, and fails if two match."""


def query(role: str | None, name: Text | None, text: Text | None, traits: Traits) -> Query:
    given = {what: each for what, each in {"name": name, "text": text, **traits}.items() if each is not None}
    if unknown := traits.keys() - Traits.__optional_keys__:
        raise UsageError(f"A locator takes {', '.join(Query.__struct_fields__)}, but not {min(unknown)}.")
    image = _image(given.pop("image")) if "image" in given else None
    return Query(role, image=image, **{what: Words.of(what, each) for what, each in given.items()})


def excerpt(find: Text | None, brief: bool, limit: int | None) -> widgets.Excerpt:
    if not (limit is None or (type(limit) is int and 0 <= limit < 1 << 31)):
        raise UsageError(f"limit must be a number of lines, 0 or more, not {limit!r:.80}.")
    return widgets.Excerpt(None if find is None else Words.of("find", find), bool(brief), limit)


def _image(path: object) -> Image:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"image must be the path of a picture file, not {path!r:.80}.")
    try:
        return Image(Path(path).name.encode(errors="replace").decode(), Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"The image cannot be read: {error}") from None


def seconds(timeout: float | None) -> float | None:
    return None if timeout is None else check_timeout(timeout)


def _policy(delivery: Policy) -> Policy | None:
    """Check a delivery. Returns None for "auto", which leaves it to the launch's option."""
    if delivery not in ("auto", "semantic", "seat"):
        raise UsageError(f"delivery must be 'auto', 'semantic' or 'seat', not {delivery!r:.80}.")
    return None if delivery == "auto" else delivery


def _check_text(text: str) -> None:
    """Refuse text that cannot be typed. The error never quotes the text, which may be a password."""
    if not isinstance(text, str):
        raise UsageError(f"The text must be a string, not {type(text).__name__}.")
    if len(text) > MAX_TEXT_LENGTH:
        raise UsageError(f"The text is over the limit of {MAX_TEXT_LENGTH:,} characters.")
    if found := re.search("[\0\ud800-\udfff]", text):
        raise UsageError(f"The text has a NUL or a lone surrogate at index {found.start()}.")
