"""Tells a trace what only the caller's process knows: a poll, and the error that ended the program."""

import atexit
import os
import sys
import weakref
from typing import Any

from .client import Client

# Each with the error that was being handled when it began, which is therefore no result of its run.
_traced: weakref.WeakKeyDictionary[Client, BaseException | None] = weakref.WeakKeyDictionary()
os.register_at_fork(after_in_child=_traced.clear)


def follow(client: Client) -> None:
    """Remember a client, if its seat keeps a trace."""
    if client.trace:
        _traced.setdefault(client, sys.exception())
        # The handler that was registered last runs first, and this one must run before the seat is stopped.
        atexit.unregister(_at_exit)
        atexit.register(_at_exit)


def add_to_all(kind: str, details: dict[str, Any], error: BaseException | None, began: float) -> None:
    """Add a step that belongs to no app to the trace of each app that this process is driving."""
    for client in list(_traced):
        if client.is_open:
            client.note(kind, details, error, began=began)


def ends_with(client: Client, error: object) -> None:
    """Record the error because of which a seat is about to be stopped, while the app still shows."""
    is_clean_exit = isinstance(error, GeneratorExit) or (isinstance(error, SystemExit) and not error.code)
    is_news = not is_clean_exit and error is not _traced.get(client)
    if isinstance(error, BaseException) and is_news and client.is_open and client.owns_seat:
        client.blame("raised", {}, error)


def _at_exit() -> None:
    """Record the error that the program died of. pytest and a Python prompt also keep ones they survived."""
    traceback = getattr(sys, "last_traceback", None)
    if traceback and not traceback.tb_frame.f_back and not hasattr(sys, "ps1"):
        for client in list(_traced):
            ends_with(client, sys.last_value)
