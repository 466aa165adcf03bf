"""The trace page works in Firefox, as it does in Chromium."""

import io

import numpy as np
from PIL import Image

from seatproxy.trace import render
from tests.apps.trace_page.firefox import ARROW_DOWN, ESCAPE, firefox
from tests.fronts.plugin.conftest import Project

FAILING_TEST = """
def test_note(launch, assert_screenshot):
    app = launch(["mousepad"])
    app.locator("textbox").fill("Dear Ada,")
    assert_screenshot(app.capture())
    app.menu("Search", "Go to")
    app.locator("button", "Cancel").click()
    app.locator("textbox").fill("Dear Ada.")
    assert_screenshot(app, timeout=0.1)
"""
CHOSEN = "#steps [aria-selected=true]"


def test_a_failed_test_is_shown_searched_and_linked(tmp_path):
    project = Project(tmp_path)
    project.write(FAILING_TEST)
    project.run("--seatproxy-update", status=1)
    (log,) = project.results.rglob("trace.jsonl")
    (home := tmp_path / "firefox").mkdir()
    with firefox(home) as tab:
        tab.open(render(log.parent))
        tab.wait_for_text("#verdict", "Failed")
        tab.wait_for_text(CHOSEN, "7assert_screenshot")
        tab.wait_for("document.querySelector('.zoomed .changed') !== null")
        pixels = np.asarray(Image.open(io.BytesIO(tab.screenshot())).convert("RGB"))
        assert (pixels == (255, 0, 0)).all(axis=2).any(), "no differing pixel is in view"

        tab.press("/column number")  # which only the dialog says
        tab.wait_for_text(CHOSEN, "Search › Go to")
        tab.press(ESCAPE + ARROW_DOWN)
        tab.wait_for("location.hash === '#step-5'")
        tab.reload()
        tab.wait_for_text("#tree [aria-selected=true]", "Cancel")
        tab.wait_for("document.querySelector('#stage img')?.naturalWidth > 0")
        tab.click("#tree [aria-selected=true] .role")
        tab.press(ARROW_DOWN)
        tab.wait_for_text("#tree [aria-selected=true]", "Jump to")
        tab.wait_for_text(CHOSEN, "Cancel")
        assert tab.complaints == []
