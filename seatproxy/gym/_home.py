"""An episode's home: filled before the app starts, and copied for the reward when it is done.

The app is confined, but the reward is not. So it never reads the home itself, where the app could have left a
link to the answer, a pipe that blocks for ever or a sparse terabyte, and can still swap any file for one of
those. It reads a copy that holds only plain files, folders and links that stay inside it.
"""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import Error
from ..linux import descriptors, directory

MAX_BYTES = 512 << 20
MAX_ENTRIES = 50_000
MAX_DEPTH = 64
_MAX_PATH_BYTES = 4000  # a little under what Linux takes
_LEAST_FREE_BYTES, _LEAST_FREE_FILES = 16 << 20, 100


class TooLarge(Error):
    """The home is over a limit, so it is not judged."""


def new_path() -> Path:
    """Choose the path of a new home.

    It lies alone in a private folder, which the app cannot open to others. Its own name never varies.
    """
    return Path(tempfile.gettempdir(), f"seatproxy-episode-{os.urandom(6).hex()}", "user").absolute()


def write_files(home: Path, files: Mapping[str, bytes | str]) -> None:
    for name, content in files.items():
        path = home / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def check_room(home: Path) -> None:
    """Raise if the home's disk is nearly full. An app whose save fails there tells only the screen."""
    disk = os.statvfs(home)  # a total of 0 means that there is no limit
    lacks_bytes = disk.f_blocks and disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES
    lacks_files = disk.f_files and disk.f_favail < _LEAST_FREE_FILES
    if lacks_bytes or lacks_files:
        raise Error(
            f"The disk of {home.parents[1]} is full, or nearly, so the app may be unable to save. "
            "Free some space, or set TMPDIR to another folder."
        )


@contextlib.contextmanager
def harmless_copy(home: Path) -> Iterator[Path]:
    """Give a temporary copy of the home, or raise TooLarge: a part of it might be judged wrongly."""
    target = os.path.realpath(tempfile.mkdtemp(prefix="seatproxy-reward-"))
    try:
        copier = _Copier(str(home), target)
        with _opened(str(home), None) as root:
            copier.copy_folder(root, target, 0)
        for link in [link for link in copier.links if not _stays_inside(link, target)]:
            os.unlink(link)
        yield Path(target)
    finally:
        directory.remove_tree(target)


class _Copier:
    def __init__(self, home: str, target: str) -> None:
        self.links: list[str] = []
        self._home, self._target = home, target
        self._bytes = self._entries = 0

    def copy_folder(self, source: int, target: str, depth: int) -> None:
        _check(depth, MAX_DEPTH, "levels of folders")
        with contextlib.ExitStack() as opened:
            opened.callback(os.close, folder := descriptors.reopen(source))
            for entry in opened.enter_context(os.scandir(folder)):
                self._entries += 1
                _check(self._entries, MAX_ENTRIES, "files")
                with contextlib.suppress(FileNotFoundError), _opened(entry.name, source) as handle:
                    self._copy(handle, os.path.join(target, entry.name), depth)

    def _copy(self, source: int, target: str, depth: int) -> None:
        _check(len(os.fsencode(target)), _MAX_PATH_BYTES, "bytes of one path")
        status = os.fstat(source)
        if stat.S_ISLNK(status.st_mode):
            points_to = os.readlink("", dir_fd=source)
            if Path(points_to).is_relative_to(self._home):
                points_to = str(self._target / Path(points_to).relative_to(self._home))
            os.symlink(points_to, target)
            return self.links.append(target)
        if stat.S_ISDIR(status.st_mode):
            os.mkdir(target)
            self.copy_folder(source, target, depth + 1)
        elif stat.S_ISREG(status.st_mode):
            self._bytes += status.st_size
            _check(self._bytes, MAX_BYTES, "bytes")
            with open(descriptors.reopen(source), "rb") as file, open(target, "xb", buffering=0) as copy:
                while os.sendfile(copy.fileno(), file.fileno(), None, status.st_size - copy.tell()):
                    pass
        else:
            return
        os.chmod(target, status.st_mode & 0o777 | (0o700 if stat.S_ISDIR(status.st_mode) else 0))
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


@contextlib.contextmanager
def _opened(name: str, folder: int | None) -> Iterator[int]:
    """Give a handle on the file. O_PATH opens nothing and follows no link, so what is checked is read."""
    handle = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    try:
        yield handle
    finally:
        os.close(handle)


def _stays_inside(link: str, root: str) -> bool:
    try:
        return Path(os.path.realpath(link, strict=True)).is_relative_to(root)
    except (OSError, RecursionError):  # it leads nowhere, or in a circle
        return False


def _check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLarge(f"The app left more than {limit:,} {what} in its home.")
