"""The log of what the app hands to the desktop, for the trace and for agents' results."""

import time
from collections import deque
from collections.abc import Callable, Sequence

from ...trace.records import Notice, NoticeKind

MOST_KEPT = 1000
"""Of notifications, of tray items and of links."""
_LONGEST_TEXT = 1 << 16


def shortened(text: str) -> str:
    """Cut a text from the app to the length that is kept."""
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


class Notices:
    def __init__(self, trace: Callable[[Notice], None]) -> None:
        self._trace = trace
        self._untaken: deque[Notice] = deque(maxlen=MOST_KEPT)

    def add(
        self, kind: NoticeKind, text: str, id: int = 0, body: str = "", actions: Sequence[str] = ()
    ) -> None:
        self._untaken.append(notice := Notice(time.time(), kind, text, id, body, list(actions)))
        self._trace(notice)

    def take(self) -> list[Notice]:
        """Return those that have come since the last call."""
        taken = list(self._untaken)
        self._untaken.clear()
        return taken
