"""Recorded runs. Launch with `trace=DIR` to record one, and `render` it to look at it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

__all__ = ["picture", "render"]


def render(run: str | os.PathLike[str], output: str | os.PathLike[str] | None = None) -> Path:
    """Write a run as one self-contained HTML page, by default trace.html in its folder. Returns its path."""
    from .page import write_page  # not above: every App imports this package

    return write_page(Path(run), None if output is None else Path(output))


def picture(run: str | os.PathLike[str], frame: str) -> Image.Image:
    """Return the picture that a line of a run's trace.jsonl names as its `frame`."""
    from .reader import read_picture

    return read_picture(Path(run), frame)
