"""Says what an action did: to the windows, the focus and the widgets. It tells only what changed."""

import contextlib
import difflib
import json
import os
import re
from collections.abc import Callable

from .. import actions
from ..client.config import LaunchConfig, Sandbox
from ..client.handles import client_of
from ..errors import AppExited, Error, NoWindow, SeatClosed, UsageError
from ..protocol.glance import FocusedWidget, Glance, WidgetAt
from .base import Command, Result, quoted
from .screen import Screen

GONE = AppExited, SeatClosed
Reporter = Callable[[Screen, Result], None]

_NEXT_WINDOW_SECONDS = 2  # an app may close one window before it opens the next, or live on with none
_MOST_CHANGES, _MOST_OF_A_NEW_WINDOW = 6, 20  # lines of the tree
_LONGEST_LINE = 240


def perform(screen: Screen, command: Command, *, picture: bool = False) -> Result:
    """Run a command, and add the report if it acted. With `picture`, an action's result has a frame."""
    try:
        if screen.reports and screen.told.windows is None and not command.read_only:
            _note_start(screen)
        result = command.run(screen)
    except Error as error:
        return Result(acted=False, error=error)
    if result.acted:
        finish(screen, result, picture=picture)
    return result


def _note_start(screen: Screen) -> None:
    """Note how the app is before the agent's first action, so that a report can tell what changed."""
    with contextlib.suppress(Error):  # the action itself will say what is wrong
        _tell_windows(screen, Result())
        screen.app.tree(limit=0)


def of_launch(screen: Screen, result: Result, config: LaunchConfig, *, picture: bool) -> None:
    """Add to a launch's result the app's first window, and which of the files that it saves will last."""
    if trace := screen.app.trace_path:
        result.add(f"trace: {trace}")
    result.add(_lasting_folders(config))
    _add(screen, result, [tell_frame, _tell_windows], picture=picture)
    with contextlib.suppress(Error):
        screen.app.tree(limit=0)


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
    try:
        try:
            result.frame = screen.capture(_NEXT_WINDOW_SECONDS) if picture or reporters else None
        except NoWindow as error:
            result.add(str(error), window=None)
        if picture and result.frame:
            result.picture = screen.show(result.frame)
        for reporter in reporters:
            reporter(screen, result)
    except GONE as error:
        result.add(str(error), exited=str(error))
    except Error as error:
        result.add(f"What came of it is not known: {error}", no_report=str(error))


def tell_widget_at(screen: Screen, result: Result, click: actions.Click) -> None:
    """Add what a click is about to land on."""
    if screen.reports:
        (point,) = actions.points(screen.in_frame(click))
        with contextlib.suppress(UsageError):  # there is no tree, or the click is about to be refused
            if found := client_of(screen.app).call(WidgetAt(point)):
                result.add(f"clicked: {screen.scaled(found.line)}", clicked=found.line)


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
    if active is not None:
        is_news = active != told.active or now[active] != before.get(active)
        is_obvious = active in opened or (closed and len(now) == 1 and now[active] == before.get(active))
        result.add(
            f"window: {quoted(now[active])}" if is_news and not is_obvious else None, window=now[active]
        )
    told.windows, told.active = now, active


def _tell_widgets(screen: Screen, result: Result) -> None:
    if not screen.told.windows:
        return
    limit = _MOST_OF_A_NEW_WINDOW if "opened" in result.facts else _MOST_CHANGES
    try:
        changes = screen.app.tree(changed=True, brief=True, limit=limit).splitlines()
        focus = client_of(screen.app).call(FocusedWidget())
    except UsageError:  # the seat has no bus of its own, and so no tree
        return
    if any(each.secret for each in result.typed):  # which a plain field would show
        return
    if focus:
        is_news = focus.ref != screen.told.focus and not any(f"[{focus.ref}]" in each for each in changes)
        result.add(f"focus: {screen.scaled(focus.line)}" if is_news else None, focus=focus.line)
    screen.told.focus = focus.ref if focus else None
    if changes:
        result.add(screen.scaled("\n".join(changes)), changed=screen.scaled("\n".join(changes)))
    _tell_typing(result, focus, changes)


def _tell_typing(result: Result, focus: Glance | None, changes: list[str]) -> None:
    """Say if the app changed what was typed, or has yet to take it."""
    shown = [focus.text] if focus and focus.text else []
    shown += [text for line in changes if line[:1] != "-" for text in _texts_in(line)]
    for typed in result.typed:
        for part in re.split(r"[\t\r\n]+", typed.text):
            if became := _altered(part.strip(), shown):
                result.add(f"the app changed {quoted(part.strip())} to {quoted(became)}")
                result.facts.setdefault("altered", []).append({"typed": part.strip(), "reads": became})
    if result.typed and not result.typed[-1].is_committed and focus and focus.awaits_enter:
        result.add("not entered: the app may not apply this text until Enter", entered=False)


def _texts_in(line: str) -> list[str]:
    """Return the names and values in a line of the tree, but not what they were before or were cut from."""
    found = re.findall(r'"(?:\\.|[^"\\])*"|\(was .*', line)
    return [json.loads(each) for each in found if each[0] == '"' and not each.endswith('…"')]


def _altered(typed: str, shown: list[str]) -> str | None:
    """Return what the typed text became, if none of the texts has it and one ends in something like it."""
    if len(typed) < 3 or typed.startswith("=") or any(typed in text for text in shown):
        return None
    for text in (each.rstrip() for each in shown):
        words = re.split(r"(?<=\s)", text)
        ending = "".join(words[-len(typed.split()) :])
        matcher = difflib.SequenceMatcher(
            None, typed.lower()[-_LONGEST_LINE:], ending.lower()[-_LONGEST_LINE:]
        )
        if matcher.ratio() >= 0.75:
            return ending
    return None


REPORTERS: list[Reporter] = [tell_frame, _tell_windows, _tell_widgets]
"""Each adds to an action's result what it has to tell, and nothing if nothing happened."""
