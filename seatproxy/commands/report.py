"""Says what an action did: to the windows, the focus and the widgets. It tells only what changed."""

import contextlib
import difflib
import os
import re
from collections.abc import Callable, Collection

from .. import actions
from ..client.config import LaunchConfig, Sandbox
from ..client.handles import client_of
from ..errors import AppExited, Error, NoWindow, SeatClosed, UsageError
from ..protocol.events import WaitForEvents, WindowOpened, WindowRetitled
from ..protocol.glance import Change, Digest, TakeDigest, WidgetAt
from .base import Command, Result, quoted
from .desktop import tell_notices
from .screen import Screen

GONE = AppExited, SeatClosed
Reporter = Callable[[Screen, Result], None]

_SEAT_ENDED = "The app has exited, and its seat with it."
_NEXT_WINDOW_SECONDS = 2  # an app may close one window before it opens the next, or live on with none
_TREE_SECONDS = 10  # an app in a menu's own loop may take input and not answer for its tree
_MOST_PASSED = 8
_ROOM, _BESIDE_A_PICTURE, _OF_A_NEW_WINDOW = 240, 120, 500  # characters, for the widgets that changed
_SHORTEST, _LONGEST, _MOST_COMPARED, _ALIKE = 3, 120, 50, 0.75  # for telling what became of typed text


def perform(screen: Screen, command: Command, *, picture: bool = False) -> Result:
    """Run a command, and add the report if it acted. With `picture`, an action's result has a frame."""
    try:
        if screen.reports and screen.told.windows is None and not command.read_only:
            _note_start(screen)
        result = command.run(screen)
    except Error as error:
        result = Result(acted=False, error=error)
    if result.acted:
        finish(screen, result, picture=picture)
    elif result.error and screen.for_model and screen.told.windows is not None:
        with contextlib.suppress(Error):  # a dialog that came late is a common cause
            _tell_windows(screen, result)
    return result


def _note_start(screen: Screen) -> None:
    """Note how the app is before the agent's first action, so that a report can tell what changed."""
    with contextlib.suppress(Error):  # the action itself will say what is wrong
        _tell_windows(screen, Result())
        _digest(screen)


def of_launch(screen: Screen, result: Result, config: LaunchConfig, *, picture: bool) -> None:
    """Add to a launch's result the app's first window, and which of the files that it saves will last."""
    if trace := screen.app.trace_path:
        result.add(f"trace: {trace}")
    result.add(_lasting_folders(config))
    _add(screen, result, [tell_frame, tell_notices, _tell_windows], picture=picture)
    with contextlib.suppress(Error):
        _digest(screen)


def _lasting_folders(config: LaunchConfig) -> str | None:
    is_temporary = config.home == "temporary" or (config.sandbox and config.home is None)
    if not config.sandbox:
        return "Files saved in the app's home folder are deleted when it stops." if is_temporary else None
    folders = [] if is_temporary or config.home is None else [config.home]
    folders += config.sandbox.writable if isinstance(config.sandbox, Sandbox) else ()
    if not folders:
        return "The app is in a sandbox, and every file that it saves is deleted when it stops."
    listed = ", ".join(quoted(os.path.abspath(folder)) for folder in folders)
    hint = " A Save dialog opens elsewhere, so give it a whole path." if is_temporary else ""
    return f"The app is in a sandbox. Saved files last only in {listed}.{hint}"


def finish(screen: Screen, result: Result, *, picture: bool) -> None:
    """Add to an action's result the report and, if `picture` asks for it, the frame."""
    _add(screen, result, REPORTERS if screen.reports and not result.holds else [], picture=picture)


def _add(screen: Screen, result: Result, reporters: list[Reporter], *, picture: bool) -> None:
    """Wait for the app to redraw, and ask the reporters. It is no failure if the app has gone, as on Quit."""
    needs_frame = (picture or reporters) and not screen.is_attached
    if screen.is_attached:
        reporters = [each for each in reporters if each in (_tell_windows, _tell_widgets)]
    try:
        try:
            result.frame = screen.capture(_NEXT_WINDOW_SECONDS) if needs_frame else None
        except NoWindow as error:
            result.add(str(error), window=None)
        if picture and result.frame:
            result.picture = screen.show(result.frame)
        for reporter in reporters:
            reporter(screen, result)
    except SeatClosed:
        result.add(_SEAT_ENDED, exited=_SEAT_ENDED)
    except AppExited as error:
        said = str(error).partition("\n")[0] if error.returncode == 0 else str(error)
        result.add(said, exited=said)
    except Error as error:
        result.add(f"What came of it is not known: {error}", no_report=str(error))


def tell_widget_at(screen: Screen, result: Result, click: actions.Click) -> None:
    """Add what a click is about to land on."""
    if screen.reports:
        (point,) = actions.points(screen.in_frame(click))
        with contextlib.suppress(Error):  # an app may take a click though it describes nothing
            if found := client_of(screen.app).call(WidgetAt(point, timeout=_TREE_SECONDS)):
                result.add(f"clicked: {found.line}", clicked=found.line)


def tell_frame(screen: Screen, result: Result) -> None:
    if (frame := result.frame) and not frame.settled:
        reason = frame.unsettled_because
        result.add(f"not settled: {reason}", settled=False, unsettled_because=reason)


def _tell_windows(screen: Screen, result: Result) -> None:
    told, windows = screen.told, screen.app.windows
    now = {window.id: window.title for window in windows}
    before = now if told.windows is None else told.windows
    active = next((window.id for window in windows if window.active), None)
    if closed := [title for id, title in before.items() if id not in now]:
        result.add(f"closed: {', '.join(map(quoted, closed))}", closed=closed)
    if opened := {id: title for id, title in now.items() if id not in before}:
        listed = (
            quoted(title) + ("" if id == active else f" (id {id}, behind)") for id, title in opened.items()
        )
        result.add(f"opened: {', '.join(listed)}", opened=list(opened.values()))
    if passed := _windows_that_passed(screen, before.keys() | now.keys()):
        result.add(f"opened and closed: {', '.join(map(quoted, passed))}", opened_and_closed=passed)
    if active is not None:
        is_news = active != told.active or now[active] != before.get(active)
        is_obvious = active in opened or (closed and len(now) == 1 and now[active] == before.get(active))
        result.add(
            f"window: {quoted(now[active])}" if is_news and not is_obvious else None, window=now[active]
        )
    told.windows, told.active = now, active


def _windows_that_passed(screen: Screen, known: Collection[int]) -> list[str]:
    """Return the titles of the windows that came and went since the last report, as a batch's dialogs do."""
    if screen.is_attached:  # only a seat sees windows come and go
        return []
    told = screen.told
    events = client_of(screen.app).call(WaitForEvents(told.event, frames=False, timeout=0.001))
    told.event = max([told.event, *(event.version for event in events)])
    titles = {each.id: each.title for each in events if isinstance(each, WindowOpened | WindowRetitled)}
    passed = [title for id, title in titles.items() if id not in known]
    return [] if told.windows is None else passed[-_MOST_PASSED:]


def _digest(screen: Screen) -> Digest:
    return client_of(screen.app).call(TakeDigest(timeout=_TREE_SECONDS))


def _tell_widgets(screen: Screen, result: Result) -> None:
    if not screen.told.windows:
        return
    try:
        digest = _digest(screen)
    except UsageError:  # the seat has no bus of its own, and so no tree
        return
    if any(each.secret for each in result.typed):  # which a plain field would show
        return
    # A picture shows a new window better, and what was read back has been told.
    is_new, read_back = "opened" in result.facts, result.facts.get("verified") and result.facts.get("value")
    room = (0 if is_new else _BESIDE_A_PICTURE) if result.picture else _OF_A_NEW_WINDOW if is_new else _ROOM
    changes = [
        each
        for each in digest.changes
        if not (read_back and each.mark == "~" and quoted(read_back) in each.words)
    ]
    if focus := digest.focus:
        has_changed = any(each.is_focus for each in changes)
        has_moved = focus.ref != screen.told.focus and not read_back
        is_news = (has_changed or has_moved) and focus.line != result.facts.get("clicked")
        result.add(f"focus: {focus.line}" if is_news else None, focus=focus.line)
    screen.told.focus = focus.ref if focus else None
    if room and (lines := _fitted([each for each in changes if not each.is_focus], room)):
        result.add("\n".join(lines), changed=lines)
    _tell_typing(result, digest)


def _fitted(changes: list[Change], room: int) -> list[str]:
    """Return lines for as many changes as fit in so many characters. Neighbours that are alike share one."""
    lines: list[str] = []
    for count, (before, change) in enumerate(zip([None, *changes], changes, strict=False)):
        if before and (before.mark, before.role) == (change.mark, change.role):
            longer = [*lines[:-1], f"{lines[-1]}, {change.words}"]
        else:
            longer = [
                *lines,
                f"{change.mark} {change.role}{'' if change.words[:1] == '=' else ' '}{change.words}",
            ]
        if lines and sum(map(len, longer)) > room:
            return [*lines, f"... {len(changes) - count} more"]
        lines = longer
    return lines


def _tell_typing(result: Result, digest: Digest) -> None:
    """Say if the app changed what was typed, or has yet to take it."""
    parts = [part.strip() for typed in result.typed for part in re.split(r"[\t\r\n]+", typed.text)]
    altered = {part: became for part in parts[-_MOST_COMPARED:] if (became := _altered(part, digest.texts))}
    if altered:
        part, became = next(iter(altered.items()))
        others = f", and {len(altered) - 1} more" if len(altered) > 1 else ""
        line = f"the app changed {quoted(part[-_LONGEST:])} to {quoted(became[-_LONGEST:])}{others}"
        result.add(line, altered=[{"typed": part, "reads": became} for part, became in altered.items()])
    if result.typed and not result.typed[-1].is_committed and digest.focus and digest.focus.awaits_enter:
        result.add("not entered: the app may not apply this text until Enter", entered=False)


def _altered(typed: str, shown: list[str]) -> str | None:
    """Return what the typed text became, if no text has it and some of their words are much like it.

    Digits must agree, or the next of a row of like entries would pass for this one.
    """
    if len(typed) < _SHORTEST or typed.startswith("=") or any(typed in text for text in shown):
        return None
    count, digits = len(typed.split()), re.findall(r"\d", typed)
    runs: dict[str, str] = {}
    for words in (text.split() for text in shown[:_MOST_COMPARED]):
        for start in range(max(1, len(words) - count + 1))[-_MOST_COMPARED:]:
            if re.findall(r"\d", run := " ".join(words[start : start + count])) == digits:
                runs[run.lower()[:_LONGEST]] = run
    alike = difflib.get_close_matches(typed.lower()[:_LONGEST], runs, n=1, cutoff=_ALIKE)
    return runs[alike[0]] if alike and runs[alike[0]].split() != typed.split() else None


REPORTERS: list[Reporter] = [tell_frame, tell_notices, _tell_windows, _tell_widgets]
"""Each adds to an action's result what it has to tell, and nothing if nothing happened."""
