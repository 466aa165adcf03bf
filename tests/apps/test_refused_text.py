"""A fill raises if the app throws all of the text away."""

from pathlib import Path

import pytest

import seatproxy

FORM = Path(__file__).parent / "forms/digits_gtk.py"


@pytest.fixture
def app():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORM], home="temporary") as app:
        yield app


@pytest.mark.parametrize("delivery", ["auto", "seat"])
def test_a_field_that_is_left_blank_gets_its_text_back(app, delivery):
    field = app.locator("textbox")
    with pytest.raises(seatproxy.NotDelivered, match="made '' of it, and is as it was"):
        field.fill("many", delivery=delivery)
    assert field.text() == "42"
    assert field.fill("7 kg", delivery=delivery).value == "7"
    assert field.fill("", delivery=delivery).verified


def test_a_cell_that_is_left_blank_says_what_it_showed(app):
    with pytest.raises(seatproxy.NotDelivered, match="no longer shows '17'"):
        app.locator("cell", "17").fill("many")


def test_a_field_found_by_sight_that_is_left_blank_raises(tmp_path):
    (tmp_path / "form.tcl").write_text("""
        option add *font {{DejaVu Sans} -14}
        set count 1234
        proc keep_digits args {regsub -all {\\D} $::count {} ::count}
        trace add variable count write keep_digits
        grid [label .label -text Count:] [entry .entry -textvariable count] -padx 8 -pady 20
    """)
    with seatproxy.launch(["wish", tmp_path / "form.tcl"]) as app:
        with pytest.raises(seatproxy.NotDelivered, match="did not take the text"):
            app.locator(ocr="Count").fill("many")
        assert app.locator(ocr="Count").fill("5678").verified
