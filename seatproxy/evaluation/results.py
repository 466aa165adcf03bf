"""The results file: a line of JSON for each episode as it ends, with traces in a folder beside it."""

import codecs
import contextlib
import fcntl
import hashlib
import json
import math
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import msgspec

from ..errors import UsageError

VERSION = 1
PAGE = "trace.html"
_OPENING = b'{"version": '
_LONGEST_NAME = 200
_DIGEST = "_sha256"  # ends the name of a setting that is the digest of a file


class Job(NamedTuple):
    task: str
    repeat: int  # from 1


class Result(msgspec.Struct, kw_only=True):
    version: int = VERSION
    task: str
    repeat: int
    reward: float = 0.0
    ended: str = (
        "error"  # as the environment's info has it, "timeout", or with no score "error" or "unsupported"
    )
    error: str | None = None
    steps: int = 0
    seconds: float = 0.0
    trace: str | None = None  # a folder, from that of the results file
    host: str | None = None
    settings: dict[str, Any]

    @property
    def job(self) -> Job:
        return Job(self.task, self.repeat)

    @property
    def has_score(self) -> bool:
        return self.ended not in ("error", "unsupported")

    @property
    def passed(self) -> bool:
        return self.reward >= 1


class Results:
    """The results of a run, in their file, which is locked until this is closed."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.path = path.absolute()
        self.traces = self.path.with_name(f"{self.path.stem}-traces")
        self.all: dict[Job, Result] = {}
        if self.path.exists() and not self.path.is_file():
            raise UsageError(f"{path} is not a file. Name one for the results, such as results.jsonl.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as on_failure:
            self._file = on_failure.enter_context(open(self.path, "a+b"))
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(
                    f"Another run is writing to {path}. Wait for it, or name another file."
                ) from None
            self._read(settings)
            self._files = on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._files.close()

    def add(self, result: Result, trace: Mapping[str, bytes]) -> None:
        """Write the trace, and then the line. The line comes last, so an episode that has one is whole."""
        folder = self.traces / f"{_as_file_name(result.task)}-{result.repeat}"
        shutil.rmtree(folder, ignore_errors=True)  # of an attempt that has no line
        if trace:
            folder.mkdir(0o700, parents=True)
            for name, content in trace.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)
            result.trace = str(folder.relative_to(self.path.parent))
        self._append(_line(result))
        self.all[result.job] = result

    def forget(self, jobs: set[Job]) -> None:
        """Remove the lines of these jobs, by replacing the file in one step."""
        self.all = {job: result for job, result in self.all.items() if job not in jobs}
        draft = f"{self.path.resolve()}.draft"
        self._file = self._files.enter_context(open(draft, "w+b"))  # noqa: SIM115
        fcntl.flock(self._file, fcntl.LOCK_EX)
        shutil.copymode(self.path, draft)
        self._append(b"".join(map(_line, self.all.values())))
        os.replace(draft, self.path.resolve())

    def page_of(self, result: Result) -> Path | None:
        page = self.path.parent / result.trace / PAGE if result.trace else None
        return page if page and page.exists() else None

    def _append(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()
        os.fsync(self._file.fileno())

    def _read(self, settings: Mapping[str, Any]) -> None:
        """Read the lines, and repair the last. Nothing is changed until all are known to be of this run."""
        self._file.seek(0)
        content = self._file.read()
        *lines, last = re.split(b"\r\n?|\n", content.removeprefix(codecs.BOM_UTF8))
        torn = _is_torn(last)
        for number, line in enumerate(lines if torn else [*lines, last], 1):
            if line.strip():
                result = self._parse(number, line, settings)
                self.all[result.job] = result
        if torn:
            self._file.truncate(len(content) - len(last))
        elif last:
            self._append(b"\n")

    def _parse(self, number: int, line: bytes, settings: Mapping[str, Any]) -> Result:
        place, cure = f"Line {number} of {self.path}", "name another file with --output"
        try:
            fields = json.loads(line)
            version = fields["version"]
            result = msgspec.convert(fields, Result) if version == VERSION else None
            if result and not (fields["ended"] and math.isfinite(fields["reward"])):
                raise ValueError("it needs an ending, and a reward that is a finite number")
        except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(
                f"{place} is no episode's result: {cause}. Remove the line, or {cure}."
            ) from None
        if not result:
            raise UsageError(f"{place} has version {version!r:.20}. Upgrade seatproxy, or {cure}.")
        if result.job in self.all:
            raise UsageError(f"{place} reports {result.task!r} a second time. Remove the line, or {cure}.")
        for name, value in settings.items():
            earlier = result.settings.get(name)
            if name.endswith(_DIGEST):
                # An older line has no digest. One with no score may well be why the file was edited.
                if earlier and value and earlier != value and result.has_score:
                    code = settings[name.removesuffix(_DIGEST)]
                    raise UsageError(
                        f"The file of {code} has changed since line {number} of {self.path} was written, "
                        f"so going on would mix two runs. Undo the change, or {cure}."
                    )
            elif earlier != value:
                raise UsageError(
                    f"{place} is from a run whose {name} was {earlier}, not {value}. "
                    f"Resume that run as it was started, or {cure}."
                )
        return result


def _line(result: Result) -> bytes:
    return json.dumps(msgspec.structs.asdict(result)).encode() + b"\n"


def _is_torn(last: bytes) -> bool:
    """Whether the line was cut off as it was written. After a power cut its end may be zeros."""
    with contextlib.suppress(ValueError):
        json.loads(last)
        return False
    return last.count(_OPENING) <= 1 and _OPENING.startswith(last.rstrip(b"\0")[: len(_OPENING)])


def _as_file_name(task: str) -> str:
    name = quote(task, safe=" ", errors="surrogatepass")
    return name if len(name) <= _LONGEST_NAME else hashlib.sha256(name.encode()).hexdigest()
