"""Writing a file so that it is never there in part, and a failure leaves the older one as it was."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO

Name = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: Name) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` if the block succeeds.

    In all else it is like `open(path, "wb")`: a symbolic link is followed, an older file keeps its mode
    and owner, a read-only file is refused, and a device or a pipe is written to directly.
    """
    try:
        older = os.stat(path)
    except FileNotFoundError:
        older = None
    if older and not stat.S_ISREG(older.st_mode):
        with open(path, "wb") as file:
            yield file
        return
    if older and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    with _draft_of(os.path.realpath(path), 0o600 if older else 0o666) as file:
        if older:
            with contextlib.suppress(OSError):  # only root may give a file away, and FAT has no owners
                os.fchown(file.fileno(), older.st_uid, older.st_gid)
            with contextlib.suppress(PermissionError):
                os.fchmod(file.fileno(), older.st_mode & 0o777)
        yield file


def replacing_privately(path: Name) -> contextlib.AbstractContextManager[BinaryIO]:
    """As `replacing`, but only its owner can read the file, and a link at `path` is not followed."""
    return _draft_of(os.fspath(path), 0o600)


def write(path: Name, content: bytes, *, private: bool = False) -> None:
    with replacing_privately(path) if private else replacing(path) as file:
        file.write(content)


def check_replacing(path: str) -> None:
    """Raise OSError if no file can be made in the folder of `path`."""
    os.close(os.open(draft := _draft_beside(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    os.unlink(draft)


def _draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.tmp")


@contextlib.contextmanager
def _draft_of(path: str, mode: int) -> Iterator[BinaryIO]:
    draft = _draft_beside(path)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
        os.replace(draft, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.filename == draft:  # a name that the caller does not know
            raise OSError(error.errno, error.strerror, path) from None
        raise
