"""Keeps secret text out of a trace, also where the app repeats it: in a title, its output or an error."""

import contextlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

MASK = "[secret]"
_PROBE = 32  # of a longer secret only the start is compared, which keeps the search linear
_SHORTEST_PART = 4  # masking a shorter text wherever it stands would leave nothing readable
_PART_IN_A_MESSAGE = 6
_ELLIPSIS = re.compile(r"\.\.\.|…")
_SHORTENED_BY_PYTEST = re.compile(r"\.\.\.|Skipping \d+ identical")


def lines_of(text: str) -> list[str]:
    """Split typed text at Tab and Enter, which end a field and are no part of its text."""
    return list(filter(None, _encodable(text).replace("\t", "\n").splitlines()))


class Exact:
    """Text that is kept as it is, but for known secrets. What is only suspected of being one stays in it."""

    def __init__(self, text: str) -> None:
        self.text = text


class Censor:
    """Masks secrets, and learns them from what it scrubs. One thread may scrub while others mask."""

    def __init__(self) -> None:
        self._marked: frozenset[str] = frozenset()
        self._suspected: Counter[str] = Counter()

    @property
    def has_secrets(self) -> bool:
        return bool(self._marked or self._suspected)

    @property
    def _spellings(self) -> list[str]:
        return [*self._marked, *self._suspected]

    def suspect(self, text: str, *, in_place_of: str) -> None:
        """Mask text that may be a secret, and stop masking text that was suspected earlier."""
        added, removed = (
            Counter(_spellings_of([line for line in lines_of(each) if len(line) >= _SHORTEST_PART]))
            for each in (text, in_place_of)
        )
        if added or removed:
            self._suspected = self._suspected + added - removed  # a new one, as others may be reading

    def encode(self, value: Any) -> bytes:
        """Return the value as JSON, scrubbed. That is slow, so it is skipped while there is no secret."""
        if not self.has_secrets:
            with contextlib.suppress(TypeError, UnicodeError):
                if b'"secret":true' not in (plain := msgspec.json.encode(value)):
                    return plain
        return msgspec.json.encode(self.scrub(value))

    def scrub(self, value: Any) -> Any:
        """Return the value as plain JSON data, with secrets masked.

        A mapping whose "secret" is true loses its "text", which is masked everywhere from then on.
        """
        match value:
            case None | bool() | int() | float():
                return value
            case str():
                return self.mask(value)
            case Exact():
                return _masked(value.text, self._spans(value.text, self._marked))
            case list() | tuple():
                return [self.scrub(item) for item in value]
            case msgspec.Struct():
                tag = value.__struct_config__.tag
                return self.scrub(({"type": tag} if tag else {}) | msgspec.structs.asdict(value))
            case Mapping() if value.get("secret"):
                self._marked |= _spellings_of(lines_of(str(value.get("text", ""))))
                return self._scrub_items(value.items()) | {"text": MASK}
            case Mapping():
                return self._scrub_items(value.items())
            case _:
                return self.mask(repr(value))

    def mask(self, text: str) -> str:
        text = _encodable(text)
        return _masked(text, self._spans(text, self._spellings)) if self.has_secrets else text

    def mask_message(self, text: str) -> str:
        """Mask an error's message, in which a traceback or pytest's diff may quote any part of a secret."""
        text, size = _encodable(text), _PART_IN_A_MESSAGE
        parts = {each[at : at + size] for each in self._spellings for at in range(len(each) - size + 1)}
        spans = [(at, at + size) for at in range(len(text) if parts else 0) if text[at : at + size] in parts]
        return _masked(text, [*spans, *self._spans(text, self._spellings)])

    def mask_field(self, text: str) -> str:
        """Mask a field's value, which may be only a part of a secret, or have another case."""
        part = text.casefold()
        if len(part) >= _SHORTEST_PART and any(part in each.casefold() for each in self._spellings):
            return MASK
        return self.mask(text)

    def digests(self) -> "Secrets":
        """Return the secrets in the form that a client may have."""
        secrets = Secrets(os.urandom(8))
        for spelling in sorted(self._spellings, key=len):
            secrets.lengths[secrets.digest(spelling[:_PROBE])] = len(spelling)
        return secrets

    @staticmethod
    def _spans(text: str, spellings: Iterable[str]) -> Iterator[tuple[int, int]]:
        """Yield where each secret stands in the text, whole or cut short by an ellipsis."""
        ellipses = [found.span() for found in _ELLIPSIS.finditer(text)]
        for spelling in spellings:
            start, probe = -1, spelling[:_PROBE]
            while (start := text.find(probe, start + 1)) >= 0:
                yield start, start + len(spelling)
            for before, after in ellipses:
                for length in range(2, min(len(spelling), _PROBE + 1)):
                    if text.endswith(spelling[:length], 0, before):
                        yield before - length, before
                    if text.startswith(spelling[-length:], after):
                        yield after, after + length

    def _scrub_items(self, items: Iterable[tuple[object, object]]) -> dict[str, Any]:
        return {_encodable(str(name)): self.scrub(item) for name, item in items}


class Secrets(msgspec.Struct):
    """Salted digests of the secrets, with which a client masks what it adds to a trace after the seat."""

    salt: bytes
    lengths: dict[str, int] = {}  # by the digest of each one's start

    def mask(self, text: str) -> str:
        text = _encodable(text)
        spans = (
            (start, start + self.lengths[digest])
            for probe in {min(length, _PROBE) for length in self.lengths.values()}
            for start in range(len(text) - probe + 1)
            if (digest := self.digest(text[start : start + probe])) in self.lengths
        )
        return _masked(text, spans)

    def mask_message(self, text: str) -> str:
        """Mask an error's message. A digest tells no part of a secret, so shortened text is cut off."""
        if self.lengths and (shortened := _SHORTENED_BY_PYTEST.search(text)):
            kept = text[: text.rfind("\n", 0, shortened.start()) + 1]
            text = f"{kept}(The rest is left out, since it may show part of a secret.)"
        return self.mask(text)

    def digest(self, text: str) -> str:
        import hashlib  # not above: every client imports this module, and few have a secret

        return hashlib.blake2s(text.encode(), digest_size=8, salt=self.salt).hexdigest()


def _spellings_of(lines: list[str]) -> set[str]:
    """Return each line as it is, and as messages quote it."""
    # Errors quote a widget's text as JSON. Other text gets repr(), which escapes an apostrophe only
    # beside a double quote.
    return {
        spelling
        for line in lines
        for spelling in (
            line,
            json.dumps(line, ensure_ascii=False)[1:-1],
            repr(line)[1:-1],
            repr(f'{line}"')[1:-2],
        )
    }


def _masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
