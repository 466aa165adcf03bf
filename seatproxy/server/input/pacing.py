"""The pauses that apps count on, because a person cannot help making them.

An app that has read a key has not always been able to use it. Input is as fast as the app reads it
everywhere but at the few places listed here, where it would be lost without a word.
"""

import contextlib
import math
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable

from seatproxy.errors import AppHung
from seatproxy.linux import workload
from seatproxy.wayland.input.keynames import parse_chord
from seatproxy.wayland.protocols.text_input import text_inputs
from seatproxy.wayland.scene.canvas import Canvas
from seatproxy.wayland.scene.windows import Window

from ..capture.repaint import Repaint
from ..core.call_log import log
from ..core.waits import deadline
from ..session import Session

_CHECKING_SECONDS = 0.18  # a file dialog may enable its button 150 ms after the last key
_QUEUE_SECONDS, _LOOK_SECONDS = 0.25, 0.002
_FRAME_SECONDS = 0.05  # after which a frame may not be coming
_CTRL, _ALT = parse_chord("ctrl+alt")
_EDITING = frozenset(parse_chord("a+c+v+x+z") + parse_chord("Home+End+Left+Right+BackSpace+Delete"))


class Pacing:
    def __init__(self, session: Session, repaint: Repaint, sync: Callable[[], Awaitable[None]]) -> None:
        self._session = session
        self._repaint = repaint
        self._sync = sync
        self._window: Window | None = None  # the last that was ready for keys
        self._typed_at = -math.inf
        self._follows_a_command = False
        self._has_had_keys = False  # that window
        self.may_open_a_field = False
        """Whether the next key may bring up the field that takes those after it."""
        self._opening_key_at: float | None = None  # when the app read such a key

    async def before_any_input(self) -> None:
        """Wait until it is known which windows a modal dialog blocks."""
        session = self._session
        if not await session.waits.until(lambda: not session.scene.checking_modality, deadline().patience):
            raise AppHung(f"{session.name} is hung: it has not shown which of its windows take input.")

    async def before_keys(self) -> None:
        """Wait for a new window, which drops keys until a widget has the focus, or for one that opens."""
        session = self._session
        if session.scene.active is not self._window or session.proxy.frames.window_is_opening():
            await self._sync()
            await self._repaint.catch_up()
            await self.before_any_input()
            self._window = session.scene.active
            self._typed_at, self._has_had_keys = -math.inf, False
        await self._wait_for_a_new_field()
        if inputs := text_inputs(session.focused):
            self.may_open_a_field = not any(each.enabled for each in inputs)
        else:  # the app does not tell when a field has the focus
            self.may_open_a_field = bool(self._dialog) and not self._has_had_keys

    async def _wait_for_a_new_field(self) -> None:
        """Wait for a field that the last key has brought up, as a slash does in a file dialog.

        It has the focus at once, but drops keys until it has been drawn.
        """
        key_at, self._opening_key_at = self._opening_key_at, None
        if key_at is not None and key_at == self._repaint.last_input_at:
            await self._session.barrier()
            inputs = text_inputs(self._session.focused)
            if not inputs or any(each.enabled for each in inputs):
                await self._repaint.catch_up()

    def note_chord(self, keysyms: list[int]) -> None:
        """Note whether the keys that were just pressed are a command, other than one that only edits text."""
        *held, key = keysyms
        self._follows_a_command |= _ALT in held or (_CTRL in held and key not in _EDITING)

    async def before_text(self) -> None:
        """Wait for the app to carry out an earlier command, which may open or empty the field."""
        if self._follows_a_command:
            self._follows_a_command = False
            await self._repaint.catch_up()

    async def after_keys(self, *, text: bool) -> None:
        """Wait until an app that drops queued keys has worked through its queue."""
        self._opening_key_at = self._repaint.last_input_at if self.may_open_a_field else None
        self._has_had_keys, self.may_open_a_field = True, False
        if text:
            self._typed_at = self._session.services.now()
        if self._window and self._session.toolkit.drops_queued_keys:
            await self._wait_until_asleep(self._window)

    async def _wait_until_asleep(self, window: Window) -> None:
        """Wait, though not for long, until no thread of the window's process has work to do."""
        now = self._session.services.now
        end = now() + _QUEUE_SECONDS
        while now() < end and workload.sample([window.pid]).runnable:
            await self._session.waits.pause(_LOOK_SECONDS)

    @contextlib.asynccontextmanager
    async def closing(self) -> AsyncIterator[None]:
        """Keep frame callbacks apart from input that may close a menu or a dialog, if the app needs that.

        A person presses long after the last repaint, and so hardly ever meets the fault.
        """
        session, window = self._session, self._session.scene.active
        may_close = session.scene.popups or self._dialog
        if not (window and may_close and session.toolkit.crashes_on_frame_while_closing):
            yield
            return
        with session.proxy.frames.withheld():
            await session.barrier()
            await self._wait_until_asleep(window)
            yield

    def for_wheel(self, notches: int) -> Callable[[], Awaitable[None]]:
        """Return what to await after each notch of one turn, so that an app that needs to can draw it.

        The waits end once a picture comes a second time, as there is nothing left to scroll then.
        """
        session = self._session
        is_paced = notches > 1 and session.toolkit.needs_frame_per_notch
        canvas, pictures = Canvas(), set[int]()

        async def after_notch() -> None:
            nonlocal is_paced
            if not is_paced:
                return
            version = session.scene.version  # an earlier frame may be from before the notch
            if not await session.waits.until(lambda: session.scene.version != version, _FRAME_SECONDS):
                await self._repaint.catch_up()
            canvas.update(await session.layout())
            picture = zlib.crc32(canvas.crop(canvas.bounds))
            is_paced = picture not in pictures
            pictures.add(picture)

        return after_notch

    async def after_wheel(self) -> None:
        """Wait until the app takes the wheel to have stopped, or its picture would pass for settled."""
        if seconds := self._session.toolkit.wheel_rest_seconds:
            await self._session.waits.pause(seconds)

    async def before_confirming(self) -> None:
        """Wait for a dialog to check what was typed. It does once typing stops, and takes no OK before."""
        remaining = self._typed_at + _CHECKING_SECONDS - self._session.services.now()
        if remaining > 0 and self._dialog:
            log("waiting for the dialog to check what was typed")
            await self._session.waits.pause(remaining)
            await self._sync()

    async def before_choosing(self, pressed_at: float) -> None:
        """Wait until a menu that was opened by the press at that time shows, and takes clicks."""
        session, frames = self._session, self._session.proxy.frames
        if seconds := frames.popup_opening_seconds():
            await session.waits.until(lambda: not frames.popup_opening_seconds(), seconds)
        if session.scene.popups:
            remaining = pressed_at + session.toolkit.menu_opening_seconds - session.services.now()
            if remaining > 0:
                log("waiting for the menu to take clicks")
                await session.waits.pause(remaining)

    @contextlib.asynccontextmanager
    async def confirming(self) -> AsyncIterator[None]:
        """Wait before and after a key that may close a dialog, or later keys would be lost with it."""
        await self.before_confirming()
        dialog, bound = self._dialog, self._session.toolkit.dialog_closing_seconds
        yield
        if dialog:
            await self._session.waits.until(lambda: self._dialog is not dialog, bound)

    @property
    def _dialog(self) -> Window | None:
        scene = self._session.scene
        window = scene.active
        return window if window and (window.modal or scene.parent_of(window)) else None
