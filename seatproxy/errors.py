"""What can go wrong. Each message says what was tried, who is at fault and what to do."""


class Error(Exception):
    """The base of every seatproxy error."""

    delivered = 0
    """How many actions of a batch the app had read in full."""


class UsageError(Error, ValueError):
    """The caller asked for something impossible. Nothing was sent to the app."""


class UnknownKey(UsageError):
    """A key name that no keyboard has."""


class OutsideFrame(UsageError):
    """A point or region that is not in the captured frame."""


class MissingProgram(Error):
    """The app, or a program that seatproxy needs, is not installed."""


class CompositorError(Error):
    """The compositor could not be reached, or went away."""


class AppExited(Error):
    """The app is gone. `returncode` is negative for a signal, as in subprocess."""

    def __init__(self, message: str, returncode: int | None = None, stderr: str = "") -> None:
        super().__init__(message)
        self.returncode = returncode
        self.stderr = stderr


class AlreadyRunning(Error):
    """The app would hand over to an instance of itself that runs outside the seat."""


class Timeout(Error, TimeoutError):
    """What was waited for did not happen in time."""


class AppHung(Timeout):
    """The app is running but does not read its input."""


class NoWindow(Error):
    """The app has no such window."""


class SeatClosed(Error):
    """The seat was stopped, or its process died."""


class Refused(Error):
    """What the caller saw is no longer true, or what was asked would reach the person's data or desktop."""


class NoMatch(Timeout):
    """No widget matched a locator in time."""


class AmbiguousMatch(Error):
    """Several widgets match a locator that must mean one."""


class StaleRef(Error):
    """The widget that a ref named is gone or hidden."""


class NotDelivered(Error):
    """An action could not reach a widget by any route that its policy allows."""


class ExpectationFailed(Error, AssertionError):
    """An assertion of `expect` did not come true in time."""
