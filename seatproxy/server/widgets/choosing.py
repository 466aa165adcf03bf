"""Answers a file dialog, and checks that it took the answer. The dialog's toolkit says which keys do that."""

import contextlib
import os
import re
import time
from collections.abc import Sequence

from PIL import Image, ImageChops

from ...actions import Action, Click, DropFiles, Key, Move, Point, Wait
from ...errors import AppExited, NotDelivered, Timeout, UsageError
from ...geometry import NOWHERE, Rect
from ...protocol.requests import GetClipboard, Paste
from ...protocol.windows import Describe, Place, WindowInfo
from ..confine import flatpak
from ..core.call_log import log
from ..core.waits import deadline
from ..toolkits import detector
from ..toolkits.file_dialog import FileDialog, fields
from . import outline
from .atspi.methods import State
from .atspi.node import Node
from .reading import texts
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.walk import Depth

_STAYING_SECONDS = 2.0  # for which a dialog must stay open, with the app at rest, to count as a refusal
_ASKING_SECONDS = 0.5  # the same, if another window has opened over it
_SELECT_ALL = "End", "shift+Home"  # which every toolkit has
_MIDDLE_WIDTH = 8  # pixels
_LONGEST_MESSAGE = 300


def choose(reader: Reader, paths: Sequence[str]) -> None:
    _check(paths)
    reader.seat.check_sandbox_shows(paths)
    try:
        dialog = _wait_for_dialog(reader)
        controls = _Controls(reader, dialog)
        flatpak.check_sees(
            controls.place.pid, [path if os.path.exists(path) else os.path.dirname(path) for path in paths]
        )
        if not os.path.exists(paths[0]) and dialog.passes_on_missing_files():
            raise NotDelivered(
                f"There is no file {paths[0]!r:.200} for the dialog {dialog.window.title!r} to open. "
                "It is still open."
            )
        log(f"answering the dialog {dialog.window.title!r}")
        if len(paths) == 1:
            dialog.choose(controls, paths[0])
        else:
            dialog.choose_several(controls, paths)
        with contextlib.suppress(AppExited):  # an app may end once it has its answer
            _wait_until_closed(reader, controls, paths)
    finally:
        reader.seat.release_input()


def _check(paths: Sequence[str]) -> None:
    """Raise for paths that no dialog could take."""
    for path in paths:
        if not os.path.isabs(path):
            raise UsageError(f"{path!r:.200} is a relative path. Give the absolute one.")
        if any(each < " " for each in path) or path != path.rstrip():
            raise UsageError(
                f"A dialog's field would lose a control character or last space of {path!r:.200}."
            )
        if len(paths) > 1 and not os.path.exists(path):
            raise UsageError(f"There is no file {path!r:.200}.")
        if not os.path.isdir(folder := os.path.dirname(path)):
            raise UsageError(f"There is no folder {folder!r:.200}.")
    if len(set(map(os.path.dirname, paths))) > 1:
        raise UsageError("A file dialog takes several files only if they are in one folder.")
    if len(set(paths)) < len(paths):
        raise UsageError("A file dialog cannot take the same file twice.")


def _wait_for_dialog(reader: Reader) -> FileDialog:
    """Return the file dialog that is in front, with the input held."""
    log("waiting for a file dialog")
    title = None
    for _ in reader.ticks(deadline().remaining):
        reader.seat.hold_input()
        snapshot = reader.look(Depth.CONTROLS)
        if window := _active_window(snapshot):
            if dialog := _file_dialog_in(snapshot, window):
                return dialog
            title = window.title
        reader.seat.release_input()  # another call may be about to open it
    found = (
        "The app has no window." if title is None else f"The active window, {title!r}, is none that is known."
    )
    raise Timeout(f"No file dialog was in front within {deadline().seconds:g} s. {found}")


def _active_window(snapshot: Snapshot) -> WindowInfo | None:
    return next((each for each in snapshot.scene.windows if each.active), None)


def _root_of(snapshot: Snapshot, window_id: int) -> Node | None:
    """Return the topmost dialog that is drawn inside the window, or else the window's own widget."""
    for node in reversed(
        [*snapshot.toplevels, *(each for each in snapshot.overlays if each.role == "dialog")]
    ):
        if (place := node.projection.place) and place.window_id == window_id and not place.is_popup:
            return node
    return None


def _pid_of(snapshot: Snapshot, window_id: int) -> int:
    return next((place.pid for place in snapshot.scene.places if place.window_id == window_id), 0)


def _file_dialog_in(snapshot: Snapshot, window: WindowInfo) -> FileDialog | None:
    root = _root_of(snapshot, window.id)
    toolkit = root.toolkit if root else detector.of_process(_pid_of(snapshot, window.id))
    dialog = toolkit.file_dialog(window, root)
    return dialog if dialog.is_recognised() else None


class _Controls:
    """Acts on one dialog, as `file_dialog.Controls` describes."""

    def __init__(self, reader: Reader, dialog: FileDialog) -> None:
        self.dialog = dialog
        self._reader, self._seat, self._window = reader, reader.seat, dialog.window
        self.earlier_windows = {window.id for window in reader.seat.call(Describe()).windows}

    @property
    def place(self) -> Place:
        for place in self._seat.call(Describe()).places:
            if place.window_id == self._window.id:
                return place
        raise self._failure("left the front before it was answered")

    def widgets(self) -> list[Node]:
        root = self._root_now()
        return list(root.descendants()) if root else []

    def is_open(self) -> bool:
        self._seat.settle()
        if all(window.id != self._window.id for window in self._seat.call(Describe()).windows):
            return False
        is_drawn_inside = self.dialog.root and self.dialog.root.parent
        return not is_drawn_inside or self._root_now() is not None

    def settle(self, after: float = 0) -> None:
        self._seat.perform(Wait(after))
        self._seat.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self._perform(Key(key))

    def click(self, point: Point, modifiers: str = "") -> None:
        self.close_completions()
        self._perform(Click(*point, modifiers=modifiers))

    def drop(self, path: str) -> None:
        self.close_completions()
        self._perform(DropFiles([path], *self.place.in_frame.center))

    def pixels(self, area: Rect) -> bytes:
        return self._picture().crop(area.corners).tobytes()

    def changed_by(self, key: str) -> Rect:
        before, bounds = self._picture(), self.place.in_frame
        self.press(key)
        change = ImageChops.difference(before, self._picture())
        middle = bounds._replace(x=bounds.center[0], width=_MIDDLE_WIDTH)
        _, rows = change.crop(middle.corners).getprojection()
        # A key may also bring up a focus ring, whose lines are thinner.
        if not (run := max(re.finditer(b"\1+", bytes(rows)), key=lambda each: len(each[0]), default=None)):
            return NOWHERE
        band = Rect(bounds.x, bounds.y + run.start(), bounds.width, len(run[0]))
        left, _, right, _ = change.crop(band.corners).getbbox() or (0, 0, 0, 0)
        return band._replace(x=band.x + left, width=right - left)

    def put(self, text: str) -> None:
        """Paste the text. Typed, each part of it would be completed, and be a shortcut outside a field."""
        self._focused_field()
        self.press(*_SELECT_ALL)  # and not empty it: that can make a dialog lose one of several files
        self._seat.call(Paste(text))
        if not _is_same_path(held := self.text(), text) and held.startswith(text):
            # The dialog has completed the name, to that of a file which begins with it.
            self.press("End", *["BackSpace"] * (len(held) - len(text)))
            held = self.text()
        if not _is_same_path(held, text):
            raise self._failure(f"holds {held!r:.200} in its field, and not {text!r:.200}")

    def text(self) -> str:
        if field := self._focused_field():
            texts.read_value(self._reader.bus, field)
            return field.value or ""
        self.press(*_SELECT_ALL)  # which makes the text the primary selection
        return self._seat.call(GetClipboard(primary=True)).decode(errors="replace")

    def _picture(self) -> Image.Image:
        self._perform(Move(self.place.in_frame.center[0], self.place.in_frame.y + 1))
        self._seat.settle()
        return self._seat.picture().image()

    def close_completions(self) -> None:
        self._seat.settle()
        scene = self._seat.call(Describe())
        if any(
            each.is_popup and each.window_id == self._window.id for each in (*scene.places, *scene.floats)
        ):
            area = self.place.in_frame  # Escape may close the field too
            self._perform(Click(area.center[0], area.y + 2))
            self._seat.settle()

    def _focused_field(self) -> Node | None:
        """Return the field that has the focus, or None if the dialog has no tree. Raises if no field has."""
        if not self.dialog.root:
            self._seat.settle()
            return None
        for _ in self._reader.ticks(min(_STAYING_SECONDS, deadline().patience)):
            if field := next((each for each in fields(self.widgets()) if each.has(State.FOCUSED)), None):
                return field
        raise self._failure("did not give its name field the focus")

    def _root_now(self) -> Node | None:
        if not (root := self.dialog.root):
            return None
        return next((each for each in self._reader.look(Depth.CONTROLS).nodes if each.key == root.key), None)

    def _perform(self, action: Action) -> None:
        if not any(
            each.active and each.id == self._window.id for each in self._seat.call(Describe()).windows
        ):
            raise self._failure("left the front before it was answered")
        self._seat.perform(action)

    def _failure(self, what: str) -> NotDelivered:
        return NotDelivered(f"The dialog {self._window.title!r} {what}. No file was chosen.")


def _is_same_path(shown: str, wanted: str) -> bool:
    """Return whether the field shows the path. It may add a slash to a folder's."""
    return shown == wanted or (shown == f"{wanted}/" and os.path.isdir(wanted))


def _wait_until_closed(reader: Reader, controls: _Controls, paths: Sequence[str]) -> None:
    """Raise if the dialog stays open. An app may keep it open while it loads, so work is waited out."""
    at_rest_since = time.monotonic()
    for settled in reader.ticks(deadline().patience):
        if not controls.is_open():
            return
        has_more = any(
            each.id not in controls.earlier_windows for each in reader.seat.call(Describe()).windows
        )
        at_rest_since = (
            max(at_rest_since, reader.seat.drawn_at if has_more else 0) if settled else time.monotonic()
        )
        if time.monotonic() - at_rest_since > (_ASKING_SECONDS if has_more else _STAYING_SECONDS):
            break
    snapshot = reader.look(Depth.CONTROLS)
    if controls.is_open():
        given = repr(paths[0]) if len(paths) == 1 else f"the {len(paths)} files"
        title = controls.dialog.window.title
        if objection := _objection(snapshot, controls.dialog):  # which may only ask how to save
            raise NotDelivered(
                f"The dialog {title!r} was given {given:.200}, and has not closed yet. {objection}"
            )
        raise NotDelivered(f"The dialog {title!r} did not take {given:.200}. {_likely_cause(paths[0])}")


def _objection(snapshot: Snapshot, dialog: FileDialog) -> str | None:
    """Describe the question or message that has opened over the dialog, if one has."""
    if not (window := _active_window(snapshot)):
        return None
    root = _root_of(snapshot, window.id)
    if window.id == dialog.window.id and (not (root and dialog.root) or root.key == dialog.root.key):
        return None
    widgets = list(root.descendants()) if root else []
    if not (words := " ".join(each.words for each in widgets if each.role == "text")):
        return "It has opened a question or a message, which a screenshot shows. Answer that first."
    buttons = ", ".join(outline.quoted(each.name) for each in widgets if each.role == "button" and each.name)
    answer = f"Answer that with one of its buttons: {buttons}." if buttons else "Answer that first."
    return f"It says {outline.quoted(words, _LONGEST_MESSAGE)}. {answer}"


def _likely_cause(path: str) -> str:
    if not os.path.exists(path):
        return "It may need a file that exists, and is still open."
    return f"It may not take a {'folder' if os.path.isdir(path) else 'file'} such as that, and is still open."
