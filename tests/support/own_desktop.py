"""A desktop of the test's own, with a session bus, the real accessibility daemons, and a person who types."""

import contextlib
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from tests.support import hosts

# With no folder of services, it starts no portal and no keyring.
_BUS = """<busconfig><type>session</type><listen>unix:path={}/bus</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
ACCESSIBLE = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "GNOME_ACCESSIBILITY": "1"}


@dataclass
class OwnDesktop:
    env: dict[str, str]
    x_display: str
    daemon: subprocess.Popen | None = None

    @contextlib.contextmanager
    def running(self, command, env=None):
        """Start a program as the person would, outside any seat."""
        home = Path(self.env["HOME"])
        with hosts._process_group(command, home, self.env | (env or {})) as process:
            yield process

    def run(self, *command, **env):
        return hosts._run(command, self.env | env).decode().strip()

    def xdotool(self, *words):
        return self.run("xdotool", *words, DISPLAY=self.x_display)

    @property
    def is_wayland(self):
        return "WAYLAND_DISPLAY" in self.env

    def focus(self, title):
        """Give a window the focus, as the person would."""
        if self.is_wayland:
            self.wait(lambda: f'"{title}"' in self.run("swaymsg", "--raw", "-t", "get_tree"), title)
            self.run("swaymsg", f'[title="^{title}$"] focus')
        else:
            self.xdotool(
                "search", "--sync", "--onlyvisible", "--name", f"^{title}$", "windowactivate", "--sync"
            )

    def wait(self, attempt, goal):
        return hosts._wait(lambda: attempt() or None, goal, self.daemon)

    def entered(self):
        """Make this the desktop of the test's process, and no other."""
        return mock.patch.dict(os.environ, self.env, clear=True)

    def has_name(self, name):
        call = "/", "org.freedesktop.DBus.NameHasOwner", f"string:{name}"
        return "true" in self.run("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", *call)


@contextlib.contextmanager
def own_desktop(kind):
    """`kind` is "sway", which runs on Xvfb so that xdotool is its keyboard, or "xvfb", with openbox."""
    with contextlib.ExitStack() as stack:
        if kind == "sway":
            desk = stack.enter_context(hosts.desk())
            hints = {"QT_QPA_PLATFORM": "wayland", "MOZ_ENABLE_WAYLAND": "1"}
            desktop = OwnDesktop(desk.env | hints, desk.x_display)
        else:
            display, home = stack.enter_context(hosts.xvfb()), stack.enter_context(hosts._directory())
            desktop = OwnDesktop(hosts._environment(home) | {"DISPLAY": display}, display)
            stack.enter_context(desktop.running(["openbox"]))
        folder = Path(desktop.env["XDG_RUNTIME_DIR"])
        (folder / "bus.conf").write_text(_BUS.format(folder))
        desktop.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={folder}/bus"
        command = ["dbus-daemon", "--nofork", f"--config-file={folder}/bus.conf"]
        desktop.daemon = stack.enter_context(desktop.running(command))
        desktop.wait((folder / "bus").exists, "a socket")
        stack.enter_context(desktop.running(["/usr/libexec/at-spi-bus-launcher", "--launch-immediately"]))
        desktop.wait(lambda: desktop.has_name("org.a11y.Bus"), "the accessibility bus")
        yield desktop
