"""The process that forks this process's seats, so that the server is loaded once and its memory shared.

A seat must be what a program started by the caller would be. It is handed the caller's environment,
working directory and stderr. When anything else that is inherited has changed, a new parent is started.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping
from pathlib import Path

from ..errors import SeatClosed
from ..linux import inheritance, processes

# The harness may have found seatproxy by a path that a fresh interpreter does not search.
# The collector stays off until the imports are done, which it would only slow down.
_BOOTSTRAP = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]; "
    "from seatproxy.server.__main__ import main; main(int(sys.argv[1]))"
)
# How the names begin of the variables that are read as a process starts, or as the server loads.
_READ_ONCE = ("PYTHON", "LD_", "GLIBC_", "MALLOC_", "LANG", "LC_", "TZ", "XKB_", processes.MARKER)
DIED = "The seat process died as it started. Its traceback, if any, is on stderr."


class WarmParent:
    def __init__(self, command: list[str], origin: object, stderr: int) -> None:
        self._origin = origin
        with contextlib.ExitStack() as on_failure:
            self._requests, theirs = _pair()
            on_failure.callback(self._requests.close)
            with theirs:
                # In a session of its own: Ctrl+C is the harness's to handle.
                self.process = subprocess.Popen(
                    command,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=stderr,
                    start_new_session=True,
                )
            on_failure.pop_all()
        self._end = weakref.finalize(self, _end, self.process, self._requests)

    def can_serve(self, origin: object) -> bool:
        return self._origin == origin and inheritance.is_as_confined_as_us(self.process.pid)

    def ask_for_seat(self) -> socket.socket:
        """Ask for a new seat, and return its stdin and stdout. They are closed if the parent has gone."""
        self.process.send_signal(signal.SIGCONT)
        ours, theirs = _pair()
        with theirs, contextlib.suppress(ConnectionError):
            socket.send_fds(self._requests, [b"\n"], [theirs.fileno()])
        return ours

    def retire(self) -> None:
        """Ask it for no more seats. It stays until those that it has have ended, to reap them."""
        self._origin = None
        self._requests.close()

    def forget(self) -> None:
        """Let go of the process without ending it. A forked child does this, since it does not own it."""
        self._end.detach()
        self._requests.close()
        self.process.returncode = 0


_lock = threading.Lock()
_parents: list[WarmParent] = []  # all but the last have retired


def fork_seat(environment: Mapping[str, str], stderr: int) -> tuple[int, socket.socket]:
    """Start a seat process. Returns its pid, and the socket on which it waits for its plan."""
    # Not the script's own folder: a user's select.py or trio.py there would be imported in the seat.
    search_path = [os.path.abspath(each) if os.path.exists(each) else each for each in sys.path[1:] if each]
    search_path.append(str(Path(__file__).parents[2]))
    command = [sys.executable, "-P", "-c", _BOOTSTRAP, str(os.getpid()), *search_path]
    read_once = {name: value for name, value in environment.items() if name.startswith(_READ_ONCE)}
    origin = command, read_once, inheritance.traits()
    while True:
        with _lock:
            _parents[:] = [parent for parent in _parents if parent.process.poll() is None]
            if is_new := not (_parents and _parents[-1].can_serve(origin)):
                for parent in _parents:
                    parent.retire()
                _parents.append(WarmParent(command, origin, stderr))
            parent = _parents[-1]
            channel = parent.ask_for_seat()
        with contextlib.ExitStack() as on_failure:
            on_failure.enter_context(channel)
            if pid := channel.recv(32):
                on_failure.pop_all()
                return int(pid), channel
        if is_new:
            raise SeatClosed(DIED)
        with _lock:  # it ended just as it was asked
            parent.retire()


def _pair() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()
    for end in pair:
        end.setblocking(True)  # whatever the harness has made the default
    return pair


def _end(process: subprocess.Popen[bytes], requests: socket.socket) -> None:
    """Kill a warm parent. At exit this comes after its seats have been stopped, as they are younger."""
    requests.close()
    process.kill()
    process.wait()


def _start_afresh() -> None:
    global _lock
    _lock = threading.Lock()
    while _parents:
        _parents.pop().forget()


os.register_at_fork(after_in_child=_start_afresh)
