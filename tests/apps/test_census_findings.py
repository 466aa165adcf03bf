"""What the census found in other people's apps, each in a small app of our own."""

import re
from pathlib import Path

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.protocol.recording import StartRecording, StopRecording
from tests.apps.test_recorded_walks import Walker

FORMS = Path(__file__).parent / "forms"
pytestmark = pytest.mark.xdist_group("census-findings")


@pytest.fixture(scope="module")
def dialog():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "untold_qt.py"], home="temporary") as app:
        app.locator("combobox").wait_for()
        yield app


def test_a_failed_choice_closes_the_list_and_leaves_its_dialog_open(dialog):
    box = dialog.locator("combobox")
    with pytest.raises(seatproxy.NoMatch):
        box.select_option("Plum", timeout=1)
    assert "listitem" not in dialog.tree()
    assert box.select_option("Pear").verified


@pytest.fixture(scope="module")
def swing():
    with seatproxy.launch(["java", FORMS / "Frames.java"], home="temporary", timeout=60) as app:
        app.locator("group", "Upper").wait_for()
        yield app


def test_an_item_is_chosen_from_a_menu_that_is_already_open_inside_a_swing_window(swing):
    swing.menu("File")
    swing.menu("Rename", timeout=5)
    swing.wait_for_window("Renamed")


@pytest.fixture(scope="module")
def keyless():
    with seatproxy.launch(["java", FORMS / "NoKeys.java"], home="temporary", timeout=60) as app:
        yield app


def test_a_menu_and_a_list_that_ignore_escape_are_closed_by_a_click(keyless):
    assert keyless.menu_items("File") == ["Rename"]
    assert keyless.locator("combobox").options() == ["Pear", "Plum"]
    assert "item" not in keyless.tree()


def test_an_item_of_a_menu_inside_its_window_is_recorded_and_not_the_button_under_it(keyless):
    walker = Walker(keyless, False, 0)
    walker.call(StartRecording())
    walker.click(keyless.locator("menu", "File"))
    walker.click(keyless.locator("menuitem", "Rename"), across=20)
    keyless.wait_for_window("Renamed")
    source = walker.call(StopRecording()).source
    assert 'app.menu("File", "Rename")' in source and "click" not in source, source


def test_a_field_is_filled_in_the_upper_internal_frame_and_not_in_the_lower(swing):
    swing.locator("combobox").press("Shift_L")  # so that neither has the focus
    with pytest.raises(seatproxy.Timeout, match="covered"):
        swing.locator("group", "Lower").locator("textbox").fill("under", timeout=1)
    assert swing.locator("group", "Upper").locator("textbox").fill("over", timeout=5).verified


def test_no_option_is_taken_from_a_list_that_was_on_show_before(swing):
    with pytest.raises(seatproxy.NoMatch):
        swing.locator("combobox").select_option("sports", timeout=1)
    assert not re.search('treeitem "sports".* selected', swing.tree())


@pytest.mark.parametrize("words", ["search term", "words are found", "Copying"])
def test_words_that_a_widget_draws_and_does_not_tell_do_not_pass_for_hidden(dialog, words):
    with pytest.raises(seatproxy.ExpectationFailed, match="those words are"):
        expect(dialog.locator(text=words)).to_be_hidden(timeout=0.1)


def test_words_that_are_told_or_not_drawn_are_still_counted(dialog):
    assert dialog.locator(text="Unlimited").count() == 1
    assert dialog.locator("button", text="search term").count() == 0
    expect(dialog.locator(text="Deleting")).to_be_hidden()


def test_a_page_of_an_apps_own_class_is_hidden_once_another_is_shown():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "pages_adw.py"], home="temporary") as app:
        app.locator("button", "Start").wait_for()
        app.locator("tab", "Add").click()
        app.locator("button", "Add").wait_for()
        expect(app.locator("button", "Start")).to_be_hidden(timeout=3)


def test_the_cells_of_a_table_on_a_page_that_is_put_away_are_hidden(dialog):
    dialog.locator("cell", "Shortcut").wait_for()
    dialog.locator("tab", "Looks").click()
    assert dialog.locator("checkbox", "Decorate").check(timeout=3).verified
    assert "Shortcut" not in dialog.tree()


def test_no_option_is_clicked_through_the_scroll_arrow_of_a_short_menu():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "low_list_gtk.py"], home="temporary") as app:
        for option in ("CR", "LF", "CR+LF"):
            assert app.locator("combobox").select_option(option, timeout=10).verified


@pytest.fixture(scope="module")
def stubborn():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "stubborn_qt.py"], home="temporary") as app:
        yield app


@pytest.mark.parametrize(
    ("label", "why"), [("Title", "lost the focus"), ("Note", "kept its old"), ("Essay", "kept its old")]
)
def test_a_fill_raises_where_the_app_takes_the_keys_that_select_all(stubborn, label, why):
    with pytest.raises(seatproxy.NotDelivered, match=why):
        stubborn.locator(label=label).fill("Edited", delivery="seat")


def test_a_label_that_is_paired_with_nothing_does_not_prove_a_field_absent(stubborn):
    stubborn.locator("slider").wait_for()
    with pytest.raises(seatproxy.Error, match="not clear what the text"):
        stubborn.locator("slider", label="Slide").count()


def test_the_options_of_a_box_are_not_given_in_part_while_its_groups_are_collapsed(stubborn):
    with pytest.raises(seatproxy.Error, match="collapsed"):
        stubborn.locator("combobox").options()


@pytest.mark.parametrize("version", "34")
def test_a_filled_text_view_counts_as_edited_by_the_user(version):
    with seatproxy.launch(
        ["/usr/bin/python3", "-B", FORMS / "edits_gtk.py", version], home="temporary"
    ) as app:
        assert app.locator("textbox").fill("one\n  ").verified
        app.wait_for_window(repr("one\n  "))


def test_a_page_with_no_width_is_read_and_the_page_before_it_is_not():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "edits_gtk.py", "4"], home="temporary") as app:
        app.locator("button", "Next").click()
        expect(app.locator("button", "Press")).to_be_visible()
        expect(app.locator("textbox")).to_be_hidden()
