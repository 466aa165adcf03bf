"""Checks of the compositor, and of the programs that a seat runs."""

import os
import select
import shutil
import socket
import struct
import subprocess
from collections.abc import Iterator

from pywayland.client.display import Display

from seatproxy.errors import Error, MissingProgram
from seatproxy.linux import processes, xkb

from .finding import PATIENCE_SECONDS, Finding, Status, lacking

_NEEDED = ("wl_compositor", "wl_subcompositor", "wl_shm", "wl_output", "xdg_wm_base")
_US_KEYMAP = b"""xkb_keymap {
    xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
    xkb_compat { include "complete" }; xkb_symbols { include "us" };
};"""
_GO_HEADLESS = "launch with --display headless."


def examine() -> Iterator[Finding]:
    if desktop := os.environ.get("WAYLAND_DISPLAY"):
        yield from _compositor(os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), desktop))
    else:
        yield Finding("compositor", "ok", "WAYLAND_DISPLAY is not set, so apps run on a headless sway.")
    yield _program("sway", "--version", "sway", "Headless seats", "warning" if desktop else "error")
    yield _program("Xwayland", "-version", "xwayland", "X11 apps", "warning")
    yield _program("dbus-daemon", "--version", "dbus-daemon", "Private session buses", "error")
    yield _keyboard()


def for_osworld() -> Iterator[Finding]:
    from seatproxy.osworld import _needs

    for name, wanted, without in [
        ("OSWorld's guest", _needs.DESKTOP, "No task of OSWorld can run"),
        ("OSWorld's apps", _needs.APPS, "Some of OSWorld's tasks are unsupported"),
    ]:
        if missing := _needs.missing(wanted):
            yield lacking(name, "warning", f"{without}, for want of {', '.join(missing)}.", *missing)
        else:
            yield Finding(name, "ok", "All the packages are there.")


def _keyboard() -> Finding:
    try:
        xkb.Keymap(_US_KEYMAP)
    except MissingProgram:
        return lacking("keyboard", "error", "libxkbcommon does not load. Seats need it.", "libxkbcommon0")
    except Error as error:
        return lacking("keyboard", "error", f"{error} Seats need XKB's layouts.", "xkb-data")
    return Finding("keyboard", "ok", "libxkbcommon compiled the US layout.")


def _compositor(path: str) -> Iterator[Finding]:
    try:
        name, offered = _query_compositor(path)
    except OSError as error:
        cure = f"Correct or unset WAYLAND_DISPLAY, or {_GO_HEADLESS}"
        yield Finding("compositor", "error", f"{path}: {error.strerror or error}.", cure)
        return
    yield Finding("compositor", "ok", f"{name} answers at {path}.")
    if missing := [interface for interface in _NEEDED if interface not in offered]:
        cure = f"Use a desktop compositor with a screen attached, or {_GO_HEADLESS}"
        yield Finding("globals", "error", f"The compositor lacks {', '.join(missing)}.", cure)
    else:
        yield Finding("globals", "ok", ", ".join(f"{each} {offered[each]}" for each in sorted(offered)))


def _query_compositor(path: str) -> tuple[str, dict[str, int]]:
    """Return the compositor's process name, and the version of each of its globals."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE_SECONDS)
        connection.connect(path)
        pid, _, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        fd = connection.detach()
    offered: dict[str, int] = {}
    answers: list[int] = []
    with Display(fd) as display:
        registry, sync = display.get_registry(), display.sync()
        registry.dispatcher["global"] = lambda _, _name, interface, version: offered.update(
            {interface: version}
        )
        sync.dispatcher["done"] = lambda _, serial: answers.append(serial)
        display.flush()
        while not answers:  # roundtrip() would wait for ever on a frozen compositor
            if not select.select([fd], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError(f"no answer within {PATIENCE_SECONDS} s")
            try:
                display.dispatch(block=True)
            except RuntimeError:
                raise ConnectionError("not a Wayland compositor") from None
    return processes.read_proc(f"{pid}/comm").decode(errors="replace").strip() or "A compositor", offered


def _program(name: str, flag: str, package: str, users: str, severity: Status) -> Finding:
    if not (path := shutil.which(name)):
        return lacking(name, severity, f"It is not on PATH. {users} need it.", package)
    try:
        result = subprocess.run(
            [path, flag],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=PATIENCE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return lacking(name, severity, f"{path} does not run: {error}. {users} need it.", package)
    first_line = result.stdout.partition("\n")[0]
    if result.returncode:
        return lacking(name, severity, f"{path} does not run: {first_line}. {users} need it.", package)
    return Finding(name, "ok", first_line)
