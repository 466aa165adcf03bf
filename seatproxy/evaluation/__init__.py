"""Runs an agent over a set of tasks. Only this process writes results, so each episode is reported once."""

import collections
import contextlib
import functools
import os
import shutil
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent import futures
from pathlib import Path
from typing import Protocol

from ..errors import UsageError
from ..linux.waiting import wait_heeding_signals
from .local import LocalWorker
from .player import Played, Rules
from .results import Job, Result, Results

_UNFINISHED = ".unfinished"


class Worker(Protocol):
    def play(self, job: Job) -> futures.Future[Played | UsageError]: ...
    def close(self) -> None: ...


def run(
    rules: Rules,
    jobs: Sequence[Job],
    results: Results,
    at_once: int | None,
    ray: str | None,
    cpus_each: float,
) -> Generator[Result, None, None]:
    """Play the jobs, and yield each result once it is stored. Closing this ends the running episodes."""
    with contextlib.ExitStack() as stack:
        new_worker: Callable[[], Worker]
        if ray is None:
            scratch = results.traces / _UNFINISHED
            scratch.mkdir(0o700, parents=True, exist_ok=True)
            stack.callback(_remove, scratch)
            at_once = at_once or len(os.sched_getaffinity(0))
            new_worker = functools.partial(LocalWorker, rules, str(scratch))
        else:
            from . import cluster

            cpus = stack.enter_context(cluster.connected(ray))
            room = int(round(cpus / cpus_each, 6))
            at_once = min(at_once or max(1, room), len(jobs))
            if at_once > room:
                print(
                    f"The cluster has room for {room} of the {at_once} episodes that are to run at once. "
                    "The rest wait for a place. To fit more on a processor, lower --ray-cpus.",
                    file=sys.stderr,
                )
            new_worker = functools.partial(cluster.RayWorker, rules, cpus_each)
        for result, trace in stack.enter_context(contextlib.closing(_play(rules, jobs, new_worker, at_once))):
            results.add(result, trace)
            yield result


def _play(
    rules: Rules, jobs: Sequence[Job], new_worker: Callable[[], Worker], at_once: int
) -> Generator[Played, None, None]:
    """Yield episodes as they end. A worker with no next job is closed, to free its place on a cluster."""
    waiting = collections.deque(jobs)
    running: dict[futures.Future[Played | UsageError], tuple[Worker, Job]] = {}

    def give_job(worker: Worker) -> None:
        job = waiting.popleft()
        running[worker.play(job)] = worker, job

    def finished_within(seconds: float) -> set[futures.Future[Played | UsageError]]:
        return futures.wait(running, seconds, futures.FIRST_COMPLETED).done

    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                give_job(new_worker())
            answer = wait_heeding_signals(finished_within).pop()
            worker, job = running[answer]
            lost = answer.exception()
            played = (rules.no_score(job, str(lost)), {}) if lost else answer.result()
            if isinstance(played, UsageError):
                raise played
            del running[answer]
            if waiting and not lost:
                give_job(worker)
            else:
                worker.close()
            yield played
    finally:
        for worker, _ in running.values():
            worker.close()


def _remove(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    with contextlib.suppress(OSError):
        scratch.parent.rmdir()  # if no trace was kept
