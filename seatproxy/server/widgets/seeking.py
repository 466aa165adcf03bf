"""Scrolls the lists and terminals of a window until a locator's words show, for an action on them.

The wheel turns one notch at a time, and each time at a point that the pixels show to be on no control. A view
in which the words are not found is scrolled back. The wheel is not turned while a menu is open. A notch that
does something other than scroll is turned back, and ends the scrolling.
"""

import contextlib
import itertools
import time

from ...actions import Scroll
from ...errors import Error, NoWindow
from ...geometry import Rect
from ...protocol.locators import Nth, Query, Words
from ...protocol.windows import Place
from ..core.call_log import log
from . import outline
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Search
from .sight.page import Page

_STILL_SECONDS = 1.0  # for which the words are waited for first, as they may be about to appear
_LAG_SECONDS = 0.25  # after which a notch that has moved nothing will move nothing
_SLACK = 2  # pixels by which two readings of a word's place may differ
_FARTHEST_END = 20  # notches that are spent on reaching a new end, only to count back from it
_TAKE_THE_WHEEL = {"slider", "spinbutton", "combobox", "tab"}
_DOWN, _UP = 1, -1

Rows = frozenset[tuple[str, int]]
"""The text of each row of a view, with its height in the frame. A fading scroll bar does not change that."""


class _CannotScroll(Exception):
    pass


class _Unsafe(Exception):
    """The wheel must not be turned again in any view. The message is a sentence for the user."""


class Seeker:
    """Scrolls for the words of one search, at most once."""

    def __init__(self, search: Search) -> None:
        self._search = search
        steps = search.steps[:-1] if search.steps[-1] == Nth(0) else search.steps
        self._holders = steps[:-1]
        self.words = steps[-1].ocr if isinstance(steps[-1], Query) else None
        """What to scroll for. None if the search is not for words, and once they were found or sought."""

    def seek(self, end: float) -> None:
        """Wait for the words until the frame's text stays as it is, and then try each view.

        `end` is the time at which to give up, by the monotonic clock.
        """
        search, words, self.words = self._search, self.words, None
        if not (words and self._stays_without(words, end)):
            return
        search.reader.seat.hold_input()
        try:
            with contextlib.suppress(NoWindow):
                self._try_each_view(words, end)
        except _Unsafe as reason:
            log(str(reason))
            search.about_the_wheel = f" {reason}"

    def _try_each_view(self, words: Words, end: float) -> None:
        search = self._search
        snapshot = search.reader.look(None)
        _refuse_open_menu(snapshot)
        for area in self._areas(snapshot):
            for view in search.reader.shared.finder.find_views(snapshot.picture, words.value, area):
                if _Wheel(search, words, snapshot.scene.places, view).seek(end):
                    return

    def _stays_without(self, words: Words, end: float) -> bool:
        """Wait, and return whether the text on show came to rest before there was a match."""
        last, since = None, 0.0
        for matches in self._search.looks(end - time.monotonic()):
            if matches.targets:
                break
            with contextlib.suppress(NoWindow):
                rows = _rows(self._search.reader.shared.finder.read(matches.snapshot.picture, words.value))
                if last is None or not _are_same(rows, last):
                    last, since = rows, time.monotonic()
                elif time.monotonic() - since > _STILL_SECONDS:
                    return True
        return False

    def _areas(self, snapshot: Snapshot) -> list[Rect]:
        """Return where to look for views: in the topmost window, and in what the locator names."""
        windows = [place.in_frame for place in snapshot.scene.places if not place.is_popup]
        if not (windows and self._holders):
            return windows[-1:]
        holders = Search(self._search.reader, self._holders).look().targets
        return [holder.bounds.intersection(windows[-1]) for holder in holders]


class _Wheel:
    """Scrolls one view."""

    def __init__(self, search: Search, words: Words, places: list[Place], view: Rect) -> None:
        self._search, self._reader, self._seat = search, search.reader, search.reader.seat
        self._words, self._places, self._view = words.value, places, view
        self._has_controls = True  # until the tree is read
        self._has_turned = False
        self._does_scroll = True  # until a notch does something else
        self._notches = 0  # down from where it began
        self._ends: dict[int, int] = {}  # by direction, the notches at which an end was reached

    def seek(self, end: float) -> bool:
        """Return whether the words are now in this view. If not, it is back where it was, or this raises."""
        start, frame, is_found = self._rows(), _rows(self._page()), False
        log(f"scrolling the view at {outline.place(self._view)}")
        try:
            with contextlib.suppress(_CannotScroll):
                is_found = self._scroll_until_found(_DOWN, end) or self._scroll_until_found(_UP, end)
        finally:
            if not is_found:
                with self._seat.cleaning_up(), contextlib.suppress(Error, _CannotScroll, _Unsafe):
                    self._go_back(start)
        if self._has_turned and not is_found and not _are_same(_rows(self._page()), frame):
            raise _Unsafe(
                f"The wheel was turned at {outline.place(self._view)} to look for the words, and the window "
                "is not as it was before."
            )
        return is_found

    def _scroll_until_found(self, direction: int, end: float) -> bool:
        while time.monotonic() < end:
            before = self._word_heights()
            if has_moved := self._turn(direction):
                self._check_that_it_scrolled(before)
            found = [target.bounds for target in self._search.look().targets]
            if not all(self._view.contains(*box.center) for box in found):
                raise _CannotScroll  # the words have appeared elsewhere
            # A row that the view's edge cuts may be misread.
            is_whole = all(self._view.y < box.y and box.bottom < self._view.bottom - 1 for box in found)
            if found and (is_whole or not has_moved):
                return True
            if not has_moved:
                self._ends[direction] = self._notches
                return False
        raise _CannotScroll

    def _check_that_it_scrolled(self, before: Rows) -> None:
        """Raise unless the words have moved together. The app may still be drawing them."""
        looks = itertools.chain([None], self._reader.ticks(_LAG_SECONDS))
        if not any(_have_scrolled(before, self._word_heights()) for _ in looks):
            self._does_scroll = False
            raise _Unsafe(
                f"The wheel was turned at {outline.place(self._view)} to look for the words, and was turned "
                "back as what followed did not look like scrolling. It may have zoomed, selected or closed "
                "something."
            )

    def _go_back(self, start: Rows) -> None:
        """Undo the notches. The last one before an end may have been short, so then count from an end.

        After a short notch at one end the start may be a whole number of notches only from the other,
        which the search may not have had the time to reach.
        """
        if self._turn_until(start, -self._notches) or not self._does_scroll:
            return
        is_bottom_first = _UP in self._ends or self._ends.get(_DOWN) == 0
        for direction in (_DOWN, _UP) if is_bottom_first else (_UP, _DOWN):
            before, distance = self._notches, self._ends.get(direction)
            for _ in range(_FARTHEST_END) if distance is None else itertools.count():
                if not self._turn(direction):
                    break
                if _are_same(self._rows(), start):
                    return
            # A terminal that was at its end belongs there, whatever it has printed since.
            if distance == 0 or self._turn_until(start, before - self._notches - direction):
                return
            self._turn(direction)
        log("the wheel cannot put that view exactly where it was")

    def _turn_until(self, wanted: Rows, notches: int) -> bool:
        """Turn the wheel by at most that many notches, and return whether those rows came to show."""
        for _ in range(abs(notches)):
            if _are_same(self._rows(), wanted) or not self._turn(_DOWN if notches > 0 else _UP):
                break
        return _are_same(self._rows(), wanted)

    def _turn(self, direction: int) -> bool:
        """Turn the wheel by one notch, and return whether the view moved."""
        before = self._rows()
        self._seat.perform(Scroll(*self._safe_point(), 0, direction))
        self._has_turned = True
        has_moved = any(not _are_same(self._rows(), before) for _ in self._reader.ticks(_LAG_SECONDS))
        self._notches += direction * has_moved
        return has_moved

    def _safe_point(self) -> tuple[int, int]:
        """Return a point of the view that no control is at, by the tree and by the pixels."""
        snapshot = self._reader.look(Depth.CONTROLS if self._has_controls else None)
        _refuse_open_menu(snapshot)
        controls = [node for node in snapshot.nodes if node.role in _TAKE_THE_WHEEL]
        self._has_controls = any(
            node.scrolls or not node.bounds.intersection(self._view).empty for node in controls
        )
        windows = [place for place in snapshot.scene.places if not place.is_popup]
        if all(place in self._places for place in windows):
            avoid = [node.bounds for node in controls]
            if point := self._reader.shared.finder.find_clear_point(
                snapshot.picture, self._words, self._view, avoid
            ):
                return point
        raise _CannotScroll

    def _rows(self) -> Rows:
        return _rows(self._page(), self._view)

    def _word_heights(self) -> Rows:
        """Return each word by itself, since a row may join a part that scrolls and one that does not."""
        words = (word for row in self._page().rows for word in row if word.trust)
        return frozenset((n.text, n.bounds.y) for n in words if self._view.contains(*n.bounds.center))

    def _page(self) -> Page:
        return self._reader.shared.finder.read(self._seat.picture(), self._words)


def _refuse_open_menu(snapshot: Snapshot) -> None:
    """Raise if a menu or popover is open. The wheel would close it, or choose in it."""
    if snapshot.has_open_menu or snapshot.scene.floats:
        raise _Unsafe("The search did not scroll, as a menu or popup is open.")


def _have_scrolled(before: Rows, after: Rows) -> bool:
    """Return whether most of the words that moved and still show have moved by the same distance."""
    moves = [[new - y for same, new in after if same == text] for text, y in before - after]
    moves = [distances for distances in moves if distances]  # a word may show several times
    return any(
        2 * sum(any(abs(each - distance) <= _SLACK for each in word) for word in moves) > len(moves)
        for distance in set(itertools.chain(*moves))
    )


def _rows(page: Page, area: Rect | None = None) -> Rows:
    rows = (
        [n for n in row if n.trust and (not area or area.contains(*n.bounds.center))] for row in page.rows
    )
    return frozenset((" ".join(word.text for word in row), row[0].bounds.y) for row in rows if row)


def _are_same(one: Rows, other: Rows) -> bool:
    """Return whether they differ in one row at most, which may have a caret that blinks."""
    return max(len(one - other), len(other - one)) <= 1
