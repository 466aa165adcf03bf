"""Assertions on a locator, which retry until they hold."""

import json
import re
import textwrap
from dataclasses import dataclass, field

from ...errors import ExpectationFailed, UsageError
from ...protocol.locators import ROLES
from ...protocol.widgets import Expect
from ..core.call_log import log
from ..core.waits import deadline
from .atspi import outline
from .atspi.atspi import State
from .atspi.node import Node
from .search import Search
from .sightings import is_sighting
from .widgets import Snapshot

_TEXT = r'"(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)*/'
_OUTLINE_LINE = re.compile(
    rf"(?:- )?(?P<role>\w+)(?: (?P<name>{_TEXT}))?(?: value=(?P<value>{_TEXT}))?"
    rf"(?: description=(?P<description>{_TEXT}))?(?P<states>(?: [a-z]+)*?)"
    r"(?: \[e\d+\])?(?: offscreen| \(-?\d+,-?\d+ \d+x\d+\))?:?"
)
_MOST_LEVELS = 100


def retry(expected: Expect, search: Search) -> None:
    shapes = _parse(expected.text.source) if expected.claim == "match the tree" and expected.text else []
    log(f"waiting for {search} to {expected.wording}")
    for snapshot in search.snapshots():
        if _holds(expected, shapes, search, snapshot):
            return
    failure, after = f"Expected {search} to {expected.wording}", f"After {deadline().seconds:g} s"
    found = search.all(snapshot)
    if expected.claim in ("be hidden", "have the count") and len(found) == expected.count:
        raise ExpectationFailed(f"{failure}. {after} that could not be told: {search.unseen}.")
    if not found:
        raise ExpectationFailed(f"{failure}. {after} nothing matched.{search.candidates(snapshot)}")
    if shapes and expected.text:
        wanted = textwrap.dedent(expected.text.source).strip("\n")
        raise ExpectationFailed(f"{failure}:\n{wanted}\n{after} it was:\n{search.widgets.outline(found)}")
    # The text may be a password, so it is told only of a widget that proved to be no password field.
    text = f" {expected.text!r}" if expected.text else ""
    raise ExpectationFailed(f"{failure}{text}. {after} it matched {len(found)}:{search.listing(found)}")


def _holds(expected: Expect, shapes: list["_Shape"], search: Search, snapshot: Snapshot) -> bool:
    if expected.claim in ("be hidden", "have the count"):  # which both say that there is no other
        log(f"it matches {(count := len(search.all(snapshot)))}")
        return count == expected.count and not search.unseen
    if not (node := search.one(snapshot)):
        log("nothing matches")
        return False
    search.widgets.witness.found(node, expected.text)
    if is_sighting(node) and expected.claim not in ("be visible", "have the text", "contain the text"):
        raise UsageError(f"{search} is found by sight, so it cannot be expected to {expected.wording}.")
    match expected.claim:
        case "be enabled" | "be disabled":
            return node.enabled == (expected.claim == "be enabled")
        case "be checked" | "be unchecked":
            return node.checked == (expected.claim == "be checked")
        case "be focused":
            return node.has(State.FOCUSED)
        case "have the text" if expected.text:
            return expected.text.equal(search.text_of(node))
        case "contain the text" if expected.text:
            inside = [each.words for each in node.descendants() if node.value is None]
            return any(map(expected.text.found_in, [search.text_of(node), *inside]))
        case "match the tree":
            return _matched(shapes, 0, [node]) == len(shapes)
    return expected.claim == "be visible"


@dataclass
class _Shape:
    """A line of an outline, and the lines under it."""

    role: str
    name: str | re.Pattern[str] | None
    value: str | re.Pattern[str] | None
    description: str | re.Pattern[str] | None
    states: set[str]
    inside: list["_Shape"] = field(default_factory=list)

    def fits(self, node: Node) -> bool:
        return (
            self.role == node.role
            and _reads(self.name, node.name)
            and _reads(self.value, node.value or "")
            and _reads(self.description, node.description)
            and self.states <= set(outline.states(node))
            and _matched(self.inside, 0, node.children) == len(self.inside)
        )


def _reads(wanted: str | re.Pattern[str] | None, text: str) -> bool:
    if isinstance(wanted, str):
        return wanted in (text, outline.shortened(text))
    return not wanted or bool(wanted.search(text))


def _matched(shapes: list[_Shape], done: int, nodes: list[Node]) -> int:
    """How many are found in order, at any depth. An inner match leaves more for the next."""
    for node in nodes:
        if done < len(shapes):
            further = _matched(shapes, done, node.children)
            done = done + 1 if further == done and shapes[done].fits(node) else further
    return done


def _parse(text: str) -> list[_Shape]:
    levels: list[tuple[int, list[_Shape]]] = [(-1, [])]
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.strip().startswith("..."):
            continue
        indent = len(line) - len(line.lstrip())
        while levels[-1][0] >= indent:
            levels.pop()
        try:
            levels[-1][1].append(shape := _shape(line.strip()))
        except (ValueError, re.error) as error:
            raise UsageError(f"Line {number} of the outline, {line.strip()!r:.80}: {error}.") from None
        levels.append((indent, shape.inside))
    if not levels[0][1] or len(levels) > _MOST_LEVELS:
        raise UsageError(f"The outline must name a widget, and have at most {_MOST_LEVELS} levels.")
    return levels[0][1]


def _shape(line: str) -> _Shape:
    if not (parts := _OUTLINE_LINE.fullmatch(line)):
        raise ValueError('write it as the tree does, such as: textbox "Name" value="Ada" focused')
    if parts["role"] not in ROLES:
        raise ValueError(f"the roles are {', '.join(ROLES)}")
    if not (states := set(parts["states"].split())) <= set(outline.STATES):
        raise ValueError(f"the states are {', '.join(outline.STATES)}")
    name, value, description = (
        each and (json.loads(each) if each[0] == '"' else re.compile(each[1:-1]))
        for each in (parts["name"], parts["value"], parts["description"])
    )
    return _Shape(parts["role"], name, value, description, states)
