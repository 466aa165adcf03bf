"""One of the app's windows."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..protocol.windows import ActivateWindow, CloseWindow, ResizeWindow, SetWindowState
from .client import Client
from .handles import Handle, blocking


@dataclass(frozen=True)
class WindowCalls(Handle):
    id: int
    title: str
    app_id: str
    size: tuple[int, int]
    """In frame pixels."""
    active: bool
    parent_id: int | None
    """The window that this is a dialog of."""
    _client: Client = field(repr=False, compare=False)

    @blocking
    def activate(self) -> None:
        """Make this the window that is captured and typed into. The desktop's focus does not move."""
        self._client.call(ActivateWindow(self.id))

    @blocking
    def resize(self, width: int, height: int) -> None:
        """Give the window a size in frame pixels, and wait until it is drawn. Raises if that is refused."""
        self._client.call(ResizeWindow(self.id, width, height))

    @blocking
    def maximize(self) -> None:
        """Maximize the window, and wait until it is drawn. Raises if the desktop or the app refuses."""
        self._client.call(SetWindowState(self.id, "maximize"))

    @blocking
    def fullscreen(self) -> None:
        """Make the window fill the screen, and wait until it is drawn. Raises if that is refused."""
        self._client.call(SetWindowState(self.id, "fullscreen"))

    @blocking
    def restore(self) -> None:
        """Undo `maximize` and `fullscreen`."""
        self._client.call(SetWindowState(self.id, "restore"))

    @blocking
    def close(self) -> None:
        """Ask the app to close it, as its close button does. The app may ask something first."""
        self._client.call(CloseWindow(self.id))


class Window(WindowCalls):
    """One of the app's windows. Its attributes are as they were when it was listed."""
