"""Runs a command in this one's place: with its stdio and signals, and for its exit status."""

import contextlib
import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..client import commands
from ..client.client import Client
from ..errors import MissingProgram
from ..linux import processes
from ..protocol.commands import Adopt, CheckCommand, SignalCommand
from .common import complain

_PASSED_ON = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
_AWAITED = {*_PASSED_ON, signal.SIGCHLD}
_IGNORED_BY_PYTHON = signal.SIGPIPE, signal.SIGXFSZ
_PR_SET_CHILD_SUBREAPER = 36
_NOT_FOUND = 127  # as a shell has it


@contextlib.contextmanager
def adopting() -> Iterator[None]:
    """Hold back the signals that are passed on, and at the end leave no descendant running.

    Enter it before any thread starts, since each must hold them back.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it were ignored, the command's status would be lost
    signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        processes.stop_keeping_zombies()
        processes.end(lambda: processes.families([os.getpid()]))


def fill_closed_stdio() -> None:
    """Put /dev/null in the place of a closed stream, or a socket of ours would be given to the command."""
    while (lowest := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(lowest, True)
    os.close(lowest)


def exit_if_signalled() -> None:
    """Exit if a signal has come that would have ended us, since there is no command to pass it to yet."""
    for number in signal.sigpending() & _PASSED_ON:
        if signal.getsignal(number) != signal.SIG_IGN:
            sys.exit(128 + number)


def run(client: Client, command: Sequence[str], env: Mapping[str, str]) -> int:
    """Run a command as our child, so that it has our terminal and all our descriptors."""
    with contextlib.suppress(MissingProgram):  # which the shell reports
        client.call(CheckCommand(list(map(os.fsencode, command))))
    shell = ["sh", "-c", 'exec "$@"', "seatproxy"]  # which runs a script without #!, and says what it cannot
    pid = os.posix_spawn("/bin/sh", [*shell, *command], env, setsigmask=(), setsigdef=_IGNORED_BY_PYTHON)
    client.call(Adopt(pid))

    def status() -> int | None:
        while (exited := os.waitpid(-1, os.WNOHANG))[0]:
            if exited[0] == pid:
                return os.waitstatus_to_exitcode(exited[1])
        return None

    def pass_on(number: int, from_the_terminal: bool) -> None:
        # The terminal signals our whole group, and so the command too. But only a leader hears it hang up.
        if not from_the_terminal or (number == signal.SIGHUP and os.getsid(0) == os.getpid()):
            os.kill(pid, number)

    return _wait(status, pass_on)


def run_in_sandbox(client: Client, command: Sequence[str]) -> int:
    """Have the seat run a command. It can use a terminal as its stdio, but has none that controls it."""
    try:
        process = commands.start(client, command, stdin=0, stdout=1, stderr=2)
    except MissingProgram as error:
        complain(str(error))
        return _NOT_FOUND
    waiting = ThreadPoolExecutor(1).submit(process.wait)
    waiting.add_done_callback(
        lambda _: signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGCHLD)
    )

    def pass_on(number: int, from_the_terminal: bool) -> None:
        client.call(SignalCommand(process.pid, number, whole_group=from_the_terminal))

    return _wait(lambda: waiting.result() if waiting.done() else None, pass_on)


def _wait(status: Callable[[], int | None], pass_on: Callable[[int, bool], None]) -> int:
    """Pass signals on until the command has a status. Return that as a shell would give it."""
    while (found := status()) is None:
        received = signal.sigwaitinfo(_AWAITED)
        if received.si_signo in _PASSED_ON and signal.getsignal(received.si_signo) != signal.SIG_IGN:
            pass_on(received.si_signo, received.si_code > 0)  # a process's own have codes of 0 and below
    return found if found >= 0 else 128 - found
