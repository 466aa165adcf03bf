"""Work for the disk, done in order by a thread, so that neither the relay nor a caller waits for it."""

import collections
import contextlib
import queue
import threading
import time
import traceback
from collections.abc import Callable

import trio

_SLOW_SECONDS = 0.005
_SLOW_FACTOR = 1000  # so a slow disk holds up the relay for no more than a thousandth of the time


class Backlog:
    """A queue of jobs. One that the disk refuses stays first, and each `add` or `finish` tries it again."""

    def __init__(self, name: str) -> None:
        self.refusal: OSError | None = None
        self._jobs: collections.deque[Callable[[], object]] = collections.deque()
        self._wakes: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._slow_until = 0.0
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def __len__(self) -> int:
        return len(self._jobs)

    def add(self, job: Callable[[], object]) -> None:
        """Queue a job. Any thread may call this."""
        self._jobs.append(job)
        self._wakes.put(None)

    def do(self, job: Callable[[], object]) -> None:
        """Run a short job at once, such as appending a line, since waking the thread would take longer.

        It is queued all the same if others are waiting, or if the disk has lately been slow.
        """
        began = time.monotonic()
        if self._jobs or began < self._slow_until:
            return self.add(job)
        try:
            job()
        except OSError as refusal:
            self.refusal = refusal
            self._jobs.append(job)
        if (took := time.monotonic() - began) > _SLOW_SECONDS:
            self._slow_until = began + took * _SLOW_FACTOR

    async def finish(self) -> None:
        """Wait until the jobs added so far are done, or one has been refused."""
        done, token = trio.Event(), trio.lowlevel.current_trio_token()
        self._wakes.put(lambda: token.run_sync_soon(done.set))
        await done.wait()

    def _work(self) -> None:
        while True:
            tell = self._wakes.get()
            self.refusal = self._do_jobs()
            if tell:
                with contextlib.suppress(trio.RunFinishedError):
                    tell()

    def _do_jobs(self) -> OSError | None:
        for _ in range(len(self._jobs)):
            try:
                self._jobs[0]()
            except OSError as refusal:
                return refusal
            except Exception:  # a fault of ours, which must not cost the rest of the trace
                traceback.print_exc()
            self._jobs.popleft()
        return None
