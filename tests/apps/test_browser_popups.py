"""The popups that a browser makes for a page's controls."""

import re

import pytest

import seatproxy
from tests.toolkits.widgets.form import BROWSERS, launched


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(f"popups-{name}")) for name in BROWSERS],
)
def page(request, tmp_path_factory):
    with launched(request.param, tmp_path_factory.mktemp("popups"), "popups", timeout=20) as driven:
        driven.app.locator("button", "Enable").click()
        yield driven


@pytest.mark.parametrize(
    ("label", "option"),
    [("Low", "Dog"), ("Long", "Size 40"), ("Late", "Three"), ("Narrow", "f")],
    ids=["at the bottom edge", "long and at the bottom edge", "disabled earlier", "under its scroll bar"],
)
def test_an_option_is_chosen_from_a_select(page, label, option):
    outcome = page.app.locator(label=label).select_option(option, timeout=10)
    assert outcome.verified or (page.probe.name, label) == ("chromium", "Late")  # it tells no choice there
    assert page.probe.wait_for("set", name=label)["value"] == option


def test_a_day_is_picked_from_the_calendar(page):
    page.app.locator("button", re.compile("date picker|Calendar")).click()
    page.app.locator("cell", re.compile(r"\b15\b")).click(timeout=10)
    assert page.probe.wait_for("set", name="Due")["value"] == "2026-01-15"


def test_a_whole_date_is_not_typed_into_one_of_its_parts(page):
    with pytest.raises(seatproxy.NotDelivered, match="one part of a date"):
        page.app.locator("spinbutton", re.compile("^Day")).fill("2026-02-03")
    assert page.app.locator("spinbutton", re.compile("^Year")).text() == "2026"
    assert page.app.locator("spinbutton", re.compile("^Month")).fill("03").verified
