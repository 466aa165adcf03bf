"""Reading a run's folder, in whatever state it was left."""

from __future__ import annotations

import io
import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..errors import UsageError
from . import files, patches, records

if TYPE_CHECKING:
    from PIL import Image

_WAIT_SECONDS, _POLL_SECONDS = 5, 0.005


@dataclass
class Trace:
    folder: Path
    run: records.Run
    entries: list[records.Record]
    unreadable_lines: int
    is_running: bool
    _waits_until: float = field(default_factory=lambda: time.monotonic() + _WAIT_SECONDS)

    def frame(self, name: str) -> bytes | None:
        return self._file(records.FRAMES, name)

    def widgets(self, tree: records.Tree) -> bytes | None:
        return self._file(records.TREES, tree.file)

    def _file(self, folder: str, name: str) -> bytes | None:
        return _read_file(self.folder, folder, name, self._waits_until if self.is_running else 0)


def _read_file(run: Path, folder: str, name: str, waits_until: float) -> bytes | None:
    """Read a file of the run. A trace may come from anywhere, so no name or link may lead outside it."""
    if not re.fullmatch(r"[0-9a-f]{1,64}\.(png|frame|json)", name):
        return None
    path = run.resolve() / folder / name
    while not path.exists() and time.monotonic() < waits_until:
        time.sleep(_POLL_SECONDS)  # the seat names a file before it has written it
    return path.read_bytes() if path.is_file() and path.resolve() == path else None


def read_picture(run: Path, frame: str) -> Image.Image:
    """Return a picture of a trace of any version."""
    from PIL import Image

    waits_until = time.monotonic() + _WAIT_SECONDS if files.is_claimed(run) else 0

    def content_of(name: str) -> bytes:
        if (content := _read_file(run, records.FRAMES, name, waits_until)) is None:
            raise ValueError(f"there is no file {name!r:.80} in {records.FRAMES}")
        return content

    try:
        if frame.endswith(patches.SUFFIX):
            return patches.decode(frame, content_of)
        return Image.open(io.BytesIO(content_of(frame)), formats=["PNG"]).convert("RGB")
    except (ValueError, OSError, OverflowError) as error:
        raise UsageError(f"The picture {frame!r:.80} of {run} cannot be read: {error}.") from None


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
