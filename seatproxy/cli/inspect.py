"""The inspector."""

import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from ..errors import UsageError
from ..linux.waiting import wait_heeding_signals
from .common import attach, complain, emit, seat_option
from .launch_options import display_option, sandbox_options, size_option, window_option
from .record import as_in_a_test, no_replay_option


@click.command(context_settings={"allow_interspersed_args": False})
@seat_option
@click.option("-o", "--output", metavar="FILE", help="Where a recording goes.  [default: test_recorded.py]")
@click.option("--force", is_flag=True, help="Overwrite FILE if it exists, once a step is recorded.")
@no_replay_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=0,
    help="Listen on this port of 127.0.0.1.  [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@display_option()
@click.option(
    "--home",
    metavar="DIR",
    help="PROGRAM's HOME: a folder, 'yours', or 'temporary' to keep nothing.  [default: an empty one]",
)
@window_option(help="Start once PROGRAM has a window with this in its title.")
@size_option
@sandbox_options
@click.argument("command", nargs=-1, metavar="[-- PROGRAM [ARGUMENT]...]")
def inspect(
    seat: str | None,
    command: tuple[str, ...],
    output: str | None,
    force: bool,
    no_replay: bool,
    port: int,
    no_browser: bool,
    **options: Any,
) -> None:
    """Pick locators, drive an app and record a test in a local page.

    The app is that of a running seat, or PROGRAM, which ends with this command. The page's address is
    printed, and whoever has it can drive the app. It is served until Ctrl+C, or Quit in the page.
    """
    from ..client import named

    options = {name: value for name, value in options.items() if value not in (None, False)}
    if len(command) == 1 and not seat and "--" not in sys.argv and command[0] in named.running():
        seat, command = command[0], ()
    if command and seat:
        raise click.UsageError("Give either --seat or a PROGRAM.")
    if options and not command:
        raise click.UsageError(f"--{min(options)} is for a PROGRAM. A running seat keeps what it has.")
    if force and not output:
        raise click.UsageError("--force needs --output.")
    if output is not None and not (Path(output).name and Path(output).absolute().parent.is_dir()):
        raise UsageError(f"{output!r} is not a file's name in a folder that exists.")
    if output and os.path.lexists(output) and not force:
        raise UsageError(f"{output} exists. Choose another name, or pass --force to overwrite it.")

    from ..client.launch import launch
    from ..inspector import InspectedApp, inspecting, opened_in_browser
    from ..protocol.requests import StartedByThePerson

    for number in (signal.SIGTERM, signal.SIGHUP):  # they too must let go of what the page holds
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: sys.exit())
    with (
        as_in_a_test(command, options) if command else contextlib.nullcontext(options) as chosen,
        launch(command, **chosen) if command else attach(seat) as app,
    ):
        inspected = InspectedApp(
            app, Path(output or "test_recorded.py"), overwrite=force, replays=not no_replay
        )
        if command:
            inspected.client.call(StartedByThePerson())
        try:
            with (
                inspecting(inspected, port) as url,
                contextlib.nullcontext() if no_browser else opened_in_browser(url),
            ):
                emit({"url": url})
                wait_heeding_signals(inspected.finished.wait)
        except SystemExit:  # nobody is there to wait for a replay
            inspected.cancel_replays()
            raise
        finally:
            inspected.report(complain)
