"""Plays episodes, one after another, in a process of its own: on this machine, or as an actor on Ray."""

import contextlib
import faulthandler
import functools
import inspect
import signal
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

from ..client.episodes import NO_ACTION, EpisodeNotes
from ..client.handles import client_of
from ..errors import AppExited, AppHung, Error, UsageError
from ..osworld import Unsupported
from ..trace import render
from .code import Code, format_error
from .results import Job, Result
from .suites import Environment, GymTasks, Observation, OSWorldTasks, Setting

Agent = Callable[[Observation], Any]
Played = tuple[Result, dict[str, bytes]]  # with the files of its trace

_LAST_RESORT_SECONDS = 60  # after the timeout, for an agent that no exception can interrupt


@dataclass(frozen=True, kw_only=True)
class Rules(Setting):
    """The options of a run, which each player is given."""

    agent: Code | None  # None plays each task's own solution
    tasks: GymTasks | OSWorldTasks
    timeout: float
    trace: Literal["failed", "all", "none"]

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        """What must be the same for two results to be of one run."""
        return {
            "agent": str(self.agent or "reference"),
            "tasks": str(self.tasks),
            "size": list(self.size),
            "tree": self.tree,
            "max_steps": self.max_steps,
            "agent_sha256": self.agent.digest() if self.agent else None,
            "tasks_sha256": self.tasks.digest(),
        }

    def no_score(self, job: Job, error: str | None = None) -> Result:
        return Result(task=job.task, repeat=job.repeat, error=error, settings=self.settings)


class _OutOfTime(BaseException):
    """The episode has run out of time. It is no Exception, which an agent's retry loop would swallow."""


class Player:
    def __init__(self, rules: Rules, scratch: str | None = None) -> None:
        self._rules = rules
        self._scratch = scratch

    def play(self, job: Job) -> Played | UsageError:
        """Play one episode. Return a UsageError if the agent or the tasks cannot be loaded."""
        rules = self._rules
        try:
            agent = self._agent
        except UsageError as error:
            return error
        result, began = rules.no_score(job), time.monotonic()
        with tempfile.TemporaryDirectory(prefix="seatproxy-eval-", dir=self._scratch) as folder:
            try:
                chosen = agent or _reference(rules.tasks.solution(job.task))
                with rules.tasks.environment(
                    job.task, rules, None if rules.trace == "none" else folder
                ) as env:
                    _play(env, chosen, result, rules.timeout)
            except Unsupported as reason:
                result.ended, result.error = "unsupported", str(reason)
            except Exception as error:
                result.error = str(error) if isinstance(error, Error) else format_error(error)
            result.seconds, result.host = round(time.monotonic() - began, 3), socket.gethostname()
            kept = rules.trace == "all" or not result.passed
            return result, _trace_in(Path(folder)) if kept else {}

    @functools.cached_property
    def _agent(self) -> object:
        """The agent, or None for the tasks' own solutions. Raises if it or the tasks cannot be loaded."""
        code = self._rules.agent
        agent = code and code.load()
        if code and (not callable(agent) or inspect.iscoroutinefunction(agent)):
            raise UsageError(
                f"{code} must be a plain function of the observation, or a class of such objects."
            )
        self._rules.tasks.names()
        return agent


def _play(env: Environment, chosen: Any, result: Result, timeout: float) -> None:
    observation, info = env.reset()
    app = env.app
    try:
        with _within(timeout):
            agent = cast(Agent, chosen() if inspect.isclass(chosen) else chosen)
            while not info["ended"]:
                more = {"task": result.task, "step": result.steps, "error": info["error"], "app": app}
                try:
                    action = agent(observation | more)
                except (AppExited, AppHung):  # as it drove the app itself; the step tells how that ended
                    action = None
                result.steps += 1
                observation, result.reward, _, _, info = env.step(NO_ACTION if action is None else action)
        result.ended, result.error = info["ended"], info["error"]
    except _OutOfTime:
        result.ended, result.error = "timeout", f"The episode took more than {timeout:g} s."
        EpisodeNotes(client_of(app)).end("timeout", 0.0, result.error)
    except Unsupported as reason:
        EpisodeNotes(client_of(app)).end("unsupported", None, str(reason))
        raise
    except (Exception, SystemExit) as error:
        result.error = format_error(error)
        client_of(app).blame("agent", {}, error)
        EpisodeNotes(client_of(app)).end("error", None, f"{type(error).__name__}: {error}")


def _reference(solution: Sequence[str]) -> Agent:
    if not solution:
        raise UsageError("The task has no solution to play.")
    actions = iter(solution)
    return lambda _: next(actions, "DONE")


@contextlib.contextmanager
def _within(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    faulthandler.dump_traceback_later(seconds + _LAST_RESORT_SECONDS, exit=True, file=2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()


def _trace_in(folder: Path) -> dict[str, bytes]:
    if not (run := next(folder.iterdir(), None)):
        return {}
    with contextlib.suppress(Error, OSError):  # the score matters more than the page
        render(run)
    return {str(path.relative_to(run)): path.read_bytes() for path in run.rglob("*") if path.is_file()}
