"""One client of the proxy, joined to its own connection to the host compositor.

An object has an optional id on each side. With both it is forwarded. With a client id alone it is
served by the proxy, or inert. With a host id alone it is the proxy's own, and the client never
sees it. An object gets its id on a side when the message that creates it is sent there.

A subclass of Resource sees a message through a method named `request_<name>` or `event_<name>`.
The message is then forwarded, unless the method returns KEEP. One that has no such method may be
passed on by native/wire/passing.c and never come here, with the same result.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, ClassVar, Final

from seatproxy._wire import MAX_OBJECTS, Kind, Object, Side

from . import kinds
from .errors import INVALID_OBJECT, NO_MEMORY, ProtocolError
from .fd import Fd
from .signatures import Interface, Message, interface

KEEP: Final = True
FORWARD: Final = False

_births = itertools.count()


class Resource(Object):
    limit = MAX_OBJECTS  # how many of this interface one client may have
    classes: ClassVar[dict[str, type[Resource]]] = {}  # by interface, for objects that messages create

    def __init__(self, link: Link, interface_name: str, version: int) -> None:
        kind, self.interface = _describe_class(type(self), interface_name)  # type: ignore[arg-type]
        Object.__init__(self, kind, version)
        self.link = link
        self.birth = next(_births)

    def emit(self, name: str, *args: Any) -> None:
        """Send an event to the client, if the version it bound has that event."""
        self.link.send_event(self, self.interface.event[name], args)

    def request(self, name: str, *args: Any) -> None:
        """Send a request to the host, if this object and every object it names exist there."""
        message = self.interface.request[name]
        self.link.send_request(self, message, args)
        if message.destroys:
            self.link.destroy(self)

    def finish(self, name: str, *args: Any) -> None:
        """Send the event that is this object's last."""
        self.emit(name, *args)
        self.link.destroy(self)

    def id_as_host_argument(self) -> int:
        """Return the id that stands for this object in a request to the host, or 0 if none does."""
        return self.host_id if self.alive else 0

    def destroyed(self) -> None:
        """Called once, when the object is destroyed or its link closes."""

    def __repr__(self) -> str:
        return f"{self.interface.name}#{self.client_id or f'host{self.host_id}'}"


@functools.cache
def _describe_class(cls: type[Resource], interface_name: str) -> tuple[Kind, Interface]:
    stands_in = cls.id_as_host_argument is not Resource.id_as_host_argument
    described = interface(interface_name)
    return kinds.describe(cls, described, stands_in, _kind_if_plain), described


def _kind_if_plain(interface_name: str) -> Kind | None:
    return None if interface_name in Resource.classes else _describe_class(Resource, interface_name)[0]


class _Roundtrip(Resource):
    done: Callable[[], None]

    def event_done(self, data: int) -> None:
        self.done()


class Link:
    def __init__(self) -> None:
        self.host = Side()
        self.client = Side(self.host, self._adopt)
        self.closed = False
        self._log: Callable[[str], None] | None = None
        self._by_interface: defaultdict[str, dict[Resource, None]] = defaultdict(dict)
        self.display = self.create("wl_display", 1)
        self._claim_client_id(self.display, 1)
        self.host.allocate(self.display)

    def log_to(self, log: Callable[[str], None]) -> None:
        """Describe every message from now on."""
        self._log = log
        self.client.passes = self.host.passes = False

    def create(self, interface_name: str, version: int) -> Resource:
        """Return a new object, as yet without an id on either side."""
        return Resource.classes.get(interface_name, Resource)(self, interface_name, version)

    def each(self, interface_name: str) -> list[Resource]:
        """Return the objects of one interface that the client made and still has."""
        return list(self._by_interface[interface_name])

    def check_bind(self, name: int, interface_name: str, version: int) -> None:
        """Raise ProtocolError unless the client may bind that global."""
        raise NotImplementedError

    def ping(self, done: Callable[[], None]) -> None:
        """Call `done` once the client has handled everything sent so far, or is gone."""
        raise NotImplementedError

    def roundtrip(self, done: Callable[[], None]) -> None:
        """Call `done` once the host has answered everything sent so far."""
        callback = _Roundtrip(self, "wl_callback", 1)
        callback.done = done
        self.display.request("sync", callback)

    def receive_from_client(self, data: bytes = b"", fds: Sequence[Fd] = ()) -> None:
        for resource, message, args in self.client.feed(data, fds):
            for index, is_new, nullable, expected in message.references:
                if is_new:
                    args[index] = self._create_for_client(resource, expected, args, args[index])
                elif args[index] or not nullable:
                    args[index] = self._client_object(args[index], expected)
                else:
                    args[index] = None
            if self._log:
                self._log(_describe("app ->", resource, message, args))
            handler = getattr(resource, message.as_request, None)
            if not (handler and handler(*args)):
                self.send_request(resource, message, args)
            if message.destroys:
                self.destroy(resource)

    def receive_from_host(self, data: bytes = b"", fds: Sequence[Fd] = ()) -> None:
        for resource, message, args in self.host.feed(data, fds):
            for index, is_new, _, expected in message.references:
                if is_new and expected:
                    created = self.create(expected, resource.version)
                    self.host.insert(args[index], created)
                    args[index] = created
                else:
                    named = self.host.get(args[index])
                    args[index] = named if named and named.alive else None
            if self._log:
                self._log(_describe("host ->", resource, message, args))
            if resource.alive:
                handler = getattr(resource, message.as_event, None)
                if not (handler and handler(*args)):
                    self.send_event(resource, message, args)

    def send_event(self, resource: Resource, message: Message, args: Sequence[Any]) -> None:
        if not resource.client_id or message.since > resource.version or self.closed:
            return
        raw = list(args)
        for index, is_new, nullable, _ in message.references:
            if is_new:
                self.client.allocate(args[index])
            raw[index] = args[index].client_id if args[index] else 0
            if not raw[index] and not nullable:
                return
        if self._log:
            self._log(_describe("app <-", resource, message, args))
        self.client.put(resource, message.opcode, raw)

    def send_request(self, resource: Resource, message: Message, args: Sequence[Any]) -> None:
        if not (resource.host_id and resource.alive) or message.since > resource.version or self.closed:
            return
        raw = list(args)
        for index, is_new, nullable, _ in message.references:
            if not is_new:
                raw[index] = args[index].id_as_host_argument() if args[index] else 0
                if not raw[index] and not nullable:
                    return
        for index, is_new, _, _ in message.references:
            if is_new:
                raw[index] = self.host.allocate(args[index])
        if self._log:
            self._log(_describe("host <-", resource, message, args))
        self.host.put(resource, message.opcode, raw)

    def destroy(self, resource: Resource) -> None:
        """End an object. Its host id stays known, since events for it may be on their way."""
        if not resource.alive:
            return
        resource.alive = False
        client_id, resource.client_id = resource.client_id, 0
        self._by_interface[resource.interface.name].pop(resource, None)
        resource.destroyed()
        if client_id:
            self.client.pop(client_id)
            if client_id <= MAX_OBJECTS:  # the client chose it
                self.display.emit("delete_id", client_id)

    def host_deleted(self, host_id: int) -> None:
        if resource := self.host.pop(host_id):
            resource.host_id = 0
            self.destroy(resource)

    def close(self) -> None:
        self.closed = True
        for side in (self.client, self.host):
            for resource in sorted(side.objects(), key=attrgetter("birth"), reverse=True):
                self.destroy(resource)
            side.close()

    def _adopt(self, interface_name: str, version: int) -> Resource:
        resource = Resource(self, interface_name, version)
        self._by_interface[interface_name][resource] = None
        return resource

    def _client_object(self, object_id: int, expected: str | None) -> Resource:
        resource = self.client.get(object_id)
        if not resource or (expected and resource.interface.name != expected):
            raise ProtocolError(f"there is no {expected or 'object'} with id {object_id}", INVALID_OBJECT)
        return resource

    def _create_for_client(
        self, parent: Resource, name: str | None, args: list[Any], new_id: int
    ) -> Resource:
        if name:
            resource = self.create(name, parent.version)
        else:  # wl_registry.bind, the one request that names the interface it creates
            self.check_bind(*args[:3])
            resource = self.create(args[1], args[2])
        self._claim_client_id(resource, new_id)
        return resource

    def _claim_client_id(self, resource: Resource, new_id: int) -> None:
        if not self.client.may_hold(new_id) or self.client.get(new_id):
            raise ProtocolError(f"{new_id} is not a free id", INVALID_OBJECT)
        if new_id > MAX_OBJECTS:
            raise ProtocolError(f"more than {MAX_OBJECTS} objects", NO_MEMORY)
        alike = self._by_interface[resource.interface.name]
        if len(alike) >= resource.limit:
            raise ProtocolError(f"more than {resource.limit} {resource.interface.name} objects", NO_MEMORY)
        self.client.insert(new_id, resource)
        alike[resource] = None


def _describe(direction: str, resource: Resource, message: Message, args: Sequence[Any]) -> str:
    return f"{direction:>7} {resource}.{message.name}({', '.join(map(repr, args))})"
