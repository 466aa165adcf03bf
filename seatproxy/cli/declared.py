"""Makes a command of the command line from each form of each declared command."""

import functools
import re
import typing
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import click
from msgspec import Meta, structs

from ..commands import target
from ..commands.base import Command, Form
from ..commands.catalog import COMMANDS
from ..errors import UsageError
from .common import TEXT, stdin_option, text_of
from .running import counted, run, running_options


def _points(
    _context: click.Context, _parameter: click.Parameter, words: tuple[str, ...]
) -> list[list[float]]:
    try:
        return [[float(x), float(y)] for x, y in (word.split(",") for word in words)]
    except ValueError:
        raise click.BadParameter("Write each point as X,Y.") from None


# Where a field is not written as its name and type would have it. A key is "field" or "command.field".
_SPECIAL: dict[str, dict[str, Any]] = {
    "drag_along.path": {"nargs": -1, "metavar": "X,Y X,Y...", "callback": _points, "type": None},
    "menu.path": {"metavar": "ITEM..."},
    "paths": {"metavar": "FILE...", "type": click.Path(resolve_path=True)},
    "image": {"metavar": "FILE", "type": None},
    "cells": {"metavar": "RANGE"},
    "list_only": {"flag": "--list"},
    "row": {"flag": "--cell", "type": (int, TEXT), "metavar": "ROW COLUMN"},
    "resize": {"nargs": 3, "metavar": "ID W H"},
}
_JOINED = {"row": ("row", "column"), "resize": ("resize", "width", "height")}  # each is one option
_FOLLOWERS = {name for names in _JOINED.values() for name in names[1:]}


class Declared(click.Command):
    """One form of a declared command."""

    def __init__(self, kind: type[Command], form: Form) -> None:
        self._kind, self._form = kind, form
        self._arguments = {name.removesuffix("?"): not name.endswith("?") for name in form.arguments}
        self._takes_text = "text" in self._arguments
        summary = form.summary or kind.__doc__ or ""
        super().__init__(
            form.name,
            callback=self._run,
            help=summary + "\n\nPut -- before a TEXT that starts with a dash." * self._takes_text,
        )
        del self.params  # in favour of the property

    @functools.cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        """The arguments and options. To make those of every command would slow the start of each."""
        holder = click.Command(self.name, params=list(self._fields.values()))
        return running_options(stdin_option(holder) if self._takes_text else holder).params

    @functools.cached_property
    def _fields(self) -> dict[str, click.Parameter]:
        """The parameter for each of the command's fields that this form has."""
        kind, form = self._kind, self._form
        fields = {field.name: field for field in structs.fields(kind)}
        hidden = {*self._arguments, *form.fixed, *form.without, *_FOLLOWERS}
        return {
            **{
                name: _argument(kind, fields[name], required and name != "text")
                for name, required in self._arguments.items()
            },
            **{name: _option(kind, field) for name, field in fields.items() if name not in hidden},
        }

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        if any(re.fullmatch(r"-[\d.][\d.,e+-]*", word) for word in args):  # a negative number, and no option
            context.ignore_unknown_options = True
        return super().parse_args(context, args)

    def command(self, given: dict[str, Any]) -> Command:
        """Return the command that parsed parameters stand for."""
        fields = {name: value for name, value in given.items() if name in self._fields}
        if self._takes_text:
            fields["text"] = text_of(fields["text"], given["stdin"])
        for option, names in _JOINED.items():
            if values := fields.get(option):
                fields |= dict(zip(names, values, strict=True))
        if str(fields.get("column")).isdecimal():
            fields["column"] = int(fields["column"])
        try:
            command = self._kind(**fields, **self._form.fixed)
            command.check_alone()
        except UsageError as error:
            raise click.UsageError(str(error)) from None
        return command

    def _run(self, **given: Any) -> None:
        with counted(if_fails=self._kind.verb() == "type"):
            command = self.command(given)
        run(command, **{name: value for name, value in given.items() if name not in (*self._fields, "stdin")})


def _argument(kind: type[Command], field: structs.FieldInfo, required: bool) -> click.Argument:
    return click.Argument([field.name], required=required, **_reading(kind, field)[0])


def _option(kind: type[Command], field: structs.FieldInfo) -> click.Option:
    how, description = _reading(kind, field)
    flag = how.pop("flag", f"--{field.name.replace('_', '-')}")
    if how["type"] is bool:
        how = {"is_flag": True}
    elif how.get("nargs") == -1:
        how |= {"nargs": 1, "multiple": True}
    else:
        how |= {"default": field.default, "show_default": bool(field.default)}
    return click.Option([flag, field.name], help=description or target.HELP.get(field.name), **how)


def _reading(kind: type[Command], field: structs.FieldInfo) -> tuple[dict[str, Any], str | None]:
    """Return click's settings for a field's type, and the field's description."""
    plain, meta = _split(field.type)
    inner, _ = _split(next(iter(typing.get_args(plain)), plain))  # of an optional type or a list, the item's
    if typing.get_origin(plain) is Literal:
        inner = click.Choice(typing.get_args(plain))
    elif inner is str:
        inner = TEXT
    elif inner is int and (meta.ge, meta.le) != (None, None):
        inner = click.IntRange(meta.ge, meta.le)
    is_list = typing.get_origin(plain) in (list, Sequence)
    special = _SPECIAL.get(f"{kind.verb()}.{field.name}") or _SPECIAL.get(field.name, {})
    return {"type": inner, **({"nargs": -1} if is_list else {}), **special}, meta.description


def _split(hint: Any) -> tuple[Any, Any]:
    """Return a type without its constraints, and those."""
    plain, meta = typing.get_args(hint) if typing.get_origin(hint) is Annotated else (hint, Meta())
    return plain, meta


def _forms_of(kind: type[Command]) -> tuple[Form, ...]:
    if kind.forms:
        return kind.forms
    required = tuple(field.name for field in structs.fields(kind) if field.required)
    return (Form(kind.verb().replace("_", "-"), required),)


DECLARED = {form.name: Declared(kind, form) for kind in COMMANDS.values() for form in _forms_of(kind)}
