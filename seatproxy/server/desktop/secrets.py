"""Looks into the seat's keyring, and serves the portal through which a Flatpak uses it.

Only the labels of secrets are read.
"""

import contextlib
import os

from jeepney import DBusAddress, Message
from jeepney.fds import FileDescriptor

from ...errors import Error
from ..core.waits import Waits
from . import bus, portal
from .connection import PROPERTIES, Connection, Failed, Method, Variants
from .notices import Notices, shortened

_PREFIX = "org.freedesktop.Secret."
_SERVICE = DBusAddress("/org/freedesktop/secrets", bus.KEYRING, f"{_PREFIX}Service")
_BACKEND = DBusAddress(bus.PORTAL_PATH, bus.KEYRING, "org.freedesktop.impl.portal.Secret")


class Secrets:
    def __init__(
        self, connection: Connection, requests: portal.Requests, notices: Notices, waits: Waits
    ) -> None:
        self._connection = connection
        self._requests = requests
        self._notices = notices
        self._waits = waits
        connection.watch(self._stored, interface=f"{_PREFIX}Collection", member="ItemCreated")
        retrieve = Method("h a{sv}", "o", self._retrieve, takes_files=True)
        connection.serve(portal.interface("Secret", 1, RetrieveSecret=retrieve))

    async def labels(self) -> list[str]:
        try:
            answer = await self._connection.call(_SERVICE, "SearchItems", "a{ss}", {})
        except Failed as error:
            raise Error(f"The seat's keyring does not answer: {error}") from None
        items = [*answer.body[0], *answer.body[1]] if answer.types == "aoao" else []
        return sorted([label for item in items if (label := await self._label_of(item)) is not None])

    async def _label_of(self, item: str) -> str | None:
        """Return None for an item that has been deleted."""
        with contextlib.suppress(Failed):
            address = DBusAddress(item, bus.KEYRING, PROPERTIES)
            match (await self._connection.call(address, "Get", "ss", f"{_PREFIX}Item", "Label")).body:
                case [("s", label)]:
                    return shortened(label)
        return None

    def _stored(self, signal: Message) -> None:
        async def announce(item: str) -> None:
            with contextlib.suppress(Error, ValueError):  # the second for a text that is no path
                if (label := await self._label_of(item)) is not None:
                    self._notices.add("secret", label)

        match signal.body:
            case [str(item)]:
                self._waits.nursery.start_soon(announce, item)

    def _retrieve(self, caller: str, file: FileDescriptor, options: Variants) -> tuple[str]:
        """Have the keyring write the key with which a Flatpak encrypts its own file of secrets.

        All the programs of a seat get the same key, as they share one keyring.
        """
        copy = open(os.dup(file.fileno()), "wb", buffering=0)  # noqa: SIM115

        async def work(request: str) -> portal.Response:
            with copy, contextlib.suppress(Failed):
                answer = await self._connection.call(
                    _BACKEND, "RetrieveSecret", "osha{sv}", request, "seatproxy", copy.fileno(), {}
                )
                return answer.body if answer.types == "ua{sv}" else portal.FAILURE
            return portal.FAILURE

        return self._requests.start(caller, options, work)
