"""Stands in for the desktop's accessibility daemons, inside the seat process.

A toolkit asks org.a11y.Bus where the accessibility bus is, and announces itself to the registry
there. The real ones cost a second bus and two daemons, one of which writes to dconf. Here the
answer is "this same bus", and nobody listens for events but briefly, so toolkits send few or none.

An X11 screen has the real registry on that bus, since tools such as dogtail use much more of it.
"""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
)
from jeepney.io.blocking import DBusConnection

from ...linux import dbus
from .key_reports import KeyReports

NAME = "org.a11y.atspi.Registry"
STAND_IN = "org.a11y.Bus"  # its own name, under which it serves the three methods below
ROOT = "/org/a11y/atspi/accessible/root"
ASKERS = "GetAskers"  # a method of our own: the connections that have shown an interest in AT-SPI
WATCH_KEYS = "WatchKeys"  # another
HOLD = "Hold"  # another: be the socket of an embedded tree, and tell it that place

# Qt 5 and most versions of AccessKit heed only the second.
_STATUS = {"IsEnabled": ("b", True), "ScreenReaderEnabled": ("b", True)}


def start(address: str, timeout: float, address_for: Callable[[str], str], as_registry: bool) -> None:
    """Returns once the names are owned. Serves until the bus ends.

    `address_for` gives the address by which a caller can reach this bus.
    """
    connection = dbus.connect(address, timeout)
    for name in (NAME, STAND_IN) if as_registry else (STAND_IN,):
        connection.send_and_get_reply(message_bus.RequestName(name), timeout=timeout)
    if not as_registry:
        rule = MatchRule(type="method_call", member="Embed", path=ROOT, eavesdrop=True)
        connection.send_and_get_reply(message_bus.AddMatch(rule), timeout=timeout)
    threading.Thread(target=_serve, args=(connection, address_for, as_registry), daemon=True).start()


def _serve(connection: DBusConnection, address_for: Callable[[str], str], as_registry: bool) -> None:
    apps: dict[tuple[str, str], None] = {}
    askers: set[str] = set()
    keys = KeyReports(connection)
    sockets: dict[tuple[str, str], tuple[int, ...]] = {}
    with connection, contextlib.suppress(OSError):
        while True:
            call = connection.receive()
            if not as_registry and call.header.fields.get(HeaderFields.member) == "Embed":
                askers.add(call.header.fields[HeaderFields.sender])  # overheard, and not ours to answer
            elif call.header.message_type is MessageType.method_call:
                answer = _answer_as_socket(call, connection, sockets) or _answer(
                    call, address_for, connection.unique_name, apps, askers, keys
                )
                unknown = "org.freedesktop.DBus.Error.UnknownMethod"
                connection.send(new_method_return(call, *answer) if answer else new_error(call, unknown))


def _answer_as_socket(
    call: Message, connection: DBusConnection, places: dict[tuple[str, str], tuple[int, ...]]
) -> tuple[str, tuple[Any, ...]] | None:
    """Stand in for the widgets that hold embedded trees. Each gets the same path as its tree's root."""
    fields = call.header.fields
    match fields[HeaderFields.member], *call.body:
        case [member, (str(owner), str(path)), (_, _, _, _) as place] if member == HOLD:
            if (owner, path) not in places:
                plug = DBusAddress(path, owner, "org.a11y.atspi.Socket")
                connection.send(new_method_call(plug, "Embedded", "s", (path,)))
            places[owner, path] = tuple(place)
            return "", ()
        case ["GetExtents", _] if known := places.get(
            (fields[HeaderFields.sender], fields[HeaderFields.path])
        ):
            return "(iiii)", (known,)
    return None


def _answer(
    call: Message,
    address_for: Callable[[str], str],
    own_name: str,
    apps: dict[tuple[str, str], None],
    askers: set[str],
    keys: KeyReports,
) -> tuple[str, tuple[Any, ...]] | None:
    fields = call.header.fields
    if fields[HeaderFields.member] in ("GetAddress", "GetAll", "Get", "Embed"):
        askers.add(fields[HeaderFields.sender])
    match fields[HeaderFields.member], *call.body:
        case ["GetAddress"]:
            return "s", (address_for(fields[HeaderFields.sender]),)
        case ["GetAll", "org.a11y.Status"]:
            return "a{sv}", (_STATUS,)
        case ["Get", "org.a11y.Status", "IsEnabled" | "ScreenReaderEnabled" as name]:
            return "v", (_STATUS[name],)
        case ["Embed", _]:
            apps[fields[HeaderFields.sender], ROOT] = None
            return "(so)", ((own_name, ROOT),)
        case ["GetChildren"]:
            return "a(so)", (list(apps),)
        case [member] if member == ASKERS:
            return "as", (list(askers),)
        case [member, list(watched)] if member == WATCH_KEYS:
            return "ai", (keys.watch(watched),)
        case ["GetRegisteredEvents"]:
            return "a(ss)", (keys.listeners_for(fields[HeaderFields.sender]),)
        case ["GetKeystrokeListeners" | "GetDeviceEventListeners"]:
            return "a(souua(iisi)u(bbb))", ([],)
        case ["NotifyListenersSync", (_, _, int(hardware_code), *_)]:
            return "b", (keys.hear(hardware_code),)
    return None
