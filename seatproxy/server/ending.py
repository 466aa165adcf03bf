"""Ending an app without losing its work: `quit`, and the wait that comes before every `stop`."""

import contextlib
import sys

import trio

from ..actions import Key
from ..errors import AppExited, Error, NotDelivered, NoWindow, Timeout
from ..linux import processes, workload
from ..protocol.messages import FINISHING_SECONDS, Quit
from ..protocol.requests import Perform
from ..protocol.windows import CloseWindow
from ..wayland.scene.windows import Window
from .capture.activity import Activity
from .capture.evidence import Effort
from .capture.repaint import Repaint
from .capture.work import Evidence, Work, has_never_paused
from .core.call_log import log
from .core.router import Router
from .core.waits import Deadline, deadline
from .session import Session
from .tracing.tracer import Tracer

_SAMPLE_SECONDS = 0.015
_CLOSING_SECONDS = 3.0
_EXITING_SECONDS = 1.0


class Ending:
    def __init__(self, router: Router, session: Session, repaint: Repaint, tracer: Tracer) -> None:
        self._router = router
        self._session = session
        self._repaint = repaint
        self._tracer = tracer
        self._activity = Activity()
        self._running_early: set[int] = set()  # threads that were running before the first input
        self._first_input_at = 0.0
        repaint.before_first_input.append(self._note_running_threads)
        router.serve(Quit, self._quit, needs_app=False)

    async def before_stop(self) -> None:
        """Let an app that is at work finish, and say so if it has not within the limit."""
        limit = Deadline(FINISHING_SECONDS + 1, renewable=False, now=self._session.services.now)
        with limit.applied(), trio.move_on_after(FINISHING_SECONDS) as waiting, contextlib.suppress(Error):
            await self._wait_for_work()
        if waiting.cancelled_caught:
            with contextlib.suppress(OSError):  # nobody reads our stderr any more
                print(
                    f"seatproxy: {self._session.name} was still at work after {FINISHING_SECONDS:g} s, "
                    "and is ended now. To wait for longer, call wait_idle() first.",
                    file=sys.stderr,
                )

    def _note_running_threads(self) -> None:
        """Note which threads already run, since they may be endless loops.

        Main threads are left out: one may go straight from loading to the work that the input asks for.
        """
        main_threads = {window.pid for window in self._session.scene.windows}
        self._running_early = {
            tid for tid, effort in self._efforts().items() if effort.runnable
        } - main_threads
        self._first_input_at = self._session.services.now()

    def _efforts(self) -> dict[int, Effort]:
        """Return what each thread of the app has done since the last call."""
        children = self._session.setup.children
        self._activity.find(self._session.roots - children.helpers, children.helpers, children.reapers)
        return self._activity.sample(thorough=True)

    async def _wait_for_work(self) -> None:
        """Return once the app is not at work. The caller sets the limit."""
        session, now = self._session, self._session.services.now
        session.check_running()
        is_hung = session.focused and session.focused.owes_an_answer
        inputs = [] if is_hung else [self._repaint.last_input_at, session.proxy.person.last_used]
        work = Work(max(filter(None, inputs), default=None))
        spinning = {
            tid
            for tid, effort in self._efforts().items()
            if tid in self._running_early and has_never_paused(effort, now() - self._first_input_at)
        }

        def look() -> Evidence:
            return Evidence(
                at=now(),
                efforts=[effort for tid, effort in self._efforts().items() if tid not in spinning],
                faults=sum(found.faults for found in map(processes.stat, self._activity.app) if found),
                since_written=workload.seconds_since_writing(self._activity.app),
                drawn_at=session.changed_at,
            )

        with session.frames_wanted():
            while True:
                while work.goes_on(look()):
                    await session.waits.pause(_SAMPLE_SECONDS)
                # A handler that waits for something uses no processor, but it holds up the answer to a ping.
                asked_at = now()
                if asked_at < work.busy_until:
                    with trio.move_on_after(work.busy_until - asked_at):
                        await session.barrier()
                if not work.was_blocked(asked_at, now()):
                    return

    async def _quit(self, request: Quit) -> int | None:
        """Return the app's exit status, also if it had exited before the call."""
        waits = self._session.waits
        try:
            self._session.check_running()
            async with self._tracer.step("quit", {}) as step:
                status = step.result["status"] = await self._close_and_wait()
                return status
        except AppExited as error:
            if error is not waits.failure:
                raise
            return error.returncode

    async def _close_and_wait(self) -> int | None:
        """Close every window and return the exit status. Raise if the app stays."""
        session, waits, lifetime = self._session, self._session.waits, self._session.lifetime
        try:
            with session.frames_wanted():
                with trio.move_on_after(min(FINISHING_SECONDS, deadline().remaining / 2)):
                    await self._wait_for_work()  # an app that is saving ignores the request to close
                await self._close_menus()
                # Newest first, so that a dialog goes before the window that it blocks.
                for window in (windows := session.scene.windows[::-1]):
                    await self._close(window, windows)
                log("waiting for the app to exit")
                with trio.move_on_after(deadline().remaining):
                    if await lifetime.stays_in_the_tray(
                        lambda: session.scene.windows or not lifetime.tray_owners
                    ):
                        raise Timeout(
                            f"{session.name} closed its windows, but did not exit.{lifetime.tray_advice}"
                        )
                while await self._another_window_comes():
                    await self._wait_until_gone(session.scene.windows[-1], windows)
        except AppExited as error:
            # A crash is reported a moment before the app's end is, and may be that of a spawned program.
            await waits.until(lambda: waits.failure or session.lifetime.exit, _EXITING_SECONDS)
            if isinstance(end := waits.failure or session.lifetime.exit, AppExited):
                return end.returncode
            raise error
        raise Timeout(
            f"{session.name} closed its windows, but had not exited after {deadline().seconds:g} s. It may "
            "stay in the background on purpose. Use its own Quit command, or stop()."
        )

    async def _another_window_comes(self) -> bool:
        """Wait for a window. Returns False at the deadline, and raises AppExited once the app has ended."""
        scene, lifetime = self._session.scene, self._session.lifetime
        await self._session.waits.until(lambda: scene.windows or lifetime.exit, deadline().remaining)
        if lifetime.exit:
            raise lifetime.exit
        return bool(scene.windows)

    async def _close_menus(self) -> None:
        """Press Escape for each open menu, since GTK closes no window while one is open."""
        popups = self._session.scene.popups
        for popup in [each for each in popups if each.takes_input][::-1]:
            if popup in self._session.scene.popups:
                await self._router.call(Perform([Key("Escape")]))

    async def _close(self, window: Window, known: list[Window]) -> None:
        if window in self._session.scene.windows:
            log(f"closing {window.title!r}")
            with contextlib.suppress(NoWindow):
                await self._router.call(CloseWindow(window.id))
            await self._wait_until_gone(window, known)

    async def _wait_until_gone(self, window: Window, known: list[Window]) -> None:
        """Raise if the window is still open once the app has come to rest. `known` were open at the start."""
        session, scene = self._session, self._session.scene

        def is_gone() -> bool:
            return window not in scene.windows

        def opened() -> list[Window]:
            return [each for each in scene.windows if each not in known]

        with trio.move_on_after(deadline().remaining):
            # A question may also be drawn inside the window, and then no new one comes.
            await session.waits.until(lambda: is_gone() or opened(), _CLOSING_SECONDS)
            if not is_gone():
                await self._wait_for_work()  # the new window may show the progress of a last save
                await session.waits.until(is_gone, _EXITING_SECONDS)
        if not is_gone():
            what = f"it opened the window {opened()[-1].title!r}" if opened() else f"{window.title!r} is open"
            raise NotDelivered(
                f"{session.name} did not quit: {what}. It may be asking whether to save. Answer it and call "
                "quit() again, or call stop() to end it without saving."
            )
