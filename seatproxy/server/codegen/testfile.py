"""The recorded test on disk, and its baselines. Nothing that the person has written is lost to it."""

import contextlib
import itertools
from pathlib import Path

from ...errors import UsageError
from ...linux import atomic


class TestFile:
    __test__ = False

    def __init__(self, path: Path, overwrite: bool) -> None:
        """Claim the name. A file that is to be overwritten stays as it is until there is a step to write."""
        self.path = path.resolve()
        self.warnings: list[str] = []
        self.is_up_to_date = True
        self._overwrite = overwrite
        self._baselines: dict[str, bytes] = {}  # by the name of the file
        if self.path.exists() and not self.path.is_file():
            raise UsageError(f"{path} is not a file. Name the test file to write.")
        try:
            self.path.open("a" if overwrite else "x").close()
            self._older = self._expected = self.path.read_bytes()
        except FileExistsError:
            raise UsageError(
                f"{path} exists. Choose another name, or ask for it to be overwritten."
            ) from None
        except OSError as error:
            raise UsageError(f"{path} cannot be written: {error.strerror}.") from None

    def write(self, source: str, *, has_steps: bool) -> None:
        """Store the test. One that has no steps does not replace an older test."""
        content = source.encode() if has_steps or not self._older else self._older
        try:
            if content != self._expected:
                if self._was_edited():
                    self._move_to_a_new_name()
                    content = source.encode()
                atomic.write(self.path, content)
            self._expected, self.is_up_to_date = content, True
        except OSError as error:
            self.is_up_to_date = False
            self._warn(f"The test's file cannot be written: {error.strerror}. The recording goes on.")

    def close(self) -> None:
        """Remove the file if nothing was ever written to it, as when the app never showed."""
        if self._older and self._expected == self._older:
            self._warn(f"Nothing new was recorded, so {self.path} stays as it was.")
        elif self.path.is_file() and not self.path.stat().st_size:
            self.path.unlink()

    def add_baseline(self, test: str, stem: str, png: bytes) -> str:
        """Store a picture where `assert_screenshot` looks for it. Returns the name to call it by."""
        for number in itertools.count(1):
            name = stem if number == 1 else f"{stem}-{number}"
            path = _baselines_of(self.path) / f"{test}.{name}.png"
            if path.name not in self._baselines and (self._overwrite or not path.exists()):
                break
        try:
            self._write_baseline(path.name, png)
        except OSError as error:
            raise UsageError(f"The baseline cannot be written in {path.parent}: {error.strerror}.") from None
        self._baselines[path.name] = png
        return name

    def _was_edited(self) -> bool:
        try:
            return self.path.read_bytes() != self._expected
        except FileNotFoundError:
            return False

    def _move_to_a_new_name(self) -> None:
        """Leave the edited file to the person, and go on in a new one beside it."""
        edited = self.path
        for number in itertools.count(2):
            path = edited.with_stem(f"{edited.stem}_{number}")
            with contextlib.suppress(FileExistsError):
                if not _baselines_of(path).exists():
                    path.touch(exist_ok=False)
                    break
        self.path, self._older, self._expected = path, b"", b""
        self._warn(f"{edited} has been edited, and stays as it is. The whole recording is now in {path}.")
        for name, png in self._baselines.items():
            self._write_baseline(name, png)

    def _write_baseline(self, name: str, png: bytes) -> None:
        _baselines_of(self.path).mkdir(parents=True, exist_ok=True)
        atomic.write(_baselines_of(self.path) / name, png)

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _baselines_of(test: Path) -> Path:
    return test.parent / "baselines" / test.stem
