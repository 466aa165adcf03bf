"""There is one pointer and one keyboard, so calls use them one at a time, in the order they ask."""

import contextlib
from collections.abc import AsyncIterator, Callable

import trio

from .router import Caller
from .waits import deadline


class InputLock:
    def __init__(self, on_release: Callable[[], None]) -> None:
        self._on_release = on_release
        self._lock = trio.StrictFIFOLock()
        self._holder: Caller | None = None

    @property
    def is_held(self) -> bool:
        return self._lock.locked()

    @contextlib.asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Keep the input of every other call out. Requests that this call makes meanwhile pass through."""
        caller = Caller.current.get()
        if caller is self._holder:
            yield
            return
        async with self._lock:
            self._holder = caller
            deadline().renew()
            try:
                yield
            finally:
                self._holder = None
                self._on_release()
