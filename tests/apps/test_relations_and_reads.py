"""The calls that a Playwright user reaches for, in each toolkit and in real apps.

The `words` form has the fields From and To beside their labels, a field with the placeholder Search, the box
Agree, combo boxes of three colours and of 60 sizes, the rows Milk and Tea with a button Edit each, the tabs
Front and Back, a slider at 40, the expander More, the disabled Locked, and 30 buttons that must be scrolled
to. Outside a browser it has the menu File, and a second window with a field and a third Edit.
"""

import re

import pytest
import trio

import seatproxy
from seatproxy import ExpectationFailed, expect
from seatproxy.client.locator import steps_of
from seatproxy.inspector.parsing import parse
from tests.apps import office
from tests.toolkits.widgets.form import BROWSERS, launched

BRIEFLY = 0.05
NATIVE = ("gtk3", "gtk4", "qt6")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(f"words-{name}")) for name in (*NATIVE, *BROWSERS)
    ],
)
def running(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    with launched(request.param, folder, "words", dark=True, window="Main", timeout=20) as driven:
        if request.param in NATIVE:
            driven.app.wait_for_window("Other")
        driven.app.wait_for_window("Main").activate()
        yield driven


@pytest.fixture
def probe(running):
    running.probe.clear()
    return running.probe


@pytest.fixture
def app(running):
    return running.app


@pytest.fixture
def form(app, probe):
    """Where to look: the page of a browser, or else the app."""
    return app.locator("document") if probe.name in BROWSERS else app


def only_in(*toolkits):
    return pytest.mark.parametrize(
        "running",
        [pytest.param(n, marks=pytest.mark.xdist_group(f"words-{n}")) for n in toolkits],
        indirect=True,
    )


def fails(assertion, *arguments, match=None):
    with pytest.raises(ExpectationFailed, match=match):
        assertion(*arguments, timeout=BRIEFLY)


def brightness(frame):
    return frame.array[..., :3].mean()


def test_a_dark_launch_is_dark(app, form):
    expect(form.locator("button", "Locked")).to_be_visible()
    assert brightness(app.capture()) < 100


def test_the_nearest_on_each_side_is_taken(form, probe):
    field, edit = form.locator("textbox"), form.locator("button", "Edit")
    field.right_of(form.locator(text="From")).fill("a")
    probe.wait_for("changed", name="from", text="a")
    field.right_of(form.locator("text", text="To")).fill("b")
    probe.wait_for("changed", name="to", text="b")
    assert field.left_of(form.locator("text", text="To")).text() == "a"
    assert field.above(form.locator(placeholder="Search")).first.text() == "a"
    edit.below(edit.first).click()
    assert probe.wait_for("clicked")["name"] == "Edit Tea"
    assert field.left_of(form.locator(text="From")).count() == 0
    with pytest.raises(seatproxy.AmbiguousMatch, match="right_of needs one widget"):
        field.right_of(edit).fill("c")


@only_in("qt6")
def test_what_is_seen_can_be_on_either_end(app, probe):
    app.locator(ocr="Edit").right_of(app.locator(ocr="Tea")).click()
    assert probe.wait_for("clicked")["name"] == "Edit Tea"
    app.locator("textbox").right_of(app.locator(ocr="From")).fill("seen")
    probe.wait_for("changed", name="from", text="seen")


def test_a_row_is_known_by_what_it_holds(app, form, probe):
    rows = form.locator("group", "Task") if probe.name == "qt6" else form.locator("listitem")
    rows.filter(has=app.locator(text="Tea")).locator("button").click()
    assert probe.wait_for("clicked")["name"] == "Edit Tea"


def test_a_field_is_known_by_its_placeholder_even_when_full(form, probe):
    search = form.locator(placeholder="Search")
    search.fill("tea")
    probe.wait_for("changed", name="search", text="tea")
    expect(search).to_have_value("tea")
    expect(search).not_to_have_value("te")
    expect(search).not_to_contain_text("milk")
    fails(expect(search).not_to_have_text, re.compile("^t"))
    fails(expect(search).to_have_value, "te")


def test_states_are_read_and_asserted_both_ways(form, probe):
    agree, locked = form.locator("checkbox", "Agree"), form.locator("button", "Locked")
    assert (agree.is_visible(), agree.is_enabled(), agree.is_checked()) == (True, True, False)
    assert (locked.is_hidden(), locked.is_enabled(), locked.is_disabled()) == (False, False, True)
    agree.focus()
    assert agree.is_focused() and not agree.is_checked()
    expect(locked).not_to_be_focused()
    agree.check()
    assert agree.is_checked()
    fails(expect(agree).not_to_be_checked)
    expect(form.locator("tab", "Front")).to_be_selected()
    expect(form.locator("tab", "Back")).not_to_be_selected()
    more = form.locator("cell" if probe.name == "qt6" else None, "More").first
    expect(more).not_to_be_expanded()
    more.expand()
    expect(more).to_be_expanded()
    expect(form.locator("slider")).to_have_value(40)
    fails(expect(form.locator("slider")).not_to_have_value, 40.0)
    assert not form.locator("button", "Nowhere").is_visible()


@only_in("gtk3")
def test_a_negation_never_passes_on_what_is_missing_or_not_told(app):
    missing, locked = expect(app.locator("button", "Nowhere")), expect(app.locator("button", "Locked"))
    for assertion in (missing.not_to_be_enabled, missing.not_to_be_focused, missing.not_to_be_hidden):
        fails(assertion, match="nothing matched")
    fails(missing.not_to_have_text, "x", match="nothing matched")
    for assertion in (locked.not_to_be_checked, locked.not_to_be_selected, locked.not_to_be_expanded):
        fails(assertion, match="could not be told")
    with pytest.raises(seatproxy.Error, match="cannot be told"):
        app.locator("button", "Locked").is_checked()
    missing.not_to_be_visible()
    locked.not_to_have_count(0)
    locked.not_to_have_count(2)
    fails(locked.not_to_have_count, 1)
    locked.not_to_match_tree('button "Open"')
    fails(locked.not_to_match_tree, 'button "Locked" disabled')


def test_options_are_listed_whole_and_nothing_is_left_open(app, form, probe):
    colours, sizes = form.locator("combobox").nth(0), form.locator("combobox").nth(1)
    assert colours.options() == ["Red", "Green", "Blue"]
    assert sizes.options() == [f"Size {n}" for n in range(60)]
    expect(sizes).to_have_value("Size 0")
    assert not re.search(r'item "Size 1".*\(', app.tree())


def test_a_far_widget_is_scrolled_to(form):
    far = form.locator("button", "Row 25")
    assert far.filter(visible=True).count() == 0
    far.scroll_into_view()
    assert far.filter(visible=True).count() == 1


@only_in(*NATIVE)
def test_a_menu_is_listed_and_nothing_in_it_is_chosen(app, probe):
    assert app.menu_items() == ["File"]
    assert app.menu_items("File") == ["New", "Recent", "Quit"]
    assert app.menu_items("File", "Recent") == ["One", "Two"]
    for path in (["File", "Quit"], ["Row 0"]):
        with pytest.raises(seatproxy.UsageError, match="was not clicked"):
            app.menu_items(*path)
    assert '"Quit"' not in app.tree()
    app.locator("button", "Edit").first.click()
    assert probe.wait_for("clicked")["name"] == "Edit Milk"


@only_in("gtk3")
def test_a_toggle_button_that_opens_no_menu_is_switched_back(app):
    with pytest.raises(seatproxy.NotDelivered, match="No item of the menu Bold"):
        app.menu_items("Bold", timeout=2)
    assert not app.locator("button", "Bold").is_checked()


@only_in(*NATIVE)
def test_a_window_is_read_where_it_is_and_activated_to_be_acted_on(app, probe):
    main, other = app.wait_for_window("Main"), app.wait_for_window("Other")
    assert (other.locator("button", "Edit").count(), other.locator("button", "Locked").count()) == (1, 0)
    assert other.locator("textbox").text() == ""
    assert app.wait_for_window("Main").active
    other.locator("textbox").fill("x")
    probe.wait_for("changed", name="other", text="x")
    assert app.wait_for_window("Other").active
    with pytest.raises(seatproxy.UsageError, match="same window"):
        other.locator("textbox").drag_to(main.locator("slider"))
    main.locator("button", "Edit").last.click()
    assert probe.wait_for("clicked")["name"] == "Edit Tea"
    other.close()
    expect(other.locator("textbox")).to_be_hidden()
    with pytest.raises(seatproxy.NoWindow, match="has been closed"):
        other.locator("textbox").fill("y")


@only_in("qt6", *BROWSERS)
def test_a_range_of_any_table_is_read(form, probe):
    table = form.locator("table")
    assert table.cells("A1:B2") == [["0.0", "0.1"], ["1.0", "1.1"]]
    assert table.cell("B2").text() == "1.1"
    with pytest.raises(seatproxy.Error, match=r"has \d+ rows"):
        table.cells("A1:B301")


@only_in("gtk3")
def test_the_inspector_parses_locators_inside_locators(app):
    source = 'app.locator("row").filter(has=app.locator(placeholder="a").first).below(app.locator(ocr="b"))'
    assert parse(app, source) == steps_of(eval(source))


def test_a_sheets_range_has_its_formulas(tmp_path):
    with office.launch(office.write_sheet(tmp_path / "costs.fods")) as app:
        sheet, formula = app.locator("table"), '=IF(B2>1,COUNTA(A1,B3)+5,"a=b\\c")'
        sheet.cell("B4").fill(formula)
        sums = ["=COUNTA(A1:B3)", "=COUNTA(A1:A3)"]  # Calc tells these only as far as the colon
        for address, each in zip(("D1", "E1"), sums, strict=True):
            sheet.cell(address).fill(each)
        assert [(cell, cell.formula) for cell in sheet.cells("D1:E1")[0]] == list(
            zip("63", sums, strict=True)
        )
        rows = sheet.cells("A1:B4")
        assert rows == [["Item", "Cost"], ["Tea", "3"], ["Milk", "4"], ["", "7"]]
        assert [row[1].formula for row in rows] == [None, None, None, formula]
        assert sheet.cells("A4001:E5000")[-2:] == [[""] * 5, ["Far", "", "", "", ""]]


def test_an_editor_is_driven_at_twice_the_scale_from_async_code():
    async def main():
        async with seatproxy.aio.launch(["mousepad"], home="temporary", scale=2, size=(500, 400)) as app:
            frame, (window,) = await app.capture(), await app.windows
            assert frame.scale == 2 and frame.width >= 1000 and brightness(frame) > 200
            assert "Save As..." in await app.menu_items("File")
            await window.locator("textbox").fill("hello")
            await seatproxy.aio.expect(window.locator("textbox")).not_to_have_text("")

    trio.run(main)


def test_a_libadwaita_app_is_dark_and_its_menu_button_is_listed():
    with seatproxy.launch(["gnome-calculator"], home="temporary", dark=True) as app:
        assert app.locator("button").right_of(app.locator("button", "7")).text() == "8"
        assert brightness(app.capture()) < 100
        assert "Preferences" in app.menu_items("Primary menu")
