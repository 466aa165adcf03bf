"""D-Bus calls by the thousand: all are sent before any answer is awaited."""

import math
import select
from collections.abc import Callable, Sequence
from typing import Any

from seatproxy.errors import AppHung, SeatClosed
from seatproxy.linux import dbus

from . import messages
from .messages import Address as Address
from .messages import Call as Call
from .messages import Method as Method

_CHECK_SECONDS = 0.1
_STALL_SECONDS = 1.0
_IN_FLIGHT = 256  # the bus searches its list of unanswered calls for each message

DAEMON = Address("org.freedesktop.DBus", "/org/freedesktop/DBus")


class Connection:
    """A socket to the bus or to one app, with what a wait that was cut short has left on it."""

    def __init__(self, address: str, patience: float) -> None:
        self.socket = dbus.authenticated(address, patience)
        self.socket.setblocking(False)
        self.serial = 1
        """That of the next call."""
        self.unsent, self.received = bytearray(), bytearray()

    def close(self) -> None:
        self.socket.close()

    @property
    def has_hung_up(self) -> bool:
        (poll := select.poll()).register(self.socket, select.POLLHUP)
        return bool(poll.poll(0))

    def receive(self) -> dict[int, Any]:
        """Return the answers that have come, each by the serial of its call."""
        if not (chunk := self.socket.recv(1 << 18)):
            raise ConnectionResetError("it hung up")
        self.received += chunk
        return messages.take_answers(self.received)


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
        self.address, self.patience = address, patience
        self.check = check
        self.prefetched: dict[Call, Any] = {}
        """Answers that came in bulk, and need not be asked for. They hold for one walk of the tree."""
        self.failed: set[Address] = set()
        """The widgets that have answered a required call with an error."""
        self.shortcuts: dict[str, Connection] = {}
        """For some apps, a connection to the app itself. Calls that are all for that app go over it."""
        self._greeted = direct
        try:
            self._connection = Connection(address, patience)
        except OSError as error:
            raise _closed(error) from None

    def close(self) -> None:
        self._connection.close()

    def drop_shortcut(self, owner: str) -> None:
        if shortcut := self.shortcuts.pop(owner, None):
            shortcut.close()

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
        owner = calls[0][0].owner
        if (shortcut := self.shortcuts.get(owner)) and all(to.owner == owner for to, _ in calls):
            try:
                return self._exchange(shortcut, calls, until_last)
            except ConnectionError:  # the bus will say whether the app has gone
                self.drop_shortcut(owner)
        try:
            if not self._greeted:
                self._greeted = True
                self._exchange(self._connection, [(DAEMON, Method(DAEMON.owner, "Hello"))], False)
            return self._exchange(self._connection, calls, until_last)
        except ConnectionError as error:
            raise _closed(error) from None

    def _exchange(self, connection: Connection, calls: Sequence[Call], until_last: bool) -> list[Any]:
        first, unsent = connection.serial, connection.unsent
        connection.serial = end = first + len(calls)
        answers: dict[int, Any] = {}
        queued, poll = 0, select.poll()
        while len(answers) < len(calls) and not (until_last and end - 1 in answers):
            if queued - len(answers) < _IN_FLIGHT // 2:
                more = calls[queued : len(answers) + _IN_FLIGHT]
                for serial, (address, method) in enumerate(more, first + queued):
                    unsent += messages.encode(serial, address, method)
                queued += len(more)
            poll.register(connection.socket, select.POLLIN | (select.POLLOUT if unsent else 0))
            if not (ready := self._await(poll, min(_STALL_SECONDS, self.patience))):
                if self._give_up(dict(enumerate(calls, first)), answers):
                    continue
                if not (ready := self._await(poll, self.patience - _STALL_SECONDS)):
                    break
            if ready[0][1] & select.POLLOUT:
                del unsent[: connection.socket.send(unsent)]
            if ready[0][1] & ~select.POLLOUT:
                answers |= {n: value for n, value in connection.receive().items() if first <= n < end}
        else:
            return [answers.get(serial) for serial in range(first, end)]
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


def _closed(error: OSError) -> SeatClosed:
    return SeatClosed(f"The seat's bus cannot be reached ({error}). Launch the app again.")
