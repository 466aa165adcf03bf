"""What a call waits for and does, in words for its trace. Threads that work for the call share its log."""

import contextvars
import time

Entries = list[tuple[float, str]]

current: contextvars.ContextVar[Entries | None] = contextvars.ContextVar("call_log", default=None)

_MOST_ENTRIES = 200
_LONGEST_ROUND = 3


def log(text: str, *, repeats: bool = False) -> None:
    """Add a line to the traced step's log, if there is one. A line that a wait repeats is kept once."""
    entries = current.get()
    if entries is None or (not repeats and any(text == said for _, said in entries[-_LONGEST_ROUND:])):
        return
    entries.append((time.time(), text))
    if len(entries) > _MOST_ENTRIES:  # the start and the end tell most
        middle = _MOST_ENTRIES // 2
        entries[middle : middle + 2] = [(entries[middle][0], "(more was left out)")]
