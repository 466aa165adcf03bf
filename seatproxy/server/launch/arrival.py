"""Waiting for a program's first real window, past any splash screen."""

from collections.abc import Callable, Iterable

import trio

from ...linux import workload
from ...wayland.scene.windows import Scene, Window
from ..core.waits import Waits, deadline
from . import patience

LOOK_SECONDS = 0.06
_QUICK_LOOKS = 20
_USUAL_TIMEOUT = 30


class Arrival:
    def __init__(
        self,
        scene: Scene,
        waits: Waits,
        look: Callable[[], workload.Workload],
        ignored: Iterable[Window] = (),
    ) -> None:
        self._scene = scene
        self._waits = waits
        self._look = look
        self._ignored = set(ignored)
        self._after_a_splash = self._loaded = False

    @property
    def candidates(self) -> list[Window]:
        return [window for window in self._scene.windows if window not in self._ignored]

    async def titled_window(self, title: str) -> None:
        """An exact match wins, and then the newest."""

        def matches() -> list[Window]:
            others = (window for window in self.candidates if title not in window.title)
            self._after_a_splash |= any(patience.doubt_about(window, False) for window in others)
            return [window for window in self.candidates if title in window.title]

        await self._waits.until(matches)
        if self._after_a_splash:
            await self.finish_loading()
            await self._waits.until(matches)
        self._bring_forward(max(reversed(matches()), key=lambda window: window.title == title))

    async def real_window(self) -> None:
        while True:
            await self._waits.until(lambda: self.candidates)
            newest = self.candidates[-1]
            if window := self._plainly_real() or (await self._outlasts_doubt(newest) and newest):
                # A dialog that came after it may be modal without saying so.
                is_dialog = patience.doubt_about(newest, False) is patience.FIXED
                self._bring_forward(newest if is_dialog else window)
                return await self.finish_loading() if self._after_a_splash else None

    async def finish_loading(self) -> None:
        """A large app shows its window early, and drops the keys that come while it is still loading."""
        self._loaded, loaded = True, self._loaded
        if loaded or (not self._after_a_splash and await self._pauses_soon()):
            return
        waiting, version = patience.Patience(trio.current_time()), self._scene.version
        with trio.move_on_after(deadline().remaining / 2):
            while True:
                load = await trio.to_thread.run_sync(self._look)
                if waiting.is_spent(
                    patience.LOADING, trio.current_time(), load, self._scene.version != version
                ):
                    return
                version = self._scene.version
                await self._waits.pause(LOOK_SECONDS)

    async def _pauses_soon(self) -> bool:
        """As a small app does, which is then spared the longer wait."""
        for _ in range(_QUICK_LOOKS):
            if not workload.sample({window.pid for window in self.candidates}).runnable:
                return True
            await self._waits.pause(LOOK_SECONDS / 6)
        return False

    async def _outlasts_doubt(self, window: Window) -> bool:
        """False if it goes, or another comes, while the program seems to have more to show."""

        def superseded() -> bool:
            return self.candidates[-1:] != [window] or bool(self._plainly_real())

        waiting, version = patience.Patience(trio.current_time()), self._scene.version
        while True:
            load = await trio.to_thread.run_sync(self._look)
            limits = patience.doubt_about(window, self._after_a_splash)
            if superseded() or not limits:
                self._after_a_splash = True
                return False
            # Whoever gives a longer timeout expects a slow start.
            limits = limits._replace(longest=limits.longest * max(1, deadline().seconds / _USUAL_TIMEOUT))
            if waiting.is_spent(limits, trio.current_time(), load, drew=self._scene.version != version):
                return True
            version = self._scene.version
            await self._waits.until(superseded, LOOK_SECONDS)

    def _plainly_real(self) -> Window | None:
        return next(
            (each for each in reversed(self.candidates) if not patience.doubt_about(each, False)), None
        )

    def _bring_forward(self, window: Window) -> None:
        """Unless a dialog of its own is in front."""
        if self._scene.active and window not in self._scene.active.ancestry():
            self._scene.activate(window)
