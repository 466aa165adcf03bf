"""Encodes D-Bus calls and decodes their answers.

jeepney codes most bodies. The headers and the commonest answers are done here, because its general code for
them would take most of the time that a tree does.
"""

import functools
import struct
from typing import Any, NamedTuple

from jeepney.low_level import Endianness, parse_signature

_METHOD_CALL, _METHOD_RETURN, _ERROR = 1, 2, 3
_PATH, _INTERFACE, _MEMBER, _REPLY_SERIAL, _DESTINATION, _SIGNATURE = 1, 2, 3, 5, 6, 8
_NO_AUTO_START = 2
_ORDERS = {ord("l"): "<", ord("B"): ">"}
_LONGEST = 1 << 27  # of a message, by the specification
_CACHE_ITEMS = "a((so)(so)(so)iiassusau)"
_FIXED_START = struct.Struct("<cBBBIII")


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


def encode(serial: int, address: Address, method: Method) -> bytes:
    # Only questions are kept, as a command may hold a password.
    fields, body = (_kept_template if method.member.startswith("Get") else _template)(address.owner, method)
    path = address.path.encode()
    length = len(fields) + 9 + len(path)  # the last field's padding is not counted
    start = _FIXED_START.pack(b"l", _METHOD_CALL, _NO_AUTO_START, 1, len(body), serial, length)
    return b"".join(
        (start, fields, b"\1\1o\0", len(path).to_bytes(4, "little"), path, bytes(8 - len(path) % 8), body)
    )


def take_answers(received: bytearray) -> dict[int, Any]:
    """Remove the whole messages, and return the value of each answer by the serial of its call.

    That is True if it has no value, and None for an error. Raises ConnectionError for what is no message.
    """
    answers, start = {}, 0
    try:
        while len(received) - start >= 16:
            order = _ORDERS[received[start]]
            body_length, _, fields_length = struct.unpack_from(order + "III", received, start + 4)
            length = 16 + fields_length + -fields_length % 8 + body_length
            if length > _LONGEST:
                raise ValueError(length)
            if start + length > len(received):
                break
            if received[start + 1] in (_METHOD_RETURN, _ERROR):
                serial, value = _decode(bytes(received[start : start + length]), 16 + fields_length, order)
                answers[serial] = value
            start += length
    except (struct.error, LookupError, ValueError, TypeError, AssertionError):
        raise ConnectionError("it sent a malformed message") from None
    del received[:start]
    return answers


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
    fields = _field(_DESTINATION, b"s", owner) + _field(_INTERFACE, b"s", interface)
    fields += _field(_MEMBER, b"s", member)
    if not signature:
        return fields, b""
    body = _codec(signature).serialise(arguments, 0, Endianness.little)
    return fields + _field(_SIGNATURE, b"g", signature), body


_kept_template = functools.lru_cache(256)(_template)


def _decode(message: bytes, fields_end: int, order: str) -> tuple[int, Any]:
    """Return the serial that a reply answers, and its value."""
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
    return serial, _value(message, at, signature, order) if signature else True


def _value(message: bytes, at: int, signature: str, order: str) -> Any:
    if signature == "v":
        signature = message[at + 1 : at + 1 + message[at]].decode()
        at += 2 + len(signature)
    if signature in ("u", "i", "s"):
        at += -at % 4
        (number,) = struct.unpack_from(order + ("i" if signature == "i" else "I"), message, at)
        return message[at + 4 : at + 4 + number].decode() if signature == "s" else number
    if signature == "(iiii)":
        return struct.unpack_from(order + "iiii", message, at + -at % 8)
    if signature == "au" and len(message) - at == 12:
        return list(struct.unpack_from(order + "4xII", message, at))
    if signature == _CACHE_ITEMS and at % 8 == 0:
        return _cache_items(message, at + 8, order)
    if "()" in signature or "v" in signature:  # no answer has these, and jeepney would read "a()" for ever
        return None
    values = []
    for part in _codec(signature).fields:
        value, at = part.parse_data(message, at, Endianness.little if order == "<" else Endianness.big)
        values.append(value)
    return values[0] if len(values) == 1 else tuple(values)


def _cache_items(message: bytes, at: int, order: str) -> list[tuple[Any, ...]]:
    """Decode the answer to `Cache.GetItems`, which has an item for every widget."""
    one, three = (struct.Struct(order + kinds).unpack_from for kinds in ("I", "iiI"))
    two = struct.Struct(order + "II").unpack_from
    interfaces: dict[bytes, list[str]] = {}  # most widgets have the same
    items = []
    while (at := at + -at % 8) < len(message):
        addresses = []
        for _ in range(3):  # its own, its app's and its parent's
            at += -at % 8
            owner_end = at + 4 + one(message, at)[0]
            path_at = owner_end + 8 - owner_end % 4
            path_end = path_at + one(message, path_at - 4)[0]
            addresses.append((message[at + 4 : owner_end].decode(), message[path_at:path_end].decode()))
            at = path_end + 1
        at += -at % 4
        index, count, length = three(message, at)
        listed, at = message[at + 8 : at + 12 + length], at + 12 + length
        if listed not in interfaces:
            interfaces[listed] = _value(listed, 0, "as", order)
        at += -at % 4
        end = at + 4 + one(message, at)[0]
        name, at = message[at + 4 : end].decode(), end + 4 - end % 4
        role, length = two(message, at)
        end = at + 8 + length
        description, at = message[at + 8 : end].decode(), end + 4 - end % 4
        length = one(message, at)[0]
        states, at = list(two(message, at + 4)) if length == 8 else None, at + 4 + length
        items.append((*addresses, index, count, interfaces[listed], name, role, description, states))
    return items
