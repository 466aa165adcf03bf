"""Turns the steps that answer a file dialog into one `choose_files`."""

import os
import re
import time
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from ...protocol.windows import WindowInfo
from ..toolkits.file_dialog import FileDialog, fields
from ..widgets.atspi import roles
from .context import Context
from .events import Pane, Reading
from .gestures import Click, Located
from .originals import was_written
from .script import Opening
from .steps import FilePath, Step, on_app

_CANCELS = re.compile("cancel|close", re.IGNORECASE)
_CONFIRMS = re.compile("open|save|choose", re.IGNORECASE)
_CLOCK_SLACK_SECONDS = 1  # a file system may round its times down
_SAME_FILE = (
    "These clicks may choose a file of yours, which the app would then change on each run. "
    "Use app.choose_files with a path in tmp_path."
)


class Answer(NamedTuple):
    """A step that may have confirmed a file dialog. It did if the dialog then closes."""

    window: int
    name: str  # what the name field held, or the row that was opened. Empty if that is not known
    folder: str | None  # if the dialog tells it
    time: float
    is_typed: bool
    step_count: int  # how many steps at the end of the test gave this answer. 0 if they must stay
    was_questioned: bool = False  # another dialog followed, as to ask about replacing the file


def answer_in(context: Context, steps: Sequence[Step], clicked: str) -> Answer | None:
    """Return the answer that the last of a window's steps gave, if it may have confirmed a file dialog.

    `clicked` is the name or the words of what the step clicked, or empty.
    """
    gesture, last = context.gesture, steps[-1]
    assert isinstance(gesture, Located)
    is_enter = last.does("press", "Enter") or last.does("press_key", "Enter")
    is_button = last.hit and last.hit.role == "button" and not _CANCELS.search(clicked)
    opens_a_row = isinstance(gesture, Click) and gesture.count == 2 and _only_browses(last)
    found = ((each, _dialog_in(each, gesture.spot.pane)) for each in context.before)
    reading, dialog = next(((each, dialog) for each, dialog in found if dialog), (None, None))
    if not dialog and _may_be_one_with_no_tree(context, gesture.spot.pane):
        may_confirm = is_enter or (last.hit and not _CANCELS.search(clicked))
        return Answer(gesture.spot.pane.window, "", None, gesture.began, False, 0) if may_confirm else None
    if not (dialog and (is_enter or is_button or opens_a_row)):
        return None
    name, count, is_typed = "", 1, False
    fill = steps[-2] if len(steps) > 1 else last
    if opens_a_row:
        name = clicked if last.hit and last.hit.role else ""  # OCR may have misread it
    elif fill.call and fill.does("fill") and isinstance(typed := fill.call.arguments[0], str):
        opens_the_field = len(steps) > 2 and steps[-3].does("press_key", "ctrl+l")
        name, count, is_typed = typed, 2 + opens_the_field, is_enter
    elif reading is context.fresh:
        name = next((field.value or "" for field in fields(dialog.widgets)), "")
    while count < len(steps) and _only_browses(steps[-count - 1]):
        count += 1
    # In another language the button may be Cancel. Then only a file that was written or used counts.
    confirms = is_enter or opens_a_row or _CONFIRMS.search(clicked)
    folder = dialog.folder() if confirms and reading is context.fresh else None
    return Answer(gesture.spot.pane.window, name, folder, gesture.began, is_typed, count)


def with_choice(steps: Sequence[Step], answer: Answer, opening: Opening) -> list[Step]:
    """Return the steps, with `choose_files` in place of the answer, now that its dialog has closed."""
    file = _chosen(answer, opening) if answer.step_count else None
    is_temporary = file and any(file.path.startswith(f"{each}/") for each in opening.temporary)
    is_safe = is_temporary or os.path.isabs(answer.name)  # for a typed path, the test has a copy
    if file and not (answer.was_questioned and (is_safe or _is_asked_again(file, steps, opening))):
        return [*steps[: -answer.step_count], Step(on_app("choose_files", [file]))]
    return [*steps] if is_safe else [*steps, Step(warning=_SAME_FILE)]


def _is_asked_again(file: FilePath, steps: Sequence[Step], opening: Opening) -> bool:
    """Return whether the test's app will find the file there too, and so ask whether to replace it."""
    is_copied = opening.originals.was_seen_unchanged(file.path)
    return not file.is_saved or is_copied or any(step.does("choose_files", [file]) for step in steps)


def _chosen(answer: Answer, opening: Opening) -> FilePath | None:
    """Return the file that a dialog chose, or None if that is not known.

    Few dialogs tell their folder. A name then counts if the app has since written such a file in just one
    of the folders that it knows. Failing that, the file may be the only new one among the recently used.
    """
    since = time.time() - (time.monotonic() - answer.time) - _CLOCK_SLACK_SECONDS
    told = [answer.folder] if answer.folder and opening.app_data else []
    named = {os.path.normpath(os.path.join(folder, answer.name)) for folder in told or opening.folders}
    is_whole = answer.name and (told or (answer.is_typed and os.path.isabs(answer.name)))
    paths = [each for each in named if was_written(each, since) or (is_whole and os.path.exists(each))]
    if not paths and opening.app_data:
        used = _used_since(f"{opening.app_data}/recently-used.xbel", since)
        paths = [each for each in used if os.path.basename(each).startswith(os.path.basename(answer.name))]
    if len(paths) != 1:
        return None
    was_opened = opening.originals.was_seen_unchanged(paths[0]) and not answer.was_questioned
    return FilePath(paths[0], is_saved=was_written(paths[0], since) and not was_opened)


def _used_since(bookmarks: str, since: float) -> list[str]:
    """Return the files that the desktop's list of recently used ones has gained or renewed since then."""
    try:
        addresses = [
            each.attrib["href"]
            for each in ElementTree.parse(bookmarks).iter("bookmark")
            if datetime.fromisoformat(each.attrib["modified"]).timestamp() >= since
        ]
    except (OSError, ElementTree.ParseError, KeyError, ValueError):
        return []
    paths = (unquote(each.removeprefix("file://"), errors="surrogateescape") for each in addresses)
    return [each for each in paths if os.path.isabs(each) and os.path.exists(each)]


def _only_browses(step: Step) -> bool:
    """Whether the step only scrolls, or clicks a row, which may be known by sight alone."""
    is_on_a_row = step.hit and not step.hit.depth and step.hit.role in ("", *roles.ITEMS)
    return step.does("scroll") or bool(is_on_a_row and step.does("click"))


def _dialog_in(reading: Reading, pane: Pane) -> FileDialog | None:
    roots = (each for each in reading.nodes if not each.parent and pane.shows(each))
    dialogs = (root.toolkit.file_dialog(_as_dialog(pane), root) for root in roots)
    return next((each for each in dialogs if each.is_recognised()), None)


def _may_be_one_with_no_tree(context: Context, pane: Pane) -> bool:
    is_described = any(pane.shows(node) for reading in context.around for node in reading.nodes)
    return not is_described and FileDialog(_as_dialog(pane), None).is_recognised()


def _as_dialog(pane: Pane) -> WindowInfo:
    return WindowInfo(pane.window, pane.title, "", (pane.bounds.width, pane.bounds.height), True, parent_id=0)
