"""Waiting for a program's first real window, past any splash screen."""

from collections.abc import Awaitable, Callable, Iterable

import trio

from ...linux import workload
from ...wayland.scene.windows import Scene, Window
from ..core.waits import Waits, deadline
from . import startup

LOOK_SECONDS = 0.06
_QUICK_LOOKS = 20
_USUAL_TIMEOUT = 30
_PARENT_SECONDS = 3


class FirstWindow:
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
        """The windows that may be the program's, oldest first."""
        return [window for window in self._scene.windows if window not in self._ignored]

    async def titled_window(self, title: str) -> None:
        """Wait for a window with that text in its title. An exact match wins, and then the newest."""

        def matches() -> list[Window]:
            others = (window for window in self.candidates if title not in window.title)
            self._after_a_splash |= any(startup.limits_if_a_splash(window, False) for window in others)
            return [window for window in self.candidates if title in window.title]

        await self._waits.until(matches)
        if self._after_a_splash:
            await self.finish_loading()
            await self._waits.until(matches)
        await self._bring_forward(max(reversed(matches()), key=lambda window: window.title == title))

    async def real_window(self, stays_in_the_tray: Callable[[Callable[[], object]], Awaitable[bool]]) -> None:
        """Wait for a window that is no splash screen, and make it the active one.

        `stays_in_the_tray` waits for a condition, and returns True if the program settles there instead.
        """
        while not await stays_in_the_tray(lambda: self.candidates):
            newest = self.candidates[-1]
            if window := self._plainly_real() or (await self._proves_real(newest) and newest):
                # A dialog that came after it may be modal without saying so.
                is_dialog = startup.limits_if_a_splash(newest, False) is startup.FIXED
                await self._bring_forward(newest if is_dialog else window)
                return await self.finish_loading() if self._after_a_splash else None

    async def finish_loading(self) -> None:
        """Wait until the app has stopped loading, since a large one drops the keys that come earlier."""
        self._loaded, loaded = True, self._loaded
        if loaded or (not self._after_a_splash and await self._pauses_soon()):
            return
        waiting, version = startup.RestTimer(trio.current_time()), self._scene.version
        with trio.move_on_after(deadline().remaining / 2):
            while True:
                load = await trio.to_thread.run_sync(self._look)
                if waiting.has_run_out(
                    startup.LOADING, trio.current_time(), load, self._scene.version != version
                ):
                    return
                version = self._scene.version
                await self._waits.pause(LOOK_SECONDS)

    async def _pauses_soon(self) -> bool:
        """Whether the app comes to rest within a moment, as a small one does."""
        for _ in range(_QUICK_LOOKS):
            if not workload.sample({window.pid for window in self.candidates}).runnable:
                return True
            await self._waits.pause(LOOK_SECONDS / 6)
        return False

    async def _proves_real(self, window: Window) -> bool:
        """Wait on a window that may be a splash screen, and return whether it is the app's real one.

        It is not if it goes, or another comes, before the app is at rest.
        """

        def superseded() -> bool:
            return self.candidates[-1:] != [window] or bool(self._plainly_real())

        waiting, version = startup.RestTimer(trio.current_time()), self._scene.version
        while True:
            load = await trio.to_thread.run_sync(self._look)
            limits = startup.limits_if_a_splash(window, self._after_a_splash)
            if superseded() or not limits:
                self._after_a_splash = True
                return False
            # Whoever gives a longer timeout expects a slow start.
            limits = limits._replace(longest=limits.longest * max(1, deadline().seconds / _USUAL_TIMEOUT))
            if waiting.has_run_out(limits, trio.current_time(), load, drew=self._scene.version != version):
                return True
            version = self._scene.version
            await self._waits.until(superseded, LOOK_SECONDS)

    def _plainly_real(self) -> Window | None:
        return next(
            (each for each in reversed(self.candidates) if not startup.limits_if_a_splash(each, False)), None
        )

    async def _bring_forward(self, window: Window) -> None:
        """Make the window the active one, unless a dialog of its own is.

        It may have been drawn before its parent. That is waited for, as the frame starts at its corner.
        """
        await self._waits.until(
            lambda: all(each.was_ever_mapped for each in window.ancestry()),
            min(_PARENT_SECONDS, deadline().remaining / 2),
        )
        if window.mapped and self._scene.active and window not in self._scene.active.ancestry():
            self._scene.activate(window)
