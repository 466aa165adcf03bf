"""Twenty tasks in Debian's apps, each judged by what is on disk, and each with a solution."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from pathlib import Path

from ...client.app import App
from ...client.config import LaunchOptions
from .._task import Task
from . import _data, _files, _office, _text

# The instructions and the solutions' mnemonics are those of English menus.
_IN_ENGLISH: LaunchOptions = {"env": {"LC_ALL": "C.UTF-8", "LANG": "C.UTF-8", "LANGUAGE": None}}


def _zero_if_unreadable(reward: Callable[[Path, App], float], home: Path, app: App) -> float:
    """Call the reward, and give 0 if it raises. These only parse files, which the agent may have ruined."""
    try:
        return reward(home, app)
    except Exception:
        return 0


TASKS: Mapping[str, Task] = {
    name: dataclasses.replace(
        task,
        name=name,
        reward=functools.partial(_zero_if_unreadable, task.reward),
        options={**_IN_ENGLISH, **task.options},
    )
    for group in (_text, _files, _office, _data)
    for name, task in group.TASKS.items()
}

__all__ = ["TASKS"]
