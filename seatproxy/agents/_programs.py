"""Decides which programs a model or a WebDriver session may launch.

It chooses among whole command lines. Arguments, the environment and the working directory are never
its to set, since each of them can make an allowed program run another.
"""

import os
import shlex
import shutil
from collections.abc import Sequence

from ..errors import MissingProgram, UsageError


class Programs:
    def __init__(self, lines: Sequence[str], allow_any: bool, titles: Sequence[str] = ()) -> None:
        if isinstance(titles, str) or not all(title.strip() for title in titles):
            raise UsageError(f"attach must be a list of texts from windows' titles, not {titles!r}.")
        self.titles = list(titles)
        """Of the open windows that may be attached. `allow_any` adds none."""
        if isinstance(lines, str):
            raise UsageError(f"programs must be a list of command lines, such as [{lines!r}].")
        self.named = {line: _resolve(line) for line in lines}
        self.allow_any = allow_any

    def command(self, line: str) -> list[str]:
        if line in self.named:
            return self.named[line]
        if self.allow_any:
            return _resolve(line)
        raise UsageError(
            f"{line!r} may not be launched. Give one of {list(self.named)} exactly, or ask the user to add "
            "it to the server's command line."
        )


def _resolve(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise UsageError(f"{line!r} is not a command line: {error}. Quote it as for a shell.") from None
    if not words or "\0" in line:
        raise UsageError(f"{line!r} is not a command line. Give a program, then any arguments.")
    if not (path := shutil.which(words[0])):
        raise MissingProgram(
            f"{words[0]!r} is neither on PATH nor an executable file. Install it, or correct the name. "
            "A path with spaces needs quotes of its own."
        )
    return [os.path.abspath(path), *words[1:]]
