"""Whether the person chose the window that has the desktop's focus.

A desktop may give the focus to any window that opens. If the agent opened it, the person is probably
typing something that is meant for another window. Wayland does not say why the focus moved, so a move
counts as their choice unless the agent has just made a window open or close.
"""

import math

from ..scene.windows import Window
from .seat import Seat

_HOST_SECONDS = 1.0  # a compositor may move the focus some frames after it has read a commit


class ChosenWindow:
    def __init__(self, seat: Seat, headless: bool) -> None:
        self.any_window = headless  # the person has nothing else to type into, or started the app to use it
        self.window: Window | None = None
        self._seat = seat
        self._windows: list[Window] = []
        self._doubtful_until = -math.inf
        self._latest_change = 0

    def includes(self, window: Window | None) -> bool:
        return self.any_window or (window is not None and window is self.window)

    @property
    def focus_moves_by_choice(self) -> bool:
        """Whether a move of the focus that the compositor reports now is the person's own doing."""
        return self._seat.services.now() > self._doubtful_until

    def scene_changed(self) -> None:
        """If a window opened or closed, note whose doing that was."""
        seat = self._seat
        if self.any_window or seat.scene.windows == self._windows:
            return
        changed = set(seat.scene.windows).symmetric_difference(self._windows)
        self._windows = seat.scene.windows.copy()
        self._latest_change = change = self._latest_change + 1

        def host_has_read() -> None:
            if change == self._latest_change:
                self._doubtful_until = seat.services.now() + _HOST_SECONDS

        if seat.turn is seat.person:
            self._doubtful_until = -math.inf
        elif link := next((each.surface.resource.link for each in changed if each.mapped), None):
            self._doubtful_until = math.inf
            link.roundtrip(host_has_read)
        else:  # its connection may be gone with it
            host_has_read()
