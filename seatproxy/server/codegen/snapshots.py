"""Reads the state of the app for the recorder: its frame, its widgets, and whether it lags behind input."""

import contextlib
import math
import time

import trio

from ...errors import Error, NoWindow
from ...wayland.scene.canvas import Canvas
from ...wayland.scene.layout import Layout
from ...wayland.scene.windows import Popup, Scene, Shell, Window, window_of
from ..core.waits import Deadline
from ..session import Session
from ..widgets import numbers
from ..widgets.atspi.node import Node
from ..widgets.reading import labels, texts
from ..widgets.reading.walk import Depth
from ..widgets.requests import WidgetRequests
from ..widgets.sight import Picture
from .events import Pane, Reading, Snapshot

_DRAWING_SECONDS = 0.08  # an app that has drawn nothing for so long after reading input has nothing to draw


class Snapshots:
    """Takes snapshots of the frame. One is used again until the scene changes."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._canvas = Canvas()
        self._layout: Layout | None = None
        self._last: tuple[Layout, Snapshot] | None = None

    def layout(self, window: Window) -> Layout:
        """Return the layout of the frame that has that window in it."""
        known = self._layout
        if not (known and known.version == self._scene.version and window in known.places):
            known = self._layout = Layout(self._scene, window)
        return known

    def snapshot(self, layout: Layout) -> Snapshot:
        if not (self._last and self._last[0] is layout):
            self._canvas.update(layout)
            picture = Picture(self._canvas.crop(layout.bounds), layout.width, layout.height, layout.scale)
            panes = tuple(self.pane(layout, shell) for shell in layout.places)
            ids = tuple(window.id for window in self._scene.windows)
            titles = tuple(window.title for window in self._scene.windows)
            self._last = layout, Snapshot(picture, panes, ids, titles)
        return self._last[1]

    def now(self) -> Snapshot | None:
        return self.snapshot(self.layout(self._scene.active)) if self._scene.active else None

    def pane(self, layout: Layout, shell: Shell) -> Pane:
        window = window_of(shell.surface) or layout.window
        assert window
        return Pane(
            window.id,
            layout.places[shell],
            window.title,
            is_popup=isinstance(shell, Popup),
            is_menu=isinstance(shell, Popup) and shell.takes_input,
            is_blocked=bool(self._scene.blocker_of(window)),
            is_resizable=window.resizable,
        )


class Lag:
    """Tracks whether the app has yet to draw the result of the input so far, as with a quick person."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._must_ask = False
        self._read_at = -math.inf
        self.drawn_at = -math.inf  # when it first drew after reading the last input. Infinite until it has

    @property
    def is_behind(self) -> bool:
        session = self._session
        return (
            session.changed_at < self._read_at and session.services.now() < self._read_at + _DRAWING_SECONDS
        )

    def note_input(self) -> None:
        self._must_ask, self._read_at, self.drawn_at = True, math.inf, math.inf

    async def follow(self) -> None:
        """Note the times at which the app has read each input and has drawn after it, until the app ends."""
        session = self._session
        with contextlib.suppress(Error):  # the app has gone
            while await session.waits.until(lambda: self._must_ask):
                self._must_ask = False
                with Deadline(math.inf, renewable=False, now=session.services.now).applied():
                    await session.barrier()
                self._read_at = math.inf if self._must_ask else session.services.now()
                await session.waits.until(lambda: self._must_ask or session.changed_at >= self._read_at)
                self.drawn_at = math.inf if self._must_ask else session.changed_at


class WidgetReader:
    """Reads the widgets, with every detail that a locator can use. It blocks, so use it in a thread."""

    def __init__(self, widgets: WidgetRequests | None, snapshots: Snapshots) -> None:
        """Without `widgets`, a reading has only its snapshots."""
        self._widgets, self._snapshots = widgets, snapshots

    def read(self, began: float) -> Reading:
        first, nodes, last = self._snapshot(), self._nodes(), self._snapshot()
        return Reading(began, time.monotonic(), (first, last), nodes)

    def _nodes(self) -> list[Node]:
        if not self._widgets:
            return []
        with self._widgets.reader() as reader:
            nodes = reader.read(Depth.IN_VIEW).nodes
            labels.read(reader.bus, nodes, ("id", "description", "label"))
            spinners = [node for node in nodes if node.role == "spinbutton"]
            texts.read_decimal_signs(reader.bus, spinners, numbers.decimal_sign(reader.seat.env))
        return nodes

    def _snapshot(self) -> Snapshot:
        if snapshot := trio.from_thread.run_sync(self._snapshots.now):
            return snapshot
        raise NoWindow("The app has no window.")
