"""The seat's child processes. As their subreaper we also inherit any that daemonize."""

import contextlib
import ctypes
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from seatproxy.linux import directory, processes, workload

_PR_SET_CHILD_SUBREAPER = 36
_KEPT_STATUSES = 1000


class Children:
    def __init__(self, path: str, adopts: bool) -> None:
        """Become the subreaper. With `adopts`, the app is what the harness starts with our environment."""
        self._path = path
        self._adopts = adopts
        self.statuses: dict[int, int] = {}  # of the latest that have ended, oldest first
        self._spawned: dict[int, subprocess.Popen[bytes]] = {}
        self._adopted: set[int] = set()
        self.helpers: set[int] = set()  # those that are not the app: sway, the bus, Xwayland
        self.reapers = {os.getpid()}  # we and a sandbox's own processes, whose orphans are the app's
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def spawn(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        *,
        helper: bool,
        popen: Callable[..., subprocess.Popen[bytes]] = subprocess.Popen,
        **options: Any,
    ) -> subprocess.Popen[bytes]:
        # In a group of its own, since a script's `kill 0` must not reach the seat.
        process = popen(
            command,
            env={**env, processes.MARKER: self._path},
            process_group=0,
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self._spawned[process.pid] = process
        if helper:
            self.helpers.add(process.pid)
        directory.record_child(self._path, process.pid)
        return process

    def adopt(self, pid: int) -> None:
        """Count a process of the harness's as the app's. A browser overwrites the mark in its environment."""
        self._adopted.add(pid)
        directory.record_child(self._path, pid)

    def reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while exited := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                self.helpers.discard(exited.si_pid)
                if process := self._spawned.pop(exited.si_pid, None):
                    status = process.wait()
                else:
                    status = os.waitstatus_to_exitcode(os.waitpid(exited.si_pid, 0)[1])
                self.statuses[exited.si_pid] = status
                if len(self.statuses) > _KEPT_STATUSES:
                    del self.statuses[next(iter(self.statuses))]

    def bears_our_mark(self, pid: int) -> bool:
        return pid in self._adopted or (self._adopts and processes.is_marked(pid, self._path))

    def app_processes(self) -> set[int]:
        roots = {os.getpid(), *self._adopted, *(processes.marked(self._path) if self._adopts else ())}
        return processes.families(roots, without=self.helpers) - self.reapers

    def is_of_the_app(self, pid: int) -> bool:
        """Whether a process belongs to the app. One that a helper started, as the bus may, counts too."""
        while pid > 1 and not self.bears_our_mark(pid):
            if (pid := found.parent if (found := processes.stat(pid)) else 0) == os.getpid():
                return True
        return pid > 1

    def app_workload(self) -> workload.Workload:
        """Sample the app's work. It counts as runnable while a helper is, as it may be waiting for that."""
        load = workload.sample(self.app_processes())
        helping = any(found.state in "RD" for found in map(processes.stat, self.helpers.copy()) if found)
        return load._replace(runnable=load.runnable or helping)

    def a_helper_is_exiting(self) -> bool:
        """Whether a helper has begun to exit. The app may die of that before the helper can be reaped."""
        return any(found.exiting for found in map(processes.stat, self.helpers) if found)

    def stopped_helpers(self) -> list[tuple[int, str]]:
        """Return the pid and name of each helper that a signal has stopped."""
        stopped = [pid for pid in self.helpers if (found := processes.stat(pid)) and found.state == "T"]
        return [(pid, processes.name_of(pid)) for pid in stopped]
