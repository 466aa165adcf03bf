"""The census's own checks can fail, and its draw is the one that was made."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from seatproxy import Rect
from tests.census import apps, evidence, report, screen
from tests.census.evidence import Verdict


def picture(*words):
    image = Image.new("RGB", (200, 80), "lightgray")
    for row, word in enumerate(words):
        ImageDraw.Draw(image).text((20, 10 + 40 * row), word, "black", ImageFont.truetype("DejaVuSans", 14))
    return image


def test_the_apps_that_are_set_aside_are_those_of_the_draw():
    listed = apps.programs()
    assert len(listed) >= 100
    assert {each.name for each in listed if each.group == "aside"} == apps.draw(listed)


@pytest.mark.parametrize(("top", "verdict"), [(5, Verdict.CONFIRMED), (45, Verdict.SUSPECT)])
def test_a_press_is_suspect_when_the_tree_puts_a_button_where_another_is_drawn(top, verdict):
    (button,) = screen.parse(f'button "Save" [e1] (10,{top} 100x28)')
    before = picture("Save", "Delete")
    assert evidence.of_press(before, picture(), button, button.bounds.center)[0] is verdict


@pytest.mark.parametrize(
    ("words", "verdict"), [(["zebra"], Verdict.CONFIRMED), (["", "zebra"], Verdict.SUSPECT)]
)
def test_a_fill_is_suspect_when_the_text_appears_in_another_field(words, verdict):
    (field,) = screen.parse('textbox value="" focused [e1] (10,5 100x28)')
    assert field.bounds == Rect(10, 5, 100, 28)
    assert evidence.of_text(picture(), picture(*words), field, "zebra")[0] is verdict


def test_a_suspect_counts_against_seatproxy_until_it_has_a_label():
    action = {"subject": "click button 'Save'", "named": True, "verdict": "suspect", "why": "elsewhere"}
    result = {"words": 0, "hidden": [], "audit": {}, "end": None, "actions": [action]}
    assert report.tally("app", result, set())[0]["wrong"] == 1
    assert report.tally("app", result, {("app", action["subject"])})[0]["wrong"] == 0
