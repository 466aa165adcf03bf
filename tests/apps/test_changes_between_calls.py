"""A locator sees what the app has changed since the last call, though it reads only a part of the tree.

Each key changes one of 400 buttons. A new name is given only to the tree, so it changes no pixel.
"""

import re
from pathlib import Path

import pytest

import seatproxy
import seatproxy.browser
from seatproxy import expect

FORMS = Path(__file__).parent / "forms"
SIZE = (1300, 950)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(n, marks=pytest.mark.xdist_group(f"changing-{n}")) for n in ("chromium", "qt", "gtk")
    ],
)
def form(request):
    if request.param == "chromium":
        app = seatproxy.browser.launch((FORMS / "changing.html").as_uri(), size=SIZE, timeout=60)
    else:
        command = ["/usr/bin/python3", "-B", str(FORMS / "changing.py"), request.param]
        app = seatproxy.launch(command, home="temporary", size=SIZE, timeout=60)
    with app:
        yield Form(app, "heading" if request.param == "chromium" else "text")


class Form:
    def __init__(self, app, role_of_label):
        self.app, self.label = app, app.locator(role_of_label, re.compile("^Last: "))

    def button(self, name):
        return self.app.locator("button", name)

    def click(self, name, first_name=None):
        self.button(name).click()
        expect(self.label).to_have_text(f"Last: {first_name or name}")

    def change(self, name, key):
        """Click that button and another, and then press the key."""
        self.click(name)
        self.click("B200")
        self.app.press_key(key)

    def refuses(self, name, error, match=None):
        with pytest.raises(error, match=match):
            self.button(name).click(timeout=0.3)
        expect(self.label).to_have_text("Last: B200")


def test_a_renamed_button_is_found_only_by_its_new_name(form):
    form.change("B1", "r")
    form.button("Renamed").wait_for()
    form.refuses("B1", seatproxy.NoMatch)
    form.click("Renamed", "B1")


@pytest.mark.parametrize(("name", "key"), [("B2", "s"), ("B3", "a")], ids=["renamed", "added"])
def test_a_second_match_is_seen(form, name, key):
    form.change(name, key)
    expect(form.button(name)).to_have_count(2)
    form.refuses(name, seatproxy.AmbiguousMatch)
    with pytest.raises(seatproxy.AmbiguousMatch):
        expect(form.button(name)).to_be_enabled()


def test_a_button_that_has_changed_places_with_another_is_clicked_in_its_new_place(form):
    form.change("B4", "m")
    form.click("B4")


def test_a_hidden_button_is_not_clicked(form):
    form.change("B6", "h")
    expect(form.button("B6")).to_be_hidden()
    form.refuses("B6", seatproxy.NoMatch)


def test_a_covered_button_is_not_clicked(form):
    form.change("B8", "c")
    form.refuses("B8", seatproxy.Timeout, "covered")
