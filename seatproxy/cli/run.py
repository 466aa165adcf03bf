"""`seatproxy run`: any command on a headless seat with an X11 screen, in the place of xvfb-run."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..errors import Error, MissingProgram, SeatClosed
from .common import complain, seconds_option
from .launch_options import keyring_option, open_links_option, sandbox_options

if TYPE_CHECKING:
    from ..client.config import Sandbox

F = TypeVar("F", bound=Callable[..., None])

_SCREEN = 1280, 1024  # as Debian's xvfb-run has it
_MOST_DISPLAYS = 65536
# Arguments of Xvfb that ask for what the screen has anyway.
_ALREADY_SO = re.compile(
    r"(-noreset|-br|-dpi 96|-nolisten tcp|\+extension (?i:GLX|RANDR|RENDER|XTEST|COMPOSITE)) "
)


def _read_server_args(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    """Return the size of the screen that Xvfb's arguments ask for."""
    size, rest = _SCREEN, "".join(f"{word} " for word in text.split())
    while rest:
        if found := re.match(r"-screen 0 (\d{1,9})x(\d{1,9})(x24(\+32)?)? ", rest):
            size = int(found[1]), int(found[2])
        elif not (found := _ALREADY_SO.match(rest)):
            refused = re.split(r" (?=[-+]|$)", rest)[0]
            raise click.BadParameter(
                f"{refused!r} is not supported. There is one screen, of depth 24, for this user alone. "
                "Give its size like -screen 0 1280x800x24."
            )
        rest = rest[found.end() :]
    return size


def _refused(*names: str, reason: str, is_flag: bool = False) -> Callable[[F], F]:
    """Return an option of xvfb-run's that is refused."""

    def refuse(_context: click.Context, _option: click.Parameter, value: object) -> None:
        if value not in (None, False):
            raise click.UsageError(
                f"xvfb-run's {' or '.join(names)} is not supported: {reason}. Leave it out."
            )

    return click.option(*names, is_flag=is_flag, hidden=True, expose_value=False, callback=refuse)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "-s",
    "--server-args",
    "screen",
    default="",
    metavar="'-screen 0 WxHx24'",
    callback=_read_server_args,
    help="The size of the screen.  [default: 1280x1024]",
)
@click.option(
    "-n",
    "--server-num",
    type=click.IntRange(0, _MOST_DISPLAYS - 1),
    metavar="N",
    help="The number of the X display.  [default: a free one]",
)
@click.option("-a", "-d", "--auto-servernum", is_flag=True, help="If -n is taken, use the next free number.")
@click.option("-e", "--error-file", metavar="FILE", help="Add the X server's messages to this file.")
@click.option("-f", "--auth-file", metavar="FILE", help="Keep the display's cookie in this file meanwhile.")
@_refused("-l", "--listen-tcp", is_flag=True, reason="the display is for this machine alone")
@_refused("-p", "--xauth-protocol", reason="the cookie is always MIT-MAGIC-COOKIE-1")
@_refused("-w", "--wait", reason="the command starts as soon as the screen is up")
@click.option("--name", metavar="NAME", help="What other commands call the seat.  [default: run-PID]")
@click.option(
    "--wayland", is_flag=True, help="Tell toolkits to prefer Wayland, where X11 tools cannot see them."
)
@click.option(
    "--home",
    metavar="DIR",
    help="Another HOME, 'temporary' or 'yours'.  [default: yours, but for browsers' profiles]",
)
@click.option("--dark", is_flag=True, help="Ask apps for their dark look.")
@keyring_option
@open_links_option
@click.option("--trace", metavar="DIR", help="Record the run in a new folder under DIR.")
@click.option("--video", metavar="FILE", help="Film the screen as WebM. Needs the av extra.")
@seconds_option(
    "--timeout", default=30, help="How long the screen, or an app on it, may take.  [default: 30]"
)
@sandbox_options
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND [ARGUMENT]...")
def run(
    command: tuple[str, ...],
    server_num: int | None,
    auto_servernum: bool,
    error_file: str | None,
    auth_file: str | None,
    name: str | None,
    wayland: bool,
    video: str | None,
    screen: tuple[int, int],
    home: str | None,
    sandbox: Sandbox | bool,
    **options: Any,
) -> None:
    """Run a command on a headless screen, as xvfb-run does.

    The screen has X11, Wayland, a window manager and a session bus. The command gets this one's stdio and
    signals, and its exit status is passed on. Whatever it leaves running is ended.
    """
    from ..client import named
    from ..client.app import App
    from ..client.config import EmptySeatConfig
    from ..client.launch import starting
    from ..client.process import SeatProcess
    from ..protocol.commands import RaiseRefusal
    from ..protocol.requests import WaitForApp
    from . import foreground

    foreground.fill_closed_stdio()
    if sandbox and auth_file:
        raise click.UsageError("Nothing outside a sandbox can reach its display. Leave out -f or --sandbox.")
    if server_num is not None:
        options["x11_numbers"] = range(server_num, _MOST_DISPLAYS if auto_servernum else server_num + 1)
    with contextlib.ExitStack() as ending:
        config = EmptySeatConfig(
            x11_screen=screen,
            x11_log=error_file and _shared_path(error_file, ending),
            transport="wayland" if wayland else "auto",
            home=home or (None if sandbox else "yours"),
            own_browser_profiles=not home,
            cwd=_shared_working_folder(sandbox),
            sandbox=sandbox,
            **options,
        )
        ending.enter_context(foreground.adopting())
        seat = SeatProcess(config, name or f"run-{os.getpid()}")
        with starting(seat, config) as client:
            app = App(client, client.call(WaitForApp(needs_window=False)))
            trace = str(client.trace) if client.trace else None
            named.announce(seat.path, named.Record(list(command), os.getpid(), "xwayland", trace, seat.pid))
        ending.callback(client.stop)
        env = seat.env | (ending.enter_context(_cookie_in(auth_file, seat.env)) if auth_file else {})
        if video:
            ending.enter_context(app.record_video(video))
        foreground.exit_if_signalled()
        status = (
            foreground.run_in_sandbox(client, command) if sandbox else foreground.run(client, command, env)
        )
        try:
            client.call(RaiseRefusal())
        except SeatClosed:  # by `seatproxy stop`
            pass
        except Error as refusal:
            complain(str(refusal))
        if status:
            client.blame(
                "run", {"command": command}, Error(f"{shlex.quote(command[0])} ended with status {status}.")
            )
    if client.trace:
        complain(f"The trace is in {client.trace}")
    sys.exit(status)


def _shared_path(path: str, closing: contextlib.ExitStack) -> str:
    """Open a file to add to. Return a path for it that holds in another process, as /dev/stdout does not."""
    file = closing.enter_context(open(path, "ab"))  # noqa: SIM115
    return f"/proc/{os.getpid()}/fd/{file.fileno()}"


def _shared_working_folder(sandbox: Sandbox | bool) -> str | None:
    """Return the working folder if a sandbox is given it. Otherwise its command starts in its home."""
    shared = () if isinstance(sandbox, bool) else (*sandbox.read_only, *sandbox.writable)
    here = os.getcwd() if shared else ""
    return next(
        (here for path in map(os.path.abspath, shared) if os.path.commonpath([here, path]) == path), None
    )


@contextlib.contextmanager
def _cookie_in(path: str, env: dict[str, str]) -> Iterator[dict[str, str]]:
    """Keep the display's cookie in a file, beside any others. Yield the variable that names the file."""
    import subprocess

    def xauth(*words: str) -> None:
        try:
            done = subprocess.run(["xauth", "-q", "-f", path, *words], capture_output=True, text=True)
        except FileNotFoundError:
            raise MissingProgram("-f needs xauth, which is not on PATH. Install it.") from None
        if done.returncode:
            raise Error(f"The cookie cannot be kept in {path}: {done.stderr.strip()}")

    path = os.path.abspath(path)
    xauth("merge", env["XAUTHORITY"])
    try:
        yield {"XAUTHORITY": path}
    finally:
        xauth("remove", env["DISPLAY"])
