"""Turns gestures, one after another, into the steps of a test."""

import copy
from dataclasses import replace
from typing import Self

from . import locators, pointer_steps, secrecy, steps, targets
from .context import Context
from .events import Snapshot, Spot
from .gestures import Click, Close, Drag, Hover, Keys, Located, ReadySteps, Scroll
from .keyboard_steps import KeyboardSteps
from .steps import Call, Code, Locator, Step, on_app
from .targets import Target


class Interpreter:
    def __init__(self, ocr: locators.Ocr) -> None:
        self.steps: list[Step] = []
        self._ocr = ocr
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
            if not isinstance(gesture, Close):
                made[:0] = self._steps_to_reach(gesture.spot, made[0])
            self._last_spot = gesture.spot
        for step in made:
            steps.append(self.steps, step)

    def await_closing(self, snapshot: Snapshot) -> None:
        """Add a wait for the last step's window to close, if the snapshot shows that it has.

        A dialog may take its time, and its work is done only once it has gone.
        """
        last = self._last_spot
        if (
            last
            and last.pane.window not in snapshot.windows
            and set(snapshot.windows) < set(last.snapshot.windows)
        ):
            poll = Call(Code("expect"), "poll", (Code("lambda: len(app.windows)"),))
            self.steps.append(Step(Call(poll, "to_equal", (len(snapshot.windows),))))

    def _steps_to_reach(self, spot: Spot, first: Step) -> list[Step]:
        """Return the step that activates or waits for the spot's window, if `first` needs one.

        A locator waits for its own widget, but keys and coordinates would go to the earlier window.
        """
        if not self._last_spot:
            return []
        last, head = self._last_spot.snapshot, spot.snapshot.panes[0]
        pane = next(each for each in spot.snapshot.panes if each.window == spot.pane.window)
        if head.window in last.windows and head.window != last.panes[0].window:
            return [Step(Call(targets.window_of(spot.snapshot, head), "activate"))]
        on = first.call.on if first.call else None
        waits = isinstance(on, Locator) and not getattr(on.steps[0], "by_sight", False) and pane != head
        title = locators.stable_prefix(pane.title)
        if pane.window in last.windows or waits or not title:
            return []
        return [Step(on_app("wait_for_window", title))]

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
        assert isinstance(gesture, ReadySteps)
        return gesture.steps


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
