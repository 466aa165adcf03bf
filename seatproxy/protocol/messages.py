"""The form of every message between a client and the server.

A message is its length as four bytes, then MessagePack. A connection carries one request at a time, and
each gets one reply. While the server works it sends an empty message every second. A client that stops
sending cancels its request.

Every release must be able to tell another that they differ, and to stop its seat. So `protocol`, a
request's `type`, a reply's `error` and the request `Stop` never change.
"""

import functools
import struct
import typing
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from ..errors import SeatClosed, UsageError
from ..trace.records import Call
from .startup import load_error

VERSION = 4
LENGTH = struct.Struct("I")
MAX_REQUEST_BYTES = 16 << 20
HEARTBEAT_SECONDS = 1.0
FINISHING_SECONDS = 15.0  # how long a seat that is stopped waits for an app that is at work

T = TypeVar("T")
Seconds = Annotated[float, Meta(gt=0, le=1e18)]


class Request(Struct, Generic[T], tag=True, kw_only=True):
    """A call from a client to the server. T is the type of the reply's value."""

    timeout: Seconds | None = None
    """The time limit of the whole call. By default it is the launch's."""
    protocol: int = VERSION
    calls: tuple[Call, ...] = ()
    """Where the caller's program made it, if the seat is traced."""
    is_a_step: bool = True
    """False keeps it out of the trace. That is for a wait that the caller's program did not ask for."""

    @property
    def kind(self) -> str:
        """The name of this request's step in a trace."""
        return type(self).__name__.lower()


class Quit(Request[int | None]):
    """Close the app's windows, and wait until it has exited. Returns its status."""


class Stop(Request[None]):
    """End the seat. The server hangs up instead of replying."""


class Reply(Struct):
    value: object = None
    error: dict[str, Any] | None = None
    """A class of seatproxy.errors as `kind`, its `message`, and its attributes as `details`."""
    protocol: int = VERSION


class _RequestHeader(Struct):
    type: str
    protocol: int = 1


class _ReplyHeader(Struct):
    value: msgspec.Raw
    error: dict[str, Any] | None = None
    protocol: int = 1


def pack(message: Request[Any] | Reply) -> bytes:
    body = msgspec.msgpack.encode(message, enc_hook=_out_of_numpy)
    return LENGTH.pack(len(body)) + body


def pack_request(request: Request[Any]) -> bytes:
    try:
        message = pack(request)
    except UnicodeEncodeError as error:
        raise UsageError(f"The text has a lone surrogate at index {error.start}. Nothing was sent.") from None
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise UsageError(f"Bad argument: {error}") from None
    if len(message) > MAX_REQUEST_BYTES:
        raise UsageError(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MiB.")
    return message


def unpack_request(
    body: bytes, kinds: dict[str, type[Request[Any]]], unknown: UsageError | None = None
) -> Request[Any]:
    """Decode a request of one of those kinds. `unknown` is the error for any other."""
    try:
        header = msgspec.msgpack.decode(body, type=_RequestHeader)
        if header.protocol != VERSION and header.type != Stop.__name__:
            raise _mismatch(seat=VERSION, client=header.protocol)
        if header.type not in kinds:
            raise unknown or UsageError(f"There is no request {header.type!r:.80}.")
        request: Request[Any] = msgspec.msgpack.decode(body, type=kinds[header.type])
        return request
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"Bad argument: {error}".replace("`$.", "`")) from None


def unpack_reply(body: bytes, request: Request[T]) -> T:
    """Return the value of a reply, or raise the error that it carries."""
    reply = msgspec.msgpack.decode(body, type=_ReplyHeader)
    if reply.protocol != VERSION:
        raise _mismatch(seat=reply.protocol, client=VERSION)
    if reply.error:
        raise load_error(reply.error)
    kind: type = type(request)
    return typing.cast(T, _value_decoder(kind).decode(reply.value))


@functools.cache
def _value_decoder(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    (value,) = typing.get_args(kind.__orig_bases__[0])
    return msgspec.msgpack.Decoder(value)


def _mismatch(seat: int, client: int) -> SeatClosed:
    return SeatClosed(
        f"Another version of seatproxy started this seat: it speaks protocol {seat}, and this program "
        f"speaks {client}. Use that version, or run `seatproxy stop` and launch the app again."
    )


def _out_of_numpy(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{value!r:.80} is not a number or a string")
