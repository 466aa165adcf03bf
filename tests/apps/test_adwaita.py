"""libadwaita's rows, GTK 4's list views, and tooltips. The app is adwaita_gtk.py among the widgets' forms."""

import re
from pathlib import Path

import pytest

import seatproxy
from tests.apps.test_jobs import do
from tests.toolkits.widgets.form import launched


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with launched("gtk4", tmp_path_factory.mktemp("adwaita"), "adwaita", timeout=30) as driven:
        yield driven.app, driven.probe


def test_entry_rows_are_filled_and_a_password_stays_hidden(running):
    app, probe = running
    assert app.locator("textbox", "Server").fill("example").verified
    app.locator("textbox", "Secret").fill("hunter2")
    probe.wait_for("set", name="Server", value="example")
    probe.wait_for("set", name="Secret", value="hunter2")
    assert "hunter2" not in app.tree()


def test_an_expander_row_opens_and_closes_once(running):
    app, probe = running
    row = app.locator("listitem", "Advanced")
    assert row.expand().verified and row.expand().verified
    assert "Proxy" in app.tree()
    assert row.collapse().verified and "Proxy" not in app.tree()
    probe.wait_for("set", name="Advanced", value=False)
    assert [event["value"] for event in probe.events("set") if event["name"] == "Advanced"] == [True, False]


def test_a_combo_row_lists_its_options(running):
    assert running[0].locator("combobox", "Place").options() == ["Here", "There"]


def test_a_mnemonic_is_no_part_of_a_name_and_another_underscore_is(running):
    tree = running[0].tree()
    assert all(each in tree for each in ('button "Rename"', 'checkbox "Keep it"', 'button "snake_case"'))


def test_a_list_view_is_searched_row_by_row_and_never_counted(running):
    app, probe = running
    app.locator("list").filter(has_text="Item 0").select_option("Item 100")
    probe.wait_for("set", name="item", value=100)
    app.locator("listitem", "Item 140").click()
    probe.wait_for("set", name="item", value=140)
    with pytest.raises(seatproxy.Error, match="more rows are out of view"):
        app.locator("listitem").count()


def test_many_notches_move_a_list_view_as_far_as_single_ones(running):
    app, _ = running
    point = app.locator("list").filter(has_text="Item").bounds().center

    def first_row_after(*turns):
        for notches in turns:
            app.scroll(*point, dy=notches)
            tree = app.tree()
        return int(re.search(r"Item (\d+)", tree)[1])

    start, end = first_row_after(1), first_row_after(*[1] * 12)
    assert end > start
    rows = [first_row_after(notches) for notches in (-12, 12, -12, 12)]
    assert rows == pytest.approx([start, end, start, end], abs=1)  # GTK rounds each notch to a pixel


def test_a_row_above_the_view_is_found_after_those_below(running):
    app, probe = running
    items = app.locator("list").filter(has_text="Item")
    app.scroll(*items.bounds().center, dy=220)  # to the end
    app.scroll(*items.bounds().center, dy=-24)
    items.select_option("Item 490")
    probe.wait_for("set", name="item", value=490)


def assert_tooltip_is_under_its_button(app):
    button = app.locator("button", "Rename")
    button.hover()
    tooltip, owner = app.locator("tooltip", "Give it a name").bounds(), button.bounds()
    assert abs(tooltip.center[0] - owner.center[0]) <= 2 and 0 <= tooltip.y - owner.bottom <= 24


def test_a_tooltip_is_where_it_is_drawn_in_gtk_4(running):
    assert_tooltip_is_under_its_button(running[0])


def test_a_tooltip_is_where_it_is_drawn_in_gtk_3():
    script = Path(__file__).parent / "forms" / "tooltip_gtk3.py"
    with seatproxy.launch(["/usr/bin/python3", "-B", script], home="temporary") as app:
        assert_tooltip_is_under_its_button(app)


def test_an_alarm_is_set_in_gnome_clocks(tmp_path):
    do("clocks_alarm", tmp_path)
    settings = next(tmp_path.rglob("keyfile")).read_text()
    assert all(each in settings for each in ("'name': <'Run'>", "'minute': <45>", "'ring_minutes': <10>"))
