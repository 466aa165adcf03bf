"""The user's agent and tasks: named on the command line, and loaded in each process that plays episodes."""

import contextlib
import hashlib
import importlib
import importlib.util
import linecache
import os
import sys
import tokenize
import traceback
import types
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..errors import UsageError


@dataclass(frozen=True)
class Code:
    """A name in the user's module or file. A file's text is kept, so another machine needs no copy."""

    place: str  # the module's name, or the file's path from where the command was given
    attribute: str
    folder: str  # where its own imports are looked for
    path: str | None = None
    text: str | None = None

    @classmethod
    def named(cls, name: str, default_attribute: str) -> Self:
        """Parse "file.py", "package.module", or either with ":attribute"."""
        where, _, attribute = name.rpartition(":")
        if not (where and attribute.isidentifier()):
            where, attribute = name, default_attribute
        if not where.endswith(".py"):
            return cls(where, attribute, os.getcwd())
        path = Path(where).absolute()
        try:
            with tokenize.open(path) as file:
                return cls(os.path.relpath(path), attribute, str(path.parent), str(path), file.read())
        except (OSError, SyntaxError, UnicodeError) as error:
            raise UsageError(f"{where} cannot be read: {error}") from None

    def __str__(self) -> str:
        return f"{self.place}:{self.attribute}"

    def digest(self) -> str | None:
        """Return the SHA-256 of the file's text, or None for a module whose source is not on this machine."""
        text = self.text
        if text is None:
            self._allow_imports()
            with contextlib.suppress(Exception):  # loading it will say what is wrong
                spec: Any = importlib.util.find_spec(self.place)
                text = spec.loader.get_source(spec.name)
        return None if text is None else hashlib.sha256(text.encode()).hexdigest()

    def load(self) -> object:
        self._allow_imports()
        try:
            module = self._run_file(self.path) if self.path else importlib.import_module(self.place)
        except (Exception, SystemExit) as error:
            raise UsageError(f"{self} could not be loaded:\n{format_error(error)}") from None
        if not hasattr(module, self.attribute):
            raise UsageError(f"{self} is not defined. Define it, or give another name after the colon.")
        return getattr(module, self.attribute)

    def _allow_imports(self) -> None:
        if self.folder not in sys.path:
            sys.path.append(self.folder)  # last, or a random.py there would break us and the seat

    def _run_file(self, path: str) -> types.ModuleType:
        """Run the file as a module whose name hides no library. One with both agent and tasks runs once."""
        name, text = f"_evaluated_{Path(path).stem}", self.text or ""
        if getattr(sys.modules.get(name), "__file__", None) != path:
            module = sys.modules[name] = types.ModuleType(name)
            module.__file__ = path
            linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path
            exec(compile(text, path, "exec"), vars(module))
        return sys.modules[name]


def format_error(error: BaseException) -> str:
    """Return the traceback from the user's first frame on."""
    frames, ours = (
        error.__traceback__,
        (os.path.dirname(os.path.dirname(__file__)), "<frozen ", *importlib.__path__),
    )
    while frames and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
