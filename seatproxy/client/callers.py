"""Finds the lines of the caller's program that made a call.

The seat decides how much of their text a trace keeps.
"""

import contextvars
import functools
import itertools
import linecache
import os
import sys
from types import CodeType, FrameType, TracebackType

from ..trace.records import Call

Place = tuple[CodeType, int]  # and the offset of its instruction

awaited_from: contextvars.ContextVar[list[Place] | None] = contextvars.ContextVar("awaited", default=None)
"""The stack that awaited the present call. It runs in a thread, whose own stack does not lead there."""

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_MOST_CALLS = 6
_LONGEST_TEXT = 2000
_MOST_KNOWN = 4096

_known: dict[tuple[int, int], tuple[CodeType, Call]] = {}  # the code is held so that its id stays its own


def here() -> list[Call]:
    """Return the caller's lines that led to the present call."""
    places = awaited_from.get()
    return [_call(*place) for place in (stack() if places is None else places)]


def of(error: BaseException) -> list[Call]:
    """Return the caller's lines at which an error was raised, or else the present ones."""
    places: list[Place] = []
    entry: TracebackType | None = error.__traceback__
    while entry:
        if _owner(entry.tb_frame.f_code.co_filename) == "caller":
            places.insert(0, (entry.tb_frame.f_code, entry.tb_lasti))
        entry = entry.tb_next
    return [_call(*place) for place in places[:_MOST_CALLS]] or here()


def stack() -> list[Place]:
    """Return the caller's places on the stack, innermost first, up to the first library such as pytest."""
    places: list[Place] = []
    frame: FrameType | None = sys._getframe()  # noqa: SLF001
    while frame and len(places) < _MOST_CALLS and (owner := _owner(frame.f_code.co_filename)) != "library":
        if owner == "caller":
            places.append((frame.f_code, frame.f_lasti))
        frame = frame.f_back
    return places


@functools.lru_cache(1024)
def _owner(file: str) -> str:
    if file.startswith(_PACKAGE):
        return "us"
    if "site-packages" in file or "dist-packages" in file:
        return "library"
    return "python" if file.startswith((_STANDARD_LIBRARY, "<frozen")) else "caller"


def _call(code: CodeType, offset: int) -> Call:
    """Read a place's source, through a cache. Its key is the code's id, since hashing code is slow."""
    if not (known := _known.get(key := (id(code), offset))):
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        known = _known[key] = code, _read(code, offset)
    return known[1]


def _read(code: CodeType, offset: int) -> Call:
    file = code.co_filename
    first, last, column, _ = next(itertools.islice(code.co_positions(), max(0, offset) // 2, None))
    first = first or code.co_firstlineno
    lines = linecache.getlines(file)[first - 1 : last or first]
    if lines and any(quote in lines[0].encode()[: column or 0] for quote in (b'"""', b"'''")):
        lines[0] = lines[0].encode()[column:].decode(errors="replace")  # what came before may be a string
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())] if lines else ""
    text = "".join(line.removeprefix(indent) for line in lines).rstrip()[:_LONGEST_TEXT]
    return Call(file.encode(errors="backslashreplace").decode(), first, code.co_qualname, text)
