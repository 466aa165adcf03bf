"""Recording from the inspector's page, and how the page ends, in Chromium and in Firefox."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import seatproxy
from seatproxy.client.client import Client
from seatproxy.inspector import InspectedApp
from seatproxy.linux import processes
from seatproxy.protocol.requests import WaitForApp
from tests.fronts.cli.shell import finish
from tests.fronts.inspector import browsing
from tests.fronts.inspector.browsing import address, opened
from tests.support.firefox import firefox
from tests.support.recording import statements

pytestmark = pytest.mark.xdist_group("inspector")

TWO_APPS = """
def test_fails(launch):
    first = launch(["foot", "--title=first", "cat"])
    second = launch(["foot", "--title=second", "cat"])
    second.type_text("earlier")
    assert False
"""


@pytest.fixture(scope="module")
def browser():
    with browsing.chromium() as running:
        yield running


def test_saving_a_file_is_recorded_in_a_narrow_firefox_and_passes_its_replay(shell, tmp_path):
    process = shell.start("inspect", "--size", "800x600", "--", "mousepad", env={"TMPDIR": str(tmp_path)})
    with firefox(address(process), width=683) as page:
        (socket,) = shell.home.glob("seatproxy-*/control")
        client = Client(str(socket.parent), 30, lambda: None, owns=False)
        app = seatproxy.App(client, client.call(WaitForApp()))

        def click(locator):
            (x, y), shown = locator.bounds().center, page.box("canvas")
            scale = shown["width"] / app.capture().width
            page.click_at(shown["x"] + x * scale, shown["y"] + y * scale)

        page.click("button", "Record")
        page.expect_text("#status", "Recording")
        page.box("button", "Stop")
        assert page.box("button", "Screenshot")["right"] <= page.box("#search")["x"]
        page.type("Dear all")
        seatproxy.expect(app.locator("textbox")).to_have_text("Dear all")
        page.press("Control", "Alt")
        assert page.evaluate("document.activeElement.textContent") == "Drive"
        click(app.locator("menu", "File"))
        page.expect_text("#tree", "Save As...")
        page.click("button", "Text")
        page.click("[role=treeitem]", "Save As...")
        page.expect_text("#recording", "to_have_text")
        page.screenshot(tmp_path / "recording.png")
        click(app.locator("menuitem", "Save As..."))
        seatproxy.expect(app.locator(label="Name")).to_be_focused()
        page.type("note.txt")
        page.expect_text("#recording", 'fill("note.txt")')
        page.press("Enter")
        page.expect_text("#recording", "choose_files")
        page.expect_text("#tree", "note.txt - Mousepad")
        page.click("button", "Text")
        page.click("[role=treeitem]", "Dear all")
        page.expect_text("#recording", 'to_have_text("Dear all")')
        page.click("button", "Stop")
        page.expect_text("#replay", "The test ", timeout=120)
        page.screenshot(tmp_path / "replayed.png")
        source = (shell.home / "test_recorded.py").read_text()
        assert "The test passed" in page.evaluate("document.querySelector('#recording').innerText")
        page.click("button", "Quit")
        page.expect_text("#status", "Finished")
        page.screenshot(tmp_path / "finished.png")
        assert finish(process).status == 0
    assert statements(source)[1:5] == [
        'app.locator(role="menu", name="File").click()',
        'expect(app.locator(role="menuitem", name="Save As...")).to_have_text("Save As...")',
        'app.menu("Save As...")',
        'app.choose_files([tmp_path / "note.txt"])',
    ]
    assert not (shell.home / "note.txt").exists()
    assert [each.read_text() for each in tmp_path.rglob("note.txt")] == ["Dear all"]


def test_input_and_stop_wait_for_an_assertion_that_is_being_made(browser, shell):
    process = shell.start("inspect", "--no-replay", "--home", "temporary", "--", "mousepad")
    with opened(browser, address(process)) as inspector:
        inspector.press("Record")
        expect(inspector.page.locator("#keys")).to_be_focused(timeout=30_000)
        inspector.press("Assert screenshot")
        inspector.row("textbox").click()
        inspector.page.locator("#keys").press("Home")
        inspector.press("Stop")
        expect(inspector.page.locator("#record")).to_have_text("Record", timeout=60_000)
        source = inspector.recording.locator("pre").text_content()
    assert 0 < source.index("    assert_screenshot(") < source.index('"Home"'), source


def test_resume_ends_a_recording_whole_and_says_where_it_is(browser, tmp_path):
    (tmp_path / "test_it.py").write_text(TWO_APPS)
    command = [sys.executable, "-m", "pytest", "--seatproxy-inspect", "-pno:anyio", "-pno:hypothesispytest"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        try:
            next(line for line in run.stdout if line == "App 2: the window 'second'\n")
            with opened(browser, run.stdout.readline().strip()) as inspector:
                expect(inspector.page.get_by_role("heading")).to_have_text("second")
                expect(inspector.page.locator("#failure")).to_contain_text("App 2")
                inspector.press("Record")
                expect(inspector.recording).to_contain_text("The app was already in use")
                expect(inspector.page.locator("#keys")).to_be_focused()
                inspector.page.keyboard.press("F9")
                inspector.press("Resume tests")
                expect(inspector.status).to_have_text("Finished")
                inspector.page.screenshot(path=tmp_path / "resumed.png")
                expect(inspector.page.locator(".banner.bad:visible")).to_have_count(0)
                shown, said = inspector.recording.locator("pre").text_content(), run.stdout.read()
        finally:
            run.kill()
    assert shown == Path(said.partition("Recorded ")[2].splitlines()[0]).read_text()
    assert "F9" in shown and "home=tmp_path" in shown and "/pytest-" not in shown
    assert "recorded.py: The test passed" in said


def test_what_someone_else_wrote_in_the_file_is_not_replayed(tmp_path):
    file = tmp_path / "test_it.py"
    with seatproxy.launch(["foot", "cat"], home="temporary") as app:
        inspected = InspectedApp(app, file)
        inspected.start_recording()
        app.press_key("F9")
        seatproxy.expect.poll(lambda: inspected.script().steps).to_equal(1)
    file.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    inspected.leave()
    inspected.report((said := []).append)
    assert "may have been edited" in said[-1] and not (tmp_path / "ran").exists()


def test_a_frozen_seat_is_not_said_to_have_exited_and_is_followed_again(browser, shell, tmp_path):
    shell.ok("launch", "--name", "it", "--", "foot", "cat")
    with shell.in_process():
        seat = processes.stat(seatproxy.connect("it").pid).parent
    with opened(browser, address(shell.start("inspect"))) as inspector:
        expect(inspector.status).to_have_text("Live")
        os.kill(seat, signal.SIGSTOP)
        try:
            expect(inspector.status).to_have_text("Not responding", timeout=90_000)
            inspector.page.screenshot(path=tmp_path / "frozen.png")
        finally:
            os.kill(seat, signal.SIGCONT)
        expect(inspector.status).to_have_text("Live")
        expect(inspector.page.locator(".banner:visible")).to_have_count(0)
