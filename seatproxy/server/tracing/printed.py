"""Puts the app's output, notices and new windows in the trace as they come, and then its exit."""

import time

import trio

from ...errors import Error
from ...trace import records
from ..core.waits import Waits
from ..launch.lifetime import Lifetime
from ..launch.output import KEPT_BYTES, Output
from .writer import Stream, Writer

_PAUSE_SECONDS = 0.01


class PrintedText:
    """Follows stdout and stderr. Of a flood between two steps, it keeps the start and the end."""

    def __init__(self, lifetime: Lifetime, waits: Waits, writer: Writer) -> None:
        self._following = trio.CancelScope()
        self._lifetime, self._waits = lifetime, waits
        self._writer = writer
        self._chunks: list[tuple[float, Stream, bytes, int]] = []
        self._notices: list[records.Notice | records.Window] = []
        self._allowance = KEPT_BYTES
        waits.nursery.start_soon(self._follow)

    def add_notice(self, notice: records.Notice | records.Window) -> None:
        self._notices.append(notice)
        self._write_unless_unvetted()

    def catch_up(self) -> None:
        """Write what has been printed so far, and allow more. Call it as a step begins or ends."""
        self._allowance = KEPT_BYTES
        if self._chunks or self._notices or self._has_news():
            self._take_output()
            self._allowance = KEPT_BYTES

    def stop(self) -> None:
        """If the app has ended by itself, write the last of its output and then its exit."""
        if not self._following.cancel_called and (cause := self._waits.failure or self._lifetime.exit):
            self.finish()
            self._writer.exit(records.Failure.of(cause))
        self._following.cancel()

    def finish(self) -> None:
        """Write what is still in the pipes, and a last line that has no end."""
        for _, output in self._outputs():
            output.kept()
        self._take_output()
        for stream, _ in self._outputs():
            self._writer.output(time.time(), stream, b"", 0, last=True)

    async def _follow(self) -> None:
        with self._following:
            try:
                while await self._waits.until(self._has_news):
                    self._take_output()
                    await trio.sleep(_PAUSE_SECONDS)
            except Error:
                while self._writer.unvetted_steps:
                    await trio.sleep(_PAUSE_SECONDS)
                self.stop()

    def _has_news(self) -> bool:
        app = self._lifetime.app
        return bool(app.stdout.untaken or app.stderr.untaken) and self._allowance > 0

    def _take_output(self) -> None:
        for stream, output in self._outputs():
            for data, skipped in output.take():
                self._allowance -= len(data)
                self._chunks.append((time.time(), stream, data, skipped))
        self._write_unless_unvetted()

    def _write_unless_unvetted(self) -> None:
        """Write what has been taken, unless it may repeat typed text that is yet to be judged."""
        if not self._writer.unvetted_steps:
            for notice in self._notices:
                if isinstance(notice, records.Window):
                    self._writer.window(notice)
                else:
                    self._writer.notice(notice)
            self._notices.clear()
            for chunk in self._chunks:
                self._writer.output(*chunk, last=False)
            self._chunks.clear()

    def _outputs(self) -> list[tuple[Stream, Output]]:
        app = self._lifetime.app
        return [("stdout", app.stdout), ("stderr", app.stderr)]
