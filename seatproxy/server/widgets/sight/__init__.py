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

from . import languages, wording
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

    def __init__(self, locale: str = "C") -> None:
        self._locale = locale
        self._turn = threading.Lock()
        self._readers: dict[str, Reader] = {}

    def read(self, picture: Picture, like: str | re.Pattern[str] = "a") -> Page:
        """Return all the words in the picture, read with a model that knows the letters of `like`."""
        page = self._read(picture, model := self.model_for(like))
        if "+" in model:
            sample = like if isinstance(like, str) else like.pattern
            return wording.in_two_scripts(page, self._read(picture, languages.ENGLISH), sample)
        return page

    def read_in_own_language(self, picture: Picture) -> Page:
        """Return all the words in the picture, read with the model for the app's locale."""
        return self._read(picture, languages.own_model(self._locale))

    def model_for(self, wanted: str | re.Pattern[str]) -> str:
        """Return the name of the model that reads the text. Raises if none that is installed can."""
        return languages.model_for(wording.signs_in(wanted), self._locale)

    def find_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]:
        """Return the matches in reading order: of whole words, or of a pattern within a phrase."""
        return wording.find(self.read(picture, wanted), wanted)

    def doubtful_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]:
        """Return what may be the wanted text, misread. While there is any, it is not known to be absent."""
        return wording.doubts(self.read(picture, wanted), wanted)

    def guess_rows(self, picture: Picture) -> list[str]:
        """Return each row's words, however doubtful, to compare with a text that is known."""
        return [" ".join(word.text for word in row) for row in self.read(picture).rows]

    def nearest_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]:
        """Return a few phrases for an error to offer, the likeliest first."""
        return wording.nearest(self.read(picture, wanted), wanted)

    def find_image(self, picture: Picture, image: bytes) -> list[Sighting]:
        """Return the matches in reading order. `image` is the content of a picture file."""
        with self._turn:
            return self._matcher.find(picture, image)

    def find_field(self, picture: Picture, words: Rect) -> Rect | None:
        """The field that the words are in, or else the one to their right or below them."""
        with _loading():
            from .fields import field_of
        return field_of(picture, words)

    def find_views(self, picture: Picture, like: str | re.Pattern[str], within: Rect) -> list[Rect]:
        """Return the lists and terminals in that part of the frame, the largest first."""
        page = self.read(picture, like)  # which loads the libraries
        from .views import views

        return views(picture, page, within)

    def find_clear_point(
        self, picture: Picture, like: str | re.Pattern[str], view: Rect, avoid: list[Rect]
    ) -> tuple[int, int] | None:
        """Return a point of that view at which the wheel would reach no control."""
        page = self.read(picture, like)
        from .views import clear_point

        return clear_point(picture, page, view, avoid)

    def _read(self, picture: Picture, model: str) -> Page:
        with self._turn:
            if model not in self._readers:
                with _loading():
                    from .reader import Reader
                self._readers[model] = Reader(model)
            return self._readers[model].read(picture)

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
