"""The command for the app's notifications and tray items, and the lines that a report has about those."""

import contextlib
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from ..client.desktop import Notification, TrayItem
from ..client.handles import client_of
from ..errors import NoMatch, NotDelivered, UsageError
from ..protocol.desktop import TakeNotices
from .base import Command, Result, quoted
from .screen import Screen

T = TypeVar("T", Notification, TrayItem)

_MOST_NOTICES, _MOST_LISTED = 8, 20  # the newest
_LONGEST_TEXT = 600


class Desktop(Command):
    """List notifications, tray items and opened links. Or click one of the first two, by its id."""

    notification: Annotated[int | None, Meta(description="Click it.")] = None
    button: Annotated[str | None, Meta(description="One of the notification's actions.")] = None
    dismiss: Annotated[bool, Meta(description="Close the notification instead.")] = False
    tray: Annotated[int | None, Meta(description="Click it, or use its menu.")] = None
    menu: Annotated[list[str], Meta(description="A path in the tray item's menu.")] = []  # noqa: RUF012
    wait: Annotated[str | None, Meta(description="First wait for a notification with this text.")] = None

    def __post_init__(self) -> None:
        if [self.notification, self.tray, self.wait].count(None) < 2:
            raise UsageError("Give one of notification, tray and wait.")
        if (self.button is not None) + self.dismiss > (self.notification is not None):
            raise UsageError("Give a notification's id with button or dismiss, and not both of those.")
        if self.menu and self.tray is None:
            raise UsageError("Give a tray item's id with menu.")

    def run(self, screen: Screen) -> Result:
        app, timeout = screen.app, screen.timeout()
        if self.notification is not None:
            notification = _with_id(app.notifications, self.notification, "notification")
            if self.dismiss:
                notification.dismiss()
            else:
                notification.click(self.button, timeout=timeout)
        elif self.tray is not None:
            item = _with_id(app.tray, self.tray, "tray item")
            if self.menu:
                item.menu(*self.menu, timeout=timeout)
            else:
                item.click(timeout=timeout)
        else:
            return self._list(screen)
        return Result()

    def _list(self, screen: Screen) -> Result:
        app = screen.app
        awaited = [] if self.wait is None else [app.wait_for_notification(self.wait)]
        shown = app.notifications
        facts: dict[str, list[Any]] = {
            "notifications": [
                {"id": each.id, "title": each.title, "body": each.body, "actions": each.actions}
                for each in shown + [each for each in awaited if each not in shown]
            ],
            "tray": [
                {"id": each.id, "title": each.title, "tooltip": each.tooltip, "menu": _menu_of(each)}
                for each in app.tray
            ],
            "opened_urls": app.opened_urls,
        }
        with contextlib.suppress(UsageError):  # the seat has no keyring
            facts["keyring_labels"] = app.keyring_labels
        told = {name: _brief(items[-_MOST_LISTED:]) for name, items in facts.items() if items}
        return Result.answer(quoted(told) if told else "Nothing.", **facts)


def tell_notices(screen: Screen, result: Result) -> None:
    """Add what the app has handed to the desktop since the last result."""
    notices = client_of(screen.app).call(TakeNotices())
    if (earlier := len(notices) - _MOST_NOTICES) > 0:
        result.add(f"... {earlier} earlier notifications, links or the like")
    for notice in notices[-_MOST_NOTICES:]:
        name = f"{notice.kind} {notice.id}" if notice.id else notice.kind
        parts = [notice.text, *filter(None, [notice.body, notice.actions])]
        result.add(f"{name}: {' '.join(quoted(_brief(part)) for part in parts)}")
    for notice in notices:
        fields = {name: value for name in ("id", "body", "actions") if (value := getattr(notice, name))}
        result.facts.setdefault("desktop", []).append({"kind": notice.kind, "text": notice.text, **fields})


def _with_id(items: list[T], id: int, what: str) -> T:
    if not (found := [each for each in items if each.id == id]):
        raise NoMatch(f"No {what} has the id {id}. The ids are {[each.id for each in items]}.")
    return found[0]


def _menu_of(item: TrayItem) -> list[str]:
    try:
        return item.menu_items(marked=True)
    except NotDelivered:  # it has none
        return []


def _brief(value: Any) -> Any:
    """Cut the long texts in some JSON, and leave out its empty fields."""
    match value:
        case str() if len(value) > _LONGEST_TEXT:
            return value[:_LONGEST_TEXT] + "…"
        case list():
            return [_brief(each) for each in value]
        case dict():
            return {name: _brief(each) for name, each in value.items() if each}
    return value
