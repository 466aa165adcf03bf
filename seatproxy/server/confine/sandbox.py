"""A bubblewrap sandbox, in which the app, its bus and its Xwayland run. The seat and sway stay outside.

bubblewrap makes the namespaces and holds them with an idle first process. Each program then joins them
as a child of the seat, so that its pid, its exit status and the count of its processes are what they
would be without a sandbox. The sandbox ends with the seat, and the kernel then ends all that is in it.
"""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ...errors import Error, MissingProgram, UsageError
from ...linux import confinement, processes
from ...linux.calls import memfd_create, pidfd_open
from ...protocol.startup import Plan, dump_error, load_error
from ..core.children import Children
from . import arguments, sandbox_network, sandbox_view

# As process 1 it takes no signal from inside. The kernel reaps the orphans of one that ignores SIGCHLD.
_HOLDER = ("env", "--ignore-signal=CHLD", "cat")
_HOW_TO_SHARE = "Share its folder: Sandbox(read_only=[FOLDER]), or --read-only FOLDER."


class Sandbox:
    def __init__(self, plan: Plan, children: Children, home: str, env: Mapping[str, str]) -> None:
        assert plan.sandbox
        self._children = children
        self.cwd = os.path.abspath(plan.cwd or plan.sandbox["home_at"] or home)
        self._shared = [home, *plan.sandbox["read_only"], *plan.sandbox["writable"]]
        self.offline = not plan.sandbox["network"]
        self._calls = confinement.call_filter()
        self._network_calls = None if self.offline else confinement.network_filter()
        self._outer_pids: dict[int, int] = {}
        os.makedirs(f"{plan.directory}/bus", 0o700, exist_ok=True)
        uid, gid = map(str, sandbox_view.identity())
        options = [*confinement.bubblewrap(), "--uid", uid, "--gid", gid]
        self._bwrap, holder = self._hold(options + sandbox_view.mounts(plan, home, env), plan.timeout)
        self._holder = pidfd_open(holder)
        self._network = sandbox_network.namespace_of(holder)
        children.reapers |= {self._bwrap.pid, holder}
        if sandbox_view.is_ours(os.devnull) and not _in_a_child(lambda: confinement.protect_devices(holder)):
            raise Error("Under root, a sandbox needs Linux 5.12 to protect /dev. Run as another user.")
        # In a mount namespace of its own making, an app could rename what is a mount point only in ours.
        if sandbox_view.read_only_in_writable(plan, home) and not _in_a_child(
            lambda: confinement.forbid_mount_namespaces(holder)
        ):
            raise Error(
                "A read-only path in a writable folder cannot be protected, since /proc/sys is read-only. "
                f"{confinement.ALLOW_NAMESPACES}"
            )

    def spawn(
        self, command: Sequence[str], env: Mapping[str, str], *, helper: bool, **options: Any
    ) -> subprocess.Popen[bytes]:
        """Start a program inside the sandbox. The arguments are those of `Children.spawn`."""

        cwd = "/" if helper else os.path.abspath(options.get("cwd") or self.cwd)

        def enter() -> None:
            confinement.join(self._holder)
            confinement.give_up_privileges(self._calls)
            if self._network_calls:
                socket.send_fds(theirs, [b"!"], [confinement.hand_over_calls(self._network_calls)])
            _check_inside(command[0], env, cwd)

        # By way of a read-only program, or a script's `#!/proc/self/exe` would bring our Python inside.
        words = [shutil.which("setsid", path=os.defpath) or "setsid", "--", *command]
        options |= {"cwd": None, "enter": enter}
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = self._children.spawn(words, env, helper=helper, popen=_Joined, **options)
            if self._network_calls:
                sandbox_network.serve(_receive_descriptor(ours), self._network)
        return process

    def new_socket(self, family: int = -1, kind: int = -1, protocol: int = -1) -> socket.socket:
        """Make a socket in the sandbox's own network namespace."""

        def make_it_inside() -> None:
            confinement.join(self._holder)
            with socket.socket(family, kind, protocol) as made:
                socket.send_fds(theirs, [b"!"], [made.fileno()])

        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                _in_a_child(make_it_inside)
            return socket.socket(fileno=_receive_descriptor(ours))

    def check_files(self, paths: Iterable[str]) -> None:
        for path in paths:
            if not sandbox_view.shows(path, self._shared):
                raise UsageError(f"The app cannot see {path!r:.200} from its sandbox. {_HOW_TO_SHARE}")

    def check_arguments(self, words: Sequence[str]) -> None:
        """Raise if the words name a file that the app cannot see."""
        paths = (os.path.join(self.cwd, file) for file in arguments.existing_files(words, self.cwd))
        self.check_files(path for path in paths if not path.startswith("/proc/"))

    def is_shared_with(self, pid: int) -> bool:
        """Whether that process has a file open in one of the sandbox's folders."""
        folders = [os.path.realpath(folder) for folder in self._shared]
        return any(sandbox_view.within(path, folders) for path in processes.open_files(pid).values())

    def outer_pid(self, inner: int) -> int:
        """The pid outside of the process that has that pid inside, or 0."""
        if processes.aliases(self._outer_pids.get(inner, 0))[1:2] != [inner]:
            aliases = map(processes.aliases, processes.families([os.getpid()]))
            self._outer_pids = {pids[1]: pids[0] for pids in aliases if len(pids) > 1}
        return self._outer_pids.get(inner, 0)

    def _hold(self, options: list[str], timeout: float) -> tuple[subprocess.Popen[bytes], int]:
        with open(memfd_create("filter"), "wb") as calls, open(memfd_create("info"), "rb") as info:
            os.pwrite(calls.fileno(), self._calls, 0)
            fds = calls.fileno(), info.fileno()
            command = [*options, "--seccomp", str(fds[0]), "--info-fd", str(fds[1]), *_HOLDER]
            env = {"PATH": os.defpath}
            bwrap = self._children.spawn(command, env, helper=False, stdin=subprocess.PIPE, pass_fds=fds)
            assert bwrap.stdin and bwrap.stdout and bwrap.stderr
            # Its pid is told before its mounts are made. Only the echo shows that it is safe to join.
            with contextlib.suppress(BrokenPipeError):
                os.write(bwrap.stdin.fileno(), b"ready\n")
            if select.select([bwrap.stdout], [], [], timeout)[0] and bwrap.stdout.readline() == b"ready\n":
                return bwrap, json.loads(os.pread(info.fileno(), 4096, 0))["child-pid"]
        bwrap.kill()
        said = bwrap.stderr.read().decode(errors="replace").strip() or "it gave no reason"
        cure = confinement.ALLOW_NAMESPACES
        raise Error(f"bubblewrap could not make a sandbox, so nothing was run: {said}\n{cure}")


class _Joined(subprocess.Popen[bytes]):
    """Only the child of a process that has joined a pid namespace is in it.

    So ours forks again and exits, and the seat, as subreaper, inherits the one that runs the program.
    """

    def __init__(self, command: Sequence[str], *, enter: Callable[[], None], **options: Any) -> None:
        def fork_inside() -> None:
            try:
                enter()
                if not (pid := os.fork()):
                    return
                outcome: dict[str, Any] = {"pid": pid}
            except OSError as error:
                outcome = {"error": dump_error(Error(f"The sandbox could not be entered: {error}."))}
            except Error as error:
                outcome = {"error": dump_error(error)}
            os.write(report.fileno(), json.dumps(outcome).encode())
            os._exit(0)

        with open(memfd_create("outcome"), "rb") as report:
            super().__init__(command, preexec_fn=fork_inside, **options)
            os.waitpid(self.pid, 0)
            report.seek(0)
            outcome = json.load(report)
        if "error" in outcome:
            self.returncode = 1
            raise load_error(outcome["error"])
        self.pid = outcome["pid"]


def _receive_descriptor(channel: socket.socket) -> int:
    if not (fds := socket.recv_fds(channel, 1, 1)[1]):
        raise ConnectionError("the sandbox is gone")
    os.set_inheritable(fds[0], False)
    return fds[0]


def _in_a_child(work: Callable[[], None]) -> bool:
    """Do the work in a child, and say whether it succeeded. The seat has threads, so it cannot `setns`."""

    def work_and_exit() -> None:
        work()
        os._exit(0)

    try:
        return subprocess.call(["never run"], preexec_fn=work_and_exit) == 0
    except subprocess.SubprocessError:
        return False


def _check_inside(program: str, env: Mapping[str, str], cwd: str) -> None:
    try:
        os.chdir(cwd)
    except OSError:
        raise UsageError(f"cwd={cwd!r} is not a directory in the sandbox. {_HOW_TO_SHARE}") from None
    if not shutil.which(program, path=env.get("PATH", os.defpath)):
        raise MissingProgram(
            f"{program!r} is not a program in the sandbox, which starts in {cwd}. Install it, or correct the "
            f"command. Is it outside the system's folders? {_HOW_TO_SHARE}"
        )
