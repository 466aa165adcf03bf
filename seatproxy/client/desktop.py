"""A notification that the app has sent, and an item that it has put in the tray."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..protocol import desktop
from .client import Client
from .handles import Handle, blocking


@dataclass(frozen=True)
class NotificationCalls(Handle):
    id: int
    title: str
    body: str
    actions: list[str]
    """The labels of its buttons."""
    app_name: str
    """What the sender calls itself, if it says so."""
    _client: Client = field(repr=False, compare=False)

    @blocking
    def click(self, action: str | None = None, *, timeout: float | None = None) -> None:
        """Click the button with that label, or else the notification itself. That closes it."""
        self._client.call(desktop.ClickNotification(self.id, action, timeout=timeout))

    @blocking
    def dismiss(self) -> None:
        """Close it without a click. Does nothing if it has gone."""
        self._client.call(desktop.DismissNotification(self.id))


class Notification(NotificationCalls):
    """A notification that the app has sent. Its attributes are as they were when it was listed."""


@dataclass(frozen=True)
class TrayItemCalls(Handle):
    id: int
    title: str
    tooltip: str
    status: str
    """"Active", "NeedsAttention", or "Passive" for one that a desktop may hide."""
    _client: Client = field(repr=False, compare=False)

    @blocking
    def click(self, button: desktop.TrayButton = "left", *, timeout: float | None = None) -> None:
        """Click the icon. Raises NotDelivered if that would only open its menu."""
        self._client.call(desktop.ClickTray(self.id, button, timeout=timeout))

    @blocking
    def menu(self, *path: str, timeout: float | None = None) -> None:
        """Choose an item of its menu, as in menu("Quit") or menu("Status", "Away")."""
        self._client.call(desktop.TrayMenu(self.id, list(path), timeout=timeout))

    @blocking
    def menu_items(self, *path: str, marked: bool = False, timeout: float | None = None) -> list[str]:
        """Return the names in its menu, or in a submenu. `marked` adds which are checked or disabled."""
        return self._client.call(desktop.TrayMenuItems(self.id, list(path), marked, timeout=timeout))


class TrayItem(TrayItemCalls):
    """An icon that the app has put in the tray. Its attributes are as they were when it was listed."""
