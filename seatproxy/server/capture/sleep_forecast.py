"""Finds out whether the app is sure to sleep through the calm, which then need not be waited out."""

from seatproxy.linux import usage
from seatproxy.linux.sleep import Sleep, Sleepers
from seatproxy.wayland.protocols.shm import WlBuffer

from ..session import Session

_LOOK_SECONDS = 0.0005
_HOST_SECONDS = 0.05


class SleepForecast:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._family = usage.Family()
        sandbox = session.setup.sandbox
        self._sleepers = Sleepers(sandbox.new_socket) if sandbox else Sleepers()

    async def sure_sleep(self, wanted: float, since: float, until: float) -> float:
        """Return for how many seconds the app is sure to sleep, or 0 if fewer than `wanted`.

        Its timers date from `since`. An app that is awake is given until `until` to fall asleep.
        """
        session, now = self._session, self._session.services.now
        roots, version = session.roots, session.scene.version
        if not session.host.hears_the_app_directly:
            return 0.0
        compositor = {session.setup.sway.pid} if session.setup.sway else set()
        children = session.setup.children

        def look() -> Sleep | None:
            """Look at the app's processes, found anew since it may start a child just before it sleeps."""
            pids = self._family.members(roots, compositor) - children.reapers
            return self._sleepers.look(sorted(pids), children.helpers)

        async def falls_asleep() -> Sleep | None:
            while not (sleep := look()) and now() < until:
                if await session.waits.until(lambda: session.scene.version != version, _LOOK_SECONDS):
                    return None
            return sleep if sleep and sleep.seconds - (now() - since) >= wanted else None

        if session.proxy.frames.host_may_speak() or not await falls_asleep():
            return 0.0
        # It may only be waiting for leave to draw, or in the middle of a handler.
        session.proxy.frames.fire_overdue(0)
        if not await session.host_barrier(_HOST_SECONDS):
            return 0.0
        await session.barrier()
        # What it said before it slept is read, and answered by the compositor, between these two looks.
        sleep = await falls_asleep()
        if not (sleep and await session.host_barrier(_HOST_SECONDS)):
            return 0.0
        if not sleep.lasts_into(look()) or session.scene.version != version:
            return 0.0
        return 0.0 if self._is_owed_an_event() else sleep.seconds - (now() - since)

    def _is_owed_an_event(self) -> bool:
        frames = self._session.proxy.frames
        return (
            bool(frames.waiting_longer_than(0))
            or frames.host_may_speak()
            or any(
                isinstance(each, WlBuffer) and each.buffer.awaits_release
                for connection in self._session.host.connections
                for each in connection.each("wl_buffer")
            )
        )
