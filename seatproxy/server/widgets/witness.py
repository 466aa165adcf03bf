"""Tells the trace of the trees that are read anyway, and of the widget that a step finds in one."""

from collections.abc import Iterator

from ...protocol.locators import Words
from ...trace.records import Widget
from ..core.call_log import log
from ..tracing.tracer import Tracer
from .atspi import outline
from .atspi.node import Node
from .sightings import is_sighting


class Witness:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer

    def saw(self, toplevels: list[Node]) -> None:
        if toplevels and self._tracer.run:
            self._tracer.saw(_Tree(toplevels))

    def found(self, node: Node, expected: Words | None = None) -> None:
        """In the tree that was seen last. Text that is expected of it is no password, unless it takes one."""
        if not (step := self._tracer.open_step):
            return
        words = [node.role, outline.quoted(node.name) if node.name else ""]
        if expected and not (node.is_password or is_sighting(node)):
            step.result["expected"] = expected.source
            words.append(f"value={outline.quoted(node.value)}" if node.value else "")
        log(" ".join(filter(None, ["found", *words, *outline.states(node)])))
        tree = step.last_tree
        marked = tree and isinstance(tree[1], _Tree) and (tree[0], _Tree(tree[1].toplevels, node))
        self._tracer.found(None if node.bounds.empty else node.bounds, marked or None)


class _Tree:
    """The trace's own thread makes its lines, but for the target's: the action is about to change that."""

    def __init__(self, toplevels: list[Node], target: Node | None = None) -> None:
        self.toplevels = toplevels
        self._target = target
        self._target_was = target and _widget(0, target)

    def __iter__(self) -> Iterator[Widget]:
        for depth, row in outline.rows(self.toplevels):
            if isinstance(row, str):
                yield Widget(depth, "", row)
            elif row is self._target and self._target_was:
                self._target_was.depth, self._target_was.target = depth, True
                yield self._target_was
            else:
                yield _widget(depth, row)


def _widget(depth: int, node: Node) -> Widget:
    bounds = node.bounds
    name, value = node.name or node.description, node.value or ""
    return Widget(depth, node.role, name, value, outline.states(node), None if bounds.empty else bounds)
