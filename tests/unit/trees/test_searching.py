"""A search finds what is there, and knows when it has not read everything."""

import functools
import re
from unittest import mock

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.methods import State
from seatproxy.server.widgets.reading.shared_readings import SharedReadings
from tests.unit.trees.player import Player


@pytest.mark.parametrize(
    ("name", "traits", "bounds"),
    [
        ("gtk3-hazards", {"label": "Count"}, (77, 105, 343, 34)),
        ("gtk4-hazards", {"label": "Price"}, (78, 140, 341, 32)),
        ("qt5-x11-controls", {"label": "Note"}, (95, 58, 356, 23)),
        ("gtk3-controls", {"description": "What it is called"}, (83, 67, 377, 34)),
        ("gtk3-form", {"text": "saved"}, (0, 203, 400, 18)),
        ("gtk3-form", {"name": re.compile("^sub", re.IGNORECASE)}, (0, 149, 400, 22)),
        ("quick-list", {"role": "list"}, (10, 10, 240, 187)),
    ],
)
def test_a_widget_is_found_by_each_of_its_traits(name, traits, bounds):
    assert Player(name).locator(**traits).bounds() == bounds


def test_two_matches_are_an_error_unless_one_is_behind_a_modal_dialog():
    with pytest.raises(seatproxy.AmbiguousMatch, match="matches 2 widgets"):
        Player("gtk3-form").locator("button", "Twin").click()
    assert Player("gtk4-rows").locator("button", "Close").bounds() == (289, 168, 26, 26)


def test_no_match_names_the_nearest_and_the_step_that_failed():
    app = Player("gtk3-form")
    with pytest.raises(seatproxy.NoMatch, match=r'The nearest are:\n  button "Save"'):
        app.locator("button", "Safe").click()
    with pytest.raises(seatproxy.NoMatch, match=r"Nothing matched even its locator\(role='dialog'\)"):
        app.locator("dialog").locator("button").click()
    with pytest.raises(seatproxy.NoMatch, match=r"Before nth\(2\) it matched 2"):
        app.locator("button", "Twin").nth(2).click()


def test_a_widget_that_appears_is_waited_for_and_a_wait_ends_at_its_deadline():
    app = Player("gtk3-form")
    label, began = app.node("text", "Unsaved"), app.now
    with pytest.raises(seatproxy.NoMatch):
        app.locator("text", "Saved").hover(timeout=0.5)
    assert 0.5 <= app.now - began < 0.6
    app.meanwhile = lambda: app.answer(label, methods.NAME, "Saved")
    assert app.locator("text", "Saved").text() == "Saved"


def test_a_list_of_5000_is_read_on_until_it_is_counted():
    assert Player("gtk3-hazards").locator("cell").count() == 5000


def test_the_last_of_a_long_list_is_not_the_last_that_was_read_at_first():
    assert Player("qt6-hazards").locator("listitem").last.text() == "row 4999"


@pytest.mark.parametrize(
    ("name", "role", "in_view"),
    [
        ("gtk3-rows", "cell", 9),
        ("gtk4-rows", "listitem", 9),
        ("qt6-rows", "listitem", 14),
        ("quick-list", "listitem", 7),
    ],
)
def test_a_list_that_cannot_be_read_whole_is_counted_only_as_far_as_it_shows(name, role, in_view):
    rows = Player(name).locator(role)
    with pytest.raises(seatproxy.Error, match="that proves nothing"):
        rows.count()
    with pytest.raises(seatproxy.Error, match="It cannot be told which widget"):
        rows.last.text()
    assert rows.first.text().lower() == "row 0"
    assert rows.filter(visible=True).count() == in_view


def test_a_role_that_no_row_can_have_is_counted_beside_such_a_list():
    assert Player("gtk3-rows").locator("button").count() == 12


def test_a_table_may_hold_a_text_in_the_rows_that_were_not_read():
    app = Player("gtk3-rows")
    for table in (
        app.locator("table", text="row 4999"),
        app.locator("table").filter(has_text="row 4999"),
        app.locator("table").filter(has_text="row 4999").filter(visible=True),
    ):
        with pytest.raises(seatproxy.Error, match="that proves nothing"):
            table.count()
    assert app.locator("table").filter(has_text="row 4").count() == 1


def test_a_cell_is_found_by_its_place_without_reading_the_rest():
    assert Player("gtk3-rows").locator("table").cell(80, 0).text() == "row 80"
    assert Player("calc-sheet").locator("table").cell(1, 1).text() == "3"
    with pytest.raises(seatproxy.NoMatch, match="has 100,000 rows and 1 columns"):
        Player("gtk3-rows").locator("table").cell(0, 1).text()


def test_a_cell_that_the_app_drops_before_it_tells_its_formula_is_read_again():
    app = Player("calc-sheet")
    cell = next(node for node in app.node("table").children if node.value == "3")
    states = app.ask(cell.address, methods.STATE)

    def drop():
        app.answer(cell, methods.STATE, functools.partial(next, iter([None]), states))
        app.answer(cell, methods.ATTRIBUTES, {"Formula": "1+2"})

    app.answer(cell, methods.ATTRIBUTES, drop)
    ((read,),) = app.locator("table").cells("B2")
    assert (read, read.formula) == ("3", "=1+2")


def test_a_cell_that_cannot_be_asked_for_is_not_absent_but_one_past_the_last_row_is():
    with pytest.raises(seatproxy.Error, match="that proves nothing"):
        Player("gtk4-rows").locator("list").cell(500, 0).count()
    assert Player("gtk3-rows").locator("table").cell(100_000, 0).count() == 0


def test_calls_that_wait_for_a_label_do_not_write_it_into_a_reading_that_others_share():
    app = Player("gtk3-hazards")
    with mock.patch.object(SharedReadings, "take", autospec=True, side_effect=SharedReadings.take) as take:
        expect(app.locator(label="Count")).to_be_visible()
        assert not take.called
        expect(app.locator("slider")).to_be_visible()
        assert take.called


# Absence


@pytest.mark.parametrize(
    "name", ["gtk3-form", "gtk4-form", "qt6-form", "chromium-form", "mousepad-dialog", "calc-dialog"]
)
def test_an_ordinary_window_shows_at_once_and_without_ocr_that_something_is_absent(name):
    app = Player(name)
    began = app.now
    expect(app.locator("button", "Nothing like it")).to_be_hidden()
    assert app.now - began < 0.01


def test_a_widget_that_has_gone_is_hidden():
    app = Player("gtk3-popup")
    with pytest.raises(seatproxy.Timeout, match="was still there"):
        app.locator("button", "Far").wait_for("hidden")
    app.set_state(app.node("button", "Far"), State.VISIBLE, False)
    app.locator("button", "Far").wait_for("hidden")


@pytest.mark.parametrize(
    ("name", "words"), [("drawn-window", "Submit"), ("wx-window", "Apple"), ("quick-list", "Plain words")]
)
def test_words_that_no_widget_has_are_absent_only_if_ocr_does_not_see_them(name, words):
    app = Player(name)
    assert "... the app does not describe what is drawn at" in app.tree()
    absent = expect(app.locator(text=words).filter(visible=True))
    with pytest.raises(seatproxy.ExpectationFailed, match=r"cannot be read by sight\. .* the ocr extra"):
        absent.to_be_hidden()
    app.install_ocr(words)
    with pytest.raises(seatproxy.ExpectationFailed, match="those words are there"):
        absent.to_be_hidden()
    app.install_ocr("Other words")
    absent.to_be_hidden()


@pytest.mark.parametrize(("name", "role"), [("drawn-window", "button"), ("wx-window", "cell")])
def test_no_role_is_counted_that_undescribed_content_could_have(name, role):
    with pytest.raises(seatproxy.Error, match="proves nothing: the app does not describe what this shows"):
        Player(name).locator(role).count()


def test_what_ocr_may_have_misread_is_neither_counted_nor_absent():
    app = Player("gtk3-form")
    app.install_ocr(doubted=["Save"])
    seen = app.locator(ocr="Save")
    for claim in (seen.count, expect(seen).to_be_hidden, lambda: expect(seen).to_have_count(0)):
        with pytest.raises(seatproxy.Error, match="it may be what was read as"):
            claim()
    assert app.locator(ocr="Other").count() == 0


def test_text_in_a_window_that_is_not_the_active_one_is_not_absent():
    with pytest.raises(seatproxy.ExpectationFailed, match='a match in the window "second"'):
        expect(Player("qt6-hazards").locator("text", "Elsewhere")).to_be_hidden()


@pytest.mark.parametrize(
    "question", [methods.STATE, methods.ROLE, methods.NAME], ids=lambda each: each.member
)
def test_a_widget_that_answers_with_an_error_is_not_absent(question):
    app = Player("gtk3-form")
    app.answer(app.node("button", "Far"), question, None)  # which is out of view, so no pixel tells of it
    with pytest.raises(seatproxy.Error, match=r"proves nothing: .* with an error"):
        app.locator("button", "Far").count()


@pytest.mark.parametrize(
    ("question", "answer"), [(methods.CHILDREN, None), (methods.CHILDREN, []), (methods.CHILD_COUNT, None)]
)
def test_children_that_are_not_listed_are_not_absent(question, answer):
    app = Player("gtk3-form")
    app.answer(app.node("tablist"), question, answer)
    assert "... the app answered a question about this" in app.tree()
    with pytest.raises(seatproxy.ExpectationFailed, match=r"could not be told: .* with an error"):
        expect(app.locator("button", "On Front")).to_be_hidden()


@pytest.mark.parametrize("question", [methods.text_up_to(13), methods.LENGTH, methods.INTERFACES])
def test_a_text_that_comes_as_an_error_is_not_absent(question):
    app = Player("qt6-hazards")
    app.answer(app.node("textbox", "Notes"), question, None)
    with pytest.raises(seatproxy.Error, match=r'proves nothing: textbox "Notes": .* with an error'):
        app.locator("textbox", text="three").count()


def test_a_table_with_a_cell_that_comes_as_an_error_is_not_counted():
    app = Player("gtk3-hazards")
    app.answer(app.node("table"), methods.cell_at(4000, 0), None)
    with pytest.raises(seatproxy.Error, match=r"4,999 of the widgets .* with an error"):
        app.locator("cell").count()


def test_a_widget_whose_place_comes_as_an_error_is_kept_from_absence_by_its_pixels():
    app = Player("gtk3-form")
    app.answer(app.node("button", "Unlock"), methods.extents(methods.WINDOW), None)
    with pytest.raises(seatproxy.Error, match="proves nothing: the app does not describe what this shows"):
        app.locator("button", "Unlock").count()


def test_neither_a_locator_nor_an_expectation_is_true_or_false():
    save = Player("gtk3-form").locator("button", "Save")
    for undecided in (save, expect(save), expect.poll(save.count)):
        with pytest.raises(seatproxy.UsageError, match="is neither true nor false"):
            bool(undecided)
