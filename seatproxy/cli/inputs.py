"""Mouse and keyboard. Each action has a command, which is made from its fields."""

import typing
from typing import Annotated, Any, Literal

import click
from msgspec import Meta, structs

from ..actions import VERBS, Action, Scroll
from ..errors import UsageError
from ..protocol.requests import Perform
from . import files
from .common import TEXT, counted, deliver, seat_option, seconds_option, stdin_option, text_of

# So that -5 is a coordinate, to be refused as outside the frame, and not an unknown option.
SIGNED = {"ignore_unknown_options": True}


def _points(
    _context: click.Context, _parameter: click.Parameter, words: tuple[str, ...]
) -> list[list[float]]:
    try:
        return [[float(x), float(y)] for x, y in (word.split(",") for word in words)]
    except ValueError:
        raise click.BadParameter("Write each point as X,Y.") from None


_ARGUMENTS: dict[str, dict[str, Any]] = {
    "path": {"nargs": -1, "metavar": "X,Y X,Y...", "callback": _points, "required": True},
    "paths": {"nargs": -1, "metavar": "FILE...", "type": click.Path(resolve_path=True), "required": True},
    "text": {"type": TEXT, "required": False},
}


def parameter_for(field: structs.FieldInfo) -> click.Parameter:
    """Make the parameter for an action's field: an argument if it is required, and else an option."""
    if field.name in _ARGUMENTS:
        return click.Argument([field.name], **_ARGUMENTS[field.name])
    plain, meta = (
        typing.get_args(field.type) if typing.get_origin(field.type) is Annotated else (field.type, Meta())
    )
    kind: Any = next(iter(typing.get_args(plain)), plain)  # of an optional type, the type itself
    if typing.get_origin(plain) is Literal:
        kind = click.Choice(typing.get_args(plain))
    elif kind is str:
        kind = TEXT
    elif kind is int:
        kind = click.IntRange(meta.ge, meta.le)
    if field.required:
        return click.Argument([field.name], type=kind)
    how = {"is_flag": True} if kind is bool else {"type": kind, "show_default": bool(field.default)}
    return click.Option([f"--{field.name}"], default=field.default, help=meta.description, **how)


def command_for(verb: str, kind: type[Action]) -> click.Command:
    @counted()
    def run(seat: str | None, stdin: bool = False, **fields: Any) -> None:
        if "text" in fields:
            fields["text"] = text_of(fields["text"], stdin)
        action = kind(**fields)
        if isinstance(action, Scroll) and not (action.dx or action.dy):
            raise click.UsageError("Say how far to scroll, as in --dy 3.")
        deliver(seat, Perform([action]))

    names = kind.__struct_fields__
    command = click.Command(
        verb.replace("_", "-"),
        context_settings=SIGNED if "x" in names or "path" in names else {},
        callback=run,
        params=[parameter_for(field) for field in structs.fields(kind)],
        help=f"{kind.__doc__}\n\nPut -- before a TEXT that starts with a dash."
        if "text" in names
        else kind.__doc__,
    )
    return seat_option(stdin_option(command) if "text" in names else command)


@click.command()
@seat_option
@seconds_option("--timeout", help="A deadline for the whole batch.")
@click.argument("file")
@counted()
def batch(seat: str | None, file: str, timeout: float | None) -> None:
    """Check a file of actions, then run them in order.

    FILE is a regular file that only you can write, or - for standard input:

    \b
      {"schema_version": 1, "actions": [
        {"type": "click", "x": 40, "y": 60, "button": "left", "count": 1, "modifiers": "ctrl"},
        {"type": "move", "x": 50, "y": 60},
        {"type": "button", "button": "left", "state": "down", "x": 40, "y": 60},
        {"type": "button", "button": "left", "state": "up"},
        {"type": "drag", "x": 40, "y": 60, "to_x": 90, "to_y": 60},
        {"type": "drag_along", "path": [[40, 60], [60, 80], [90, 60]]},
        {"type": "scroll", "x": 50, "y": 60, "dx": 0, "dy": 3},
        {"type": "key", "key": "ctrl+a"},
        {"type": "text", "text": "hello"},
        {"type": "wait", "seconds": 0.5}]}

    It stops at the first failure, releases what it holds, and prints how many were delivered.
    """
    from .formats import read_batch

    contents = read_batch(file)
    if contents.observation_id is not None:
        raise UsageError(
            f'{files.name_of(file)} has an "observation_id", which only `seatproxy act` checks. '
            "Run that, or remove the id."
        )
    deliver(seat, Perform(contents.actions, balanced=True, timeout=timeout))


COMMANDS = [*(command_for(verb, kind) for verb, kind in VERBS.items()), batch]
