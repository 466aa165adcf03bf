"""The app's environment: its home, hints for its toolkit, our sockets, and no way to the desktop's."""

import os
import shlex
import tempfile
from collections.abc import Mapping

from seatproxy.linux import accessibility

from ...errors import UsageError
from ...linux import directory
from ..confine import flatpak

_LEADS_TO_THE_DESKTOP = {
    *("WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"),
    *("SWAYSOCK", "I3SOCK", "HYPRLAND_INSTANCE_SIGNATURE", "HYPRLAND_CMD", "NIRI_SOCKET", "WAYFIRE_SOCKET"),
    *("GNOME_SETUP_DISPLAY", "MIR_SOCKET", "LABWC_PID", "SESSION_MANAGER", "ICEAUTHORITY"),
    *("DBUS_SESSION_BUS_ADDRESS", "DBUS_SESSION_BUS_PID", "DBUS_STARTER_ADDRESS", "DBUS_STARTER_BUS_TYPE"),
    *("AT_SPI_BUS_ADDRESS", "IBUS_ADDRESS", "GNOME_TERMINAL_SERVICE", "GNOME_TERMINAL_SCREEN"),
    *("XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID"),
}

_HOME_FOLDERS = {
    "HOME": "",
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
_LONGEST_HOME_FOR_SOCKETS = 50  # Chromium makes one two levels below TMPDIR

_COMMON_HINTS: dict[str, str | None] = {
    # We read wl_shm only, so drawing is done in software.
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_VK_WSI_DEBUG": "sw",  # or Mesa's Vulkan drivers for a GPU present through dmabuf alone
    "GSK_RENDERER": "cairo",
    # A file dialog from a portal would open outside the seat.
    "GTK_USE_PORTAL": "0",
    # These reach an input method over D-Bus. Without them toolkits use the Wayland protocol.
    "GTK_IM_MODULE": None,
    "QT_IM_MODULE": None,
    "QT_IM_MODULES": None,
    "SDL_IM_MODULE": None,
    "XMODIFIERS": None,
    # Toolkits describe their widgets on the seat's bus, whatever the desktop has chosen for its own.
    "NO_AT_BRIDGE": None,
    "GTK_A11Y": None,
    "GNOME_ACCESSIBILITY": None,
    "ACCESSIBILITY_ENABLED": "1",
    "_JAVA_AWT_WM_NONREPARENTING": "1",
}
WAYLAND_HINTS = _COMMON_HINTS | {
    "XDG_SESSION_TYPE": "wayland",  # which Chromium and Electron follow
    "GDK_BACKEND": "wayland",
    "QT_QPA_PLATFORM": "wayland",
    "ELECTRON_OZONE_PLATFORM_HINT": "wayland",
    "MOZ_ENABLE_WAYLAND": "1",
    "SDL_VIDEODRIVER": "wayland",
}
# A toolkit that has no Wayland support, or an app that turns it off, then needs no second attempt.
EITHER_HINTS = WAYLAND_HINTS | {
    "GDK_BACKEND": "wayland,x11",
    "QT_QPA_PLATFORM": "wayland;xcb",
    "SDL_VIDEODRIVER": "wayland,x11",
}
X11_HINTS = _COMMON_HINTS | {
    "XDG_SESSION_TYPE": "x11",
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    "ELECTRON_OZONE_PLATFORM_HINT": "x11",
    "MOZ_ENABLE_WAYLAND": "0",
    "SDL_VIDEODRIVER": "x11",
    "DISABLE_WAYLAND": "1",  # or a snap's launcher looks for the desktop's wayland-0
}


def build(
    hints: Mapping[str, str | None],
    callers: Mapping[str, str | None],
    addresses: Mapping[str, str],
    inherited: Mapping[str, str] | None,
) -> dict[str, str]:
    """The caller wins over the hints but not over the addresses: `env=os.environ` is a common habit."""
    merged = {**({**os.environ, **_sound()} if inherited is None else inherited), **hints, **callers}
    merged |= _java_home(merged)
    if inherited is None:
        merged |= flatpak.installation(merged)
    merged |= accessibility.variables({**merged, **addresses})
    kept = {name: value for name, value in merged.items() if name not in _LEADS_TO_THE_DESKTOP}
    return {name: value for name, value in {**kept, **addresses}.items() if value is not None}


def _java_home(env: Mapping[str, str | None]) -> dict[str, str]:
    """Java takes its home from the passwd file, whatever HOME says, and would use the person's settings."""
    home, options = env.get("HOME"), env.get("JAVA_TOOL_OPTIONS", "")
    if not home or home == os.environ.get("HOME") or options is None:
        return {}
    return {"JAVA_TOOL_OPTIONS": f"-Duser.home={shlex.quote(home)} {options}".strip()}  # the later one wins


def furnish_home(home: str | None, seat: str) -> dict[str, str | None]:
    """Makes the folders, and returns the changes to the app's environment."""
    if home is None:
        return {}
    # Not in the seat's directory, which on a desktop is a small tmpfs that the whole session needs.
    throwaway = tempfile.mkdtemp(prefix="seatproxy-home-")
    os.symlink(throwaway, os.path.join(seat, directory.TEMPORARY_HOME))
    home = throwaway if home == "temporary" else home
    folders = {name: os.path.normpath(os.path.join(home, folder)) for name, folder in _HOME_FOLDERS.items()}
    if len(os.fsencode(throwaway)) <= _LONGEST_HOME_FOR_SOCKETS:
        # Some apps keep unsaved work there, or look for a running twin.
        folders["TMPDIR"] = os.path.join(throwaway, ".tmp")
    try:
        for folder in folders.values():
            os.makedirs(folder, 0o700, exist_ok=True)
    except OSError as error:
        raise UsageError(f"home={home!r} must be a folder that can be written to: {error}") from None
    return dict(folders)


def with_home(callers: Mapping[str, str | None], home: Mapping[str, str | None]) -> dict[str, str | None]:
    """The caller's variables win, but for those that only repeat what it inherited."""
    repeated = {name for name in home if callers.get(name) == os.environ.get(name)}
    return {**home, **{name: value for name, value in callers.items() if name not in repeated}}


def _sound() -> dict[str, str]:
    """The app gets its own XDG_RUNTIME_DIR, where it would not find the sound server."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    found = {}
    if runtime and os.path.exists(f"{runtime}/pulse/native"):
        found["PULSE_SERVER"] = os.environ.get("PULSE_SERVER", f"unix:{runtime}/pulse/native")
    if runtime and os.path.exists(f"{runtime}/pipewire-0"):
        found["PIPEWIRE_RUNTIME_DIR"] = os.environ.get("PIPEWIRE_RUNTIME_DIR", runtime)
    return found
