"""The command that lists the app's windows, or changes one."""

from typing import Annotated

from msgspec import Meta

from ..errors import NoWindow, UsageError
from .base import Command, Result, quoted
from .screen import Screen

_VERBS = "activate", "close", "resize", "maximize", "fullscreen", "restore"


class Windows(Command):
    """List the app's windows, or change one by its id."""

    activate: Annotated[int | None, Meta(description="Make it the one to see and type into.")] = None
    close: Annotated[int | None, Meta(description="Ask the app to close it.")] = None
    resize: Annotated[int | None, Meta(description="To a width and height, as the list has them.")] = None
    maximize: Annotated[int | None, Meta(description="Maximize it.")] = None
    fullscreen: Annotated[int | None, Meta(description="Make it fill the screen.")] = None
    restore: Annotated[int | None, Meta(description="Undo maximize and fullscreen.")] = None
    width: int | None = None
    height: int | None = None

    def __post_init__(self) -> None:
        if len(chosen := self._chosen()) > 1:
            raise UsageError("Give {} or {}, not both.".format(*chosen))
        if len({self.resize is None, self.width is None, self.height is None}) > 1:
            raise UsageError("resize, width and height go together.")

    def run(self, screen: Screen) -> Result:
        windows = {window.id: window for window in screen.app.windows}
        for verb, id in self._chosen().items():
            if id not in windows:
                raise NoWindow(f"No window has the id {id}. The ids are {list(windows)}.")
            getattr(windows[id], verb)(*([self.width, self.height] if verb == "resize" else []))
        if self.close is not None:
            return Result()  # the app may be exiting, with nobody left to ask for a list
        listed = screen.app.windows
        result = Result(acted=bool(self._chosen()))
        result.facts["windows"] = [
            {
                "id": window.id,
                "title": window.title,
                "app_id": window.app_id,
                "width": window.size[0],
                "height": window.size[1],
                "active": window.active,
                "parent_id": window.parent_id,
            }
            for window in listed
        ]
        if not result.acted:
            fields = "id", "title", "size", "active", "parent_id"
            result.add(quoted([{name: getattr(window, name) for name in fields} for window in listed]))
        return result

    def _chosen(self) -> dict[str, int]:
        return {verb: id for verb in _VERBS if (id := getattr(self, verb)) is not None}
