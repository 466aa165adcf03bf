"""Writes a trace, with secrets masked.

A step's lines do not wait for its pictures, so that a crash cannot lose them. A file is therefore named, by
a number, before a thread has written it.
"""

import hashlib
import itertools
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, unquote_plus

import msgspec
from msgspec.structs import replace

from ...linux import atomic
from ...trace import files, patches, records, source
from ...trace.secrets import Censor
from ...wayland.scene.canvas import Snapshot
from .backlog import Backlog

Stream = Literal["stdout", "stderr"]

_LONGEST_LINE = 4096
_LONGEST_TEXT = 200
_MOST_WAITING_BYTES = 64 << 20
_MOST_WAITING_JOBS = 256
_REMEMBERED_FILES = 4096


class Writer:
    def __init__(self, parent: Path, command: list[str]) -> None:
        """Make the run's folder and write its first line. This blocks, so call it in a thread."""
        self.censor = Censor()
        self.unvetted_steps = 0
        """How many steps are typing text that may prove secret. Output and trees are held back meanwhile."""
        self._command = self.censor.encode(command)
        with files.new_run(parent) as self.run:
            self._log = files.Log(self.run)
            self._log.append(records.Run(time.time(), records.VERSION, self.censor.scrub(command)))
        self._log.claim()
        self._lines, self._files = Backlog("trace-lines"), Backlog("trace-files")
        self._encoder = patches.Encoder(
            lambda name, data: self._store(self.run / records.FRAMES / name, data)
        )
        self._numbers = itertools.count(1)
        self._bytes_handed = self._bytes_encoded = 0  # one thread adds to each
        self._stored: dict[bytes, Path] = {}  # by the digest of its content
        self._unfinished: dict[Stream, bytes] = {}
        self._unwritten: set[str] = set()  # steps
        self._last_outcome: records.Outcome | None = None

    @property
    def refusal(self) -> OSError | None:
        """The error with which the disk refuses to write, if it does."""
        return self._lines.refusal or self._files.refusal

    @property
    def is_idle(self) -> bool:
        return not (len(self._lines) or len(self._files))

    @property
    def is_overloaded(self) -> bool:
        """Whether so much is waiting for the disk that the next step should wait."""
        return (
            self._bytes_handed - self._bytes_encoded > _MOST_WAITING_BYTES
            or len(self._lines) + len(self._files) > _MOST_WAITING_JOBS
        )

    def has_written(self, step: records.Step) -> bool:
        return step.id not in self._unwritten

    async def finish(self, *, lines_only: bool = False) -> None:
        await self._lines.finish()
        if not lines_only:
            await self._files.finish()

    def begin(self, step: records.Step) -> None:
        def write() -> None:
            details = self.censor.encode(step.details)
            calls, before = self._vetted(step, details), self._masked(step.before)
            self._log.append(replace(step, details=msgspec.Raw(details), before=before, calls=calls))
            self._unwritten.discard(step.id)

        self._unwritten.add(step.id)
        self._lines.do(write)

    def conclude(
        self, step: records.Step, outcome: records.Outcome, inner_details: Sequence[Mapping[str, Any]]
    ) -> None:
        """Write a step's outcome. `inner_details` are read only for their secrets."""

        def write() -> None:
            says_more = outcome.result or outcome.error or inner_details or self.censor.has_secrets
            plain = self._scrubbed(step, outcome, inner_details) if says_more else outcome
            self._log.append(plain)
            self._last_outcome = plain

        self._lines.do(write)

    def reveal(self, step: records.Step, details: Mapping[str, Any]) -> None:
        """Write the true details of a step whose typed text was hidden."""

        def write() -> None:
            said = self.censor.encode(details)
            revealed = records.Revealed(time.time(), step.id, {}, self._vetted(step, said))
            self._log.append(replace(revealed, details=msgspec.Raw(said)))

        self._lines.do(write)

    def amend(self, after: records.View | None) -> None:
        """Write the last outcome again, with a newer picture."""

        def write() -> None:
            if self._last_outcome:
                self._log.append(replace(self._last_outcome, after=self._masked(after)))

        self._lines.do(write)

    def frame(self, at: float, view: records.View) -> None:
        title = "" if self.unvetted_steps else view.title
        self._lines.do(
            lambda: self._log.append(records.Frame(at, replace(view, title=self.censor.mask(title))))
        )

    def new_picture_name(self) -> str:
        return f"{next(self._numbers):06}{patches.SUFFIX}"

    def picture(self, name: str, snapshot: Snapshot) -> None:
        size = 3 * snapshot.width * snapshot.height
        self._bytes_handed += size

        def write() -> None:
            self._encoder.add(name, *snapshot)
            self._bytes_encoded += size

        self._files.add(write)

    def tree(self, at: float, widgets: Iterable[records.Widget], step_id: str | None) -> None:
        name = f"{next(self._numbers):06}.json"

        def write_file() -> None:
            censor = self.censor
            plain = [
                replace(
                    each, name=_short(censor.mask(each.name)), value=_short(censor.mask_field(each.value))
                )
                for each in widgets
            ]
            self._store(self.run / records.TREES / name, msgspec.json.encode(plain))

        def write_line() -> None:
            self._log.append(records.Tree(at, name, step_id))
            self._files.add(write_file)  # from here, so that the secrets of earlier lines are known

        (self._lines.do if step_id else self._lines.add)(write_line)  # any other comes from a thread

    def output(self, at: float, stream: Stream, data: bytes, skipped: int, *, last: bool) -> None:
        """Write the whole lines of some output. With `last`, also a line that has no end."""

        def write() -> None:
            earlier = self._unfinished.get(stream, b"")
            whole, lost = (data, skipped + len(earlier)) if skipped else (earlier + data, 0)
            # Whole lines, or a secret that is half printed would not be recognised.
            end = whole.rfind(b"\n") + 1
            end = len(whole) if last or len(whole) - end > _LONGEST_LINE else end
            if end or lost:
                text = self.censor.mask(whole[:end].decode(errors="replace"))
                self._log.append(records.Output(at, stream, text, lost))
            self._unfinished[stream] = whole[end:]

        (self._lines.add if len(data) > _LONGEST_LINE else self._lines.do)(write)

    def notice(self, notice: records.Notice) -> None:
        def mask(text: str) -> str:
            """A secret in a link is percent-encoded. Such a link is written decoded."""
            masked = self.censor.mask(text)
            for decode in (unquote, unquote_plus) if notice.kind == "link" else ():
                if (hidden := self.censor.mask(decode(masked))) != decode(masked):
                    masked = hidden
            return masked

        def write() -> None:
            actions = [mask(each) for each in notice.actions]
            self._log.append(replace(notice, text=mask(notice.text), body=mask(notice.body), actions=actions))

        self._lines.add(write)

    def window(self, window: records.Window) -> None:
        self._lines.add(lambda: self._log.append(replace(window, title=self.censor.mask(window.title))))

    def exit(self, cause: records.Failure) -> None:
        at = time.time()
        self._lines.add(
            lambda: self._log.append(
                records.Exit(at, replace(cause, message=self.censor.mask_message(cause.message)))
            )
        )

    def end(self, failure: records.Failure | None) -> None:
        self._lines.add(lambda: self._log.append(records.End(time.time(), self._masked_failure(failure))))

    def _store(self, path: Path, content: bytes) -> None:
        """Write a file, or link it to an earlier one with the same content."""
        digest = hashlib.sha256(content).digest()
        try:
            os.link(self._stored[digest], path)
        except (KeyError, OSError):
            atomic.write(path, content, private=True)
            if len(self._stored) >= _REMEMBERED_FILES:
                self._stored.clear()
            self._stored[digest] = path

    def _scrubbed(
        self, step: records.Step, outcome: records.Outcome, inner_details: Sequence[Mapping[str, Any]]
    ) -> records.Outcome:
        """Return the outcome with its secrets masked."""
        censor = self.censor
        censor.encode(inner_details)
        result, error = censor.scrub(outcome.result), self._masked_failure(outcome.error)
        details = censor.encode(step.details)
        calls = self._vetted(step, details + msgspec.json.encode([result, error]))
        return replace(
            outcome,
            after=self._masked(outcome.after),
            action=self._masked(outcome.action),
            failure=self._masked(outcome.failure),
            error=error,
            result=result,
            log=[(at, censor.mask(text)) for at, text in outcome.log],
            calls=[] if calls == self._vetted(step, details) else calls,
        )

    def _vetted(self, step: records.Step, said: bytes) -> list[records.Call]:
        """Return the step's calling lines, without the literals that the JSON in `said` lacks."""
        said += self._command if step.kind == "launch" else b""
        return source.vetted(step.calls, said, self.censor.mask if self.censor.has_secrets else None)

    def _masked(self, view: records.View | None) -> records.View | None:
        return replace(view, title=self.censor.mask(view.title)) if view and self.censor.has_secrets else view

    def _masked_failure(self, failure: records.Failure | None) -> records.Failure | None:
        return failure and replace(failure, message=self.censor.mask_message(failure.message))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
