"""Takes snapshots of the app's widgets. Every one is read anew, so none is stale."""

import contextlib
import functools
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from seatproxy.errors import NoWindow, UsageError
from seatproxy.linux import accessibility, processes
from seatproxy.protocol.requests import CatchUp, NoteQuestions
from seatproxy.protocol.windows import Describe, SceneInfo

from ...core.waits import deadline
from ...desktop import registry
from ...toolkits import detector
from .. import trace_notes
from ..access import SeatAccess
from ..atspi.bus import DAEMON, Address, Bus, Method
from ..atspi.node import Node
from ..atspi.shortcuts import Shortcuts
from ..changes import Look
from ..refs import Refs
from ..sight import Finder
from .narrowing import Sought
from .recent_frames import RecentFrames
from .shared_readings import SharedReadings
from .snapshot import NO_TREE, Snapshot
from .walk import Depth

POLL_SECONDS = 0.05
_LOADING_SECONDS = 5


class Digested(NamedTuple):
    """The reading behind the last report of an action."""

    read_at: float
    snapshot: Snapshot
    look: Look
    focus: str | None
    """The identity of the widget that had it."""


@dataclass
class Shared:
    """What all the calls to one seat share."""

    refs: Refs = field(default_factory=Refs)
    finder: Finder = field(default_factory=Finder)
    last_digest: Digested | None = None
    last_look: Look = field(default_factory=dict)
    """What the last outline of the frame said of each widget."""
    shortcuts: Shortcuts = field(default_factory=Shortcuts)
    never_loads: bool = False
    plain_field: tuple[SceneInfo, Node] | None = None
    """The field that last had the focus, if it was known to take no password."""
    frames: RecentFrames = field(default_factory=RecentFrames)
    readings: dict[Depth, SharedReadings] = field(
        default_factory=lambda: {depth: SharedReadings() for depth in Depth}
    )


class Reader:
    """Serves one call, with a connection of its own, since calls run side by side."""

    def __init__(self, seat: SeatAccess, shared: Shared) -> None:
        self.seat, self.shared = seat, shared
        self._closing = contextlib.ExitStack()

    def close(self) -> None:
        self._closing.close()

    @functools.cached_property
    def bus(self) -> Bus:
        if self.seat.bus_address is None:
            raise UsageError(
                "Widgets are read over the seat's private bus, where no other app can be seen. "
                "Launch without bus='desktop'."
            )
        bus = Bus(self.seat.bus_address, deadline().patience, check=self.seat.check)
        return self._closing.enter_context(contextlib.closing(bus))

    def ticks(self, seconds: float) -> Iterator[bool]:
        """Yield at least once, and then until the time is up, each time after the app has finished drawing.

        It yields whether the app has. Toolkits announce too little to be waited on, so they are polled.
        """
        end = time.monotonic() + seconds
        while True:
            settled = self.seat.settle()
            is_last = time.monotonic() >= end
            yield settled
            if is_last:
                return
            self.seat.pause(POLL_SECONDS)

    def look(self, depth: Depth | None, sought: Sought | None = None) -> Snapshot:
        """Read the widgets once the app has finished drawing. With no depth, read only the scene.

        With `sought`, what cannot matter to a search for that may be left out.
        """
        settled = self.seat.settle()
        if depth is None:
            return Snapshot(self.seat.call(Describe()), self.seat.picture, settled=settled)
        return self._loaded(depth, settled, sought)

    def poll(self, depth: Depth | None, sought: Sought | None = None) -> Snapshot:
        """Read as `look` does, but share one reading with the other calls that are waiting for one."""
        if depth is None:
            return self.look(depth)
        snapshot = self.shared.readings[depth].take(
            lambda is_alone: self.look(depth, sought if is_alone else None), self.seat.check
        )
        trace_notes.saw(self.seat.tracer, snapshot.toplevels)
        return snapshot.for_another_call(self.seat.picture)

    def tree(self) -> Snapshot:
        """Read the widgets once the repaint that input caused has come, without waiting for animations."""
        self.seat.call(CatchUp())
        return self._loaded(Depth.IN_VIEW, True)

    def read(self, depth: Depth, *, settled: bool = True, sought: Sought | None = None) -> Snapshot:
        """Read the widgets as they are now."""
        if self.seat.tracer and self.seat.tracer.run:
            sought = None  # a trace shows the whole tree
        snapshot = self._read(depth, settled, sought=sought)
        if self.seat.call(Describe()).places != snapshot.scene.places:  # or widgets would be misplaced
            snapshot = self._read(depth, settled, sought=sought)
        trace_notes.saw(self.seat.tracer, snapshot.toplevels)
        return snapshot

    def other_windows(self, framed: Snapshot, depth: Depth | None) -> Iterator[tuple[str, Snapshot]]:
        """Yield the title and a snapshot of each window that is not in the frame, with its dialogs."""
        seen = {place.window_id for place in framed.scene.places}
        taken = [node.address for node in framed.toplevels]
        for window in framed.scene.windows:
            if window.id not in seen:
                with contextlib.suppress(NoWindow):
                    snapshot = self._read(depth, True, window.id, taken)
                    seen.update(place.window_id for place in snapshot.scene.places)
                    taken += [node.address for node in snapshot.toplevels]
                    yield window.title, snapshot

    def _loaded(self, depth: Depth, settled: bool, sought: Sought | None = None) -> Snapshot:
        """Wait for an app that has yet to describe itself. One that never does is waited for only once."""
        snapshot = self.read(depth, settled=settled, sought=sought)
        if snapshot.is_loading and not self.shared.never_loads:
            patience = min(_LOADING_SECONDS, deadline().patience)
            for settled in self.ticks(patience):
                if not (snapshot := self.read(depth, settled=settled)).is_loading:
                    break
            self.shared.never_loads = snapshot.is_loading and patience == _LOADING_SECONDS
        return snapshot

    def _read(
        self,
        depth: Depth | None,
        settled: bool,
        window_id: int | None = None,
        without: Collection[Address] = (),
        sought: Sought | None = None,
    ) -> Snapshot:
        scene = self.seat.call(Describe(window_id))
        snapshot = Snapshot(scene, lambda: self.seat.picture(window_id), settled=settled)
        if depth and scene.places:
            self.bus.patience = deadline().patience
            libraries = b"".join(map(processes.loaded_files, {place.pid for place in scene.places}))
            self.seat.call(NoteQuestions(are_over=False))
            with self.shared.shortcuts.lent_to(self.bus):
                snapshot.read(self.bus, depth, libraries, without, sought)
            if depth is not Depth.WHOLE and not snapshot.is_loading:
                self.shared.shortcuts.open(self.bus, snapshot.untidied, self.seat.runtime_of)
            self.seat.call(NoteQuestions(are_over=True))
            if not snapshot.toplevels:
                snapshot.no_tree = self._why_no_tree(scene.places[0].pid, libraries)
        return snapshot

    def _why_no_tree(self, pid: int, libraries: bytes) -> str | None:
        """Return why the windows of that process will have no tree, and the cure. None if they may yet."""
        flatpak = processes.flatpak_of(pid)  # which has its own libraries, and so its own bridges
        for bridge in () if flatpak else accessibility.BRIDGES:
            if bridge.sign in libraries and bridge.missing():
                return (
                    f"{bridge.toolkit} describes its widgets only with a bridge that is not installed. "
                    f"{bridge.cure} and launch the app again"
                )
        if not pid or self._has_asked_registry(pid) or detector.of_process(pid).describes_windows_late:
            return None
        return NO_TREE

    def _has_asked_registry(self, pid: int) -> bool:
        """Return whether the process has called the accessibility registry, as each that has a tree does."""
        root = Address(registry.STAND_IN, registry.ROOT)
        names = self.bus.ask(root, Method(registry.NAME, registry.ASKERS)) or []
        questions = (Method(DAEMON.owner, "GetConnectionUnixProcessID", "s", (name,)) for name in names)
        askers = set(filter(None, self.bus.ask_all([(DAEMON, question) for question in questions])))
        if not askers.isdisjoint(processes.aliases(pid)):  # a bus in a sandbox has its own pids
            return True
        flatpak = processes.flatpak_of(pid)  # of which the bus sees only the proxy
        return bool(flatpak) and flatpak in map(processes.flatpak_of, askers)
