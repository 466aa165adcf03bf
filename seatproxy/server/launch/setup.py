"""Sets a seat up: its sockets, compositor and bus, then the app. Imports little, to start the app early."""

import errno
import os
import shutil
import socket
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from seatproxy.errors import CompositorError, Error, MissingProgram, UsageError
from seatproxy.linux import directory, packages, processes, shortages, xkb
from seatproxy.protocol.startup import Plan
from xwayland.display import Display

from ..confine import packaged, profiles, sandbox_view
from ..confine.commands import Invocation
from ..confine.package_access import PackageAccess
from ..confine.sandbox import Sandbox
from ..core.children import Children
from ..desktop import bus, keyring, opener
from . import environment, sway
from .home import Home


def no_xwayland() -> str:
    return f"X11 apps need Xwayland, which is not on PATH. Install it ({packages.advice('xwayland')})."


class Setup:
    def __init__(self, plan: Plan, cleanup: ExitStack, hold: Callable[["Setup"], None]) -> None:
        self.plan = plan
        self.refusal: Error | None = None  # of something that the app tried between two calls
        self.devtools_pipe: socket.socket | None = None  # our end, if the app is a browser that asks for one
        self.children = Children(plan.directory, adopts=not plan.command)
        self.wayland_listener = listen(self.path(directory.WAYLAND_SOCKET))
        self.packages = PackageAccess(plan)
        self.control_listener = listen(self.path(directory.CONTROL_SOCKET))
        self.bus_address = (
            bus.private_address(self.path("bus")) if plan.bus == "private" else bus.desktop_address()
        )
        os.mkdir(self.path("run"), 0o700)
        if plan.x11 and plan.transport == "auto":  # where Wayland apps look when no variable tells them
            os.symlink(self.path(directory.WAYLAND_SOCKET), self.path("run/wayland-0"))
        if plan.folder:
            os.mkdir(plan.folder, 0o700)
            os.symlink(plan.folder, self.path(directory.EPISODE_HOME))
        self.x_display = self._reserve_x_display()
        if self.x_display:
            cleanup.callback(self.x_display.release)
        self.home = Home(plan, cleanup)
        self.env = self.environment(plan.transport)
        self.sandbox = Sandbox(plan, self.children, self.home.path, self.env) if plan.sandbox else None
        self.spawn = self.sandbox.spawn if self.sandbox else self.children.spawn
        if plan.keyring:
            keyring.check(self.env)
            profiles.check_new_keyring(self.env)
        if plan.command:
            self.check(plan.command)
        self.host_socket = None if plan.display == "headless" else _desktop_socket()
        is_nested = plan.display == "desktop" and not self.host_socket
        self.is_headless = not (self.host_socket or is_nested)
        if is_nested and not os.environ.get("DISPLAY"):
            raise CompositorError(
                "There is no desktop to show the app on: neither WAYLAND_DISPLAY nor DISPLAY is set."
            )
        self.sway = (
            None
            if self.host_socket
            else sway.start(self.children, self.path(directory.SWAY_HOME), plan, is_nested)
        )
        self.keyring_guard = profiles.KeyringGuard(
            self.env, self.children.is_of_the_app, self.outer_pid, self.fail_the_next_action, plan.keyring
        )
        self.bus = (
            bus.start(
                self.spawn,
                self.path("bus"),
                self.env,
                plan.timeout,
                self.packages.bus_address_for,
                bool(plan.x11),
            )
            if plan.bus == "private"
            else None
        )
        try:
            self.desktop_socket = (
                bus.claim_desktop_names(self.bus_address, plan.timeout) if self.bus else None
            )
            if plan.keyring:
                keyring.start(self.spawn, self.env, self.bus_address, plan.timeout)
            xkb.library()  # to refuse now, while the owner can still be told why
            if plan.held:
                hold(self)
            self.app = self.start(plan.command, self.env) if plan.command else None
        except BaseException:
            if self.sway:
                self.sway.kill()  # if it is still starting, it would miss SIGTERM
            raise

    def path(self, name: str) -> str:
        return os.path.join(self.plan.directory, name)

    def environment(self, transport: str) -> dict[str, str]:
        addresses = {
            processes.MARKER: self.plan.directory,
            "XDG_RUNTIME_DIR": self.path("run"),
            "DBUS_SESSION_BUS_ADDRESS": self.bus_address,
        }
        # An X11 tool may take that variable to mean that it cannot use X11: libatspi then crashes.
        if transport != "xwayland" and not (self.plan.x11 and transport == "auto"):
            addresses["WAYLAND_DISPLAY"] = environment.wayland_display(
                self.path(directory.WAYLAND_SOCKET), self.path("run")
            )
        if self.x_display:
            addresses |= {"DISPLAY": self.x_display.name, "XAUTHORITY": str(self.x_display.authority)}
        hints = environment.X11_HINTS if transport == "xwayland" else environment.WAYLAND_HINTS
        if transport == "auto" and self.x_display:
            hints = environment.EITHER_HINTS
        if self.plan.x11:
            hints = environment.EITHER_HINTS if transport == "wayland" else environment.X11_HINTS
            hints = hints | environment.X11_SCREEN_HINTS
        inherited = sandbox_view.inherited() if self.plan.sandbox else None
        env = environment.build(hints, self.home.changes, addresses, inherited, self.home.java_prefs())
        if self.plan.bus == "private":
            folder = opener.IN_A_SANDBOX if self.plan.sandbox else opener.FOLDER
            env |= opener.variables(env, folder, self.bus_address, self.plan.open_links)
        return env

    def outer_pid(self, pid: int) -> int:
        """Translate a pid that the app or Xwayland gave into one of our own namespace."""
        return self.sandbox.outer_pid(pid) if self.sandbox else pid

    def check(self, command: list[str], env: dict[str, str] | None = None, cwd: str | None = None) -> None:
        """Raise if the command cannot be run, or if running it would harm the person's own instance."""
        if sandbox := self.sandbox:  # it finds the program itself, and the pids in its locks are not ours
            packaged.check_not_sandboxed(Invocation(command, self.env, sandbox.cwd))
            sandbox.check_arguments(command[1:])
            return profiles.check(
                Invocation(command, self.env, sandbox.cwd),
                lambda pid: self.children.is_of_the_app(pid) or not sandbox.is_shared_with(pid),
                self.plan.keyring,
            )
        env, cwd = env or self.env, cwd or self.plan.cwd
        _check_command(command, env, cwd)
        run = self.home.for_command(Invocation(command, env, cwd or "."))
        on_the_seat = self.children.is_of_the_app
        packaged.check(run, on_the_seat, self.bus_address if self.plan.bus == "private" else None)
        profiles.check(run, on_the_seat, self.plan.keyring)

    def start(
        self, command: list[str], env: dict[str, str], cwd: str | None = None, **stdio: Any
    ) -> subprocess.Popen[bytes]:
        cwd = cwd or self.plan.cwd
        env = self.packages.prepare(self.home.for_command(Invocation(command, env, cwd or ".")))
        try:
            if "--remote-debugging-pipe" in command and command == self.plan.command:
                return self._start_with_devtools_pipe(command, env)
            return self.spawn(command, env, helper=False, cwd=cwd, **stdio)
        except OSError as error:
            if error.errno == errno.EMFILE:
                raise Error(f"{command[0]!r} could not be run: {error}.{shortages.of_files(error)}") from None
            raise MissingProgram(
                f"{command[0]!r} could not be run: {error.strerror}. If it is a script, check its #! line."
            ) from None

    def fail_the_next_action(self, error: Error) -> None:
        self.refusal = error

    def take_refusal(self) -> Error | None:
        refusal, self.refusal = self.refusal, None
        return refusal

    def raise_refusal(self) -> None:
        if refusal := self.take_refusal():
            raise refusal

    def _start_with_devtools_pipe(self, command: list[str], env: dict[str, str]) -> subprocess.Popen[bytes]:
        """Start Chromium with a socket as its descriptors 3 and 4, which Popen alone cannot place."""
        if self.sandbox:
            self.sandbox.check_files(command[:1])
        shell = ["/bin/sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh"]
        self.devtools_pipe, theirs = socket.socketpair()
        with theirs:
            return self.spawn([*shell, *command], env, helper=False, cwd=self.plan.cwd, stdin=theirs)

    def _reserve_x_display(self) -> Display | None:
        """Make the sockets of an X display. Xwayland itself starts only once it is needed."""
        plan = self.plan
        if (plan.x11 or plan.transport == "xwayland") and not shutil.which("Xwayland"):
            raise MissingProgram(no_xwayland())
        if (plan.transport == "wayland" and not plan.x11) or not shutil.which("Xwayland"):
            return None
        display = Display.reserve(Path(plan.directory), range(*plan.x11["numbers"]) if plan.x11 else None)
        return display.only_at(self.path(sandbox_view.X_SOCKET)) if self.plan.sandbox else display


def listen(path: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o600)
    listener.listen(128)
    listener.setblocking(False)
    return listener


def _check_command(command: list[str], env: dict[str, str], cwd: str | None) -> None:
    if cwd is not None and not os.path.isdir(cwd):
        raise UsageError(f"cwd={cwd!r} is not a directory.")
    program = os.path.join(cwd or "", command[0]) if "/" in command[0] else command[0]
    if not shutil.which(program, path=env.get("PATH", os.defpath)):
        where = "is not an executable file" if "/" in program else "is not on PATH"
        hint = " Give each argument on its own, not in one string." if " " in command[0] else ""
        raise MissingProgram(f"{program!r} {where}. Install it, or correct the command.{hint}")


def _desktop_socket() -> str | None:
    name = os.environ.get("WAYLAND_DISPLAY")
    if not name:
        return None
    path = os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), name)
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            probe.connect(path)
    except BlockingIOError:  # it is there, with other callers waiting
        pass
    except OSError as error:
        raise CompositorError(
            f"WAYLAND_DISPLAY={name} names no running compositor ({path}: {error.strerror or error}). "
            "Correct or unset it, or pass display='headless'."
        ) from None
    return path
