"""Reads files that decide what is clicked, and writes files that show what is on screen."""

import contextlib
import os
import shlex
import stat
from collections.abc import Iterator, Mapping

from ..errors import UsageError
from ..linux import atomic, descriptors
from . import signals

MAX_BYTES = 1 << 20
_PIPE = "pipe the text in and give '-'"


def read(path: str, limit: int = MAX_BYTES) -> bytes:
    """Read a regular file that nobody else can change or, for "-", standard input."""
    with _as_usage_error("read", path):
        data = _read_standard_input(limit) if path == "-" else _read_private(path, limit)
    if len(data) > limit:
        raise UsageError(f"{name_of(path)} is over the limit of {limit >> 20} MiB. Split it up.")
    return data


def name_of(path: str) -> str:
    return "Standard input" if path == "-" else shlex.quote(path)


def _read_standard_input(limit: int) -> bytes:
    with open(0, "rb", closefd=False) as file:  # sys.stdin is None if it was closed
        return file.read(limit + 1)


def _read_private(path: str, limit: int) -> bytes:
    # O_PATH opens nothing, so a FIFO cannot block us, and what is checked is what is then read.
    handle, name = os.open(path, os.O_PATH | os.O_NOFOLLOW), name_of(path)
    try:
        status = os.fstat(handle)
        if stat.S_ISLNK(status.st_mode):
            raise UsageError(f"{name} is a symbolic link. Name the file itself, or {_PIPE}.")
        if not stat.S_ISREG(status.st_mode):
            raise UsageError(f"{name} is not a regular file. Name one, or {_PIPE}.")
        if status.st_uid != os.geteuid():
            raise UsageError(f"{name} belongs to another user. Read it, then use a copy of your own.")
        if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise UsageError(f"Other users can write to {name}. Read it, then run: chmod go-w {name}")
        with open(descriptors.reopen(handle), "rb") as file:
            return file.read(limit + 1)
    finally:
        os.close(handle)


def write_all(contents: Mapping[str, bytes]) -> None:
    """Write every file, with mode 0600, or none. Older files are replaced only once all is on disk."""
    with signals.postponed(), contextlib.ExitStack() as drafts:
        for path, content in contents.items():
            drafts.enter_context(_draft(path, content))


def check_writable(path: str) -> None:
    """Raise if `write_all` is sure to fail, so that a command can refuse before it acts."""
    with _as_usage_error("write", path):
        _check_replaceable(path)
        atomic.check_replacing(path)


@contextlib.contextmanager
def _draft(path: str, content: bytes) -> Iterator[None]:
    with _as_usage_error("write", path):
        _check_replaceable(path)
        with atomic.replacing_privately(path) as file:
            file.write(content)
            file.flush()
            yield


def _check_replaceable(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise UsageError(f"{name_of(path)} exists and is not a regular file. Choose another name.")


@contextlib.contextmanager
def _as_usage_error(verb: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Could not {verb} {shlex.quote(path)}: {error.strerror}.") from None
