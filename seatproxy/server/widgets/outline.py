"""Widgets as lines of text. Whatever the app says is quoted, so it cannot pass for a line of ours."""

import functools
import itertools
import json
from collections.abc import Callable, Iterator

from ...geometry import Rect
from .atspi.methods import State
from .atspi.node import Node
from .sight import Sighting

_LONGEST_TEXT = 200
_OFFSCREEN_IN_A_ROW = 10
_OPENERS = ("combobox", "menu", "menuitem")  # which go without saying that they are closed
_encode = json.JSONEncoder(ensure_ascii=False).encode
_FLAGS = {
    State.INDETERMINATE: "mixed",
    State.SELECTED: "selected",
    State.EXPANDED: "expanded",
    State.FOCUSED: "focused",
    State.MODAL: "modal",
}

Row = tuple[int, Node | str]
STATES = ("password", "checked", "disabled", "readonly", "collapsed", *_FLAGS.values())


def shortened(text: str, longest: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def quoted(text: str, longest: int = _LONGEST_TEXT) -> str:
    literal = _encode(shortened(text, longest))
    if literal.isprintable():
        return literal
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in literal)


def states(node: Node) -> list[str]:
    flags = {
        "password": node.is_password,
        "checked": node.checked,
        "disabled": not node.enabled,
        "readonly": node.role == "textbox" and node.enabled and not node.editable,
        "collapsed": node.has(State.EXPANDABLE)
        and not node.has(State.EXPANDED)
        and node.role not in _OPENERS,
    }
    return [word for word, holds in flags.items() if holds] + _flags(node.states)


@functools.lru_cache(256)
def _flags(bits: int) -> list[str]:
    return [word for state, word in _FLAGS.items() if bits >> state & 1]


def value_of(node: Node) -> str:
    is_only_named = node.role == "combobox" and node.value == node.name  # that may be only its label
    return "" if is_only_named else node.value or ""


def line(node: Node, ref: str) -> str:
    words = [node.role, *([quoted(node.name)] if node.name else [])]
    words += [f"value={quoted(value)}"] if (value := value_of(node)) else []
    words += [f"description={quoted(node.description)}"] if node.description and not node.name else []
    words += states(node)
    return " ".join([*words, f"[{ref}]", place(node.bounds)])


def role_of(sighting: Sighting) -> str:
    return "text" if sighting.text else "img"


def sighted(sighting: Sighting) -> str:
    """Return a line like a widget's, for what was found by sight."""
    words = [
        role_of(sighting),
        quoted(sighting.text) if sighting.text else "",
        "[seen]",
        place(sighting.bounds),
    ]
    return " ".join(filter(None, words))


def place(bounds: Rect) -> str:
    return "offscreen" if bounds.empty else "({},{} {}x{})".format(*bounds)


def rows(
    nodes: list[Node],
    depth: int = 0,
    *,
    whole: bool = False,
    inside: Callable[[Node], list[Node]] | None = None,
) -> Iterator[Row]:
    """Yield each widget or note with its depth. Unless `whole`, a long run out of view is only counted.

    `inside` gives what to list under a widget, in place of its children.
    """
    blank = {node for node in nodes if node.toolkit.is_filler(node)}
    for offscreen, group in itertools.groupby(
        (node for node in nodes if node not in blank), key=lambda node: node.bounds.empty
    ):
        run = list(group)
        shown = run[:_OFFSCREEN_IN_A_ROW] if offscreen and not whole else run
        for node in shown:
            yield depth, node
            yield from rows(inside(node) if inside else node.children, depth + 1, whole=whole, inside=inside)
            if node.gap:
                yield depth + 1, node.gap.note
        if len(run) > len(shown):
            yield depth, f"{len(run) - len(shown)} more offscreen"
    if blank:
        yield depth, f"{len(blank):,} empty cells in view"
