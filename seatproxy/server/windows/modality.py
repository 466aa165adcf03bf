"""Finds out which windows a modal dialog blocks, in an app that has no Wayland protocol to say so.

Whenever such an app opens or closes a window, each of its windows is sent the release of a key that does not
exist. The app reports those that arrive over AT-SPI, and a window whose key is not reported is blocked.
"""

import contextlib
from collections import defaultdict

import trio

from ...errors import Error
from ...wayland.scene.windows import Window
from ...wayland.wire.link import Link
from ..desktop.key_reports import FIRST_MARKER
from ..desktop.key_watch import KeyWatch
from ..session import Session


class Modality:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._scene = session.scene
        self._structure_version = 0
        self._windows: dict[Link, list[Window]] = {}  # of each app that does not say, if it has several
        self._to_check: set[Link] = set()
        if session.setup.plan.bus == "private":
            session.on_scene_change.append(self._note_changes)

    def _note_changes(self) -> None:
        if self._structure_version == self._scene.structure_version:
            return
        self._structure_version = self._scene.structure_version
        by_link = defaultdict(list)
        for window in self._scene.windows:
            if not window.tells_if_modal:
                by_link[window.surface.resource.link].append(window)
        several = {link: windows for link, windows in by_link.items() if len(windows) > 1}
        self._to_check |= {link for link, windows in several.items() if windows != self._windows.get(link)}
        self._windows = several
        if self._to_check and not self._scene.checking_modality:
            self._scene.checking_modality = True
            self._session.waits.nursery.start_soon(self._check_all)

    async def _check_all(self) -> None:
        frames = self._session.proxy.frames
        while self._to_check:
            link = self._to_check.pop()
            frames.opening(link.display)  # a capture waits, since the answer can bring a dialog to the front
            with contextlib.suppress(Error, OSError):
                if windows := self._windows.get(link):
                    await self._check(link, windows)
            frames.opened(link.display)
        self._scene.checking_modality = False
        self._session.waits.notify()

    async def _check(self, link: Link, windows: list[Window]) -> None:
        watch = await trio.to_thread.run_sync(KeyWatch, self._session.setup.bus_address, windows[0].pid)
        with contextlib.closing(watch):
            if not await trio.to_thread.run_sync(watch.start, abandon_on_cancel=True):
                return
            markers = {window: key for key, window in enumerate(windows, FIRST_MARKER) if window.mapped}
            self._session.seat.keyboard.release_in_each(markers)
            answered = trio.Event()
            link.ping(answered.set)
            await answered.wait()
            reported = await trio.to_thread.run_sync(watch.finish, abandon_on_cancel=True)
        free = [window for window, key in markers.items() if key in reported]
        if free and windows == self._windows.get(link):  # with none, the app does not report keys
            self._scene.set_blocked(windows, free)
