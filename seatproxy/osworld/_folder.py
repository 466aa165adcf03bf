"""A folder of OSWorld's tasks: its checkout, the checkout's evaluation_examples, or one like that."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..errors import UsageError
from ._needs import Task

_LISTS = ("test_all.json", "tasks.json")


class _Required(msgspec.Struct):
    id: str
    instruction: str
    evaluator: dict[str, Any]
    config: list[dict[str, Any]] = []


class Folder:
    def __init__(self, path: str) -> None:
        self._top = Path(path).absolute()
        inner = self._top / "evaluation_examples"
        self._tasks = inner if inner.is_dir() else self._top

    def names(self) -> list[str]:
        """Return each task as DOMAIN/ID: those that its list names, or with no list all that it has."""
        if listing := next((self._tasks / name for name in _LISTS if (self._tasks / name).exists()), None):
            return [
                f"{domain}/{id}" for domain, ids in _read(listing, dict[str, list[str]]).items() for id in ids
            ]
        if not (files := sorted(self._tasks.glob("examples/*/*.json"))):
            raise UsageError(f"{self._top} has no tasks of OSWorld, which are examples/DOMAIN/ID.json.")
        return [f"{file.parent.name}/{file.stem}" for file in files]

    def task(self, name: str) -> Task:
        file = self._tasks / f"examples/{name}.json"
        _read(file, _Required)
        task: Task = _read(file, dict[str, Any])
        return task

    def allow_imports(self) -> None:
        """If it is a checkout, have OSWorld imported from there."""
        if (self._top / "desktop_env").is_dir() and str(self._top) not in sys.path:
            sys.path.insert(0, str(self._top))

    @contextlib.contextmanager
    def cache_for(self, task: Task) -> Iterator[str]:
        """Yield a copy of the task's cached files, as OSWorld writes each episode's results among them."""
        with tempfile.TemporaryDirectory(prefix="seatproxy-osworld-") as copy:
            if (cached := self._top / "cache" / task["id"]).is_dir():
                shutil.copytree(cached, Path(copy, task["id"]), copy_function=shutil.copyfile)
                Path(copy, task["id"]).chmod(0o700)
            yield copy


def _read(file: Path, kind: Any) -> Any:
    try:
        return msgspec.json.decode(file.read_text("utf-8-sig"), type=kind)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise UsageError(f"{file} cannot be read: {error}") from None
