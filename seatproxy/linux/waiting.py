"""Waits for another thread in a way that Ctrl+C and other signals can always end."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_SLICE_SECONDS = 0.1


def wait_heeding_signals(wait: Callable[[float], T]) -> T:
    """Call `wait`, which takes a timeout in seconds, until it gives something true, and return that.

    The kernel may hand a signal to any thread. Python runs the handler in the main thread alone, and does
    not wake that thread from a lock to do so. `signal.set_wakeup_fd` may belong to the caller's event loop.
    """
    while not (answer := wait(_SLICE_SECONDS)):
        pass
    return answer
