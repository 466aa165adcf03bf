"""The trace page works in Firefox, as it does in Chromium."""

import numpy as np
from PIL import Image

from seatproxy import expect
from seatproxy.trace import render
from tests.fronts.plugin.conftest import Project
from tests.support.firefox import firefox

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
    with firefox(render(log.parent).as_uri(), 1280, 720) as page:
        page.expect_text("#verdict", "Failed")
        page.expect_text("#call h2", "7. assert_screenshot")
        page.box(".zoomed .changed")
        page.screenshot(tmp_path / "page.png")
        pixels = np.asarray(Image.open(tmp_path / "page.png").convert("RGB"))
        assert (pixels == (255, 0, 0)).all(axis=2).any(), "no differing pixel is in view"

        page.type("/column number")  # which only the dialog says
        page.expect_text(CHOSEN, "Search › Go to")
        page.press("Escape")
        page.press("ArrowDown")
        expect.poll(lambda: page.evaluate("location.hash")).to_equal("#step-5")
        page.call("browsingContext.reload", wait="complete")
        page.box("#stage img")
        page.click("#tree [aria-selected=true]", "Cancel")
        page.press("ArrowDown")
        page.expect_text("#tree [aria-selected=true]", "Jump to")
        page.expect_text(CHOSEN, "Cancel")
