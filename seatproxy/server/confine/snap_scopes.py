"""Stands in for systemd on the seat's bus, for the one call that `snap run` cannot do without.

It asks the session bus to move it into a scope, and a snap that is in none is not started. That call is
passed on to the user's systemd. No other is, since systemd starts programs on the desktop.
"""

import contextlib
import re
import threading
from collections.abc import Callable

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)
from jeepney.io.blocking import DBusConnection

from ...linux import dbus, processes, sockets
from . import snap

_SYSTEMD = DBusAddress(
    "/org/freedesktop/systemd1", "org.freedesktop.systemd1", "org.freedesktop.systemd1.Manager"
)
# Told that this has no owner, `snap run` leaves a file that turns it off for the desktop's snaps too.
_DOCUMENTS = "org.freedesktop.portal.Documents"
_START, _ARGUMENTS = "StartTransientUnit", "ssa(sv)a(sa(sv))"
_SCOPE = re.compile(r"snap\..+\.scope")
_ERROR = "org.freedesktop.DBus.Error."


def start(address: str, on_the_seat: Callable[[int], bool], timeout: float) -> None:
    """Returns once the names are owned. Serves until the bus ends."""
    connection = dbus.connect(address, timeout)
    for name in (_SYSTEMD.bus_name, _DOCUMENTS):
        connection.send_and_get_reply(message_bus.RequestName(name), timeout=timeout)
    threading.Thread(target=_serve, args=(connection, on_the_seat, timeout), daemon=True).start()


def _serve(seat: DBusConnection, on_the_seat: Callable[[int], bool], timeout: float) -> None:
    with seat, contextlib.suppress(OSError):
        while True:
            call = seat.receive()
            if call.header.message_type is not MessageType.method_call:
                continue
            if not _is_for_a_snap(call, on_the_seat):
                seat.send(new_error(call, f"{_ERROR}AccessDenied", "s", ("A seat does not offer this.",)))
                continue
            try:
                answers = _passed_on(call, timeout)
            except (OSError, RuntimeError, ValueError) as error:
                # At this one, root's `snap run` turns to the system bus.
                answers = [new_error(call, f"{_ERROR}NameHasNoOwner", "s", (f"No systemd: {error}",))]
            for answer in answers:
                seat.send(answer)


def _is_for_a_snap(call: Message, on_the_seat: Callable[[int], bool]) -> bool:
    fields = call.header.fields
    if (fields[HeaderFields.member], fields.get(HeaderFields.signature)) != (_START, _ARGUMENTS):
        return False
    match call.body:
        case [name, _, [["PIDs", ["au", [pid]]]], []]:
            return bool(_SCOPE.fullmatch(name)) and on_the_seat(pid) and not _is_confined(pid)
    return False


def _is_confined(pid: int) -> bool:
    """In a new scope it would be rid of its limits on devices."""
    with contextlib.suppress(OSError):  # the kernel has no AppArmor
        return processes.read_proc(f"{pid}/attr/current").startswith(b"snap.")
    return False


def _passed_on(call: Message, timeout: float) -> list[Message]:
    """The reply, and the signal that the job is done, for which the caller waits."""
    address = sockets.desktop_bus() or sockets.bus_address(f"{snap.user_runtime()}/bus")
    ends = MatchRule(type="signal", interface=_SYSTEMD.interface, member="JobRemoved")
    with dbus.connect(address, timeout) as desktop, desktop.filter(ends, bufsize=1000) as ended:
        desktop.send_and_get_reply(message_bus.AddMatch(ends), timeout=timeout)
        question = new_method_call(_SYSTEMD, _START, _ARGUMENTS, call.body)
        reply = desktop.send_and_get_reply(question, timeout=timeout)
        if reply.header.message_type is MessageType.error:
            raise ConnectionError(*reply.body[:1])
        while (end := desktop.recv_until_filtered(ended, timeout=timeout)).body[1] != reply.body[0]:
            pass
    return [new_method_return(call, "o", reply.body), new_signal(_SYSTEMD, "JobRemoved", "uoss", end.body)]
