"""A task as a Gymnasium environment."""

import contextlib
import dataclasses
import os
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..client.app import App
from ..client.config import LaunchOptions, check_size
from ..client.episodes import NO_ACTION
from ..errors import AppExited, CompositorError, Error, Refused, SeatClosed, Timeout, UsageError
from . import _spaces
from ._actions import MAX_CODE_LENGTH, Reader
from ._episode import APP_FAILURES, Episode
from ._home import TooLarge
from ._task import MAX_INSTRUCTION_LENGTH, Task, check_options

Observation = dict[str, Any]
Info = dict[str, Any]

_ID = "seatproxy/App-v0"
_MAX_TREE_LENGTH = 200_000
_MAX_SLEEP = 300  # as a Wait has it

# A caret blinks and a clock ticks, whatever the seed.
gymnasium.register(_ID, "seatproxy.gym:AppEnv", nondeterministic=True)


class AppEnv(gymnasium.Env[Observation, Any]):
    """An environment in which each episode starts the task's app in a new home, on a headless screen.

    An action is pyautogui code, a JSON batch, "WAIT", "DONE" or "FAIL". `info["error"]` is None, or says what
    went wrong. `info["ended"]` is None, or "done", "fail", "step limit", "exited", "crashed" or "hung". It is
    "error" if the seat, the disk or the reward function failed. Such an episode has no score.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 1}  # type: ignore[misc]

    def __init__(
        self,
        task: Task,
        size: tuple[int, int] = (1280, 800),
        *,
        tree: bool = False,
        max_steps: int = 50,
        max_sleep: float = 30,
        trace: str | os.PathLike[str] | None = None,
        render_mode: str | None = None,
        prepare_next: bool = False,
        **options: Any,
    ) -> None:
        """The other `options` are those of `launch`, such as `sandbox`. They win over the task's."""
        self._launch_options: LaunchOptions = options  # type: ignore[assignment]
        self.task = _checked(task)
        check_options(task.command, self._launch_options)
        check_size("size", size or ())
        if not (isinstance(max_steps, int) and max_steps > 0):
            raise UsageError(f"max_steps must be a whole number above 0, not {max_steps!r}.")
        if not (isinstance(max_sleep, int | float) and 0 <= max_sleep <= _MAX_SLEEP):
            raise UsageError(f"max_sleep must be 0 to {_MAX_SLEEP} seconds, not {max_sleep!r}.")
        if render_mode not in (None, "rgb_array"):
            raise UsageError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}.")
        if prepare_next and trace is not None:
            raise UsageError("prepare_next would leave a trace of an episode that never ran. Leave one out.")
        width, height = size
        self.size, self.max_steps, self.render_mode = (width, height), max_steps, render_mode
        parts: dict[str, gymnasium.Space[Any]] = {
            "screenshot": _spaces.screenshots(width, height),
            "instruction": _spaces.Unicode(MAX_INSTRUCTION_LENGTH),
        }
        if tree:
            parts["tree"] = _spaces.Unicode(_MAX_TREE_LENGTH)
        self.observation_space = gymnasium.spaces.Dict(parts)
        self.action_space = _spaces.Actions(MAX_CODE_LENGTH, self.size)
        arguments = {"tree": tree, "max_steps": max_steps, "max_sleep": max_sleep, "trace": trace, **options}
        arguments["prepare_next"] = prepare_next
        self.spec = dataclasses.replace(gymnasium.spec(_ID), kwargs={"task": task, "size": size, **arguments})
        self._wants_tree, self._trace, self._prepares_next = tree, trace, prepare_next
        self._reader = Reader(self.size, max_sleep)
        self._episode: Episode | None = None
        self._next: Future[Episode] | None = None
        self._steps = 0
        self._screenshot: NDArray[np.uint8] = np.broadcast_to(np.uint8(0), (height, width, 3))
        self._tree = ""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start a new episode. `options={"task": task}` changes the task, for this and the later ones."""
        super().reset(seed=seed)
        if unknown := set(options or ()) - {"task"}:
            raise UsageError(f"reset has no option {unknown.pop()!r}. Its only option is 'task'.")
        self.task = _checked((options or {}).get("task", self.task))
        self._end_episode()
        self._steps = 0
        prepared = self._take_prepared(self.task)
        self._episode = episode = prepared or Episode(self.task, self.size, self._options())
        try:
            self._look(episode)
        except BaseException:
            self.close()
            raise
        episode.notes.begin(self.task.name, self.task.instruction)
        if self._prepares_next:
            thread = ThreadPoolExecutor(1)
            self._next = thread.submit(_settled_episode, self.task, self.size, self._options())
            thread.shutdown(wait=False)
        return self._observation(), _info(episode, None, None)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Do one action. Return the observation, the reward, terminated, truncated and the info."""
        if not (episode := self._episode):
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        self._steps += 1
        try:
            episode.check_disk()
            reward, ended, error = self._play(episode, action)
            episode.check_disk()
        except (Error, OSError) as cause:
            reward, ended, error = 0.0, "error", str(cause)
        if not ended and self._steps >= self.max_steps:
            ended = "step limit"
        if ended:
            episode.notes.end(ended, None if ended == "error" else reward, error)
            self._end_episode()
        truncated = ended in ("step limit", "error")
        terminated = bool(ended) and not truncated
        return self._observation(), reward, terminated, truncated, _info(episode, ended, error)

    @property
    def app(self) -> App:
        """The app of the episode that is under way. What is done through it counts as no step."""
        if not self._episode:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        return self._episode.app

    def render(self) -> Any:
        """Return the last screenshot, or None if there is no `render_mode`."""
        return self._screenshot.copy() if self.render_mode else None

    def close(self) -> None:
        """End the app and remove its home. The environment can be reset again."""
        try:
            self._end_episode()
        finally:
            self._take_prepared(None)

    def _end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.app.stop()

    def _take_prepared(self, task: Task | None) -> Episode | None:
        """Return the episode that was started ahead, if it is of that task and still sound. Else end it."""
        future, self._next = self._next, None
        if not future or future.exception():  # a new attempt will raise it, if it lasts
            return None
        episode = future.result()
        with contextlib.suppress(Error):
            if episode.task is task:
                episode.screenshot()
                return episode
        episode.app.stop()
        return None

    def _options(self) -> LaunchOptions:
        chosen: LaunchOptions = {**self.task.options, **self._launch_options, "trace": self._trace}
        chosen["env"] = {**(self.task.options.get("env") or {}), **(self._launch_options.get("env") or {})}
        return chosen

    def _play(self, episode: Episode, action: object) -> tuple[float, str | None, str | None]:
        """Do the action, and return its reward, ending and error. Raise what is not the agent's doing."""
        ended = error = None
        try:
            ended, error = self._act(episode, action)
            self._look(episode)
        except APP_FAILURES as cause:
            ended, error = "fail" if ended == "fail" else _ending(cause), str(cause)
        finally:
            episode.notes.turn(action, None if ended == "exited" else error)
        if ended not in ("done", "exited"):
            return 0.0, ended, error
        try:
            return episode.judge(), ended, error
        except (TooLarge, *APP_FAILURES) as cause:  # as when the reward asks an app that the agent has quit
            return 0.0, ended, f"The reward is 0, since it could not be worked out: {cause}"

    def _act(self, episode: Episode, action: object) -> tuple[str | None, str | None]:
        """Do the action. Return how the agent ended the episode, and what was wrong with the action."""
        try:
            steps, ending = self._reader.read(action, episode.input_state)
        except UsageError as error:
            return None, f"{error} Nothing was done."
        try:
            if action is NO_ACTION:
                episode.do_nothing()
            else:
                episode.carry_out(steps)
        except APP_FAILURES:
            if ending != "fail":  # which gives up the reward, even if the app has quit by then
                raise
        except UsageError as error:
            return None, f"{str(error).removesuffix(' Nothing was sent.')} Nothing was done."
        except (Refused, Timeout) as error:
            return None, str(error)
        if ending == "done":
            episode.let_the_app_finish()
        return ending, None

    def _look(self, episode: Episode) -> None:
        self._screenshot = episode.screenshot().array
        if self._wants_tree:
            try:
                self._tree = episode.app.tree()[:_MAX_TREE_LENGTH]
            except (*APP_FAILURES, SeatClosed, CompositorError):
                raise
            except Error as error:
                self._tree = f"There is no tree. {error}"

    def _observation(self) -> Observation:
        observation = {"screenshot": self._screenshot.copy(), "instruction": self.task.instruction}
        return observation | {"tree": self._tree} if self._wants_tree else observation


def _settled_episode(task: Task, size: tuple[int, int], options: LaunchOptions) -> Episode:
    episode = Episode(task, size, options)
    with contextlib.suppress(Error):  # which the reset meets again
        episode.screenshot()
    return episode


def _checked(task: object) -> Task:
    if not isinstance(task, Task):
        raise UsageError(
            f"task must be a Task, such as TASKS[name] of seatproxy.gym.tasks, not {task!r:.80}."
        )
    return task


def _ending(cause: Error) -> str:
    if isinstance(cause, AppExited):
        return "exited" if cause.returncode == 0 else "crashed"
    return "hung"


def _info(episode: Episode, ended: str | None, error: str | None) -> Info:
    trace = episode.app.trace_path
    return {"error": error, "ended": ended, "trace": trace and str(trace)}
