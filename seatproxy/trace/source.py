"""The caller's lines of source, as a trace may keep them.

A literal can be a secret that nobody has marked yet, as in `log_in(app, "hunter2")`, whose first step is a
click. So a literal stays only if the step's own record says it anyway.
"""

import ast
import functools
import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from .records import Call
from .secrets import MASK

_HIDDEN = "…"
_SHORTEST_PART = 4
_TOKEN = re.compile(
    r"""(?P<option>\b(?:timeout|tolerance|threshold|delivery|button|modifiers|state|home|display|transport)
            \s*=\s*(?:[\d.]+|"[\w+]*"(?!")|'[\w+]*'(?!')))
      | (?P<prefix>\b[rRbBfFtTuU]{1,2})?(?P<quote>\"{3}|'{3}|["'])(?P<body>(?:\\.|.)*?)(?:(?P=quote)|\Z)
      | (?<![\w.])(?P<number>\d\w{3,})
      | (?P<comment>[ \t]*\#[^\n]*)""",
    re.VERBOSE | re.DOTALL,
)
_PLACEHOLDER = re.compile(r"""\{[^{}"']*\}""")


class _Literal(NamedTuple):
    start: int
    parts: list[str]  # the fixed ones
    spellings: list[list[bytes]]  # for each part, the ways in which a step's record may say it


def vetted(calls: Sequence[Call], said: bytes, mask: Callable[[str], str] | None) -> list[Call]:
    """Return the calls without the literals that the step's record does not have.

    `said` is that record as JSON, with its secrets masked. Without secrets there is no `mask`.
    """
    kept = []
    for call in calls:
        unsaid = tuple(
            (start, MASK if mask and any(mask(part) != part for part in parts) else _HIDDEN)
            for start, parts, spellings in _literals(call.text)
            if not all(any(spelling in said for spelling in each) for each in spellings)
        )
        call = _without(call, unsaid) if unsaid else call
        kept.append(replace(call, file=mask(call.file), text=mask(call.text)) if mask else call)
    return kept


@functools.lru_cache(4096)
def _without(call: Call, literals: tuple[tuple[int, str], ...]) -> Call:
    """Replace the literals that start at those positions by their stand-ins."""
    stand_ins = dict(literals)

    def hide(token: re.Match[str]) -> str:
        if stand_in := stand_ins.get(token.start()):
            return f"{token['quote'] or ''}{stand_in}{token['quote'] or ''}"
        return "" if token["comment"] else token[0]  # a comment may tell what was hidden

    return replace(call, text=_TOKEN.sub(hide, call.text))


@functools.lru_cache(4096)
def _literals(text: str) -> list[_Literal]:
    found = (
        (each.start(), _parts(each)) for each in _TOKEN.finditer(text) if each["quote"] or each["number"]
    )
    return [_Literal(start, parts, [_spellings(part, parts) for part in parts]) for start, parts in found]


def _spellings(part: str, parts: list[str]) -> list[bytes]:
    """Return a part in JSON, as it is and as a locator quotes it. A short one must stand alone."""
    plain, quoted = _in_json(part), _in_json(repr(part)[1:-1])
    if (
        len(parts) == 1 and 0 < len(part) < _SHORTEST_PART
    ):  # or the key "a" would be said by the word "actions"
        return [b'"%s"' % plain, b"'%s'" % quoted]
    return [plain, quoted]


def _in_json(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="backslashreplace")


def _parts(token: re.Match[str]) -> list[str]:
    """Return a literal's text, or an f-string's fixed parts."""
    if token["number"]:
        return [token["number"]]
    body, prefix = token["body"], (token["prefix"] or "").lower()
    if "r" not in prefix:
        body = re.sub(r"""\\(?:[\\'"nrt]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""", _unescape, body)
    return _PLACEHOLDER.split(body) if "f" in prefix else [body]


def _unescape(escape: re.Match[str]) -> str:
    return str(ast.literal_eval(f'"{escape[0]}"'))
