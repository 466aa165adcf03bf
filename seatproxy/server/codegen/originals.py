"""Keeps the files that a recorded test opens as they were, since the recording may change them."""

import contextlib
import itertools
import os
import time
from collections.abc import Sequence
from pathlib import Path

from ...linux import atomic

_MOST_BYTES = 32 << 20  # of one file, which is held in memory until it changes


class Originals:
    def __init__(self, test: Path | None, writable: Sequence[str] = ("/",)) -> None:
        """`test` is the test's file, beside which the originals are stored.

        Only files in `writable` count, so that a confined app cannot have any other read or copied.
        """
        self._writable = [os.path.realpath(each) for each in writable]
        self.warnings: dict[str, str] = {}  # by the path that each is about
        self._test, self._began = test, time.time()
        self._contents: dict[str, bytes | None] = {}  # None for a file that is too large
        self._stored: dict[str, str | None] = {}

    def has_changed(self, path: str) -> bool:
        """Return whether the file was written during the recording. If not, remember its content."""
        if not (os.path.isfile(path) and any(map(Path(path).resolve().is_relative_to, self._writable))):
            return False
        if was_written(path, self._began):
            return True
        if path not in self._contents:
            with contextlib.suppress(OSError):
                is_small = os.path.getsize(path) <= _MOST_BYTES
                self._contents[path] = Path(path).read_bytes() if is_small else None
        return False

    def was_seen_unchanged(self, path: str) -> bool:
        return path in self._contents

    def stored(self, path: str) -> str | None:
        """Store a changed file's earlier content. Return its path from the test's folder, if it has one."""
        if path not in self._stored:
            self._stored[path] = name = self._store(path)
            self.warnings[path] = f"{path} was changed, so the test works on a copy. " + (
                f"What it held before is in {name}, beside the test." if name else "That has your changes."
            )
        return self._stored[path]

    def _store(self, path: str) -> str | None:
        if not self._test or (content := self._contents.get(path)) is None:
            return None
        folders = (f"{self._test.stem}{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
        names = (f"files/{folder}/{os.path.basename(path)}" for folder in folders)
        name = next(each for each in names if not os.path.lexists(self._test.parent / each))
        try:
            (self._test.parent / name).parent.mkdir(parents=True, exist_ok=True)
            atomic.write(self._test.parent / name, content, private=True)
        except OSError:
            return None
        return name


def was_written(path: str, since: float) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return os.path.isfile(path) and os.stat(path).st_mtime >= since
    return False
