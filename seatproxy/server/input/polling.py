"""Holds each press and release for long enough that a game sees it.

A game asks once a frame what is held, so it misses a press and a release that arrive together. Other
apps get both at once: that is faster, and a slow app cannot take them for a long press.
"""

import contextlib
import math
from collections.abc import Iterator

import trio

from seatproxy.linux import workload

from ..session import Session

_FRAME_GAP_SECONDS = 0.15  # after a longer one, an app is not drawing frame after frame
_REACTION_SECONDS = 0.4  # an animation that input started is over by then
_OWN_FRAMES = 5
_STROKE_SECONDS = 0.15  # for which a person holds a key or a button at most
_WORK_SECONDS, _LOOK_SECONDS = 0.1, 0.001


class Polling:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._own_frames = 0  # drawn without a gap, and not in answer to input
        self._drew_at = self._read_at = -math.inf
        self._is_read = True  # the latest press or release
        self._seen_at_version = 0  # of the scene: by then a game has run a whole frame with it
        session.on_scene_change.append(self._drew)

    def changed(self) -> None:
        """Note that a key or a button has just gone down or up."""
        self._is_read, self._seen_at_version = False, self._session.scene.version + 2

    def input_was_read(self) -> None:
        self._read_at = self._session.services.now()
        if not self._is_read:
            self._is_read = True
            self._seen_at_version = max(self._seen_at_version, self._session.scene.version + 1)

    async def before_a_change(self) -> None:
        """If the app may be a game, wait until it has seen the last press or release."""
        session, now = self._session, self._session.services.now
        if not (self._draws_by_itself or session.toolkit.polls_input):
            return
        if not self._is_read:
            await session.barrier()
            self.input_was_read()
        if self._draws_by_itself:
            patience = max(0.0, self._read_at + _FRAME_GAP_SECONDS - now())
            if not await session.waits.until(
                lambda: session.scene.version >= self._seen_at_version, patience
            ):
                self._own_frames = 0
        elif window := session.scene.active:  # it has finished its frame once it sleeps
            while now() < self._read_at + _WORK_SECONDS and workload.sample([window.pid]).runnable:
                await session.waits.pause(_LOOK_SECONDS)

    @contextlib.contextmanager
    def stroke(self) -> Iterator[None]:
        """Cut short the waits while a struck key is down, once the app has drawn a whole frame with it.

        An emulator repeats a key by its own clock, which may be sooner than it is known to have read it.
        """
        session = self._session
        version, end = session.scene.version + 2, trio.current_time() + _STROKE_SECONDS

        def drew() -> None:
            if session.scene.version >= version:
                scope.deadline = end

        with trio.CancelScope() as scope:
            session.on_scene_change.append(drew)
            try:
                yield
            finally:
                session.on_scene_change.remove(drew)

    def within_a_click(self) -> contextlib.AbstractContextManager[object]:
        """Cut short a wait inside a click, which would make it a long press, or split a double click."""
        return trio.move_on_after(_STROKE_SECONDS if self._session.toolkit.times_clicks else math.inf)

    @property
    def _draws_by_itself(self) -> bool:
        is_drawing = self._session.services.now() - self._drew_at < _FRAME_GAP_SECONDS
        return is_drawing and self._own_frames >= _OWN_FRAMES

    def _drew(self) -> None:
        at = self._session.changed_at
        if self._read_at == -math.inf:  # the first input may come before a game has drawn many frames
            self._own_frames = _OWN_FRAMES
        elif at - self._drew_at > _FRAME_GAP_SECONDS:
            self._own_frames = 0
        elif self._is_read and at - self._read_at > _REACTION_SECONDS:
            self._own_frames += 1
        self._drew_at = at
