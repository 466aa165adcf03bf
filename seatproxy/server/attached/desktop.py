"""Finds the desktop's accessibility bus, and the windows on it. It starts and changes nothing."""

import contextlib
import os
from collections.abc import Callable
from typing import NamedTuple

from ...errors import AmbiguousMatch, AppHung, Error, NoWindow, SeatClosed
from ...geometry import NOWHERE, Rect
from ...linux import processes, sockets
from ...protocol.attaching import OpenWindow
from ..desktop import registry
from ..toolkits import detector
from ..toolkits.base import Signs
from ..widgets import outline
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import DAEMON, Address, Bus, Method
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node

APPS = Address(registry.NAME, registry.ROOT)
_LAUNCHER = Address("org.a11y.Bus", "/org/a11y/bus")
_BARE_WINDOW = 69  # the role of a toplevel with no frame. One with no name either holds a menu or a tooltip
_ANSWER_SECONDS = 3  # for each app, as one that is stopped must not hide the others
_TURN_IT_ON = (
    "An app is there only while its accessibility is on. To turn that on, start the app again with "
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 (Qt), GNOME_ACCESSIBILITY=1 (Firefox), "
    "ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility (Chromium), or without NO_AT_BRIDGE and "
    "GTK_A11Y=none (GTK)."
)


class Listed(NamedTuple):
    window: OpenWindow
    address: Address


class Desktop:
    """The windows of every app, at one moment."""

    def __init__(self, check: Callable[[], None]) -> None:
        self.bus_address = _accessibility_bus(check)
        self.windows: list[Listed] = []
        self._silent: list[int] = []
        with contextlib.closing(Bus(self.bus_address, _ANSWER_SECONDS, check=check)) as bus:
            for app in asking.children(bus, APPS):
                if not (pid := pid_of(bus, app.owner)):
                    continue
                try:
                    program = bus.ask(app, methods.NAME) or processes.name_of(pid)
                    nodes = windows_of(bus, app.owner, pid) or []
                    nodes = [node for node in nodes if node.name] or nodes  # the others may be hidden popups
                    self.windows += [
                        Listed(OpenWindow(n.name or program, program, pid), n.address) for n in nodes
                    ]
                except AppHung:
                    self._silent.append(pid)

    def find(self, title: str, pid: int | None) -> Listed:
        """Return the one window with just that title or, if there is none, with that text in its title.

        An error names no window that does not match, since its reader may not be allowed to see those.
        """
        windows = [each for each in self.windows if pid in (None, each.window.pid)]
        exact = [each for each in windows if each.window.title == title]
        found = exact or [each for each in windows if title in each.window.title]
        if len(found) > 1:
            lines = (f"\n  {outline.quoted(each.window.title)} (pid {each.window.pid})" for each in found)
            raise AmbiguousMatch(
                f"{len(found)} windows have {title!r} in their titles. Give more of the title, or a pid:"
                + "".join(lines)
            )
        if not exact and (silent := [each for each in self._silent if pid in (None, each)]):
            raise AppHung(
                f"The app with the pid {silent[0]} is busy or stopped, and may have the window {title!r}. "
                "Try again, or give the whole title of another app's window, or its pid."
            )
        if not found:
            raise NoWindow(
                f"No window on the accessibility bus has {title!r} in its title"
                f"{f' and the pid {pid}' if pid else ''}. `seatproxy attach` lists them. {_TURN_IT_ON}"
            )
        return found[0]


def pid_of(bus: Bus, owner: str) -> int | None:
    """Return the process behind a connection, or None if that has closed."""
    pid: int | None = bus.ask(DAEMON, Method(DAEMON.owner, "GetConnectionUnixProcessID", "s", (owner,)))
    return pid


def windows_of(bus: Bus, owner: str, pid: int) -> list[Node] | None:
    """Return an app's open windows, without menus and tooltips. None if it answers with an error."""
    app = Address(owner, registry.ROOT)
    name, program, children = bus.ask_all(
        [(app, n) for n in (methods.TOOLKIT, methods.NAME, methods.CHILDREN)]
    )
    if children is None:
        return None
    toolkit = detector.detect(Signs(processes.loaded_files(pid), name or "", program or ""))
    questions = methods.STATE, methods.ROLE, methods.NAME, methods.extents(toolkit.origin)
    windows = []
    for address in filter(None, map(methods.address_in, children)):
        states, number, title, extents = bus.ask_all([(address, each) for each in questions])
        node = Node(address, toolkit, number=number or 0, role=roles.name_of(number), name=title or "")
        node.states, node.extents = methods.state_bits(states), Rect(*extents) if extents else NOWHERE
        is_bare = number == _BARE_WINDOW and not (title or node.has(State.MODAL))
        if (
            node.has(State.VISIBLE)
            and node.showing
            and not (is_bare or node.role in ("menu", "tooltip", "list"))
        ):
            windows.append(node)
    return windows


def _accessibility_bus(check: Callable[[], None]) -> str:
    address = os.environ.get("AT_SPI_BUS_ADDRESS")
    if not (address or (session := sockets.desktop_bus())):
        raise Error(
            "There is no desktop to attach on: DBUS_SESSION_BUS_ADDRESS is not set. "
            "Run this in the desktop's session, or use launch."
        )
    try:
        if not address:
            with contextlib.closing(Bus(session or "", _ANSWER_SECONDS, check=check)) as bus:
                address = bus.ask(_LAUNCHER, Method(_LAUNCHER.owner, "GetAddress"))
        if address:
            Bus(address, _ANSWER_SECONDS).close()
            return str(address)
    except (SeatClosed, RuntimeError, ValueError):  # the last two are jeepney's, for an address
        raise Error(f"The desktop's bus at {address or session!r} cannot be reached.") from None
    raise Error(f"The desktop runs no accessibility bus, which comes with at-spi2-core. {_TURN_IT_ON}")
