"""The attached app's windows, described as a seat would describe them, but from the app's own word.

The frame is one chosen window and every dialog of the app. Where they are on the desktop is not known, so
they are laid side by side, and none covers another.
"""

import itertools
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...errors import AppExited, Error, NoWindow
from ...geometry import Rect
from ...protocol.windows import Place, SceneInfo, WindowInfo
from ..desktop import registry
from ..widgets.atspi import methods, roles
from ..widgets.atspi.bus import Address, Bus, Call
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from . import desktop

_ANY_SIZE = 4096, 4096  # for a window that tells none


class Scene(NamedTuple):
    info: SceneInfo
    left_out: list[Address]
    """The app's windows that are not in the frame."""


class _Known(NamedTuple):
    id: int
    look: int
    """The number of the look that first saw it open."""


class AppBus(Bus):
    """The desktop's bus as if one app were alone on it, and could not be asked for the focus."""

    owner: str

    def send_all(self, calls: Sequence[Call], *, until_last: bool = False) -> list[Any]:
        def is_withheld(call: Call) -> bool:
            # A toolkit that focuses a widget also asks the desktop to raise its window.
            return call[0].owner == registry.NAME or call[1] == methods.GRAB_FOCUS

        answers = iter(super().send_all([n for n in calls if not is_withheld(n)], until_last=until_last))
        own = {(desktop.APPS, methods.CHILDREN): [(self.owner, registry.ROOT)]}
        return [own.get(call) if is_withheld(call) else next(answers) for call in calls]


class AttachedApp:
    """What all the calls to the app share. Any thread may use it."""

    def __init__(self, bus_address: str, chosen: desktop.Listed) -> None:
        self.bus_address, self.window = bus_address, chosen.window
        self.owner = chosen.address.owner
        """Its connection's name, which the bus never gives to another."""
        self.acting = threading.Lock()
        self._chosen = chosen.address
        self._ids = defaultdict[Address, int](itertools.count(1).__next__)
        self._open_since: dict[Address, int] = {}
        self._looks, self._lock = itertools.count(), threading.Lock()

    @property
    def exited(self) -> AppExited:
        return AppExited(f"The attached app, with the pid {self.window.pid}, has exited.")

    def choose(self, bus: Bus, window_id: int) -> None:
        """Put that window in the frame. The desktop is not told."""
        self._chosen = self._main(self._windows(bus), window_id)

    def describe(self, bus: Bus, window_id: int | None = None) -> Scene:
        """Describe the frame or, given an id, the frame as it would be if that window were chosen.

        Once the chosen window has closed, no other takes its place, as it may hold another document.
        """
        windows = self._windows(bus)
        main = self._main(windows, window_id)
        blocked = {node for node in windows if _is_blocked(node, windows)}
        framed = [node for node in windows if node.address == main or _is_dialog(node)]
        framed.sort(key=lambda node: (node not in blocked, node.address != main, windows[node].id))
        places, x = [], 0
        for node in framed:
            size = _size(node)
            area, own = Rect(x, 0, *size), Rect(0, 0, *size)
            places.append(
                Place(
                    windows[node].id,
                    False,
                    area,
                    own,
                    size,
                    False,
                    self.window.pid,
                    is_blocked=node in blocked,
                )
            )
            x = area.right
        active = next((node for node in framed if node not in blocked), None)
        infos = [
            WindowInfo(known.id, node.name, self.window.program, _size(node), node is active, None)
            for node, known in sorted(windows.items(), key=lambda each: each[1])
        ]
        size = x, max((place.in_frame.height for place in places), default=0)
        return Scene(SceneInfo(infos, places, size, 1, None), [n.address for n in windows if n not in framed])

    def _main(self, windows: dict[Node, _Known], window_id: int | None) -> Address:
        if window_id is None:
            return self._chosen
        if not (node := next((each for each in windows if windows[each].id == window_id), None)):
            raise NoWindow("That window has been closed.")
        return self._chosen if _is_dialog(node) else node.address

    def _windows(self, bus: Bus) -> dict[Node, _Known]:
        nodes = desktop.windows_of(bus, self.owner, self.window.pid)
        if nodes is None:
            if desktop.pid_of(bus, self.owner):
                raise Error("The attached app answered a question about its windows with an error.")
            raise self.exited
        with self._lock:
            look = next(self._looks)
            self._open_since = {node.address: self._open_since.get(node.address, look) for node in nodes}
            return {n: _Known(self._ids[n.address], self._open_since[n.address]) for n in nodes}


def _is_dialog(window: Node) -> bool:
    return window.role in roles.DIALOGS or window.has(State.MODAL)


def _may_be_modal(window: Node) -> bool:
    return window.has(State.MODAL) or (_is_dialog(window) and not window.toolkit.tells_modal_windows)


def _is_blocked(window: Node, windows: dict[Node, _Known]) -> bool:
    """Return whether a modal dialog may be in front of it.

    An app does not tell whose dialog that is. Of two modal ones, the later one is in front. If they were
    first seen together, it is the one with the desktop's focus, and without that both count as blocked.
    """
    others = [each for each in windows if each is not window and _may_be_modal(each)]
    if not _may_be_modal(window):
        return bool(others)
    own = windows[window].look, window.has(State.ACTIVE)
    return any((windows[each].look, each.has(State.ACTIVE)) >= own for each in others)


def _size(window: Node) -> tuple[int, int]:
    return _ANY_SIZE if window.extents.empty else (window.extents.width, window.extents.height)
