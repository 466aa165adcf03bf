"""Follows the app from its start to its end, and says why it ended."""

import contextlib
import functools
import re
import shlex
import signal
from collections.abc import AsyncIterator, Callable, Collection, Set

import trio

from ...errors import AppExited, Error, Timeout
from ...linux import processes, shortages, workload
from ...wayland.scene.windows import Scene, Window
from ..core.waits import Waits, deadline
from ..desktop import bus
from . import startup
from .first_window import LOOK_SECONDS, FirstWindow
from .host import ANSWER_SECONDS, Host
from .output import watch_output
from .programs import Launched, Member, Members, how_it_ended
from .setup import Setup

_STUCK_SECONDS = 1.5
_DYING_SECONDS = 5.0
# A failing status alone is no crash: it is also how a dialog says "Cancel".
_CRASH_MESSAGE = re.compile(
    rb"Traceback \(most|panic|Exception in thread|terminate called|X Error of|\bfatal\b", re.IGNORECASE
)


class Lifetime:
    def __init__(self, setup: Setup, host: Host, scene: Scene, waits: Waits) -> None:
        self.name = shlex.quote(setup.plan.command[0]) if setup.plan.command else "The app"
        self.app = Launched(setup.app, *watch_output(setup.app, waits))
        self._setup = setup
        self._host = host
        self._scene = scene
        self._waits = waits
        self._members = Members(setup.children, waits, self._member_ended)
        self._owners: dict[Window, Member | None] = {}
        self.tray_owners: set[int] = set()  # the processes that have an item in the tray
        self._shown = False
        self._first_window: FirstWindow | None = None  # the latest
        self._spawning = 0
        self._last_exit: AppExited | None = None
        self._actions: dict[trio.CancelScope, Collection[Member]] = {}  # with the processes they act on
        _, self._bus_stderr = watch_output(setup.bus, waits)
        waits.nursery.start_soon(self._reap)
        waits.nursery.start_soon(self._watch_for_the_end)

    @property
    def exit(self) -> AppExited | None:
        """How the last app ended, while none is running. Only a seat with a screen outlives that."""
        return None if self._app_lives() else self._last_exit

    def check_app(self) -> None:
        """Raise if no app is running and none can come. A harness may start one on its Seat at any time."""
        if self.exit and self.app.process:
            raise self.exit

    async def wait_on_app(self, condition: Callable[[], object]) -> bool:
        """Wait for a fact that only an app can bring about. Returns False at the call's deadline."""
        await self._waits.until(lambda: condition() or (self.exit and self.app.process), deadline().remaining)
        if not condition():
            self.check_app()
        return bool(condition())

    def scene_changed(self) -> None:
        """Note which process each new window belongs to."""
        windows, known = self._scene.windows, self._owners
        if len(windows) != len(known) or (windows and windows[-1] not in known):
            self._owners = {
                window: known[window] if window in known else self._members.add(window.pid)
                for window in windows
            }
            self._shown = True
            self._follow_tray_owners()

    def tray_changed(self, owners: set[int]) -> None:
        """Note which processes have an item in the tray. The app lives while they do, as with a window."""
        self.tray_owners = owners
        if self._shown:
            self._follow_tray_owners()
        self._waits.notify()

    @property
    def tray_advice(self) -> str:
        """A sentence to add to an error about an app with no window, or ""."""
        return (
            " It is in the tray: click its item there, or use that item's menu." if self.tray_owners else ""
        )

    async def wait_for_app(self) -> None:
        """Wait until there is a real window, or the one that the plan names, or only a tray item."""
        title = self._setup.plan.window
        if self._scene.windows and self._first_window:
            return
        if not self._scene.windows and self._shown and self.tray_owners:
            return
        first_window = FirstWindow(self._scene, self._waits, self._setup.children.app_workload)
        with trio.move_on_after(deadline().remaining):
            if title is None and await self.stays_in_the_tray(
                lambda: self._scene.windows or self._setup.refusal
            ):
                return
            await self._waits.until(lambda: self._scene.windows or self._setup.refusal)
            self._setup.raise_refusal()
            await (
                first_window.real_window(self.stays_in_the_tray)
                if title is None
                else first_window.titled_window(title)
            )
            self._first_window = first_window
            return
        self._setup.raise_refusal()
        await self._host.blame_if_silent()
        raise Timeout(f"{self._no_window(title)}{self.app.attempts(self._shown)}")

    async def spawn(self, command: list[str]) -> int:
        """Start another program. Returns its pid once it shows a real window, or has exited with 0."""
        setup, waits, name = self._setup, self._waits, shlex.quote(command[0])
        await trio.to_thread.run_sync(setup.check, command)
        earlier = await trio.to_thread.run_sync(setup.children.app_processes)
        if waits.failure:
            raise waits.failure
        first_window = FirstWindow(
            self._scene, waits, setup.children.app_workload, ignored=self._scene.windows
        )
        process = setup.start(command, setup.env)
        self._members.add(process.pid)
        program = Launched(process, *watch_output(process, waits, (self.app.stdout, self.app.stderr)))

        def its_processes() -> set[int]:
            return setup.children.app_processes() - earlier

        async def wait_for_window(outcome: trio.CancelScope) -> None:
            with contextlib.suppress(Error):  # the other wait raises it too
                await first_window.real_window(functools.partial(self.stays_in_the_tray, ignored=earlier))
                outcome.cancel()

        self._spawning += 1
        try:
            with trio.move_on_after(deadline().remaining) as in_time:
                async with trio.open_nursery() as either:
                    either.start_soon(wait_for_window, either.cancel_scope)
                    with contextlib.suppress(Error):
                        await waits.until(lambda: program.status is not None)
                        if not program.status:  # it may have left the window to another process
                            await self._wait_for_leftovers(its_processes, lambda: False)
                            await waits.until(lambda: not first_window.candidates)
                    either.cancel_scope.cancel()
        finally:
            self._spawning -= 1
            waits.notify()
        if waits.failure:
            raise waits.failure
        setup.raise_refusal()
        if in_time.cancelled_caught:
            await self._host.blame_if_silent()
            raise Timeout(
                f"{name} showed no window of its own within {deadline().seconds:g} s, and is left running. "
                f"Check that it opens one, or pass a longer timeout.{program.stderr.quoted()}"
            )
        if program.status and not first_window.candidates:
            raise program.exited(name, setup, False, None)
        self._first_window = first_window
        return process.pid

    async def finish_loading(self) -> None:
        """Wait until a program that has just started can take keys. Later calls return at once."""
        if self._first_window:
            await self._first_window.finish_loading()

    @contextlib.asynccontextmanager
    async def acting(self) -> AsyncIterator[None]:
        """Wrap an action on the app, and raise if the app crashes during it."""
        if self._waits.failure:
            raise self._waits.failure
        self._setup.raise_refusal()
        owners = {owner for owner in self._owners.values() if owner and not owner.ended.is_set()}
        said_before = self.app.stderr.total
        try:
            with trio.CancelScope() as action:
                self._actions[action] = owners
                yield
        except Error:
            await self._raise_if_crashed(owners, said_before)
            self._setup.raise_refusal()  # which is likely why a wait ran out
            raise
        finally:
            del self._actions[action]
            self._waits.notify()
        await self._raise_if_crashed(owners, said_before)

    async def end_app(self) -> None:
        """End the app's processes. A thread does so, and the app keeps its display while it exits."""
        await trio.to_thread.run_sync(processes.end, self._setup.children.app_processes)

    async def stays_in_the_tray(
        self, called_off: Callable[[], object], ignored: Set[int] = frozenset()
    ) -> bool:
        """Wait until the app is at rest with a tray item, whose process is not among the `ignored`.

        Returns False if `called_off` comes true first.
        """
        waits, resting = self._waits, None
        while await waits.until(lambda: called_off() or self.tray_owners - ignored) and not called_off():
            resting = resting or startup.RestTimer(trio.current_time())
            load = await trio.to_thread.run_sync(self._setup.children.app_workload)
            if resting.has_run_out(startup.IN_THE_TRAY, trio.current_time(), load) and not called_off():
                self._shown = True
                self._follow_tray_owners()
                return True
            await waits.until(called_off, LOOK_SECONDS)
        return False

    def _follow_tray_owners(self) -> None:
        for pid in self.tray_owners:
            self._members.add(pid)

    def _no_window(self, title: str | None) -> str:
        """Return the message for a launch that timed out."""
        name = self.name
        within, titles = f"within {deadline().seconds:g} s", [window.title for window in self._scene.windows]
        if titles and title is not None:
            return f"No window of {name} had {title!r} in its title {within}. There are: {titles}"
        if titles:
            return (
                f"{name} showed only what looks like a splash screen {within}: {titles}. Pass a longer "
                "timeout or, if that is the app's window, its title as window=."
            )
        did = "connected but showed no window" if self._host.connections else "did not connect to the seat"
        untried = " or transport='xwayland'" if self.app.may_try_x11(self._setup) else ""
        return (
            f"{name} {did} {within}. Check that it opens a window, or pass a longer timeout{untried}."
            f"{shortages.behind(self.app.stderr.tail())}"
        )

    async def _raise_if_crashed(self, owners: Collection[Member], said_before: int) -> None:
        """Raise if one of `owners` has crashed. `said_before` is how long stderr was before the action."""
        stderr = self.app.stderr
        for owner in owners:
            if not owner.ended.is_set() and processes.is_ending(owner.pid):
                with trio.move_on_after(_DYING_SECONDS):
                    await owner.ended.wait()
            if owner.killed or (owner.status and _CRASH_MESSAGE.search(stderr.since(said_before))):
                await self._raise_if_a_service_failed()
                raise AppExited(
                    f"{shlex.quote(owner.name)} crashed during the call: it {how_it_ended(owner.status)}."
                    f"{shortages.behind(stderr.tail(), owner.status)}{stderr.quoted()}",
                    owner.status,
                    stderr.tail(),
                ) from None

    def _member_ended(self, member: Member) -> None:
        if not (member.parent and member.parent.pid in self._members.living):
            self.app.leftover_status = member.status
        for action, owners in self._actions.items():
            if member.killed and member in owners:
                action.cancel()

    async def _reap(self) -> None:
        with trio.open_signal_receiver(signal.SIGCHLD) as exits:
            while True:
                self._setup.children.reap()
                self._waits.notify()
                await anext(exits)

    async def _watch_for_the_end(self) -> None:
        """Fail all waits once the app has ended, unless there is a screen for the next one.

        An app that could not start is tried once more, on X11.
        """
        setup, waits = self._setup, self._waits
        try:
            while True:
                await self._wait_for_the_end()
                if not self._shown:
                    setup.raise_refusal()
                await self._raise_if_a_service_failed()
                failed = self.app.stuck or self.app.status or self.app.found_no_display
                if self._shown or not (failed and self.app.may_try_x11(setup)):
                    # An action that made the app quit has succeeded, and gets the time to say so.
                    await waits.until(lambda: not self._actions, ANSWER_SECONDS)
                    exited = self.app.exited(self.name, setup, self._shown, self._host.relays.last_failure)
                    if not (self._shown and self._scene.screen):
                        raise exited
                    await self._wait_for_the_next_app(exited)
                    continue
                await self.end_app()
                await waits.until(lambda: not self._scene.windows, ANSWER_SECONDS)
                setup.children.reap()
                setup.children.statuses.clear()
                process = setup.start(setup.plan.command or [], setup.environment("xwayland"))
                self.app = Launched(process, *watch_output(process, waits), first_attempt=self.app)
        except Error as error:
            setup.home.app_is_ending()
            waits.fail(error)
        await self.end_app()
        setup.home.app_has_ended()

    async def _wait_for_the_next_app(self, exited: AppExited) -> None:
        self._last_exit = exited
        self._waits.notify()
        await self._waits.until(lambda: self._app_lives() or self._service_failure())
        self._last_exit = None

    async def _wait_for_the_end(self) -> None:
        """Wait until the app, this attempt to start it, or a service that it needs has ended."""
        children, waits = self._setup.children, self._waits
        while not self._service_failure():
            if self.app.process and not self._shown:
                if await self._attempt_is_over():
                    return
                continue
            await waits.until(lambda: self._service_failure() or not self._app_lives())
            if (self.app.status or 0) < 0 or await self._wait_for_leftovers(
                children.app_processes, self._app_lives
            ):
                return

    async def _attempt_is_over(self) -> bool:
        """Watch an app that has no window yet for a while. Return whether it has exited or is stuck."""
        app, setup, waits = self.app, self._setup, self._waits
        find = setup.children.app_processes
        exits = len(setup.children.statuses)

        def has_news() -> object:
            return self._shown or self._service_failure() or len(setup.children.statuses) != exits

        def leftovers() -> set[int]:
            return {pid for pid in find() if not bus.is_a_service(pid)}

        if app.status is not None:
            if app.status < 0 or (
                app.status and await self._wait_for_leftovers(leftovers, lambda: self._shown)
            ):
                return True
            if not await trio.to_thread.run_sync(leftovers):
                setup.children.reap()
                app.leftover_status = next(filter(None, reversed(setup.children.statuses.values())), None)
                return True
        if await waits.until(has_news, _STUCK_SECONDS) or not app.may_try_x11(setup):
            return False
        before = await trio.to_thread.run_sync(lambda: workload.sample(find()))
        if await waits.until(has_news, _STUCK_SECONDS):
            return False

        def is_stuck() -> bool:
            pids = find()
            halted = startup.is_stuck(before, workload.sample(pids), setup.plan.timeout)
            return bool(pids) and halted and not any(map(workload.expects_news, pids))

        # It may be waiting for a frozen compositor, which a second attempt would not cure.
        stuck = await trio.to_thread.run_sync(is_stuck) and await self._host.answers()
        app.stuck = stuck and not (has_news() or self.tray_owners or setup.children.stopped_helpers())
        return app.stuck

    async def _wait_for_leftovers(
        self, find: Callable[[], set[int]], called_off: Callable[[], object]
    ) -> bool:
        """Give the processes that are left time to show a window, for as long as they seem to be starting.

        Returns True once they are gone or at rest, and False if `called_off` came true first.
        """
        waiting = startup.RestTimer(trio.current_time())
        while not called_off():
            pids = await trio.to_thread.run_sync(find)
            load = await trio.to_thread.run_sync(workload.sample, pids)
            if not pids or waiting.has_run_out(startup.LEFTOVERS, trio.current_time(), load):
                return not called_off()
            await self._waits.until(called_off, LOOK_SECONDS)
        return False

    def _app_lives(self) -> bool:
        if self._scene.windows or self._members.living or self._spawning:
            return True
        if self.app.process:
            return self.app.process.returncode is None
        return not self._shown or any(each.pid for each in self._host.connections)

    async def _raise_if_a_service_failed(self) -> None:
        """Raise if the display or the bus has gone, since the app then dies through no fault of its own."""
        await self._host.answers()
        if self._setup.children.a_helper_is_exiting():
            await self._waits.until(self._service_failure, ANSWER_SECONDS)
        if failure := self._service_failure():
            raise failure

    def _service_failure(self) -> Error | None:
        if self._setup.bus and self._setup.bus.returncode is not None:
            said = self._bus_stderr.quoted()
            return Error(f"The seat's session bus went away. Launch the app again.{said}")
        return self._host.failure()
