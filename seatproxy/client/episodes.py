"""Tells a trace of an agent's episode: its task, each of its turns, and how it ended."""

import re
import time

import msgspec

from ..actions import Wait
from ..errors import Error
from .client import Client

NO_ACTION = (Wait(0),)
"""Stands for the action of an agent that sent none, since it drove the app itself."""

_MARKS_A_SECRET = re.compile(r"""secret\\?["']?\s*[:=]\s*true""", re.IGNORECASE)
_LONGEST_TEXT = 200_000


class EpisodeNotes:
    """Without a trace, its methods do nothing."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._turn_began = time.time()

    def begin(self, name: str, instruction: str) -> None:
        """Record the task. Call it when the agent is given its first observation."""
        self._client.note("task", {"name": _as_text(name), "instruction": _as_text(instruction)})
        self._turn_began = time.time()

    def turn(self, action: object, error: str | None) -> None:
        """Record what the agent sent, once that is over. The steps since the last turn are this turn's."""
        if self._client.trace:
            sent = "" if action is NO_ACTION else _as_text(action)
            if _MARKS_A_SECRET.search(sent):  # it may be malformed, so the secret cannot be picked out
                sent = "(It is left out, since it has text that is marked as secret.)"
            failure = Error(error) if error else None
            self._client.note("turn", {"sent": sent}, failure, began=self._turn_began)
            self._turn_began = time.time()

    def end(self, by: str, reward: float | None, error: str | None) -> None:
        """Record the ending. An episode that has no score has no `reward`."""
        failure = Error(error) if error and reward is None else None
        details = {"by": by, "reward": reward, "error": None if failure else error and _as_text(error)}
        self._client.note("ended", details, failure)


def _as_text(value: object) -> str:
    try:
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    except (TypeError, ValueError, RecursionError):
        text = f"(An object of type {type(value).__name__}, which is not JSON.)"
    text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
    return text.encode(errors="backslashreplace").decode()
