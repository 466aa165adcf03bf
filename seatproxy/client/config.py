"""What to launch, and how."""

import dataclasses
import enum
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from xwayland.display import NUMBERS

from ..errors import UsageError

MAX_SIDE = 8192
MAX_SCALE = 4

Command = Sequence[str | os.PathLike[str]]
Environment = Mapping[str, str | None]
Display = Literal["auto", "desktop", "headless"]
Delivery = Literal["auto", "semantic", "seat"]
Bus = Literal["private", "desktop"]


class Transport(enum.StrEnum):
    """How an app reaches the seat. AUTO is only ever asked for, and ATTACHED, for no seat, only reported."""

    AUTO = "auto"
    WAYLAND = "wayland"
    XWAYLAND = "xwayland"
    ATTACHED = "attached"


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """What a sandboxed app is given, beside the read-only system and its own home, /tmp and seat."""

    network: bool = False
    """This machine's network, with the ports that listen on its loopback."""
    read_only: Sequence[str | os.PathLike[str]] = ()
    """Folders or files, each seen at the path that it has outside."""
    writable: Sequence[str | os.PathLike[str]] = ()
    home_at: str | None = None
    """The path by which the app knows its home, such as "/home/user". By default, the one outside."""

    def __post_init__(self) -> None:
        if not isinstance(self.network, bool):
            raise UsageError(f"network must be True or False, not {self.network!r}.")
        if not (self.home_at is None or re.fullmatch(r"/home/[\w-]+", str(self.home_at))):
            raise UsageError(f"home_at must be a path like '/home/user', not {self.home_at!r}.")
        for name, paths in (("read_only", self.read_only), ("writable", self.writable)):
            is_list = isinstance(paths, Sequence) and not isinstance(paths, str)
            if not (is_list and all(_is_word(path) and os.fspath(path) for path in paths)):
                raise UsageError(f"{name} must be a list of paths, not {paths!r}.")
            if (expanded := [_expand_tilde(path) for path in paths]) != list(paths):
                object.__setattr__(self, name, expanded)


@dataclass(frozen=True, kw_only=True)
class SeatConfig:
    env: Environment | None = None
    """Changes to the inherited environment. None removes a variable."""
    home: str | os.PathLike[str] | None = None
    """By default the app has your HOME, but settings and profiles of its own, which are kept.

    "yours" gives it your settings and profiles too. A folder becomes its HOME, and holds its settings.
    "temporary" is such a folder that goes with the seat.
    """
    window: str | None = None
    """Text in the title of the window to wait for, in place of the first that is no splash screen."""
    transport: Transport | str = "auto"
    display: Display = "auto"
    """"auto" is the desktop in WAYLAND_DISPLAY or, without one, a private headless sway.

    "desktop" is never headless: on an X11 desktop, that sway is a window.
    """
    size: tuple[int, int] | None = None
    """Of a new window, in logical pixels, wherever the compositor leaves that to the app."""
    screen: tuple[int, int] | None = None
    """Make every frame a headless screen of this size, with all the app's windows on it."""
    scale: float | None = None
    """Run headless on a screen with this many pixels for each logical one."""
    dark: bool = False
    """Ask the app for its dark look."""
    keyring: bool = False
    """Give the app a keyring of its own, which lasts as long as its settings. It is never yours."""
    open_links: bool = False
    """Open links and mail in an app on the seat. By default they are only recorded, in `opened_urls`."""
    timeout: float = 30
    """Seconds to wait for the first window, and later for any answer from the app."""
    bus: Bus = "private"
    debug: bool = False
    """Print the decoded Wayland traffic to stderr, as SEATPROXY_DEBUG=1 also does."""
    trace: str | os.PathLike[str] | None = None
    """Record the run in a new, private folder under this one."""
    delivery: Delivery = "auto"
    """How locators reach their widgets, unless a call says otherwise."""
    cwd: str | os.PathLike[str] | None = None
    sandbox: bool | Sandbox = False
    """Confine the app with bubblewrap. `home` is then "temporary" unless given, and is the default `cwd`."""

    def __post_init__(self) -> None:
        _check_choice("transport", self.transport, ["auto", "wayland", "xwayland"])
        _check_choice("display", self.display, ["auto", "desktop", "headless"])
        _check_choice("bus", self.bus, ["private", "desktop"])
        _check_choice("delivery", self.delivery, ["auto", "semantic", "seat"])
        check_timeout(self.timeout)
        if self.trace is not None and not (_is_word(self.trace) and os.fspath(self.trace)):
            raise UsageError(f"trace must be the path of a folder, not {self.trace!r}.")
        if self.home is not None and not (_is_word(self.home) and os.fspath(self.home)):
            raise UsageError(f"home must be 'yours', 'temporary' or the path of a folder, not {self.home!r}.")
        if self.window is not None and not isinstance(self.window, str):
            raise UsageError(f"window must be text from a window's title, not {self.window!r}.")
        check_size("size", self.size)
        check_size("screen", self.screen)
        if not (self.scale is None or (type(self.scale) in (int, float) and 1 <= self.scale <= MAX_SCALE)):
            raise UsageError(f"scale must be a number from 1 to {MAX_SCALE}, not {self.scale!r}.")
        if self.screen and self.scale not in (None, 1):
            raise UsageError("A screen's frames always have a scale of 1. Leave out screen or scale.")
        if self.display == "desktop" and (self.screen or self.scale):
            raise UsageError(
                "A seat with a screen or a scale is headless. Leave out display, and use watch()."
            )
        for name in ("dark", "keyring", "open_links"):
            if not isinstance(getattr(self, name), bool):
                raise UsageError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        if self.keyring and self.bus == "desktop":
            raise UsageError("The desktop's bus has your own keyring. Leave out bus or keyring.")
        for name, value in (self.env or {}).items():
            if not (_is_word(name) and name and "=" not in name and (value is None or _is_word(value))):
                raise UsageError(
                    f"env[{name!r}] cannot be set: a name and its value are strings without NUL."
                )
        object.__setattr__(self, "home", self.home and _expand_tilde(self.home))
        object.__setattr__(self, "trace", self.trace and _expand_tilde(self.trace))
        if self.cwd is not None and not _is_word(self.cwd):
            raise UsageError(f"cwd must be a path, not {self.cwd!r}.")
        if not isinstance(self.sandbox, bool | Sandbox):
            raise UsageError(f"sandbox must be True, False or a seatproxy.Sandbox, not {self.sandbox!r}.")
        if self.sandbox and self.bus == "desktop":
            raise UsageError("The desktop's bus would lead out of the sandbox. Leave out bus or sandbox.")
        if self.sandbox and self.home == "yours":
            raise UsageError("A sandbox cannot have home='yours'. Share what it needs with a Sandbox.")
        object.__setattr__(self, "cwd", self.cwd and _expand_tilde(self.cwd))


@dataclass(frozen=True)
class LaunchConfig(SeatConfig):
    command: Command
    """The program and its arguments. No shell reads them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        is_list = isinstance(self.command, Sequence) and not isinstance(self.command, str)
        if not (is_list and self.command and all(map(_is_word, self.command))):
            raise UsageError(
                f"The command must be a list of strings, such as ['foot'], not {self.command!r}."
            )


@dataclass(frozen=True, kw_only=True)
class EmptySeatConfig(SeatConfig):
    """A seat that starts with no app."""

    x11_screen: tuple[int, int] | None = None
    """As `screen`, but it is a whole X server's, which X11 tools can read and send input to."""
    x11_numbers: range = NUMBERS
    """Its display gets the first of these that is free."""
    x11_log: str | None = None
    """A file to add the output of that server and its window manager to."""
    own_browser_profiles: bool = False
    """With `home="yours"`, give browsers new profiles all the same."""

    def __post_init__(self) -> None:
        check_size("x11_screen", self.x11_screen)
        if self.x11_screen:
            if self.screen:
                raise UsageError("A seat has one screen. Leave out screen or x11_screen.")
            object.__setattr__(self, "screen", self.x11_screen)
        super().__post_init__()


class LaunchOptions(TypedDict, total=False):
    env: Environment | None
    home: str | os.PathLike[str] | None
    window: str | None
    transport: Transport | str
    display: Display
    size: tuple[int, int] | None
    screen: tuple[int, int] | None
    scale: float | None
    dark: bool
    keyring: bool
    open_links: bool
    timeout: float
    bus: Bus
    debug: bool
    delivery: Delivery
    trace: str | os.PathLike[str] | None
    cwd: str | os.PathLike[str] | None
    sandbox: bool | Sandbox


class SeatOptions(LaunchOptions, total=False):
    x11_screen: tuple[int, int] | None


class _UnknownOption(UsageError, TypeError):
    """An unknown option. It is a TypeError too, as Python raises for an unknown keyword."""


def configure(command: Command | LaunchConfig, options: LaunchOptions) -> LaunchConfig:
    """Make a config from a command, or from another config, with these options on top."""
    _check_names(options, LaunchOptions.__annotations__)
    if isinstance(command, LaunchConfig):
        return dataclasses.replace(command, **options)
    return LaunchConfig(command, **options)


def configure_seat(options: SeatOptions) -> EmptySeatConfig:
    _check_names(options, SeatOptions.__annotations__)
    return EmptySeatConfig(**options)


def _check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            import difflib

            guess = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, known, 1))
            raise _UnknownOption(f"There is no option {name!r}.{guess} The options are {', '.join(known)}.")


def check_timeout(timeout: float) -> float:
    if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise UsageError(f"timeout must be a positive number of seconds, not {timeout!r}.")
    return timeout


def check_size(name: str, size: object) -> None:
    match size:
        case None:
            pass
        case (int(width), int(height)) if 0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE:
            pass
        case _:
            raise UsageError(f"{name} must be (width, height), each 1 to {MAX_SIDE}, not {size!r}.")


def _check_choice(name: str, value: object, choices: list[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} must be one of {choices}, not {value!r}.")


def _expand_tilde(path: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """Read a leading `~` as a shell does. Any other path is returned as it was given."""
    return os.path.expanduser(path) if os.fspath(path).startswith("~") else path


def _is_word(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and "\0" not in os.fspath(value)
