"""What an agent is asked to do, and how that is judged."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Self

import cloudpickle

from ..client.app import App
from ..client.config import Command, LaunchOptions, configure
from ..errors import UsageError

MAX_INSTRUCTION_LENGTH = 20_000
_SET_BY_THE_EPISODE = ("home", "cwd", "screen", "display", "trace")


@dataclass(frozen=True)
class Task:
    """An instruction, the app in which to carry it out, and the function that judges the result.

    It can be pickled, even with lambdas, so it can be sent to other processes and machines.
    """

    instruction: str
    command: Command
    """It is started in the episode's home."""
    _: KW_ONLY
    reward: Callable[[Path, App], float]
    """Is given a copy of the home as it was at the end, and the app."""
    files: Mapping[str, bytes | str] = field(default_factory=dict)
    """What a fresh home holds, by relative path. A name that ends in "/" is an empty folder."""
    options: LaunchOptions = field(default_factory=LaunchOptions)
    """Further options of `launch`, such as `env`, `window` or `transport`."""
    solution: Sequence[str] = ()
    """Actions that earn the full reward on a screen of the default size, if any are known."""
    name: str = ""
    """What a trace calls the task."""

    def __post_init__(self) -> None:
        if not (isinstance(self.instruction, str) and len(self.instruction) <= MAX_INSTRUCTION_LENGTH):
            raise UsageError(f"instruction must be a string of at most {MAX_INSTRUCTION_LENGTH} characters.")
        if not callable(self.reward):
            raise UsageError(f"reward must be a function of (home, app), not {self.reward!r:.80}.")
        if not isinstance(self.files, Mapping):
            raise UsageError(f"files must map names to contents, not {self.files!r:.80}.")
        for name, content in self.files.items():
            _check_file(name, content)
        paths = {PurePosixPath(name): name for name in self.files}
        for path in paths:
            if file := next((paths[up] for up in path.parents if paths.get(up, "/")[-1] != "/"), None):
                raise UsageError(f"files has {file!r} both as a file and as the folder of {paths[path]!r}.")
        check_options(self.command, self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), cloudpickle.dumps(vars(self)))

    def __deepcopy__(self, memo: object) -> Self:
        """Return the task itself. Gymnasium copies its arguments, which would copy the reward's closure."""
        return self


def check_options(command: Command, options: LaunchOptions) -> None:
    configure(command, options)
    if taken := [name for name in _SET_BY_THE_EPISODE if name in options]:
        raise UsageError(f"{taken[0]} is not for a task or its options to choose: each episode sets it.")


def _check_file(name: object, content: object) -> None:
    path = PurePosixPath(name) if isinstance(name, str) and "\0" not in name else None
    if not (path and path.parts) or path.is_absolute() or ".." in path.parts:
        raise UsageError(
            f"files has {name!r}. A name is a string, and a path inside the home, like 'a/b.txt'."
        )
    if not isinstance(content, bytes | str):
        raise UsageError(f"files[{name!r}] must be bytes or a string, not {type(content).__name__}.")
    if str(name).endswith(os.sep) and content:
        raise UsageError(f"files[{name!r}] is a folder, so its content must be empty.")


def _unpickle(kind: type[Task], fields: bytes) -> Task:
    task = object.__new__(kind)
    vars(task).update(cloudpickle.loads(fields))
    return task
