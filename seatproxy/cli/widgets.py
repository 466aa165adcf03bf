"""The commands that act on a widget, which is named by a ref from the tree or found by sight."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click
from msgspec import structs

from ..actions import Click
from ..protocol.requests import Perform
from .common import TEXT, attach, counted, deliver, emit, seat_option, stdin_option, text_of
from .inputs import SIGNED, parameter_for

if TYPE_CHECKING:
    from ..client.locator import Locator, Outcome
    from ..protocol.widgets import Policy

_delivery = click.option(
    "--delivery",
    type=click.Choice(["auto", "semantic", "seat"]),
    default="auto",
    help="Reach a widget through its toolkit, or by mouse and keyboard. auto chooses.",
)


def _on_widget(*, required: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options that name a widget, and call it with that `widget`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @seat_option
        @click.option("--ref", type=TEXT, metavar="REF", help="The widget with this ref in `tree`.")
        @click.option(
            "--cell", type=(int, TEXT), metavar="ROW COLUMN", help="Of that table. From 0, or a header."
        )
        @click.option("--ocr", type=TEXT, metavar="WORDS", help="These words, found by sight.")
        @click.option("--image", metavar="FILE", help="This picture, found by sight.")
        @functools.wraps(command)
        def run(seat: str | None, cell: tuple[int, str] | None, **options: Any) -> None:
            ways = {way: given for way in ("ref", "ocr", "image") if (given := options.pop(way)) is not None}
            if ways and options.get("x") is not None:
                raise click.UsageError("Give either X and Y, or --ref.")
            if len(ways) > 1 or (not ways and (required or cell)):
                raise click.UsageError("Give one of --ref, --ocr and --image.")
            widget = None
            if ways:
                widget = attach(seat).ref(ways["ref"]) if "ref" in ways else attach(seat).locator(**ways)
            if widget is not None and cell:
                widget = widget.cell(cell[0], int(cell[1]) if cell[1].isdecimal() else cell[1])
            command(widget=widget, **options, **({} if required else {"seat": seat}))

        return run

    return decorate


@click.command()
@_on_widget(required=False)
def tree(seat: str | None, widget: Locator | None) -> None:
    """Outline the app's widgets, with a ref for each.

    With --ref, only what is inside that one. Give a ref to `click --ref`, `fill --ref` and the like.
    """
    emit({"tree": (attach(seat) if widget is None else widget).tree()})


@click.command()
@seat_option
@click.option("--list", "lists", is_flag=True, help="List that menu's items, and choose none.")
@click.argument("path", type=TEXT, nargs=-1, metavar="ITEM...")
def menu(seat: str | None, lists: bool, path: tuple[str, ...]) -> None:
    """Click through a menu, as in: menu File 'Save As...'."""
    if lists:
        return emit({"items": attach(seat).menu_items(*path)})
    if not path:
        raise click.UsageError("Missing argument 'ITEM...'.")
    attach(seat).menu(*path)
    emit({"menu": path})


@click.command(
    "click",
    context_settings=SIGNED,
    params=[parameter_for(field) for field in structs.fields(Click) if not field.required],
)
@_on_widget(required=False)
@_delivery
@click.argument("x", type=float, required=False)
@click.argument("y", type=float, required=False)
def click_at(
    seat: str | None, widget: Locator | None, x: float | None, y: float | None, delivery: Policy, **how: Any
) -> None:
    """Click a point or a widget."""
    if widget is not None:
        _report(widget.click(**how, delivery=delivery))
    elif x is not None and y is not None:
        if delivery == "semantic":
            raise click.UsageError("--delivery semantic needs --ref.")
        with counted():
            deliver(seat, Perform([Click(x, y, **how)]))
    else:
        raise click.UsageError("Give either X and Y, or --ref.")


@click.command()
@_on_widget()
@_delivery
@click.option("--secret", is_flag=True, help="Keep the text out of the trace.")
@stdin_option
@click.argument("text", type=TEXT, required=False)
def fill(widget: Locator, text: str | None, stdin: bool, secret: bool, delivery: Policy) -> None:
    """Replace the text of a field or a cell."""
    _report(widget.fill(text_of(text, stdin), secret=secret, delivery=delivery))


@click.command()
@_on_widget()
def text(widget: Locator) -> None:
    """Read a field, a cell or a document, whole."""
    emit({"text": widget.text()})


@click.command()
@_on_widget()
@click.argument("area", type=TEXT, metavar="RANGE")
def cells(widget: Locator, area: str) -> None:
    """Read a range of a table, such as A1:C20, with its formulas."""
    rows = widget.cells(area)
    emit(
        {
            "cells": [list(map(str, row)) for row in rows],
            "formulas": [[each.formula for each in row] for row in rows],
        }
    )


@click.command()
@_on_widget()
def options(widget: Locator) -> None:
    """List the items of a combo box or a list."""
    emit({"options": widget.options()})


@click.command()
@_on_widget()
@click.argument("option", type=TEXT)
def select_option(widget: Locator, option: str) -> None:
    """Choose an item in a combo box or a list."""
    _report(widget.select_option(option))


@click.command(context_settings=SIGNED)
@_on_widget()
@click.argument("value", type=float)
def set_value(widget: Locator, value: float) -> None:
    """Set a slider or a spin button."""
    _report(widget.set_value(value))


def _state_command(verb: str, summary: str) -> click.Command:
    return click.command(verb, help=summary)(_on_widget()(lambda widget: _report(getattr(widget, verb)())))


def _report(outcome: Outcome) -> None:
    emit({"delivery": outcome.delivery, "verified": outcome.verified, "value": outcome.value})


COMMANDS = [
    *(tree, menu, click_at, fill, text, cells, options, select_option, set_value),
    _state_command("check", "Check a box, unless it is checked."),
    _state_command("uncheck", "Uncheck a box, unless it is unchecked."),
    _state_command("expand", "Open a row of a tree, unless it is open."),
    _state_command("collapse", "Close a row of a tree, unless it is closed."),
]
