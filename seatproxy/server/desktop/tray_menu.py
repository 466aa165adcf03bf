"""A tray item's menu, read and clicked by the com.canonical.dbusmenu protocol."""

import contextlib
import re
from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

from jeepney import DBusAddress, new_method_call

from ...errors import AmbiguousMatch, NoMatch, NotDelivered, UsageError
from .connection import ERROR, Connection, Failed, Variants, option

_ROOT = 0
_LAYOUT = "(ia{sv}av)"


class _Entry(NamedTuple):
    id: int
    label: str
    enabled: bool
    checked: bool
    has_submenu: bool

    @property
    def marked_label(self) -> str:
        marks = {" >": self.has_submenu, " (checked)": self.checked, " (disabled)": not self.enabled}
        return self.label + "".join(mark for mark, holds in marks.items() if holds)


class Menu:
    def __init__(self, connection: Connection, service: str, path: str) -> None:
        self._connection = connection
        self._address = DBusAddress(path, service, "com.canonical.dbusmenu")

    async def labels(self, path: Sequence[str], marked: bool) -> list[str]:
        async with self._opened(path) as entries:
            return [each.marked_label if marked else each.label for each in entries]

    async def choose(self, path: Sequence[str]) -> None:
        if not path:
            raise UsageError("Name an item of the menu, as in menu('Quit').")
        async with self._opened(path[:-1]) as entries:
            entry = _find(entries, path[-1])
            if entry.has_submenu:
                inside = await self.labels(path, marked=True)
                raise UsageError(f"{entry.label!r} is a submenu. Name one of its items after it: {inside}.")
            try:
                await self._connection.call(self._address, *_event(entry.id, "clicked"))
            except Failed as error:
                if error.name != f"{ERROR}NoReply":  # which means that it exited, as after "Quit"
                    raise NotDelivered(
                        f"The app did not take the click on {entry.label!r}: {error}"
                    ) from None

    @contextlib.asynccontextmanager
    async def _opened(self, path: Sequence[str]) -> AsyncIterator[list[_Entry]]:
        """Open the menu and those submenus, give the entries of the last, and then close them all."""
        with contextlib.ExitStack() as closing:
            entries = await self._open(_ROOT, closing)
            for label in path:
                if not (entry := _find(entries, label)).has_submenu:
                    raise UsageError(f"{entry.label!r} is no submenu.")
                entries = await self._open(entry.id, closing)
            yield entries

    async def _open(self, id: int, closing: contextlib.ExitStack) -> list[_Entry]:
        """Tell the app that a menu opens, since some fill it only then, and return its entries."""
        with contextlib.suppress(Failed):  # not every app has this method
            await self._connection.call(self._address, "AboutToShow", "i", id)
        with contextlib.suppress(Failed):
            await self._connection.call(self._address, *_event(id, "opened"))
        method, signature, *body = _event(id, "closed")
        closing.callback(self._connection.send, new_method_call(self._address, method, signature, (*body,)))
        try:
            answer = await self._connection.call(self._address, "GetLayout", "iias", id, 2, [])
        except Failed as error:
            raise NotDelivered(f"The tray item's menu cannot be read: {error}") from None
        if answer.types != f"u{_LAYOUT}":
            raise NotDelivered(
                f"The tray item's menu cannot be read: its layout has the type {answer.types}."
            )
        _, (_, _, children) = answer.body
        return [_entry(*child) for types, child in children if types == _LAYOUT and _is_shown(child[1])]


def _event(id: int, name: str) -> tuple[Any, ...]:
    return "Event", "isvu", id, name, ("i", 0), 0


def _is_shown(properties: Variants) -> bool:
    return bool(option(properties, "visible", "b", True)) and option(properties, "type", "s") != "separator"


def _entry(id: int, properties: Variants, children: list[Any]) -> _Entry:
    can_be_checked = option(properties, "toggle-type", "s")
    return _Entry(
        id,
        label=re.sub("_(_?)", r"\1", option(properties, "label", "s", "")),  # one marks the access key
        enabled=option(properties, "enabled", "b", True),
        checked=bool(can_be_checked) and option(properties, "toggle-state", "i") == 1,
        has_submenu=bool(children) or option(properties, "children-display", "s") == "submenu",
    )


def _find(entries: list[_Entry], label: str) -> _Entry:
    """Return the enabled entry with that label. Its ellipsis may be left out, or be written either way."""

    def plain(text: str) -> str:
        return text.rstrip(".… ").replace("_", "")  # Qt sends each underscore as if it marked an access key

    found = [each for each in entries if each.label == label] or [
        each for each in entries if plain(each.label) == plain(label)
    ]
    if not found:
        raise NoMatch(f"The tray menu has no {label!r}. It has {[each.marked_label for each in entries]}.")
    if len(found) > 1:
        raise AmbiguousMatch(f"The tray menu has {len(found)} items {label!r}.")
    if not found[0].enabled:
        raise NotDelivered(f"{found[0].label!r} is disabled in the tray menu.")
    return found[0]
