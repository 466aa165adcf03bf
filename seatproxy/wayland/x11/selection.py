"""Joins one of the seat's selections to the X selection of the same name."""

from __future__ import annotations

from xwayland.interface import Reply, Which

from ..input.selection import Selection
from ..protocols.host_data_device import copy_for
from ..wire.fd import Fd
from .connection import ForAnyThread, XConnection

_NO_SERIAL = 0  # so it is put down to whichever hand has the turn


class XSelection:
    """Keeps the two selections alike, and is the Source for whichever X client owns the X one."""

    def __init__(
        self, which: Which, selection: Selection, connection: XConnection, for_any_thread: ForAnyThread
    ) -> None:
        self.mime_types: list[str] = []
        self._which = which
        self._selection = selection
        self._connection = connection
        self._services = connection.proxy.services
        self._for_any_thread = for_any_thread
        selection.on_change = self._offer
        self._offer()

    def taken(self, mime_types: list[str]) -> None:
        if self._is_the_source():
            self._selection.forget_source()
        self.mime_types = mime_types
        if mime_types:
            copy_for(self._connection, self._selection, self, _NO_SERIAL)
        # An app gives up the primary selection and takes it again as a person types over what is selected.
        # If we took it in between, the app would lose what it selected next.
        elif self._which != "primary":
            self._offer()

    def requested(self, mime_type: str, reply: Reply) -> None:
        def answer(data: bytes | None) -> None:
            reply(data)

        if content := self._selection.offered:
            content.send(mime_type, self._services.collect(answer))
        else:
            reply(None)

    def send(self, mime_type: str, fd: Fd) -> None:
        deliver = self._for_any_thread(lambda data: self._services.deliver(fd, data or b""))
        self._connection.manager.read_selection(self._which, mime_type, deliver)

    def cancel(self) -> None:
        self._offer()

    def _is_the_source(self) -> bool:
        return bool(self._selection.owned and self._selection.owned.source is self)

    def _offer(self) -> None:
        if not self._is_the_source():
            content, manager = self._selection.offered, self._connection.manager
            mime_types = content.mime_types if content else []
            self._connection.before_further_input(
                lambda done: manager.own_selection(self._which, mime_types, done)
            )
