"""Each action has the effect that a person's would have, as the app itself reports it.

The apps log `set` with a `name` and a `value`, from the signals that only a person's action is sure to
cause. No label is related to its field. Note and Width take in their text as they lose the focus. Stuck
unticks itself, and Under is covered by Busy. In Sheet each cell says "row:column", and the first column is
read-only. In Qt, Note and the cells offer to complete what is typed, and Title's tooltip is rich text.
"""

import contextlib
import re

import pytest

import seatproxy
from seatproxy import Outcome, expect
from tests.toolkits.widgets.form import launched

BRIEFLY = 0.05
NATIVE = ("gtk3", "gtk4", "qt6", "qt5-x11")
WITH_A_TABLE = ("gtk3", "qt6", "qt5-x11")


def on(*toolkits):
    marked = [pytest.param(name, marks=pytest.mark.xdist_group(f"controls-{name}")) for name in toolkits]
    return pytest.mark.parametrize("toolkit", marked)


everywhere = on(*NATIVE, "chromium")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        apps = {}

        def get(toolkit):
            if toolkit not in apps:
                folder = tmp_path_factory.mktemp("controls")
                apps[toolkit] = stack.enter_context(launched(toolkit, folder, "controls", timeout=20))
            return apps[toolkit]

        yield get


@pytest.fixture
def app(running, toolkit):
    return running(toolkit).app


@pytest.fixture
def told(running, toolkit):
    """Waits until the app reports that."""
    probe = running(toolkit).probe
    probe.clear()
    return lambda name, value=None: probe.wait_for("set", name=name, value=value)


@everywhere
def test_a_field_is_found_by_the_label_beside_it_and_takes_text_and_keys(app, told):
    title = app.locator(label="Title")
    assert title.fill("Zoë").verified
    told("Title", "Zoë")
    assert app.locator(description="What it is called").text() == "Zoë"
    app.locator(label="Note:").click()
    title.press("Enter")
    told("submitted")


@on("gtk3", "chromium")
def test_a_widget_is_found_by_its_id(app):
    assert app.locator(id="title").bounds() == app.locator("textbox", label="Title").bounds()


@everywhere
def test_a_click_on_a_button_commits_the_field_that_had_the_focus(app, told):
    app.locator(label="Note").fill("pending")
    app.locator("button", "Apply").click()
    told("Note", "pending")
    told("Apply")


@on("gtk3")
def test_a_button_that_acts_as_it_is_pressed_is_pressed(app, told):
    app.locator("checkbox", "Stuck").click(delivery="seat")  # so that no field has the focus
    app.locator("button", "Apply").click()
    told("pressed")


@everywhere
def test_a_spin_button_and_a_slider_give_the_app_their_value(app, told):
    width, volume = app.locator(label="Width"), app.locator(label="Volume")
    assert width.fill("42").verified
    told("Width", 42)
    assert width.set_value(300).verified
    told("Width", 300)
    assert volume.set_value(30).verified
    told("Volume", 30)
    assert volume.set_value(27, delivery="seat") == Outcome("seat", verified=True)
    told("Volume", 27)
    with pytest.raises(seatproxy.UsageError, match="from 0 to 100"):
        volume.set_value(101)


@on("chromium")
def test_a_number_field_reads_as_what_it_was_last_given(app):
    width = app.locator(label="Width")
    for text in (*map(str, range(101, 109)), "3.50", ""):
        assert width.fill(text).verified
        assert width.text() == text


@on(*NATIVE)
def test_a_spin_button_that_makes_another_value_raises_and_gets_its_own_back(app, told, toolkit):
    width = app.locator(label="Width")
    # GTK 4.8 stops at the point, and 4.24 leaves it out.
    clipped, whole = {"gtk3": ("500", "125"), "gtk4": ("500", "125?")}.get(toolkit, ("90 px", "125 px"))
    for start, attempt, given, made in (
        (70, width.fill, "900", clipped),
        (80, width.set_value, 12.5, whole),
    ):
        width.set_value(start)
        told("Width", start)
        held = width.text()
        with pytest.raises(seatproxy.NotDelivered, match=f"It made '{made}' of it, and is as it was"):
            attempt(given)
        assert width.text() == held
        width.press("Up")  # the app goes on from its value, and not just from the text
        told("Width", start + 1)


@on("qt6")
def test_a_field_that_ignores_the_text_raises(app):
    with pytest.raises(seatproxy.NotDelivered, match="did not take the text"):
        app.locator(label="Width").fill("abc", timeout=1)


@on("qt6")
def test_a_click_behind_a_dialog_that_is_not_modal_arrives(app, told):
    app.menu("File", "Find")
    dialog = app.wait_for_window("Find")
    app.locator("button", "Apply").click()
    told("Apply")
    dialog.close()


@on("gtk3")
def test_a_click_outside_an_open_menu_is_not_spent_on_closing_it(app, told):
    app.menu("File")
    app.locator("button", "Apply").click()
    told("Apply")


@everywhere
def test_an_option_is_selected_however_far_down_it_is(app, told):
    paper = app.locator("combobox", label="Paper")
    for option in ("A4", "Size 55"):
        paper.select_option(option)
        told("Paper", option)
    with pytest.raises(seatproxy.NoMatch, match=r"option 'A44'.* are: .*A4"):
        paper.select_option("A44", timeout=20)
    expect(app.locator(name="Size 1").filter(visible=True)).to_be_hidden()


@everywhere
def test_checking_twice_is_checking_once_and_a_box_that_refuses_raises(app, told):
    bold = app.locator("checkbox", "Bold")
    for act, state in ((bold.check, True), (bold.uncheck, False)):
        assert act().verified and act().verified
        told("Bold", state)
        expect(bold).to_be_checked(state)
    with pytest.raises(seatproxy.NotDelivered, match="did not become checked"):
        app.locator("checkbox", "Stuck").check(timeout=0.5)


@everywhere
def test_a_row_is_expanded_and_collapsed(app):
    fruit, apple = app.locator(name="Fruit").filter(visible=True).first, app.locator(name="Apple")
    assert fruit.expand().verified and fruit.expand().verified
    expect(apple.filter(visible=True).first).to_be_visible()
    assert fruit.collapse().verified
    expect(apple.filter(visible=True)).to_be_hidden()


@everywhere
def test_a_covered_button_is_not_clicked_through_its_cover(app):
    with pytest.raises(seatproxy.Timeout, match="still covered by"):
        app.locator("button", "Under").click(timeout=BRIEFLY)


@on("gtk3")
def test_a_tooltip_that_the_pointer_left_open_does_not_keep_a_click_from_what_it_covers(app, told):
    apply = app.locator("button", "Apply")
    button = apply.bounds()
    app.locator("text", "Volume:").hover()
    expect.poll(lambda: app.capture(region=button).array[..., :3].mean() < 100).to_be_truthy()  # it is dark
    apply.click(delivery="seat")
    told("Apply")


@on(*NATIVE)
def test_a_menu_is_followed_by_its_path_and_closes(app, told):
    app.menu("File", "Export", "As PDF...")
    told("menu", "PDF")
    app.locator(name="File").click()
    app.locator(name="New").click()
    told("menu", "New")
    expect(app.locator("menuitem", "New")).to_be_hidden()
    with pytest.raises(seatproxy.NoMatch, match=r"menu\('_File', 'Now'\)\. The items are: \"New\""):
        app.menu("_File", "Now", timeout=60)
    with pytest.raises(seatproxy.Timeout, match=r'is disabled.*"Locked" \(disabled\)'):
        app.menu("File", "Locked", timeout=60)
    expect(app.locator("menuitem", "New")).to_be_hidden()


@on(*WITH_A_TABLE)
def test_a_block_of_a_plain_table_is_filled_cell_by_cell(app):
    sheet = app.locator(name="Sheet")
    assert sheet.fill_cells("B3", "one\ntwo") == [["one"], ["two"]]
    assert sheet.cells_tsv("A3:B4") == "2:0\tone\n3:0\ttwo"


@on(*WITH_A_TABLE)
def test_any_cell_is_read_clicked_and_filled(app, told):
    sheet = app.locator(name="Sheet")
    assert sheet.cell(15_000, "Col 2").text() == "15000:2"
    sheet.cell(15_000, 0).click()
    told("current", "15000:0")
    assert sheet.cell(15_040, 2).fill("far") == Outcome("seat", verified=True)
    told("15040:2", "far")
    assert sheet.cell(1, 1).fill("near").verified
    told("1:1", "near")
    with pytest.raises(seatproxy.NotDelivered, match="nothing was typed"):
        sheet.cell(1, 0).fill("read-only", timeout=1)
    with pytest.raises(seatproxy.NoMatch, match=r'no column "Price"\. Its headers are: "Col 0"'):
        sheet.cell(0, "Price").text(timeout=BRIEFLY)


@on("qt6")
def test_nothing_is_called_absent_from_the_part_of_a_table_that_was_not_read(app):
    far = app.locator("cell", "90000:1")
    with pytest.raises(seatproxy.ExpectationFailed, match=r"could not be told.*only those in view"):
        expect(far).to_be_hidden(timeout=BRIEFLY)
    with pytest.raises(seatproxy.Timeout, match="could not be shown to be gone"):
        far.wait_for("hidden", timeout=BRIEFLY)
    with pytest.raises(seatproxy.Error, match="proves nothing"):
        far.count()
    expect(far.filter(visible=True)).to_have_count(0)
    expect(app.locator("button", "Absent")).to_be_hidden()


@on("qt6")
def test_the_pointer_hovers_clicks_at_a_position_and_drags(app, told):
    source, target = app.locator(name="From"), app.locator(name="To")
    target.hover()
    told("entered", "To")
    source.click(position=(5, 7))
    told("pressed", [5, 7])
    source.drag_to(target)
    told("released", "To")
    with pytest.raises(seatproxy.UsageError, match="outside the widget"):
        source.click(position=(5000, 7))


@on("qt6")
def test_matches_are_listed_picked_and_filtered(app):
    boxes = app.locator("checkbox")
    assert [box.text() for box in boxes.all()] == [boxes.first.text(), boxes.last.text()] == ["Stuck", "Bold"]
    assert boxes.filter(has_text=re.compile("^B")).text() == "Bold"
    assert re.fullmatch(r'checkbox "Stuck".* \[e\d+\] \(.*\)', boxes.first.tree())
    with pytest.raises(seatproxy.NoMatch, match=r'nearest are:\n  spinbutton .* label="Width"'):
        app.locator(label="Widht").fill("1", timeout=BRIEFLY)


@on("qt6")
def test_a_widget_with_a_name_contains_the_text_inside_it(app):
    expect(app.locator("window", "controls")).to_contain_text("Bold")
    with pytest.raises(seatproxy.ExpectationFailed):
        expect(app.locator("menubar")).to_contain_text("Bold", timeout=BRIEFLY)


@on("qt6")
def test_a_tree_matches_an_outline_that_leaves_things_out(app):
    window = app.locator("window")
    expect(window).to_match_tree(window.tree())
    expect(window).to_match_tree("""
        window "controls"
          text /^Tit/
          checkbox "Bold"
    """)
    for wrong in ('checkbox "Bold"\ntext "Title:"', 'checkbox "Stuck" checked', 'text "Title:"\n  checkbox'):
        with pytest.raises(seatproxy.ExpectationFailed, match='it was:\nwindow "controls"'):
            expect(window).to_match_tree(wrong, timeout=BRIEFLY)
    for outline, cause in {
        "": "must name",
        "knob": "roles are",
        "button on": "states are",
        "a 'b'": "Line 1",
    }.items():
        with pytest.raises(seatproxy.UsageError, match=cause):
            expect(window).to_match_tree(outline)
