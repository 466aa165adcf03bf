"""Stands in for the desktop portal, on a seat that has a Flatpak.

GTK 3 in a sandbox has no file dialog but the portal's, and takes an error for "Cancel". So GTK's backend for
the portal is started on the seat, to show one. The real portal would also mount the chosen file into the
sandbox, and removing a seat must never walk into a mount of the person's files. Here the app gets the path.

No version is told, so an app that has a dialog of its own uses that.
"""

import contextlib
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

from jeepney import (
    DBusAddress,
    HeaderFields,
    Message,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)

from ...errors import Error, MissingProgram, Refused
from ...linux import dbus, packages, processes
from . import bus

_PREFIX, _PATH = "org.freedesktop.portal.", "/org/freedesktop/portal/desktop"
_BACKEND = DBusAddress(_PATH, bus.FILE_DIALOGS, "org.freedesktop.impl.portal.FileChooser")
_PACKAGE = "xdg-desktop-portal-gtk"
_FAILED: tuple[int, dict[str, Any]] = 2, {}
_LOOK_SECONDS = 0.25


class Portal:
    def __init__(
        self, address: str, timeout: float, root_of: Callable[[str], str], fail: Callable[[Error], None]
    ) -> None:
        """`root_of` gives the folder that a caller sees as /. `fail` has the next action raise."""
        self._address = address
        self._timeout = timeout
        self._root_of = root_of
        self._fail = fail
        self._wanted: set[str] = set()  # the requests that are neither answered nor closed
        self._sending, self._showing = threading.Lock(), threading.Lock()
        self._connection = dbus.connect(address, timeout)
        self._connection.send_and_get_reply(message_bus.RequestName(bus.PORTAL), timeout=timeout)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        with self._connection, contextlib.suppress(OSError):
            while True:
                call = self._connection.receive()
                if call.header.message_type is MessageType.method_call:
                    self._answer(call)

    def _send(self, message: Message) -> None:
        with self._sending:
            self._connection.send(message)

    def _answer(self, call: Message) -> None:
        fields = call.header.fields
        portal, caller = fields.get(HeaderFields.interface, ""), fields[HeaderFields.sender]
        match portal.removeprefix(_PREFIX), fields[HeaderFields.member], *call.body:
            case "FileChooser", "OpenFile" | "SaveFile" | "SaveFiles" as method, _, str(title), dict(options):
                given = str(options.pop("handle_token", ("s", ""))[1])
                token = given if re.fullmatch(r"\w+", given, re.ASCII) else f"t{call.header.serial}"
                request = f"{_PATH}/request/{caller[1:].replace('.', '_')}/{token}"
                self._wanted.add(request)
                self._send(new_method_return(call, "o", (request,)))
                question = new_method_call(_BACKEND, method, "osssa{sv}", (request, "", "", title, options))
                threading.Thread(target=self._choose, args=(caller, request, question), daemon=True).start()
                return
            case "Request", "Close":
                self._wanted.discard(fields[HeaderFields.path])
                return self._send(new_method_return(call))
            case "ProxyResolver", "Lookup", str(uri):  # without an answer, GLib connects to nothing
                return self._send(new_method_return(call, "as", ([_proxy_for(uri)],)))
            case "OpenURI" | "Email", *_:
                self._fail(Refused("The app asked the portal to open another app, which a seat does not do."))
        self._send(new_error(call, "org.freedesktop.DBus.Error.UnknownMethod", "s", ("Not on a seat.",)))

    def _choose(self, caller: str, request: str, question: Message) -> None:
        with self._showing, contextlib.suppress(OSError):
            try:
                status, results = self._show(caller, request, question)
                if uris := results.get("uris"):
                    results["uris"] = "as", [_in_reach(uri, self._root_of(caller)) for uri in uris[1]]
            except Error as error:
                self._fail(error)
                status, results = _FAILED
            self._wanted.discard(request)
            # Having shown a window it counts as the app, which would seem never to exit.
            if backend := bus.owner_of(bus.FILE_DIALOGS, self._address):
                processes.end(lambda: processes.families([backend]))
            results = {"uris": ("as", [])} | results  # GTK reads them unchecked, even after a failure
            emitter = DBusAddress(request, interface=f"{_PREFIX}Request")
            response = new_signal(emitter, "Response", "ua{sv}", (status, results))
            response.header.fields[HeaderFields.destination] = caller
            self._send(response)

    def _show(self, caller: str, request: str, question: Message) -> tuple[int, dict[str, Any]]:
        with dbus.connect(self._address, self._timeout) as connection:
            connection.send(question)
            while request in self._wanted and bus.owner_of(caller, self._address):
                with contextlib.suppress(TimeoutError):
                    reply = connection.receive(timeout=_LOOK_SECONDS)
                    if reply.header.message_type is MessageType.method_return:
                        return reply.body[0], reply.body[1]
                    if reply.header.message_type is MessageType.error:
                        raise MissingProgram(
                            f"The app asked the portal for a file dialog, and none was shown: {reply.body}. "
                            f"That takes {_PACKAGE} ({packages.advice(_PACKAGE)})."
                        )
        return _FAILED


def _in_reach(uri: str, root: str) -> str:
    """Or the app would save into a folder of its sandbox that has the same name, and that goes with it."""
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


def _proxy_for(uri: str) -> str:
    with contextlib.suppress(ValueError):
        if (proxy := getproxies().get(urlsplit(uri).scheme)) and not proxy_bypass(urlsplit(uri).netloc):
            return proxy
    return "direct://"
