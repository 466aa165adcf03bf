"""Keeps typed text out of the trace until there is evidence that it is no secret.

An app does not always say that a field is for a password: an empty GTK 4 entry does not, nor does a
terminal's prompt, nor an app without a tree. So there are two kinds of evidence:

- Before the text is typed, the focus is on a widget that cannot hide it. The step is then written as it is.
- Afterwards, the widget reads back as that text. The step has been written without it, and a later record
  reveals it.

Characters that are pressed one by one are judged together, once a step of another kind comes.
"""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from ...actions import Action, Key, Text
from ...errors import Error
from ...protocol.widgets import MayTakeAPassword, PasswordAnswer
from ...trace import records
from ...trace.secrets import MASK, lines_of
from ...wayland.input.keynames import character_of
from ...wayland.protocols.text_input import text_inputs
from ...wayland.scene.windows import Window
from ..core.router import Router
from ..session import Session
from .observer import Observer
from .writer import Writer

Details = Mapping[str, Any]

_NOT_SENT = "[not sent]"


@dataclass
class _Typing:
    """The text of one step, or of several in a row that each press one character."""

    text: str  # with a line end wherever the focus may have moved
    is_by_keys: bool
    locator: str | None  # of the widget that they are pressed in
    window: Window | None
    answer: PasswordAnswer  # to whether it could go into a password field
    left_its_window: bool = False
    hidden_steps: list[tuple[records.Step, Details]] = field(default_factory=list)  # with the true details


class TypedText:
    def __init__(self, router: Router, session: Session, observer: Observer, writer: Writer) -> None:
        self._router = router
        self._session = session
        self._observer = observer
        self._writer = writer
        self._typing: _Typing | None = None
        session.on_scene_change.append(self.check_focus)

    async def vet(self, record: records.Step) -> records.Step:
        """Return a step that is about to be taken, as it may be written."""
        details = record.details
        # A locator's `press` has a key and no actions, and moves the focus first.
        actions: Sequence[Action] = [Key(details["key"])] if "key" in details else details.get("actions", [])
        text = "".join(map(_typed_by, actions))
        is_key = len(actions) == 1 and isinstance(actions[0], Key)
        self.check_focus()
        typing = self._typing
        is_next_key = is_key and text != "\n" and typing and typing.is_by_keys and not typing.left_its_window
        if not (typing and is_next_key and typing.locator == details.get("locator")):
            await self.judge()
            typing = None
        if not (lines_of(text) or any(map(_is_a_character, actions))):
            return record
        if self._session.waits.failure:  # the app has ended, so nothing can show if the text is a password
            return _without_text(record, _NOT_SENT, "unknown")
        focus_may_move = "key" in details or bool(re.search("[\t\n].", text))
        if not typing:
            window = self._session.scene.active
            answer = "no" if "key" in details else await self._ask(focus_may_move)
            typing = self._typing = _Typing("", is_key, details.get("locator"), window, answer)
            self.check_focus()
        if typing.answer == "no" and not (focus_may_move or typing.hidden_steps):
            return record
        self._writer.censor.suspect(typing.text + text, in_place_of=typing.text)
        typing.text += text
        record = _without_text(record, MASK, typing.answer)
        typing.hidden_steps.append((record, details))
        return record

    @property
    def is_due(self) -> bool:
        """Whether text is hidden that is to be judged as its step ends, since no more keys can follow."""
        return bool(self._typing and self._typing.hidden_steps and not self._typing.is_by_keys)

    def check_focus(self) -> None:
        """Note where the text is going, since a password dialog may come and go within one step."""
        if typing := self._typing:
            typing.left_its_window |= self._session.scene.active is not typing.window
            if any(each.enabled and each.takes_a_secret for each in text_inputs(self._session.focused)):
                typing.answer = "yes"

    async def judge(self) -> None:
        """Reveal the text that was typed last, if there is evidence by now that it is no secret."""
        self.check_focus()
        typing, self._typing = self._typing, None
        if not (typing and typing.hidden_steps) or typing.answer == "yes" or typing.left_its_window:
            return
        is_plain = typing.answer == "no" and await self._ask(focus_may_move=False) == "no"
        if not is_plain:
            is_plain = await self._observer.finds(lambda widgets: reads_back(typing.text, widgets))
        if is_plain and self._session.scene.active is typing.window:
            self._writer.censor.suspect("", in_place_of=typing.text)
            for record, details in typing.hidden_steps:
                self._writer.reveal(record, details)

    async def _ask(self, focus_may_move: bool) -> PasswordAnswer:
        with self._observer.own_call(), contextlib.suppress(Error, OSError):
            return await self._router.call(MayTakeAPassword(focus_may_move))
        return "unknown"


def reads_back(text: str, widgets: Sequence[records.Widget]) -> bool:
    """Whether the widgets show every line of the text where it was typed."""
    fields = [each for each in widgets if each.value and each.role != "document"]
    focused = [each for each in fields if "focused" in each.states]
    other_values = [each.value for each in fields if "focused" not in each.states]
    lines = lines_of(text)
    for number, line in enumerate(lines, 1):
        is_last = number == len(lines)
        if any(_shows(each, line, lines.count(line), is_last and text.endswith(line)) for each in focused):
            continue
        # Tab has left it behind in a field. Each counts once, since a password may equal the user's name.
        if is_last or line not in other_values:
            return False
        other_values.remove(line)
    return bool(lines)


def _shows(widget: records.Widget, line: str, times: int, is_unfinished: bool) -> bool:
    if widget.role == "terminal":  # after a prompt, since a password may be a word of earlier output
        return len(re.findall(rf"[$#%>❯] {re.escape(line)} *$", widget.value, re.MULTILINE)) >= times
    if is_unfinished:
        return widget.value.count(line) >= times
    return len(re.findall(rf"{re.escape(line)}(?:\t|$)", widget.value, re.MULTILINE)) >= times


def _typed_by(action: Action) -> str:
    """Return the unmarked text that an action types, or a line end if it may move the focus."""
    if isinstance(action, Key):
        if action.state == "up" or action.key.lower() == "shift":
            return ""
        return character_of(action.key) or "\n"
    return action.text if isinstance(action, Text) and not action.secret else "\n"


def _is_a_character(action: Action) -> bool:
    return isinstance(action, Key) and bool(character_of(action.key))


def _without_text(record: records.Step, stand_in: str, answer: PasswordAnswer) -> records.Step:
    details = record.details
    if "key" in details:
        return replace(record, details={**details, "key": stand_in})
    hidden = [_hidden(action, stand_in, answer) for action in details["actions"]]
    return replace(record, details={**details, "actions": hidden})


def _hidden(action: Action, stand_in: str, answer: PasswordAnswer) -> Action:
    if isinstance(action, Text) and not action.secret:
        return Text(action.text, secret=True) if answer == "yes" else Text(stand_in)
    return Key(stand_in, action.state) if isinstance(action, Key) and _is_a_character(action) else action
