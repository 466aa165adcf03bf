"""Pages of WebKitGTK and views of Flutter, whose trees are embedded in GTK's."""

import json
import runpy
from urllib.parse import quote

import pytest

import seatproxy
from seatproxy import expect
from tests.apps import embedded
from tests.apps.test_jobs import JOBS
from tests.toolkits.widgets.form import assert_bounds_match, clicks

BRIEFLY = 0.05
on_page, on_flutter = (pytest.mark.xdist_group(name) for name in ("webkit", "flutter"))


@pytest.fixture(scope="module", params=["3", "4"], ids=["gtk3", "gtk4"])
def shared_page(request, tmp_path_factory):
    with embedded.webkit("form", tmp_path_factory.mktemp("page"), request.param) as driven:
        yield driven


@pytest.fixture
def page(shared_page):
    shared_page.probe.clear()
    return shared_page


@pytest.fixture(scope="module")
def flutter(tmp_path_factory):
    with embedded.flutter(tmp_path_factory.mktemp("flutter")) as driven:
        yield driven


def told(driven, name):
    return driven.probe.wait_for("set", name=name)["value"]


# WebKitGTK


@on_page
def test_a_page_is_filled_checked_and_read(page):
    app = page.app
    assert_bounds_match(page, app.locator("button", "Save"), "pad")
    assert app.locator(label="Name").fill("Zoë").verified
    assert app.locator("textbox", "Wrapped").text() == "old"
    assert app.locator("checkbox", "Subscribe").check().verified
    app.locator("button", "Save").click()
    expect(app.locator(text="Saved")).to_have_text("Saved Zoë")
    assert app.locator("text", "Subscribe").count() == 1
    assert clicks(page) == ["Subscribe", "Save"]


@on_page
def test_a_page_is_chosen_from_and_scrolled(page, request):
    menu = page.app.locator("combobox", "Menu")
    if request.node.callspec.id == "gtk4":  # which does not describe the list
        menu.click()
        page.app.press_key("Down")
        page.app.press_key("Enter")
        expect(menu).to_have_text("Alpha")
    else:
        assert menu.select_option("Alpha").verified
    page.app.locator("button", "Far").click()
    assert clicks(page) == ["Alpha", "Far"]


@on_page
def test_what_a_page_hides_is_absent(page):
    with pytest.raises(seatproxy.ExpectationFailed, match="matched 1"):
        expect(page.app.locator("button", "On Front")).to_be_hidden(timeout=BRIEFLY)
    page.app.locator("tab", "Back").click()
    expect(page.app.locator("button", "On Front")).to_be_hidden()
    assert page.app.locator("button", "Twin").count() == 2


def test_a_pages_controls_work_on_x11(tmp_path):
    with embedded.webkit("controls", tmp_path, transport="xwayland") as driven:
        app = driven.app
        app.locator(label="Volume").set_value(40)
        driven.probe.wait_for("set", name="Volume", value=40)
        app.locator(label="Paper").select_option("Size 20")
        assert told(driven, "Paper") == "Size 20"
        assert app.locator("button", "Fruit").expand().verified
        assert app.locator(text="Apple").text() == "Apple"
        with pytest.raises(seatproxy.Timeout, match="covered by a status"):
            app.locator("button", "Under").click(timeout=BRIEFLY)


def test_a_page_and_a_frame_are_scrolled_and_an_alert_does_not_hang_the_reading():
    html = """<iframe srcdoc="<p style='height:30em'></p><button onclick='innerText=`Done`'>Inner</button>">
        </iframe><p style="height: 2000px"></p><button onclick="alert('Hello')">Low</button>"""
    with seatproxy.launch(embedded.webkit_command(f"data:text/html,{quote(html)}"), timeout=30) as app:
        app.locator("button", "Inner").click()
        app.locator("button", "Done").wait_for()
        app.locator("button", "Low").click()
        app.locator(ocr="Hello").wait_for()
        assert 'text "Above the page"' in (tree := app.tree()) and "did not answer" in tree
        with pytest.raises(seatproxy.ExpectationFailed, match="did not answer"):
            expect(app.locator("button", "Low")).to_be_hidden(timeout=BRIEFLY)
        app.press_key("Enter")
        app.locator("button", "Low").wait_for()


def test_a_hidden_web_view_has_no_widgets():
    with seatproxy.launch(["/usr/bin/python3", "-B", embedded.FORMS / "views_webkit.py"], timeout=30) as app:
        for name in ("In First", "Alone"):
            app.locator("button", name).wait_for()
        app.locator("tab", "Second").click()
        app.locator("button", "Hide").click()
        app.locator("button", "In Second").wait_for()
        for name in ("In First", "Alone"):
            expect(app.locator("button", name)).to_be_hidden()


# Flutter


@on_flutter
def test_flutter_is_clicked_filled_checked_and_chosen_from(flutter):
    app = flutter.app
    assert app.locator(text="Hello").text() == "Hello Flutter"
    expect(app.locator("button", "Locked")).to_be_disabled()
    assert app.locator(label="Name").fill("Zoë").verified
    flutter.probe.wait_for("set", name="Name", value="Zoë")
    app.locator(label="Password").fill("hunter2")
    flutter.probe.wait_for("set", name="Password", value="hunter2")
    assert "hunter2" not in app.tree()
    for role, name in (("checkbox", "Subscribe"), ("switch", "Dark")):
        assert app.locator(role, name).check().verified
        assert told(flutter, name) == "true"
    assert app.locator(label="Paper").select_option("Letter").verified
    assert told(flutter, "Paper") == "Letter"
    app.locator("button", "Save").click()
    told(flutter, "Save")


@on_flutter
def test_a_list_in_flutter_is_scrolled_and_its_unbuilt_rows_are_not_called_absent(flutter):
    flutter.app.locator("button", "row 7").click()
    told(flutter, "row 7")
    with pytest.raises(seatproxy.ExpectationFailed, match="out of view"):
        expect(flutter.app.locator(name="row 50")).to_be_hidden(timeout=BRIEFLY)


@on_flutter
def test_a_dialog_in_flutter_goes_and_an_undescribed_field_is_reached_by_sight(flutter):
    app = flutter.app
    app.locator("button", "Ask").click()
    question = app.locator(name="Are you sure").filter(visible=True)
    question.wait_for()
    app.locator("button", "OK").click()
    expect(question).to_be_hidden()
    with pytest.raises(seatproxy.ExpectationFailed, match="does not describe"):
        expect(app.locator(name="Town").filter(visible=True)).to_be_hidden(timeout=BRIEFLY)
    app.locator(ocr="Town").fill("Oslo")
    flutter.probe.wait_for("set", name="Town", value="Oslo")


@on_flutter
def test_a_button_that_flutter_draws_smaller_than_it_says_is_placed_by_sight(flutter):
    flutter.probe.clear()
    for name in (names := ["Red", "Green", "Blue"]):
        flutter.app.locator("button", name).click()
    told(flutter, "Blue")
    assert [event["name"] for event in flutter.probe.events("set")] == names


# Whole jobs


def test_a_ticket_is_saved_in_a_tauri_app(tmp_path):
    runpy.run_path(JOBS / "tauri_form.py")["run"](tmp_path, embedded.PYTHON)
    ticket = {"subject": "Café printer", "priority": "High", "details": "No paper.\nNo ink.", "notify": "on"}
    assert json.loads((tmp_path / "ticket.txt").read_text()) == ticket


def test_a_room_is_booked_in_a_flutter_app(tmp_path, monkeypatch):
    monkeypatch.setenv(*next(iter(embedded.LIBRARIES.items())))
    runpy.run_path(JOBS / "flutter_form.py")["run"](tmp_path, embedded.PYTHON)
    assert (tmp_path / "booking.txt").read_text() == "Zoë, Double, breakfast: True"
