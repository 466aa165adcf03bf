"""D-Bus calls by the thousand: all are sent before any answer is awaited.

jeepney authenticates and codes the bodies. The headers are done here, because they are nearly all
of each message and its general code for them would take most of the time that a tree does.
"""

import functools
import math
import select
import socket
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from jeepney.low_level import Endianness, parse_signature

from seatproxy.errors import AppHung, SeatClosed
from seatproxy.linux import dbus

_METHOD_CALL, _METHOD_RETURN, _ERROR = 1, 2, 3
_PATH, _INTERFACE, _MEMBER, _REPLY_SERIAL, _DESTINATION, _SIGNATURE = 1, 2, 3, 5, 6, 8
_NO_AUTO_START = 2
_CHECK_SECONDS = 0.1
_STALL_SECONDS = 1.0
_IN_FLIGHT = 256  # the bus searches its list of unanswered calls for each message
_ORDERS = {ord("l"): ("<", Endianness.little), ord("B"): (">", Endianness.big)}


class Address(NamedTuple):
    owner: str
    path: str


class Method(NamedTuple):
    interface: str
    member: str
    signature: str = ""
    arguments: tuple[Any, ...] = ()
    is_required: bool = False
    """Every widget that is asked must answer it. An error then means that the reading is incomplete."""


Call = tuple[Address, Method]
DAEMON = Address("org.freedesktop.DBus", "/org/freedesktop/DBus")


class Bus:
    """One connection to the accessibility bus, for one thread."""

    guests: frozenset[str] = frozenset()
    """The connections of the embedded trees in one walk. One that stalls does not hold up the others."""
    silent: frozenset[str] = frozenset()
    """The guests that have stalled. Every call to one counts as answered with an error."""

    def __init__(
        self, address: str, patience: float, *, direct: bool = False, check: Callable[[], None] = lambda: None
    ) -> None:
        """Connect to the bus or, if `direct`, to the app itself. `check` raises to end a wait."""
        self.patience = patience
        self.check = check
        self.prefetched: dict[Call, Any] = {}
        """Answers that came in bulk, and need not be asked for. They hold for one walk of the tree."""
        self.failed: set[Address] = set()
        """The widgets that have answered a required call with an error."""
        self._serial = 1
        self._received = b""
        self._greeted = direct
        try:
            self._socket: socket.socket = dbus.authenticated(address, patience)
        except OSError as error:
            raise _closed(error) from None
        self._socket.setblocking(False)

    def close(self) -> None:
        self._socket.close()

    def ask(self, address: Address, method: Method) -> Any:
        return self.ask_all([(address, method)])[0]

    def ask_all(self, calls: Sequence[Call]) -> list[Any]:
        """Return the value of each answer: True if it has none, and None for an error."""
        known = self.prefetched
        if self.silent:
            known = known | {call: None for call in calls if call[0].owner in self.silent}
        answers = self.send_all([call for call in calls if call not in known] if known else calls)
        if known:
            asked = iter(answers)
            answers = [known[call] if call in known else next(asked) for call in calls]
        if None in answers:
            pairs = zip(calls, answers, strict=True)
            self.failed.update(
                to
                for (to, method), answer in pairs
                if answer is None and (method.is_required or to.owner in self.silent)
            )
        return answers

    def send_all(self, calls: Sequence[Call], *, until_last: bool = False) -> list[Any]:
        """Send the calls, and wait for their answers. With `until_last`, only for the last call's."""
        if not calls:
            return []
        if not self._greeted:
            self._greeted = True
            self.send_all([(DAEMON, Method(DAEMON.owner, "Hello"))])
        first, self._serial = self._serial, self._serial + len(calls)
        answers: dict[int, Any] = {}
        unsent, queued, template = bytearray(), 0, functools.cache(_template)
        poll = select.poll()
        try:
            while len(answers) < len(calls) and not (until_last and self._serial - 1 in answers):
                if queued - len(answers) < _IN_FLIGHT // 2:
                    more = calls[queued : len(answers) + _IN_FLIGHT]
                    for serial, (address, method) in enumerate(more, first + queued):
                        unsent += _encode(serial, address.path, *template(address.owner, method))
                    queued += len(more)
                poll.register(self._socket, select.POLLIN | (select.POLLOUT if unsent else 0))
                if not (ready := self._await(poll, min(_STALL_SECONDS, self.patience))):
                    if self._give_up(dict(enumerate(calls, first)), answers):
                        continue
                    if not (ready := self._await(poll, self.patience - _STALL_SECONDS)):
                        break
                if ready[0][1] & select.POLLOUT:
                    del unsent[: self._socket.send(unsent)]
                if ready[0][1] & ~select.POLLOUT:
                    self._receive(answers, first)
            else:
                return [answers.get(serial) for serial in range(first, self._serial)]
        except OSError as error:
            raise _closed(error) from None
        raise AppHung(
            f"The app did not answer an accessibility call within {self.patience:.3g} s. It is busy or hung."
        )

    def _give_up(self, calls: dict[int, Call], answers: dict[int, Any]) -> bool:
        """After a stall, count as errors the calls that will not be answered. Returns whether there were any.

        Those are a guest's, and those that their app has passed over to answer a later one.
        """
        latest = {calls[serial][0].owner: serial for serial in sorted(answers)}
        waiting = {serial: to.owner for serial, (to, _) in calls.items() if serial not in answers}
        self.silent |= self.guests.intersection(waiting.values())
        lost = [n for n, owner in waiting.items() if owner in self.silent or n < latest.get(owner, 0)]
        self.failed.update(calls[serial][0] for serial in lost)
        answers |= dict.fromkeys(lost)
        return bool(lost)

    def _await(self, poll: "select.poll", seconds: float) -> list[tuple[int, int]]:
        for _ in range(math.ceil(seconds / _CHECK_SECONDS)):
            self.check()
            if ready := poll.poll(_CHECK_SECONDS * 1000):
                return ready
        return []

    def _receive(self, answers: dict[int, Any], first: int) -> None:
        if not (chunk := self._socket.recv(1 << 18)):
            raise ConnectionResetError("it hung up")
        data, start = self._received + chunk, 0
        while len(data) - start >= 16:
            body_length, _, fields_length = struct.unpack_from(
                _ORDERS[data[start]][0] + "III", data, start + 4
            )
            end = start + 16 + fields_length + -fields_length % 8 + body_length
            if end > len(data):
                break
            if data[start + 1] in (_METHOD_RETURN, _ERROR):
                serial, value = _decode(data[start:end], 16 + fields_length)
                if serial >= first:
                    answers[serial] = value
            start = end
        self._received = data[start:]


def _closed(error: OSError) -> SeatClosed:
    return SeatClosed(f"The seat's bus cannot be reached ({error}). Launch the app again.")


@functools.lru_cache(256)
def _codec(signature: str) -> Any:
    return parse_signature(list(f"({signature})"))


def _field(code: int, kind: bytes, value: str) -> bytes:
    data = value.encode()
    field = struct.pack("<BB2sB" if kind == b"g" else "<BB2sI", code, 1, kind, len(data)) + data + b"\0"
    return field + bytes(-len(field) % 8)


def _template(owner: str, method: Method) -> tuple[bytes, bytes]:
    """Encode what calls of one method share: the header fields but for the path, and the body."""
    interface, member, signature, arguments, _ = method
    fields = (
        _field(_DESTINATION, b"s", owner)
        + _field(_INTERFACE, b"s", interface)
        + _field(_MEMBER, b"s", member)
    )
    if not signature:
        return fields, b""
    return fields + _field(_SIGNATURE, b"g", signature), _codec(signature).serialise(
        arguments, 0, Endianness.little
    )


def _encode(serial: int, path: str, fields: bytes, body: bytes) -> bytes:
    length = len(fields) + 9 + len(path)  # the last field's padding is not counted
    start = struct.pack("<cBBBIII", b"l", _METHOD_CALL, _NO_AUTO_START, 1, len(body), serial, length)
    return start + fields + _field(_PATH, b"o", path) + body


def _decode(message: bytes, fields_end: int) -> tuple[int, Any]:
    """Return the serial that a reply answers, and its value. The bus has validated the message."""
    order, endianness = _ORDERS[message[0]]
    serial, signature, at = 0, "", 16
    while at < fields_end:
        if message[at] == _SIGNATURE:
            signature = message[at + 5 : at + 5 + message[at + 4]].decode()
            at += 6 + len(signature)
        else:
            (number,) = struct.unpack_from(order + "I", message, at + 4)
            serial = number if message[at] == _REPLY_SERIAL else serial
            at += 8 if message[at + 2] == ord("u") else 9 + number
        at += -at % 8
    if message[1] == _ERROR:
        return serial, None
    if not signature:
        return serial, True
    # Shortcuts for a role, a state set and extents
    if signature == "u":
        return serial, struct.unpack_from(order + "I", message, at)[0]
    if signature == "(iiii)":
        return serial, struct.unpack_from(order + "iiii", message, at)
    if signature == "au" and len(message) - at == 12:
        return serial, list(struct.unpack_from(order + "4xII", message, at))
    value = _codec(signature).parse_data(message, at, endianness)[0]
    if signature == "v":
        return serial, value[0][1]
    return serial, value[0] if len(value) == 1 else value
