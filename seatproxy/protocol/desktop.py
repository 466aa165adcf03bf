"""Requests about what a desktop offers an app: notifications, the tray, links and the keyring."""

from typing import Literal

from msgspec import Struct

from ..trace.records import Notice
from .messages import Request

TrayButton = Literal["left", "middle", "right"]


class NotificationInfo(Struct):
    id: int
    title: str
    body: str
    actions: list[str]
    app_name: str


class ListNotifications(Request[list[NotificationInfo]]):
    pass


class WaitForNotification(Request[NotificationInfo]):
    text: str


class ClickNotification(Request[None]):
    id: int
    action: str | None
    """A button's label, or None for the notification itself."""

    @property
    def kind(self) -> str:
        return "click_notification"


class DismissNotification(Request[None]):
    id: int

    @property
    def kind(self) -> str:
        return "dismiss_notification"


class TrayInfo(Struct):
    id: int
    title: str
    tooltip: str
    status: str


class ListTray(Request[list[TrayInfo]]):
    pass


class ClickTray(Request[None]):
    id: int
    button: TrayButton

    @property
    def kind(self) -> str:
        return "click_tray"


class TrayMenu(Request[None]):
    id: int
    path: list[str]

    @property
    def kind(self) -> str:
        return "tray_menu"


class TrayMenuItems(Request[list[str]]):
    id: int
    path: list[str]
    marked: bool


class OpenedUrls(Request[list[str]]):
    pass


class KeyringLabels(Request[list[str]]):
    pass


class TakeNotices(Request[list[Notice]]):
    """Return what the app has handed to the desktop since this was last asked, by any client."""
