"""An action, a count or an assertion is right, or it raises, whatever the app says of itself.

The apps are the `hazards` and `quick` forms in tests/toolkits/widgets/forms, which log what they were told.
"""

import contextlib
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trio

import seatproxy
from seatproxy import expect
from seatproxy.linux import processes
from tests.apps import office
from tests.toolkits.widgets.form import Form, launched

BRIEFLY = 0.05
FORMS = Path(__file__).parent / "forms"


def on(*toolkits):
    marked = [pytest.param(name, marks=pytest.mark.xdist_group(f"hazards-{name}")) for name in toolkits]
    return pytest.mark.parametrize("toolkit", marked)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        apps = {}

        def get(toolkit):
            if toolkit not in apps:
                name, kind = ("qt6", "quick") if toolkit == "quick" else (toolkit, "hazards")
                apps[toolkit] = stack.enter_context(
                    launched(name, tmp_path_factory.mktemp(kind), kind, timeout=30)
                )
            return apps[toolkit]

        yield get


@pytest.fixture
def app(running, toolkit):
    return running(toolkit).app


@pytest.fixture
def probe(running, toolkit):
    running(toolkit).probe.clear()
    return running(toolkit).probe


def next_told(probe, name):
    return probe.wait_for("set", name=name)["value"]


def all_told(probe, name):
    return [event["value"] for event in probe.events("set") if event["name"] == name]


# Acting through the seat


@on("quick")
def test_no_click_goes_through_a_modal_dialog_that_is_drawn_in_the_window(app, probe):
    app.locator("button", "Ask").click()
    with pytest.raises(seatproxy.Timeout, match="behind a modal dialog"):
        app.locator("button", "Apply").click(timeout=BRIEFLY)
    app.locator("button", "OK").click()
    probe.wait_for("set", name="accepted")
    assert all_told(probe, "Apply") == []


@on("quick")
def test_a_slider_is_dragged_so_the_app_hears_of_a_move_and_a_release(app, probe):
    assert app.locator("slider").set_value(37).value == "37"
    assert next_told(probe, "released") == 37 == all_told(probe, "moved")[-1]


@on("qt6")
@pytest.mark.parametrize(("name", "value"), [("Volume", 1234), ("Lazy", 63), ("Height", 41)])
def test_a_slider_of_any_direction_and_range_is_released_at_its_value(app, probe, name, value):
    assert app.locator("slider", name).set_value(value).verified
    assert all_told(probe, name)[-1] == value
    assert all_told(probe, f"{name} released")[-1] == value


@on("gtk3", "gtk4")
def test_a_slider_without_steps_comes_to_a_whole_number_or_says_how_near_it_got(app, probe):
    volume = app.locator("slider")
    assert volume.set_value(30).verified and all_told(probe, "Volume")[-1] == 30
    with pytest.raises(
        seatproxy.NotDelivered, match=r"did not come to 33\.333\. .* reached 33, and it is as it was"
    ):
        volume.set_value(33.333)
    assert volume.set_value(33.333, delivery="semantic").verified


@on("chromium")
def test_a_pages_slider_comes_to_a_fraction(app, probe):
    assert app.locator("slider").set_value(0.37).value == "0.37"
    probe.wait_for("set", name="Opacity", value=0.37)


@on("quick")
def test_menus_and_lists_that_are_drawn_in_the_window_are_chosen_from(app, probe):
    assert app.locator("combobox").select_option("Large").value == "Large"
    assert next_told(probe, "Size") == "Large" == app.locator("combobox").text()
    app.menu("More", "Rename")
    assert next_told(probe, "menu") == "Rename"
    assert (
        app.locator("textbox", "Name").fill("Ada").verified
        and app.locator("checkbox").check().value == "checked"
    )


# Checking the point


@on("quick")
def test_a_row_that_is_clipped_is_scrolled_to_and_what_lies_under_it_is_not_pressed(app, probe):
    for row in (7, 9, 14, 6):
        app.locator("listitem", f"Row {row}").click()
        assert next_told(probe, "row") == row
    assert all_told(probe, "Delete all") == []
    app.locator("button", "Delete all").click()
    probe.wait_for("set", name="Delete all")


@on("chromium", "firefox")
def test_an_open_row_is_clicked_on_its_own_line(app, probe):
    for name in ("Fruit", "Pear"):
        app.locator("treeitem", name).click()
        assert next_told(probe, "item") == name


@on("chromium")
def test_a_row_is_clicked_only_once_the_page_has_stopped_scrolling(app, probe):
    for row in (150, 152, 151):
        app.locator("button", "Jump").click()
        app.locator("button", f"row {row}").click()
        assert next_told(probe, "row") == row


@on("gtk3")
def test_a_button_in_a_popover_is_clicked_though_others_lie_under_it(app, probe):
    app.locator("button", "More").click()
    app.locator("button", "Inside").click()
    probe.wait_for("set", name="Inside")
    app.press_key("Escape")


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_swatch_in_a_popover_of_libreoffice_is_the_one_that_is_chosen(tmp_path, transport):
    with office.launch(office.write_text(tmp_path / "minutes.fodt"), transport=transport) as app:
        app.menu("Format", "Character...")
        app.locator("tab", "Font Effects").click()
        app.locator("button", "Automatic").filter(visible=True).first.click()
        app.locator("listitem", "Gold").click()
        expect(app.locator("button", "Gold")).to_be_visible()


@on("qt6")
def test_no_key_goes_to_another_field_when_a_row_cannot_take_the_focus(app, probe):
    (user := app.locator("textbox", "User")).fill("Ada")
    with pytest.raises(seatproxy.NotDelivered, match="did not take the focus"):
        app.locator("tree").locator(name="Fruit").expand(timeout=1)
    assert user.text() == "Ada"


# Complete searches


@on("qt6", "gtk3", "chromium")
def test_a_list_of_5000_is_counted_and_indexed_wherever_it_has_scrolled(app, probe, toolkit):
    word, told = ("item", "option") if toolkit == "chromium" else ("row", "row")
    if toolkit == "chromium":
        app.locator("button", "Fill").click()
    rows = app.locator(name=re.compile(rf"^{word} \d+$"))
    expect(rows).to_have_count(5000)
    for chosen, number in ((rows.last, 4999), (rows.nth(80), 80)):
        probe.clear()
        chosen.click()
        assert all_told(probe, told)[-1:] in ([], [f"{word} {number}"])
        probe.wait_for("set", name=told, value=f"{word} {number}")
    assert rows.count() == 5000


@on("quick")
def test_a_list_that_describes_only_some_rows_is_not_counted(app):
    rows = app.locator("listitem")
    for claim in (
        rows.count,
        rows.all,
        rows.last.text,
        lambda: expect(rows).to_have_count(19, timeout=BRIEFLY),
    ):
        with pytest.raises(seatproxy.Error, match=r"more rows may be out of view|it matched"):
            claim()
    assert 7 <= rows.filter(visible=True).count() <= 8
    assert app.locator("button").count() == 4


@on("chromium", "firefox")
def test_text_is_all_that_is_shown_and_never_a_name(app):
    assert app.locator(name="Essay").text() == "word " * 4000 + "end"
    assert app.locator("status", "Result").text() == "first\nsecond"
    expect(app.locator(text="word end")).to_be_visible()
    page = app.locator("document").text()
    assert page.startswith("Fruit\nApple\n") and page.endswith("row 299") and "hazards" not in page


@on("qt6")
def test_a_custom_control_does_not_pass_its_name_for_its_text(app):
    with pytest.raises(seatproxy.Error, match="is not known"):
        app.locator("group", "Path").text()
    with pytest.raises(seatproxy.ExpectationFailed, match="could not be told"):
        expect(app.locator("group", "Path")).not_to_contain_text("drawn", timeout=BRIEFLY)


@on("qt6")
def test_a_group_is_unchecked_by_the_box_in_its_title(app, probe):
    assert app.locator("checkbox", "Folder").uncheck().verified
    assert app.locator("checkbox", "Folder").check().verified
    assert all_told(probe, "Folder") == [False, True]


@on("gtk3")
def test_a_fill_does_not_set_off_the_apps_own_select_all(app, probe):
    for text in ("12", "7"):
        assert app.locator(label="Count").fill(text).verified
    assert all_told(probe, "all") == []


@on("qt6")
def test_lines_end_in_a_newline(app):
    assert app.locator("textbox", "Notes").text() == "one\ntwo\nthree"


@on("gtk3")
def test_a_combo_box_reads_as_its_choice_and_not_as_its_label_or_its_icon(app):
    place = app.locator("combobox")
    assert place.text() == "Documents"
    assert place.select_option("Trash").verified and place.text() == "Trash"


@on("qt6")
def test_text_in_a_window_that_is_not_the_active_one_is_not_hidden(app):
    app.locator("button", "Second").click()
    second, words = app.wait_for_window("second"), app.locator("text", "Elsewhere")
    app.wait_for_window("hazards").activate()
    with pytest.raises(seatproxy.ExpectationFailed, match='a match in the window "second"'):
        expect(words).to_be_hidden(timeout=BRIEFLY)
    second.close()
    expect(words).to_be_hidden()


# The pixels' consent


@on("quick")
def test_words_that_no_widget_has_are_not_hidden(app):
    assert "... the app does not describe what is drawn at (27" in app.tree()
    with pytest.raises(seatproxy.ExpectationFailed, match="those words are there"):
        expect(app.locator(text="Plain words").filter(visible=True)).to_be_hidden(timeout=BRIEFLY)
    expect(app.locator("button", "Other words")).to_be_hidden(timeout=BRIEFLY)


@pytest.mark.parametrize(
    ("script", "words", "role", "button"),
    [("drawn_gtk.py", "Submit", "button", "Submit"), ("list_wx.py", "Apple", "cell", "Eat")],
)
def test_what_is_drawn_and_not_described_is_hidden_only_once_it_has_gone(script, words, role, button):
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / script], home="temporary") as app:
        app.locator(ocr=words).wait_for()
        assert "the app does not describe what is drawn at" in app.tree()
        for locator in (app.locator(text=words), app.locator(role, words), app.locator(role, id="any")):
            with pytest.raises(seatproxy.ExpectationFailed, match="could not be told"):
                expect(locator).to_be_hidden(timeout=BRIEFLY)
        app.locator(ocr=button).click()
        expect(app.locator(text=words)).to_be_hidden()


# One action at a time


@on("qt6", "gtk3")
def test_two_threads_that_fill_two_fields_never_mix_them(app, probe, toolkit):
    user, password = app.locator("textbox").nth(0), app.locator("textbox").nth(1)
    if toolkit == "gtk3":
        user, password = app.locator(label="User"), app.locator(label="Password")
    with ThreadPoolExecutor(2) as threads:
        for number in range(12):
            pairs = (user, f"ada{number}"), (password, f"SECRET{number}")
            list(threads.map(lambda pair: pair[0].fill(pair[1], delivery="seat"), pairs))
            assert (all_told(probe, "User")[-1], all_told(probe, "Password")[-1]) == (
                f"ada{number}",
                f"SECRET{number}",
            )
    assert not any("S" in text for text in all_told(probe, "User"))


@on("qt6")
def test_an_action_that_waits_lets_the_input_through_that_it_waits_for(app):
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(app.locator("text", "Elsewhere").hover)
        time.sleep(0.3)  # so that it is waiting by now. It passes the sooner if it is not
        app.locator("button", "Second").click(timeout=10)
        waiting.result()
    app.wait_for_window("second").close()


@on("qt6")
def test_sixty_calls_that_wait_keep_no_other_waiting_for_a_thread(app):
    seat_threads = Path(f"/proc/{processes.stat(app.pid).parent}/task")
    with ThreadPoolExecutor(60) as threads:
        waiting = [threads.submit(app.locator("text", "Elsewhere").text, timeout=60) for _ in range(60)]
        expect.poll(lambda: len(list(seat_threads.iterdir())) > 60).to_be_truthy()
        app.locator("button", "Second").click()
        assert [each.result() for each in waiting] == ["Elsewhere"] * 60
    app.wait_for_window("second").close()


def cancel_when(condition, call):
    async def main():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(call)
            await trio.to_thread.run_sync(expect.poll(condition).to_be_truthy)
            nursery.cancel_scope.cancel()

    trio.run(main)


@on("gtk3", "quick")
def test_a_cancelled_choice_closes_its_list(app):
    refusals = []

    async def choose():
        try:
            await seatproxy.aio.App(app).locator("combobox").select_option("Absent", timeout=1000)
        except seatproxy.NoMatch as refusal:  # which on a slow machine may come first
            refusals.append(refusal)

    cancel_when(lambda: refusals or "menuitem" in app.tree(), choose)
    expect(app.locator("menuitem")).to_be_hidden()


@on("qt6")
def test_a_cancelled_drag_lets_go_of_the_slider(app, probe):
    app.locator("slider", "Volume").set_value(0)
    probe.clear()
    cancel_when(
        lambda: all_told(probe, "Volume"),
        lambda: seatproxy.aio.App(app).locator("slider", "Volume").set_value(4321),
    )
    probe.wait_for("set", name="Volume released")


# Exact values


@on("qt6", "gtk3", "gtk4")
def test_a_number_is_verified_only_if_it_is_the_one_asked_for(app, probe, toolkit):
    count = app.locator("spinbutton", "Count") if toolkit == "qt6" else app.locator(label="Count")
    assert count.fill("1234").verified and next_told(probe, "Count") == 1234
    with pytest.raises(seatproxy.NotDelivered, match="did not accept that value"):
        count.fill("10000000")
    with contextlib.suppress(seatproxy.NotDelivered):
        assert count.fill("1,000").verified and all_told(probe, "Count")[-1] == 1000
    assert all_told(probe, "Count")[-1] in (1000, 1234)


@pytest.mark.parametrize("toolkit", ["qt6", "gtk3"])
def test_a_fraction_is_typed_as_the_apps_locale_writes_it(toolkit, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    german = {"LC_ALL": "de_DE.UTF-8", "LOCPATH": str(tmp_path)}
    with (
        Form(toolkit, tmp_path, "hazards") as form,
        seatproxy.launch(form.command, env=form.env | german) as app,
    ):
        price = app.locator("spinbutton", "Price") if toolkit == "qt6" else app.locator(label="Price")
        assert price.set_value(12.5).value == "12,50"
        assert all_told(form, "Price") == [12.5]


@on("qt6")
def test_a_pattern_that_backtracks_for_ever_is_refused_and_the_seat_lives_on(app):
    (user := app.locator("textbox", "User")).fill("a" * 60)
    with pytest.raises(seatproxy.UsageError, match="backtracks too much"):
        expect(user).to_have_text(re.compile(r"^(a|aa|a{3})*\1b|(a|aa)+\d"))
    expect(user).to_have_text(re.compile("^A{60}$", re.IGNORECASE))
