"""The log of window events, which any number of clients read, each from its own place."""

import contextlib
from collections import deque

from ...errors import Error
from ...protocol import events
from ...protocol.events import Event
from ...protocol.startup import dump_error
from ..core.router import Router
from ..core.waits import deadline
from ..session import Session

_KEPT = 1024


class Events:
    def __init__(self, router: Router, session: Session) -> None:
        self._session = session
        self._scene = session.scene
        self._structure_version = 0
        self._titles: dict[int, str] = {}
        self._log: deque[Event] = deque(maxlen=_KEPT)
        session.on_scene_change.append(self._note_changes)
        router.serve(events.WaitForEvents, self._wait, needs_app=False)

    def _note_changes(self) -> None:
        if self._structure_version == self._scene.structure_version:
            return
        self._structure_version = self._scene.structure_version
        titles, version = {window.id: window.title for window in self._scene.windows}, self._scene.version
        if titles == self._titles:
            return
        before, self._titles = self._titles, titles
        self._log.extend(events.WindowClosed(version, id) for id in before if id not in titles)
        for id, title in titles.items():
            if title != before.get(id):
                kind = events.WindowRetitled if id in before else events.WindowOpened
                self._log.append(kind(version, id, title))

    async def _wait(self, request: events.WaitForEvents) -> list[Event]:
        session, scene = self._session, self._scene

        def latest() -> int:
            return scene.version if request.frames else self._log[-1].version if self._log else 0

        with (
            contextlib.suppress(Error),
            session.frames_wanted() if request.frames else contextlib.ExitStack(),
        ):
            await session.waits.until(lambda: latest() > request.after, deadline().remaining)
        found = [event for event in self._log if event.version > request.after]
        if request.frames and scene.version > request.after:
            found.append(events.FrameDrawn(scene.version))
        if failure := session.waits.failure:
            found.append(events.Exited(scene.version, dump_error(failure)))
        return found
