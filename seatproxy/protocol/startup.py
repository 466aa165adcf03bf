"""What the harness tells a new seat process, on its stdin, and what it hears back, on its stdout.

The two are one socket. The seat first says its pid, and gets a byte with three files: the lock of its
directory, its working directory and its stderr. Then come the harness's environment with the plan, and
the outcome. Each is one line of JSON, which carries undecodable file names and variables unharmed.

A seat that is held stops short of its app, and says so in an outcome. After one more byte it goes on.
"""

from typing import Any, NamedTuple, TypedDict

from .. import errors


class SandboxPlan(TypedDict):
    network: bool
    read_only: list[str]  # absolute paths
    writable: list[str]
    home_at: str | None


class XScreenPlan(TypedDict):
    numbers: tuple[int, int]  # the display gets the first that is free in this range, whose end is left out
    log: str | None  # a file to add the output of the X server and its window manager to


class Plan(NamedTuple):
    owner: int  # the harness's pid
    directory: str
    command: list[str] | None  # None when the harness starts the app itself
    env: dict[str, str | None]
    cwd: str | None
    home: str | None  # "yours", "temporary" or an absolute path
    window: str | None
    transport: str
    display: str
    size: tuple[int, int] | None
    screen: tuple[int, int] | None
    timeout: float
    bus: str
    debug: bool
    delivery: str
    sandbox: SandboxPlan | None
    scale: float | None = None
    dark: bool = False
    keyring: bool = False
    open_links: bool = False
    x11: XScreenPlan | None = None  # with it, `screen` is a rootful X server's
    own_browser_profiles: bool = False  # with home="yours"
    attaches: bool = False  # there is no seat, and the server reaches an app of the desktop's
    held: bool = False
    folder: str | None = None  # for the seat to make, and to remove when it ends


def dump_error(error: errors.Error) -> dict[str, Any]:
    message = str(error).encode(errors="backslashreplace").decode()
    return {"kind": type(error).__name__, "message": message, "details": vars(error)}


def load_error(dumped: dict[str, Any]) -> errors.Error:
    error: errors.Error = getattr(errors, dumped["kind"])(dumped["message"])
    vars(error).update(dumped["details"])
    return error
