"""What a command is, and what it gives back."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from msgspec import Meta, Struct

from ..actions import Action
from ..client.frame import Frame
from ..errors import Error, UsageError
from .screen import Picture, Screen

MOST_CHARACTERS = 40_000  # of an app's text in one reply: MCP clients refuse or cut a much longer one

Start = Annotated[int, Meta(ge=0, description="The `next` of a long text, to read on.")]


class Typed(NamedTuple):
    """The text that a command has put into the app, for the report to look for."""

    text: str
    secret: bool
    is_committed: bool
    """Enter or Tab came after it."""


@dataclass
class Result:
    """What a command has to tell, once for a program and once for a model."""

    facts: dict[str, Any] = field(default_factory=dict)
    """The CLI prints these as JSON."""
    lines: list[str] = field(default_factory=list)
    """The same in few words, for MCP and for plain output. Whatever the app says is quoted."""
    acted: bool = True
    """The app was acted on, so a report of what changed is due."""
    holds: bool = False
    """The action left a key or a button down."""
    typed: list[Typed] = field(default_factory=list)
    error: Error | None = None
    """Why it failed. A batch may have acted before that."""
    frame: Frame | None = None
    """The app after the action, if it has a window."""
    picture: Picture | None = None

    @classmethod
    def answer(cls, text: str, /, **facts: Any) -> Self:
        """Return the result of a command that only reads."""
        return cls(facts, [text], acted=False)

    def add(self, line: str | None, /, **facts: Any) -> None:
        self.lines += [line] if line else []
        self.facts |= facts

    @property
    def text(self) -> str:
        return "\n".join(self.lines) or "Done."


class Form(NamedTuple):
    """How a command is written on the command line. A command may have several forms."""

    name: str
    arguments: tuple[str, ...] = ()
    """The fields that are given without a flag. A final "?" marks one that may be left out."""
    fixed: Mapping[str, object] = {}
    without: tuple[str, ...] = ()
    """The fields that belong to the command's other forms."""
    summary: str | None = None
    """In place of the command's docstring."""


def _tag(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name).lower()


class Command(Struct, tag_field="type", tag=_tag, forbid_unknown_fields=True):
    """A subclass's name in snake case, its docstring and its fields are what users and models read.

    Its `__post_init__` raises UsageError for fields that do not go together.
    """

    read_only: ClassVar[bool] = False
    forms: ClassVar[tuple[Form, ...]] = ()
    """By default there is one, with the command's name and its required fields as arguments."""

    @classmethod
    def verb(cls) -> str:
        return _tag(cls.__name__)

    @property
    def action(self) -> Action | None:
        """The mouse or keyboard action that this command amounts to, if it is nothing more."""
        return None

    def check_alone(self) -> None:
        """Raise UsageError if it is sure to be a mistake, unless it is a step of a batch."""

    def check(self, screen: Screen) -> None:
        """Raise if it could never work, whatever the app shows. A batch calls this before its first step."""

    def run(self, screen: Screen) -> Result:
        raise NotImplementedError


def quoted(value: object) -> str:
    """Return JSON, whose quoting keeps an app's text from passing for ours or steering a terminal."""
    literal = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in literal)


def page(text: str, start: int) -> dict[str, object]:
    """Return the text from `start` on. A long one is cut, and `next` says where it goes on."""
    if start > len(text):
        raise UsageError(f"start={start} is past the end of the text, which has {len(text)} characters.")
    end = start + MOST_CHARACTERS
    return {"text": text[start:end], **({"next": end, "length": len(text)} if end < len(text) else {})}
