"""How to install what is missing, in the words of this machine's package manager.

Everywhere else a package goes by Debian's name.
"""

import contextlib
import shutil
from typing import NamedTuple


class Manager(NamedTuple):
    program: str
    verb: str
    family: str  # in lower case, its ID in os-release

    def knows(self, package: str) -> bool:
        return self is APT or package in _NAMES

    def line(self, *packages: str) -> str:
        names = (each if self is APT else _NAMES[each][(DNF, PACMAN).index(self)] for each in packages)
        return " ".join([self.program, self.verb, *dict.fromkeys(names)])


APT = Manager("apt", "install", "Debian")
DNF = Manager("dnf", "install", "Fedora")
PACMAN = Manager("pacman", "-S", "Arch")

# Debian's name: Fedora's and Arch's
_NAMES = {
    "bubblewrap": ("bubblewrap", "bubblewrap"),
    "chromium": ("chromium", "chromium"),
    "dbus-daemon": ("dbus-daemon", "dbus"),
    "gnome-keyring": ("gnome-keyring", "gnome-keyring"),
    "libatk-adaptor": ("at-spi2-atk", "at-spi2-core"),
    "libatk-bridge2.0-0": ("at-spi2-atk", "at-spi2-core"),
    "libseccomp2": ("libseccomp", "libseccomp"),
    "libxkbcommon0": ("libxkbcommon", "libxkbcommon"),
    "openbox": ("openbox", "openbox"),
    "sway": ("sway", "sway"),
    "wayvnc": ("wayvnc", "wayvnc"),
    "x11-utils": ("xprop", "xorg-xprop"),
    "xdg-desktop-portal-gtk": ("xdg-desktop-portal-gtk", "xdg-desktop-portal-gtk"),
    "xdg-utils": ("xdg-utils", "xdg-utils"),
    "xkb-data": ("xkeyboard-config", "xkeyboard-config"),
    "xwayland": ("xorg-x11-server-Xwayland", "xorg-xwayland"),
}


def manager() -> Manager | None:
    """Return this machine's package manager. Of several, it is the distribution's own."""
    present = [each for each in (APT, DNF, PACMAN) if shutil.which(each.program)]
    own = [each for each in present if each.family.lower() in _families()]
    return next(iter(own or present), None)


def advice(*packages: str) -> str:
    """Return a line such as "Fedora: dnf install sway", or Debian's if this machine's is unknown."""
    chosen = manager()
    if not (chosen and all(map(chosen.knows, packages))):
        chosen = APT
    return f"{chosen.family}: {chosen.line(*packages)}"


def _families() -> list[str]:
    import platform  # slow to load, and a seat needs it only to word an error

    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        return [release["ID"], *release.get("ID_LIKE", "").split()]
    return []
