"""Reaching a window that is already open."""

import os

import click
import msgspec

from .common import TEXT, emit, seconds_option
from .running import screen_of


@click.command()
@click.option(
    "--name", metavar="NAME", help="What to give later commands as --seat.  [default: a random name]"
)
@click.option("--pid", type=click.IntRange(1), help="Choose among windows with the same title.")
@seconds_option("--timeout", default=30, help="How long later commands wait for the app.  [default: 30]")
@seconds_option(
    "--idle-timeout",
    default=3600,
    help="Let go of the app after this long without a command.  [default: 3600]",
)
@click.option("--agent", is_flag=True, help="For a model: have later commands print short text.")
@click.argument("title", type=TEXT, required=False)
def attach(
    title: str | None, name: str | None, pid: int | None, timeout: float, idle_timeout: float, agent: bool
) -> None:
    """Reach an open window by its TITLE, or list the windows.

    Later commands read its app's widgets and act on them. There are no screenshots, clicks on points or
    keys. `stop` leaves the app running.
    """
    from ..client import attaching

    if title is None:
        return emit({"windows": msgspec.to_builtins(attaching.attachable())})
    name = name or os.urandom(4).hex()
    window = attaching.attach_named(title, pid, timeout, name, idle_timeout)
    with screen_of(name, for_model=agent):
        emit({"seat": name, **msgspec.to_builtins(window)})
