"""Starts a seat process, and clears up after it if it could not."""

import contextlib
import json
import os
import select
import signal
import socket
import threading
import weakref
from collections.abc import Iterator

from ..errors import Error, SeatClosed
from ..linux import directory, inheritance, shortages
from ..linux.calls import pidfd_open, pidfd_send_signal
from ..protocol.messages import FINISHING_SECONDS
from ..protocol.startup import Plan, SandboxPlan, XScreenPlan, load_error
from . import warm_parent
from .config import EmptySeatConfig, LaunchConfig, Sandbox, SeatConfig

_STOP_SECONDS = FINISHING_SECONDS + 8


class SeatProcess:
    def __init__(
        self,
        config: SeatConfig,
        name: str | None = None,
        *,
        held: bool = False,
        folder: str | None = None,
        attaches: bool = False,
    ) -> None:
        """Start a seat. If it is `held`, its app waits for `release`. `folder` is removed with the seat."""
        with contextlib.ExitStack() as lent:
            try:
                environment, (cwd, stderr) = inheritance.environment(), _inherited_files(lent)
                self._process = process = _Process(*warm_parent.fork_seat(environment, stderr))
                self.path, seats_lock, lock = _make_directory(process, name)
            except Error:
                raise
            except OSError as error:
                raise Error(
                    f"The system refused to start a seat: {error}.{shortages.of_files(error)}"
                ) from None
            cleaner = threading.Thread(target=_clear_up_after, args=(process, self.path, lock), daemon=True)
            lent.callback(cleaner.start)
            lent.callback(os.close, seats_lock)
            with contextlib.suppress(ConnectionError):
                socket.send_fds(process.channel, [b"\n"], [seats_lock, cwd, stderr])
        self.pid = process.pid
        # Also run when the last reference goes, and at exit.
        self._stop = weakref.finalize(self, _stop, process, cleaner, os.getpid())
        with self._stopping_on_failure():
            plan = _plan(config, self.path)._replace(held=held, folder=folder, attaches=attaches)
            self.env = _send_to_seat(process.channel, json.dumps([environment, plan._asdict()]))

    def release(self) -> None:
        with self._stopping_on_failure():
            _send_to_seat(self._process.channel, "")

    def stop(self) -> None:
        self._stop()

    def disown(self) -> None:
        """Let go of a seat that has been told to outlive us, without stopping it."""
        self._stop.detach()
        self._process.channel.close()

    @contextlib.contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.stop()
            raise


class _Process:
    """A seat's process. It is not our child, so it is signalled and waited for through a pidfd."""

    def __init__(self, pid: int, channel: socket.socket) -> None:
        self.pid, self.channel = pid, channel
        self._handle = pidfd_open(pid)
        weakref.finalize(self, os.close, self._handle).atexit = False

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            pidfd_send_signal(self._handle, number)

    def wait(self) -> None:
        exits = select.poll()
        exits.register(self._handle, select.POLLIN)
        exits.poll()


def _inherited_files(closing: contextlib.ExitStack) -> tuple[int, int]:
    """Open the two descriptors that a seat takes from us: the working directory and stderr."""
    try:
        stderr = os.dup(2) if os.get_inheritable(2) else os.open(os.devnull, os.O_WRONLY)
    except OSError:  # it is closed
        stderr = os.open(os.devnull, os.O_WRONLY)
    closing.callback(os.close, stderr)
    closing.callback(os.close, cwd := os.open("/proc/thread-self/cwd", os.O_PATH))
    return cwd, stderr


def _make_directory(process: _Process, name: str | None) -> tuple[str, int, int]:
    try:
        directory.sweep()
        return directory.create(name)
    except BaseException:
        process.channel.close()
        process.send(signal.SIGKILL)
        process.wait()
        raise


def _plan(config: SeatConfig, path: str) -> Plan:
    launch = config if isinstance(config, LaunchConfig) else None
    return Plan(
        owner=os.getpid(),
        directory=path,
        command=[os.fspath(word) for word in launch.command] if launch else None,
        env={name: value and os.fspath(value) for name, value in (config.env or {}).items()},
        cwd=None if config.cwd is None else os.fspath(config.cwd),
        home=_home(config.home),
        window=config.window,
        transport=config.transport,
        display="headless" if config.screen or config.scale else config.display,
        size=config.size,
        screen=config.screen,
        scale=config.scale,
        dark=config.dark,
        keyring=config.keyring,
        open_links=config.open_links,
        timeout=config.timeout,
        bus=config.bus,
        debug=config.debug or os.environ.get("SEATPROXY_DEBUG") == "1",
        delivery=config.delivery,
        sandbox=_sandbox(config.sandbox) if config.sandbox else None,
        x11=_x11(config) if isinstance(config, EmptySeatConfig) and config.x11_screen else None,
        own_browser_profiles=isinstance(config, EmptySeatConfig) and config.own_browser_profiles,
    )


def _x11(config: EmptySeatConfig) -> XScreenPlan:
    return XScreenPlan(numbers=(config.x11_numbers.start, config.x11_numbers.stop), log=config.x11_log)


def _sandbox(asked: Sandbox | bool) -> SandboxPlan:
    sandbox = asked if isinstance(asked, Sandbox) else Sandbox()
    return SandboxPlan(
        network=sandbox.network,
        read_only=[os.path.abspath(path) for path in sandbox.read_only],
        writable=[os.path.abspath(path) for path in sandbox.writable],
        home_at=sandbox.home_at and str(sandbox.home_at),
    )


def _home(home: str | os.PathLike[str] | None) -> str | None:
    return home if home is None or home == "temporary" or home == "yours" else os.path.abspath(home)


def _send_to_seat(channel: socket.socket, message: str) -> dict[str, str]:
    with channel.makefile("rb") as replies, contextlib.suppress(ConnectionError):
        channel.sendall(message.encode() + b"\n")
        if line := replies.readline():
            outcome = json.loads(line)
            if "error" in outcome:
                raise load_error(outcome["error"])
            return dict(outcome["env"])
    raise SeatClosed(warm_parent.DIED)


def _clear_up_after(process: _Process, path: str, lock: int) -> None:
    try:
        process.wait()
        if directory.is_there(lock):  # it was killed
            directory.remove_once_unlocked(path, lock)
    finally:
        os.close(lock)


def _stop(process: _Process, cleaner: threading.Thread, owner: int) -> None:
    if os.getpid() != owner:  # a forked child is exiting
        return
    process.channel.close()
    process.send(signal.SIGCONT)
    process.send(signal.SIGTERM)
    if cleaner is not threading.current_thread():
        cleaner.join(_STOP_SECONDS)
        process.send(signal.SIGKILL)
        cleaner.join()
