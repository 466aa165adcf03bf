"""Framed windows are raised, dragged, maximized and closed, and their widgets are still found."""

from pathlib import Path

import pytest

import seatproxy
from seatproxy import expect

FORM = Path(__file__).parent / "forms/framed_qt.py"


def active(app):
    return next(window.title for window in app.windows if window.active)


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_framed_window_is_managed_by_mouse_and_keys(tmp_path, transport):
    (log := tmp_path / "log").touch()
    command = ["/usr/bin/python3", FORM, log]
    options = {"screen": (600, 500), "home": "temporary", "window": "Publish"}
    with seatproxy.launch(command, transport=transport, **options) as app:
        publish, field = app.locator("button", "Publish"), app.locator("textbox", "Field")
        assert publish.bounds() == (240, 230, 120, 40)
        app.locator(ocr="Publish").click()  # and not the title
        app.locator("button", "Under").click()
        expect.poll(lambda: log.read_text().split()).to_equal(["publish", "under"])

        assert active(app) == "main"
        app.press_key("alt+Tab")
        assert active(app) == "Publish"
        app.drag(250, 186, 150, 336)
        assert publish.bounds() == (140, 380, 120, 40)
        app.click(303, 336)
        expect.poll(lambda: app.windows[1].size).to_equal((600, 472))
        assert publish.bounds() == (90, 58, 120, 40)
        app.click(553, 14)
        expect.poll(lambda: app.windows[1].size).to_equal((300, 100))
        publish.click()
        app.click(335, 336)
        expect.poll(lambda: log.read_text().split()[2:]).to_equal(["publish", "closed"])

        field.click()
        app.press_key("alt+Tab")  # had the app seen Alt go down and up, its menu bar would get the letters
        app.type_text("fix")
        expect(field).to_have_value("fix")
