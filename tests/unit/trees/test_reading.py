"""Tidying the tree, and the text of widgets, on recorded apps."""

import re

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.server.widgets.atspi import methods
from tests.unit.trees.player import Player

FORMS = ("gtk3-form", "gtk4-form", "qt6-form", "chromium-form", "firefox-form")


def without_refs(tree):
    return re.sub(r" \[e\d+\]", "", tree)


@pytest.mark.parametrize("name", FORMS)
def test_one_form_reads_alike_in_every_toolkit(name):
    expect(Player(name).locator("window")).to_match_tree("""
        window
          textbox "Name"
          textbox "Password"
          textbox "Code"
          checkbox "Subscribe"
          button "Save"
          text "Unsaved"
          button "Twin"
          button "Twin"
          tablist
            tab "Front"
            tab "Back"
          button "Unlock"
          button "Locked" disabled
          button "Far"
    """)
    assert "On Back" not in Player(name).tree()


def test_what_only_lays_out_or_repeats_a_name_is_left_out():
    assert without_refs(Player("gtk4-hazards").tree()).split("\n") == [
        'window "hazards" (0,0 420x207)',
        '  text "User" (0,37 69x34)',
        "  textbox focused (86,38 325x32)",
        '  text "Password" (0,71 69x34)',
        "  textbox (86,72 325x32)",
        '  text "Count" (0,105 69x34)',
        '  spinbutton value="0" (78,106 341x32)',
        '  text "Price" (0,139 69x34)',
        '  spinbutton value="0.00" (78,140 341x32)',
        '  text "Volume" (0,173 69x34)',
        '  slider value="0" (89,185 319x10)',
        '  text "hazards" (178,9 65x18)',
        '  button "Close" (389,5 26x26)',
    ]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("gtk3-form", 'button "Far" offscreen'),
        ("gtk3-popup", 'menuitem "Alpha" (0,536 103x26)'),
        ("gtk3-rows", 'cell "row 8" (82,391 236x7)'),
        ("gtk4-rows", "... cut: more rows are out of view. Scroll to reach them"),
        ("qt6-rows", "... cut: only children 1 to 100 of 100,000 were read. Scroll to reach the others"),
        ("qt6-hazards", '... window "second" (id 2) is not in the frame until activated'),
        ("qt5-x11-controls", 'columnheader "Col 3" (365,321 86x19)'),
        ("quick-list", 'listitem "Row 7" offscreen'),
        ("quick-dialog", 'dialog "Sure?" focused (20,280 92x76)'),
        ("firefox-popup", 'menuitem "Alpha" (15,595 190x23)'),
        ("swing-menu", 'menuitem "Beta" (181,224 81x21)'),
        ("calc-sheet", 'cell "A2" value="Tea" (45,221 82x17)'),
        ("writer-text", 'text "Line 19" offscreen'),
        ("gtk2-window", 'cell "Assistant" (36,55 166x23)'),
        ("mousepad-dialog", 'checkbox "Wrap around" checked (313,223 122x34)'),
        ("calculator-window", 'button description="Clear Display [Escape]" (16,243 56x40)'),
        ("speedcrunch-window", "textbox readonly (0,20 640x440)"),
        ("wx-window", "canvas focused (0,62 300x125)"),
    ],
)
def test_the_tree_has_each_widget_where_the_frame_shows_it(name, line):
    assert line in [each.strip() for each in without_refs(Player(name).tree()).split("\n")]


def test_the_tree_is_never_stale():
    app = Player("gtk3-form")
    assert 'text "Unsaved"' in app.tree()
    app.answer(app.node("text", "Unsaved"), methods.NAME, "Saved")
    assert 'text "Saved"' in app.tree()


@pytest.mark.parametrize(
    ("name", "role", "called", "text"),
    [
        ("qt6-hazards", "textbox", "Notes", "one\ntwo\nthree"),
        ("gtk3-hazards", "combobox", "Place", "Documents"),
        ("gtk4-controls", "combobox", None, "Letter"),
        ("qt5-x11-controls", "combobox", None, "Letter"),
        ("quick-list", "combobox", "Size", "Small"),
        ("swing-menu", "combobox", None, "item 0"),
        ("chromium-form", "combobox", "Menu", "None"),
        ("chromium-hazards", "status", "Result", "first\nsecond"),
        ("calc-sheet", "cell", "A1", "Item"),
    ],
)
def test_text_is_what_a_widget_shows_and_not_its_name(name, role, called, text):
    assert Player(name).locator(role, called).text() == text


def test_a_combo_box_that_takes_text_reads_as_its_entry():
    app = Player("mousepad-dialog")
    app.set_text(app.node("combobox", "Search for:").children[0], "needle")
    assert app.locator("combobox", "Search for:").text() == "needle"


def test_a_combo_box_with_nothing_chosen_does_not_read_as_its_label():
    app = Player("qt5-x11-controls")
    app.answer(app.node("combobox"), methods.NAME, "Paper:")  # as Qt then answers
    with pytest.raises(seatproxy.Error, match="it seems to have no choice"):
        app.locator("combobox").text()


def test_a_long_text_is_read_to_its_end():
    assert Player("chromium-hazards").locator(name="Essay").text() == "word " * 4000 + "end"


def test_a_documents_text_is_all_its_lines_without_its_title():
    page = Player("chromium-hazards").locator("document").text()
    assert page.startswith("Fruit\nApple\nPear\nPlum\nJump\n") and page.endswith("row 298\nrow 299")
    assert Player("writer-text").locator("document").text().startswith("Minutes\nZoë came.\nLine 0\nLine 1\n")


@pytest.mark.parametrize("name", ["calc-sheet", "gtk3-rows"])
def test_a_table_that_cannot_be_read_whole_has_no_text(name):
    with pytest.raises(seatproxy.Error, match=r"is not known: table .* only those in view were read"):
        Player(name).locator("table").text()


def test_a_window_that_shows_undescribed_words_has_no_text():
    with pytest.raises(seatproxy.Error, match="is not known: the app does not describe what this shows"):
        Player("drawn-window").locator("window").text()


def test_a_password_is_never_read():
    with pytest.raises(seatproxy.Refused, match="is a password field"):
        Player("qt6-hazards").locator("textbox", "Password").text()


@pytest.mark.parametrize("good_answers", [0, 1])
def test_a_field_whose_text_comes_as_an_error_is_not_empty(good_answers):
    app = Player("qt6-hazards")
    answers = iter(["one\ntwo\nthree"] * good_answers)
    app.answer(app.node("textbox", "Notes"), methods.text_up_to(13), lambda: next(answers, None))
    with pytest.raises(seatproxy.Error, match="is not known"):
        app.locator("textbox", "Notes").text()
