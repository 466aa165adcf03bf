"""The connection on which the seat serves a desktop's D-Bus interfaces, and calls the app's.

It runs in the seat's event loop, and costs nothing while nobody calls. `bus.py` has claimed its names.
"""

import contextlib
import itertools
import math
import os
import socket
import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import trio
from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageFlag,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)
from jeepney.fds import FileDescriptor, fds_buf_size
from jeepney.low_level import calc_msg_size

from ...errors import Error
from ..core.waits import Waits

PROPERTIES = "org.freedesktop.DBus.Properties"
ERROR = "org.freedesktop.DBus.Error."
_FIXED_HEADER_BYTES = 16

Variants = Mapping[str, tuple[str, Any]]
"""A D-Bus `a{sv}`: each value comes with its signature."""


class Failed(Exception):
    """A D-Bus error. A call raises it for one that comes back, and a handler raises it to send one."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(text or name)
        self.name = name


class Method(NamedTuple):
    takes: str
    """The types of its arguments, with spaces between them."""
    gives: str
    handler: Callable[..., tuple[Any, ...] | None]
    """Gets the caller's unique name and the arguments."""
    takes_files: bool = False
    """Whether descriptors may come with a call. They are closed once the handler returns."""


class Answer(NamedTuple):
    types: str
    """An app may answer with any, so check these first."""
    body: Any


class Interface(NamedTuple):
    path: str
    name: str
    methods: Mapping[str, Method]
    signals: Mapping[str, str] = {}
    properties: Callable[[], Variants] = dict


def option(options: Variants, name: str, signature: str, default: Any = None) -> Any:
    """Return the value under that name, or the default if it is missing or has another type."""
    found, value = options.get(name, ("", None))
    return value if found == signature else default


class Connection:
    def __init__(self, authenticated: socket.socket, waits: Waits) -> None:
        self._socket = trio.socket.from_stdlib_socket(authenticated)
        self._waits = waits
        self._interfaces: list[Interface] = []
        self._watchers: list[tuple[MatchRule, Callable[[Message], None]]] = []
        self._serials = itertools.count(100)  # past those that claimed the names
        self._callers: dict[int, trio.MemorySendChannel[Message]] = {}  # by the serial of their call
        self._outbox, self._unsent = trio.open_memory_channel[tuple[bytes, list[int]]](math.inf)
        self._is_closed = False
        waits.nursery.start_soon(self._read)
        waits.nursery.start_soon(self._write)

    def serve(self, *interfaces: Interface) -> None:
        self._interfaces += interfaces

    def watch(self, on_signal: Callable[[Message], None], **rule: str) -> None:
        """Call a function for each signal that matches the rule."""
        self._watchers.append((match := MatchRule(type="signal", **rule), on_signal))
        self.send(message_bus.AddMatch(match))

    def emit(self, interface: Interface, signal: str, *body: object, to: str | None = None) -> None:
        """Send one of an interface's signals to one connection, or to all that listen."""
        emitter = DBusAddress(interface.path, interface=interface.name)
        message = new_signal(emitter, signal, interface.signals[signal].replace(" ", "") or None, body)
        if to:
            message.header.fields[HeaderFields.destination] = to
        self.send(message)

    def send(self, message: Message) -> int:
        """Queue a message, and return its serial."""
        fds: list[int] = []
        data = message.serialise(serial := next(self._serials), fds)
        if not self._is_closed:
            self._outbox.send_nowait((data, [os.dup(fd) for fd in fds]))
        return serial

    async def call(
        self, target: DBusAddress, method: str, signature: str | None = None, *body: Any
    ) -> Answer:
        """Call a method, and return its results. The caller sets the time limit."""
        sending, receiving = trio.open_memory_channel[Message](1)
        self._callers[serial := self.send(new_method_call(target, method, signature, body))] = sending
        if self._is_closed:
            sending.close()
        try:
            reply = await receiving.receive()
        except trio.EndOfChannel:
            raise Error("The seat's session bus went away. Launch the app again.") from None
        finally:
            self._callers.pop(serial, None)
        if reply.header.message_type is MessageType.error:
            raise Failed(reply.header.fields[HeaderFields.error_name], " ".join(map(str, reply.body)))
        return Answer(reply.header.fields.get(HeaderFields.signature, ""), reply.body)

    async def ask_bus(self, method: str, *names: str) -> Any:
        """Return the bus daemon's answer, or None if it has none. All that it had for us is then handled."""
        with contextlib.suppress(Failed):
            return (await self.call(message_bus, method, "s" * len(names) or None, *names)).body[0]
        return None

    async def _write(self) -> None:
        with contextlib.suppress(OSError):
            async for data, fds in self._unsent:
                rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack(f"{len(fds)}i", *fds))]
                sent = await self._socket.sendmsg([data], rights if fds else [])
                for fd in fds:
                    os.close(fd)
                while sent < len(data):
                    sent += await self._socket.send(data[sent:])

    async def _read(self) -> None:
        with contextlib.suppress(OSError, EOFError):
            while True:
                data, fds = bytearray(), list[FileDescriptor]()
                await self._read_up_to(_FIXED_HEADER_BYTES, data, fds)
                await self._read_up_to(calc_msg_size(data), data, fds)
                if message := _parsed(data, fds):
                    self._handle(message)
                for fd in fds:
                    fd.close()
        self._is_closed = True
        for caller in self._callers.values():
            caller.close()

    async def _read_up_to(self, size: int, data: bytearray, fds: list[FileDescriptor]) -> None:
        while len(data) < size:
            chunk, rights, *_ = await self._socket.recvmsg(
                size - len(data), fds_buf_size(), socket.MSG_CMSG_CLOEXEC
            )
            if not chunk:
                raise EOFError
            data += chunk
            fds += FileDescriptor.from_ancdata(rights)

    def _handle(self, message: Message) -> None:
        header = message.header
        if header.message_type is MessageType.method_call:
            try:
                gives, results = self._answer(message)
                reply = new_method_return(message, gives.replace(" ", "") or None, results or ())
            except Failed as error:
                reply = new_error(message, error.name, "s", (str(error),))
            if not header.flags & MessageFlag.no_reply_expected:
                self.send(reply)
        elif header.fields.get(HeaderFields.unix_fds):
            return  # only a call has a use for them
        elif header.message_type is MessageType.signal:
            for rule, on_signal in self._watchers:
                if rule.matches(message):
                    on_signal(message)
        elif caller := self._callers.pop(header.fields[HeaderFields.reply_serial], None):
            caller.send_nowait(message)
        self._waits.notify()

    def _answer(self, call: Message) -> tuple[str, tuple[Any, ...] | None]:
        """Run a call's handler. Return the types of its results, and those."""
        fields = call.header.fields
        name, member = fields.get(HeaderFields.interface), fields[HeaderFields.member]
        here = [each for each in self._interfaces if each.path == fields[HeaderFields.path]]
        for interface in (*here, *_standard_interfaces(here)):
            if name in (None, interface.name) and (method := interface.methods.get(member)):
                if fields.get(HeaderFields.signature, "") != (expected := method.takes.replace(" ", "")):
                    raise Failed(f"{ERROR}InvalidArgs", f"{member} takes ({expected}).")
                if fields.get(HeaderFields.unix_fds) and not method.takes_files:
                    raise Failed(f"{ERROR}InvalidArgs", f"{member} takes no file descriptors.")
                return method.gives, method.handler(fields[HeaderFields.sender], *call.body)
        raise Failed(f"{ERROR}UnknownMethod", f"A seat does not offer {name}.{member}.")

    @contextlib.contextmanager
    def serving(self, interface: Interface) -> Iterator[None]:
        """Serve an interface for the length of a `with` block."""
        self._interfaces.append(interface)
        try:
            yield
        finally:
            self._interfaces.remove(interface)


def _parsed(data: bytearray, fds: list[FileDescriptor]) -> Message | None:
    """Return None for a message that the bus lets through, but that cannot be read."""
    with contextlib.suppress(IndexError, ValueError):  # such as one that names a descriptor which it lacks
        return Message.from_buffer(bytes(data), fds)
    return None


def _standard_interfaces(served: list[Interface]) -> list[Interface]:
    """Return the interfaces that every D-Bus object has, for the one that serves those."""

    def get_all(caller: str, name: str) -> tuple[Variants]:
        if not (named := [each for each in served if name in ("", each.name)]):
            raise Failed(f"{ERROR}InvalidArgs", f"A seat does not offer {name}.")
        return ({key: value for each in named for key, value in each.properties().items()},)

    def get(caller: str, name: str, key: str) -> tuple[Any]:
        if key not in (properties := get_all(caller, name)[0]):
            raise Failed(f"{ERROR}InvalidArgs", f"{name} has no property {key}.")
        return (properties[key],)

    def introspect(caller: str) -> tuple[str]:
        return (f"<node>{''.join(map(_as_xml, [*served, *standard]))}</node>",)

    standard = [
        Interface("", PROPERTIES, {"Get": Method("s s", "v", get), "GetAll": Method("s", "a{sv}", get_all)}),
        Interface("", "org.freedesktop.DBus.Introspectable", {"Introspect": Method("", "s", introspect)}),
        Interface("", "org.freedesktop.DBus.Peer", {"Ping": Method("", "", lambda caller: None)}),
    ]
    return standard


def _as_xml(interface: Interface) -> str:
    """Describe an interface. Qt and dbus-python go by that to call it."""

    def arguments(types: str, direction: str) -> str:
        return "".join(f'<arg type="{each}" direction="{direction}"/>' for each in types.split())

    parts = [f'<interface name="{interface.name}">']
    for name, (takes, gives, *_) in interface.methods.items():
        parts.append(f'<method name="{name}">{arguments(takes, "in")}{arguments(gives, "out")}</method>')
    for name, types in interface.signals.items():
        parts.append(f'<signal name="{name}">{arguments(types, "out")}</signal>')
    for name, (signature, _) in interface.properties().items():
        parts.append(f'<property name="{name}" type="{signature}" access="read"/>')
    return "".join([*parts, "</interface>"])
