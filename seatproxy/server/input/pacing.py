"""The pauses that apps count on, because a person cannot help making them.

An app that has read a key has not always been able to use it. Input is as fast as the app reads it
everywhere but at the few places listed here, where it would be lost without a word.
"""

import contextlib
import math
from collections.abc import AsyncIterator, Awaitable, Callable

from seatproxy.linux import processes, workload
from seatproxy.wayland.scene.windows import Window

from ..capture.repaint import Repaint
from ..core.call_log import log
from ..session import Session

_CHECKING_SECONDS = 0.18  # GTK's file dialog enables its button 150 ms after the last key
_CLOSING_SECONDS = 0.3  # a button that a key presses acts up to 250 ms later
_GTK3_CLOSING_SECONDS = 0.65  # its file dialog takes twice that
_GTK3_MENU_SECONDS = 0.55
_GTK_3_24_49 = 2417  # in its library's name. The newest that is known to take a quick click in a menu
_QUEUE_SECONDS, _LOOK_SECONDS = 0.25, 0.002


class Pacing:
    def __init__(self, session: Session, repaint: Repaint, sync: Callable[[], Awaitable[None]]) -> None:
        self._session = session
        self._repaint = repaint
        self._sync = sync
        self._window: Window | None = None  # the last that was ready for keys
        self._typed_at = -math.inf
        self._mpv: int | None = None  # its pid
        self.one_key_at_a_time = False

    async def before_keys(self) -> None:
        """A new window drops keys until a widget has the focus, and one that is opening gets none."""
        session = self._session
        if session.scene.active is not self._window or session.proxy.frames.window_is_opening():
            await self._sync()
            await self._repaint.catch_up()
            self._window = window = session.scene.active
            self._typed_at = -math.inf
            pid = window.pid if window else 0
            self._mpv = pid if processes.has_loaded(pid, b"/mpv\n") else None
            # SDL takes a key that is pressed twice at once for a held one, and games keep short queues.
            self.one_key_at_a_time = bool(self._mpv) or processes.has_loaded(pid, b"/libSDL")

    async def after_keys(self, *, text: bool) -> None:
        """mpv reads keys in one thread, and throws away all but seven of those that wait for another."""
        now = self._session.services.now
        if text:
            self._typed_at = now()
        if self._mpv:
            end = now() + _QUEUE_SECONDS
            while now() < end and workload.sample([self._mpv]).runnable:
                await self._session.waits.pause(_LOOK_SECONDS)

    async def before_confirming(self) -> None:
        """A dialog checks what was typed once the typing has stopped. Until then it may not take an OK."""
        remaining = self._typed_at + _CHECKING_SECONDS - self._session.services.now()
        if remaining > 0 and self._dialog:
            log("waiting for the dialog to check what was typed")
            await self._session.waits.pause(remaining)
            await self._sync()

    async def before_choosing(self, pressed_at: float) -> None:
        """GTK 3.24.52 ignores a click in a menu for half a second after the press that opened it."""
        session, window = self._session, self._session.scene.active
        remaining = pressed_at + _GTK3_MENU_SECONDS - session.services.now()
        is_early = remaining > 0 and session.scene.popups
        if is_early and window and processes.loaded_version(window.pid, b"/libgtk-3.so.0.") > _GTK_3_24_49:
            log("waiting for the menu to take clicks")
            await session.waits.pause(remaining)

    @contextlib.asynccontextmanager
    async def confirming(self) -> AsyncIterator[None]:
        """Goes round a key that may close a dialog. The keys after it would go with the dialog."""
        await self.before_confirming()
        dialog = self._dialog
        yield
        if dialog:
            is_gtk3 = processes.has_loaded(dialog.pid, b"/libgtk-3.")
            bound = _GTK3_CLOSING_SECONDS if is_gtk3 else _CLOSING_SECONDS
            await self._session.waits.until(lambda: self._dialog is not dialog, bound)

    @property
    def _dialog(self) -> Window | None:
        scene = self._session.scene
        window = scene.active
        return window if window and (window.modal or scene.parent_of(window)) else None
