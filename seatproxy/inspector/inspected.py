"""The app that the inspector shows. Its last picture and script are kept for after it has gone."""

import contextlib
import itertools
import os
import threading
from pathlib import Path

from msgspec import Struct

from ..client.app import App
from ..client.handles import client_of
from ..errors import AppExited, Error, NoWindow, SeatClosed
from ..geometry import Rect
from ..protocol.events import Exited, WaitForEvents
from ..protocol.recording import ReadRecording, Script, StartRecording, StopRecording
from ..protocol.requests import Capture
from ..protocol.startup import load_error
from ..protocol.windows import Describe, WindowInfo

_WAIT_SECONDS = 30


class Snapshot(Struct):
    """What the page shows of the app at one version of its scene."""

    version: int = 0
    png: bytes | None = None  # None without a window
    windows: list[WindowInfo] = []
    layers: list[Rect] = []  # the windows and popups in the frame, bottom to top
    ending: str | None = None  # how the app has gone. The picture is then its last


class InspectedApp:
    def __init__(
        self,
        app: App,
        output: Path,
        *,
        overwrite: bool = False,
        failure: str | None = None,
        finished: threading.Event | None = None,
    ) -> None:
        """`output` is the first recording's file. `failure` is the message of a test that waits."""
        self.app = app
        self.client = client_of(app)
        self.failure = failure
        self.finished = finished or threading.Event()
        """Set when the person presses Quit or Resume."""
        self.recorded: dict[str, Script] = {}
        """The latest script of each recording that was started here, by its id."""
        self._output = output.absolute()
        self._overwrite = overwrite
        self._last_shown = Snapshot()
        self._ending: str | None = None
        self._script: Script | None = None

    def snapshot(self, after: int) -> Snapshot:
        """Return the first snapshot that is newer than that version, or the same one after a while."""
        if not self._ending:
            try:
                return self._next_snapshot(after)
            except (AppExited, SeatClosed) as error:
                self._ending = self._ending or str(error)
        return Snapshot(after, self._last_shown.png, self._last_shown.windows, ending=self._ending)

    def script(self) -> Script | None:
        """Return the script of the latest recording, also once the seat has gone."""
        try:
            self._remember(self.client.call(ReadRecording()))
        except SeatClosed:
            if last := self._script:  # a seat that no longer answers may yet write the last steps
                last.recording = False
                with contextlib.suppress(OSError):
                    last.source = Path(os.fsdecode(last.path or b"")).read_text("utf-8", "replace")
        return self._script

    def start_recording(self) -> None:
        """Start recording to a file of its own, so that no recording replaces an earlier one."""
        first, overwrite = self._output, self._overwrite and not self.recorded
        later = (first.with_stem(f"{first.stem}_{number}") for number in itertools.count(2))
        path = next(
            each for each in itertools.chain([first], later) if overwrite or not os.path.lexists(each)
        )
        script = self.client.call(StartRecording(os.fsencode(path), overwrite))
        self._script = self.recorded[script.id] = script

    def leave(self) -> None:
        """Ends a recording that was started here. One that another client started goes on."""
        with contextlib.suppress(Error):
            script = self.script() if self.recorded else None
            if script and script.id in self.recorded:
                self._remember(self.client.call(StopRecording()))

    def _remember(self, script: Script | None) -> None:
        self._script = script
        if script and script.id in self.recorded:
            self.recorded[script.id] = script

    def _next_snapshot(self, after: int) -> Snapshot:
        events = self.client.call(WaitForEvents(after, timeout=_WAIT_SECONDS))
        if events and isinstance(events[-1], Exited):
            raise AppExited(str(load_error(events[-1].error)))
        try:
            frame, info = self.client.capture(Capture(settle=False, wait_for_window=False))
        except NoWindow:
            return Snapshot(max([after, *(event.version for event in events)]))
        scene = self.client.call(Describe())
        layers = [place.in_frame for place in scene.places]
        snapshot = self._last_shown = Snapshot(info.version, frame.png(), scene.windows, layers)
        return snapshot
