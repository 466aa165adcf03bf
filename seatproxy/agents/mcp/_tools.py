"""The tools. A class's name, docstring and fields are what the model reads."""

import base64
from typing import Annotated, cast

from msgspec import Meta, defstruct, structs
from PIL import Image

from ... import actions, pictures, png
from ...actions import Action
from ...errors import Error, NoWindow, UsageError
from ...geometry import Rect
from .._screen import Screen, largest_fit
from . import _widgets
from ._apps import Apps
from ._calls import OnApp, Reply, Start, Tool, as_json, as_text, report_action, with_screenshot

_PICTURE_FORMATS = ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF"]  # for some others, Pillow runs a program


class Launch(Tool):
    """Start an app, with a mouse, keyboard and clipboard of its own. Returns its number and a screenshot."""

    program: str

    def call(self, apps: Apps) -> Reply:
        number, screen = apps.launch(self.program)
        trace = f" Its trace is in {screen.app.trace_path}." if screen.app.trace_path else ""
        return report_action(apps, number, f"Launched as app {number}.{trace}")


class Spawn(OnApp):
    """Start another program beside an app, sharing its clipboard. Its window joins the app's windows."""

    program: str

    def call(self, apps: Apps) -> Reply:
        number, screen = apps.find(self.app)
        apps.spawn(screen, self.program)
        return report_action(apps, number, "Started.")


class Screenshot(OnApp):
    """See the app's active window. Every action already returns one, so use this to look again later."""

    read_only = True
    wait: Annotated[float, Meta(ge=0, le=30, description="Seconds to wait first, for a slow app.")] = 0

    def run(self, screen: Screen) -> Reply:
        if self.wait:
            screen.act(actions.Wait(self.wait))
        return with_screenshot(screen)


class Zoom(OnApp):
    """Enlarge a part of the screenshot, to read small detail."""

    read_only = True
    x: int
    y: int
    width: int
    height: int

    def run(self, screen: Screen) -> Reply:
        enlarged = screen.zoom(Rect(self.x, self.y, self.width, self.height))
        return Reply("Keep using the coordinates of the whole screenshot.", enlarged)


class Batch(OnApp):
    """Run several actions in order, with one screenshot at the end. All are checked before the first.

    It stops at a failure and says how many were delivered. A key or button that goes down must come up.
    """

    actions: Annotated[list[Action], Meta(min_length=1)]

    def run(self, screen: Screen) -> None:
        try:
            screen.batch(self.actions)
        except Error as error:
            error.add_note(f"{error.delivered} of {len(self.actions)} actions were delivered.")
            raise


class Windows(OnApp):
    """List the app's windows. Or give one id: to activate (see and drive) that window, size it or close it.

    resize takes width and height, in the pixels that the list has. restore undoes maximize and fullscreen.
    """

    activate: int | None = None
    close: int | None = None
    resize: int | None = None
    maximize: int | None = None
    fullscreen: int | None = None
    restore: int | None = None
    width: int | None = None
    height: int | None = None

    def run(self, screen: Screen) -> Reply | None:
        windows = {window.id: window for window in screen.app.windows}
        verbs = "activate", "close", "resize", "maximize", "fullscreen", "restore"
        chosen = {verb: id for verb in verbs if (id := getattr(self, verb)) is not None}
        size = [side for side in (self.width, self.height) if side is not None]
        if len(chosen) > 1:
            raise UsageError("Give {} or {}, not both.".format(*chosen))
        if len(size) != (2 if "resize" in chosen else 0):
            raise UsageError("resize, width and height go together.")
        if not chosen:
            fields = "id", "title", "size", "active", "parent_id"
            return as_json([{name: getattr(window, name) for name in fields} for window in windows.values()])
        [(verb, id)] = chosen.items()
        if id not in windows:
            raise NoWindow(f"There is no window {id}. The ids are {list(windows)}.")
        getattr(windows[id], verb)(*size)
        return None


class Clipboard(OnApp):
    """Read the app's clipboard or, given text, set it. The user's own clipboard is not touched."""

    text: str | None = None
    type: Annotated[str | None, Meta(description='A MIME type, such as "text/html" or "image/png".')] = None
    start: Start = 0

    def run(self, screen: Screen) -> Reply:
        if self.text is not None:
            screen.app.set_clipboard(self.text, type=self.type)
            return Reply("Done.")
        if not self.type:
            return as_text(screen.app.get_clipboard(), self.start)
        data = screen.app.get_clipboard(type=self.type)
        try:
            if self.type.startswith("image/") and not self.type.endswith("+xml"):
                return _as_picture(data)
            return as_text(data.decode(), self.start)
        except ValueError as error:
            raise Error(f"The {len(data)} bytes of {self.type} cannot be shown: {error}.") from None


def _as_picture(data: bytes) -> Reply:
    """Reply with a picture file of the app's, on white, and within the limits of a screenshot."""
    picture = pictures.read(data, _PICTURE_FORMATS)
    shown = picture.resize(largest_fit(picture.size, max(picture.size)), Image.Resampling.LANCZOS)
    rgb = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown).convert("RGB")
    encoded = base64.b64encode(png.encode(rgb.tobytes(), *rgb.size)).decode()
    return Reply(f"The picture on the clipboard is {picture.width}x{picture.height}.", encoded)


class Quit(OnApp):
    """Close the app's windows and wait for its exit. Fails if it stays, as to ask whether to save."""

    def call(self, apps: Apps) -> Reply:
        number, screen = apps.find(self.app)
        status = screen.app.quit()
        apps.stop(number)
        return Reply(f"It exited with status {status}.")


class Stop(OnApp):
    """End the app and all it started. Unsaved work is lost."""

    def call(self, apps: Apps) -> Reply:
        apps.stop(apps.find(self.app)[0])
        return Reply("Stopped.")


def _tool_for(verb: str, kind: type[Action]) -> type[Tool]:
    """Make the tool for an action, from its fields and its docstring."""

    def run(self: OnApp, screen: Screen) -> None:
        action = kind(*(getattr(self, name) for name in kind.__struct_fields__))
        if isinstance(action, actions.Scroll) and not (action.dx or action.dy):
            raise UsageError("Say how far to scroll, in notches: dy=3 is down, and dy=-3 is up.")
        screen.act(action)

    fields = [(field.name, field.type, field.default) for field in structs.fields(kind)]
    made = defstruct(verb, fields, bases=(OnApp,), namespace={"__doc__": kind.__doc__, "run": run})
    return cast(type[Tool], made)


_ALL: list[type[Tool]] = [
    *(Launch, Screenshot, Zoom),
    *(_tool_for(verb, kind) for verb, kind in actions.VERBS.items()),
    *_widgets.TOOLS,  # after the actions, since its click takes the place of theirs
    *(Batch, Windows, Clipboard, Spawn, Quit, Stop),
]
TOOLS = {tool.__name__.lower(): tool for tool in _ALL}
