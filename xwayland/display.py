"""A display number of our own: its lock, its listening sockets and its cookie."""

import errno
import fcntl
import json
import os
import socket
import struct
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Self

# Clear of desktops (from 0), ssh (from 10) and xvfb-run (from 99).
NUMBERS = range(200, 5000)
_SOCKETS = Path("/tmp/.X11-unix")
COOKIE_PROTOCOL = b"MIT-MAGIC-COOKIE-1"
_LEDGER = "x-display"
_FAMILY_LOCAL, _FAMILY_WILD = 256, 65535


@dataclass(frozen=True)
class Display:
    name: str
    authority: Path
    listeners: tuple[socket.socket, ...]
    cookie: bytes
    _claim: ExitStack

    @classmethod
    def reserve(cls, directory: Path, numbers: range | None = None) -> Self:
        """Claim the first free number. `directory` is private, and serves one display at a time."""
        numbers = numbers or NUMBERS
        with ExitStack() as claim:
            ledger = claim.enter_context(open(directory / _LEDGER, "a+", opener=_private))
            fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Held while we live.
            _make_socket_directory()
            for number in numbers:
                if listeners := _try_number(number, ledger, claim):
                    authority, cookie = directory / "Xauthority", os.urandom(16)
                    _write_authority(authority, number, cookie)
                    return cls(f":{number}", authority, listeners, cookie, claim.pop_all())
        which = f"every X display from :{numbers[0]} to" if numbers[1:] else "the X display"
        raise OSError(errno.EADDRINUSE, f"{which} :{numbers[-1]} is taken")

    def only_at(self, path: str) -> Self:
        """Return this display with one socket at `path`, for clients that see that path as X<number>."""
        for listener in self.listeners:
            listener.close()
        return replace(self, listeners=(self._claim.enter_context(_listen(path)),))

    def command(self, wm_fd: int, screen: tuple[int, int] | None = None) -> list[str]:
        """Return Xwayland's command line. It must inherit `wm_fd` and the listeners.

        It accepts no client until the one on `wm_fd` has taken WM_S0. With a `screen` it is rootful.
        """
        command = ["Xwayland", self.name, "-shm", "-noreset", "-nolisten", "tcp"]
        if not screen:
            command.append("-rootless")
        elif _takes_a_geometry():
            command += ["-geometry", "x".join(map(str, screen))]
        command += ["-auth", str(self.authority), "-wm", str(wm_fd)]
        for listener in self.listeners:
            command += ["-listenfd", str(listener.fileno())]
        return command

    def release(self) -> None:
        """Give the number back. Idempotent.

        The Xauthority stays: a server that finds none lets in every client of the same user.
        """
        self._claim.close()


def release_abandoned(directory: Path) -> None:
    """Remove the lock and socket that a dead owner of `directory` left, if they are still its own."""
    with suppress(FileNotFoundError, BlockingIOError), open(directory / _LEDGER, "r+") as ledger:
        fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _remove_recorded(ledger)


def _takes_a_geometry() -> bool:
    """Whether Xwayland is 23.1 or later. An older one refuses the flag, and takes its output's size."""
    import subprocess

    return b"-geometry" in subprocess.run(["Xwayland", "-help"], capture_output=True).stderr


def _try_number(number: int, ledger: IO[str], claim: ExitStack) -> tuple[socket.socket, ...]:
    lock, path = Path(f"/tmp/.X{number}-lock"), _SOCKETS / f"X{number}"
    if os.path.lexists(lock) or os.path.lexists(path):
        return ()
    with ExitStack() as attempt:
        try:
            # The abstract name goes first: the kernel picks one winner, and a loser leaves nothing behind.
            listeners = [attempt.enter_context(_listen(f"\0{path}"))]
            attempt.callback(_remove_recorded, ledger)
            with open(lock, "x") as file:
                file.write(f"{os.getpid():10}\n")
                os.fchmod(file.fileno(), 0o444)
            _record(ledger, lock)
            # Where the directory is closed to us, as on WSL, the abstract socket serves alone.
            if os.access(_SOCKETS, os.W_OK):
                listeners.append(attempt.enter_context(_listen(str(path))))
                _record(ledger, path)
        except OSError as error:
            if error.errno in (errno.EADDRINUSE, errno.EEXIST):
                return ()
            raise
        claim.push(attempt.pop_all())
        return tuple(listeners)


def _listen(address: str) -> socket.socket:
    with ExitStack() as on_failure:
        listener = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        os.fchmod(listener.fileno(), 0o600)
        listener.bind(address)
        listener.listen()
        on_failure.pop_all()
        return listener


def _make_socket_directory() -> None:
    with suppress(FileExistsError):
        _SOCKETS.mkdir()
        _SOCKETS.chmod(0o1777)


def _identity(path: Path) -> list[int]:
    status = path.lstat()
    return [status.st_dev, status.st_ino, status.st_mtime_ns]  # Inode numbers alone are soon reused.


def _record(ledger: IO[str], path: Path) -> None:
    print(json.dumps([str(path), _identity(path)]), file=ledger, flush=True)


def _remove_recorded(ledger: IO[str]) -> None:
    ledger.seek(0)
    # The lock goes last, so that nobody takes the number while its socket is still there.
    for line in reversed(ledger.readlines()):
        with suppress(FileNotFoundError, ValueError):
            path, identity = json.loads(line)
            if _identity(Path(path)) == identity:
                os.unlink(path)
    ledger.truncate(0)


def _write_authority(path: Path, number: int, cookie: bytes) -> None:
    path.unlink(missing_ok=True)
    with open(path, "xb", opener=_private) as file:
        # The wildcard outlives a change of host name, but python-xlib does not understand it.
        for family, host in ((_FAMILY_LOCAL, socket.gethostname()), (_FAMILY_WILD, "")):
            file.write(struct.pack(">H", family))
            for field in (host.encode(), b"%d" % number, COOKIE_PROTOCOL, cookie):
                file.write(struct.pack(">H", len(field)) + field)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
