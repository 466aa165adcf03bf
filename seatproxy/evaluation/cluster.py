"""Runs players as actors on a Ray cluster, which replays a lost node's episodes elsewhere."""

import contextlib
import os
from collections.abc import Iterator
from concurrent.futures import Future

from ..agents._extras import importing
from ..errors import Error, UsageError
from .player import Played, Player, Rules
from .results import Job

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
with importing("ray"):
    import ray

_RESTARTS = 3  # or an agent that kills its process would be restarted for ever


@contextlib.contextmanager
def connected(address: str) -> Iterator[float]:
    """Join the cluster, and give the number of processors that it has now."""
    try:
        ray.init(address, logging_level="warning")
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise Error(f"No Ray cluster could be joined at {address}: {error}") from None
    try:
        yield ray.cluster_resources().get("CPU", 0)
    finally:
        ray.shutdown()


class RayWorker:
    """An actor. While the cluster has no room for it, it waits, and an autoscaler sees that demand."""

    def __init__(self, rules: Rules, cpus: float) -> None:
        actor = ray.remote(Player).options(
            num_cpus=cpus,
            scheduling_strategy="SPREAD",
            max_restarts=_RESTARTS,
            max_task_retries=-1,
        )
        self._actor = actor.remote(rules)

    def play(self, job: Job) -> Future[Played | UsageError]:
        answer: Future[Played | UsageError] = self._actor.play.remote(job).future()
        return answer

    def close(self) -> None:
        ray.kill(self._actor)
