"""The fields by which a command names a widget."""

from typing import Any

from ..client.cells import corners
from ..client.locator import Locator
from ..errors import UsageError
from .base import Command
from .screen import Screen

HELP = {
    "role": "The widget with this role, such as button.",
    "name": "With exactly this name.",
    "text": "With this in its text.",
    "has_text": "With this in its text.",
    "label": "The field with this label.",
    "placeholder": "The field with this hint.",
    "description": "With this description, which is often the tooltip.",
    "id": "With this id from the app's author.",
    "ocr": "These words, found by sight.",
    "image": "This picture, found by sight.",
    "nth": "Which of several matches, from 0.",
    "ref": "The widget with this ref, or what the other fields name inside it.",
    "window": "In the window with this in its title.",
    "cells": "A cell or a range of the table, such as B2 or A1:C9.",
    "row": "A cell by its row and column, from 0. The column may be a header.",
}
"""Kept apart from the fields, so that MCP need not repeat it for each tool."""

_TRAITS = ("role", "name", "label", "placeholder", "description", "id", "ocr", "image")


class OnWidget(Command, kw_only=True):
    role: str | None = None
    name: str | None = None
    text: str | None = None
    label: str | None = None
    placeholder: str | None = None
    description: str | None = None
    id: str | None = None
    ocr: str | None = None
    image: str | None = None
    nth: int | None = None
    ref: str | None = None
    window: str | None = None

    def __post_init__(self) -> None:
        if self.ref is not None and self.window is not None:
            raise UsageError("A ref needs no window. Leave one out.")
        if self.nth is not None and not self.query:
            raise UsageError("nth picks among the matches of a role, a name or the like. Give one.")

    @property
    def query(self) -> dict[str, Any]:
        """The arguments for `locator`."""
        traits = {trait: getattr(self, trait) for trait in _TRAITS} | {"text": self.sought_text}
        return {trait: value for trait, value in traits.items() if value is not None}

    @property
    def sought_text(self) -> str | None:
        return self.text

    @property
    def names_widget(self) -> bool:
        return bool(self.query) or self.ref is not None

    def require_widget(self) -> None:
        if not self.names_widget:
            raise UsageError("Name a widget, as by its role and name, its label or its ref.")

    def check(self, screen: Screen) -> None:
        if self.ref is not None:
            screen.app.ref(self.ref)
        if self.query:
            screen.app.locator(**self.query)

    def widget(self, screen: Screen) -> Locator:
        return self._locate(screen, self.query)

    def _locate(self, screen: Screen, query: dict[str, Any]) -> Locator:
        app = screen.app
        if self.ref is not None:
            found = app.ref(self.ref).locator(**query) if query else app.ref(self.ref)
        elif self.window is not None:
            found = app.wait_for_window(self.window, timeout=screen.timeout()).locator(**query)
        else:
            found = app.locator(**query)
        return found if self.nth is None else found.nth(self.nth)


class OnWidgetOrCell(OnWidget, kw_only=True):
    cells: str | None = None
    row: int | None = None
    column: int | str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.row is None) != (self.column is None) or (self.row is not None and self.cells is not None):
            raise UsageError("For a cell, give both row and column, or else cells.")

    @property
    def names_widget(self) -> bool:
        return super().names_widget or self.cells is not None or self.row is not None

    def check(self, screen: Screen) -> None:
        super().check(screen)
        if self.cells is not None:
            corners(self.cells)

    def table(self, screen: Screen) -> Locator:
        """Return the table that the cells are of. If there is only one, it need not be named."""
        return self._locate(screen, self.query if super().names_widget else {"role": "table"})

    def widget(self, screen: Screen) -> Locator:
        if self.cells is not None:
            return self.table(screen).cell(self.cells)
        if self.row is not None:
            return self.table(screen).cell(self.row, self.column)
        return super().widget(screen)
