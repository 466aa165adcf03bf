"""Requests about the app's windows."""

import contextlib
import time
from collections.abc import AsyncIterator, Iterator

from ...errors import NotDelivered, NoWindow, Timeout
from ...geometry import Rect
from ...protocol.windows import (
    ActivateWindow,
    CloseWindow,
    Describe,
    DismissMenus,
    Place,
    ResizeWindow,
    SceneInfo,
    SetWindowState,
    WaitForWindow,
    WindowInfo,
)
from ...wayland.protocols.connection import Connection
from ...wayland.scene.layout import Layout, size_in_frame
from ...wayland.scene.windows import Popup, Scene, Shell, Window, window_of
from ..capture.repaint import Repaint
from ..core.call_log import log
from ..core.router import Router
from ..core.waits import deadline
from ..input.performer import Performer
from ..session import Session
from ..tracing.tracer import Tracer
from .modality import Modality
from .resizing import Resizing

_MODALITY_SECONDS = 1.0  # a busy app's windows can still be listed


class Windows:
    def __init__(
        self, router: Router, session: Session, repaint: Repaint, tracer: Tracer, performer: Performer
    ) -> None:
        self._session = session
        self._scene = session.scene
        self._repaint = repaint
        self._tracer = tracer
        self._performer = performer
        Modality(session)
        router.serve(Describe, self._describe)
        router.serve(WaitForWindow, self._wait_for, needs_app=False)
        router.serve(ActivateWindow, self._activate)
        router.serve(ResizeWindow, self._resize)
        router.serve(SetWindowState, self._set_state)
        router.serve(CloseWindow, self._close)
        router.serve(DismissMenus, self._dismiss_menus)

    async def _describe(self, request: Describe) -> SceneInfo:
        await self._wait_for_modality(_MODALITY_SECONDS)
        active = self._scene.active if request.window_id is None else self._find(request.window_id)
        last_used = self._session.proxy.person.last_used
        layout = Layout(self._scene, active) if self._scene.has_picture else None
        return SceneInfo(
            windows=[self._info(window) for window in self._scene.windows],
            places=[_place(self._scene, layout, shell) for shell in layout.places] if layout else [],
            size=(layout.width, layout.height) if layout else (0, 0),
            scale=layout.scale if layout else 1,
            person_used_at=None if last_used is None else time.time() - (time.monotonic() - last_used),
            floats=list(_floats(layout)) if layout else [],
        )

    async def _wait_for(self, request: WaitForWindow) -> WindowInfo:
        session, title = self._session, request.title

        def matches() -> list[Window]:
            return [window for window in self._scene.windows if title in window.title]

        async with self._tracer.step("wait_for_window", {"title": title}):
            log(f"waiting for a window with {title!r} in its title")
            with session.frames_wanted():
                if not await session.lifetime.wait_on_app(matches):
                    await session.host.blame_if_silent()
                    titles = [window.title for window in self._scene.windows]
                    raise Timeout(
                        f"No window had {title!r} in its title within {deadline().seconds:g} s. "
                        f"There are: {titles}"
                    )
            self._repaint.expect(0)
            return self._info(max(reversed(matches()), key=lambda window: window.title == title))

    async def _activate(self, request: ActivateWindow) -> None:
        step = self._tracer.step("activate", {"title": self._find(request.id).title})
        async with step, self._performer.turn():
            await self._wait_for_modality(deadline().remaining)
            self._tracer.acts()
            self._scene.activate(self._find(request.id))
            self._session.proxy.agent.take_turn()
            await self._performer.sync()

    async def _resize(self, request: ResizeWindow) -> None:
        async with self._resizing(request.id, "resize", width=request.width, height=request.height) as window:
            await window.resize(request.width, request.height)

    async def _set_state(self, request: SetWindowState) -> None:
        async with self._resizing(request.id, request.change) as window:
            changes = {
                "maximize": window.maximize,
                "fullscreen": window.fullscreen,
                "restore": window.restore,
            }
            await changes[request.change]()

    @contextlib.asynccontextmanager
    async def _resizing(self, window_id: int, step: str, **details: int) -> AsyncIterator[Resizing]:
        async with (
            self._tracer.step(step, {"title": self._find(window_id).title, **details}),
            self._performer.turn(),
            self._session.lifetime.acting(),
        ):
            self._tracer.acts()
            with self._session.frames_wanted():
                yield Resizing(self._session, self._repaint, self._find(window_id))

    async def _dismiss_menus(self, _: DismissMenus) -> None:
        async with self._performer.turn():
            menus = [popup for popup in self._scene.popups if popup.grabbing]
            self._scene.dismiss_menus()
            if menus:
                await self._session.answered(menus[0].surface.resource.link.ping)

    async def _close(self, request: CloseWindow) -> None:
        step = self._tracer.step("close", {"title": self._find(request.id).title})
        async with step, self._performer.turn(), self._session.lifetime.acting():
            await self._wait_for_modality(deadline().remaining)
            window = self._find(request.id)
            blocker = self._scene.blocker_of(window)
            self._tracer.acts()
            window.controls.close()
            await self._session.answered(window.surface.resource.link.ping)
            await self._performer.sync()
            if window.mapped and blocker and blocker is self._scene.blocker_of(window):
                raise NotDelivered(
                    f"{window.title!r} did not close: the modal dialog {blocker.title!r} blocks it. "
                    "Answer or close that first."
                )

    async def _wait_for_modality(self, seconds: float) -> None:
        await self._session.waits.until(lambda: not self._scene.checking_modality, seconds)

    def _find(self, window_id: int) -> Window:
        for window in self._scene.windows:
            if window.id == window_id:
                return window
        raise NoWindow("That window has been closed. Look at app.windows for the ones that are open.")

    def _info(self, window: Window) -> WindowInfo:
        parent = self._scene.parent_of(window)
        return WindowInfo(
            id=window.id,
            title=window.title,
            app_id=window.app_id,
            size=size_in_frame(self._scene, window),
            active=window is self._scene.active,
            parent_id=parent.id if parent else None,
        )


def _place(scene: Scene, layout: Layout, shell: Shell) -> Place:
    window, link = window_of(shell.surface), shell.surface.resource.link
    return Place(
        window_id=window.id if window else 0,
        is_popup=isinstance(shell, Popup),
        in_frame=layout.places[shell],
        geometry=shell.geometry,
        surface_size=shell.surface.current.size,
        scales_itself=isinstance(link, Connection) and link.scales_itself,
        pid=window.pid if window else 0,
        is_menu=isinstance(shell, Popup) and shell.takes_input,
        is_blocked=bool(window and scene.blocker_of(window)),
        outline=layout.outlines.get(shell),
    )


def _floats(layout: Layout) -> Iterator[Place]:
    for layer in layout.layers:
        surface, window = layer.surface, window_of(layer.surface)
        if layer.floats and window and surface.accepts_input(*layer.to_surface(*layer.rect.center)):
            size = surface.current.size
            yield Place(window.id, True, layer.rect, Rect(0, 0, *size), size, False, window.pid)
