"""Scrolls through a list that describes only the rows near its view, so that each row is described once."""

import statistics
import time

from ...actions import Scroll
from ...protocol.locators import Query, Steps
from . import aiming, query
from .access import SeatAccess
from .atspi import roles
from .atspi.node import Node
from .matching import Matches

_STRIDE = 0.85  # the share of the described rows that one step goes past
_MOST_GROWTH = 4  # from one step to the next, as a wheel may gain speed
_MOST_NOTCHES = 1000
_INSET = 4
_STEPS_UP = 4
_SLOW_NOTCH_SECONDS, _MOST_SLOW_NOTCHES = 0.08, 20  # a pace at which a wheel gains little speed
_LATE_SECONDS = 1.0  # for which a widget of any role is waited for, before it is looked for in lists


class Sweep:
    """Goes down one list, and then up. It learns from each step how far the next may go.

    From the middle of a long list it first looks a little way up, as the way down may be long.
    """

    def __init__(self, seat: SeatAccess, *, starts_upwards: bool = False) -> None:
        self._seat = seat
        self._notches = -1 if starts_upwards else 1
        self._most_notches = _MOST_NOTCHES
        self._ends_reached = 0
        self._is_looking_up = False
        self._last_page: set[tuple[str, int]] | None = None
        self._turns: list[int] = []
        self._names_seen: set[str] = set()
        self._has_returned = self._has_just_returned = False

    def step(self, rows: list[Node]) -> bool:
        """Scroll on from the rows that are described now. Returns False once both ends have been reached."""
        shown = [row for row in rows if not row.bounds.empty]
        if self._ends_reached == 2 or not shown:
            return self._ends_reached < 2
        middle = shown[len(shown) // 2]
        gap = middle.parent and middle.parent.gap
        if not self._turns and gap and gap.is_made_in_view and gap.before and gap.after:
            self._notches, self._is_looking_up = -1, True
        page = {(row.name, row.whole.y) for row in rows if row.clip == middle.clip and not row.whole.empty}
        last, self._last_page, notches = self._last_page, page, self._notches
        names = {name for name, _ in page}
        if self._has_just_returned and not names <= self._names_seen:
            self._ends_reached = 0  # it went past where it began, so the rows between are still to be read
        self._has_just_returned = False
        self._names_seen |= names
        if page == last:
            self._ends_reached += 1
            if self._ends_reached == 2:
                return False
            size = min(abs(each) for each in self._turns[-2:])  # a turn that was cut short inflates the next
            notches = self._notches = -size if notches > 0 else size
            if way_back := self._way_back(middle):
                notches, self._last_page, self._has_just_returned = way_back, None, True
        elif last and (moves := _moves(last, page)):
            tops = [y for _, y in page]
            growth = min(_MOST_GROWTH, _STRIDE * (max(tops) - min(tops)) / max(1, statistics.median(moves)))
            size = min(max(1, int(abs(notches) * growth)), self._most_notches)
            notches = self._notches = size if notches > 0 else -size
        elif last and abs(notches) > 1:  # rows may have been skipped, so go back and take shorter steps
            self._most_notches = abs(notches) // 2
            notches, self._notches, self._last_page = -notches, int(notches / 2), None
        if self._is_looking_up and len(self._turns) >= _STEPS_UP and notches < 0 and not self._ends_reached:
            notches = self._notches = -notches
            self._is_looking_up = False
        self._turns.append(notches)
        self._turn_wheel(middle, notches)
        return True

    def _way_back(self, row: Node) -> int:
        """Return the notches that lead from the first end to near the start, past the rows that were read.

        The last turn moved nothing and the one before it may have been cut short, so neither counts.
        """
        if row.toolkit.wheel_gains_speed or self._has_returned:
            return 0
        self._has_returned = True
        return max(-_MOST_NOTCHES, min(-sum(self._turns[:-2]), _MOST_NOTCHES))

    def _turn_wheel(self, row: Node, notches: int) -> None:
        """Turn it at the row's edge, where no slider takes it for itself."""
        x, y = row.bounds.x + min(_INSET, row.bounds.width // 2), row.bounds.center[1]
        if not row.toolkit.wheel_gains_speed:
            return self._seat.perform(Scroll(x, y, dy=notches))
        for _ in range(min(abs(notches), _MOST_SLOW_NOTCHES)):
            self._seat.perform(Scroll(x, y, dy=1 if notches > 0 else -1))
            self._seat.pause(_SLOW_NOTCH_SECONDS)


class ListSweeps:
    """Sweeps in turn each list whose undescribed rows could be what a locator names."""

    def __init__(self, seat: SeatAccess, steps: Steps) -> None:
        queries = [step for step in steps if isinstance(step, Query)]
        role = query.role_sought(queries[-1]) if queries else None
        has_words = any(getattr(step, key, None) for step in steps for key in ("name", "text", "has_text"))
        self._seat, self._role, self._is_wanted = seat, role, has_words
        self._start = time.monotonic() + (0 if role in roles.ITEMS else _LATE_SECONDS)
        self._sweeps: dict[tuple[str, ...], Sweep] = {}

    def is_pending(self, matches: Matches) -> bool:
        """Return whether there is a list to sweep, and the time for that has yet to come."""
        return (
            not self._sweeps and time.monotonic() < self._start + _LATE_SECONDS and bool(self._lists(matches))
        )

    def step(self, matches: Matches) -> bool:
        """Scroll one of the lists on. Returns whether there was one to scroll."""
        for holder in self._lists(matches) if time.monotonic() >= self._start else ():
            is_at_end = bool(holder.gap and not holder.gap.after)
            sweep = self._sweeps.setdefault(holder.key, Sweep(self._seat, starts_upwards=is_at_end))
            if sweep.step(holder.children):
                return True
        return False

    def _lists(self, matches: Matches) -> list[Node]:
        """Return those that a person could scroll now, and that hold widgets of the role."""
        snapshot = matches.snapshot
        return [
            holder
            for holder, gap in (matches.gaps if self._is_wanted else ())
            if gap.is_made_in_view
            if any(not row.bounds.empty for row in holder.children)
            if self._role is None or any(each.role == self._role for each in holder.descendants())
            if not (aiming.behind_modal(snapshot, holder) or aiming.is_outside_open_menu(snapshot, holder))
        ]


def _moves(before: set[tuple[str, int]], after: set[tuple[str, int]]) -> list[int]:
    """Return how far each row has moved that is on both pages. Rows that share a name tell nothing."""
    names = [name for page in (before, after) for name, _ in page]
    old, new = dict(before), dict(after)
    return [abs(new[name] - old[name]) for name in old.keys() & new.keys() if names.count(name) == 2]
