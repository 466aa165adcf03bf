"""Runs players in child processes on this machine."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, Pipe, wait

from ..errors import UsageError
from ..linux.calls import pidfd_open
from .player import Played, Player, Rules
from .results import Job

_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"


class LocalWorker:
    def __init__(self, rules: Rules, scratch: str) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-Pu", "-c", _BOOTSTRAP, str(theirs.fileno()), *sys.path],
                stdin=subprocess.PIPE,
                stdout=sys.stderr,  # an agent's prints are not part of the table
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl+C is ours to handle
            )
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(self._pipe.send, (rules, scratch))

    def play(self, job: Job) -> Future[Played | UsageError]:
        return self._thread.submit(self._ask, job)

    def close(self) -> None:
        """Kill the process. Its seat ends with it."""
        assert self._process.stdin
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.stdin.close()
        self._thread.shutdown()
        self._process.wait()
        self._pipe.close()

    def _ask(self, job: Job) -> Played | UsageError:
        """Send a job and return the answer, or raise ChildProcessError if the process ends first.

        The process is watched too, because the pipe stays open if the agent has forked.
        """
        with contextlib.suppress(EOFError, OSError), open(pidfd_open(self._process.pid)) as exited:
            self._pipe.send(job)
            if self._pipe in wait([self._pipe, exited.fileno()]):
                answer: Played | UsageError = self._pipe.recv()
                return answer
        raise ChildProcessError(f"The agent's process ended with status {self._process.wait()}.")


def serve(fd: int) -> None:
    """Play the jobs that arrive on the pipe, in the child process, until the parent ends."""

    def end_with_the_run(stdin: int) -> None:
        os.read(stdin, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_run, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.set_inheritable(fd, False)
    with Connection(fd) as pipe, contextlib.suppress(EOFError, ConnectionError):
        player = Player(*pipe.recv())
        while True:
            pipe.send(player.play(pipe.recv()))
