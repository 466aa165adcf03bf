"""The commands for screenshots, the clipboard and windows."""

from __future__ import annotations

import codecs
import os
from typing import TYPE_CHECKING

import click

from ..errors import NoWindow
from ..protocol.messages import MAX_REQUEST_BYTES
from . import files
from .common import TEXT, attach, emit, seat_option

if TYPE_CHECKING:
    from ..client.frame import Frame


def png_name(_context: click.Context, _parameter: click.Parameter, path: str) -> str:
    if not path.lower().endswith(".png"):
        raise click.BadParameter(f"A screenshot is a PNG, so {path!r} must end in .png.")
    return path


def describe(frame: Frame, path: str) -> dict[str, object]:
    return {
        "screenshot": os.path.abspath(path),
        "width": frame.width,
        "height": frame.height,
        "scale": frame.scale,
        "settled": frame.settled,
        **({} if frame.settled else {"unsettled_because": frame.unsettled_because}),
    }


@click.command()
@seat_option
@click.option("--region", type=int, nargs=4, metavar="X Y W H", help="Only this part of the frame.")
@click.argument("path", metavar="FILE.png", callback=png_name)
def screenshot(seat: str | None, region: tuple[int, ...] | None, path: str) -> None:
    """Save a picture of the active window.

    It has the window's menus and dialogs, and is taken after the repaint that earlier input caused.
    """
    frame = attach(seat).capture(region=region)
    files.write_all({path: frame.png()})
    emit(describe(frame, path))


@click.command()
@seat_option
@click.option("--type", "mime_type", type=TEXT, metavar="MIME", help="Such as image/png.  [default: text]")
@click.option("--primary", is_flag=True, help="Use the primary selection.")
@click.option("--set", "source", metavar="FILE", help="Put this file on it, or - for standard input.")
@click.option("--output", metavar="FILE", help="Save its content here.")
def clipboard(
    seat: str | None, mime_type: str | None, primary: bool, source: str | None, output: str | None
) -> None:
    """Read or set the seat's own clipboard.

    Prints its text and its MIME types.
    """
    if source and output:
        raise click.UsageError("Give --set or --output, not both.")
    if mime_type and not (source or output):
        raise click.UsageError("--type needs --set or --output.")
    app, wanted = attach(seat), mime_type or "text/plain"
    if source:
        content = files.read(source, MAX_REQUEST_BYTES)
        if wanted.startswith("text/plain"):
            content = content.removeprefix(codecs.BOM_UTF8)
        app.set_clipboard(content, primary=primary, type=wanted)
    elif output:
        files.write_all({output: app.get_clipboard(primary=primary, type=wanted)})
    text = {} if source or output else {"text": app.get_clipboard(primary=primary)}
    emit({**text, "types": app.clipboard_types(primary=primary)})


@click.command()
@seat_option
@click.option("--activate", type=int, metavar="ID", help="First make this the window to see and type into.")
@click.option("--close", type=int, metavar="ID", help="Ask the app to close this window, and list nothing.")
@click.option("--resize", type=int, nargs=3, metavar="ID W H", help="First give this window that size.")
@click.option("--maximize", type=int, metavar="ID", help="First maximize this window.")
@click.option("--fullscreen", type=int, metavar="ID", help="First make this window fill the screen.")
@click.option("--restore", type=int, metavar="ID", help="First undo --maximize and --fullscreen.")
def windows(seat: str | None, **options: int | tuple[int, ...] | None) -> None:
    """List, activate, resize or close the app's windows."""
    given = {verb: value for verb, value in options.items() if value is not None}
    if len(given) > 1:
        raise click.UsageError("Give --{} or --{}, not both.".format(*given))
    app = attach(seat)
    for verb, value in given.items():
        window_id, *size = value if isinstance(value, tuple) else [value]
        by_id = {window.id: window for window in app.windows}
        if window_id not in by_id:
            raise NoWindow(f"No window has the id {window_id}. The ids are {list(by_id)}.")
        getattr(by_id[window_id], verb)(*size)
    if "close" in given:
        return emit({})  # the app may be exiting, with nobody left to ask for a list
    listed = [
        {
            "id": window.id,
            "title": window.title,
            "app_id": window.app_id,
            "width": window.size[0],
            "height": window.size[1],
            "active": window.active,
            "parent_id": window.parent_id,
        }
        for window in app.windows
    ]
    emit({"windows": listed})
