"""Rows and fields that are scrolled away, of which the toolkit tells little."""

from pathlib import Path

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.client.handles import client_of
from seatproxy.protocol.recording import Pick

FORMS = Path(__file__).parent / "forms"


def test_every_row_of_a_swing_list_is_counted_and_reached():
    with seatproxy.launch(["java", FORMS / "Lists.java"], home="temporary", timeout=60) as app:
        expect(app.locator("listitem")).to_have_count(40)
        assert app.locator("treeitem").count() == 41  # with the root, and no leaf of a closed branch
        assert app.locator("combobox").options() == [f"Option {number}" for number in range(40)]
        for role, name in (("listitem", "Item 33"), ("treeitem", "Branch 33")):
            app.locator(role, name).click()
            app.wait_for_window(name)
        assert app.locator("table").cell(33, 11).click().verified
        app.locator("combobox").select_option("Option 33")
        app.wait_for_window("Option 33")


def test_a_label_that_is_scrolled_away_is_not_overlooked():
    command = ["/usr/bin/python3", "-B", FORMS / "scrolled_form_gtk.py"]
    with seatproxy.launch(command, home="temporary", size=(400, 300)) as app:
        name, website = app.locator(label="Name"), app.locator(label="Website")
        name.filter(visible=True).fill("first")
        app.wait_for_window("0: first")
        picked = client_of(app).call(Pick(name.filter(visible=True).bounds().center))
        assert picked.source == 'app.locator(label="Name").filter(visible=True)'
        with pytest.raises(seatproxy.AmbiguousMatch, match="also out of view"):
            name.fill("which")
        with pytest.raises(seatproxy.Error, match="proves nothing"):
            website.count()
        website.fill("far")
        app.wait_for_window("32: far")
        website.press("Enter")
        expect(app.locator("slider")).to_have_value(50)
        with pytest.raises(seatproxy.NoMatch):  # and the wheel is not turned over the dialog
            app.locator(label="Line 1").fill("behind", timeout=1)
        expect(app.locator("slider")).to_have_value(50, timeout=1)
