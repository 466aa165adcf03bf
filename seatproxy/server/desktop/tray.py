"""The tray: a StatusNotifierWatcher that is also the host of its items. `tray_menu.py` has their menus."""

import contextlib
import itertools
from collections.abc import Callable
from typing import NamedTuple

from jeepney import DBusAddress, Message

from ...errors import Error, NotDelivered
from ...protocol.desktop import TrayInfo
from ..core.waits import Waits
from . import bus
from .connection import ERROR, PROPERTIES, Connection, Failed, Interface, Method, Variants, option
from .notices import MOST_KEPT, Notices, shortened
from .tray_menu import Menu

_ITEM = "org.kde.StatusNotifierItem"
_METHODS = {"left": "Activate", "middle": "SecondaryActivate", "right": "ContextMenu"}
_NO_MENU = ("/", "/NO_DBUSMENU")  # an object path cannot be empty
_ABSENT = {f"{ERROR}{name}" for name in ("ServiceUnknown", "NameHasNoOwner", "UnknownObject", "NoReply")}
_GONE = "The item has left the tray."


class _Item(NamedTuple):
    service: str
    path: str

    def __str__(self) -> str:
        return self.service + self.path

    def address(self, interface: str) -> DBusAddress:
        return DBusAddress(self.path, self.service, interface)


class Tray:
    def __init__(
        self, connection: Connection, notices: Notices, waits: Waits, on_owners: Callable[[set[int]], None]
    ) -> None:
        """`on_owners` is told the pids, as the bus knows them, of the processes that have an item."""
        self._connection = connection
        self._notices = notices
        self._waits = waits
        self._on_owners = on_owners
        self._ids = itertools.count(1)
        self._items: dict[int, _Item] = {}
        self._owners: dict[int, int] = {}  # by the id of the item
        self._is_watching = False
        self._watcher = Interface(
            "/StatusNotifierWatcher",
            bus.TRAY,
            {
                "RegisterStatusNotifierItem": Method("s", "", self._register),
                "RegisterStatusNotifierHost": Method("s", "", lambda caller, service: None),
            },
            {"StatusNotifierItemRegistered": "s", "StatusNotifierItemUnregistered": "s"},
            lambda: {
                "RegisteredStatusNotifierItems": ("as", [str(each) for each in self._items.values()]),
                "IsStatusNotifierHostRegistered": ("b", True),
                "ProtocolVersion": ("i", 0),
            },
        )
        connection.serve(self._watcher)

    async def items(self) -> list[TrayInfo]:
        """Ask each item how it is now. They come in the order in which they were added."""
        found = []
        for id in list(self._items):
            with contextlib.suppress(NotDelivered):
                found.append(await self.describe(id))
        return found

    async def describe(self, id: int) -> TrayInfo:
        properties = await self._properties(id)
        *_, heading, text = option(properties, "ToolTip", "(sa(iiay)ss)", ("", ""))
        title = option(properties, "Title", "s") or option(properties, "Id", "s", "")
        tooltip = "\n".join(filter(None, [heading, text]))
        status = option(properties, "Status", "s", "Active")
        return TrayInfo(id, shortened(title), shortened(tooltip), shortened(status))

    async def click(self, id: int, button: str) -> None:
        properties = await self._properties(id)
        has_menu = option(properties, "Menu", "o", "/") not in _NO_MENU
        is_menu = button == "right" or (button == "left" and option(properties, "ItemIsMenu", "b"))
        only_a_menu = NotDelivered("That click only opens the item's menu. Use menu() or menu_items().")
        if is_menu and has_menu:
            raise only_a_menu
        method = "ContextMenu" if is_menu else _METHODS[button]
        try:
            await self._connection.call(self._item(id).address(_ITEM), method, "ii", 0, 0)
        except Failed as error:
            if error.name == f"{ERROR}NoReply":  # it exited while it handled the click
                return
            if has_menu and button == "left":  # an AppIndicator has no Activate
                raise only_a_menu from None
            raise NotDelivered(f"The tray item did not take the click: {error}") from None

    async def menu(self, id: int) -> Menu:
        if (path := option(await self._properties(id), "Menu", "o", "/")) in _NO_MENU:
            raise NotDelivered("The tray item offers no menu. If the app draws one, click with 'right'.")
        return Menu(self._connection, self._item(id).service, path)

    def _item(self, id: int) -> _Item:
        if id not in self._items:
            raise NotDelivered(_GONE)
        return self._items[id]

    async def _properties(self, id: int) -> Variants:
        try:
            answer = await self._connection.call(self._item(id).address(PROPERTIES), "GetAll", "s", _ITEM)
        except Failed as error:
            if error.name in _ABSENT:
                self._remove(id)
            raise NotDelivered(_GONE) from None
        properties: Variants = answer.body[0] if answer.types == "a{sv}" else {}
        return properties

    def _register(self, caller: str, given: str) -> None:
        """Add an item. Apps give a bus name, an object path of their own connection, or both."""
        service, slash, path = given.partition("/")
        item = _Item(service or caller, slash + path or "/StatusNotifierItem")
        try:
            item.address(_ITEM)
        except ValueError as error:
            raise Failed(f"{ERROR}InvalidArgs", str(error)) from None
        if item in self._items.values():
            return
        if len(self._items) >= MOST_KEPT:
            raise Failed(f"{ERROR}LimitsExceeded", "The tray is full.")
        if not self._is_watching:
            self._is_watching = True
            self._connection.watch(self._name_changed, sender=bus.DAEMON, member="NameOwnerChanged")
        self._items[id := next(self._ids)] = item
        self._connection.emit(self._watcher, "StatusNotifierItemRegistered", str(item))
        self._waits.nursery.start_soon(self._announce, id, item)

    async def _announce(self, id: int, item: _Item) -> None:
        with contextlib.suppress(Error):
            pid = await self._connection.ask_bus("GetConnectionUnixProcessID", item.service)
            if pid and id in self._items:
                self._owners[id] = pid
                self._on_owners(set(self._owners.values()))
            self._notices.add("tray", (await self.describe(id)).title, id)

    def _name_changed(self, signal: Message) -> None:
        name, _, new_owner = signal.body
        for id, item in list(self._items.items()):
            if item.service == name and not new_owner:
                self._remove(id)

    def _remove(self, id: int) -> None:
        if item := self._items.pop(id, None):
            self._connection.emit(self._watcher, "StatusNotifierItemUnregistered", str(item))
            self._owners.pop(id, None)
            self._on_owners(set(self._owners.values()))
