"""Gives a snap the seat's displays and bus, in the places that it may use (see snap.py)."""

import os
import select
import shutil
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...errors import Error, MissingProgram, Refused
from ...linux import directory, packages, sockets
from ...protocol.startup import Plan
from ..core.children import Children
from . import snap

_PROXY = "xdg-dbus-proxy"


class BusProxy(NamedTuple):
    app: snap.Snap
    address: str


class SnapAccess:
    """Nothing is made until a snap needs it, and all of it goes with the seat."""

    def __init__(self, plan: Plan, children: Children, listen: Callable[[str], None]) -> None:
        self._plan = plan
        self._children = children
        self._listen = listen
        self._tag = f"seatproxy-{os.urandom(6).hex()}"
        self._made: set[str] = set()
        self._serves_scopes = False
        self.proxies: dict[int, BusProxy] = {}  # by pid

    def variables(self, app: snap.Snap, env: Mapping[str, str]) -> dict[str, str]:
        """Changes to the seat's `env`."""
        changes = {}
        if "WAYLAND_DISPLAY" not in env:  # launchers then look for the desktop's wayland-0
            changes["WAYLAND_DISPLAY"] = f"{self._tag}-none"
        if self._plan.bus == "private" and not self._serves_scopes:
            from . import snap_scopes

            snap_scopes.start(
                env["DBUS_SESSION_BUS_ADDRESS"], self._children.is_of_the_app, self._plan.timeout
            )
            self._serves_scopes = True
        try:
            os.makedirs(app.runtime, 0o700, exist_ok=True)
            if "WAYLAND_DISPLAY" in env and app.confined:
                changes["WAYLAND_DISPLAY"] = self._wayland(app, env["XDG_RUNTIME_DIR"])
            if "XAUTHORITY" in env:
                changes["XAUTHORITY"] = self._authority(app, env["XAUTHORITY"])
        except OSError as error:
            raise Refused(
                f"The snap {app.name} was not started: it can reach a seat only through "
                f"{snap.user_runtime()} ({error}). Log in as this user, or run `loginctl enable-linger`."
            ) from None
        if self._plan.bus == "private" and app.confined:
            address = self._bus(app, env["DBUS_SESSION_BUS_ADDRESS"])
            changes |= {"DBUS_SESSION_BUS_ADDRESS": address, "AT_SPI_BUS_ADDRESS": address}
        return changes

    def _wayland(self, app: snap.Snap, seats_runtime: str) -> str:
        """A name and no path, as launchers join it to a folder. It sorts after the desktop's."""
        name = f"wayland-9-{self._tag}"
        if self._is_new(path := f"{snap.user_runtime()}/{name}"):
            self._listen(path)
        for folder in (app.runtime, seats_runtime):  # the second for what a wrapper script runs first
            if self._is_new(link := f"{folder}/{name}"):
                os.symlink(path, link)
        return name

    def _authority(self, app: snap.Snap, original: str) -> str:
        """Given one in /tmp, `snap run` would copy it over that of the desktop's snaps."""
        if self._is_new(path := f"{app.runtime}/{self._tag}-Xauthority"):
            copy = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with open(copy, "wb") as target, open(original, "rb") as source:
                target.write(source.read())
        return path

    def _bus(self, app: snap.Snap, address: str) -> str:
        """Through a proxy, as AppArmor would not let one bus be both the session's and AT-SPI's."""
        if not (program := shutil.which(_PROXY)):
            raise MissingProgram(
                f"{_PROXY}, through which a snap reaches the seat's bus, is not on PATH. "
                f"Install it ({packages.advice(_PROXY)})."
            )
        if self._is_new(path := f"{app.runtime}/{self._tag}-bus"):
            proxy = self._children.spawn([program, "--fd=1", address, path], {}, helper=True)
            assert proxy.stdout and proxy.stderr
            if not (select.select([proxy.stdout], [], [], self._plan.timeout)[0] and proxy.stdout.read(1)):
                proxy.kill()
                self._made.remove(path)
                raise Error(f"{_PROXY} did not start: {proxy.stderr.read().decode(errors='replace')}")
            self.proxies[proxy.pid] = BusProxy(app, sockets.bus_address(path))
        return sockets.bus_address(path)

    def _is_new(self, path: str) -> bool:
        if is_new := path not in self._made:
            self._made.add(path)
            directory.record_file(self._plan.directory, path)
        return is_new
