"""Gestures as the steps of a test, one after another."""

import copy
from dataclasses import replace
from typing import Self

from . import naming, pointing, secrecy, sighting, steps, targets
from .events import Spot, View
from .gestures import Aimed, Click, Close, Drag, Given, Hover, Keys, Scroll
from .moment import Moment
from .steps import Call, Code, Locator, Step, on_app
from .targets import Target
from .typed import Typist


class Interpreter:
    def __init__(self, eyes: sighting.Eyes) -> None:
        self.steps: list[Step] = []
        self._eyes = eyes
        self._typist = Typist(eyes)
        self._clicked: Target | None = None
        self._last_spot: Spot | None = None

    def holds_a_password(self, target: Target) -> bool:
        return target.field in self._typist.password_fields or secrecy.sounds_secret(target)

    def branch(self) -> Self:
        """For trying a gesture that may yet grow."""
        other = copy.copy(self)
        vars(other).update(steps=self.steps.copy(), _typist=copy.copy(self._typist))
        return other

    def take(self, moment: Moment) -> None:
        gesture = moment.gesture
        made = [step for step in self._steps_of(moment) if step != Step()]
        if isinstance(gesture, Aimed) and made:
            made = [replace(step, menus_open=bool(gesture.spot.view.menus)) for step in made]
            self.await_closing(gesture.spot.view)
            if not isinstance(gesture, Close):
                made[:0] = self._way_to(gesture.spot, made[0])
            self._last_spot = gesture.spot
        for step in made:
            steps.append(self.steps, step)

    def await_closing(self, view: View) -> None:
        """If the last step's window has gone. A dialog may take its time, and its work is done only then."""
        last = self._last_spot
        if last and last.pane.window not in view.windows and set(view.windows) < set(last.view.windows):
            poll = Call(Code("expect"), "poll", (Code("lambda: len(app.windows)"),))
            self.steps.append(Step(Call(poll, "to_equal", (len(view.windows),))))

    def _way_to(self, spot: Spot, first: Step) -> list[Step]:
        """A locator waits for its own widget, but keys and coordinates would go to the window before."""
        if not self._last_spot:
            return []
        last, head = self._last_spot.view, spot.view.panes[0]
        pane = next(each for each in spot.view.panes if each.window == spot.pane.window)
        if head.window in last.windows and head.window != last.panes[0].window:
            return [Step(Call(targets.window_of(spot.view, head), "activate"))]
        on = first.call.on if first.call else None
        waits = isinstance(on, Locator) and not getattr(on.steps[0], "by_sight", False) and pane != head
        title = naming.lasting_start(pane.title)
        return (
            []
            if pane.window in last.windows or waits or not title
            else [Step(on_app("wait_for_window", title))]
        )

    def _steps_of(self, moment: Moment) -> list[Step]:
        gesture, clicked, self._clicked = moment.gesture, self._clicked, None
        match gesture:
            case Click() if _is_outside_a_menu(gesture) and _only_closes_it(moment):
                return [Step(on_app("press_key", "Escape"))]
            case Click() | Hover():
                self._clicked = targets.aim(self._eyes, moment, gesture.spot)
                step = pointing.click(gesture, self._clicked, moment)
                if isinstance(gesture, Click) and _is_outside_a_menu(gesture):
                    step = replace(step, warning="A popup was open, and this click may only have closed it.")
                return [step]
            case Drag():
                start, end = (targets.aim(self._eyes, moment, each) for each in (gesture.spot, gesture.to))
                self._clicked = start if start.field == end.field else None
                return [pointing.drag(gesture, start, end, moment)]
            case Scroll():
                return [pointing.scroll(gesture, moment)]
            case Keys():
                return self._typist.steps(gesture, moment, clicked)
            case Close():
                return [Step(Call(targets.window_of(gesture.spot.view, gesture.spot.pane), "close"))]
        assert isinstance(gesture, Given)
        return gesture.steps


def _is_outside_a_menu(click: Click) -> bool:
    return bool(click.spot.view.menus) and not (click.spot.pane.is_popup or click.opened_menu)


def _only_closes_it(moment: Moment) -> bool:
    """A list of completions may let a click through, and after a choice a menu may merely be slow to go."""
    previous = moment.previous
    if isinstance(previous, Keys) and previous.edits:
        return False
    has_just_opened = isinstance(previous, Hover) or (isinstance(previous, Click) and previous.opened_menu)
    return has_just_opened or bool(moment.fresh and moment.fresh.views[1].menus)
