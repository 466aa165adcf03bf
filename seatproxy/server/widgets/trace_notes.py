"""Tells the trace of the trees that are read anyway, and of the widget that a step finds in one."""

from collections.abc import Iterator

from ...protocol.locators import Words
from ...trace.records import Widget
from ..core.call_log import log
from ..tracing.tracer import Tracer
from . import outline
from .atspi.node import Node
from .sight import Sighting


def saw(tracer: Tracer | None, toplevels: list[Node]) -> None:
    if toplevels and tracer and tracer.run:
        tracer.saw(_Tree(toplevels))


def found(tracer: Tracer | None, target: Node | Sighting, expected: Words | None = None) -> None:
    """Mark the target in the tree that was seen last, with the text that is expected of it."""
    if not (tracer and (step := tracer.open_step)):
        return
    if isinstance(target, Sighting):
        log(f"found {outline.sighted(target)}")
        return tracer.found(target.bounds, None)
    words = [target.role, outline.quoted(target.name) if target.name else ""]
    if expected and not target.is_password:  # and so the text is no password
        step.result["expected"] = expected.source
        words.append(f"value={outline.quoted(target.value)}" if target.value else "")
    log(" ".join(filter(None, ["found", *words, *outline.states(target)])))
    tree = step.last_tree
    marked = tree and isinstance(tree[1], _Tree) and (tree[0], _Tree(tree[1].toplevels, target))
    tracer.found(None if target.bounds.empty else target.bounds, marked or None)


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
