"""Forms that read from right to left, have their labels in unusual places, or have unusual fields.

The apps are in tests/toolkits/widgets/forms. They log what they were told.
"""

import re
import time
import unicodedata
from pathlib import Path

import pytest

import seatproxy
from seatproxy import expect
from tests.support.driven import Driven
from tests.toolkits.widgets.form import Form, launched

pytestmark = pytest.mark.xdist_group("layouts")


@pytest.fixture(scope="module")
def qt(tmp_path_factory):
    with launched("qt6", tmp_path_factory.mktemp("layouts"), "layouts", timeout=15) as driven:
        yield driven


def page(qt, title):
    qt.app.locator("tab", title).click()
    qt.probe.clear()
    return qt.app.locator


def told(driven):
    """The last value of each widget that has logged any."""
    return {event["name"]: event["value"] for event in driven.probe.events("set")}


def test_a_mirrored_form_is_filled_by_its_labels(qt):
    locator = page(qt, "Mirrored")
    assert locator(label="עיר").fill("Haifa").verified
    assert locator(label="גודל").select_option("M").verified
    locator(label="כמות").click()
    assert told(qt) == {"city": "Haifa", "size": "M"}
    assert locator(label="עוצמה").set_value(20).verified
    assert locator("checkbox", "Bold").check().verified and locator("listitem", "Tea").check().verified
    assert told(qt) == {"city": "Haifa", "size": "M", "volume": 20, "Bold": True, "Tea": True}


def test_a_mirrored_gtk_form_is_filled_by_its_labels(tmp_path):
    with launched("gtk3", tmp_path, "mirrored") as driven:
        locator = driven.app.locator
        assert locator(label="City").fill("Haifa").verified
        assert locator("combobox", label="Size").select_option("M").verified
        assert locator(label="Count").fill("7").verified
        locator(label="Count").click()
        assert locator("button", "More").expand().verified
        assert told(driven) == {"city": "Haifa", "size": "M", "count": 7}


def test_a_mirrored_tables_columns_count_from_the_right(qt):
    locator = page(qt, "Mirrored")
    narrow, wide = locator("table", "Narrow"), locator("table", "Wide")
    assert [narrow.cell(1, column).text() for column in (0, 2, "Col 1")] == ["1:0", "1:2", "1:1"]
    header, cell = narrow.locator("columnheader", "Col 0").bounds(), narrow.cell(0, 0).bounds()
    assert header.x == pytest.approx(cell.x, abs=1)
    narrow.cell(1, 0).click()
    wide.cell(40, 20).click()
    assert told(qt) == {"Narrow": "1:0", "Wide": "40:20"}


def test_a_hidden_column_is_not_counted_when_the_first_row_is_hidden_too(qt):
    table = page(qt, "Tables")("table", "Gapped")
    assert [table.cell(1, column).text() for column in (0, 1, 2, "Col 3")] == ["1:0", "1:2", "1:3", "1:3"]


def test_a_cell_that_holds_a_widget_does_not_read_as_empty(qt):
    table = page(qt, "Tables")("table", "Holding")
    assert table.cell(1, 1).text() == ""
    for row in (0, 19):
        with pytest.raises(seatproxy.Error, match="does not describe what this shows"):
            table.cell(row, 1).text()


def test_labels_may_follow_their_fields(qt):
    locator = page(qt, "After")
    for label in "XYZ":
        assert locator(label=label).fill(label).verified
    assert told(qt) == {"x": "X", "y": "Y", "z": "Z"}


def test_a_field_in_a_grid_needs_the_heads_of_both_its_row_and_its_column(qt):
    locator = page(qt, "Grid")
    for head in ("Height", "Most"):
        with pytest.raises(seatproxy.AmbiguousMatch):
            locator(label=head).fill("lost")
    assert locator(label="Height Most").fill("9").verified
    assert told(qt) == {"most height": "9"}


def test_a_grid_may_have_signs_between_its_fields_and_labels_that_the_app_relates(qt):
    locator = page(qt, "Sizes")
    assert locator(label="New Width").fill("4").verified and locator(label="New Height").fill("3").verified
    assert locator(label="Old").fill("8").verified
    assert told(qt) == {"new width": "4", "new height": "3", "old width": "8"}


def test_a_button_at_the_far_end_of_a_labels_row_does_not_part_it_from_the_field_below(qt):
    assert page(qt, "Notes")(label="Note").fill("hello").verified
    assert told(qt) == {"note": "hello"}


def test_a_combo_box_labels_the_field_after_it_by_its_choice(qt):
    locator = page(qt, "Chosen")
    assert locator(label="Home").fill("555").verified
    assert told(qt) == {"phone": "555"}


def test_by_sight_a_label_fills_its_own_field_or_none(qt):
    locator = page(qt, "Grid")
    for head in ("Height", "Most"):
        with pytest.raises(seatproxy.AmbiguousMatch, match="label of 2 fields"):
            locator(ocr=head).fill("lost")
    assert told(qt) == {}
    with pytest.raises(seatproxy.NotDelivered, match="a list that drops down"):
        page(qt, "Chosen")(ocr="Home").fill("Work")
    assert told(qt) == {}
    page(qt, "After")(ocr="Depth").fill("deep")
    assert told(qt) == {"depth": "deep"}


@pytest.mark.parametrize(
    ("label", "text", "shown"),
    [
        ("Day", "2026-01-31", "2026-01-31"),
        ("Due", "31/03/2026", "31/3/2026"),
        ("Start", *["05 Mar 2026 17:45"] * 2),
    ],
)
def test_a_date_is_filled_whole(qt, label, text, shown):
    assert page(qt, "Values")(label=label).fill(text).verified
    assert [event["value"] for event in qt.probe.events("set")] == [shown]


def test_a_date_that_does_not_exist_is_refused(qt):
    before = (day := page(qt, "Values")(label="Day")).text()
    with pytest.raises(seatproxy.NotDelivered):
        day.fill("2026-02-31", timeout=1)
    assert day.text() == before


def test_an_item_of_a_qt_list_is_checked(qt):
    locator = page(qt, "Values")
    assert locator("listitem", "Tea").check().verified and told(qt) == {"Tea": True}
    assert locator("listitem", "Tea").uncheck().verified and told(qt) == {"Tea": False}
    assert not locator("listitem", "Plain").uncheck().verified
    with pytest.raises(seatproxy.NotDelivered, match="did not become checked"):
        locator("listitem", "Plain").check(timeout=1)


def test_a_completion_is_chosen_and_a_missing_one_leaves_the_entry_as_it_was(qt):
    fruit = page(qt, "Values")(label="Fruit")
    assert fruit.select_option("Apple").verified and told(qt)["fruit completed"] == "Apple"
    with pytest.raises(seatproxy.NoMatch):
        fruit.select_option("Apr", timeout=2)
    assert fruit.text() == "Apple"


def test_wx_has_its_items_checked_and_its_completions_chosen(tmp_path):
    command = ["/usr/bin/python3", "-B", Path(__file__).parent / "forms/ticks_wx.py"]
    with Form("gtk3", tmp_path) as form, seatproxy.launch(command, env=form.env) as app:
        driven = Driven(app, form)
        tea = app.locator("cell", "Tea")
        assert tea.check().verified and told(driven) == {"ticks": ["Tea"]}
        expect(tea).to_be_checked()
        assert tea.uncheck().verified and told(driven) == {"ticks": []}
        assert tea.uncheck().verified
        assert app.locator("textbox").select_option("Apple").verified
        with pytest.raises(seatproxy.NoMatch):
            app.locator("textbox").select_option("Apr", timeout=2)
        assert "Apple pie" not in app.tree()
        time.sleep(0.5)  # GTK opens the list 0.1 s after the last key, so it may still come
        assert app.locator("textbox").text() == "Apple" and "Apple pie" not in app.tree()


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accents_match_however_they_are_composed(qt, form):
    locator, (cafe, the) = page(qt, "Values"), unicodedata.normalize(form, "Café Thé").split()
    locator("button", f"{cafe} noir").click()
    expect(locator(text=re.compile(f"{cafe} n"))).to_have_text(f"{cafe} noir")
    for option in (the, cafe):
        assert locator(label=cafe).select_option(option).verified
        expect(locator("combobox")).to_have_text(option)
    assert told(qt) == {"noir": None, "drink": unicodedata.normalize("NFD", cafe)}
