"""Helpers that write solutions, and that read what an app saved. Each read has a limit on its size."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

MAX_BYTES = 4 << 20


def keys(*chords: str) -> str:
    """Return an action that presses each chord in turn, as in keys("ctrl+a", "enter")."""
    return "\n".join(f"pyautogui.hotkey({', '.join(map(repr, chord.split('+')))})" for chord in chords)


def write(text: str) -> str:
    return f"pyautogui.write({text!r})"


def read(path: Path, opener: Callable[..., IO[bytes] | Any] = open) -> bytes:
    """Return the file's content, or nothing if it is missing or a link: a link to the original is no copy."""
    if path.is_symlink() or not path.is_file():
        return b""
    with opener(path, "rb") as file:
        return bytes(file.read(MAX_BYTES))


def has_text(home: Path, wanted: Mapping[str, str]) -> bool:
    """Whether each file has its text. Line ends at the very end do not count, as editors differ there."""
    return all(
        read(home / name).rstrip(b"\n") == text.encode().rstrip(b"\n") for name, text in wanted.items()
    )


def holds_exactly(folder: Path, wanted: Mapping[str, str]) -> bool:
    """Whether the folder has these files, with this content, and no others at any depth."""
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
    return found == set(wanted) and all(read(folder / name) == text.encode() for name, text in wanted.items())
