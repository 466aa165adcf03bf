"""What the commands share: choosing a seat, reading text and printing."""

from __future__ import annotations

import functools
import json
from typing import TYPE_CHECKING

import click

from ..errors import UsageError
from . import files

if TYPE_CHECKING:
    from ..client.app import App

seat_option = click.option("--seat", metavar="NAME", help="Which seat. Not needed when only one is running.")


def _seconds(_context: click.Context, _option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= 1e6:  # FloatRange would let nan through
        raise click.BadParameter(f"{seconds:g} is not above 0 and at most a million.")
    return seconds


seconds_option = functools.partial(click.option, type=float, metavar="SECONDS", callback=_seconds)


stdin_option = click.option(
    "--stdin", is_flag=True, help="Read the text from standard input, where other users cannot see it."
)


def text_of(text: str | None, stdin: bool) -> str:
    if (text is not None) == stdin:
        raise click.UsageError("Give either TEXT or --stdin.")
    try:
        return files.read("-").decode("utf-8-sig") if text is None else text
    except UnicodeDecodeError as error:
        raise UsageError(f"Byte {error.start} of standard input is not UTF-8. Convert the text.") from None


class _Text(click.types.StringParamType):
    """An argument that is text. A file's name or a command may hold any bytes, and is not of this type."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            value.encode()
        except UnicodeEncodeError as error:
            self.fail(f"Character {error.start} is not UTF-8. Convert the text.", param, ctx)
        return value


TEXT = _Text()


def attach(seat: str | None) -> App:
    from ..client.named import connect

    return connect(seat)


def to_json(value: object, indent: int | None = None) -> bytes:
    return harmless(json.dumps(value, ensure_ascii=False, indent=indent)).encode() + b"\n"


def emit(value: object, indent: int | None = None) -> None:
    click.echo(to_json(value, indent), nl=False)


def complain(message: str) -> None:
    click.echo(f"seatproxy: {harmless(message)}", err=True)


def harmless(text: str) -> str:
    """Escape control characters as JSON does, so that an app's text cannot steer a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)
