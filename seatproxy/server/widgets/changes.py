"""Compares the tree with an earlier one. A widget that only moved has not changed."""

import collections
from collections.abc import Collection
from typing import NamedTuple

from . import outline, refs
from .atspi.node import Node

_MOST_GONE_SIBLINGS = 3


class Seen(NamedTuple):
    """What a look said of one widget."""

    role: str
    name: str
    value: str
    states: tuple[str, ...]
    parent: str | None
    """The identity of the widget that holds it."""
    is_filler: bool
    window_id: int | None

    @property
    def title(self) -> str:
        return f"{self.role} {outline.quoted(self.name)}" if self.name else self.role


Look = dict[str, Seen]
"""Each widget of one reading, by its identity."""


class Changes:
    def __init__(self, before: Look, nodes: list[Node], aside: Collection[int] = ()) -> None:
        """`aside` are the ids of the windows that are open, but out of the frame."""
        identities = {node: refs.identity(node) for node in nodes}
        self.now: Look = {key: _seen(node, identities) for node, key in identities.items()}
        # Those have not gone, and will be compared when they are back.
        self.now |= {key: seen for key, seen in before.items() if seen.window_id in aside}
        self.new: set[Node] = set()
        self.was: dict[Node, str] = {}
        """For each widget that changed, its earlier name, value or states."""
        self._before = before
        self._gone = {key: seen for key, seen in before.items() if key not in self.now}
        remade = {seen: key for key, seen in self._gone.items()}  # an app may make a widget anew, unchanged
        for node, key in identities.items():
            seen = self.now[key]
            if key in before:
                if difference := _difference(before[key], seen):
                    self.was[node] = difference
            elif seen in remade and not node.children:
                del self._gone[remade.pop(seen)]
            elif not seen.is_filler:
                self.new.add(node)

    def gone(self) -> tuple[list[str], list[str]]:
        """Return lines for the windows that went, and for the other widgets. What they held is left out."""
        by_parent = collections.defaultdict(list)
        for seen in self._gone.values():
            if seen.parent not in self._gone and not seen.is_filler:
                by_parent[seen.parent].append(seen.title)
        windows, widgets = by_parent.pop(None, []), []
        for parent, titles in by_parent.items():
            if parent and len(titles) > _MOST_GONE_SIBLINGS:
                titles = [f"{titles[0]} and {len(titles) - 1:,} more in {self._before[parent].title}"]
            widgets += titles
        return windows, widgets


def _seen(node: Node, identities: dict[Node, str]) -> Seen:
    parent = identities.get(node.parent) if node.parent else None
    states, place = tuple(outline.states(node)), node.projection.place
    window_id = place.window_id if place else None
    return Seen(
        node.role, node.name, outline.value_of(node), states, parent, node.toolkit.is_filler(node), window_id
    )


def _difference(before: Seen, now: Seen) -> str:
    """Say how the widget was, where that differs. Losing the focus does not count: another gains it."""
    words = [outline.quoted(before.name)] if before.name != now.name else []
    words += [f"value={outline.quoted(before.value)}"] if before.value != now.value else []
    words += [state for state in before.states if state not in now.states and state != "focused"]
    gained = [f"not {state}" for state in now.states if state not in before.states]
    return "" if before.is_filler and now.is_filler else " ".join(words) or ", ".join(gained)
