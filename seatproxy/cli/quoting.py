"""Splits lines into words as bash does, without expanding anything.

shlex will not do: it reads $'a\\tb' as a dollar and a backslash, which would then be typed.
"""

import re
from collections.abc import Iterator

from ..errors import UsageError

_PIECE = re.compile(
    r"""
      \$'(?P<escaped>(?:\\.|[^'\\])*)'
    | '(?P<single>[^']*)'
    | "(?P<double>(?:\\.|[^"\\])*)"
    | \\(?P<one>.)
    | (?P<bare>[^ \t\n'"\\$]+|\$(?!'))
    """,
    re.VERBOSE | re.DOTALL,
)
_BETWEEN = re.compile(r"(?:[ \t]|\\\n)*(?:#.*)?")
_ESCAPES = {"t": "\t", "n": "\n", "\\": "\\", "'": "'", '"': '"'}


def lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the words of each line that has any. A quote may go on over line ends."""
    text = text.replace("\r\n", "\n") + "\n"
    at, start, number = 0, 0, 1
    words: list[str] = []
    while at < len(text):
        at = between.end() if (between := _BETWEEN.match(text, at)) else at
        if text[at : at + 1] in ("\n", ""):
            if words:
                yield number, words
            number += text.count("\n", start, at + 1)
            start = at = at + 1
            words = []
            continue
        pieces = []
        while piece := _PIECE.match(text, at):
            pieces.append(_text_of(piece, number))
            at = piece.end()
        if text[at : at + 1] not in (" ", "\t", "\n", ""):
            raise UsageError(f"Line {number} has a quote that is never closed.")
        words.append("".join(pieces))
    if words:
        yield number, words


def _text_of(piece: re.Match[str], number: int) -> str:
    text = piece[piece.lastgroup or 0]
    if piece.lastgroup == "escaped":
        try:
            return re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES[escape[1]], text)
        except KeyError as error:
            raise UsageError(
                f"Line {number} has the escape \\{error.args[0]}. Only \\t and \\n are known."
            ) from None
    if piece.lastgroup == "double":
        return re.sub(r'\\(?:([$`"\\])|\n)', r"\1", text)
    return "" if (piece.lastgroup, text) == ("one", "\n") else text
