"""Changing one window's size or state, and seeing that the desktop and the app went along with it."""

from collections.abc import Callable

from ...errors import NoWindow, Refused, UsageError
from ...wayland.protocols.connection import Size
from ...wayland.protocols.sizing import FULLSCREEN, MAXIMIZED, sizing_of
from ...wayland.scene.buffer import MAX_PIXELS, MAX_SIDE
from ...wayland.scene.layout import scale_of, size_in_frame
from ...wayland.scene.windows import Window
from ..capture.repaint import Repaint
from ..core.waits import deadline
from ..session import Session

# No protocol reports a refusal, so a desktop or an app gets this long to comply.
_REFUSAL_SECONDS = 1.5
_DRAW_SECONDS = 5.0
_SETTLE_SECONDS = 1.0
_HEADLESS_ADVICE = 'Launch it with display="headless", where every size can be had.'


class Resizing:
    def __init__(self, session: Session, repaint: Repaint, window: Window) -> None:
        self._session = session
        self._repaint = repaint
        self._window = window
        self._sizing = sizing_of(window)
        self._scale = scale_of(session.scene, window)
        self._name = f"The window {window.title!r}"

    async def resize(self, width: int, height: int) -> None:
        if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
            raise UsageError(f"A frame is at most {MAX_SIDE} pixels a side, and {MAX_PIXELS} in all.")
        size = max(1, round(width / self._scale)), max(1, round(height / self._scale))
        self._check_limits(size, f"{width}x{height}")
        self._check_host_reports_states("resized")
        await self.restore()
        before = self._window.geometry[2:]
        if not await self._have_app_draw(size):
            self._sizing.resize(
                self._window.geometry[2:] if self._sizing.floating else before, as_if_tiled=False
            )
            raise self._other_size(f"{width}x{height}")
        if not (self._sizing.floating or await self._host_agrees_to(size)):
            if self._sizing.size == size:
                self._sizing.resize(before, as_if_tiled=False)
            await self._drawn_at(lambda: self._sizing.size)
            raise Refused(
                f"{self._name} is tiled, so the desktop decides its size. Make it float. {_HEADLESS_ADVICE}"
            )

    async def _have_app_draw(self, size: Size) -> bool:
        # A terminal rounds its size down to whole cells, unless it believes that it is tiled.
        for as_if_tiled, grace in (False, 0.0), (True, _REFUSAL_SECONDS):
            self._sizing.resize(size, as_if_tiled)
            if await self._drawn_at(lambda: size, grace):
                return True
        return False

    async def _host_agrees_to(self, size: Size) -> bool:
        """Ask the desktop whether it keeps the size at which a window that it calls tiled has been drawn.

        The state alone does not tell. niri gives it to floating windows too, to square their corners.
        """
        sizing = self._sizing
        sizing.ask_host_for_its_size()
        await self._session.host.roundtrip(sizing.link, deadline().patience)
        return await self._until(lambda: sizing.host_has_answered, _REFUSAL_SECONDS) and sizing.size == size

    async def maximize(self) -> None:
        self._check_room_to_grow("maximized")
        self._check_host_reports_states("maximized")
        await self._set(FULLSCREEN, False)
        await self._fill(MAXIMIZED, "maximized")

    async def fullscreen(self) -> None:
        self._check_room_to_grow("fullscreen")
        if self._sizing.fullscreen_would_take_the_focus and not self._sizing.host_has(FULLSCREEN):
            raise Refused(
                f"{self._name} does not have the desktop's focus, and going fullscreen may take it from the "
                f"person. Use resize() or maximize(). {_HEADLESS_ADVICE}"
            )
        await self._fill(FULLSCREEN, "fullscreen")

    async def restore(self) -> None:
        if FULLSCREEN not in self._sizing.states:
            self._check_host_reports_states("restored, as it is not fullscreen")
        if self._sizing.states & {FULLSCREEN, MAXIMIZED}:
            await self._set(FULLSCREEN, False)
            if not self._sizing.host_always_says_maximized:
                await self._set(MAXIMIZED, False)
            told = self._sizing.size
            await self._drawn_at(lambda: told)  # the size is the app's to choose again

    async def _fill(self, state: int, adjective: str) -> None:
        await self._set(state, True)
        if not await self._drawn_at(lambda: self._sizing.size):
            raise self._other_size(adjective)

    async def _set(self, state: int, on: bool) -> None:
        sizing = self._sizing
        if not on and state not in sizing.states:
            return
        if state == FULLSCREEN:
            sizing.make_fullscreen(on)
        else:
            sizing.maximize(on, by_app=False)
        if (state in sizing.states) != on:  # a busy desktop's time starts once it has read the request
            await self._session.host.roundtrip(sizing.link, deadline().patience)
        if not await self._until(lambda: (state in sizing.states) == on, _REFUSAL_SECONDS):
            await self._session.host.blame_if_silent()
            change = f"{'be' if on else 'stop being'} {'fullscreen' if state == FULLSCREEN else 'maximized'}"
            raise Refused(
                f"The desktop did not let the window {self._window.title!r} {change}. {_HEADLESS_ADVICE}"
            )

    async def _drawn_at(self, size: Callable[[], Size], grace: float = _REFUSAL_SECONDS) -> bool:
        session, window = self._session, self._window

        def has_it() -> bool:
            return window.geometry[2:] == size()

        version = session.scene.version
        await session.answered(window.surface.resource.link.ping)
        await self._until(lambda: has_it() or self._sizing.drawn_for, min(_DRAW_SECONDS, deadline().patience))
        self._repaint.expect(version)
        await self._repaint.settle(_SETTLE_SECONDS)
        return not all(size()) or await self._until(has_it, grace)

    async def _until(self, condition: Callable[[], bool], seconds: float) -> bool:
        await self._session.waits.until(lambda: condition() or not self._window.mapped, seconds)
        if not self._window.mapped:
            raise NoWindow(f"{self._name} closed while its size was being changed.")
        return condition()

    def _check_host_reports_states(self, wanted: str) -> None:
        if self._sizing.host_always_says_maximized:
            raise Refused(
                f"{self._name} cannot be {wanted}: Hyprland decides its size, and does not say whether it is "
                f"maximized. Use a window rule or hyprctl. {_HEADLESS_ADVICE}"
            )

    def _check_room_to_grow(self, adjective: str) -> None:
        if not self._window.resizable:
            raise UsageError(f"{self._name} cannot be {adjective}: the app has fixed its size.")
        if self._session.proxy.headless:
            self._check_limits(self._session.proxy.screen, adjective)

    def _check_limits(self, size: Size, wanted: str) -> None:
        for side, least, most, extent in zip(
            size, self._window.min_size, self._window.max_size, ("wide", "high"), strict=True
        ):
            if side < least or 0 < most < side:
                word, limit = ("least", least) if side < least else ("most", most)
                raise UsageError(
                    f"{self._name} cannot be {wanted}: the app wants it at {word} "
                    f"{round(limit * self._scale)} pixels {extent}."
                )

    def _other_size(self, wanted: str) -> Refused:
        width, height = size_in_frame(self._session.scene, self._window)
        return Refused(f"{self._name} was told to be {wanted}, but the app has drawn it {width}x{height}.")
