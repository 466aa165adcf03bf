"""Entry point of the warm parent, and of each seat process that it forks."""

import contextlib
import gc
import json
import os
import resource
import select
import signal
import socket
import sys
import traceback

from ..errors import Error
from ..linux import directory, processes, shortages
from ..linux.calls import pidfd_open
from ..protocol.startup import Plan, dump_error
from .launch.setup import Setup, listen
from .warm_parent import fork_seats

_FEWEST_FDS, _WANTED_FDS = 64, 8192


def _say(**outcome: object) -> None:
    with contextlib.suppress(ConnectionError):  # the owner is gone, which the session notices
        os.write(1, json.dumps(outcome).encode() + b"\n")


def _report(**outcome: object) -> None:
    _say(**outcome)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)


def _refuse(error: Error) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # which is how the owner answers
    _report(error=dump_error(error))


def _wait_for_release(setup: Setup) -> None:
    """The socket alone would be kept open by a process that the owner forked."""
    _say(env=setup.env)
    with open(pidfd_open(setup.plan.owner)) as owner_gone:
        if select.select([0, owner_gone.fileno()], [], [])[0] != [0] or not os.read(0, 1):
            sys.exit(1)


def main(owner: int) -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # whatever the harness had blocked
    fork_seats(owner)
    try:
        if plan := _take_over():
            _serve(plan)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # to take the interpreter apart would take longer than all the rest of a stop


def _take_over() -> Plan | None:
    """Become what the harness would have started itself. None if it has given up."""
    with socket.socket(fileno=os.dup(0)) as channel, contextlib.suppress(ConnectionError):
        channel.sendall(b"%d" % os.getpid())
        _, files, _, _ = socket.recv_fds(channel, 1, 3)
        if (line := sys.stdin.buffer.readline()).endswith(b"\n"):
            _lock, cwd, stderr = files
            os.dup2(stderr, 2)
            with contextlib.suppress(PermissionError):  # then we are there already
                os.fchdir(cwd)
            os.close(stderr)
            os.close(cwd)
            environment, plan = json.loads(line)
            if "LC_CTYPE" in os.environ:  # the harness's, or what Python put in place of the C locale
                environment["LC_CTYPE"] = os.environ["LC_CTYPE"]
            os.environ.clear()
            os.environ.update(environment)
            return Plan(**plan)
    return None


def _serve_attached(plan: Plan) -> None:
    from .attached.serving import run

    listener = listen(os.path.join(plan.directory, directory.CONTROL_SOCKET))
    _report(env={})
    gc.enable()
    run(plan, listener)


def _serve(plan: Plan) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _WANTED_FDS)), hard))
    cleanup, folders = contextlib.ExitStack(), list[str]()
    try:
        if plan.attaches:
            return _serve_attached(plan)
        try:
            if hard < _FEWEST_FDS:
                raise Error(f"A seat needs {_FEWEST_FDS} open files.{shortages.of_files('')}")
            setup = Setup(plan, cleanup, _wait_for_release)
        except Error as error:
            return _refuse(error)
        except OSError as error:
            return _refuse(Error(f"The system refused to set up a seat: {error}.{shortages.of_files(error)}"))
        folders = directory.linked_folders(plan.directory)  # now, as a logout may remove the links
        _report(env=setup.env)
        # The first seat imports this only now, so that the app starts up meanwhile.
        from .assembly import run

        gc.freeze()
        gc.enable()
        run(setup)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        processes.stop_keeping_zombies()
        processes.end(lambda: processes.families([os.getpid()]) if processes.has_children() else set())
        cleanup.close()
        directory.remove(plan.directory, folders)
