"""A running seat, as the code that serves a call sees it: what the app shows, and how to hear from it."""

import contextlib
import os
from collections.abc import Callable, Iterator

import trio

from ..errors import AppHung, Error, NoWindow
from ..wayland.protocols.connection import Connection, Proxy
from ..wayland.scene.buffer import MAX_PIXELS
from ..wayland.scene.layout import Layout
from ..wayland.scene.windows import Window
from .core.input_lock import InputLock
from .core.services import TrioServices
from .core.waits import Waits, deadline
from .launch.host import Host
from .launch.lifetime import Lifetime
from .launch.setup import Setup
from .toolkits import detector
from .toolkits.base import Signs, Toolkit

FRAME_SECONDS = 1 / 60


class Session:
    def __init__(self, setup: Setup, nursery: trio.Nursery) -> None:
        self.setup = setup
        self.waits = Waits(nursery)
        self.services = TrioServices(nursery, self.waits.notify)
        self.proxy = Proxy(self.services, setup.plan.size, setup.is_headless, setup.plan.screen)
        self.scene, self.seat = self.proxy.scene, self.proxy.seat
        self.input_lock = InputLock(on_release=self.proxy.person.resume)
        self.host = Host(setup, self.proxy, self.waits, self._after_traffic)
        self.lifetime = Lifetime(setup, self.host, self.scene, self.waits)
        self.name = self.lifetime.name
        self.changed_at = 0.0
        self.on_scene_change: list[Callable[[], None]] = [self.lifetime.scene_changed]
        self.after_traffic: list[Callable[[], None]] = []  # once it has been passed on
        self._frames_wanted = 0
        self._layout: Layout | None = None
        self._toolkit: tuple[Window | None, Toolkit] = None, Toolkit(Signs())
        self.scene.on_change = self._scene_changed
        nursery.start_soon(self._drive_frames)

    @property
    def focused(self) -> Connection | None:
        link = self.seat.focused_link()
        return link if isinstance(link, Connection) else None

    @property
    def toolkit(self) -> Toolkit:
        """The toolkit of the active window. It is looked up again only when another window becomes active."""
        if (window := self.scene.active) is not self._toolkit[0]:
            self._toolkit = window, detector.of_process(window.pid if window else 0)
        return self._toolkit[1]

    @property
    def roots(self) -> set[int]:
        """The processes from which all of the app's descend: the seat, and any that a harness started."""
        windows = (window.pid for window in self.scene.windows)  # an X11 app has no connection to us
        return {os.getpid(), *(connection.pid for connection in self.host.connections), *windows} - {0}

    def check_running(self) -> None:
        if self.waits.failure:
            raise self.waits.failure

    async def barrier(self) -> None:
        """Return once the app has read, and handled, all the input sent so far."""
        pointed_at = self.seat.pointer.surface
        for link in {self.focused, pointed_at.resource.link if pointed_at else None}:
            if isinstance(link, Connection):
                await self.answered(link.ping)

    async def host_barrier(self, timeout: float) -> bool:
        """Whether the host has, in time, answered all that the app asked of it."""
        return not self.focused or await self.host.roundtrip(self.focused, timeout)

    async def answered(self, ask: Callable[[Callable[[], None]], object]) -> None:
        """`ask` takes what to call when the app has answered."""
        answers: list[None] = []

        def done() -> None:
            answers.append(None)
            self.waits.notify()

        ask(done)
        if not await self.waits.until(lambda: answers, deadline().patience):
            await self.host.blame_if_silent()
            raise AppHung(
                f"{self.name} is hung: it had not read its input when the call's {deadline().seconds:g} s "
                f"were up. If it is only busy, give it a longer timeout.{self.lifetime.app.stderr.quoted()}"
            )

    async def wait_for_a_window(self) -> None:
        """Wait while the app is between windows."""
        self.check_running()
        if not await self.lifetime.wait_on_app(lambda: self.scene.active):
            raise NoWindow(
                f"{self.name} is running, but showed no window within {deadline().seconds:g} s."
                f"{self.lifetime.tray_advice}"
            )

    async def layout(self) -> Layout:
        """Return the layout of the frame. Unless the seat has a screen, that takes a window."""
        self.check_running()
        if not self.scene.has_picture:
            await self.wait_for_a_window()
        if not self._layout or self._layout.version != self.scene.version:
            self._layout = Layout(self.scene, self.scene.active)
        layout = self._layout
        if layout.width * layout.height > MAX_PIXELS:
            raise Error(
                f"{self.name} shows a {layout.width}x{layout.height} frame, over {MAX_PIXELS} pixels."
            )
        return layout

    @contextlib.contextmanager
    def frames_wanted(self) -> Iterator[None]:
        """Keep hidden windows drawing meanwhile."""
        self._frames_wanted += 1
        self.waits.notify()
        try:
            yield
        finally:
            self._frames_wanted -= 1

    def _after_traffic(self) -> None:
        for callback in self.after_traffic:
            self.host.relays.flush()
            callback()
        self.waits.notify()

    def _scene_changed(self) -> None:
        self.changed_at = self.services.now()
        self.proxy.person.chosen.scene_changed()
        for callback in self.on_scene_change:
            callback()

    async def _drive_frames(self) -> None:
        with contextlib.suppress(Error):
            while await self.waits.until(lambda: self._frames_wanted):
                self.proxy.frames.fire_overdue(FRAME_SECONDS / 2)
                await trio.sleep(FRAME_SECONDS / 2)
