"""Turns the steps that answer a file dialog into one `choose_files`."""

import contextlib
import os
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from ...protocol.windows import WindowInfo
from ..toolkits.file_dialog import fields
from .context import Context
from .events import Pane, Reading
from .gestures import Located
from .steps import FilePath, Step, on_app

_CANCELS = re.compile("cancel|close", re.IGNORECASE)
_CLOCK_SLACK_SECONDS = 1  # a file system may round its times down


class Answer(NamedTuple):
    """A step that may have confirmed a file dialog. It did if the dialog then closes."""

    name: str  # what the name field held
    time: float
    is_enter: bool
    step_count: int  # how many steps at the end of the test gave this answer


def answer_in(context: Context, steps: Sequence[Step]) -> Answer | None:
    """Return the answer that the last of the steps gave, if it was Enter or a button of a file dialog."""
    assert isinstance(context.gesture, Located)
    last, pane = steps[-1], context.gesture.spot.pane
    is_enter = last.does("press", "Enter") or last.does("press_key", "Enter")
    is_button = last.hit and last.hit.role == "button" and not _CANCELS.search("".join(last.hit.path))
    if not (is_enter or is_button):
        return None
    readings = ((each, _name_field_text(each, pane)) for each in context.before)
    reading, shown = next(((each, text) for each, text in readings if text is not None), (None, None))
    if shown is None:
        return None
    fill = steps[-2] if len(steps) > 1 else last
    if fill.call and fill.does("fill") and isinstance(typed := fill.call.arguments[0], str):
        opens_the_field = len(steps) > 2 and steps[-3].does("press_key", "ctrl+l")
        return Answer(typed, context.gesture.began, is_enter, 2 + opens_the_field)
    # Enter may belong to a row of the list, so only a saved file can show that this name was taken.
    return Answer(shown, context.gesture.began, False, 1) if shown and reading is context.fresh else None


def step_for(answer: Answer, folders: Sequence[str]) -> Step | None:
    """Return the `choose_files` step for a dialog that has closed, or None if the file is not known.

    No dialog tells its folder. So a relative name counts only if the app has since written a file of that
    name in just one of `folders`.
    """
    since = time.time() - (time.monotonic() - answer.time) - _CLOCK_SLACK_SECONDS
    paths = {os.path.normpath(os.path.join(folder, answer.name)) for folder in folders}
    saved = [path for path in paths if was_written(path, since)]
    if len(saved) == 1:
        return Step(on_app("choose_files", [FilePath(saved[0], is_saved=True)]))
    if answer.is_enter and os.path.isabs(answer.name) and os.path.exists(answer.name):
        return Step(on_app("choose_files", [FilePath(answer.name, is_saved=False)]))
    return None


def _name_field_text(reading: Reading, pane: Pane) -> str | None:
    """Return the text of the pane's name field, or None if the reading has no file dialog there."""
    window = WindowInfo(pane.window, pane.title, "", (pane.bounds.width, pane.bounds.height), True, None)
    for root in reading.nodes:
        if not root.parent and pane.shows(root):
            dialog = root.toolkit.file_dialog(window, root)
            if dialog.is_recognised():
                return next((field.value or "" for field in fields(dialog.widgets)), "")
    return None


def was_written(path: str, since: float) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return os.path.isfile(path) and os.stat(path).st_mtime >= since
    return False
