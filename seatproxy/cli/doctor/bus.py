"""Checks of D-Bus services. Properties are read, and no portal is asked to do anything."""

import ctypes
from collections.abc import Iterator

from jeepney import DBusAddress, DBusErrorResponse, Properties
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from seatproxy.linux.accessibility import BRIDGES, Bridge
from seatproxy.linux.sockets import desktop_bus

from .finding import PATIENCE_SECONDS, Finding, lacking

_PORTALS = {
    "ScreenCast": {
        "AvailableSourceTypes": ("monitor", "window", "virtual"),
        "AvailableCursorModes": ("hidden", "embedded", "metadata"),
    },
    "RemoteDesktop": {"AvailableDeviceTypes": ("keyboard", "pointer", "touchscreen")},
}


def examine() -> Iterator[Finding]:
    yield _accessibility()
    yield from map(_bridge, BRIDGES)
    if not (address := desktop_bus()):
        yield Finding("session bus", "ok", "There is none, and so no portals. Each seat starts its own bus.")
        return
    try:
        connection = open_dbus_connection(address, auth_timeout=PATIENCE_SECONDS)
    except (OSError, ValueError, RuntimeError) as error:
        cure = "Only --bus desktop needs it. Correct or unset DBUS_SESSION_BUS_ADDRESS."
        yield Finding("session bus", "warning", f"{address} does not answer: {error}.", cure)
        return
    with connection:
        yield Finding("session bus", "ok", f"It answers at {address}.")
        for name in _PORTALS:
            yield Finding(f"{name} portal", "ok", _portal(connection, name))


def _accessibility() -> Finding:
    """Check the toolkits' side of AT-SPI. A seat stands in for its daemons."""
    try:
        ctypes.CDLL("libatk-bridge-2.0.so.0")
    except OSError as error:
        detail = f"{error}. Trees of GTK 3 apps and browsers need it."
        return lacking("AT-SPI", "warning", detail, "libatk-bridge2.0-0")
    return Finding("AT-SPI", "ok", "The ATK bridge is installed. Each seat serves its own registry.")


def _bridge(bridge: Bridge) -> Finding:
    name = f"{bridge.toolkit} trees"
    if not bridge.runtime.find():
        return Finding(
            name, "ok", f"{bridge.toolkit} is not installed. Its trees would need {bridge.packages}."
        )
    if bridge.missing():
        detail = f"{bridge.toolkit} gives no tree, as its bridge to AT-SPI is not installed."
        return lacking(name, "warning", detail, *bridge.missing())
    return Finding(name, "ok", "The bridge to AT-SPI is installed.")


def _portal(connection: DBusConnection, name: str) -> str:
    portal = DBusAddress(
        "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Desktop", f"org.freedesktop.portal.{name}"
    )
    try:
        reply = connection.send_and_get_reply(Properties(portal).get_all(), timeout=PATIENCE_SECONDS)
        (properties,) = unwrap_msg(reply)
    except (DBusErrorResponse, OSError):
        properties = {}
    numbers = {key: value for key, (signature, value) in properties.items() if signature == "u"}
    if "version" not in numbers:
        return "Not available. seatproxy does not need it."
    parts = [f"version {numbers['version']}"]
    for mask, bits in _PORTALS[name].items():
        if mask in numbers:
            meaning = ", ".join(bit for index, bit in enumerate(bits) if numbers[mask] >> index & 1)
            parts.append(f"{mask} {numbers[mask]} ({meaning or 'none'})")
    return "; ".join(parts)
