"""Makes the seat ready for the Flatpaks that a command runs."""

from ...linux import accessibility, processes
from ...protocol.startup import Plan
from ..desktop import bus, opener
from . import flatpak
from .commands import Invocation, innermost

# A package's bus may not let its toolkit ask whether to describe its widgets.
_HINTS = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "GNOME_ACCESSIBILITY": "1"}


class PackageAccess:
    def __init__(self, plan: Plan) -> None:
        self.has_flatpaks = False
        self._plan = plan
        self._bus_home = f"{plan.directory}/bus"
        self._address = bus.private_address(self._bus_home)
        self._may_have_packages = not plan.command  # the harness may start anything

    def prepare(self, command: Invocation) -> dict[str, str]:
        """Start the services that its Flatpaks need, and return the environment to start it with."""
        # A sandboxed app may have rewritten a script since the command was checked.
        if self._plan.sandbox or not innermost(command, flatpak.recognise):
            return dict(command.env)
        self._may_have_packages = self.has_flatpaks = True
        env = _HINTS | accessibility.without_variables(dict(command.env))
        env.pop(opener.GIO_LAUNCHER, None)  # a path that it cannot see
        if env.get("GTK_USE_PORTAL") != "1":  # GTK 4 then uses its own dialogs
            env["GDK_DEBUG"] = ",".join(filter(None, [env.get("GDK_DEBUG"), "no-portals"]))
        if self._plan.bus == "private":
            bus.offer(bus.FLATPAK_HELPER, self._bus_home)
        return env

    def bus_address_for(self, caller: str) -> str:
        """The accessibility bus's address for that caller. A Flatpak reaches it through a proxy."""
        return flatpak.ACCESSIBILITY_BUS if processes.flatpak_of(self._pid_of(caller)) else self._address

    def runtime_of(self, caller: str) -> tuple[str, str]:
        """The caller's XDG_RUNTIME_DIR: the path by which we see it, and that by which the caller does."""
        seats = f"{self._plan.directory}/run"
        return flatpak.runtime_of(self._pid_of(caller), seats) or (seats, seats)

    def flatpak_root(self, caller: str) -> str | None:
        """Return the folder that the caller sees as /, if it is in a Flatpak."""
        pid = 0 if self._plan.sandbox else self._pid_of(caller)
        return f"/proc/{next(flatpak.behind(pid), pid)}/root" if processes.flatpak_of(pid) else None

    def _pid_of(self, caller: str) -> int:
        """The process behind a connection to the seat's bus. 0 on a seat that can have no Flatpak."""
        return (self._may_have_packages and bus.owner_of(caller, self._address)) or 0
