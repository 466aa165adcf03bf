"""There is one pointer and one keyboard, so calls use them one at a time, in the order they ask."""

import contextlib
from collections.abc import AsyncIterator

import trio

from .router import Caller
from .waits import deadline


class InputLock:
    def __init__(self) -> None:
        self._lock = trio.StrictFIFOLock()
        self._holder: Caller | None = None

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
