"""Takes notifications by all three protocols: freedesktop.org's, GTK's and the portal's.

Nothing is drawn. A notification stays until it is clicked, dismissed or withdrawn, whatever time limit the
app gave it, so a slow test finds what a fast one does.
"""

import functools
import itertools
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from jeepney import DBusAddress

from ...errors import AmbiguousMatch, NotDelivered
from ...protocol.desktop import NotificationInfo
from . import bus
from .connection import ERROR, Connection, Failed, Interface, Method, Variants, option
from .notices import MOST_KEPT, Notices, shortened

_EXPIRED, _DISMISSED, _WITHDRAWN = 1, 2, 3  # the specification's reasons for closing one
# Without "body-markup", apps send plain text.
_CAPABILITIES = ["actions", "body", "persistence"]
_SERVER = "seatproxy", "seatproxy", "1", "1.2"  # its name, vendor and version, and the specification's

Action = Callable[[], Awaitable[None]]


@dataclass
class _Notification:
    info: NotificationInfo
    buttons: list[Action]  # in the order of info.actions
    default: Action | None
    key: tuple[str, str] | None  # the app, and its own name for it. None if it knows it by our number
    stays: bool = False  # after a click


class Notifications:
    def __init__(self, connection: Connection, notices: Notices) -> None:
        self._connection = connection
        self._notices = notices
        self._ids = itertools.count(1)
        self._shown: dict[int, _Notification] = {}
        self._unseen: deque[NotificationInfo] = deque(maxlen=MOST_KEPT)  # no wait has returned these
        self._freedesktop = Interface(
            "/org/freedesktop/Notifications",
            bus.NOTIFICATIONS,
            {
                "Notify": Method("s u s s s as a{sv} i", "u", self._notify),
                "CloseNotification": Method("u", "", self._withdraw_by_number),
                "GetCapabilities": Method("", "as", lambda caller: (_CAPABILITIES,)),
                "GetServerInformation": Method("", "s s s s", lambda caller: _SERVER),
            },
            {"ActionInvoked": "u s", "NotificationClosed": "u u"},
        )
        self._portal = Interface(
            bus.PORTAL_PATH,
            "org.freedesktop.portal.Notification",
            {
                "AddNotification": Method("s a{sv}", "", lambda caller, *rest: self._add(caller, "", *rest)),
                "RemoveNotification": Method("s", "", lambda caller, name: self._remove(caller, "", name)),
            },
            {"ActionInvoked": "s s av"},
            lambda: {"version": ("u", 1)},
        )
        gtk = {
            "AddNotification": Method("s s a{sv}", "", self._add),
            "RemoveNotification": Method("s s", "", self._remove),
        }
        connection.serve(
            self._freedesktop, self._portal, Interface("/org/gtk/Notifications", bus.GTK_NOTIFICATIONS, gtk)
        )

    @property
    def shown(self) -> list[NotificationInfo]:
        return [each.info for each in self._shown.values()]

    def find(self, text: str) -> NotificationInfo | None:
        """Return the newest with that text. One that has gone counts, until `mark_seen` is told of it."""
        candidates = reversed([*self._unseen, *self.shown])
        return next((each for each in candidates if text in each.title or text in each.body), None)

    def mark_seen(self, id: int) -> None:
        self._unseen = deque((each for each in self._unseen if each.id != id), MOST_KEPT)

    def get(self, id: int) -> NotificationInfo:
        if id not in self._shown:
            raise NotDelivered("The notification is gone: it was clicked, dismissed or withdrawn by the app.")
        return self._shown[id].info

    async def click(self, id: int, label: str | None) -> None:
        """Click the button with that label, or with None the notification itself."""
        info, notification = self.get(id), self._shown[id]
        action = notification.default
        if label is not None:
            if info.actions.count(label) > 1:
                raise AmbiguousMatch(f"The notification {info.title!r} has several buttons {label!r}.")
            action = dict(zip(info.actions, notification.buttons, strict=True)).get(label)
        if not action:
            lack = "does nothing when it is clicked" if label is None else f"has no button {label!r}"
            raise NotDelivered(f"The notification {info.title!r} {lack}. Its buttons are {info.actions}.")
        try:
            await action()
        finally:
            # The app may have put another in its place meanwhile.
            if self._shown.get(id) is notification and not notification.stays:
                self.dismiss(id)

    def dismiss(self, id: int) -> None:
        self.mark_seen(id)
        self._close(id, _DISMISSED)

    def _show(self, notification: _Notification) -> None:
        info, replaced = notification.info, self._shown.get(notification.info.id)
        self._shown[info.id] = notification
        if not (replaced and replaced.info == info):
            self._unseen.append(info)
            self._notices.add("notification", info.title, info.id, info.body, info.actions)
        if len(self._shown) > MOST_KEPT:
            self._close(next(iter(self._shown)), _EXPIRED)

    def _close(self, id: int, reason: int) -> None:
        if (closed := self._shown.pop(id, None)) and not closed.key:
            self._connection.emit(self._freedesktop, "NotificationClosed", id, reason)

    def _notify(
        self,
        caller: str,
        app_name: str,
        replaces: int,
        icon: str,
        title: str,
        body: str,
        actions: list[str],
        hints: Variants,
        milliseconds: int,
    ) -> tuple[int]:
        async def invoke(key: str) -> None:
            if not await self._connection.ask_bus("NameHasOwner", caller):
                raise NotDelivered(f"The program that sent the notification {title!r} has exited.")
            self._connection.emit(self._freedesktop, "ActionInvoked", id, key)

        # An app may choose the number, to replace a notification that another run of it has sent.
        is_free = replaces not in self._shown or not self._shown[replaces].key
        id = replaces if replaces and is_free else self._new_id()
        labels = dict(zip(actions[::2], actions[1::2], strict=False))
        default = functools.partial(invoke, "default") if labels.pop("default", None) is not None else None
        info = _info(id, title, body, list(labels.values()), app_name)
        buttons: list[Action] = [functools.partial(invoke, key) for key in labels]
        self._show(_Notification(info, buttons, default, None, option(hints, "resident", "b", False)))
        return (id,)

    def _withdraw_by_number(self, caller: str, id: int) -> None:
        if id not in self._shown:
            raise Failed(f"{ERROR}Failed", "There is no such notification.")
        self._close(id, _WITHDRAWN)

    def _add(self, caller: str, app_id: str, name: str, fields: Variants) -> None:
        """Take a notification in the form that GTK and the portal share. The portal is told no `app_id`."""

        def action(source: Variants, name_key: str, target_key: str) -> Action:
            target = [source[target_key]] if target_key in source else []
            chosen = option(source, name_key, "s", "")
            return functools.partial(self._activate, caller, app_id, name, chosen, target)

        key, buttons = (app_id or caller, name), option(fields, "buttons", "aa{sv}", [])
        info = _info(
            self._id_of(key) or self._new_id(),
            option(fields, "title", "s", ""),
            option(fields, "body", "s", ""),
            [option(each, "label", "s", "") for each in buttons],
            app_id,
        )
        default = action(fields, "default-action", "default-action-target")
        self._show(_Notification(info, [action(each, "action", "target") for each in buttons], default, key))

    def _remove(self, caller: str, app_id: str, name: str) -> None:
        self._close(self._id_of((app_id or caller, name)), _WITHDRAWN)

    async def _activate(self, caller: str, app_id: str, name: str, action: str, target: list[Any]) -> None:
        """Have the app run an action. With no action, have it come forward."""
        if action.startswith("app."):
            call: tuple[Any, ...] = "ActivateAction", "sava{sv}", action.removeprefix("app."), target, {}
        elif action and not app_id and await self._connection.ask_bus("NameHasOwner", caller):
            return self._connection.emit(self._portal, "ActionInvoked", name, action, target, to=caller)
        else:
            call = "Activate", "a{sv}", {}
        reason = "it is not on the bus under a name"
        for each in [app_id] if app_id else await self._names_of(caller):
            path = "/" + each.replace(".", "/").replace("-", "_")
            try:
                await self._connection.call(DBusAddress(path, each, "org.freedesktop.Application"), *call)
                return
            except (Failed, ValueError) as error:  # the second for an id that is no bus name
                if isinstance(error, Failed) and error.name == f"{ERROR}NoReply":
                    return  # it exited while it ran the action
                reason = str(error)
        raise NotDelivered(f"The app that sent the notification did not take the click: {reason}")

    async def _names_of(self, caller: str) -> list[str]:
        """Return the well-known names that a connection owns. An app's id is among them."""
        ask = self._connection.ask_bus
        names = sorted(name for name in await ask("ListNames") if not name.startswith(":"))
        return [name for name in names if await ask("GetNameOwner", name) == caller]

    def _id_of(self, key: tuple[str, str]) -> int:
        """Return the id of the notification with that key, or 0."""
        return next((id for id, each in self._shown.items() if each.key == key), 0)

    def _new_id(self) -> int:
        return next(id for id in self._ids if id not in self._shown)


def _info(id: int, title: str, body: str, labels: list[str], app_name: str) -> NotificationInfo:
    return NotificationInfo(id, shortened(title), shortened(body), labels, shortened(app_name))
