import re
from types import SimpleNamespace

import numpy as np
import pytest

from seatproxy.server.codegen import pixels, script, secrecy
from seatproxy.server.codegen.steps import Secret, Step, on_app
from seatproxy.server.widgets.atspi.methods import State
from tests.unit.recorder.sitting import GTK4, OPENING, Sitting, drawn, field, tree, widget


def no_tree(sitting):
    sitting.readings.clear()
    sitting.type("hunter2")


def a_late_tree(sitting):
    sitting.click(0)
    sitting.type("hunter2b", "[Tab]", "hunter2", "[Enter]")


def a_gtk4_field_that_is_gone_before_it_is_read_again(sitting):
    sitting.shows(field("Key", 0, focused=True, toolkit=GTK4))
    sitting.type("hunter2", "[Enter]")


def a_page_that_draws_its_own_bullets(sitting):
    sitting.shows(field("Key", 0, focused=True, toolkit=GTK4))
    sitting.type("hunter2")
    sitting.shows(field("Key", 0, "*******", focused=True, toolkit=GTK4))


def a_terminal(sitting):
    sitting.shows(widget("terminal", value="$ ", states=[State.FOCUSED]))
    sitting.type("hunter2")
    sitting.shows(widget("terminal", value="$ Password:", states=[State.FOCUSED]))


def the_focus_moving_on_by_itself(sitting):
    sitting.shows(field("User", 0), field("Key", 1, None, focused=True, is_password=True))
    sitting.type("hunter2")
    sitting.shows(field("User", 0, focused=True), field("Key", 1, None, is_password=True))


def a_field_that_is_revealed_and_then_edited(sitting):
    sitting.click(1)
    sitting.type("hunter2x", "[F2]")
    sitting.shows(field("Key", 1, "hunter2x", focused=True))
    sitting.type("[Backspace]")
    sitting.shows(field("Key", 1, "hunter2", focused=True))


def a_plain_field_that_is_called_so(sitting):
    sitting.shows(field("API token", 0, focused=True))
    sitting.type("hunter2")
    sitting.shows(field("API token", 0, "hunter2", focused=True))


def the_apps_hint_to_an_input_method(sitting):
    sitting.click(0)
    sitting.type("hunter2", is_secret=True)
    sitting.shows(field("User", 0, "hunter2", focused=True))


def an_app_that_repeats_it(sitting):
    sitting.click(1)
    sitting.type("hunter2", "[Enter]")
    sitting.shows(widget("button", "Forget hunter2"))
    sitting.click(0)


@pytest.mark.parametrize(
    "case",
    [
        no_tree,
        a_late_tree,
        a_gtk4_field_that_is_gone_before_it_is_read_again,
        a_page_that_draws_its_own_bullets,
        a_terminal,
        the_focus_moving_on_by_itself,
        a_field_that_is_revealed_and_then_edited,
        a_plain_field_that_is_called_so,
        the_apps_hint_to_an_input_method,
        an_app_that_repeats_it,
    ],
)
def test_a_password_is_read_from_the_environment_in_spite_of(case):
    sitting = Sitting(field("User", 0), field("Key", 1, None, is_password=True))
    case(sitting)
    assert "hunter" not in (source := sitting.source())
    assert re.search(r'Set (\w+) to run.*\n.*os.environ\["\1"\], secret=True', source), source


def test_a_password_that_is_a_word_of_the_apps_does_not_show_by_its_absence():
    steps = [Step(on_app("type_text", Secret("Save", True, was_on_show=True))), Step(on_app("menu", "Save"))]
    assert 'app.menu("Save")' in script.test_file(OPENING, steps)


def test_the_same_secret_has_one_variable_whatever_is_known_of_its_field():
    typed = [Secret("hunter2", True), Secret("other", False), Secret("hunter2", False)]
    source = script.test_file(OPENING, [Step(on_app("type_text", each)) for each in typed])
    assert re.findall(r'environ\["(\w+)', source) == ["PASSWORD", "HIDDEN_TEXT", "PASSWORD"]


class Misreading:
    def __init__(self, *readings):
        self._readings = iter(readings)

    def guess_rows(self, _):
        return [next(self._readings)]


@pytest.mark.parametrize(
    ("text", "before", "after", "shows"),
    [
        ("1000", "Price", "Price 1000", True),
        ("Oslo", "City Paris", "City Osla", True),
        ("pwd", "$ ", "$ pud", True),
        ("Zoë Müller", "", "Zoe Muller", True),
        ("Oslo", "City Oslo", "City Oslo", False),
        # As OCR has read real bullets and asterisks.
        ("0000", "Key", "Key oooo", False),
        ("bee", "Key", "Key eee", False),
        ("pod", "Key", "Key POO", False),
        ("383738", "Key", "Key 38 38 38", False),
    ],
)
def test_text_is_seen_through_a_misreading_and_a_mask_is_not_taken_for_it(text, before, after, shows):
    blank = drawn(tree()).picture
    assert secrecy.newly_shows(Misreading(before, after), text, blank, blank) == shows


@pytest.mark.parametrize("between", [(), ("1", "[Tab]", "Oslo", "[Tab]")])
def test_a_name_that_the_app_draws_late_is_not_taken_for_a_password_that_is_like_it(between):
    sitting = Sitting(seen=False)
    sitting.type("hunter@x.org", "[Tab]", *between, "hunter2")
    for gesture in sitting.gestures.pending:
        gesture.spot = gesture.spot._replace(is_ahead=True)
    sitting.shows(widget("text", "hunter@x.org"), seen=False)
    sitting.type("[Enter]")
    ocr = SimpleNamespace(guess_rows=lambda picture: ["hunter@x.org"] * (picture == sitting.snapshot.picture))
    assert "hunter2" not in sitting.source(ocr)


def test_a_short_mask_is_not_taken_for_letters():
    def typed(text):
        return drawn(tree(widget("text", text))).picture

    dots = np.frombuffer(typed("").rgb, np.uint8).reshape(200, 300, 3).copy()
    dots[10:19, 10:19] = dots[10:19, 21:30] = 0
    assert pixels.gained_tall_letters(typed(""), typed("bd"), 2)
    assert not pixels.gained_tall_letters(typed(""), typed("**"), 2)
    assert not pixels.gained_tall_letters(typed(""), typed("")._replace(rgb=dots.tobytes()), 2)
