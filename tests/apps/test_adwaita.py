"""libadwaita's rows, GTK 4's list views, and tooltips. The app is adwaita_gtk.py among the widgets' forms."""

import pytest

import seatproxy
from tests.toolkits.widgets.form import launched


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with launched("gtk4", tmp_path_factory.mktemp("adwaita"), "adwaita", timeout=30) as driven:
        yield driven.app, driven.probe


def test_a_mnemonic_is_no_part_of_a_name_and_another_underscore_is(running):
    tree = running[0].tree()
    assert all(each in tree for each in ('button "Rename"', 'checkbox "Keep it"', 'button "snake_case"'))


def assert_tooltip_is_under_its_button(app):
    button = app.locator("button", "Rename")
    button.hover()
    tooltip, owner = app.locator("tooltip", "Give it a name").bounds(), button.bounds()
    assert abs(tooltip.center[0] - owner.center[0]) <= 2 and 0 <= tooltip.y - owner.bottom <= 24


def test_a_tooltip_is_where_it_is_drawn_in_gtk_4(running):
    assert_tooltip_is_under_its_button(running[0])


def test_a_list_view_is_never_counted(running):
    with pytest.raises(seatproxy.Error, match="more rows are out of view"):
        running[0].locator("listitem").count()
