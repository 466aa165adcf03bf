"""The commands for screenshots and the clipboard, which read and write files."""

from __future__ import annotations

import codecs
import os
from typing import TYPE_CHECKING

import click

from ..commands.screen import Picture, Scaling
from ..geometry import Rect
from ..protocol.messages import MAX_REQUEST_BYTES
from . import files
from .common import TEXT, attach, emit, seat_option
from .running import png_name, screen_of

if TYPE_CHECKING:
    from ..client.frame import Frame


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
@click.option("--region", type=int, nargs=4, metavar="X Y W H", help="Only this part of the last screenshot.")
@click.argument("path", metavar="FILE.png", callback=png_name)
def screenshot(seat: str | None, region: tuple[int, ...] | None, path: str) -> None:
    """Save a picture of the active window.

    It has the window's menus and dialogs, and is taken after the repaint that earlier input caused.
    """
    with screen_of(seat) as screen:
        if region:
            frame = screen.part(Rect(*region))
            size = frame.width, frame.height
            picture = Picture.of(frame, Scaling.of(size).image if screen.for_model else size)
        else:
            picture = screen.show(frame := screen.capture())
        files.write_all({path: picture.png})
    if screen.for_model:
        unsettled = "" if frame.settled else f"\nnot settled: {frame.unsettled_because}"
        click.echo("screenshot: {}x{}".format(*picture.size) + unsettled)
    else:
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
