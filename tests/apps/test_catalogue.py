"""Debian's apps, used as a newcomer would: default options, an empty home, and no waiting by the clock.

Each test opens a menu or a dialog, if the app has any, types, and checks what the app saved or shows.
"""

import contextlib
import gzip
import os
import re
import sqlite3
import subprocess
import wave
import zlib
from pathlib import Path

import numpy
import pytest
from PIL import Image

import seatproxy
from seatproxy import expect

TEXT = "Grüße, 你好 (42)"
ASCII = "Hello, all (42)"  # for apps that know no more


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """It is the working directory too, of the test and so of the app."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return tmp_path


@pytest.fixture
def start(home):
    """The timeout is for a first start on a loaded machine."""
    with contextlib.ExitStack() as running:
        yield lambda *command: running.enter_context(seatproxy.launch(command, home=home, timeout=90))


def press(app, *keys):
    for key in keys:
        app.press_key(key)


def answer(app, dialog, text):
    app.wait_for_window(dialog)
    app.type_text(f"{text}\n")


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options).stdout


def assert_saved(name, part, read=Path.read_text):
    expect.poll(lambda: read(Path(name))).to_contain(part)


def gunzipped(path):
    return gzip.decompress(path.read_bytes()).decode()


def colours(path):
    return [colour for _, colour in Image.open(path).convert("RGB").getcolors(1 << 24)]


def pitch(path):
    """In hertz, by how often the first second crosses zero."""
    with wave.open(str(path)) as sound:
        samples = numpy.frombuffer(sound.readframes(sound.getframerate()), "<i2")
    return round(numpy.count_nonzero(numpy.diff(samples > 1000)) / 2)


# GTK 2


def test_mtpaint(start):
    app = start("mtpaint")
    app.wait_for_window("Settings Toolbar").close()
    press(app, "F4")
    app.drag(200, 200, 300, 200)
    press(app, "ctrl+s")
    answer(app, "Save Image", "line.png")
    assert_saved("line.png", (255, 0, 0), colours)


def test_sylpheed(start):
    app = start("sylpheed")
    app.wait_for_window("Mailbox setting")
    press(app, "Enter")
    app.wait_for_window("New account setup").close()
    answer(app, "Cancel", "")
    press(app, "alt+f", "f", "Enter")
    answer(app, "New folder", "Bills")
    expect.poll(Path("Mail/Bills").is_dir).to_be_truthy()


# GTK 3 and 4


def test_mousepad(start):
    app = start("mousepad")
    app.type_text(TEXT)
    press(app, "alt+f", "a")
    answer(app, "Save As", "note.txt")
    assert_saved("note.txt", TEXT)


def test_geany(start):
    Path("note.txt").write_text("one two one\n")
    app = start("geany", "note.txt")
    app.menu("Search", "Replace...")
    app.wait_for_window("Replace")
    app.type_text(f"\t{TEXT}")
    app.locator(name="Replace All").click()
    app.locator(role="button", name="In Document").click()
    press(app, "ctrl+s")
    assert_saved("note.txt", f"{TEXT} two {TEXT}")


def test_thunar(start):
    app = start("thunar")
    press(app, "alt+f", "f")
    answer(app, "Create New Folder", TEXT)
    expect.poll(Path(TEXT).is_dir).to_be_truthy()


def test_gnumeric(start):
    app = start("gnumeric")
    app.type_text(f"{TEXT}\n6\n=A2*7\n")
    press(app, "alt+f", "a")
    answer(app, "Save", "sums")
    assert_saved("sums.gnumeric", TEXT, gunzipped)
    assert output_of("ssconvert", "-T", "Gnumeric_stf:stf_csv", "sums.gnumeric", "fd://1").endswith("6\n42\n")


def test_xournalpp(start):
    app = start("xournalpp")
    app.drag_along([(300, 300), (400, 350), (500, 300)])
    press(app, "ctrl+shift+t")
    app.click(300, 450)
    app.type_text(TEXT)
    press(app, "Escape", "ctrl+s")
    app.wait_for_window("Save File")
    press(app, "ctrl+a")
    app.type_text("page.xopp\n")
    assert_saved("page.xopp", TEXT, gunzipped)
    assert_saved("page.xopp", '<stroke tool="pen"', gunzipped)


def test_gvim(start):
    app = start("gvim", "note.txt")
    app.type_text(f"i{TEXT}")
    press(app, "Escape", "alt+f", "s")
    assert_saved("note.txt", TEXT)


def test_gnome_text_editor(start, home):
    Path("note.txt").write_text("first\n")
    app = start("gnome-text-editor")
    press(app, "ctrl+o")
    answer(app, "Open", home / "note.txt")
    app.wait_for_window("note.txt")
    app.type_text(TEXT)
    press(app, "ctrl+a", "ctrl+c")
    expect.poll(app.get_clipboard).to_equal(f"{TEXT}first")


def test_gnome_calculator(start):
    app = start("gnome-calculator")
    app.type_text("6*7\n")
    expect(app.locator(role="textbox").nth(0)).to_have_text("42")
    app.menu("Primary menu", "Preferences")
    app.wait_for_window("Preferences")


# Qt 5 and 6


def test_kate(start):
    Path("empty.txt").touch()
    app = start("kate", "empty.txt")
    app.type_text(TEXT)
    press(app, "alt+f", "a")
    answer(app, "Save File", "note.txt")
    assert_saved("note.txt", TEXT)


def test_speedcrunch(start):
    app = start("speedcrunch")
    app.type_text("6*7\n")
    app.menu("Edit", "Copy Last Result")
    expect.poll(app.get_clipboard).to_equal("42")


def test_sqlitebrowser(start):
    app = start("sqlitebrowser")
    press(app, "alt+f", "n")
    answer(app, "Choose a filename", "a.db")
    app.wait_for_window("Edit table")
    app.type_text(TEXT)
    app.locator(role="button", name="Add").click()
    app.locator(role="button", name="OK").click()
    press(app, "ctrl+s")
    with contextlib.closing(sqlite3.connect("a.db")) as database:
        expect.poll(lambda: list(database.execute("select name from sqlite_master"))).to_equal([(TEXT,)])


def test_keepassxc(start):
    Path("a.xml").write_text("<KeePassFile><Root><Group><Name>All</Name></Group></Root></KeePassFile>")
    output_of("keepassxc-cli", "import", "-pt100", "a.xml", "a.kdbx", input=f"{TEXT}\n" * 2, check=True)
    app = start("keepassxc", "a.kdbx")
    app.type_text(f"{TEXT}\n", secret=True)
    app.wait_for_window("a.kdbx - KeePassXC")
    press(app, "alt+e", "n")
    app.type_text("Bank\n")
    expect.poll(lambda: output_of("keepassxc-cli", "ls", "a.kdbx", input=TEXT)).to_equal("Bank\n")


def test_qt_designer(start):
    app = start("/usr/lib/qt6/bin/designer")
    app.locator(role="button", name="Create").click()
    app.drag(60, 160, 500, 200)  # a layout, from the list of widgets onto the form
    press(app, "ctrl+s")
    answer(app, "Save Form", "form.ui")
    assert_saved("form.ui", "QHBoxLayout")


# LibreOffice


def test_libreoffice_calc(start):
    app = start("soffice", "--calc")
    app.wait_for_window("Tip of the Day").close()
    app.type_text(f"{TEXT}\n6\n=A2*7\n")
    press(app, "alt+f", "a")
    answer(app, "Save", "sums.fods")
    assert_saved("sums.fods", 'table:formula="of:=[.A2]*7" office:value-type="float" office:value="42"')
    assert_saved("sums.fods", TEXT)


# wxWidgets


def test_audacity(start, home):
    app = start("audacity")
    app.wait_for_window("Welcome").close()
    app.menu("Generate", "Tone...")
    app.locator(role="textbox", label=re.compile("Frequency")).fill("1000")
    app.locator(role="button", name="Generate").click()
    app.menu("File", "Export", "Export as WAV")
    app.wait_for_window("Export Audio")
    press(app, "ctrl+a")
    app.type_text(f"{home}/tone.wav\n")
    app.wait_for_window("Metadata")
    app.locator(role="button", name="OK").click()
    expect.poll(lambda: pitch("tone.wav")).to_equal(1000)


def test_treesheets(start):
    def cells(path):
        return zlib.decompress(b"x" + path.read_bytes().partition(b"Dx")[2])

    app = start("treesheets")
    press(app, "ctrl+n")
    answer(app, "New Sheet", "2")
    app.type_text(f"{TEXT}\n")
    press(app, "ctrl+s")
    answer(app, "Choose", "sheet.cts")
    assert_saved("sheet.cts", TEXT.encode(), cells)


# FLTK, Tk, Swing, Motif and Athena


def test_dillo(start, home):
    Path("page.html").write_text("<html><head><title>Arrived</title></head></html>")
    app = start("dillo")
    press(app, "ctrl+l")
    app.type_text(f"file:{home}/page.html\n")
    app.wait_for_window("Arrived")
    app.click(20, 12)  # File
    app.locator(ocr="New window").click()
    expect.poll(lambda: len(app.windows)).to_equal(2)


def test_fluid(start):
    Path("form.fl").write_text("version 1.0308\n")
    app = start("fluid", "form.fl")
    app.wait_for_window("Widget Bin")
    app.click(20, 287)  # its button for a declaration
    app.wait_for_window("Declaration")
    app.click(200, 50, count=3)
    app.type_text("int answer;\n")
    press(app, "ctrl+s")
    assert_saved("form.fl", "decl {int answer;}")


def test_idle(start):
    app = start("idle")
    press(app, "alt+f", "n")
    app.wait_for_window("untitled")
    app.type_text(f"# {TEXT}")
    press(app, "ctrl+s")
    answer(app, "Save As", "script.py")
    assert_saved("script.py", TEXT)


def test_git_gui(start):
    Path(".gitconfig").write_text("[user]\nname = Test\nemail = test@localhost\n")
    subprocess.run("git init -q . && git add .gitconfig", shell=True, check=True)
    app = start("git", "gui")
    app.type_text(TEXT)
    press(app, "ctrl+Enter")
    expect.poll(lambda: output_of("git", "log", "--format=%s")).to_equal(f"{TEXT}\n")
    press(app, "ctrl+n")
    answer(app, "Create Branch", "topic")
    expect.poll(lambda: output_of("git", "branch", "--show-current")).to_equal("topic\n")


def test_jedit(start):
    app = start("jedit")
    app.wait_for_window("jEdit Help").close()
    app.type_text(TEXT)
    press(app, "ctrl+s")
    answer(app, "File Browser", "note.txt")
    assert_saved("note.txt", TEXT)


def test_nedit(start):
    app = start("nedit")
    app.type_text(ASCII)
    press(app, "alt+f", "a")
    answer(app, "Save File As", "note.txt")
    assert_saved("note.txt", ASCII)


def test_emacs(start):
    app = start("emacs", "note.txt")
    app.type_text(TEXT)
    app.click(20, 12)  # File
    app.click(30, 148)  # Save
    assert_saved("note.txt", TEXT)


# SDL, and apps that draw everything themselves


def test_grafx2(start):
    app = start("grafx2")
    app.click(440, 385)  # Layers, on the welcome screen
    app.drag(100, 100, 200, 100)
    press(app, "F2")
    app.click(450, 143)  # the end of the file's name
    press(app, *["BackSpace"] * len("NO_NAME.GIF"))
    app.type_text("wheel.gif\n")
    expect.poll(lambda: len(colours("wheel.gif"))).to_equal(2)


def test_dosbox(start):
    app = start("dosbox", ".")
    app.type_text("echo (A")
    press(app, "l", "shift+l")  # which it would repeat by itself, if they were held for half a second
    app.type_text(")>n\n")
    assert_saved("N", "(AlL)")


def test_alacritty(start):
    app = start("alacritty", "-e", "sh")
    app.type_text(f"echo '{TEXT}' >note.txt\n")
    assert_saved("note.txt", TEXT)


def test_mpv(start):
    app = start("mpv", "av://lavfi:testsrc=size=320x240")
    app.wait_for_change()
    press(app, "space", "`")
    app.type_text("screenshot-to-file Still.png video\n")
    expect.poll(lambda: Image.open("Still.png").size).to_equal((320, 240))


# Browsers


@pytest.mark.parametrize(
    "command",
    [["firefox-esr"], ["chromium", *["--no-sandbox"] * (os.geteuid() == 0)]],
    ids=lambda each: each[0],
)
def test_browser(start, home, command):
    Path("page.html").write_text("<button onclick='document.title = prompt(`Title`)'>Ask</button>")
    app = start(*command, f"file://{home}/page.html")
    app.locator(role="button", name="Ask").click()
    app.locator(role="button", name="OK").wait_for()
    app.type_text(f"{TEXT}\n")
    app.wait_for_window(TEXT)
