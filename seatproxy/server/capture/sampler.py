"""Takes the samples of the running app that the judge of settling decides by."""

import os
import threading

from seatproxy.geometry import Rect
from seatproxy.linux import usage
from seatproxy.wayland.scene.canvas import Canvas, Replaced
from seatproxy.wayland.scene.layout import Layout
from seatproxy.wayland.scene.surface import EVERYWHERE

from ..session import Session
from .activity import Activity
from .bystanders import Bystanders
from .evidence import Change, Effort, Sample, Tile

_TILE = 16
_SMALL_CHANGE_TILES = 36
_LARGE = Change({}, {})


class Sampler:
    def __init__(self, session: Session) -> None:
        self.activity = Activity()
        self.bystanders = Bystanders(session)
        self.version = 0  # of the scene, when last looked at
        self._session = session
        self._windows: list[int] = []
        self._last_was_small = False

    async def begin(self, canvas: Canvas) -> dict[int, Effort]:
        """Start sampling, and return what the threads have done since the last wait."""
        scene = self._session.scene
        self.bystanders.begin()
        if layout := await self._layout():
            canvas.update(layout)
        self.version, self._windows = scene.version, self._window_ids()
        self._last_was_small = False
        return self._efforts(thorough=False)

    async def sample(
        self, canvas: Canvas, due: float, patience: float, *, ping: bool, thorough: bool
    ) -> Sample:
        """Take a sample. Any delay past `due`, or in the host's answer, counts as holding the app up."""
        session, now = self._session, self._session.services.now
        host_answered = await session.host_barrier(patience)
        held_up, answer_took = now() - due, None
        if ping:
            asked_at, waited = now(), _waited_for_a_processor()
            await session.barrier()
            answer_took = now() - asked_at
            held_up += _waited_for_a_processor() - waited
        at = now()  # what the app does later is still unread
        changes = session.scene.version - self.version
        commits = max(0, changes - self.bystanders.look())
        efforts = self._efforts(thorough=thorough)
        return Sample(
            at,
            efforts,
            commits,
            await self._change(canvas) if changes else None,
            held_up,
            answer_took,
            host_answered,
            session.proxy.frames.window_is_opening(),
            bool(session.proxy.frames.waiting_longer_than(0)),
            self.activity.delegates,
            canvas.bounds.width * canvas.bounds.height / 1e6,
            self.activity.sleeps_in_a_handler,
        )

    def _efforts(self, *, thorough: bool) -> dict[int, Effort]:
        session = self._session
        helpers = session.setup.children.helpers
        self.activity.find(
            session.roots - helpers,
            helpers,
            session.setup.children.reapers,
            ignored={window.pid for window in self.bystanders.windows},
            with_xwayland=not self.bystanders.keep_xwayland_busy,
        )
        return self.activity.sample(thorough=thorough)

    async def _layout(self) -> Layout | None:
        """Return the layout of the windows that the step concerns, or None if there is no picture."""
        if not self._session.scene.has_picture:
            return None
        layout, ignored = await self._session.layout(), self.bystanders.windows
        return layout.without(ignored) if ignored else layout

    def _window_ids(self) -> list[int]:
        return [window.id for window in self._session.scene.windows]

    async def _change(self, canvas: Canvas) -> Change | None:
        scene = self._session.scene
        layout = await self._layout()
        windows, self._windows, self.version = self._windows, self._window_ids(), scene.version
        side = round(_TILE * layout.scale) if layout else 0
        replaced = Replaced(_SMALL_CHANGE_TILES)
        tiles = canvas.update_and_compare(layout, side, EVERYWHERE, replaced) if layout else set()
        if tiles == set() and windows == self._windows:
            return None
        if (
            not (layout and tiles)
            or windows != self._windows
            or len(tiles) > _SMALL_CHANGE_TILES
            or side > min(layout.width, layout.height)
        ):
            self._last_was_small = False
            return _LARGE
        areas = {tile: _area(tile, side, canvas.bounds) for tile in tiles}
        after = {tile: canvas.crop(area) for tile, area in areas.items()}
        before = {tile: replaced.undo(areas[tile], after[tile]) for tile in tiles if self._last_was_small}
        self._last_was_small = True
        return Change(after, before)


def _area(tile: Tile, side: int, bounds: Rect) -> Rect:
    """Return a tile's pixels. A tile at the edge is moved inward, so that all are square."""
    x, y = tile
    return Rect(min(x * side, bounds.width - side), min(y * side, bounds.height - side), side, side)


def _waited_for_a_processor() -> float:
    return usage.times(os.getpid(), threading.get_native_id()).waited
