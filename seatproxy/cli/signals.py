"""Handles the signals that end a command, so that no file is half written and no count is lost."""

import contextlib
import signal
import threading
from collections.abc import Iterator

INTERRUPTED = 128 + signal.SIGINT  # the exit status after Ctrl+C
_ENDING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


@contextlib.contextmanager
def postponed() -> Iterator[None]:
    """Hold back those signals until the block ends."""
    held = _hold()
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, held)


def collect() -> list[int]:
    """From now on, add a signal that would end us to the list that is returned, and do nothing else."""
    received: list[int] = []
    for number in _ENDING:
        signal.signal(number, lambda number, _: received.append(number))
    return received


def cancel_requests() -> list[signal.Signals]:
    """From now on a signal cancels our request to the seat, and is added to the list that is returned.

    It raises nothing, as that could fall between the seat's answer and our printing it.
    """
    from ..client.connection import Cancellation

    cancellation, held = Cancellation(), _hold()
    received: list[signal.Signals] = []

    def wait() -> None:
        received.append(signal.Signals(signal.sigwait(held)))
        cancellation.cancel()

    Cancellation.current.set(cancellation)
    threading.Thread(target=wait, daemon=True).start()
    return received


def _hold() -> set[signal.Signals]:
    """Block those signals and return them. One that we were told to ignore, as by nohup, is left out."""
    held = {number for number in _ENDING if signal.getsignal(number) != signal.SIG_IGN}
    signal.pthread_sigmask(signal.SIG_BLOCK, held)
    return held
