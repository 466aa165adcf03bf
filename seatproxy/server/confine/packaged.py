"""Refuses a Flatpak or a snap that would reach the person's desktop, or lose their work."""

import os
import shlex
import stat
from collections.abc import Callable, Mapping

from ...errors import AlreadyRunning, Refused, UsageError
from ...linux import sockets
from ..desktop import bus
from . import flatpak, snap
from .commands import Invocation, innermost
from .flatpak import Flatpak


def check_not_sandboxed(command: Invocation) -> None:
    snap.check(command)
    for _, app in innermost(command, lambda run: flatpak.recognise(run) or snap.recognise(run)):
        raise UsageError(f"{app.name} cannot run inside seatproxy's sandbox. Launch it without sandbox=.")


def check(command: Invocation, on_the_seat: Callable[[int], bool], private_bus: str | None) -> None:
    """`command` has the seat's environment, which a wrapper may change on the way to the app."""
    snap.check(command)
    for run, app in innermost(command, flatpak.recognise):
        refusal = f"The Flatpak {app.name} was not started"
        if display := _other_wayland(run, command.env) or _other_x11(run, command.env):
            raise Refused(
                f"{refusal}: it would open on {display}, outside the seat, because the command changes or "
                "removes the seat's WAYLAND_DISPLAY, DISPLAY or XDG_RUNTIME_DIR. Leave those as they are, "
                "and choose a display with transport=."
            )
        if private_bus:
            _check_files(refusal, run, app)
        address = run.env.get("DBUS_SESSION_BUS_ADDRESS") or sockets.bus_address(f"{_runtime(run)}/bus")
        seats = private_bus, sockets.bus_address(f"{command.env['XDG_RUNTIME_DIR']}/bus")
        if address not in seats:
            _check_bus(refusal, run, app, address, on_the_seat)


def _runtime(run: Invocation) -> str:
    return run.env.get("XDG_RUNTIME_DIR", "/nonexistent")


def _other_wayland(run: Invocation, seat: Mapping[str, str]) -> str | None:
    name = run.env.get("WAYLAND_DISPLAY")
    if name and name == seat.get("WAYLAND_DISPLAY"):
        return None
    path = os.path.join(_runtime(run), name or "wayland-0")
    return path if os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode) else None


def _other_x11(run: Invocation, seat: Mapping[str, str]) -> str | None:
    name = run.env.get("DISPLAY", "")
    return f"DISPLAY={name}" if ":" in name and "$" not in name and name != seat.get("DISPLAY") else None


def _check_files(refusal: str, run: Invocation, app: Flatpak) -> None:
    """Or an editor would open an empty file of that name, and what it saved would go with its sandbox."""
    for path in flatpak.hidden_files(run, app):
        raise Refused(
            f"{refusal}: its sandbox does not show {path}, and a seat cannot forward files. Grant the "
            f"folder: flatpak run --filesystem={shlex.quote(os.path.dirname(path))}"
        )


def _check_bus(
    refusal: str, run: Invocation, app: Flatpak, address: str, on_the_seat: Callable[[int], bool]
) -> None:
    names = bus.names_on(address)
    for name in (name for name in names if f"{name}.".startswith(f"{app.name}.")):
        if (pid := bus.owner_of(name, address)) and not on_the_seat(pid):
            raise AlreadyRunning(
                f"{refusal}: process {pid} owns {name} on the desktop's bus, so it would hand over to that "
                "instance, outside the seat. Close that instance, or leave out bus='desktop'."
            )
    if bus.PORTAL in names and run.env.get("GTK_USE_PORTAL") != "1":
        raise Refused(
            f"{refusal}: on the desktop's bus, its file dialogs and links would open on your desktop, "
            "through its portal. Leave out bus='desktop', or allow that with env={'GTK_USE_PORTAL': '1'}."
        )
