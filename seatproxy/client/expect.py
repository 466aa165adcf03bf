"""Assertions that retry until they hold: on a locator in the server, and on a function here."""

import math
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, Generic, NoReturn, Protocol, TypeVar, cast

from ..errors import ExpectationFailed, UsageError
from ..protocol.locators import Steps, Words
from ..protocol.widgets import Claim, Expect, StateName
from . import notes
from .client import Client
from .config import check_timeout
from .handles import blocking, client_of
from .locator import Located, Locator, LocatorCalls, Text, seconds, steps_of

R = TypeVar("R")
POLL_SECONDS = 0.05


class ExpectationCalls(Located):
    """A `not_` assertion needs evidence too: it fails on what is missing, unread or not told."""

    @blocking
    def to_be_visible(self, *, timeout: float | None = None) -> None:
        self._expect("visible", timeout)

    @blocking
    def not_to_be_visible(self, *, timeout: float | None = None) -> None:
        self._expect("visible", timeout, negated=True)

    @blocking
    def to_be_hidden(self, *, timeout: float | None = None) -> None:
        self._expect("hidden", timeout)

    @blocking
    def not_to_be_hidden(self, *, timeout: float | None = None) -> None:
        self._expect("hidden", timeout, negated=True)

    @blocking
    def to_be_enabled(self, *, timeout: float | None = None) -> None:
        self._expect("enabled", timeout)

    @blocking
    def not_to_be_enabled(self, *, timeout: float | None = None) -> None:
        self._expect("enabled", timeout, negated=True)

    @blocking
    def to_be_disabled(self, *, timeout: float | None = None) -> None:
        self._expect("disabled", timeout)

    @blocking
    def not_to_be_disabled(self, *, timeout: float | None = None) -> None:
        self._expect("disabled", timeout, negated=True)

    @blocking
    def to_be_checked(self, checked: bool = True, *, timeout: float | None = None) -> None:
        self._expect("checked" if checked else "unchecked", timeout)

    @blocking
    def not_to_be_checked(self, checked: bool = True, *, timeout: float | None = None) -> None:
        self._expect("checked" if checked else "unchecked", timeout, negated=True)

    @blocking
    def to_be_focused(self, *, timeout: float | None = None) -> None:
        self._expect("focused", timeout)

    @blocking
    def not_to_be_focused(self, *, timeout: float | None = None) -> None:
        self._expect("focused", timeout, negated=True)

    @blocking
    def to_be_selected(self, *, timeout: float | None = None) -> None:
        self._expect("selected", timeout)

    @blocking
    def not_to_be_selected(self, *, timeout: float | None = None) -> None:
        self._expect("selected", timeout, negated=True)

    @blocking
    def to_be_expanded(self, *, timeout: float | None = None) -> None:
        self._expect("expanded", timeout)

    @blocking
    def not_to_be_expanded(self, *, timeout: float | None = None) -> None:
        self._expect("expanded", timeout, negated=True)

    @blocking
    def to_have_text(self, text: Text, *, timeout: float | None = None) -> None:
        """It has exactly that text, or text in which the pattern is found."""
        self._expect("have the text", timeout, text=Words.of("text", text))

    @blocking
    def not_to_have_text(self, text: Text, *, timeout: float | None = None) -> None:
        self._expect("have the text", timeout, text=Words.of("text", text), negated=True)

    @blocking
    def to_contain_text(self, text: Text, *, timeout: float | None = None) -> None:
        self._expect("contain the text", timeout, text=Words.of("text", text))

    @blocking
    def not_to_contain_text(self, text: Text, *, timeout: float | None = None) -> None:
        self._expect("contain the text", timeout, text=Words.of("text", text), negated=True)

    @blocking
    def to_have_value(self, value: Text | float, *, timeout: float | None = None) -> None:
        """A field or a cell holds that text, or a slider or a spin button that number."""
        self._expect("have the value", timeout, **_value(value))

    @blocking
    def not_to_have_value(self, value: Text | float, *, timeout: float | None = None) -> None:
        self._expect("have the value", timeout, **_value(value), negated=True)

    @blocking
    def to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        self._expect("have the count", timeout, count=_count(count))

    @blocking
    def not_to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        self._expect("have the count", timeout, count=_count(count), negated=True)

    @blocking
    def to_match_tree(self, outline: str, *, timeout: float | None = None) -> None:
        """It fits these lines, written as `tree()` gives them. A widget or state left out may be anything."""
        self._expect("match the tree", timeout, text=_outline(outline))

    @blocking
    def not_to_match_tree(self, outline: str, *, timeout: float | None = None) -> None:
        self._expect("match the tree", timeout, text=_outline(outline), negated=True)

    def _expect(self, claim: StateName | Claim, timeout: float | None, **details: Any) -> None:
        self._client.call(Expect(self._steps, claim, **details, timeout=seconds(timeout)))


def _count(count: int) -> int:
    if not (isinstance(count, int) and count >= 0):
        raise UsageError(f"count must be a whole number from 0 up, not {count!r:.80}.")
    return count


def _outline(outline: str) -> Words:
    if not isinstance(outline, str):
        raise UsageError(f"The outline must be a string, not {outline!r:.80}.")
    return Words(outline)


def _value(value: Text | float) -> dict[str, Any]:
    """Return the field of the request that carries this kind of value."""
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return {"number": float(value)}
    return {"text": Words.of("A value that is no number", value)}


class Expectation(ExpectationCalls):
    """Made by `expect`."""


class PollCalls(Generic[R]):
    """An exception from the function counts as not yet: a file may be still to come."""

    def __init__(self, function: Callable[[], object], *, timeout: float = 30) -> None:
        if not callable(function):
            raise UsageError(f"expect.poll takes a function, such as path.read_text, not {function!r:.80}.")
        self._function, self._timeout = function, check_timeout(timeout)

    def __bool__(self) -> NoReturn:
        raise UsageError(
            "expect.poll(...) is neither true nor false. Call one of its assertions, such as to_equal."
        )

    def to_equal(self, value: object) -> R:
        return self._until(f"equal {value!r:.2000}", lambda result: result == value)

    def to_contain(self, part: object) -> R:
        return self._until(f"contain {part!r:.2000}", lambda result: part in result)

    def to_match(self, pattern: Text) -> R:
        """The regular expression is found in it."""
        compiled = re.compile(pattern)
        return self._until(f"match {compiled!r}", compiled.search)

    def to_be_truthy(self) -> R:
        return self._until("be true", bool)

    def _until(self, claim: str, holds: Callable[[Any], object]) -> R:
        raise NotImplementedError

    def _tries(self) -> Iterator[None]:
        end = time.monotonic() + self._timeout
        while time.monotonic() < end:
            yield
        yield

    @property
    def _name(self) -> str:
        return str(getattr(self._function, "__name__", "function"))

    def _conclude(self, claim: str, began: float, failure: ExpectationFailed | None) -> None:
        """Add the poll to the traces, and raise its failure. The value is left out: it may be a secret."""
        to = claim if claim == "be true" else claim.partition(" ")[0]
        notes.add_to_all("poll", {"function": self._name, "to": to}, failure, began)
        if failure:
            raise failure

    def _failure(self, claim: str, last: object) -> ExpectationFailed:
        did = "raised" if isinstance(last, Exception) else "gave"
        return ExpectationFailed(
            f"Expected {self._name}() to {claim}. After {self._timeout:g} s it {did} {last!r:.2000}."
        )


class Poll(PollCalls[None]):
    """Made by `expect.poll`."""

    def _until(self, claim: str, holds: Callable[[Any], object]) -> None:
        began = time.time()
        for _ in self._tries():
            try:
                if holds(last := self._function()):
                    failure = None
                    break
            except Exception as error:
                last = error
            time.sleep(POLL_SECONDS)
        else:
            failure = self._failure(claim, last)
        self._conclude(claim, began, failure)


L = TypeVar("L", contravariant=True)
E = TypeVar("E", covariant=True)
P = TypeVar("P")


class _Expect(Protocol[L, E, P]):
    poll: type[P]

    def __call__(self, locator: L) -> E: ...


def with_poll(poll: type[P]) -> Callable[[Callable[[L], E]], _Expect[L, E, P]]:
    def attach(function: Callable[[L], E]) -> _Expect[L, E, P]:
        both = cast(_Expect[L, E, P], function)
        both.poll = poll
        return both

    return attach


@with_poll(Poll)
def expect(locator: Locator) -> Expectation:
    """Assertions that retry for `timeout` seconds, by default the launch's, then raise ExpectationFailed."""
    return Expectation(*subject(locator, Locator))


def subject(locator: LocatorCalls, *kinds: type) -> tuple[Client, Steps]:
    if not isinstance(locator, kinds):
        raise UsageError(f"expect takes what app.locator() or app.ref() returns, not {locator!r:.80}.")
    return client_of(locator), steps_of(locator)
