"""Writing a run's folder, so that it can be read whenever and however the writer stops."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ..linux import atomic
from .records import FRAMES, LOG, TREES, Record


@contextlib.contextmanager
def new_run(parent: Path) -> Iterator[Path]:
    """Make a run's folder, and remove it again if the block fails."""
    parent.mkdir(parents=True, exist_ok=True)
    run = parent / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
    run.mkdir(0o700)
    try:
        (run / FRAMES).mkdir(0o700)
        (run / TREES).mkdir(0o700)
        (run / LOG).touch(0o600)
        yield run
    except BaseException:
        shutil.rmtree(run, ignore_errors=True)
        raise


class Log:
    """trace.jsonl, open for appending."""

    def __init__(self, run: Path) -> None:
        self._file = open(run / LOG, "a+b", buffering=0)  # noqa: SIM115
        self._encoder = msgspec.json.Encoder()
        size = self._file.tell()
        self._is_cut = bool(size) and os.pread(self._file.fileno(), 1, size - 1) != b"\n"  # by a crash

    def claim(self) -> None:
        """Lock the file, which tells readers that the run is still going, until this process ends."""
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(self._file, fcntl.LOCK_EX)

    def append(self, *records: Record) -> None:
        """Write all of the records, or none."""
        data, written = b"\n" * self._is_cut + self._encoder.encode_lines(records), 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            self._file.truncate(os.fstat(self._file.fileno()).st_size - written)
            raise
        self._is_cut = False

    def close(self) -> None:
        self._file.close()


def is_claimed(run: Path) -> bool:
    """Whether a seat is still writing that run."""
    with contextlib.suppress(OSError), open(run / LOG, "rb") as log:
        try:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def store_frame(run: Path, png: bytes) -> str:
    """Store a client's picture and return its name: a digest, which no name of the seat's can equal."""
    path = run / FRAMES / f"{hashlib.sha256(png).hexdigest()[:20]}.png"
    if not path.exists():
        atomic.write(path, png, private=True)
    return path.name
