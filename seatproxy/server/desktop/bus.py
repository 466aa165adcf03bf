"""The seat's D-Bus session bus.

On the desktop's bus a single-instance app would hand over to its running twin, and its dialogs
would come from portals. This bus can start next to nothing, so a call to a service that the seat does not
offer fails at once instead of timing out. It is also the app's accessibility bus.
"""

import contextlib
import os
import pwd
import select
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from seatproxy.errors import Error, MissingProgram, UsageError
from seatproxy.linux import packages, processes, sockets

from ...linux.home import config_home

# Without dconf, a GTK app's settings snap back as soon as they are changed.
# Browsers, Electron apps and image loaders in a Flatpak start their helpers through the second.
_SERVICES = ("ca.desrt.dconf", "org.freedesktop.portal.Flatpak")
# So do an Xfce app's without this. But in the person's home it would write over what the desktop's has saved.
_SERVICES_OF_AN_OWN_HOME = ("org.xfce.Xfconf",)

# It gives a Flatpak the system's certificates, and runs programs outside the sandbox for one that may ask.
FLATPAK_HELPER = "org.freedesktop.Flatpak"
PORTAL, FILE_DIALOGS = "org.freedesktop.portal.Desktop", "org.freedesktop.impl.portal.desktop.gtk"
PORTAL_PATH = "/org/freedesktop/portal/desktop"
NOTIFICATIONS, GTK_NOTIFICATIONS = "org.freedesktop.Notifications", "org.gtk.Notifications"
TRAY, KEYRING = "org.kde.StatusNotifierWatcher", "org.freedesktop.secrets"
DAEMON = "org.freedesktop.DBus"
_INSTALLED_SERVICES, _INSTALLED_APPS = "/usr/share/dbus-1/services", "/usr/share/applications"
_ACCESSIBILITY_SERVICES = "/usr/share/dbus-1/accessibility-services"

# The processes of those services, as the kernel names them. Flatpak's helper starts the last.
_DAEMONS = {
    "dconf-service",
    "xfconfd",
    "at-spi2-registr",
    "flatpak-portal",
    "flatpak-session",
    "p11-kit-server",
}

_KEYRINGS = (KEYRING, "org.kde.kwalletd")

_CONFIG = """\
<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  {auth}
  <servicedir>services</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
</busconfig>
"""


def private_address(home: str) -> str:
    return sockets.bus_address(f"{home}/socket")


def desktop_address() -> str:
    if address := sockets.desktop_bus():
        return address
    raise UsageError("bus='desktop' was asked for, but DBUS_SESSION_BUS_ADDRESS is not set.")


def has_keyring(address: str | None) -> bool:
    return any(name.startswith(_KEYRINGS) for name in names_on(address))


def names_on(address: str | None) -> list[str]:
    """Of what runs on that bus, or would be started by a call."""
    return [*(_ask(address, "ListNames") or ()), *(_ask(address, "ListActivatableNames") or ())]


def owner_of(name: str, address: str) -> int | None:
    pid: int | None = _ask(address, "GetConnectionUnixProcessID", name)
    return pid


def _ask(address: str | None, question: str, *arguments: str) -> Any:
    """None if the bus cannot be reached, or has no answer."""
    from jeepney import MessageType, message_bus

    from ...linux import dbus

    unreachable = OSError, RuntimeError, ValueError
    with contextlib.suppress(*unreachable), dbus.connect(address or "", 5) as connection:
        reply = connection.send_and_get_reply(getattr(message_bus, question)(*arguments), timeout=5)
        return reply.body[0] if reply.header.message_type is MessageType.method_return else None
    return None


def offer(service: str, home: str, folder: str = _INSTALLED_SERVICES) -> bool:
    """Let the bus start a service, and return whether it is installed. A running bus finds it too."""
    if not os.path.exists(described := f"{folder}/{service}.service"):
        return False
    with contextlib.suppress(FileExistsError):
        os.symlink(described, f"{home}/services/{service}.service")
    return True


def _apps_that_the_bus_starts() -> Iterator[str]:
    """Yield the ids of the installed apps in which GIO opens a file by a call, and not by a command."""
    for name in os.listdir(_INSTALLED_SERVICES) if os.path.isdir(_INSTALLED_SERVICES) else ():
        app = name.removesuffix(".service")
        with contextlib.suppress(OSError), open(f"{_INSTALLED_APPS}/{app}.desktop", "rb") as entry:
            if b"\nDBusActivatable=true" in entry.read():
                yield app


def claim_desktop_names(address: str, timeout: float) -> socket.socket:
    """Connect and own the names of a desktop's services, since an app looks for them as it starts.

    Calls wait in the returned socket, until `connection.py` serves it.
    """
    from jeepney import DBusNameFlags, message_bus
    from jeepney.io.blocking import DBusConnection

    from ...linux import dbus

    peer = dbus.authenticated(address, timeout, passes_fds=True)
    with DBusConnection(peer, enable_fds=True) as connection:  # which then reads no byte past a message
        for name in (PORTAL, NOTIFICATIONS, GTK_NOTIFICATIONS, TRAY):
            connection.send(message_bus.RequestName(name, DBusNameFlags.allow_replacement))
        connection.send_and_get_reply(message_bus.GetId(), timeout=timeout)
        return peer.dup()


def is_a_service(pid: int) -> bool:
    """It stays after the app that called it, and will show no window."""
    return processes.name_of(pid) in _DAEMONS


def dconf_profile(writable: str, config: str, runtime: str) -> dict[str, str]:
    """Return variables under which the app changes that database, and reads the person's in `config` too."""
    sources = [writable]
    if os.path.exists(database := f"{config}/dconf/user"):
        sources.append(f"file-db:{database}")
    with contextlib.suppress(OSError), open("/etc/dconf/profile/user") as system:
        sources += [line.strip() for line in system if line.startswith(("system-db:", "file-db:"))]
    with open(profile := f"{runtime}/dconf-profile", "wb") as file:
        file.write(os.fsencode("\n".join(sources) + "\n"))
    return {"DCONF_PROFILE": profile}


def _authentication() -> str:
    """dbus-daemon turns away a uid that has no name. The socket's directory keeps other users out."""
    try:
        pwd.getpwuid(os.geteuid())
    except KeyError:
        return "<auth>ANONYMOUS</auth><allow_anonymous/>"
    return "<auth>EXTERNAL</auth>"


def start(
    spawn: Callable[..., subprocess.Popen[bytes]],
    home: str,
    env: Mapping[str, str],
    timeout: float,
    address_for: Callable[[str], str],
    for_tools: bool,
) -> subprocess.Popen[bytes]:
    """Its socket is made in the runtime folder, and linked where a sandboxed app cannot replace it.

    A bus `for_tools` starts the real AT-SPI registry, if that is installed.
    """
    program = shutil.which("dbus-daemon")
    if not program:
        raise MissingProgram(
            "dbus-daemon, which gives the app a private session bus, is not on PATH. "
            f"Install it ({packages.advice('dbus-daemon')}), or pass bus='desktop'."
        )
    os.makedirs(f"{home}/services", 0o700)
    has_own_home = config_home(env) != config_home(os.environ)
    for service in (*_SERVICES, *_SERVICES_OF_AN_OWN_HOME * has_own_home, *_apps_that_the_bus_starts()):
        offer(service, home)
    made = f"{env['XDG_RUNTIME_DIR']}/bus"
    with open(f"{home}/config", "w") as config:
        config.write(_CONFIG.format(address=sockets.bus_address(made), auth=_authentication()))
    command = [program, "--nofork", "--print-address", f"--config-file={home}/config"]
    daemon = spawn(command, env, helper=True)
    assert daemon.stdout and daemon.stderr
    from . import registry  # only now, so that the daemon starts up meanwhile

    if not (select.select([daemon.stdout], [], [], timeout)[0] and daemon.stdout.readline()):
        daemon.kill()
        raise Error(f"dbus-daemon did not start: {daemon.stderr.read().decode(errors='replace')}")
    os.link(made, f"{home}/socket")
    has_the_real_one = for_tools and offer(registry.NAME, home, _ACCESSIBILITY_SERVICES)
    registry.start(private_address(home), timeout, address_for, as_registry=not has_the_real_one)
    return daemon
