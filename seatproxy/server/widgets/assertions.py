"""Assertions on a locator, which retry until they hold."""

import json
import re
import textwrap
from dataclasses import dataclass, field

from msgspec import structs

from ...errors import ExpectationFailed, UsageError
from ...protocol.locators import ROLES, Words
from ...protocol.widgets import Expect
from ..core.call_log import log
from ..core.waits import deadline
from . import content, excerpts, outline, patterns, states, trace_notes
from .atspi import asking, methods, roles
from .atspi.node import Node, flattened
from .matching import Matches, Target
from .reading import labels
from .reading.snapshot import Snapshot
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
    if expected.negated and expected.claim in ("visible", "hidden"):
        expected = structs.replace(
            expected, claim="hidden" if expected.claim == "visible" else "visible", negated=False
        )
    shapes = _parse(expected.text.source) if expected.claim == "match the tree" and expected.text else []
    is_about_all = expected.claim in ("hidden", "have the count")  # which both say that there is no other
    if not (is_about_all or shapes):
        search.narrow(is_pressed=False)
    unknown = None
    for matches in search.looks(complete=is_about_all and expected.count > 0):
        unknown = None
        try:
            if is_about_all:
                if _has_count(expected, search, matches):
                    return
            elif target := search.one(matches):
                trace_notes.found(search.reader.seat.tracer, target, expected.text)
                if _holds(expected, shapes, search, matches, target) != expected.negated:
                    return
        except (content.UnknownText, states.Unknown) as error:
            unknown = str(error).removesuffix(".")
    if unknown:
        raise ExpectationFailed(f"{failure}. {after} that could not be told: {unknown}.")
    if not (found := matches.targets):
        raise ExpectationFailed(f"{failure}. {after} nothing matched.{search.candidates(matches)}")
    if shapes and expected.text:
        wanted = textwrap.dedent(expected.text.source).strip("\n")
        raise ExpectationFailed(
            f"{failure}:\n{wanted}\n{after} it was:\n{excerpts.of_nodes(search.reader, matches.nodes)}"
        )
    # The text may be a password, so it is told only of a widget that proved to be no password field.
    text = f" {expected.text!r}" if expected.text else ""
    text = text if expected.number is None else f" {expected.number:.15g}"
    raise ExpectationFailed(f"{failure}{text}. {after} it matched {len(found)}:{search.listing(found)}")


def _has_count(expected: Expect, search: Search, matches: Matches) -> bool:
    """Return whether the claim on the number of matches is true. What was not read can only add to them."""
    log(f"it matches {len(matches.targets)}")
    if len(matches.targets) > expected.count:
        return expected.negated
    if (len(matches.targets) == expected.count) == expected.negated:
        return False
    if reason := search.why_there_may_be_more(matches):
        raise states.Unknown(reason)
    return True


def _holds(
    expected: Expect, shapes: list["_Shape"], search: Search, matches: Matches, target: Target
) -> bool:
    """Return whether the claim, without its "not", is true. Raises if that is not known."""
    claim = expected.claim
    if claim == "visible":
        return True
    is_about_text = claim in ("have the text", "contain the text")
    # A text that differs from what OCR read may be just what is drawn.
    if isinstance(target, Sighting) and (expected.negated or not is_about_text):
        raise UsageError(f"{search} is found by sight, so it cannot be expected to {expected.wording}.")
    if expected.text and is_about_text:
        return _has_text(search, matches, target, expected.text, in_part=claim == "contain the text")
    assert isinstance(target, Node)
    if claim == "have the value":
        return _has_value(expected, search, matches, target)
    if claim != "match the tree":
        return states.is_in(search, target, claim)
    snapshot, node = _read_whole(search, matches, target) if expected.negated else (matches.snapshot, target)
    if _matched(shapes, 0, [node]) == len(shapes):
        return True
    if expected.negated and (reason := _why_tree_may_differ(snapshot, node, shapes)):
        raise states.Unknown(reason)
    return False


def _has_value(expected: Expect, search: Search, matches: Matches, node: Node) -> bool:
    if node.role not in (*roles.FIELDS, "cell") and node.value is None:
        raise UsageError(f"{search} is a {node.role}, which holds no value. Use to_have_text.")
    if expected.text:
        return patterns.equal(expected.text, content.text_of(search, matches.snapshot, node))
    bus = search.reader.bus
    told = bus.ask(node.address, methods.NUMBER) if asking.offering(bus, [node], methods.HAS_VALUE) else None
    if told is None or node.role not in ("spinbutton", *roles.WITH_NUMBER):
        raise states.Unknown(f"this {node.role} tells no number. Give the value as a string")
    return f"{node.toolkit.exact_number(told):.15g}" == f"{expected.number:.15g}"


def _read_whole(search: Search, matches: Matches, node: Node) -> tuple[Snapshot, Node]:
    """Return the widget with all that an outline can name in it."""
    snapshot = matches.snapshot
    if any(each.is_text_cut or (each.gap and each.gap.can_be_read) for each in flattened([node])):
        snapshot, node = search.whole(node) or (snapshot, node)
    labels.read(search.reader.bus, flattened([node]), ["description"])
    return snapshot, node


def _why_tree_may_differ(snapshot: Snapshot, node: Node, shapes: list["_Shape"]) -> str | None:
    """Return why the widget may fit the outline, though what was read of it does not."""
    with_value = {shape.role for shape in _all_of(shapes) if shape.value}
    for part in flattened([node]):
        what = f"{part.role} {outline.quoted(part.name)}"
        if part.gap:
            return f"{what}: {part.gap.note}"
        if part.is_text_cut or (part.role in with_value & roles.FIELDS and part.value is None):
            return f"the text of {what} was not all read"
    return next(iter(snapshot.remarks_on_pixels(node.bounds)), None)


def _all_of(shapes: list["_Shape"]) -> list["_Shape"]:
    return [each for shape in shapes for each in (shape, *_all_of(shape.inside))]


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
    if not (flags := set(parts["states"].split())) <= set(outline.STATES):
        raise ValueError(f"the states are {', '.join(outline.STATES)}")
    name, value, description = (
        Words.of("", json.loads(each) if each[0] == '"' else re.compile(each[1:-1])) if each else None
        for each in (parts["name"], parts["value"], parts["description"])
    )
    return _Shape(parts["role"], name, value, description, flags)
