"""Turns a client's capabilities into a launch, as far as the server's command line allows that."""

import configparser
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from ..agents._programs import Programs
from ..client.config import LaunchConfig, LaunchOptions, configure
from ..errors import MissingProgram, UsageError
from ._errors import Failure

Milliseconds = Annotated[float, Meta(ge=0, le=2**53 - 1)]

_ANY_ARGUMENTS = " ..."
# Other variables and options can make an allowed program run another, or reach the person's files.
_HARMLESS_VARIABLES = re.compile(r"LANG|LANGUAGE|LC_[A-Z]+|TZ")
_HARMLESS_OPTIONS = {
    "dark",
    "delivery",
    "display",
    "scale",
    "screen",
    "size",
    "timeout",
    "transport",
    "window",
}
_FIELD_CODE = re.compile(r"%(.)")


class Timeouts(Struct, rename="camel"):
    implicit: Milliseconds = 0
    page_load: Milliseconds = 300_000
    script: Milliseconds | None = 30_000


class Capabilities(Struct, rename="camel"):
    """Those that mean something here, without Appium's prefix."""

    app: str | None = None
    app_arguments: list[str] | str = []
    app_working_dir: str | None = None
    environ: dict[str, str] = {}
    new_command_timeout: Annotated[float, Meta(ge=0, le=1e9)] = 600
    platform_name: str = "linux"
    timeouts: Timeouts = field(default_factory=Timeouts)
    options: dict[str, Any] = field(default_factory=dict, name="seatproxy:options")


class _Choices(Struct, rename="camel"):
    always_match: dict[str, Any] = {}
    first_match: Annotated[list[dict[str, Any]], Meta(min_length=1)] = field(default_factory=lambda: [{}])


class NewSession(Struct):
    capabilities: _Choices

    def matching(self) -> Capabilities:
        """Return the first of the client's choices that a seat can be."""
        always, choices = self.capabilities.always_match, []
        for first in self.capabilities.first_match:
            if both := always.keys() & first.keys():
                raise UsageError(f"{min(both)} is in both alwaysMatch and firstMatch.")
            given = {k.removeprefix("appium:"): v for k, v in (always | first).items() if v is not None}
            nested = msgspec.convert(given.pop("options", {}), dict[str, Any])  # appium:options
            choices.append(msgspec.convert(given | nested, Capabilities))
        for choice in choices:
            if choice.app and choice.platform_name.lower() in ("linux", "any"):
                return choice
        raise Failure(
            "session not created",
            "Set appium:app to a command or the id of a .desktop file, and any platformName to linux.",
        )


class Permissions:
    """What a session may launch."""

    def __init__(self, programs: Sequence[str], allow_any: bool, options: LaunchOptions) -> None:
        lines = {name: _command_line(name.removesuffix(_ANY_ARGUMENTS)) for name in programs}
        self._programs = Programs(list(lines.values()), allow_any)
        self._with_any_arguments = [
            self._programs.command(line) for name, line in lines.items() if name.endswith(_ANY_ARGUMENTS)
        ]
        self._allow_any = allow_any
        self._options = options

    def launch_for(self, wanted: Capabilities) -> LaunchConfig:
        extra = wanted.app_arguments
        line = " ".join(
            [_command_line(wanted.app or ""), extra if isinstance(extra, str) else shlex.join(extra)]
        )
        command = Programs([], allow_any=True).command(line)
        options: Any = wanted.options | ({"cwd": wanted.app_working_dir} if wanted.app_working_dir else {})
        if not self._allow_any:
            self._check_command(command)
            self._check_options(options, wanted.environ)
        if self._options.get("sandbox") and "sandbox" in options:
            raise UsageError("The server's command line has set the sandbox, and a session cannot change it.")
        sizes = {name: tuple(value) for name, value in options.items() if isinstance(value, list)}
        env = {"env": wanted.environ} if wanted.environ else {}
        return configure(command, self._options | options | sizes | env)

    def _check_command(self, command: list[str]) -> None:
        named = list(self._programs.named.values())
        if command in named or any(command[: len(start)] == start for start in self._with_any_arguments):
            return
        raise UsageError(
            f"{shlex.join(command)!r:.300} may not be launched, only {list(self._programs.named)}. "
            f"Add it to the server's command line, where 'PROGRAM{_ANY_ARGUMENTS}' allows any arguments."
        )

    def _check_options(self, options: dict[str, Any], environment: dict[str, str]) -> None:
        stricter = [("home", "temporary"), ("sandbox", True)]
        refused = [k for k, v in options.items() if k not in _HARMLESS_OPTIONS and (k, v) not in stricter]
        refused += [k for k, v in environment.items() if not _HARMLESS_VARIABLES.fullmatch(k) or v[:1] == "/"]
        if refused:
            raise UsageError(
                f"A session may set {refused[0]!r:.80} only if the server was started with --allow-any. "
                f"It may always set the locale, TZ and the options {', '.join(sorted(_HARMLESS_OPTIONS))}."
            )


def _command_line(app: str) -> str:
    """Return the app as it is or, for the id of a .desktop file, the line that the file runs."""
    if not re.fullmatch(r"[^\s/]+\.desktop", app):
        return app
    home = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    folders = [home, *(os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")]
    for menu in (Path(folder, "applications") for folder in folders):
        for file in menu.rglob("*.desktop"):
            if "-".join(file.relative_to(menu).parts) == app:
                return _exec_line(file)
    raise MissingProgram(f"There is no {app!r} in any applications folder. Install it, or give a command.")


def _exec_line(file: Path) -> str:
    parser = configparser.RawConfigParser(strict=False, delimiters="=")
    try:
        parser.read(file, encoding="utf-8-sig")
        entry = parser["Desktop Entry"]
        words = shlex.split(entry["Exec"].replace("\\\\", "\\"))
    except (configparser.Error, KeyError, ValueError) as error:
        raise UsageError(f"{file} has no Exec line that can be read: {error}") from None
    fields = {"%": "%", "c": entry.get("Name", ""), "k": str(file)}  # the others stand for files, or an icon
    expanded = {word: _FIELD_CODE.sub(lambda code: fields.get(code[1], ""), word) for word in words}
    return shlex.join(expanded[word] for word in words if expanded[word] or not word)
