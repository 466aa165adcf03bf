"""The signature tables as C takes them, with a note of which messages it may pass on by itself."""

import sys
from collections.abc import Callable

from seatproxy._wire import Kind

from .signatures import Interface, Message


def describe(
    cls: type, interface: Interface, stands_in: bool, kind_if_plain: Callable[[str], Kind | None]
) -> Kind:
    """Build the table for objects of `cls`. An interface is plain if it has no class of its own."""

    def row(message: Message, is_request: bool) -> tuple[object, ...]:
        passes = not (
            hasattr(cls, message.as_request if is_request else message.as_event)
            or message.fd_count
            or (is_request and message.destroys)
        )
        targets: list[str | None] = [None] * len(message.types)
        creates = None
        for index, is_new, _, name in message.references:
            targets[index] = sys.intern(name) if name and is_request else None
            if is_new:
                creates = kind_if_plain(name) if passes and is_request and name else None
                passes = bool(creates)
        nullable = sum(may << index for index, may in enumerate(message.nullable))
        return message, message.name, message.since, message.types, nullable, tuple(targets), passes, creates

    return Kind(
        sys.intern(interface.name),
        stands_in,
        tuple(row(message, True) for message in interface.requests),
        tuple(row(message, False) for message in interface.events),
    )
