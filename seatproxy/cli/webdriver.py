"""The command that serves WebDriver."""

from typing import Any

import click

from .common import TEXT, emit
from .launch_options import sandbox_options


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=4723, show_default=True, help="0 picks one.")
@click.option("--allow-any", is_flag=True, help="Let a session launch any program, which amounts to a shell.")
@click.option("--trace", metavar="DIR", help="Record each session in a new folder under DIR.")
@click.option("--home", metavar="DIR", help="Each app's HOME, 'temporary' or 'yours', as for `launch`.")
@sandbox_options
@click.argument("programs", type=TEXT, nargs=-1, metavar="PROGRAM...")
def webdriver(programs: tuple[str, ...], port: int, allow_any: bool, **options: Any) -> None:
    """Serve W3C WebDriver, for Appium's and Selenium's clients.

    A session may launch only the PROGRAMs named here. Each is a whole command line, or the id of a .desktop
    file. One that ends in ' ...' takes any further arguments. Sessions end with the server.
    """
    if not (programs or allow_any):
        raise click.UsageError("Name the programs that a session may launch, or give --allow-any.")
    from ..webdriver import serve

    launch: Any = options
    serve(
        programs, allow_any=allow_any, port=port, options=launch, on_listening=lambda url: emit({"url": url})
    )
