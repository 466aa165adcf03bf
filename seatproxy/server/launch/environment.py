"""The app's environment: hints for its toolkit, our sockets, and no way to the desktop's."""

import os
import re
import shlex
from collections.abc import Mapping

from seatproxy.linux import accessibility

from ..confine import flatpak
from . import graphics

_LEADS_TO_THE_DESKTOP = {
    *("WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"),
    *("SWAYSOCK", "I3SOCK", "HYPRLAND_INSTANCE_SIGNATURE", "HYPRLAND_CMD", "NIRI_SOCKET", "WAYFIRE_SOCKET"),
    *("GNOME_SETUP_DISPLAY", "MIR_SOCKET", "LABWC_PID", "SESSION_MANAGER", "ICEAUTHORITY"),
    *("DBUS_SESSION_BUS_ADDRESS", "DBUS_SESSION_BUS_PID", "DBUS_STARTER_ADDRESS", "DBUS_STARTER_BUS_TYPE"),
    *("AT_SPI_BUS_ADDRESS", "IBUS_ADDRESS", "GNOME_TERMINAL_SERVICE", "GNOME_TERMINAL_SCREEN"),
    *("XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID", "GNOME_KEYRING_CONTROL"),
}
# What an editor or a terminal sets for the programs that it starts, the harness among them. The first makes
# an Electron app run as plain Node. Others make a program open its files in that editor or terminal.
_SET_BY_THE_HARNESSES_PARENT = re.compile(
    "ELECTRON_(RUN_AS_NODE|NO_ATTACH_CONSOLE|NO_ASAR)|CHROME_DESKTOP|VSCODE_(?!PORTABLE|EXTENSIONS).*"
    "|NVIM(_LISTEN_ADDRESS)?|TMUX(_PANE)?|KITTY_LISTEN_ON|(WEZTERM_UNIX|ALACRITTY)_SOCKET"
)

_LONGEST_SOCKET_PATH = 107

_COMMON_HINTS: dict[str, str | None] = {
    **graphics.HINTS,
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
    # By default Qt sets a timer of 100 ms after each frame, which would pass for one that input began.
    "QT_WAYLAND_FRAME_CALLBACK_TIMEOUT": "5000",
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
X11_SCREEN_HINTS: dict[str, str | None] = {
    "_JAVA_AWT_WM_NONREPARENTING": None
}  # openbox gives windows a frame


def build(
    hints: Mapping[str, str | None],
    callers: Mapping[str, str | None],
    addresses: Mapping[str, str],
    inherited: Mapping[str, str] | None,
    java_prefs: str,
) -> dict[str, str]:
    """Return the app's environment.

    The caller wins over the hints but not over the addresses, since `env=os.environ` is a common habit.
    """
    base = {**os.environ, **_sound()} if inherited is None else inherited
    unwanted = dict.fromkeys(filter(_SET_BY_THE_HARNESSES_PARENT.fullmatch, os.environ))
    merged = {**base, **hints, **with_defaults(callers, unwanted | graphics.without_nvidia(os.environ))}
    unset = {name: None for name, value in merged.items() if value is None}
    merged |= _java_folders(merged, java_prefs)
    if inherited is None:
        merged |= flatpak.installation(merged)
    merged |= accessibility.variables({**merged, **unset, **addresses})
    kept = {name: value for name, value in merged.items() if name not in _LEADS_TO_THE_DESKTOP}
    return {name: value for name, value in {**kept, **addresses}.items() if value is not None}


def wayland_display(socket: str, runtime: str) -> str:
    """Spell the socket's path so that it is right both as it stands and when appended to the runtime folder.

    An absolute path holds even if the app changes XDG_RUNTIME_DIR. But WebKit appends any value to that
    folder, to find the socket that its own sandbox must let in, and aborts if its pages have no display.
    """
    spelled = "/.." * runtime.count("/") + socket
    return spelled if len(os.fsencode(spelled)) <= _LONGEST_SOCKET_PATH else socket


def _java_folders(env: Mapping[str, str | None], prefs: str) -> dict[str, str]:
    """Return the options that tell Java of the app's home and preferences, even if the caller unset them.

    Without them Java takes the home in the passwd file, which is the person's.
    """
    home = env.get("HOME")
    home_option = f"-Duser.home={shlex.quote(home)}" if home and home != os.environ.get("HOME") else ""
    options = " ".join(filter(None, [home_option, prefs, env.get("JAVA_TOOL_OPTIONS")]))  # the later one wins
    return {"JAVA_TOOL_OPTIONS": options} if options else {}


def with_defaults(callers: Mapping[str, str | None], ours: Mapping[str, str | None]) -> dict[str, str | None]:
    """Merge the two. The caller's variables win, but for those that only repeat what it inherited."""
    repeated = {name for name in ours if callers.get(name) == os.environ.get(name)}
    return {**ours, **{name: value for name, value in callers.items() if name not in repeated}}


def _sound() -> dict[str, str]:
    """Return the variables that lead to the sound server, which the app's own XDG_RUNTIME_DIR lacks."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    found = {}
    if runtime and os.path.exists(f"{runtime}/pulse/native"):
        found["PULSE_SERVER"] = os.environ.get("PULSE_SERVER", f"unix:{runtime}/pulse/native")
    if runtime and os.path.exists(f"{runtime}/pipewire-0"):
        found["PIPEWIRE_RUNTIME_DIR"] = os.environ.get("PIPEWIRE_RUNTIME_DIR", runtime)
    return found
