"""Handles the requests that start a recording, add an assertion to it, or pick a locator."""

import os
from pathlib import Path

import trio

from ... import pictures, png
from ...actions import Move
from ...errors import Refused, UsageError
from ...geometry import Rect
from ...protocol.recording import AddAssertion, Picked, PointOrRef, Script, StartRecording
from ...protocol.requests import Capture, Perform
from ...protocol.widgets import Bounds, ReadText
from ...protocol.windows import ActivateWindow
from ..core.router import Router
from ..session import Session
from ..widgets.requests import WidgetRequests
from ..widgets.sight import Picture
from . import masks, script, targets
from .events import Reading
from .opening import opening
from .recording import Recording
from .snapshots import Snapshots, WidgetReader
from .steps import App, Call, Step, on_app
from .targets import Target
from .testfile import TestFile

_PAUSES_FOR_A_CARET = (0.2, 0.2)  # in seconds. One that fades stays as it is for 0.3 at most


class Handlers:
    def __init__(self, router: Router, session: Session, requests: WidgetRequests) -> None:
        """This blocks while it loads the widget layer, so call it in a thread."""
        self.recording: Recording | None = None
        self._router, self._session = router, session
        self._refs, self._ocr = requests.shared.refs, requests.shared.finder
        self._snapshots = Snapshots(session.scene)
        self._reader = WidgetReader(
            requests if session.setup.plan.bus == "private" else None, self._snapshots
        )

    async def start(self, request: StartRecording, *, is_in_use: bool) -> Script:
        if self.recording and not self.recording.done.is_set():
            raise UsageError("This seat is being recorded already. Stop that recording first.")
        file = TestFile(Path(os.fsdecode(request.path)), request.overwrite) if request.path else None
        setup, scratch = self._session.setup, os.fsdecode(request.scratch) if request.scratch else None
        start = opening(
            setup.plan,
            setup.env,
            file.path if file else None,
            scratch=scratch,
            is_in_use=is_in_use,
        )
        self.recording = Recording(self._session, self._snapshots, self._read_widgets, self._ocr, file, start)
        if self._session.scene.active:
            with trio.move_on_after(self._session.setup.plan.timeout):
                await self.recording.has_read.wait()
        return self.recording.script

    async def pick(self, subject: PointOrRef) -> Picked:
        target = await self._target(subject, to_assert=False)
        assert target.locator
        ref = self._refs.assign([target.node])[target.node] if target.node else None
        return Picked(
            script.locator(target.locator.steps), target.node.bounds if target.node else target.bounds, ref
        )

    async def add_assertion(self, request: AddAssertion) -> Script:
        recording = self.recording
        if not recording or recording.done.is_set():
            raise UsageError("Nothing is being recorded. Start a recording first.")
        async with self._session.input_lock.held():  # later input must come after it in the test
            began = recording.input_count
            await self._router.call(Capture())
            target = await self._target(request.subject, to_assert=True)
            if request.claim == "screenshot":
                steps = await self._screenshot(recording, target, began)
            else:
                steps = [await self._expectation(recording, target, request.claim)]
                recording.require_no_input_since(began)
            recording.add_assertion(target.spot, steps)
        await self._read_widgets()
        await recording.catch_up()
        return recording.script

    async def _expectation(self, recording: Recording, target: Target, claim: str) -> Step:
        assert target.locator
        expected = Call(None, "expect", (target.locator,))
        if not target.node:  # a secret that OCR has misread would not be known for one
            await recording.catch_up()
            if masks.may_be_a_secret(target.words, recording.secrets):
                raise Refused("Those words may be text that the test leaves out as secret.")
        if claim == "visible":
            return target.step(Call(expected, "to_be_visible"))
        if recording.interpreter.holds_a_password(target):
            raise Refused("That is a password field, and its text is never written.")
        text = await self._router.call(ReadText(target.locator.steps))
        return target.step(Call(expected, "to_have_text", (text,)))

    async def _screenshot(self, recording: Recording, target: Target, input_count: int) -> list[Step]:
        """Store a baseline of the target, and return the steps that compare with it.

        The window gets the focus and the pointer is moved away, as they will be in the test.
        """
        snapshot, call = target.spot.snapshot, self._router.call
        if not recording.file:
            raise UsageError("A screenshot's baseline is kept beside the test, so record to a file.")
        if snapshot.picture.scale != 1:
            raise UsageError(
                f"The window is drawn at scale {snapshot.picture.scale:g}, and the test will run at scale 1, "
                "so the screenshot would never match. Record it on a headless seat."
            )
        assert target.locator and self._session.scene.active
        await call(ActivateWindow(self._session.scene.active.id))
        await call(Perform([Move(0, 0)]))
        area = await call(Bounds(target.locator.steps))
        await call(Capture())
        reading = await self._read_widgets()
        seen = reading.snapshots[1].picture
        carets = await self._blinking_caret(seen, area)
        await recording.catch_up()
        paths = masks.for_paths(reading, area, recording.opening.folders)
        secrets = await trio.to_thread.run_sync(
            masks.for_secrets, reading, area, recording.secrets, self._ocr
        )
        if area in secrets:
            raise Refused("That shows text which the test leaves out as secret, so no picture of it is kept.")
        if area in paths:
            raise UsageError(
                "That shows a folder whose path is another in each run. Assert its text instead."
            )
        recording.require_no_input_since(input_count)
        whole = pictures.blacked_out(seen.image(), secrets)
        picture = png.encode(whole.crop(area.corners).tobytes(), area.width, area.height)
        stem = target.node.role if target.node else "words"
        name = await trio.to_thread.run_sync(
            recording.file.add_baseline, recording.opening.name, stem, picture
        )
        options: dict[str, object] = {"region": Call(target.locator, "bounds")}
        options |= {"masks": [tuple(each) for each in (*paths, *carets)]} if paths or carets else {}
        options |= {"hide": [tuple(each) for each in secrets]} if secrets else {}
        notes = {
            "A mask covers a folder's path, which is another in each run.": paths,
            "A mask covers the caret.": carets,
            "The hidden parts show a secret.": secrets,
        }
        note = " ".join(words for words, places in notes.items() if places)
        return [
            Step(on_app("move", 0, 0), needs_size_of=targets.sizes_of(snapshot, snapshot.panes)),
            Step(Call(None, "assert_screenshot", (App(), name), options), note),
        ]

    async def _blinking_caret(self, seen: Picture, area: Rect) -> list[Rect]:
        for seconds in _PAUSES_FOR_A_CARET:
            await self._session.waits.pause(seconds)
            await self._router.call(Capture())
            if (later := self._snapshots.now()) and (caret := masks.for_caret(seen, later.picture, area)):
                return caret
        return []

    async def _target(self, subject: PointOrRef, *, to_assert: bool) -> Target:
        reading = await self._read_widgets()
        return await trio.to_thread.run_sync(targets.pick, self._ocr, self._refs, reading, subject, to_assert)

    async def _read_widgets(self) -> Reading:
        """Read the widgets, once the app has taken in all the input so far."""
        session, began = self._session, self._session.services.now()
        await session.barrier()
        reading = await trio.to_thread.run_sync(self._reader.read, began)
        if self.recording and not self.recording.done.is_set():
            self.recording.keep(reading)
        return reading
