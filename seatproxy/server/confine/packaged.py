"""Refuses a Flatpak or a snap that would reach the person's desktop, or lose their work."""

import glob
import os
import shlex
import stat
from collections.abc import Callable, Mapping

from ...errors import AlreadyRunning, Refused, UsageError
from ...linux import directory, processes, sockets
from ..desktop import bus
from . import arguments, flatpak, snap
from .commands import Invocation, innermost
from .flatpak import Flatpak
from .flatpak_view import FlatpakView


def check_not_sandboxed(command: Invocation) -> None:
    snap.check(command)
    for _, app in innermost(command, lambda run: flatpak.recognise(run) or snap.recognise(run)):
        raise UsageError(f"{app.name} cannot run inside seatproxy's sandbox. Launch it without sandbox=.")


def check(command: Invocation, on_the_seat: Callable[[int], bool], private_bus: str | None) -> None:
    """Raise if a package in the command must not start. A wrapper may change the seat's environment."""
    snap.check(command)
    for run, app in innermost(command, flatpak.recognise):
        refusal = f"The Flatpak {app.name} was not started"
        if display := _other_wayland(run, command.env) or _other_x11(run, command.env):
            raise Refused(
                f"{refusal}: it would open on {display}, outside the seat, because the command changes or "
                "removes the seat's WAYLAND_DISPLAY, DISPLAY or XDG_RUNTIME_DIR. Leave those as they are, "
                "and choose a display with transport=."
            )
        address = run.env.get("DBUS_SESSION_BUS_ADDRESS") or sockets.bus_address(f"{_runtime(run)}/bus")
        seats = private_bus, sockets.bus_address(f"{command.env['XDG_RUNTIME_DIR']}/bus")
        if address not in seats:
            _check_bus(refusal, run, app, address, on_the_seat)
        is_forwarded = not private_bus and "--file-forwarding" in run.words  # by the desktop's portal
        files = [] if is_forwarded else arguments.paths(run.words[app.position + 1 :], run.cwd)
        _check_view(refusal, run, app, command.env[processes.MARKER], files)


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


def _check_view(refusal: str, run: Invocation, app: Flatpak, seat: str, files: list[str]) -> None:
    """Raise if the Flatpak sees a seat, whose bus and displays lead out of its sandbox, or misses a file."""
    others = glob.glob(f"/tmp/seatproxy-{os.geteuid()}-*")
    controls = {f"{each}/{directory.CONTROL_SOCKET}": each for each in (seat, *others)}
    view = FlatpakView(run, app, [*controls, *files])
    if not view.is_known:
        return
    if seen := next(filter(view.shows, controls), None):
        folder = os.path.dirname(controls[seen])
        raise Refused(
            f"{refusal}: it may see {folder}, and could leave its sandbox through the seat {controls[seen]}. "
            f"Hide that folder: flatpak run --nofilesystem={shlex.quote(folder)}. Or give every seat an "
            "XDG_RUNTIME_DIR that it does not see."
        )
    if hidden := next((file for file in files if not view.can_open(file)), None):
        path = os.path.abspath(os.path.join(run.cwd, hidden))
        raise Refused(f"{refusal}: {flatpak.hidden_file_advice(path)}")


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
