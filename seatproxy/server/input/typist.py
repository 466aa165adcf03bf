"""Types any text exactly, as fast as the app reads it."""

import re
from collections.abc import Awaitable, Callable

from seatproxy.wayland.input.keymap import LENT_SYMBOLS, foreign
from seatproxy.wayland.input.keynames import keysym_of
from seatproxy.wayland.protocols.text_input import text_inputs

from ..capture.repaint import Repaint
from ..session import Session
from .pacing import Pacing

# Some apps garble characters beyond U+FFFF that come as keys, so the runs that hold one go through
# the text input protocol wherever the app uses it.
_NON_ASCII_RUN = re.compile(r"([^\x00-\x7f]+)")
_CHARACTERS_PER_COMMIT = 900  # at four bytes each, within a message
_FIRST_BURST, _LARGEST_BURST = 16, 256
_QUICK_SECONDS = 0.1
_TICK_SECONDS = 0.002  # after which an event is sure to have a later time


class Typist:
    def __init__(
        self,
        session: Session,
        repaint: Repaint,
        pacing: Pacing,
        sync: Callable[[], Awaitable[None]],
        strike: Callable[[list[int]], Awaitable[None]],
    ) -> None:
        """`strike` presses keys and holds them for long enough that a game sees them."""
        self._session = session
        self._agent = session.proxy.agent
        self._repaint = repaint
        self._pacing = pacing
        self._strike = strike
        self._sync = sync
        self._burst = _FIRST_BURST

    async def type(self, text: str) -> None:
        """Type the text. Each newline is waited on, until one has neither closed a dialog nor opened one."""
        self._burst = _FIRST_BURST
        scene = self._session.scene
        while "\n" in text:
            line, _, text = text.partition("\n")
            await self._type(line)
            window = scene.active
            async with self._pacing.confirming():
                await self._type("\n")
            if text:
                await self._pacing.before_keys()
            if scene.active is window:
                break
        await self._type(text)

    async def _type(self, text: str) -> None:
        if text:
            await self._pacing.before_keys()
        toolkit = self._session.toolkit
        text = toolkit.as_keys(text)
        may_commit = toolkit.takes_committed_text
        with self._agent.modifiers_lifted():
            as_keys = ""
            for run in _NON_ASCII_RUN.split(text):
                if (
                    may_commit
                    and run
                    and max(run) > "\uffff"
                    and text_inputs(self._session.seat.focused_link())
                ):
                    await self._press(as_keys)
                    as_keys = "" if await self._commit(run) else run
                else:
                    as_keys += run
            await self._press(as_keys)

    async def ensure_keys(self, needed: list[int], upcoming: list[int]) -> None:
        if not self._agent.has_keys_for(needed):
            await self._session.barrier()
            self._agent.lend_keys(foreign([*needed, *upcoming])[:LENT_SYMBOLS])

    async def _press(self, text: str) -> None:
        keysyms = [keysym_of(character) for character in text]
        now = self._session.services.now
        sent, toolkit = 0, self._session.toolkit
        while sent < len(keysyms):
            await self.ensure_keys(keysyms[sent : sent + 1], keysyms[sent : sent + 50 * LENT_SYMBOLS])
            burst = 1 if toolkit.one_key_at_a_time else self._burst
            goes_alone = not sent and self._pacing.may_open_a_field
            for index, keysym in enumerate(keysyms[sent : sent + (1 if goes_alone else burst)]):
                if not self._agent.has_keys_for([keysym]):
                    break
                if self._could_pass_for_a_repeat(text, sent):
                    if index:
                        break  # so that the first of the two is read
                    await self._session.waits.pause(_TICK_SECONDS)
                if toolkit.polls_input:  # text for any other app is not meant to be polled
                    await self._strike([keysym])
                else:
                    self._agent.key_up(keysym)
                    self._agent.key_down(keysym)
                    self._agent.key_up(keysym)
                sent += 1
            began = now()
            await self._sync()
            quick = now() - began < _QUICK_SECONDS
            self._burst = min(2 * burst, _LARGEST_BURST) if quick else max(1, burst // 2)
            await self._pacing.after_keys(text=True)
            if goes_alone and sent < len(keysyms):
                await self._pacing.before_keys()

    def _could_pass_for_a_repeat(self, text: str, index: int) -> bool:
        link, is_doubled = self._session.focused, index > 0 and text[index].lower() == text[index - 1].lower()
        return bool(is_doubled and link and link.tells_repeats_by_time)

    async def _commit(self, text: str) -> bool:
        seat = self._session.seat
        self._agent.take_turn()
        if not any(each.enabled for each in text_inputs(seat.focused_link())):
            await self._repaint.catch_up()  # a browser enables it a moment after a field gets the focus
        for start in range(0, len(text), _CHARACTERS_PER_COMMIT):
            enabled = [each for each in text_inputs(seat.focused_link()) if each.enabled]
            if not enabled and not start:
                return False
            for text_input in enabled[:1]:
                text_input.emit("commit_string", text[start : start + _CHARACTERS_PER_COMMIT])
                # foot holds the text back if a commit of its own crossed our "done", until one comes that
                # counts it. To other apps a "done" without text means nothing.
                counted = None
                while counted != text_input.commits:
                    counted = text_input.commits
                    text_input.emit("done", counted)
                    await self._sync()
        return True
