"""The app that the inspector shows. Its last picture, tree and script are kept for after it has gone."""

import contextlib
import itertools
import os
import threading
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, structs

from ..client.app import App
from ..client.connection import is_frozen
from ..client.handles import client_of
from ..errors import AppExited, Error, NoWindow, SeatClosed
from ..geometry import Rect
from ..linux.waiting import wait_heeding_signals
from ..protocol.events import Exited, WaitForEvents
from ..protocol.listing import ListWidgets, Widget
from ..protocol.recording import ReadRecording, Script, StartRecording, StopRecording
from ..protocol.requests import Capture
from ..protocol.startup import load_error
from ..protocol.windows import Describe, WindowInfo
from ..replay import Replay

_WAIT_SECONDS = 30

Tree = list[tuple[int, Widget | str]]


class Snapshot(Struct):
    """What the page shows of the app at one version of its scene."""

    version: int = 0
    png: bytes | None = None  # None without a window
    windows: list[WindowInfo] = []
    layers: list[Rect] = []  # the windows and popups in the frame, bottom to top
    ending: str | None = None  # how the app has gone. The picture is then its last
    tree: Tree | None = None  # with an ending, the last one that had widgets
    is_frozen: bool = False  # the seat does not answer, and may yet again. The picture is its last


class InspectedApp:
    def __init__(
        self,
        app: App,
        output: Path,
        *,
        overwrite: bool = False,
        failure: str | None = None,
        finished: threading.Event | None = None,
        scratch: Path | None = None,
        replays: bool = True,
    ) -> None:
        """`output` is the first recording's file.

        `failure` is the message of a test that waits, and `scratch` holds that run's temporary folders.
        """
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
        self._last_tree: Tree | None = None
        self._scratch = os.fsencode(scratch) if scratch else None
        self._may_replay = replays
        self._replays: dict[str, Replay] = {}  # by the id of the recording
        self._remembering = threading.Lock()

    def snapshot(self, after: int) -> Snapshot:
        """Return the first snapshot that is newer than that version, or the same one after a while."""
        if not self._ending:
            try:
                return self._next_snapshot(after)
            except (AppExited, SeatClosed) as error:
                if is_frozen(error):
                    return structs.replace(self._last_shown, version=-1, is_frozen=True)
                self._ending = self._ending or str(error)
        return structs.replace(self._last_shown, version=after, ending=self._ending, tree=self._last_tree)

    def tree(self) -> Tree:
        tree = self.client.call(ListWidgets())
        if any(isinstance(each, Widget) for _, each in tree):
            self._last_tree = tree
        return tree

    def script(self) -> Script | None:
        """Return the script of the latest recording, also once the seat has gone."""
        try:
            self._remember(self.client.call(ReadRecording()))
        except SeatClosed as error:
            if (last := self._script) and not is_frozen(error):  # the file has the seat's last steps
                last.recording, told = False, last.source
                with contextlib.suppress(OSError):
                    last.source = Path(os.fsdecode(last.path or b"")).read_text("utf-8", "replace")
                # Whoever can write that file, even a confined app, must not have its code run.
                why = (
                    None if last.source == told else "the seat has ended, and its file may have been edited."
                )
                self._remember(last, why)
        return self._script

    def shown_script(self, *, is_final: bool = False) -> dict[str, object] | None:
        """Return the latest script as the page shows it. `is_final` spares the seat the question."""
        if not (script := self._script if is_final else self.script()):
            return None
        replay = self._replays.get(script.id)
        path = os.fsdecode(script.path or b"").encode(errors="replace").decode()
        return structs.asdict(script) | {"path": path, "replay": replay and replay.verdict}

    def start_recording(self) -> None:
        """Start recording to a file of its own, so that no recording replaces an earlier one."""
        first, overwrite = self._output, self._overwrite and not self.recorded
        later = (first.with_stem(f"{first.stem}_{number}") for number in itertools.count(2))
        path = next(
            each for each in itertools.chain([first], later) if overwrite or not os.path.lexists(each)
        )
        script = self.client.call(StartRecording(os.fsencode(path), overwrite, self._scratch))
        self._script = self.recorded[script.id] = script

    def stop_recording(self) -> None:
        self._remember(self.client.call(StopRecording()))

    def leave(self) -> None:
        """End a recording that was started here. One that another client started goes on."""
        with contextlib.suppress(Error):
            script = self.script() if self.recorded else None
            if script and script.id in self.recorded:
                self.stop_recording()

    def cancel_replays(self) -> None:
        self._may_replay = False
        for replay in list(self._replays.values()):
            replay.cancel()

    def report(self, say: Callable[[str], None]) -> None:
        """Say where each recorded test is, and then wait for its replay and say how that went."""
        written = [each for each in self.recorded.values() if each.path and each.steps]
        for script in written:
            say(f"Recorded {os.fsdecode(script.path or b'')}")
        try:
            for script in written:
                if replay := self._replays.get(script.id):
                    if not replay.wait(0):
                        say(f"{replay.verdict.message} Ctrl+C skips that.")
                    wait_heeding_signals(replay.wait)
                    say(f"{os.path.basename(os.fsdecode(script.path or b''))}: {replay.verdict.message}")
        finally:
            self.cancel_replays()

    def _remember(self, script: Script | None, obstacle: str | None = None) -> None:
        """Keep the script, and replay it if it is of a recording that was started here and has ended."""
        with self._remembering:
            known = self.recorded.get(script.id) if script else None
            if script and known and script.recording and not known.recording:
                return  # a slow answer from before the end
            self._script = script
            if script and known:
                self.recorded[script.id] = script
                if self._may_replay and script.steps and not (script.recording or script.id in self._replays):
                    self._replays[script.id] = Replay(script, obstacle=obstacle)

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
