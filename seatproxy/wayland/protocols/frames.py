"""Frame callbacks. They follow the compositor's, except while the agent needs frames.

A compositor withholds them from a hidden window, which then stops drawing. We fire them ourselves
only on demand, so that a hidden app nobody is looking at still costs nothing.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator

from ..input.services import Services
from ..wire.link import Resource

_LONGEST_OPENING_SECONDS = 1.5
# A desktop may animate a change. Our own sway has said all about it by its next frame.
_DESKTOPS_TIME_SECONDS, _HEADLESS_TIME_SECONDS = 0.15, 0.035


class FramePacer:
    def __init__(self, services: Services, headless: bool) -> None:
        self._hosts_time = _HEADLESS_TIME_SECONDS if headless else _DESKTOPS_TIME_SECONDS
        self._services = services
        self._waiting: dict[Resource, tuple[float, list[Resource]]] = {}
        self._due: set[Resource] = set()
        self._withheld: set[Resource] | None = None
        self._opening: dict[Resource, float] = {}
        self._opening_popups: set[Resource] = set()
        self._host_may_speak_until = 0.0

    def opening(self, surface: Resource, is_popup: bool = False) -> None:
        """Note that a window or popup has been announced, and has yet to be configured and drawn."""
        self._opening.setdefault(surface, self._services.now())
        if is_popup:
            self._opening_popups.add(surface)

    def opened(self, surface: Resource | None) -> None:
        if surface and self._opening.pop(surface, None) is not None:
            self._opening_popups.discard(surface)
            self.expect_the_host()

    def expect_the_host(self) -> None:
        """Allow the host time to react to a window's change, which may take more than a round trip."""
        self._host_may_speak_until = self._services.now() + self._hosts_time

    def host_may_speak(self) -> bool:
        return self.window_is_opening() or self._services.now() < self._host_may_speak_until

    def window_is_opening(self) -> bool:
        return any(
            self._services.now() - since < _LONGEST_OPENING_SECONDS for since in self._opening.values()
        )

    def popup_opening_seconds(self) -> float:
        """Return for how long a popup that has been announced may yet take to show. 0 if there is none."""
        ends = (self._opening[surface] + _LONGEST_OPENING_SECONDS for surface in self._opening_popups)
        return max(0.0, max(ends, default=0.0) - self._services.now())

    def add(self, surface: Resource, callbacks: list[Resource]) -> None:
        self._waiting.setdefault(surface, (self._services.now(), []))[1].extend(callbacks)

    def has_waiting(self, surface: Resource) -> bool:
        return surface in self._waiting

    @contextlib.contextmanager
    def withheld(self) -> Iterator[None]:
        """Fire no callback until the block ends."""
        late = self._withheld = set()
        try:
            yield
        finally:
            self._withheld = None
            for surface in late:
                self.fire(surface)

    def fire(self, surface: Resource) -> None:
        if self._withheld is not None:
            return self._withheld.add(surface)
        self._due.discard(surface)
        _, callbacks = self._waiting.pop(surface, (0, []))
        for callback in callbacks:
            callback.finish("done", int(self._services.now() * 1000) & 0xFFFFFFFF)

    def waiting_longer_than(self, seconds: float) -> list[Resource]:
        before = self._services.now() - seconds
        return [surface for surface, (since, _) in self._waiting.items() if since <= before]

    def fire_overdue(self, seconds: float) -> None:
        """Fire the callbacks that have waited so long, each once the host has read its commit.

        An app that ran ahead of a slow host would use up its buffers. Then Mesa crashes, and Qt
        answers pings but leaves its input queued.
        """
        for surface in self.waiting_longer_than(seconds):
            if surface not in self._due:
                self._due.add(surface)
                surface.link.roundtrip(functools.partial(self._fire_if_due, surface))

    def _fire_if_due(self, surface: Resource) -> None:
        if surface in self._due:
            self.fire(surface)
