"""Assertions on a locator, which retry until they hold."""

import json
import re
import textwrap
from dataclasses import dataclass, field

from ...errors import ExpectationFailed, UsageError
from ...protocol.locators import ROLES, Words
from ...protocol.widgets import Expect
from ..core.call_log import log
from ..core.waits import deadline
from . import content, listing, outline, patterns, trace_notes
from .atspi import asking
from .atspi.methods import State
from .atspi.node import Node
from .matching import Matches, Target
from .search import Search
from .sight import Sighting

_TEXT = r'"(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)*/'
_OUTLINE_LINE = re.compile(
    rf"(?:- )?(?P<role>\w+)(?: (?P<name>{_TEXT}))?(?: value=(?P<value>{_TEXT}))?"
    rf"(?: description=(?P<description>{_TEXT}))?(?P<states>(?: [a-z]+)*?)"
    r"(?: \[e\d+\])?(?: offscreen| \(-?\d+,-?\d+ \d+x\d+\))?:?"
)
_MOST_LEVELS = 100


def retry(expected: Expect, search: Search) -> None:
    log(f"waiting for {search} to {expected.wording}")
    failure, after = f"Expected {search} to {expected.wording}", f"After {deadline().seconds:g} s"
    shapes = _parse(expected.text.source) if expected.claim == "match the tree" and expected.text else []
    is_about_all = expected.claim in ("be hidden", "have the count")  # which both say that there is no other
    unknown = None
    for matches in search.looks(complete=is_about_all and expected.count > 0):
        unknown = None
        if is_about_all:
            log(f"it matches {len(matches.targets)}")
            if len(matches.targets) == expected.count and not (
                unknown := search.why_there_may_be_more(matches)
            ):
                return
        elif target := search.one(matches):
            trace_notes.found(search.reader.seat.tracer, target, expected.text)
            try:
                if _holds(expected, shapes, search, matches, target):
                    return
            except content.UnknownText as error:
                unknown = str(error).removesuffix(".")
    if unknown:
        raise ExpectationFailed(f"{failure}. {after} that could not be told: {unknown}.")
    if not (found := matches.targets):
        raise ExpectationFailed(f"{failure}. {after} nothing matched.{search.candidates(matches)}")
    if shapes and expected.text:
        wanted = textwrap.dedent(expected.text.source).strip("\n")
        raise ExpectationFailed(
            f"{failure}:\n{wanted}\n{after} it was:\n{listing.as_text(search.reader, matches.nodes)}"
        )
    # The text may be a password, so it is told only of a widget that proved to be no password field.
    text = f" {expected.text!r}" if expected.text else ""
    raise ExpectationFailed(f"{failure}{text}. {after} it matched {len(found)}:{search.listing(found)}")


def _holds(
    expected: Expect, shapes: list["_Shape"], search: Search, matches: Matches, target: Target
) -> bool:
    if expected.claim == "be visible":
        return True
    if expected.text and expected.claim in ("have the text", "contain the text"):
        return _has_text(search, matches, target, expected.text, in_part=expected.claim == "contain the text")
    if isinstance(target, Sighting):
        raise UsageError(f"{search} is found by sight, so it cannot be expected to {expected.wording}.")
    match expected.claim:
        case "be enabled" | "be disabled":
            return target.enabled == (expected.claim == "be enabled")
        case "be checked" | "be unchecked":
            return target.checked == (expected.claim == "be checked")
        case "be focused":
            return target.has(State.FOCUSED)
    return _matched(shapes, 0, [target]) == len(shapes)


def _has_text(search: Search, matches: Matches, target: Target, wanted: Words, *, in_part: bool) -> bool:
    is_so = patterns.found_in if in_part else patterns.equal
    if isinstance(target, Sighting) or target.value is not None:
        return is_so(wanted, content.text_of(search, matches.snapshot, target))
    if in_part and any(is_so(wanted, line) for line in content.lines_inside(target)):
        return True  # whatever else is there
    text = content.text_of(search, matches.snapshot, target)
    return is_so(wanted, text) or is_so(wanted, asking.on_one_line(text))  # a label may break anywhere


@dataclass
class _Shape:
    """A line of an outline, and the lines under it."""

    role: str
    name: Words | None
    value: Words | None
    description: Words | None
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


def _reads(wanted: Words | None, text: str) -> bool:
    return not wanted or patterns.equal(wanted, text) or wanted == Words(outline.shortened(text))


def _matched(shapes: list[_Shape], done: int, nodes: list[Node]) -> int:
    """Return how many of the shapes are found in order, at any depth, given that `done` of them have been."""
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
        Words.of("", json.loads(each) if each[0] == '"' else re.compile(each[1:-1])) if each else None
        for each in (parts["name"], parts["value"], parts["description"])
    )
    return _Shape(parts["role"], name, value, description, states)
