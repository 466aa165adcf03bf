"""Parses what an agent sent, and checks it against the limits, before any of it is done."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import msgspec

from ..actions import Action, DropFiles, Scroll, Text, Wait
from ..errors import UsageError
from ._pyautogui import MAX_NOTCHES, MAX_STEPS, translate
from ._python import MAX_LENGTH
from ._steps import Copy, InputState, Step

WAIT_SECONDS = 1.0
MAX_CODE_LENGTH = 500_000  # some agents write a call for each character that they type
_FENCED = re.compile(r"\s*```(?:\w*[ \t\r]*\n)?(.*)```\s*", re.DOTALL)
_COMMENTS = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Plan(NamedTuple):
    """What an action asks for: steps, and then perhaps the end of the episode."""

    steps: list[Step]
    ending: Literal["done", "fail"] | None = None


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    """A JSON batch, in the form that `seatproxy batch` reads."""

    actions: list[Action]
    schema_version: Literal[1] = 1


@dataclass(frozen=True)
class Reader:
    size: tuple[int, int]
    max_sleep: float

    def read(self, action: object, input_state: InputState) -> Plan:
        """Turn an action into a plan, or raise UsageError. `input_state` is from earlier actions."""
        text = _as_text(action)
        word = _without_comments(text)
        document = _decoded(word) if word.startswith(("[", "{")) else [text]
        parts = document if isinstance(document, list) else [document]
        pieces = [code for part in parts if (code := _code_in(part)) is not None]
        plan = (
            self._read_code(pieces, input_state)
            if pieces and len(pieces) == len(parts)
            else Plan(_batch(document))
        )
        self._check_limits(plan.steps)
        return plan

    def _read_code(self, pieces: list[str], input_state: InputState) -> Plan:
        """Read pieces of code and special words, up to the first DONE or FAIL."""
        code: list[str] = []
        for piece in pieces:
            match _without_comments(piece):
                case "DONE":
                    return Plan(translate(code, self.size, input_state), "done")
                case "FAIL":
                    return Plan(translate(code, self.size, input_state), "fail")
                case "WAIT":
                    code.append(f"import time; time.sleep({min(WAIT_SECONDS, self.max_sleep)})")
                case _:
                    code.append(piece)
        return Plan(translate(code, self.size, input_state))

    def _check_limits(self, steps: list[Step]) -> None:
        slept = sum(step.seconds for step in steps if isinstance(step, Wait))
        typed = sum(len(step.text) for step in steps if isinstance(step, Text | Copy))
        notches = sum(abs(step.dx) + abs(step.dy) for step in steps if isinstance(step, Scroll))
        for amount, limit, what in [
            (slept, self.max_sleep, "seconds of sleep"),
            (len(steps), MAX_STEPS, "inputs"),
            (typed, MAX_LENGTH, "characters of text"),
            (notches, MAX_NOTCHES, "notches of scrolling"),
        ]:
            if amount > limit:
                raise UsageError(f"The action has {amount:g} {what}, and the limit is {limit:g}.")


def _as_text(action: object) -> str:
    if isinstance(action, list | tuple | dict | Action):
        try:
            action = msgspec.json.encode(action).decode()
        except (TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"The batch is not JSON: {error}.") from None
    if not isinstance(action, str):
        raise UsageError(f"An action is a string or a list of actions, not {type(action).__name__}.")
    if len(action) > MAX_CODE_LENGTH:
        raise UsageError(f"The action has {len(action):,} characters, and the limit is {MAX_CODE_LENGTH:,}.")
    return _without_fence(action)


def _without_fence(text: str) -> str:
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def _without_comments(text: str) -> str:
    return _COMMENTS.sub("", text).strip()


def _code_in(part: object) -> str | None:
    """Return the code or special word that an item of a list holds, or None if it is something else."""
    match part:
        # OSWorld's Claude agent wraps each in a dictionary.
        case str(code) | {"action_type": "DONE" | "FAIL" | "WAIT" as code} | {"command": str(code)}:
            return _without_fence(code)
    return None


def _decoded(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(f"Bad JSON batch: {error!s:.300}") from None


def _batch(document: Any) -> list[Step]:
    """Return the actions of a batch, of a list of actions, or of one action."""
    if not (isinstance(document, dict) and "actions" in document):
        document = {"actions": document if isinstance(document, list) else [document]}
    try:
        batch = msgspec.convert(document, _Batch).actions
    except msgspec.ValidationError as error:
        raise UsageError(f"Bad JSON batch: {error!s:.300}".replace("`$.", "`")) from None
    if not batch:
        raise UsageError('The batch is empty. Send one like [{"type": "click", "x": 10, "y": 20}], or WAIT.')
    if any(isinstance(action, DropFiles) for action in batch):
        raise UsageError("drop_files names files outside the episode, so it is not available in one.")
    return list(batch)
