"""Runs a declared command on a named seat, and prints its result."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from ..client.handles import client_of
from ..commands import report
from ..commands.base import Command, Result
from ..commands.batch import Batch
from ..commands.screen import Picture, Screen, Told
from ..errors import AppHung, Error, SeatClosed
from ..linux import atomic
from . import files, signals
from .common import attach, complain, emit, harmless, seat_option

F = TypeVar("F", bound=Callable[..., Any])

_STATE = "agent-1.json"  # in the seat's directory. The name carries the format's version


class _State(msgspec.Struct):
    """What one command leaves for the next."""

    for_model: bool = False
    told: Told = msgspec.field(default_factory=Told)


def png_name(_context: click.Context, _parameter: click.Parameter, path: str | None) -> str | None:
    if path is not None and not path.lower().endswith(".png"):
        raise click.BadParameter(f"A screenshot is a PNG, so {path!r} must end in .png.")
    return path


screenshot_option = click.option(
    "--screenshot", metavar="FILE.png", callback=png_name, help="Then save a picture of the app."
)
_plain_option = click.option("--plain", is_flag=True, help="Print text, as on a seat with --agent.")
_quiet_option = click.option("--quiet", is_flag=True, help="Save the time of seeing what happened.")


def running_options(command: F) -> F:
    """Add the options that `run` takes."""
    return seat_option(screenshot_option(_plain_option(_quiet_option(command))))


@contextlib.contextmanager
def counted(*, if_fails: bool = True) -> Iterator[None]:
    """Print how many actions were delivered if the block fails."""
    try:
        yield
    except Error as error:
        if if_fails:
            emit({"delivered": error.delivered})
        raise


@contextlib.contextmanager
def screen_of(seat: str | None, *, for_model: bool = False) -> Iterator[Screen]:
    """Give the seat's app as earlier commands left it. `for_model` holds for later commands too."""
    app = attach(seat)
    path, stored = Path(client_of(app).path, _STATE), b"{}"
    with contextlib.suppress(FileNotFoundError):
        stored = path.read_bytes()
    state = msgspec.json.decode(stored, type=_State)
    before = msgspec.json.encode(state)
    state.for_model |= for_model
    try:
        yield Screen(app, for_model=state.for_model, told=state.told)
    finally:
        if (now := msgspec.json.encode(state)) != before:
            with contextlib.suppress(FileNotFoundError):  # the seat has ended
                atomic.write(path, now, private=True)


def run(command: Command, seat: str | None, screenshot: str | None, plain: bool, quiet: bool) -> None:
    """Print what was done, even if a failure, a signal or the seat's end stops the command."""
    counts = isinstance(command, Batch) or command.action is not None
    with contextlib.ExitStack() as stack:
        with counted(if_fails=counts):
            if screenshot:
                files.check_writable(screenshot)
            screen = stack.enter_context(screen_of(seat))
        screen.reports = not quiet
        received = signals.cancel_requests()
        result = report.perform(screen, command, picture=bool(screenshot))
        error = result.error
        if error and counts:  # a count goes with its seat
            result.facts["delivered"] = None if isinstance(error, SeatClosed) else error.delivered
        if received:
            emit({"delivered": result.facts.get("delivered")})
            complain(f"Interrupted by {received[0].name}. What was held has been released.")
            sys.exit(128 + received[0])
        if screenshot and not result.acted and not isinstance(error, AppHung):
            with contextlib.suppress(Error):
                result.picture = screen.show(screen.capture(0.001))
        show(screen, result, screenshot, plain=plain)
        if error:
            complain(screen.explain(error))
            sys.exit(1)


def show(screen: Screen, result: Result, screenshot: str | None, *, plain: bool = False) -> None:
    """Print a result, and save its picture."""
    text = "\n".join(result.lines) if result.error else result.text
    if screenshot and result.picture:
        text += _save(result.picture, screenshot, result)
    elif screenshot:
        text += f"\nNo screenshot: {screenshot} was not written."
        result.facts["screenshot"] = None
    if plain or screen.for_model:
        if text:
            click.echo(
                "\n".join("\t".join(map(harmless, row.split("\t"))) for row in text.strip("\n").split("\n"))
            )
    elif result.facts:
        emit(result.facts)
    elif not result.error:
        emit({})


def _save(picture: Picture, path: str, result: Result) -> str:
    """Write the picture, add it to the facts, and return a line about it."""
    files.write_all({path: picture.png})
    width, height = picture.size
    result.facts |= {"screenshot": os.path.abspath(path), "width": width, "height": height}
    return f"\nscreenshot: {width}x{height}"
