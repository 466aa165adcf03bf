"""The inspector on whole jobs: recording a test, a tree of thousands, no tree at all, and a failed test."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import seatproxy
from seatproxy.linux import processes
from tests.fronts.cli.shell import finish
from tests.fronts.inspector import browsing
from tests.fronts.inspector.browsing import MARKUP, address, opened
from tests.support.leftovers import eventually

pytestmark = pytest.mark.xdist_group("inspector")

CROWD = """
from PyQt6.QtWidgets import *
app, area, rows = QApplication([]), QScrollArea(), QWidget()
column = QVBoxLayout(rows)
for number in range(3000):
    if number % 60 == 0:
        column.addWidget(group := QGroupBox(f"From {number}"))
        grid = QGridLayout(group)
    grid.addWidget(QPushButton(f"Item {number}"), number % 60 // 6, number % 6)
area.setWidget(rows)
area.resize(640, 480)
area.show()
app.exec()
"""


SAVING = """
import tkinter
root = tkinter.Tk()
root.bind("<F9>", lambda _: (open("saved", "x"), root.quit()))
root.mainloop()
"""


NO_TREE = """
import sys, tkinter
root = tkinter.Tk()
root.title(sys.argv[1])
root.geometry("400x300")
leave = lambda: (print(sys.argv[1], file=sys.stderr), sys.exit(3))
tkinter.Button(text="Leave now", font=("DejaVu Sans", -16), command=leave).place(x=40, y=24)
root.mainloop()
"""


@pytest.fixture(scope="module")
def chromium():
    with browsing.chromium() as browser:
        yield browser


def test_a_test_that_is_recorded_from_the_page_passes(chromium, shell):
    shell.ok("launch", "--name", "pad", "--home", "temporary", "--", "mousepad")
    with shell.in_process():
        app = seatproxy.connect("pad")
    mine = shell.home / "test_recorded.py"
    mine.write_text("mine")
    process = shell.start("inspect")
    with opened(chromium, address(process)) as inspector:
        page = inspector.page
        expect(page.get_by_role("button", name="Assert text")).to_be_disabled()
        inspector.press("Record")
        expect(inspector.status).to_have_text("Recording")
        page.keyboard.type('say "hi"')
        inspector.press("Assert text")
        page.mouse.click(*inspector.over(app.locator("textbox").bounds()))
        expect(inspector.recording).to_contain_text("to_have_text")
        inspector.press("Assert screenshot")
        inspector.row("menubar").click()
        expect(inspector.recording).to_contain_text("assert_screenshot(app")

        # A menu's item is told from what lies under it.
        page.mouse.click(*inspector.over(app.locator("menu", "Search").bounds()))
        item = app.locator("menuitem", "Go to...").bounds()
        expect(inspector.row("Go to...")).to_be_visible()
        inspector.press("Pick")
        page.mouse.move(*inspector.over(item))
        expect(page.locator(".row.hovered")).to_contain_text("Go to...")
        inspector.press("Drive")
        page.mouse.click(*inspector.over(item))
        expect(inspector.row('button"Cancel"')).to_be_visible()
        inspector.press("Assert visible")
        inspector.row('button"Cancel"').click()
        expect(inspector.recording).to_contain_text("to_be_visible")

        # What is done in the app's last moment is in the page too.
        page.mouse.click(*inspector.over(app.locator("button", "Cancel").bounds()))
        inspector.row('button"Cancel"').wait_for(state="detached")
        app.press_key("F9")
        shell.ok("stop")
        expect(inspector.recording).to_contain_text("F9")
        expect(inspector.status).to_have_text("App has exited")
        expect(inspector.row("menubar")).to_be_visible()
        page.reload()
        expect(inspector.row("menubar")).to_be_visible()
        expect(page.get_by_role("button", name="Record", exact=True)).to_be_disabled()
        inspector.press("Copy test")
        copied = page.evaluate("navigator.clipboard.readText()")
        inspector.press("Quit")
        assert "test_recorded_2.py" in finish(process).stderr
    assert (mine.read_text(), (shell.home / "test_recorded_2.py").read_text()) == ("mine", copied)
    replay = subprocess.run([sys.executable, "-m", "pytest", "test_recorded_2.py"], cwd=shell.home)
    assert replay.returncode == 0, copied


def test_a_program_that_is_launched_for_a_recording_saves_where_its_test_will(chromium, shell):
    process = shell.start(
        "inspect", "-o", "test_it.py", "--no-replay", "--sandbox", "--", "/usr/bin/python3", "-c", SAVING
    )
    with opened(chromium, address(process)) as inspector:
        expect(inspector.frame).to_be_visible()
        inspector.press("Record")
        expect(inspector.status).to_have_text("Recording")
        inspector.page.keyboard.press("F9")
        expect(inspector.status).to_have_text("App has exited")
        inspector.press("Quit")
        kept = Path(finish(process).stderr.partition(" is kept in ")[2].splitlines()[0])
    assert (kept / "saved").exists()
    shutil.rmtree(kept)
    source = (shell.home / "test_it.py").read_text()
    assert all(each in source for each in ("home=tmp_path", "cwd=tmp_path", "sandbox=True")), source
    assert "#" not in source and not (shell.home / "saved").exists()
    replay = [sys.executable, "-m", "pytest", "--basetemp", "run", "test_it.py"]
    assert subprocess.run(replay, cwd=shell.home).returncode == 0, source
    assert (shell.home / "run/test_it0/saved").exists()


def test_thousands_of_widgets_are_searched_and_only_those_in_view_drawn(chromium, shell):
    process = shell.start("inspect", "--home", "temporary", "--", "/usr/bin/python3", "-c", CROWD)
    with opened(chromium, address(process)) as inspector:
        page = inspector.page
        expect(page.locator("#widget-count")).to_contain_text("3,0")
        assert page.get_by_role("treeitem").count() < 100
        inspector.search.fill("item 2999")
        inspector.search.press("Enter")
        expect(inspector.field).to_have_value('app.locator(role="button", name="Item 2999")')
        expect(inspector.matches).to_contain_text("offscreen")
        inspector.search.fill("")
        expect(inspector.row("Item 2999")).to_be_in_viewport()
        page.get_by_role("tree").press("ArrowUp")
        expect(inspector.matches).to_contain_text("Item 2998")
        inspector.field.fill('locator("button")')
        expect(inspector.matches).to_contain_text("3,000 widgets match")
        inspector.press("Quit")
        assert finish(process).status == 0


def test_a_program_with_no_tree_is_picked_by_sight_and_shown_after_it_exits(chromium, shell):
    process = shell.start("inspect", "--home", "temporary", "--", "/usr/bin/python3", "-c", NO_TREE, MARKUP)
    with opened(chromium, address(process)) as inspector:
        page = inspector.page
        expect(page.get_by_role("heading")).to_have_text(MARKUP)
        expect(page.get_by_role("region", name="Widgets")).to_contain_text("does not describe this window")
        page.mouse.click(*inspector.at(100, 40))
        expect(inspector.field).to_have_value('app.locator(ocr="Leave now")')
        assert seatproxy.Rect(*inspector.bounds_of(page.locator(".box.match"))).contains(100, 40)
        page.mouse.click(*inspector.at(300, 200))
        expect(inspector.field).to_have_value("app.click(300, 200)")

        inspector.press("Drive")
        page.mouse.click(*inspector.at(100, 40))
        for look in (lambda: None, page.reload):
            look()
            expect(inspector.status).to_have_text("App has exited")
            expect(page.locator("#ending")).to_contain_text(MARKUP)
            expect(inspector.frame).to_be_visible()
            expect(page.get_by_role("button", name="Drive")).to_be_disabled()
            expect(page.locator("#made, img, .loading:visible")).to_have_count(0)
        inspector.press("Quit")
        assert finish(process).status == 0


FAILING = """
import pathlib, pytest

def test_passes(launch):
    pass

def test_fails(launch):
    app = launch(["foot", "--title=failing", "cat"])
    pathlib.Path("pid").write_text(str(app.pid))
    pytest.fail("<b id=made>wrong")

def test_fails_without_an_app():
    pytest.fail("also wrong")
"""


def test_pytest_waits_in_the_inspector_before_it_tears_a_failed_test_down(chromium, tmp_path):
    (tmp_path / "test_it.py").write_text(FAILING)
    command = [sys.executable, "-m", "pytest", "--seatproxy-inspect", "-pno:anyio", "-pno:hypothesispytest"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        try:
            url = next(line.strip() for line in run.stdout if line.startswith("http://"))
            with opened(chromium, url) as inspector:
                expect(inspector.page.get_by_role("heading")).to_have_text("failing")
                expect(inspector.status).to_have_text("Live")
                expect(inspector.page.locator("#failure")).to_contain_text("<b id=made>wrong")
                inspector.press("Resume tests")
                assert "2 failed, 1 passed" in run.stdout.read()
        finally:
            run.kill()
    assert eventually(lambda: not processes.stat(int((tmp_path / "pid").read_text())))
