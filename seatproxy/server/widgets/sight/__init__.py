"""Finding text and images in a frame's pixels.

Every call may take long and belongs in a worker thread. The libraries are loaded by the first call that
needs them, so this package can be imported without the `ocr` extra.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seatproxy.errors import MissingProgram
from seatproxy.geometry import Rect

from . import wording
from .page import Page
from .picture import Picture, Sighting

if TYPE_CHECKING:
    from .images import Matcher
    from .reader import Reader

__all__ = ["Finder", "Picture", "Sighting"]

_ONE_CORE = {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
_LOADING = threading.Lock()


class Finder:
    """Finds words and pictures in frames. There is one for each seat, and calls from threads take turns."""

    def __init__(self) -> None:
        self._turn = threading.Lock()

    def read(self, picture: Picture) -> Page:
        """Return all the words in the picture."""
        with self._turn:
            return self._reader.read(picture)

    def find_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]:
        """In reading order. A string matches whole words, and a pattern is searched for in each phrase."""
        wording.check(wanted)
        with self._turn:
            return wording.find(self._reader.read(picture), wanted)

    def doubtful_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]:
        """What may be the wanted text, misread. While there is any, the text is not known to be absent."""
        with self._turn:
            return wording.doubts(self._reader.read(picture), wanted)

    def guess_rows(self, picture: Picture) -> list[str]:
        """Each row's words, however doubtful. For holding up against a text that is known."""
        with self._turn:
            return [" ".join(word.text for word in row) for row in self._reader.read(picture).rows]

    def nearest_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]:
        """A few phrases for an error to offer, the likeliest first."""
        with self._turn:
            return wording.nearest(self._reader.read(picture), wanted)

    def find_image(self, picture: Picture, image: bytes) -> list[Sighting]:
        """In reading order. `image` is the content of a picture file."""
        with self._turn:
            return self._matcher.find(picture, image)

    def find_field(self, picture: Picture, words: Rect) -> Rect | None:
        """The field that the words are in, or else the one to their right or below them."""
        with _loading():
            from .fields import field_of
        return field_of(picture, words)

    @functools.cached_property
    def _reader(self) -> Reader:
        with _loading():
            from .reader import Reader
        return Reader()

    @functools.cached_property
    def _matcher(self) -> Matcher:
        with _loading():
            from .images import Matcher
        return Matcher()


@contextlib.contextmanager
def _loading() -> Iterator[None]:
    """The libraries read `_ONE_CORE` as they load, and OpenCV sets a path. No app may inherit either."""
    with _LOADING:
        before = {name: os.environ.get(name) for name in (*_ONE_CORE, "LD_LIBRARY_PATH")}
        os.environ.update(_ONE_CORE)
        try:
            import cv2

            cv2.setNumThreads(0)
            yield
        except ImportError as error:
            raise MissingProgram(
                f"Finding by sight needs the ocr extra ({error}). "
                'In a clone of seatproxy, run: pip install ".[ocr]"'
            ) from error
        finally:
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value
