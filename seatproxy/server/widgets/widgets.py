"""Looking at the app's widgets, once or until something is so."""

from __future__ import annotations

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ...errors import NoWindow, UsageError
from ...protocol.requests import Capture, CatchUp, Repainted
from ...protocol.widgets import PasswordAnswer
from ...protocol.windows import Describe, SceneInfo
from ..core.waits import deadline
from .access import SeatAccess
from .atspi import atspi, gaps, outline, roles, toolkits, walk
from .atspi.atspi import State
from .atspi.calls import Bus
from .atspi.memory import Memory
from .atspi.node import Node
from .atspi.tidy import tidy
from .refs import Refs
from .sightings import Sightings
from .witness import Witness

_POLL_SECONDS = 0.05
_WAKING_SECONDS = 5

_Reader = Callable[[Bus, SceneInfo], list[Node]]


@dataclass
class Snapshot:
    bus: Bus
    scene: SceneInfo
    toplevels: list[Node]
    no_tree: str | None = None  # why there is none and will be none, with the cure

    @property
    def nodes(self) -> list[Node]:
        return [node for top in self.toplevels for node in (top, *top.descendants())]

    @property
    def waking(self) -> bool:
        """Whether the app has yet to describe its window, or a browser its page."""
        if not any(top.toolkit.is_browser for top in self.toplevels):
            return bool(self.scene.places) and not self.toplevels and not self.no_tree
        pages = [node for node in self.nodes if node.role == "document" and not node.extents.empty]
        # Under its own confirm(), Chromium describes nothing else.
        return any(page.has(State.BUSY) for page in pages) or not any(
            node in pages or node.role == "dialog" for node in self.nodes
        )

    @property
    def blind_spot(self) -> str | None:
        """Why something in the frame is not among the nodes. A tooltip does not count."""
        bare = gaps.undescribed(self.scene, self.nodes)
        if any(not place.is_popup for place in bare):
            return self.no_tree or gaps.UNDESCRIBED
        if self.waking:
            return "the page is still loading"
        if any(place.is_menu for place in bare) and not self._describes_a_popup():
            return "a popup is open that the app does not describe"
        return None

    def remarks(self) -> list[str]:
        """On what is not among the nodes."""
        framed = {place.window_id for place in self.scene.places}
        remarks = [
            f"window {outline.quoted(window.title)} (id {window.id}) is not in the frame until activated"
            for window in self.scene.windows
            if window.id not in framed
        ]
        if not self.scene.windows:
            remarks.append("the app has no window")
        elif blind_spot := self.blind_spot:
            remarks.append(blind_spot)
        return remarks

    def _describes_a_popup(self) -> bool:
        return any(
            node.role == "menu" or (node.projection.place and node.projection.place.is_popup)
            for node in self.nodes
        )


class Widgets:
    def __init__(self, seat: SeatAccess) -> None:
        self.refs = Refs()
        self.sightings = Sightings(seat)
        self.witness = Witness(seat.tracer)
        self._seat = seat
        self._never_wakes = False
        self._plain_focus: tuple[SceneInfo, Node] | None = None
        self._memory, self._recalling = (
            Memory(lambda by_pixels: seat.call(Repainted(by_pixels))),
            threading.Lock(),
        )
        self._last_tree: tuple[list[Node], list[str], str] | None = None

    def tree(self, bus: Bus) -> str:
        snapshot, last = self.listing(bus), self._last_tree
        nodes, remarks = snapshot.toplevels, snapshot.remarks()
        if not last or last[0] is not nodes or last[1] != remarks:
            last = self._last_tree = nodes, remarks, self.outline(nodes, remarks)
        return last[2]

    def listing(self, bus: Bus) -> Snapshot:
        """A snapshot that is only read: its nodes may be shared with other calls."""
        self._seat.call(CatchUp())
        return self._awake(bus, self._recall)

    def outline(self, nodes: list[Node], remarks: Sequence[str] = ()) -> str:
        rows = [*outline.rows(nodes), *((0, remark) for remark in remarks)]
        return outline.render(rows, self.refs.assign(row for _, row in rows if isinstance(row, Node)))

    def may_take_a_password(self, focus_may_move: bool) -> PasswordAnswer:
        if self._seat.bus_address is None:
            return "unknown"
        with contextlib.closing(self.connect()) as bus:
            if not focus_may_move and self._focus_is_where_it_was(bus):
                return "no"
            snapshot = self._read(bus, functools.partial(_walk, contents=False))
            if snapshot.toplevels and snapshot.waking:
                snapshot = next(self.snapshots(bus, 0))
        nodes = snapshot.nodes
        if any(node.is_password and (focus_may_move or node.has(State.FOCUSED)) for node in nodes):
            return "yes"
        focused = [node for node in nodes if node.has(State.FOCUSED)]
        self._plain_focus = (snapshot.scene, focused[0]) if len(focused) == 1 else None
        others = [node for node in nodes if focus_may_move and node.role in ("textbox", "terminal")]
        return "no" if focused and all(map(_cannot_hide_text, [focused[-1], *others])) else "unknown"

    def _focus_is_where_it_was(self, bus: Bus) -> bool:
        """In a field that is no password's. Two questions then save a trace from reading the whole tree.

        Only these toolkits answer at once, and tell a password field by its role.
        """
        if not (known := self._plain_focus):
            return False
        (then, node), now = known, self._seat.call(Describe())
        if node.role != "textbox" or node.toolkit not in (toolkits.GTK3, toolkits.QT):
            return False
        states, role = bus.ask_all([(node.address, atspi.STATE), (node.address, atspi.ROLE)])
        is_focused = bool(atspi.state_bits(states) >> State.FOCUSED & 1)
        return is_focused and role == node.number and (now.places, now.windows) == (then.places, then.windows)

    def connect(self) -> Bus:
        """A connection for each call, since calls run side by side."""
        if self._seat.bus_address is None:
            raise UsageError(
                "Widgets are read over the seat's private bus, where no other app can be seen. "
                "Launch without bus='desktop'."
            )
        return Bus(self._seat.bus_address, deadline().patience, check=self._seat.check)

    def snapshots(self, bus: Bus, seconds: float, *, contents: bool = True) -> Iterator[Snapshot]:
        """At least one, each after the repaint that earlier input caused."""
        for _ in self.ticks(seconds):
            yield self._awake(bus, functools.partial(_walk, contents=contents))

    def _awake(self, bus: Bus, reader: _Reader) -> Snapshot:
        snapshot = self._read(bus, reader)
        # Or a widget would pass for absent. An app that never wakes is waited for only once.
        if snapshot.waking and not self._never_wakes:
            patience = min(_WAKING_SECONDS, deadline().patience)
            wakings = (self._read(bus, reader) for _ in self.ticks(patience))
            snapshot = next((each for each in wakings if not each.waking), snapshot)
            self._never_wakes = snapshot.waking and patience == _WAKING_SECONDS
        return snapshot

    def as_they_are(self, bus: Bus) -> Snapshot:
        """A listing, with no wait for the app to settle."""
        return self._read(bus, self._recall)

    def glances(self, bus: Bus, seconds: float) -> Iterator[Snapshot]:
        """As `snapshots`, for a search by sight alone, which needs no tree."""
        for _ in self.ticks(seconds):
            yield Snapshot(bus, self._seat.call(Describe()), [])

    def ticks(self, seconds: float) -> Iterator[None]:
        """Toolkits announce too little to be waited on, so they are asked again and again."""
        end = time.monotonic() + seconds
        while True:
            with contextlib.suppress(NoWindow):
                self._seat.call(Capture(wait_for_window=False))
            last = time.monotonic() >= end
            yield
            if last:
                return
            self._seat.pause(_POLL_SECONDS)

    def _recall(self, bus: Bus, scene: SceneInfo) -> list[Node]:
        if not self._recalling.acquire(blocking=False):  # its holder may be waiting for a hung app
            return _walk(bus, scene)
        try:
            return self._memory.read(bus, scene)
        finally:
            self._recalling.release()

    def _read(self, bus: Bus, reader: _Reader) -> Snapshot:
        scene, bus.patience = self._seat.call(Describe()), deadline().patience
        toplevels = reader(bus, scene)
        if (later := self._seat.call(Describe())).places != scene.places:  # or widgets would be misplaced
            scene, toplevels = later, reader(bus, later)
        self.witness.saw(toplevels)
        bare = scene.places and not toplevels
        return Snapshot(
            bus, scene, toplevels, gaps.never_described(bus, scene.places[0].pid) if bare else None
        )


def _walk(bus: Bus, scene: SceneInfo, contents: bool = True) -> list[Node]:
    return tidy(walk.read(bus, scene, contents=contents))


def _cannot_hide_text(node: Node) -> bool:
    """Whether what is typed into a widget that is not marked as a password field is surely no password."""
    if node.role in ("button", "link", "menu", "menuitem", "slider", "spinbutton", "tab", *roles.TOGGLES):
        return True
    if node.role in roles.COLLECTIONS | roles.ITEMS or node.toolkit is toolkits.OFFICE:
        return True
    # An empty field of GTK 4 does not say that it hides its text, and a web page may do so by its own means.
    marks_passwords = node.toolkit in (toolkits.GTK2, toolkits.GTK3, toolkits.QT, toolkits.SWING)
    is_text_area = node.has(State.MULTI_LINE) and not node.toolkit.is_browser
    return node.role in ("textbox", "combobox") and (marks_passwords or is_text_area)
