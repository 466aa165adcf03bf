"""The portal's file dialogs. GTK's backend for the portal is started on the seat, to show them.

GTK 3 in a Flatpak has no file dialog but the portal's, and takes an error for "Cancel". The real portal would
also mount the chosen file into the Flatpak, and removing a seat must never walk into a mount of the person's
files. Here the app gets the path.

As a rule no version is told, so an app that has a dialog of its own uses that.
"""

import contextlib
import functools
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote_to_bytes

import trio
from jeepney import DBusAddress

from ...errors import Error, MissingProgram, Refused
from ...linux import packages, processes
from . import bus, portal
from .connection import Connection, Failed, Method, Variants, option
from .programs import Programs

_BACKEND = DBusAddress(bus.PORTAL_PATH, bus.FILE_DIALOGS, "org.freedesktop.impl.portal.FileChooser")
_PACKAGE = "xdg-desktop-portal-gtk"
_FAILURE: portal.Response = portal.FAILURE[0], {"uris": ("as", [])}  # GTK reads the list unchecked
_LOOK_SECONDS, _ENDING_SECONDS = 0.25, 5


class FileDialogs:
    def __init__(
        self,
        connection: Connection,
        requests: portal.Requests,
        programs: Programs,
        tells_version: Callable[[], bool],
    ) -> None:
        """Chromium asks for this portal's version, and uses no other portal unless it is told one."""
        self._connection = connection
        self._requests = requests
        self._programs = programs
        self._showing = trio.Lock()
        methods = {
            name: Method("s s a{sv}", "o", functools.partial(self._ask, name))
            for name in ("OpenFile", "SaveFile", "SaveFiles")
        }
        chooser = portal.interface("FileChooser", None, **methods)
        # Chromium keeps its own dialog up to version 2.
        connection.serve(
            chooser._replace(properties=lambda: {"version": ("u", 1)} if tells_version() else {})
        )

    def _ask(self, method: str, caller: str, parent: str, title: str, options: Variants) -> tuple[str]:
        async def choose(request: str) -> portal.Response:
            async with self._showing:
                status, results = await self._show(caller, method, request, title, options)
            uris = option(results, "uris", "as", [])
            if root := await trio.to_thread.run_sync(self._programs.flatpak_root, caller):
                uris = [_in_reach(uri, root) for uri in uris]
            return status, {**results, "uris": ("as", uris)}

        # An app that is in no Flatpak falls back on a dialog of its own, if the call itself fails.
        if not (bus.offer(bus.FILE_DIALOGS, self._programs.bus_folder) or self._programs.has_flatpaks()):
            raise Failed(f"{portal.PREFIX}Error.Failed", f"{_PACKAGE} is not installed.")
        return self._requests.start(caller, options, choose, _FAILURE)

    async def _show(
        self, caller: str, method: str, request: str, title: str, options: Variants
    ) -> portal.Response:
        """Show a dialog until it is answered, or the caller has left the bus."""
        passed = {name: value for name, value in options.items() if name != "handle_token"}
        outcome: list[portal.Response | Failed] = []

        async def ask(shown: trio.CancelScope) -> None:
            try:
                answer = await self._connection.call(
                    _BACKEND, method, "osssa{sv}", request, "", "", title, passed
                )
                outcome.append(answer.body if answer.types == "ua{sv}" else _FAILURE)
            except Failed as error:
                outcome.append(error)
            except Error:  # the bus has gone
                pass
            shown.cancel()

        try:
            async with trio.open_nursery() as either:
                either.start_soon(ask, either.cancel_scope)
                with contextlib.suppress(Error):
                    while await self._connection.ask_bus("NameHasOwner", caller):
                        await trio.sleep(_LOOK_SECONDS)
                either.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True), trio.move_on_after(_ENDING_SECONDS):
                await self._end_the_backend()
        if outcome and isinstance(outcome[0], Failed):
            raise MissingProgram(
                f"The app asked the portal for a file dialog, and none was shown: {outcome[0]}. "
                f"That takes {_PACKAGE} ({packages.advice(_PACKAGE)})."
            )
        return next((each for each in outcome if isinstance(each, tuple)), _FAILURE)

    async def _end_the_backend(self) -> None:
        """Having shown a window it counts as the app, which would then seem never to exit."""
        known_as = await self._connection.ask_bus("GetConnectionUnixProcessID", bus.FILE_DIALOGS)
        if pid := known_as and self._programs.outer_pid(known_as):
            await trio.to_thread.run_sync(processes.end, lambda: processes.families([pid]))


def _in_reach(uri: str, root: str) -> str:
    """Raise if the Flatpak does not see the file. It would save into a folder that goes with it."""
    if not uri.startswith("file://"):
        return uri
    path = Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://")))).resolve()
    present = path if path.exists() else path.parent
    with contextlib.suppress(OSError):
        if present.samefile(f"{root}{present}"):
            return path.as_uri()
    raise Refused(
        f"{path} was chosen in the file dialog, but the app's sandbox does not show it, so the app was told "
        "that the dialog failed. Choose another, or grant its folder: flatpak run --filesystem=DIR."
    )
