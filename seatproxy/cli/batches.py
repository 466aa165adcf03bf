"""The commands that run several steps: `batch` from JSON, and `steps` from lines of commands."""

from typing import Any

import click
from click.core import ParameterSource

from ..commands.base import Command
from ..commands.batch import Batch
from ..errors import UsageError
from . import files, quoting
from .common import seconds_option, text_of
from .declared import DECLARED
from .running import counted, run, running_options

_timeout_option = seconds_option("--timeout", help="A deadline for all the steps.")
_NOT_FOR_A_STEP = ("seat", "screenshot", "plain", "quiet", "stdin")


@click.command()
@_timeout_option
@running_options
@click.argument("file")
def batch(file: str, timeout: float | None, **options: Any) -> None:
    """Check a file of steps, then run them in order.

    FILE is a regular file that only you can write, or - for standard input. A step has a command's name
    as its type, and that command's arguments and options:

    \b
      {"schema_version": 1, "actions": [
        {"type": "click", "x": 40, "y": 60, "button": "left", "count": 1, "modifiers": "ctrl"},
        {"type": "button", "button": "left", "state": "down", "x": 40, "y": 60},
        {"type": "button", "button": "left", "state": "up"},
        {"type": "drag_along", "path": [[40, 60], [60, 80], [90, 60]]},
        {"type": "key", "key": "ctrl+a"},
        {"type": "text", "text": "hello"},
        {"type": "menu", "path": ["File", "Save As"]},
        {"type": "wait", "window": "Save"},
        {"type": "fill", "label": "Name", "text": "a.txt"},
        {"type": "set", "name": "Backup", "checked": true},
        {"type": "click", "role": "button", "name": "Save"}]}

    It stops at the first failure, releases what it holds, and prints how many were delivered.
    """
    from .formats import read_steps

    with counted():
        contents = read_steps(file)
        if contents.observation_id is not None:
            raise UsageError(
                f'{files.name_of(file)} has an "observation_id", which only `seatproxy act` checks. '
                "Run that, or remove the id."
            )
    run(Batch(contents.actions, timeout), **options)


@click.command()
@_timeout_option
@running_options
def steps(timeout: float | None, **options: Any) -> None:
    """Run commands from standard input as one batch.

    Each line is a command without the word seatproxy, quoted as for bash, where $'a\\tb' has a tab.
    No shell runs it, so nothing is expanded.

    \b
      seatproxy steps --screenshot now.png <<'END'
      menu File 'Save As'
      fill --label Name a.txt
      click --role button --name Save
      END
    """
    with counted():
        commands = [_parse(number, words) for number, words in quoting.lines(text_of(None, stdin=True))]
        if not commands:
            raise UsageError("Standard input has no command.")
    run(Batch(commands, timeout), **options)


def _parse(number: int, words: list[str]) -> Command:
    name, *rest = words
    if not (form := DECLARED.get(name)):
        raise click.UsageError(
            f"Line {number}: {name!r:.80} is no step. The steps are {', '.join(DECLARED)}."
        )
    try:
        context = form.make_context(name, rest, help_option_names=[])
        for option in _NOT_FOR_A_STEP:
            if context.get_parameter_source(option) is ParameterSource.COMMANDLINE:
                raise click.UsageError(f"A step cannot have --{option}.")
        return form.command(context.params)
    except click.UsageError as error:
        raise click.UsageError(f"Line {number}: {error.format_message()} Nothing was done.") from None
