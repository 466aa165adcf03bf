"""Matches the words and patterns of a locator, with a limit on time.

Python's `re` cannot be interrupted, and keeps the interpreter's lock. A pattern that backtracks for ever
would freeze the whole seat, so the `regex` package runs them.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import UsageError
from ...protocol.locators import Words

_MOST_SECONDS = 1
_FLAGS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


class Match(NamedTuple):
    start: int
    text: str


def composed(text: str) -> str:
    """Return the text with each accent joined to its letter. Text that looks the same then is the same."""
    return unicodedata.normalize("NFC", text)


def equal(wanted: Words, text: str) -> bool:
    """Return whether the text is that string, or has a match for that pattern."""
    return composed(wanted.source) == composed(text) if wanted.flags is None else found_in(wanted, text)


def found_in(wanted: Words, text: str) -> bool:
    source, text = composed(wanted.source), composed(text)
    return source in text if wanted.flags is None else any(matches(source, wanted.flags, text))


def matches(pattern: str, flags: int, text: str) -> Iterator[Match]:
    import regex  # only now, as most locators have no pattern

    letters = "".join(letter for flag, letter in _FLAGS.items() if flags & flag)
    source = f"(?{letters}){pattern}" if letters else pattern
    try:
        for found in regex.finditer(source, text, concurrent=True, timeout=_MOST_SECONDS):
            yield Match(found.start(), found.group())
    except TimeoutError:
        raise UsageError(
            f"The pattern {pattern!r:.200} took over {_MOST_SECONDS} s on {len(text):,} characters. "
            "It backtracks too much: simplify it."
        ) from None
