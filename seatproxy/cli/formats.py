"""Reads the action file and the observation file."""

import json
from collections import Counter
from typing import Any, Generic, TypeVar

import msgspec

from ..actions import Action
from ..commands.catalog import Step, retag
from ..errors import UsageError
from . import files

SCHEMA_VERSION = 1

T = TypeVar("T")


class Batch(msgspec.Struct, Generic[T], forbid_unknown_fields=True):
    schema_version: int
    actions: list[T]
    observation_id: str | None = None


class Observation(msgspec.Struct):
    """The fields of an observation file that name it and its seat. The seat knows all the rest."""

    observation_id: str
    seat: str


def read_batch(path: str) -> Batch[Action]:
    """Read a batch of mouse and keyboard actions alone."""
    return _read(path, Batch[Action], "`seatproxy act --help` shows the format.")


def read_steps(path: str) -> Batch[Step]:
    return _read(path, Batch[Step], "`seatproxy batch --help` shows the format.")


def read_observation(path: str) -> Observation:
    return _read(path, Observation, "Give the file that `seatproxy observe --output` wrote.")


def _read(path: str, shape: type[T], cure: str) -> T:
    data = files.read(path)
    try:
        document = json.loads(data, parse_float=_number, object_pairs_hook=_without_repeats)
        if not isinstance(document, dict) or "schema_version" not in document:
            raise ValueError(f'Expected an object with "schema_version": {SCHEMA_VERSION}')
        if (version := document["schema_version"]) != SCHEMA_VERSION:
            raise ValueError(f'"schema_version" must be the number {SCHEMA_VERSION}, not {version!r:.40}')
        retag(document)
        return msgspec.convert(document, shape)
    except json.JSONDecodeError as error:
        reason = f"Not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
    except UnicodeDecodeError as error:
        reason, cure = f"Byte {error.start} is not valid {error.encoding}", "Save the file as UTF-8."
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        reason = str(error).replace(" - at `$.", " at `")
    raise UsageError(f"{files.name_of(path)}: {reason}. {cure}")


def _number(text: str) -> float:
    """Read a JSON number. A whole one such as 3.0, as many programs write it, becomes an int."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"An object has the field {name!r} twice")
    return dict(pairs)
