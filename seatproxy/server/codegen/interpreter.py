"""Turns gestures, one after another, into the steps of a test."""

import copy
from dataclasses import replace
from typing import Self

from . import file_dialogs, locators, pointer_steps, secrecy, steps, targets
from .context import Context
from .events import Snapshot, Spot
from .gestures import Assertion, Click, Close, Drag, Hover, Keys, Located, Remark, Scroll
from .keyboard_steps import KeyboardSteps
from .script import Opening
from .steps import Call, Code, Step, on_app
from .targets import Target


class Interpreter:
    def __init__(self, ocr: locators.Ocr, opening: Opening) -> None:
        self.steps: list[Step] = []
        self.start: Snapshot | None = None  # the frame as the recording began
        self._ocr, self._opening = ocr, opening
        self._entered_at = 0  # how many steps there were when the last step's window was entered
        self._answer: file_dialogs.Answer | None = None
        self._keyboard = KeyboardSteps(ocr)
        self._clicked: Target | None = None
        self._last_spot: Spot | None = None

    def holds_a_password(self, target: Target) -> bool:
        return target.field in self._keyboard.password_fields or secrecy.sounds_secret(target)

    def branch(self) -> Self:
        """Return a copy, on which to try a gesture that may still grow."""
        other = copy.copy(self)
        vars(other).update(steps=self.steps.copy(), _keyboard=copy.copy(self._keyboard))
        return other

    def take(self, context: Context) -> None:
        """Add the steps of one gesture."""
        gesture = context.gesture
        made = [step for step in self._steps_of(context) if step != Step()]
        if isinstance(gesture, Located) and made:
            made = [replace(step, menus_open=bool(gesture.spot.snapshot.menus)) for step in made]
            self.await_closing(gesture.spot.snapshot)
            made[:0] = self._steps_to_reach(gesture, made[0])
            if not (self._last_spot and self._last_spot.pane.window == gesture.spot.pane.window):
                self._entered_at = len(self.steps)
            self._last_spot = gesture.spot
        count = len(self.steps)
        for step in made:
            steps.append(self.steps, step)
        if made:
            self._answer = self._answer_after(context, len(self.steps) - count)

    def _answer_after(self, context: Context, new_steps: int) -> file_dialogs.Answer | None:
        """Return what a file dialog has been told, now that this gesture's steps have been added."""
        gesture, earlier, in_window = context.gesture, self._answer, self.steps[self._entered_at :]
        if not (isinstance(gesture, Click | Keys) and in_window):
            return None
        window, windows = gesture.spot.pane.window, gesture.spot.snapshot.windows
        if earlier and earlier.window != window and earlier.window in windows:
            count = earlier.step_count and earlier.step_count + new_steps
            return earlier._replace(step_count=count, was_questioned=True)
        target = self._clicked
        clicked = (target.node.name if target.node else target.words) if target else ""
        return file_dialogs.answer_in(context, in_window, clicked)

    def await_closing(self, snapshot: Snapshot) -> None:
        """Add a wait for the last step's window to close, if the snapshot shows that it has.

        A dialog may take its time, and its work is done only once it has gone.
        """
        last = self._last_spot
        if not last or last.pane.window in snapshot.windows:
            return
        if self._answer and self._answer.window not in snapshot.windows:
            self.steps = file_dialogs.with_choice(self.steps, self._answer, self._opening)
        waits_by_itself = self.steps and self.steps[-1].does("choose_files")
        if set(snapshot.windows) < set(last.snapshot.windows) and not waits_by_itself:
            self.steps.append(_wait_for_count(snapshot))

    def _steps_to_reach(self, gesture: Located, first: Step) -> list[Step]:
        """Return the steps that wait for the gesture's window and activate it, if `first` needs them.

        A locator waits for its own widget, but keys and coordinates would go to the earlier window.
        """
        now, last = gesture.spot.snapshot, self._last_spot.snapshot if self._last_spot else self.start
        if not last:
            return []
        pane = next(each for each in now.panes if each.window == gesture.spot.pane.window)
        window, head = targets.window_of(now, pane), now.panes[0].window
        framed, opened = {each.window for each in now.panes}, set(now.windows) - set(last.windows)
        alone = window if len(framed) == 1 else None
        if isinstance(gesture, Close):
            return [_wait_for_count(now)] if opened else []
        if opened - framed:  # a window has opened that takes the front, and the person has left it
            return [_wait_for_count(now), Step(Call(window, "activate"), reaches=alone)]
        if head in last.windows and head != last.panes[0].window and set(now.windows) - framed:
            return [Step(Call(window, "activate"), reaches=alone)]
        waits_by_itself = first.call and steps.is_by_tree(first.call.on) and pane.window != head
        if pane.window not in opened or waits_by_itself:
            return []
        if not (window.title and window.place):
            return [_wait_for_count(now)]
        return [Step(on_app("wait_for_window", window.title), reaches=alone)]

    def _steps_of(self, context: Context) -> list[Step]:
        gesture, clicked, self._clicked = context.gesture, self._clicked, None
        match gesture:
            case Click() if _is_outside_a_menu(gesture) and _only_closes_it(context):
                return [Step(on_app("press_key", "Escape"))]
            case Click() | Hover():
                self._clicked = targets.target_at(self._ocr, context, gesture.spot)
                step = pointer_steps.click(gesture, self._clicked, context)
                if isinstance(gesture, Click) and _is_outside_a_menu(gesture):
                    step = replace(step, warning="A popup was open, and this click may only have closed it.")
                return [step]
            case Drag():
                start, end = (
                    targets.target_at(self._ocr, context, each) for each in (gesture.spot, gesture.to)
                )
                self._clicked = start if start.field == end.field else None
                return [pointer_steps.drag(gesture, start, end, context)]
            case Scroll():
                return [pointer_steps.scroll(gesture, context)]
            case Keys():
                return self._keyboard.steps(gesture, context, clicked)
            case Close():
                return [Step(Call(targets.window_of(gesture.spot.snapshot, gesture.spot.pane), "close"))]
            case Assertion():
                return [replace(step, asserts=True) for step in gesture.steps]
        assert isinstance(gesture, Remark)
        return [Step(warning=gesture.warning)]


def _wait_for_count(snapshot: Snapshot) -> Step:
    poll = Call(Code("expect"), "poll", (Code("lambda: len(app.windows)"),))
    return Step(Call(poll, "to_equal", (len(snapshot.windows),)))


def _is_outside_a_menu(click: Click) -> bool:
    return bool(click.spot.snapshot.menus) and not (click.spot.pane.is_popup or click.opened_menu)


def _only_closes_it(context: Context) -> bool:
    """Whether a click outside an open menu did nothing but close that menu.

    A list of completions may let a click through, and after a choice a menu may merely be slow to go.
    """
    previous = context.previous
    if isinstance(previous, Keys) and previous.edits:
        return False
    has_just_opened = isinstance(previous, Hover) or (isinstance(previous, Click) and previous.opened_menu)
    return has_just_opened or bool(context.fresh and context.fresh.snapshots[1].menus)
