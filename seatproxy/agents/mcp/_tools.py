"""The tools: the declared commands, and those that start and end apps or send a picture of their own."""

import base64
from typing import Annotated

from msgspec import Meta
from PIL import Image

from ... import actions, pictures, png
from ...commands import report
from ...commands.base import Command, Result, Start, page, quoted
from ...commands.batch import Batch
from ...commands.catalog import COMMANDS
from ...commands.screen import largest_fit
from ...errors import Error
from ...geometry import Rect
from ._apps import Apps
from ._calls import Reply, Tool, reply_to

_PICTURE_FORMATS = ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF"]  # for some others, Pillow runs a program


class Launch(Tool):
    """Start an app, with a mouse, keyboard and clipboard of its own."""

    options = ("screenshot",)
    program: str

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        number, screen = apps.launch(self.program)
        result = Result(lines=[f"Launched as app {number}."])
        report.of_launch(screen, result, apps.config, picture=picture)
        return reply_to(apps, number, result)


class Attach(Tool):
    """Reach a window that the user has open. It has only widgets: no screenshot, mouse or keys."""

    options = ()
    title: str

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        number, _ = apps.attach(self.title)
        return Reply(f"Attached as app {number}. Start with tree. stop leaves it running.")


class Spawn(Tool):
    """Start another program beside an app. They share a clipboard and a list of windows."""

    options = ("app", "screenshot")
    program: str

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        number, screen = apps.find(number)
        apps.spawn(screen, self.program)
        report.finish(screen, result := Result(), picture=picture)
        return reply_to(apps, number, result)


class Screenshot(Tool):
    """See the app's active window again."""

    read_only = True
    wait: Annotated[float, Meta(ge=0, le=30, description="Seconds to wait first.")] = 0

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        number, screen = apps.find(number)
        if self.wait:
            screen.act(actions.Wait(self.wait))
        result = Result(frame=(frame := screen.capture()), picture=screen.show(frame))
        report.tell_frame(screen, result)
        return reply_to(apps, number, result)


class Zoom(Tool):
    """Enlarge a part of the screenshot, to read small detail."""

    read_only = True
    x: int
    y: int
    width: int
    height: int

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        enlarged = apps.find(number)[1].zoom(Rect(self.x, self.y, self.width, self.height))
        return Reply("Keep using the coordinates of the whole screenshot.", enlarged)


class Clipboard(Tool):
    """Read the app's own clipboard or, given text, set it."""

    text: str | None = None
    type: Annotated[str | None, Meta(description="A MIME type, such as image/png.")] = None
    start: Start = 0

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        screen = apps.find(number)[1]
        if self.text is not None:
            screen.app.set_clipboard(self.text, type=self.type)
            return Reply("Done.")
        if not self.type:
            return Reply(quoted(page(screen.app.get_clipboard(), self.start)))
        data = screen.app.get_clipboard(type=self.type)
        try:
            if self.type.startswith("image/") and not self.type.endswith("+xml"):
                return _as_picture(data)
            return Reply(quoted(page(data.decode(), self.start)))
        except ValueError as error:
            raise Error(f"The {len(data)} bytes of {self.type} cannot be shown: {error}.") from None


def _as_picture(data: bytes) -> Reply:
    """Reply with a picture file of the app's, on white, and within the limits of a screenshot."""
    picture = pictures.read(data, _PICTURE_FORMATS)
    shown = picture.resize(largest_fit(picture.size, max(picture.size)), Image.Resampling.LANCZOS)
    rgb = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown).convert("RGB")
    encoded = base64.b64encode(png.encode(rgb.tobytes(), *rgb.size)).decode()
    return Reply(f"The picture on the clipboard is {picture.width}x{picture.height}.", encoded)


class Quit(Tool):
    """Close the app's windows and wait for its exit. Fails if it stays, as to ask whether to save."""

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        number, screen = apps.find(number)
        status = screen.app.quit()
        apps.stop(number)
        return Reply(f"It exited with status {status}.")


class Stop(Tool):
    """End the app and all it started. Unsaved work is lost."""

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        number, screen = apps.find(number)
        apps.stop(number)
        return Reply("Detached. The app is still running." if screen.is_attached else "Stopped.")


TOOLS: dict[str, type[Tool] | type[Command]] = {
    **{tool.__name__.lower(): tool for tool in (Launch, Attach, Screenshot, Zoom)},
    **COMMANDS,
    "batch": Batch,
    **{tool.__name__.lower(): tool for tool in (Clipboard, Spawn, Quit, Stop)},
}
