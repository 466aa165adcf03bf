"""Seeded random walks through a form, with assertions, are recorded. Each test must pass, and do the same.

After each move the walker waits until its effect shows and the widgets have been read, so that no result
depends on the machine's speed. WALKS=5 in the environment tries that many seeds for each toolkit.
"""

import contextlib
import os
import random
import re
import subprocess
import sys

import pytest
from PIL import Image

import seatproxy
from seatproxy import expect
from seatproxy.client.handles import client_of
from seatproxy.protocol.recording import AddAssertion, Pick, StartRecording, StopRecording
from seatproxy.protocol.windows import Describe
from tests.support.recording import ledger, order_form

TOOLKITS = ["gtk3", "gtk4", "qt6", "tk"]
WORDS = ["Harbour", "Lantern", "Meadow", "Compass"]


class Walker:
    """Sends only what a person can: clicks at a point, and keys."""

    def __init__(self, app, by_sight, seed):
        self.app, self.by_sight, self.random = app, by_sight, random.Random(seed)
        self.call, self.assertions, self.words = client_of(app).call, 0, self.random.sample(WORDS, len(WORDS))

    def walk(self):
        moves = [self.type_a_name, self.tick, self.leave_a_menu, self.export, self.rename, self.use_the_slip]
        moves += [] if self.by_sight else [self.choose_paper, self.turn_the_page]
        for move in self.random.sample(moves, len(moves)):
            move()
        self.click(self.find("button", "Send"))

    def find(self, role, name):
        return self.app.locator(ocr=name) if self.by_sight else self.app.locator(role, name)

    def item(self, name):
        return self.find(None, name).first

    def look(self):
        self.app.wait_idle()
        with contextlib.suppress(seatproxy.NoMatch):
            self.call(Pick((1, 1)))

    def click(self, locator, across=None):
        bounds = locator.bounds()
        self.look()
        self.app.click(bounds.center[0] if across is None else bounds.x + across, bounds.center[1])

    def press(self, key):
        self.look()
        self.app.press_key(key)

    def claim(self, locator, *kinds):
        point = locator.bounds().center
        self.call(AddAssertion("visible" if self.by_sight else self.random.choice(kinds), point))
        self.assertions += 1

    def type_into(self, label):
        word = self.words.pop()
        if self.by_sight:
            self.click(self.app.locator(ocr=label), 150)
        else:
            self.click(self.app.locator(label=label))
        self.look()
        self.app.type_text(word)
        shown = self.app.locator(ocr=word) if self.by_sight else self.app.locator("textbox", text=word)
        expect(shown).to_be_visible()
        self.claim(shown, "text")

    def wait_for_windows(self, count):
        expect.poll(lambda: len(self.app.windows)).to_equal(count)

    def wait_for_menus(self, count):
        expect.poll(lambda: sum(each.is_popup for each in self.call(Describe()).places)).to_equal(count)

    def open_the_menu(self):
        self.click(self.item("File"))
        self.wait_for_menus(1)

    def type_a_name(self):
        self.type_into("Name")

    def tick(self):
        self.click(box := self.find("checkbox", "Gift wrap"), 10)
        self.claim(box, "visible", "text")

    def leave_a_menu(self):
        self.open_the_menu()
        self.claim(self.item("Rename"), "visible", "text")
        self.press("Escape")
        self.wait_for_menus(0)

    def export(self):
        self.open_the_menu()
        if early := self.random.random() < 0.5:
            self.claim(self.item("Rename"), "visible", "text")
        submenu = self.item("Export").bounds()
        self.look()
        self.app.move(*submenu.center)
        self.wait_for_menus(2)
        pdf = self.item("As PDF" if self.by_sight else "As PDF…")
        if not early:
            self.claim(pdf, "visible", "text")
        self.click(pdf)
        self.wait_for_menus(0)

    def rename(self):
        self.open_the_menu()
        self.click(self.item("Rename"))
        self.app.wait_for_window("Rename")
        self.claim(self.app.locator(**{"ocr" if self.by_sight else "label": "Title"}), "text")
        self.press("Enter")
        expect.poll(lambda: all(each.title != "Rename" for each in self.app.windows)).to_be_truthy()
        self.claim(self.find("button", "Send"), "visible", "text")

    def use_the_slip(self):
        self.press("F7")
        slip, order = self.app.wait_for_window("slip"), self.app.windows[0]
        if self.random.random() < 0.5:
            self.claim(self.find("button", "Stamp"), "visible", "text")
        order.activate()
        self.claim(self.find("button", "Send"), "visible", "text")
        slip.activate()
        self.type_into("Note")
        self.click(self.find("button", "Stamp"))
        self.look()
        order.activate()

    def choose_paper(self):
        self.click(self.app.locator("combobox"))
        option = self.item(self.random.choice(["Legal", "Tabloid"]))
        self.claim(option, "visible")
        self.click(option)
        self.wait_for_menus(0)

    def turn_the_page(self):
        self.click(self.find("tab", "Back"))
        self.claim(self.find("button", "Burn"), "screenshot")
        self.click(self.find("button", "Burn"))


@pytest.mark.parametrize("number", range(int(os.environ.get("WALKS", 1))))
@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_a_recorded_walk_passes_and_does_the_same(toolkit, number, tmp_path, monkeypatch):
    file, recorded, replayed = (tmp_path / each for each in ("test_walk.py", "recorded", "replayed"))
    monkeypatch.setenv("LEDGER", str(recorded))
    with seatproxy.launch(order_form(toolkit), home="temporary", display="headless") as app:
        walker = Walker(app, toolkit == "tk", f"{toolkit} {number}")
        walker.call(StartRecording(os.fsencode(file)))
        walker.walk()
        expect.poll(lambda: ledger(recorded)[-1][0]).to_equal("Send")
        source = walker.call(StopRecording()).source
    print(source)
    assert source.count("expect(") + source.count("assert_screenshot(") == walker.assertions
    for word in set(WORDS) - set(walker.words):
        assert source.count(f'"{word}"') == 2  # typed, and asserted
    source += f'    expect.poll(lambda: open({str(replayed)!r}).read()).to_contain("Send")\n'
    file.write_text(source)
    monkeypatch.setenv("LEDGER", str(replayed))
    assert_passes(file)
    assert ledger(replayed) == ledger(recorded)


def test_a_file_saved_in_the_working_folder_and_a_title_with_its_path_hold_in_the_next_run(tmp_path):
    file = tmp_path / "test_save.py"
    with seatproxy.launch(["mousepad"], home="temporary", cwd=tmp_path, display="headless") as app:
        walker = Walker(app, False, 0)
        walker.call(StartRecording(os.fsencode(file)))
        walker.press("ctrl+shift+s")
        expect(app.locator(label="Name")).to_be_focused()
        walker.look()
        app.type_text("note.txt")
        walker.click(app.locator("button", "Save"))
        app.wait_for_window("note.txt")
        walker.wait_for_windows(1)
        walker.call(AddAssertion("screenshot", re.search(r"e\d+(?=\])", app.tree())[0]))
        source = walker.call(StopRecording()).source
    assert 'choose_files([tmp_path / "note.txt"])' in source and "masks=" in source, source
    assert (tmp_path / "note.txt").exists()
    assert_passes(file)


def test_a_file_of_the_persons_that_was_replaced_is_not_replaced_again_by_the_test(tmp_path):
    file, theirs = tmp_path / "test_replace.py", tmp_path / "theirs.txt"
    theirs.write_text("old")
    with seatproxy.launch(["mousepad"], home="temporary", display="headless") as app:
        walker = Walker(app, False, 0)
        walker.call(StartRecording(os.fsencode(file)))
        walker.press("ctrl+shift+s")
        expect(app.locator(label="Name")).to_be_focused()
        walker.look()
        app.type_text(str(theirs))
        walker.look()
        walker.press("Enter")
        walker.click(app.locator("button", "Replace"))
        app.wait_for_window("theirs.txt")
        walker.wait_for_windows(1)
        source = walker.call(StopRecording()).source
    assert theirs.read_text() == "" and "shutil.copy(" in source, source
    theirs.write_text("later work")
    assert_passes(file)
    assert theirs.read_text() == "later work"


def test_screenshots_of_a_field_whose_caret_fades_hold_in_the_next_run(tmp_path):
    file = tmp_path / "test_caret.py"
    with seatproxy.launch(["gnome-calculator"], home="temporary", display="headless") as app:
        walker = Walker(app, False, 0)
        walker.call(StartRecording(os.fsencode(file)))
        for digit in "12345":  # each at another moment of the blinking
            walker.press(digit)
            walker.claim(app.locator("textbox", text=digit), "screenshot")
        print(walker.call(StopRecording()).source)
    assert_passes(file)


QT_EDITOR = """
import sys
from pathlib import Path
from PyQt6.QtWidgets import *
app, window = QApplication([]), QMainWindow()
window.setCentralWidget(area := QTextEdit())

def load(path):
    window.setWindowTitle(path), area.setPlainText(Path(path).read_text())

def save():
    Path(window.windowTitle()).write_text(area.toPlainText())

menu = window.menuBar().addMenu("File")
menu.addAction("Open", "ctrl+o", lambda: load(QFileDialog.getOpenFileName(window, "Open", sys.argv[1])[0]))
menu.addAction("Save", "ctrl+s", save)
load(sys.argv[1]), window.show(), app.exec()
"""


@pytest.mark.parametrize("command", [["mousepad"], ["/usr/bin/python3", "-c", QT_EDITOR]], ids=["gtk", "qt"])
def test_a_file_that_was_opened_by_clicks_and_saved_is_not_changed_again_by_the_test(command, tmp_path):
    file, first, mine = tmp_path / "test_open.py", tmp_path / "docs/first.txt", tmp_path / "docs/mine.txt"
    first.parent.mkdir(), first.write_text("first"), mine.write_text("precious")
    for each in (first, mine):
        os.utime(each, (0, 0))
    with seatproxy.launch([*command, str(first)], home="temporary", display="headless") as app:
        walker, text = Walker(app, False, 0), app.locator("textbox").filter(visible=True)
        walker.call(StartRecording(os.fsencode(file)))
        walker.press("ctrl+o")
        walker.click(app.locator(name="mine.txt").last)
        walker.click(app.locator("button", "Open"))
        expect(text).to_have_text("precious")
        walker.claim(text, "text")
        walker.press("X")
        walker.press("ctrl+s")
        expect.poll(mine.read_text).to_equal("Xprecious")
        walker.claim(text, "text")
        source = walker.call(StopRecording()).source
    assert "choose_files([shutil.copy(" in source and "click" not in source, source
    assert_passes(file)
    assert mine.read_text() == "Xprecious"


ECHO = """
from PyQt6.QtCore import *
from PyQt6.QtGui import *
from PyQt6.QtWidgets import *
app, window = QApplication([]), QWidget(windowTitle="Echo")
form = QFormLayout(window)
form.addRow("API token", token := QLineEdit())
form.addRow(echo := QLabel("nothing"))
form.addRow(drawn := QLabel(accessibleName="Drawn", minimumSize=QSize(300, 40)))
form.addRow(QPushButton("Go"))


def draw(text):
    picture = QPixmap(300, 40)
    picture.fill()
    painter = QPainter(picture)
    painter.setPen(QColor("red"))
    painter.setFont(QFont("DejaVu Sans", 14))
    painter.drawText(10, 28, f"Saved {text}")
    painter.end()
    drawn.setPixmap(picture)


token.textChanged.connect(draw)
token.textChanged.connect(lambda text: echo.setText(f"Got {text}"))
window.show()
app.exec()
"""


def test_a_secret_that_the_app_shows_is_left_out_of_a_baseline(tmp_path, monkeypatch):
    file = tmp_path / "test_echo.py"
    with seatproxy.launch(["/usr/bin/python3", "-c", ECHO], home="temporary", display="headless") as app:
        walker = Walker(app, False, 0)
        walker.call(StartRecording(os.fsencode(file)))
        app.type_text("tok12345")
        showing = [app.locator("textbox").bounds(), app.locator("text", "Got tok12345").bounds()]
        with pytest.raises(seatproxy.Refused, match="secret"):
            walker.call(AddAssertion("screenshot", showing[1].center))
        walker.call(AddAssertion("screenshot", re.search(r"e\d+(?=\])", app.tree())[0]))
        corner = app.locator("window").bounds()
        assert "tok12345" not in walker.call(StopRecording()).source
    (path,) = tmp_path.glob("baselines/*/*.png")

    def assert_is_hidden():
        baseline = Image.open(path).convert("RGB")
        assert baseline.getbbox()
        assert not any(baseline.crop(each.moved(-corner.x, -corner.y).corners).getbbox() for each in showing)
        assert (255, 0, 0) not in {colour for _, colour in baseline.getcolors(1 << 24)}

    assert_is_hidden()
    monkeypatch.setenv("PASSWORD", "another")
    assert_passes(file)
    path.unlink()
    assert_passes(file, "--seatproxy-update")
    assert_is_hidden()


def assert_passes(file, *options):
    command = [sys.executable, "-m", "pytest", "-pseatproxy.testing.plugin", "--seatproxy-trace=none", file]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    ran = subprocess.run([*command, *options], cwd=file.parent, env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
