"""The files that a command's arguments name.

A confined editor that is told to open a file which it cannot see opens an empty one, and what it saves
there is lost with its sandbox. So such a command is refused.
"""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote_to_bytes

_FILE_URI = re.compile(r"file:(?://[^/]*)?([^?#]*).*", re.IGNORECASE)
_REDIRECTION = re.compile(r"\d*[<>]+")  # in a shell script. The shell opens that file, not the app
_NAME_WITH_EXTENSION = re.compile(r"[^.:@=]+\.(?!(com|org|net|io)$)[A-Za-z]\w{0,3}")


def existing_files(words: Sequence[str], cwd: str) -> list[str]:
    """The files that the words name: plainly, by a `file:` URI, or after an option's `=`."""
    values = (word.partition("=")[2] if word.startswith("-") else word for word in _arguments(words))
    return [path for path in map(_path_in, values) if os.path.isfile(os.path.join(cwd, path))]


def paths(words: Sequence[str], cwd: str) -> list[str]:
    """`existing_files`, and each word that looks like a folder, or like a new file in an existing folder."""
    found = existing_files(words, cwd)
    for path in (_path_in(word) for word in _arguments(words) if not word.startswith("-")):
        is_path = "/" in path or path in (".", "..") or _NAME_WITH_EXTENSION.fullmatch(path)
        if is_path and path not in found and os.path.isdir(os.path.dirname(os.path.join(cwd, path))):
            found.append(path)
    return found


def _arguments(words: Sequence[str]) -> Iterator[str]:
    return (word for before, word in itertools.pairwise(["", *words]) if not _REDIRECTION.fullmatch(before))


def _path_in(word: str) -> str:
    uri = _FILE_URI.fullmatch(word)
    return os.fsdecode(unquote_to_bytes(os.fsencode(uri[1])).replace(b"\0", b"")) if uri else word
