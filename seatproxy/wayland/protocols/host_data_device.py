"""The desktop's clipboard, primary selection and drag-and-drop, which are the person's."""

from __future__ import annotations

from ..input.selection import Copied, Selection, Source
from ..scene.surface import Surface
from ..wire.fd import Fd
from ..wire.link import KEEP, Resource
from .compositor import WlSurface
from .connection import Connection, Object


class SelectionObject(Object):
    """An object of either selection protocol."""

    @property
    def selection(self) -> Selection:
        return next(each for each in self.seat.selections if self.interface.name in each.kind)


class HostOffer(SelectionObject, interfaces="wl_data_offer zwp_primary_selection_offer_v1"):
    """An offer from the host. The app sees it only if it belongs to a drag over one of its surfaces."""

    def created(self) -> None:
        self.mime_types: list[str] = []
        self.actions: dict[str, int] = {}
        self.enter_serial = 0

    def event_offer(self, mime_type: str) -> None:
        self.mime_types.append(mime_type)

    def event_source_actions(self, actions: int) -> None:
        self.actions["source_actions"] = actions

    def event_action(self, action: int) -> None:
        self.actions["action"] = action

    def request_accept(self, serial: int, mime_type: str | None) -> bool:
        self.request("accept", self.enter_serial, mime_type)
        return KEEP

    def send(self, mime_type: str, fd: Fd) -> None:
        if not self.selection.owned:
            self.seat.observer.read_the_desktops_clipboard()
        self.request("receive", mime_type, fd)


class HostDevice(SelectionObject):
    def created(self) -> None:
        self._offer: HostOffer | None = None
        self._drop_target: Resource | None = None
        self._over: Surface | None = None

    def event_selection(self, offer: HostOffer | None) -> None:
        self.selection.set(self.seat.person, offer)
        if self._offer:
            self._offer.request("destroy")
        self._offer = offer

    def event_enter(
        self, serial: int, surface: WlSurface | None, x: float, y: float, offer: HostOffer | None
    ) -> None:
        self._over = surface.surface if surface else None
        self._point(x, y)
        devices = self.link.each("wl_data_device")
        self._drop_target = target = devices[0] if devices and surface else None
        if not target:
            if offer:
                offer.request("destroy")
            return
        if offer:
            offer.version, offer.enter_serial = min(offer.version, target.version), serial
            target.emit("data_offer", offer)
            for mime_type in offer.mime_types:
                offer.emit("offer", mime_type)
            for event, actions in offer.actions.items():
                offer.emit(event, actions)
        target.emit("enter", self.seat.stamps.serial(self.seat.person), surface, x, y, offer)

    def event_motion(self, time: int, x: float, y: float) -> None:
        self._point(x, y)
        if self._drop_target:
            self._drop_target.emit("motion", self.seat.stamps.time(), x, y)

    def event_drop(self) -> None:
        if self._drop_target:
            self.proxy.person.take_turn()
            self._drop_target.emit("drop")
            self.seat.observer.dropped()

    def event_leave(self) -> None:
        if self._drop_target:
            self._drop_target.emit("leave")
        self._drop_target = None

    def _point(self, x: float, y: float) -> None:
        if self._over:
            self.seat.observer.pointed(self._over, x, y)


class _HostSource(SelectionObject):
    copied: Copied

    def event_send(self, mime_type: str, fd: Fd) -> None:
        self.copied.send(mime_type, fd)

    def event_cancelled(self) -> None:
        if self.selection.owned is self.copied:
            self.selection.disown()
        self.request("destroy")


def copy_for(link: Connection, selection: Selection, source: Source, serial: int) -> None:
    """Make the app's source the agent's selection or the desktop's, by whose event had that serial."""
    hand, host_serial = link.proxy.seat.cause_of(serial)
    copied = selection.own(hand, source)
    kind = selection.kind
    if host_serial is None or kind.device not in link.own:
        copied.save()
        selection.set(hand, copied)
        return
    manager = link.own[kind.manager]
    on_host = _HostSource(link, kind.source, manager.version)
    on_host.copied, copied.on_lost = copied, lambda: on_host.request("destroy")
    manager.request(kind.create_source, on_host)
    for mime_type in copied.mime_types:
        on_host.request("offer", mime_type)
    link.own[kind.device].request("set_selection", on_host, host_serial)
