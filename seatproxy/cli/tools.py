"""The MCP server, trace pages and the live view."""

from typing import Any

import click

from .common import TEXT, attach, emit, seat_option
from .launch_options import keyring_option, open_links_option, sandbox_options, size_option


@click.command()
@click.option("--trace", metavar="DIR", help="Record each app's run in a new folder under DIR.")
@click.option("--allow-any", is_flag=True, help="Let the model launch any program, which amounts to a shell.")
@click.option("--seat", "seats", multiple=True, metavar="NAME", help="Also offer this running seat.")
@click.option(
    "--attach", type=TEXT, multiple=True, metavar="TITLE", help="Let the model attach to this open window."
)
@click.option("--home", metavar="DIR", help="Each app's HOME, 'temporary' or 'yours', as for `launch`.")
@size_option
@keyring_option
@open_links_option
@sandbox_options
@click.argument("programs", type=TEXT, nargs=-1, metavar="PROGRAM...")
def mcp(programs: tuple[str, ...], seats: tuple[str, ...], allow_any: bool, **options: Any) -> None:
    """Serve the Model Context Protocol on stdin and stdout.

    The model may launch only the PROGRAMs named here. Each is a whole command line, such as
    'foot -e htop'. The apps that it launches end with the server.
    """
    if not (programs or allow_any or seats or options["attach"]):
        raise click.UsageError(
            "Name the programs that the model may launch, or give --allow-any, --seat or --attach."
        )
    from ..agents.mcp import serve

    serve(programs, allow_any=allow_any, seats=seats, **options)


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Where to write the page.  [default: inside RUN]")
@click.argument("run")
def trace(run: str, output: str | None) -> None:
    """Turn the trace folder RUN into one HTML page."""
    from ..trace import render

    emit({"page": str(render(run, output=output).absolute())})


@click.command()
@seat_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Listen on 127.0.0.1, for your user alone, instead of a private socket. 0 picks a port.",
)
@click.option("--interactive", is_flag=True, help="Let the viewer use the app, as the person.")
def watch(seat: str | None, port: int | None, interactive: bool) -> None:
    """Serve a headless seat over VNC until it ends."""
    emit({"address": attach(seat).watch(port=port, interactive=interactive)})
