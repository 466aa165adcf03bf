"""Starts the services of `desktop`, and serves the requests about them."""

import contextlib
import subprocess
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import trio

from ..errors import AppHung, Error, Timeout, UsageError
from ..protocol import desktop
from ..protocol.desktop import NotificationInfo, TrayInfo
from ..protocol.messages import Request
from ..trace.records import Notice
from .capture.repaint import Repaint
from .core.router import Router
from .core.waits import deadline
from .desktop import portal
from .desktop.connection import Connection
from .desktop.file_dialogs import FileDialogs
from .desktop.links import Links
from .desktop.notices import Notices
from .desktop.notifications import Notifications
from .desktop.programs import Programs
from .desktop.secrets import Secrets
from .desktop.tray import Tray
from .input.performer import Performer
from .launch.setup import Setup
from .session import Session
from .tracing.tracer import Tracer


class DesktopRequests:
    def __init__(
        self, router: Router, session: Session, repaint: Repaint, tracer: Tracer, performer: Performer
    ) -> None:
        self._session = session
        self._repaint = repaint
        self._tracer = tracer
        self._performer = performer
        self._notices = Notices(tracer.notice)
        # What an app sent before it exited can still be read.
        handlers: dict[type[Request[Any]], Callable[[Any], Awaitable[Any]]] = {
            desktop.ListNotifications: self._list_notifications,
            desktop.WaitForNotification: self._wait_for_notification,
            desktop.ClickNotification: self._click_notification,
            desktop.DismissNotification: self._dismiss_notification,
            desktop.ListTray: self._list_tray,
            desktop.ClickTray: self._click_tray,
            desktop.TrayMenu: self._tray_menu,
            desktop.TrayMenuItems: self._tray_menu_items,
            desktop.OpenedUrls: self._opened_urls,
            desktop.KeyringLabels: self._keyring_labels,
        }
        for kind, handler in handlers.items():
            router.serve(kind, handler if session.setup.desktop_socket else _refuse, needs_app=False)
        router.serve(desktop.TakeNotices, self._take_notices, needs_app=False)
        if session.setup.desktop_socket:
            self._connection = Connection(session.setup.desktop_socket, session.waits)
            self._start_services()

    def _start_services(self) -> None:
        setup, waits = self._session.setup, self._session.waits
        connection, notices, programs = self._connection, self._notices, _programs_of(setup)
        requests = portal.Requests(connection, waits, programs.fail)

        def tray_changed(owners: set[int]) -> None:
            self._session.lifetime.tray_changed({setup.outer_pid(pid) for pid in owners})

        self._notifications = Notifications(connection, notices)
        self._tray = Tray(connection, notices, waits, tray_changed)
        self._links = Links(connection, requests, notices, waits, programs, setup.plan.open_links)
        self._secrets = Secrets(connection, requests, notices, waits) if setup.plan.keyring else None
        # In a Flatpak, only the portal can make Chromium dark. But which key encrypts its logins must not
        # depend on that, and it would find another in the portal.
        is_for_dark = setup.plan.dark and not setup.plan.keyring
        FileDialogs(connection, requests, programs, lambda: is_for_dark and programs.has_flatpaks())
        connection.serve(portal.settings(setup.plan.dark), portal.proxy_resolver())

    async def _list_notifications(self, request: desktop.ListNotifications) -> list[NotificationInfo]:
        await self._catch_up()
        return self._notifications.shown

    async def _wait_for_notification(self, request: desktop.WaitForNotification) -> NotificationInfo:
        notifications, session, text = self._notifications, self._session, request.text
        await self._catch_up()
        if not (session.waits.failure and notifications.find(text)):  # a step needs a running app
            async with self._tracer.step("wait_for_notification", {"containing": text}):
                with session.frames_wanted():
                    if not await session.lifetime.wait_on_app(lambda: notifications.find(text)):
                        titles = [each.title for each in notifications.shown]
                        raise Timeout(
                            f"No notification had {text!r} in its title or body within "
                            f"{deadline().seconds:g} s. There are: {titles!s:.1000}"
                        )
        found = notifications.find(text)
        assert found
        notifications.mark_seen(found.id)
        return found

    async def _click_notification(self, request: desktop.ClickNotification) -> None:
        async with self._tracer.step(request.kind, {"action": request.action}) as step:
            await self._catch_up()
            step.result["title"] = self._notifications.get(request.id).title
            await self._act(lambda: self._notifications.click(request.id, request.action))

    async def _dismiss_notification(self, request: desktop.DismissNotification) -> None:
        async def dismiss() -> None:
            self._notifications.dismiss(request.id)

        async with self._tracer.step(request.kind, {}):
            await self._act(dismiss)

    async def _list_tray(self, request: desktop.ListTray) -> list[TrayInfo]:
        await self._catch_up()
        with self._in_time():
            return await self._tray.items()

    async def _click_tray(self, request: desktop.ClickTray) -> None:
        async with self._tracer.step(request.kind, {"button": request.button}):
            await self._catch_up()
            await self._act(lambda: self._tray.click(request.id, request.button))

    async def _tray_menu(self, request: desktop.TrayMenu) -> None:
        async def choose() -> None:
            await (await self._tray.menu(request.id)).choose(request.path)

        async with self._tracer.step(request.kind, {"path": request.path}):
            await self._catch_up()
            await self._act(choose)

    async def _tray_menu_items(self, request: desktop.TrayMenuItems) -> list[str]:
        self._session.check_running()
        await self._catch_up()
        async with self._performer.turn():  # the app runs code as its menu opens
            with self._in_time():
                return await (await self._tray.menu(request.id)).labels(request.path, request.marked)

    async def _opened_urls(self, request: desktop.OpenedUrls) -> list[str]:
        await self._catch_up()
        return list(self._links.urls)

    async def _keyring_labels(self, request: desktop.KeyringLabels) -> list[str]:
        if not self._secrets:
            raise UsageError("This seat has no keyring. Launch it with keyring=True.")
        await self._catch_up()
        with self._in_time():
            return await self._secrets.labels()

    async def _take_notices(self, request: desktop.TakeNotices) -> list[Notice]:
        if self._session.setup.desktop_socket:
            await self._catch_up()
        return self._notices.take()

    async def _catch_up(self) -> None:
        """Wait until the app has acted on earlier input, and what it sent on the bus has been handled."""
        if not self._session.waits.failure:
            with contextlib.suppress(Error):  # the app may exit, or hang, and what it sent still counts
                await self._repaint.catch_up()
        with self._in_time():
            await self._connection.ask_bus("GetId")

    async def _act(self, action: Callable[[], Awaitable[None]]) -> None:
        """Act on the app through the bus, as the agent.

        A handler that runs a modal dialog answers only once that has closed. So a new window is an answer.
        """
        session = self._session
        windows, version = set(session.scene.windows), session.scene.version
        failures: list[Error] = []

        async def act(answered: trio.CancelScope) -> None:
            try:
                await action()
                await self._connection.ask_bus("GetId")  # by when a signal has been passed on
            except Error as error:
                failures.append(error)
            answered.cancel()

        async with self._performer.turn(), session.lifetime.acting():
            self._tracer.acts()
            self._repaint.before_input()
            with session.frames_wanted(), self._in_time():
                async with trio.open_nursery() as either:
                    either.start_soon(act, either.cancel_scope)
                    with contextlib.suppress(Error):  # an action that made the app quit has succeeded
                        await session.waits.until(lambda: not windows.issuperset(session.scene.windows))
                    either.cancel_scope.cancel()
            self._repaint.expect(version)
            if failures:
                raise failures[0]

    @contextlib.contextmanager
    def _in_time(self) -> Iterator[None]:
        try:
            with trio.fail_after(deadline().patience):
                yield
        except trio.TooSlowError:
            raise AppHung(
                f"{self._session.name} had not answered on the session bus when the call's "
                f"{deadline().seconds:g} s were up. If it is only busy, give it a longer timeout."
            ) from None


async def _refuse(request: Request[Any]) -> None:
    raise UsageError(
        "With bus='desktop', the app's notifications, tray items, links and secrets go to your desktop, and "
        "the seat does not see them. Leave that option out."
    )


def _programs_of(setup: Setup) -> Programs:
    def start(command: list[str]) -> subprocess.Popen[bytes]:
        quiet = subprocess.DEVNULL
        return setup.spawn(command, setup.env, helper=False, stdout=quiet, stderr=quiet)

    return Programs(
        bus_folder=setup.path("bus"),
        is_sandboxed=bool(setup.sandbox),
        start=start,
        outer_pid=setup.outer_pid,
        has_flatpaks=lambda: setup.packages.has_flatpaks,
        flatpak_root=setup.packages.flatpak_root,
        fail=setup.fail_the_next_action,
    )
