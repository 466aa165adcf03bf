"""Qt Quick's menus, popups and lists. The app is shell.qml in tests/toolkits/widgets/forms."""

from pathlib import Path

import pytest

import seatproxy
from tests.apps.test_jobs import do
from tests.toolkits.widgets.form import launched

BRIEFLY = 0.05


@pytest.fixture(scope="module", params=["qt5", "qt6"])
def running(request, tmp_path_factory):
    with launched(request.param, tmp_path_factory.mktemp("shell"), "shell", timeout=40) as driven:
        yield driven


@pytest.fixture
def app(running):
    running.probe.clear()
    return running.app


@pytest.fixture
def told(running):
    """Returns all that the app was told, once it has been told that."""

    def wait(name, value):
        running.probe.wait_for("set", name=name, value=value)
        return [(event["name"], event["value"]) for event in running.probe.events("set")]

    return wait


def test_a_menu_bar_a_submenu_and_a_context_menu_are_chosen_from(app, told):
    app.menu("File", "Recent", "b.txt")
    app.locator(name="Target").click(button="right")
    app.menu("Copy")
    assert told("menu", "Copy") == [("menu", "b.txt"), ("menu", "Copy")]


def test_a_disabled_button_is_neither_clicked_in_silence_nor_called_enabled(app):
    locked = app.locator("button", "Locked")
    with pytest.raises((seatproxy.NotDelivered, seatproxy.Timeout), match="disabled"):
        locked.click(timeout=3)
    with pytest.raises(seatproxy.ExpectationFailed):
        seatproxy.expect(locked).to_be_enabled(timeout=BRIEFLY)


def test_rows_are_not_counted_while_there_may_be_more(app):
    with pytest.raises(seatproxy.Error, match="more rows may be out of view"):
        app.locator("checkbox").count()
    assert app.locator("list").locator("checkbox").filter(visible=True).count() == 5
    with pytest.raises(seatproxy.Error, match="does not describe what this shows"):  # the rows of plain Text
        app.locator("listitem").filter(visible=True).count()


def test_a_row_that_claims_to_lie_over_plain_text_is_scrolled_to(app, told):
    app.locator("listitem", "Row 7").click()
    assert told("row", 7) == [("row", 7)]


def test_a_row_that_does_not_exist_yet_is_scrolled_to(app, told):
    app.locator("listitem", "Row 30").click()
    assert told("row", 30) == [("row", 30)]


def test_a_widget_in_a_scroll_view_is_scrolled_to(app, told):
    assert app.locator("checkbox", "Deep").check().verified
    assert told("Deep", True) == [("Deep", True)]


@pytest.mark.parametrize("name", ["Copies", "Pages"])
def test_a_spin_box_comes_to_its_value_whether_or_not_it_takes_text(app, told, name):
    assert app.locator("spinbutton", name).set_value(12).value == "12"
    assert told(name, 12)[-1] == (name, 12)


def test_a_drawer_is_a_modal_dialog(app, told):
    app.locator("button", "Drawer").click()
    with pytest.raises(seatproxy.Timeout, match="behind a modal dialog"):
        app.locator("button", "Apply").click(timeout=BRIEFLY)
    app.locator("dialog").locator("listitem", "Inbox").click()
    assert told("drawer", "Inbox") == [("drawer", "Inbox")]


@pytest.fixture(scope="module", params="56")
def filtered(request):
    form = Path(__file__).parent / "forms/filtered_quick.py"
    with seatproxy.launch(["/usr/bin/python3", "-B", form, request.param], home="temporary") as app:
        yield app


@pytest.mark.parametrize(("words", "gone"), [("zzz", "Lemon"), ("on", "Apple"), ("Pe", "Apple")])
def test_a_row_that_a_filter_has_taken_away_is_not_clicked(filtered, words, gone):
    filtered.locator("textbox").fill("")
    filtered.locator("listitem", "Cherry").click()
    filtered.wait_for_window("Cherry")
    filtered.locator("textbox").fill(words)
    with pytest.raises(seatproxy.Timeout, match=r"out of view|covered"):
        filtered.locator("listitem", gone).click(timeout=1)
    assert filtered.windows[0].title == "Cherry"


@pytest.mark.parametrize(("words", "left"), [("on", "Melon"), ("", "11")])
def test_a_row_that_a_filter_has_left_is_clicked(filtered, words, left):
    filtered.locator("textbox").fill("")
    filtered.locator("textbox").fill(words)
    filtered.locator("listitem", left).click()
    filtered.wait_for_window(left)


def test_two_colours_are_compared_in_kontrast(tmp_path):
    do("kontrast_colours", tmp_path)
    assert (tmp_path / "contrast.txt").read_text() == "Contrast ratio: 21.00"


def test_items_inside_a_window_of_widgets_are_read_as_qt_quicks():
    form = Path(__file__).parent / "forms/quick_in_widgets"
    with seatproxy.launch(["/usr/bin/python3", "-B", f"{form}.py", f"{form}.qml"], home="temporary") as app:
        assert app.locator(name="Unused").tree().startswith("group")
        app.locator("button", "Item").click()
        seatproxy.expect(app.locator("button")).to_have_count(2)
        seatproxy.expect(app.locator("button", "Clicked")).to_be_visible()
