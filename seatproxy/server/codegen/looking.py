"""Reads the widgets, with all that a locator may go by. Only for a thread."""

import contextlib
import dataclasses
import time

import trio

from ...errors import NoWindow
from ..widgets.atspi import details
from ..widgets.atspi.node import Node
from ..widgets.widgets import Widgets
from .events import Look, View
from .views import Views


class Looker:
    def __init__(self, widgets: Widgets | None, views: Views) -> None:
        """Without `widgets` a look has only the frame."""
        self._widgets, self._views = widgets, views
        self._last: tuple[list[Node], list[Node]] | None = None  # a listing, and what was made of it

    def look(self, began: float) -> Look:
        first, nodes, last = self._view(), self._nodes(), self._view()
        return Look(began, time.monotonic(), (first, last), nodes)

    def _nodes(self) -> list[Node]:
        if not self._widgets:
            return []
        with contextlib.closing(self._widgets.connect()) as bus:
            listed, last = self._widgets.as_they_are(bus).toplevels, self._last
            if not last or last[0] is not listed:
                tops = [_copy(top, None) for top in listed]
                last = listed, [node for top in tops for node in (top, *top.descendants())]
                details.read(bus, last[1], ("id", "description", "label"))
        self._last = last
        return last[1]

    def _view(self) -> View:
        if view := trio.from_thread.run_sync(self._views.now):
            return view
        raise NoWindow("The app has no window.")


def _copy(node: Node, parent: Node | None) -> Node:
    """A listing is shared with other calls."""
    copy = dataclasses.replace(node, parent=parent)
    copy.children = [_copy(child, copy) for child in node.children]
    return copy
