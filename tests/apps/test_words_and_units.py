from pathlib import Path

import pytest

import seatproxy


@pytest.fixture(scope="module")
def app():
    form = Path(__file__).parent / "forms/wide_qt.py"
    with seatproxy.launch(["/usr/bin/python3", "-B", form], home="temporary") as running:
        yield running


def test_a_text_is_clicked_on_its_words_and_not_in_the_blank_beside_them(app):
    app.locator(text="More").click()
    app.wait_for_window("followed")


def test_a_number_with_the_fields_own_unit_is_the_same_with_more_digits(app):
    outcome = app.locator(label="Width").fill("1 cm")
    assert outcome.verified and outcome.value == "1.00 cm"
