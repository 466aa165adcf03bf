"""One of the app's windows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Generic, TypeVar, Unpack

from ..protocol.locators import InWindow
from ..protocol.windows import ActivateWindow, CloseWindow, ResizeWindow, SetWindowState
from .client import Client
from .handles import Handle, blocking
from .locator import Locator, LocatorCalls, Text, Traits, query

L = TypeVar("L", bound=LocatorCalls)


@dataclass(frozen=True)
class WindowCalls(Handle, Generic[L]):
    id: int
    title: str
    app_id: str
    size: tuple[int, int]
    """In frame pixels."""
    active: bool
    parent_id: int | None
    """The window that this is a dialog of."""
    _client: Client = field(repr=False, compare=False)
    _locator_class: type[L] = field(repr=False, compare=False)

    def locator(
        self,
        role: str | None = None,
        name: Text | None = None,
        text: Text | None = None,
        **traits: Unpack[Traits],
    ) -> L:
        """Locate a widget as `App.locator` does, in this window alone. Only an action activates it."""
        steps = InWindow(self.id, self.title), query(role, name, text, traits)
        return self._locator_class(self._client, steps)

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


class Window(WindowCalls[Locator]):
    """One of the app's windows. Its attributes are as they were when it was listed."""
