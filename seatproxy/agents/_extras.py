"""Turns the failed import of an optional package into an error that says how to install it."""

import contextlib
from collections.abc import Iterator

from ..errors import MissingProgram


class MissingExtra(MissingProgram, ImportError):
    pass


@contextlib.contextmanager
def importing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtra(
            f"The {extra} package is missing or too old ({error}). "
            f'In a clone of seatproxy, run: pip install ".[{extra}]"'
        ) from error
