"""The test on disk, which is whole at every moment, and its baselines."""

import itertools
import os
import stat
from pathlib import Path

from ...errors import UsageError
from ...trace.files import write_whole


class TestFile:
    __test__ = False

    def __init__(self, path: Path, overwrite: bool) -> None:
        """Claims the name. A file that is to be overwritten stays as it is until the first write."""
        self.path = path.resolve()
        self.trouble = ""
        self._overwrite = overwrite
        self._written = ""
        self._baselines: set[Path] = set()
        if self.path.exists() and not self.path.is_file():
            raise UsageError(f"{path} is not a file. Name the test file to write.")
        try:
            with self.path.open("a" if overwrite else "x") as file:
                self._mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
        except FileExistsError:
            raise UsageError(
                f"{path} exists. Choose another name, or ask for it to be overwritten."
            ) from None
        except OSError as error:
            raise UsageError(f"{path} cannot be written: {error.strerror}.") from None

    def write(self, source: str) -> None:
        try:
            if source != self._written:
                self._put(self.path, source.encode())
            self._written, self.trouble = source, ""
        except OSError as error:
            self.trouble = f"The test's file cannot be written: {error.strerror}. The recording goes on."

    def remove_if_empty(self) -> None:
        """As it is if the app never showed."""
        if not self._overwrite and self.path.is_file() and not self.path.stat().st_size:
            self.path.unlink()

    def add_baseline(self, test: str, stem: str, png: bytes) -> str:
        """Where `assert_screenshot` looks for it. Returns the name to call it by."""
        folder = self.path.parent / "baselines" / self.path.stem
        for number in itertools.count(1):
            name = stem if number == 1 else f"{stem}-{number}"
            path = folder / f"{test}.{name}.png"
            if path not in self._baselines and (self._overwrite or not path.exists()):
                break
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._put(path, png)
        except OSError as error:
            raise UsageError(f"The baseline cannot be written in {folder}: {error.strerror}.") from None
        self._baselines.add(path)
        return name

    def _put(self, path: Path, data: bytes) -> None:
        write_whole(path, data)
        path.chmod(self._mode)
