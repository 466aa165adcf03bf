"""Tells which apps on a screen a step does not concern, so that their drawing and work do not unsettle it.

A step concerns the app of the active window, and the app that got the last input. Two processes are one app
if one of them started the other, as an editor starts its plug-ins.
"""

from weakref import WeakKeyDictionary

from seatproxy.linux import processes
from seatproxy.wayland.protocols.connection import Connection
from seatproxy.wayland.scene.windows import Window

from ..session import Session


class Bystanders:
    def __init__(self, session: Session) -> None:
        self.windows: set[Window] = set()
        self.keep_xwayland_busy = False
        """Whether one of them has drawn through Xwayland, whose work then says nothing of the step."""
        self._scene, self._agent = session.scene, session.proxy.agent
        self._commits: dict[Window, int] = {}  # of each of their windows, at the last look
        self._ancestors: WeakKeyDictionary[Window, set[int]] = WeakKeyDictionary()

    def begin(self) -> None:
        self.look()
        self.keep_xwayland_busy = False

    def look(self) -> int:
        """Find their windows anew, and return how many commits those have made since the last look."""
        self.windows, before = self._find(), self._commits
        self._commits = {window: window.commits for window in self.windows}
        drawn = {window: window.commits - before[window] for window in self.windows & before.keys()}
        self.keep_xwayland_busy |= any(count and _is_x11(window) for window, count in drawn.items())
        return sum(drawn.values())

    def have_drawn_since(self, version: int) -> bool:
        return any(window.drawn_in_version > version for window in self.windows)

    def _find(self) -> set[Window]:
        scene = self._scene
        if not (scene.screen and scene.active) or scene.active.on_backdrop:  # a backdrop is one picture
            return set()
        involved = scene.lineage(scene.active) + list(filter(None, [self._agent.addressed]))
        return {each for each in scene.windows if not any(self._may_be_one_app(each, n) for n in involved)}

    def _may_be_one_app(self, one: Window, other: Window) -> bool:
        if one.pid == other.pid or not (one.pid and other.pid):
            return True
        return one.pid in self._ancestors_of(other) or other.pid in self._ancestors_of(one)

    def _ancestors_of(self, window: Window) -> set[int]:
        if window not in self._ancestors:
            pid, found = window.pid, self._ancestors.setdefault(window, set())
            while (stat := processes.stat(pid)) and (pid := stat.parent):
                found.add(pid)
        return self._ancestors[window]


def _is_x11(window: Window) -> bool:
    link = window.surface.resource.link
    return isinstance(link, Connection) and link.transport == "xwayland"
