"""Reading a run's folder, in whatever state it was left."""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..errors import UsageError
from . import files, records

_WAIT_SECONDS, _POLL_SECONDS = 5, 0.005


@dataclass
class Trace:
    folder: Path
    run: records.Run
    entries: list[records.Record]
    unreadable_lines: int
    is_running: bool
    _waits_until: float = field(default_factory=lambda: time.monotonic() + _WAIT_SECONDS)

    def png(self, view: records.View) -> bytes | None:
        return self._file(records.FRAMES, view.frame)

    def widgets(self, tree: records.Tree) -> bytes | None:
        return self._file(records.TREES, tree.file)

    def _file(self, folder: str, name: str) -> bytes | None:
        """Read a file of the run. A trace may come from anywhere, so no name or link may lead outside it."""
        if not re.fullmatch(r"[0-9a-f]{1,64}\.(png|json)", name):
            return None
        path = self.folder.resolve() / folder / name
        while self.is_running and not path.exists() and time.monotonic() < self._waits_until:
            time.sleep(_POLL_SECONDS)  # the seat names a file before it has written it
        return path.read_bytes() if path.is_file() and path.resolve() == path else None


class _Versioned(msgspec.Struct):
    version: int


def read(folder: Path) -> Trace:
    """Read a run. Lines that do not parse are counted and skipped."""
    if folder.name == records.LOG:
        folder = folder.parent
    try:
        first, *lines = (folder / records.LOG).read_bytes().splitlines() or [b""]
    except OSError as error:
        raise UsageError(f"No trace can be read in {folder}: {error.strerror}. {_advice(folder)}") from None
    try:
        version = msgspec.json.decode(first, type=_Versioned).version
        if version > records.VERSION:
            raise UsageError(
                f"The trace in {folder} has version {version}, and this seatproxy reads up to "
                f"{records.VERSION}. Upgrade seatproxy."
            )
        run = msgspec.json.decode(first, type=records.Run)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(f"{folder / records.LOG} does not start as a trace does: {error}.") from None
    trace = Trace(folder, run, [], 0, files.is_claimed(folder))
    decoder: msgspec.json.Decoder[records.Record] = msgspec.json.Decoder(records.Record)
    for line in filter(bytes.strip, lines):
        try:
            trace.entries.append(decoder.decode(line))
        except (msgspec.DecodeError, UnicodeError):
            is_being_written = trace.is_running and line is lines[-1]
            trace.unreadable_lines += not is_being_written
    _reveal(trace.entries)
    return trace


def _reveal(entries: list[records.Record]) -> None:
    """Put into each step what was revealed of it later."""
    steps = {entry.id: entry for entry in entries if isinstance(entry, records.Step)}
    for entry in entries:
        if isinstance(entry, records.Revealed) and (step := steps.get(entry.id)):
            step.details, step.calls = entry.details, entry.calls
    entries[:] = [entry for entry in entries if not isinstance(entry, records.Revealed)]


def _advice(folder: Path) -> str:
    """Say which folder to give instead."""
    if runs := sorted(log.parent for log in folder.glob(f"*/{records.LOG}")):
        return f"Give the folder of one run, such as the newest, {runs[-1]}."
    return f"Give the folder of one run, which holds {records.LOG}."
