"""Finds the parts of a tree that a search for one role, or one role and name, need not read.

Every widget is still asked, in every reading, whether it could match. That takes two or three questions,
where reading it takes four to eight. Nothing is kept from one reading to the next.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from seatproxy.geometry import NOWHERE, Rect

from ..atspi import asking, methods, roles
from ..atspi.bus import Address, Bus, Method
from ..atspi.node import Node

ROLES = {"button", "heading", "img", "link", "tab", "text", *roles.FIELDS, *roles.TOGGLES}
"""Those that can be sought so. Tidying gives other widgets the other roles, or finds them by position."""

_OPEN_ON_DEMAND = ("combobox", "menu")
_TELL_OF_LOADING = ("document", "dialog")
_MADE_OF_CONTENT = {*roles.NAMED_BY_CONTENT, *roles.ITEMS, *roles.FIELDS}  # their name, value or check box


class Sought(NamedTuple):
    role: str
    has_name: Callable[[str], bool] | None
    """Says whether a name is the one that is sought. None if any will do."""
    is_pressed: bool
    """Whether the match will be pressed. Then all that overlaps it is read too, as that may cover it."""


class Narrowing:
    """Surveys the windows of one walk. The answers go into `bus.prefetched`, so none is asked for twice."""

    def __init__(self, bus: Bus, sought: Sought, most_children: int, most_widgets: int) -> None:
        self._bus, self._sought = bus, sought
        self._most_children, self._room = most_children, most_widgets
        self.candidates: set[Address] = set()
        """The widgets that could match."""
        self.children: dict[Address, list[Address]] = {}
        """For each widget that need not be read whole, the children to read."""
        self._parents: dict[Address, Address] = {}
        self._roles: dict[Address, str] = {}

    def survey(self, window: Node) -> None:
        """Ask about all that is in the window, a level at a time, and choose what to read."""
        listed: dict[Address, list[Address]] = {}
        wanted: set[Address] = set()
        holders = {window.address: window.child_count}
        for _ in range(asking.MOST_LEVELS):
            listed |= (families := self._list(window, holders))
            wanted |= holders.keys() - families.keys()
            if not (level := [child for family in families.values() for child in family]):
                break
            holders, kept = self._sort(window, level)
            wanted |= kept
        wanted |= holders.keys()
        if self._sought.is_pressed:
            wanted |= self._overlapping(window, [child for family in listed.values() for child in family])
        self._choose(window.address, listed, self._with_ancestors(wanted))

    def _list(self, window: Node, holders: dict[Address, int]) -> dict[Address, list[Address]]:
        """Return the children of those holders for which there is room, and whose list is as it should be."""
        chosen = []
        for holder, count in holders.items():
            if 0 < count <= min(self._most_children, self._room):
                self._room -= count
                window.toolkit.prefetch_children(self._bus, holder, count)
                chosen.append(holder)
        families = {}
        for holder, answer in self._ask(chosen, methods.CHILDREN).items():
            family = [child for child in map(methods.address_in, answer or ()) if child]
            if family and all(each.owner == holder.owner and each not in self._parents for each in family):
                families[holder] = family
                self._parents |= dict.fromkeys(family, holder)
        return families

    def _sort(self, window: Node, level: list[Address]) -> tuple[dict[Address, int], set[Address]]:
        """Return the widgets to look into, each with its number of children, and those to read anyway."""
        counts, toolkit = self._ask(level, methods.CHILD_COUNT), window.toolkit
        if self._sought.has_name:
            names = self._ask([each for each in level if counts[each] == 0], methods.NAME)
            level = [each for each in level if self._may_be_called(names.get(each))]
        numbers = self._ask(level, methods.ROLE)
        self._roles |= {each: roles.name_of(number) for each, number in numbers.items()}
        self.candidates.update(self._matching(level))
        read_as_usual = (*_OPEN_ON_DEMAND, *(roles.COLLECTIONS if toolkit.draws_cells else ()))
        kept = {
            each
            for each in level
            if None in (counts[each], numbers[each])
            or each in self.candidates
            or self._roles[each] in read_as_usual
        }
        states = self._ask([each for each in level if counts[each] and each not in kept], methods.STATE)
        holders = {
            n: counts[n] for n, bits in states.items() if methods.has_state(bits, methods.State.VISIBLE)
        }
        # The walk knows better what a widget that says it is hidden may yet show.
        kept |= states.keys() - holders.keys()
        return holders, kept | {each for each in level if self._roles[each] in _TELL_OF_LOADING}

    def _matching(self, level: list[Address]) -> list[Address]:
        """Return those that could match. A nameless one may yet be named after its label or its content."""
        fitting = [each for each in level if self._roles[each] == self._sought.role]
        if not self._sought.has_name:
            return fitting
        return [each for each, name in self._ask(fitting, methods.NAME).items() if self._may_be_called(name)]

    def _may_be_called(self, name: str | None) -> bool:
        name = asking.on_one_line(name)
        return not (name and self._sought.has_name) or self._sought.has_name(name)

    def _overlapping(self, window: Node, widgets: list[Address]) -> set[Address]:
        """Return the widgets that overlap the box round the window's candidates, or do not tell."""
        if not (candidates := self.candidates.intersection(widgets)):
            return set()
        boxes = self._ask(widgets, methods.extents(window.toolkit.origin))
        area = functools.reduce(Rect.union, (Rect(*boxes[each] or NOWHERE) for each in candidates))
        left, top, right, bottom = area.corners
        return {
            each
            for each, box in boxes.items()
            if not box or (left - box[2] <= box[0] <= right and top - box[3] <= box[1] <= bottom)
        }

    def _with_ancestors(self, widgets: set[Address]) -> set[Address]:
        found = set()
        for widget in widgets:
            while widget not in found:
                found.add(widget)
                widget = self._parents.get(widget, widget)
        return found

    def _choose(self, holder: Address, listed: dict[Address, list[Address]], wanted: set[Address]) -> None:
        if holder in listed and self._roles.get(holder) not in _MADE_OF_CONTENT:
            self.children[holder] = [child for child in listed[holder] if child in wanted]
            for child in self.children[holder]:
                self._choose(child, listed, wanted)

    def _ask(self, widgets: list[Address], method: Method) -> dict[Address, Any]:
        calls = [(each, method) for each in widgets]
        answers = self._bus.ask_all(calls)
        self._bus.prefetched.update(zip(calls, answers, strict=True))
        return dict(zip(widgets, answers, strict=True))
