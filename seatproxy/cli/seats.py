"""Starting, listing and stopping seats."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

from ..commands import report
from ..commands.base import Result
from . import files
from .common import attach, emit, seat_option, seconds_option
from .launch_options import (
    display_option,
    keyring_option,
    open_links_option,
    sandbox_options,
    size_option,
    transport_option,
    window_option,
)
from .running import screen_of, screenshot_option, show

if TYPE_CHECKING:
    from ..client.named import Record


def _describe(name: str, record: Record) -> dict[str, object]:
    return {
        "seat": name,
        "command": record.command,
        "pid": record.pid,
        "transport": record.transport,
        "trace": record.trace,
    }


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--name", metavar="NAME", help="What to call the seat.  [default: a random name]")
@display_option(default="auto")
@transport_option
@click.option(
    "--bus",
    type=click.Choice(["private", "desktop"]),
    default="private",
    help="Which D-Bus session bus the app gets.  [default: private]",
)
@size_option
@click.option("--scale", type=float, metavar="N", help="Run headless, with N pixels for each logical one.")
@click.option("--dark", is_flag=True, help="Ask the app for its dark look.")
@keyring_option
@open_links_option
@seconds_option(
    "--timeout",
    default=30,
    help="How long to wait for the first window, and later for any answer from the app.  [default: 30]",
)
@seconds_option(
    "--idle-timeout",
    default=3600,
    help="End the seat and the app after this long without a command.  [default: 3600]",
)
@click.option(
    "--home",
    metavar="DIR",
    help="The app's own HOME; 'temporary' for an empty one that goes with the seat; or 'yours' for your "
    "settings and profiles.  [default: your HOME, with settings of its own]",
)
@window_option(help="Return once a window has this text in its title.")
@click.option(
    "--delivery",
    type=click.Choice(["auto", "semantic", "seat"]),
    default="auto",
    help="How commands reach a ref, unless they say otherwise.  [default: auto]",
)
@click.option("--trace", metavar="DIR", help="Record all input to this seat in a new folder under DIR.")
@click.option(
    "--agent",
    is_flag=True,
    help="For a model: shrink screenshots to fit it, and print results as short text.",
)
@screenshot_option
@sandbox_options
@click.argument("command", nargs=-1, required=True, metavar="-- PROGRAM [ARGUMENT]...")
def launch(
    command: tuple[str, ...],
    name: str | None,
    idle_timeout: float,
    agent: bool,
    screenshot: str | None,
    **options: Any,
) -> None:
    """Start an app on a seat of its own.

    Returns once a real window has a frame. The seat lasts until `stop`, the app's exit or the idle
    timeout. The app inherits this command's environment and working directory, unless it is sandboxed.
    """
    from ..client import named
    from ..client.config import LaunchConfig

    name = name or os.urandom(4).hex()
    if screenshot:
        files.check_writable(screenshot)
    config = LaunchConfig(command, **options)
    facts = _describe(name, named.launch(config, name, idle_timeout))
    if not (agent or screenshot):
        return emit(facts)
    with screen_of(name, for_model=agent) as screen:
        result = Result(facts, [f"seat: {name}"])
        report.of_launch(screen, result, config, picture=bool(screenshot))
        show(screen, result, screenshot)


@click.command(context_settings={"allow_interspersed_args": False})
@seat_option
@click.argument("command", nargs=-1, required=True, metavar="-- PROGRAM [ARGUMENT]...")
def spawn(seat: str | None, command: tuple[str, ...]) -> None:
    """Start another program on a seat.

    It gets the app's environment, working directory and clipboard.
    """
    emit({"pid": attach(seat).spawn(command)})


@click.command("list")
def list_seats() -> None:
    """List the seats that `launch` started."""
    from ..client import named

    emit({"seats": [_describe(name, record) for name, record in named.running().items()]})


@click.command("quit")
@seat_option
def quit_app(seat: str | None) -> None:
    """Close the app's windows as a person would, and wait for its exit.

    Prints the app's exit status. If the app stays, as it does to ask whether to save, this fails and the
    seat lives on.
    """
    emit({"status": attach(seat).quit()})


@click.command()
@seat_option
def stop(seat: str | None) -> None:
    """End the app and all it started, and remove the seat.

    A save that is under way may finish, but the app is not asked to save. For that, use `quit`.
    """
    from ..client import named

    name = named.choose(seat)
    named.stop(name)
    emit({"seat": name})
