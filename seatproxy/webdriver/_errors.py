"""The errors of the WebDriver specification, and which of them each of ours is."""

import contextlib
from collections.abc import Iterator

from .. import errors

_STATUS = {
    "element not interactable": 400,
    "invalid argument": 400,
    "invalid element state": 400,
    "invalid selector": 400,
    "invalid session id": 404,
    "no such element": 404,
    "no such window": 404,
    "stale element reference": 404,
    "unknown command": 404,
    "unknown method": 405,
}
_CODES: dict[type[Exception], str] = {
    errors.StaleRef: "stale element reference",
    errors.NoMatch: "no such element",
    errors.NotDelivered: "element not interactable",
    errors.OutsideFrame: "move target out of bounds",
    errors.UsageError: "invalid argument",
    errors.NoWindow: "no such window",
    errors.AppExited: "no such window",
    errors.SeatClosed: "invalid session id",
    errors.Timeout: "timeout",
}


class Failure(Exception):
    """An error with the code that the specification gives it, such as "no such element"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.status = _STATUS.get(code, 500)

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, Failure):
            return error
        code = next((_CODES[kind] for kind in type(error).__mro__ if kind in _CODES), "unknown error")
        return cls(code, "\n".join([str(error) or repr(error), *getattr(error, "__notes__", [])]))


@contextlib.contextmanager
def calling(kind: type[errors.Error], code: str) -> Iterator[None]:
    """Give another code to errors of exactly that class."""
    try:
        yield
    except kind as error:
        if type(error) is not kind:
            raise
        raise Failure(code, str(error)) from None


def unsupported(what: str) -> Failure:
    return Failure("unsupported operation", f"{what} is not supported on a seat.")
