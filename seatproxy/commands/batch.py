"""Runs several commands as one."""

import contextlib
import itertools
import math
import re
import time
from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta

from ..actions import Action, with_points
from ..client.handles import client_of
from ..errors import AppHung, Error, Timeout, UsageError
from ..protocol.requests import CatchUp, Check
from .base import Command, Result, Typed
from .catalog import Step
from .inputs import typed_by
from .report import GONE
from .screen import Screen


class Batch(Command):
    """Run several steps in order, with one result. All are checked first, and a failure stops it."""

    actions: Annotated[list[Step], Meta(min_length=1)]
    timeout: float | None = None

    def run(self, screen: Screen) -> Result:
        """Send each row of plain actions to the seat together, so that nobody comes between them."""
        result, done = Result(), 0
        groups, timeout = _grouped(self.actions), self.timeout
        deadline = time.monotonic() + (timeout or math.inf)
        try:
            if len(groups) > 1:
                _check(screen, groups)
            with screen.until(deadline):
                for group in groups:
                    if done:
                        client_of(screen.app).call(CatchUp())  # a key must not arrive before its dialog
                        timeout = timeout and deadline - time.monotonic()
                    if timeout is not None and timeout <= 0:
                        raise Timeout(f"The batch passed its deadline of {self.timeout:g} s.")
                    _run_group(screen, group, done, timeout, result)
                    done += len(group)
        except Error as error:
            done = error.delivered = done + error.delivered
            result.error, result.acted = error, done > 0 and not isinstance(error, (*GONE, AppHung))
            if screen.for_model:
                error.add_note(f"{done} of {len(self.actions)} actions were delivered.")
        result.facts = {"delivered": done, **result.facts}
        return result


def _run_group(
    screen: Screen, group: list[Command], first: int, timeout: float | None, result: Result
) -> None:
    if actions := _actions_of(group):
        result.typed = [each._replace(is_committed=True) for each in result.typed] + typed_by(actions)
        with _counted_from(first):
            return screen.batch(actions, paced=True, timeout=timeout)
    if getattr(group[0], "secret", False):  # now, since it may fail with a part of the text in the field
        result.typed.append(Typed("", secret=True, is_committed=True))
    try:
        own = group[0].run(screen)
    except Error as error:
        error.delivered = 0  # of steps. The seat may have counted the clicks and keys of this one
        raise
    if own.acted:
        result.typed = [each._replace(is_committed=True) for each in result.typed] + own.typed
    result.facts.setdefault("steps", []).append({"index": first, **own.facts})
    if own.lines and not own.facts.get("verified"):  # which goes without saying, as it would have failed
        result.add(f"{group[0].verb()} at [{first}]: {own.text}")


def _grouped(steps: Sequence[Command]) -> list[list[Command]]:
    """Return each row of plain actions as a group, and each other step as a group by itself."""
    groups: list[list[Command]] = []
    for is_plain, row in itertools.groupby(steps, key=lambda step: step.action is not None):
        listed = list(row)
        groups += [listed] if is_plain else [[step] for step in listed]
    return groups


def _actions_of(group: Sequence[Command]) -> list[Action]:
    return [action for step in group if (action := step.action)]


def _check(screen: Screen, groups: list[list[Command]]) -> None:
    """Raise what can be known before the first step. A point is left for later, as the frame may change."""
    first = 0
    for group in groups:
        with _counted_from(first):
            if actions := [with_points(each, lambda x, y: (0, 0)) for each in _actions_of(group)]:
                client_of(screen.app).call(Check(actions, balanced=True))
            else:
                _check_step(screen, group[0])
        first += len(group)


def _check_step(screen: Screen, step: Command) -> None:
    try:
        step.check(screen)
    except UsageError as error:
        raise type(error)(f"actions[0]: {error}") from None


@contextlib.contextmanager
def _counted_from(first: int) -> Iterator[None]:
    """Turn the index that an error gives within a group into the step's index in the whole batch."""
    try:
        yield
    except UsageError as error:
        error.args = (re.sub(r"^actions\[(\d+)]", lambda n: f"actions[{first + int(n[1])}]", str(error)),)
        raise
