"""The clipboard and the primary selection. Each hand has its own, and the app is offered one of them.

An app that owns a selection pastes from its own memory and asks nobody. So before the other hand
can paste, the app's source is copied into the proxy and cancelled, and the copy carries on for it.
"""

import functools
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from ..wire.fd import Fd
from ..wire.link import Link, Resource
from .hands import Hand
from .services import Services

TEXT_TYPES = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")
NO_DATA = "application/x-seatproxy-nothing"
_COPIED_TYPES = 32
# X11's targets that are commands and not data. GTK 3 offers them, and never answers for some.
_COMMANDS = ("SAVE_TARGETS", "TARGETS", "MULTIPLE", "TIMESTAMP", "DELETE")


def holds_data(mime_type: str) -> bool:
    return mime_type not in (*_COMMANDS, NO_DATA)


class Kind(NamedTuple):
    """The two selections have the same protocol under different names."""

    name: str
    manager: str
    device: str
    source: str
    offer: str
    get_device: str
    create_source: str


CLIPBOARD = Kind(
    name="clipboard",
    manager="wl_data_device_manager",
    device="wl_data_device",
    source="wl_data_source",
    offer="wl_data_offer",
    get_device="get_data_device",
    create_source="create_data_source",
)
PRIMARY = Kind(
    name="primary",
    manager="zwp_primary_selection_device_manager_v1",
    device="zwp_primary_selection_device_v1",
    source="zwp_primary_selection_source_v1",
    offer="zwp_primary_selection_offer_v1",
    get_device="get_device",
    create_source="create_source",
)


class Content(Protocol):
    mime_types: list[str]

    def send(self, mime_type: str, fd: Fd) -> None: ...


class Source(Content, Protocol):
    """Content that an app holds."""

    def cancel(self) -> None: ...


class Held:
    """Content that the proxy holds: the same bytes, under each of the types."""

    def __init__(self, services: Services, mime_types: Iterable[str], data: bytes) -> None:
        self.mime_types = list(mime_types)
        self._services = services
        self._data = data
        self.was_read = False

    def send(self, mime_type: str, fd: Fd) -> None:
        self.was_read = True
        self._services.deliver(fd, self._data)


class Copied:
    """What one hand copied in the app: read from the app's source while it lasts, and then from memory."""

    def __init__(self, services: Services, hand: Hand, source: Source) -> None:
        self.hand = hand
        self.source: Source | None = source
        self.mime_types = list(source.mime_types)
        self.saving = False
        self.on_lost: Callable[[], None] = lambda: None
        self._services = services
        self._saved: dict[str, bytes] = {}
        self._waiting: dict[str, list[Fd]] = {}

    def send(self, mime_type: str, fd: Fd) -> None:
        # The source first: an X client may change what it has selected without saying so.
        if self.source:
            self.source.send(mime_type, fd)
        elif mime_type in self._waiting:
            self._waiting[mime_type].append(fd)
        elif mime_type in self._saved:
            self._services.deliver(fd, self._saved[mime_type])

    @property
    def saved(self) -> bool:
        return not self._waiting

    def save(self) -> None:
        def store(mime_type: str, data: bytes | None) -> None:
            self._saved[mime_type] = data or b""
            for fd in self._waiting.pop(mime_type):
                self.send(mime_type, fd)

        wanted = [name for name in dict.fromkeys(self.mime_types) if holds_data(name)]
        if self.saving or not self.source or not wanted:
            return
        self.saving = True
        text_first = sorted(wanted, key=lambda name: name not in TEXT_TYPES)
        for mime_type in text_first[:_COPIED_TYPES]:
            self._waiting[mime_type] = []
            self.source.send(mime_type, self._services.collect(functools.partial(store, mime_type)))


class _Offer(Resource):
    def __init__(self, device: Resource, selection: "Selection", content: Content) -> None:
        super().__init__(device.link, selection.kind.offer, device.version)
        self._selection = selection
        self._content: Content | None = content

    def request_receive(self, mime_type: str, fd: Fd) -> None:
        # An app may keep an old offer, but it reads nothing of the other hand's through it.
        if self._content and self._content is self._selection.offered:
            self._content.send(mime_type, fd)

    def destroyed(self) -> None:
        self._content = None


class Selection:
    def __init__(self, kind: Kind, services: Services, hand: Hand, focus: Callable[[], Link | None]) -> None:
        self.kind = kind
        self.contents: dict[Hand, Content | None] = {}
        self.owned: Copied | None = None  # what the app believes it owns
        self.on_change: Callable[[], None] = lambda: None
        self._services = services
        self._hand = hand
        self._focus = focus

    @property
    def offered(self) -> Content | None:
        return self.contents.get(self._hand)

    def show(self, hand: Hand) -> None:
        before, self._hand = self.offered, hand
        if self.offered is not before:
            self._announce_to_focus()

    def set(self, hand: Hand, content: Content | None) -> None:
        self.contents[hand] = content
        if hand is self._hand:
            self._announce_to_focus()

    def replace(self, hand: Hand, content: Content | None) -> None:
        """Give a hand new content, and take from the app whatever that hand had copied in it."""
        if self.owned and self.owned.hand is hand:
            self.disown()
        self.set(hand, content)

    def own(self, hand: Hand, source: Source) -> Copied:
        """The app made `source` the selection, because of something that hand did."""
        if self.owned and self.owned.source is source:
            self.owned.source = None
        self.disown()
        self.owned = Copied(self._services, hand, source)
        return self.owned

    def disown(self) -> None:
        """Tell the app that it no longer owns the selection."""
        if owned := self.owned:
            source = owned.source
            self.forget_source()
            if source:
                source.cancel()

    def forget_source(self) -> None:
        if owned := self.owned:
            self.owned = owned.source = None
            if not owned.saving:
                owned.on_lost()

    def owned_by_other_than(self, hand: Hand) -> Copied | None:
        return self.owned if self.owned and self.owned.hand is not hand else None

    def withhold_from(self, hand: Hand) -> None:
        """Keep that hand from pasting what the other hand copied in the app."""
        if owned := self.owned_by_other_than(hand):
            owned.save()
            self.disown()
            self._announce_to_focus()

    def announce(self, device: Resource) -> None:
        offer = None
        if content := self.offered:
            offer = _Offer(device, self, content)
            device.emit("data_offer", offer)
            for mime_type in content.mime_types:
                offer.emit("offer", mime_type)
        device.emit("selection", offer)

    def announce_to(self, link: Link) -> None:
        for device in link.each(self.kind.device):
            self.announce(device)

    def _announce_to_focus(self) -> None:
        if link := self._focus():
            self.announce_to(link)
        self.on_change()
