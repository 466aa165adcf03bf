"""The two kinds of tasks that can be scored: those of seatproxy.gym, and OSWorld's.

Neither is imported before it is used, as OSWorld pins a Gymnasium that is too old for ours.
"""

import contextlib
import dataclasses
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..client.app import App
from ..client.episodes import NO_ACTION, EpisodeNotes
from ..client.handles import client_of
from ..errors import UsageError
from .code import Code

Observation = dict[str, Any]
Info = dict[str, Any]

_WAIT_SECONDS = 2


class Environment(Protocol):
    @property
    def app(self) -> App: ...
    def reset(self) -> tuple[Observation, Info]: ...
    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]: ...


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What is the same for each episode of a run."""

    size: tuple[int, int]
    tree: bool
    max_steps: int
    sandbox: bool


@dataclass(frozen=True)
class GymTasks:
    code: Code

    def __str__(self) -> str:
        return str(self.code)

    def digest(self) -> str | None:
        """A run with the built-in tasks can be resumed after an upgrade."""
        return None if self.code.place == "seatproxy.gym.tasks" else self.code.digest()

    def names(self) -> list[str]:
        return list(self._load())

    def solution(self, name: str) -> Sequence[str]:
        return list(self._load()[name].solution)

    def environment(
        self, name: str, setting: Setting, trace: str | None
    ) -> contextlib.AbstractContextManager[Environment]:
        from ..gym import AppEnv

        options: dict[str, Any] = {} if setting.sandbox else {"sandbox": False}
        task, size = dataclasses.replace(self._load()[name], name=name), setting.size
        return AppEnv(task, size, tree=setting.tree, max_steps=setting.max_steps, trace=trace, **options)

    def _load(self) -> Mapping[str, Any]:
        from ..gym import Task

        tasks = self.code.load()
        if not (isinstance(tasks, Mapping) and tasks) or not all(
            isinstance(name, str) and isinstance(task, Task) for name, task in tasks.items()
        ):
            raise UsageError(
                f"{self} must map names to Tasks, such as {{'save': Task(...)}}, not {tasks!r:.80}."
            )
        return tasks


@dataclass(frozen=True)
class OSWorldTasks:
    folder: str
    network: bool

    def __str__(self) -> str:
        return f"OSWorld in {self.folder}" + (", with the network" if self.network else "")

    def digest(self) -> None:
        return None

    def names(self) -> list[str]:
        from ..osworld._folder import Folder

        return Folder(self.folder).names()

    def solution(self, name: str) -> Sequence[str]:
        return ()

    @contextlib.contextmanager
    def environment(self, name: str, setting: Setting, trace: str | None) -> Iterator[Environment]:
        from ..osworld import _needs, desktop_env
        from ..osworld._folder import Folder

        (folder := Folder(self.folder)).allow_imports()
        _needs.check_task(task := folder.task(name), network=self.network)
        options = {"screen_size": setting.size, "require_a11y_tree": False}
        with folder.cache_for(task) as cache:
            env = desktop_env(network=self.network, trace=trace, cache_dir=cache, **options)
            with contextlib.closing(env):
                yield _OSWorldEpisode(env, name, task, setting)


class _OSWorldEpisode:
    """OSWorld's environment, with the observations and endings of ours."""

    def __init__(self, env: Any, name: str, task: Mapping[str, Any], setting: Setting) -> None:
        self._env, self._name, self._task, self._setting = env, name, task, setting
        self._steps = 0

    @property
    def app(self) -> App:
        app: App = self._env.app
        return app

    def reset(self) -> tuple[Observation, Info]:
        observation = self._observation(self._env.reset(self._task))
        self._notes = EpisodeNotes(client_of(self.app))
        self._notes.begin(self._name, observation["instruction"])
        return observation, {"ended": None, "error": None}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        self._steps += 1
        error = failure = None
        parts = (action or ["WAIT"]) if isinstance(action, list | tuple) else [action]
        try:
            for part in ["pass"] if action is NO_ACTION else parts:
                if not isinstance(part, str):  # one of our own actions
                    try:
                        self.app.batch([part])
                    except UsageError as refusal:
                        error = str(refusal)
                code = part if isinstance(part, str) else "pass"
                seen, _, is_over, info = self._env.step(code, pause=_WAIT_SECONDS if code == "WAIT" else 0)
                failure = failure or info.get("error")  # OSWorld's runner goes on after one
                if is_over or error:
                    break
        finally:
            error = error or failure
            self._notes.turn(action, error)
        is_cut = not is_over and self._steps >= self._setting.max_steps
        ended = code.lower() if is_over else "step limit" if is_cut else None
        observation = self._observation(seen)
        reward = float(self._env.evaluate()) if ended else 0.0  # at the limit too, as OSWorld's runner does
        if ended:
            self._notes.end(ended, reward, error)
        return observation, reward, is_over, is_cut, {"ended": ended, "error": error}

    def _observation(self, seen: Observation) -> Observation:
        import numpy as np
        from PIL import Image

        with Image.open(io.BytesIO(seen["screenshot"])) as picture:
            observation = {"screenshot": np.array(picture), "instruction": seen["instruction"]}
        return observation | {"tree": self.app.tree()} if self._setting.tree else observation
