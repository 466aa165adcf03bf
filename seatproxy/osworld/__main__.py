"""Runs one of OSWorld's runner scripts on seats: python -m seatproxy.osworld run.py ARGUMENTS..."""

import contextlib
import importlib
import os
import runpy
import sys
import time
import types

import click

from ..errors import Error
from ._env import on_seats, osworld


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--network", is_flag=True, help="Let each guest reach the web.")
@click.option("--trace", metavar="DIR", help="Record each guest's run in a new folder under DIR.")
@click.argument("script", type=click.Path(exists=True, dir_okay=False))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def main(network: bool, trace: str | None, script: str, arguments: tuple[str, ...]) -> None:
    """Run SCRIPT, with a seat for each DesktopEnv that it makes, whatever provider it names."""
    sys.argv = [script, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.abspath(script)))
    try:
        osworld().DesktopEnv = on_seats(network, trace)
    except Error as error:
        raise click.ClickException(str(error)) from None
    # Its loop sleeps for a minute after each reset, and again before it scores. A guest waits by itself.
    with contextlib.suppress(ModuleNotFoundError):
        without_sleep = types.SimpleNamespace(**vars(time) | {"sleep": lambda _: None})
        vars(importlib.import_module("lib_run_single"))["time"] = without_sleep
    runpy.run_path(script, run_name="__main__")


main(prog_name="python -m seatproxy.osworld")
