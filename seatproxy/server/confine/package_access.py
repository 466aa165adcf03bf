"""Makes the seat ready for the Flatpaks and snaps that a command runs."""

from collections.abc import Callable

from ...errors import Error
from ...linux import accessibility, processes
from ...protocol.startup import Plan
from ..core.children import Children
from ..desktop import bus
from . import flatpak, packaged
from .commands import Invocation
from .snap import Snap
from .snap_access import SnapAccess

# A package's bus may not let its toolkit ask whether to describe its widgets.
_HINTS = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "GNOME_ACCESSIBILITY": "1"}


class PackageAccess:
    def __init__(
        self, plan: Plan, children: Children, listen: Callable[[str], None], fail: Callable[[Error], None]
    ) -> None:
        """`listen` opens one more Wayland socket. `fail` has the next action raise."""
        self._plan = plan
        self._fail = fail
        self._snaps = SnapAccess(plan, children, listen)
        self._bus_home = f"{plan.directory}/bus"
        self._address = bus.private_address(self._bus_home)
        self._may_have_packages = not plan.command  # the harness may start anything
        self._has_portal = False

    def prepare(self, command: Invocation) -> dict[str, str]:
        """Returns the environment to start it with."""
        if self._plan.sandbox:  # its app may have rewritten a script since the command was checked
            return dict(command.env)
        apps, env = [app for _, app in packaged.apps_in(command)], dict(command.env)
        if any(map(packaged.is_confined, apps)):
            self._may_have_packages = True
            env = _HINTS | accessibility.without_variables(env)
            if env.get("GTK_USE_PORTAL") != "1":  # GTK 4 then uses its own dialogs
                env["GDK_DEBUG"] = ",".join(filter(None, [env.get("GDK_DEBUG"), "no-portals"]))
            if self._plan.bus == "private" and not self._has_portal:
                from ..desktop.portal import Portal

                bus.offer(bus.FILE_DIALOGS, self._bus_home)
                Portal(self._address, self._plan.timeout, self._root_of, self._fail)
                self._has_portal = True
        for app in apps:
            if isinstance(app, Snap):
                env |= self._snaps.variables(app, command.env)
            elif self._plan.bus == "private":
                bus.offer(bus.FLATPAK_HELPER, self._bus_home)
        return env

    def bus_address_for(self, caller: str) -> str:
        """A confined app cannot reach the bus where it is, and calls through a proxy."""
        if proxy := self._snaps.proxies.get(pid := self._pid_of(caller)):
            return proxy.address
        return flatpak.ACCESSIBILITY_BUS if processes.flatpak_of(pid) else self._address

    def runtime_of(self, caller: str) -> tuple[str, str]:
        """Its XDG_RUNTIME_DIR, as we see that and as it does."""
        seats = f"{self._plan.directory}/run"
        if proxy := self._snaps.proxies.get(pid := self._pid_of(caller)):
            return proxy.app.runtime, proxy.app.runtime
        return flatpak.runtime_of(pid, seats) or (seats, seats)

    def _root_of(self, caller: str) -> str:
        proxy = self._snaps.proxies.get(pid := self._pid_of(caller))
        return f"/proc/{next(proxy.app.instances() if proxy else flatpak.behind(pid), pid)}/root"

    def _pid_of(self, caller: str) -> int:
        """Of a connection to the seat's bus. 0 on a seat that can have no use for it."""
        return (self._may_have_packages and bus.owner_of(caller, self._address)) or 0
