"""The manual's tests, run by pytest in a project of their own."""

import re
from pathlib import Path

from seatproxy import expect
from tests.apps.manual.pages import ROOT, covers
from tests.support import hosts
from tests.support.recording import sit_at, statements


def saved_notes(reader):
    return [note.read_text() for note in reader.folder.parent.glob("pytest/*[0-9]/note.txt")]


@covers("README.md#if-you-write-tests")
def test_the_readmes_test_saves_its_note(reader, blocks):
    test, command = blocks
    reader.save(test)
    assert "1 passed" in reader.shell(command)
    assert saved_notes(reader) == ["hello"]


@covers(
    "docs/testing.md#testing-desktop-apps-with-pytest",
    "docs/testing.md#the-launch-fixture",
    "docs/testing.md#screenshots",
    "docs/testing.md#when-a-test-fails",
)
def test_the_tests_pass_once_there_are_baselines_and_a_failure_names_its_trace(reader, blocks):
    typing, settings, looks, report = blocks
    for test in (typing, settings, looks):
        reader.save(test)
    assert "3 passed" in reader.shell("pytest --seatproxy-update")
    baselines = sorted(Path("baselines").rglob("*.png"))
    assert [path.name for path in baselines] == ["test_menu_bar.menus.png", "test_menu_bar.png"]

    reader.save(typing).write_text(typing.text.replace('to_have_text("hello")', "to_be_hidden(timeout=0.1)"))
    printed = reader.shell("pytest test_editor.py test_looks.py", status=1)
    assert "1 failed, 1 passed" in printed and report.text.splitlines()[0] in printed
    assert Path(re.search(r"^/.*/test-results/test_typing-.*/trace.html$", printed, re.MULTILINE)[0]).exists()


DIARY = """
import datetime, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
def add(button):
    button.set_label("Added")
def never():
    pass
window, box, button = Gtk.Window(), Gtk.Box(), Gtk.Button(label="Add")
box.add(Gtk.Label(label=str(datetime.date.today())))
box.add(button)
window.add(box)
button.connect("clicked", add)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
"""


@covers("docs/testing.md#locale-clock-and-coverage")
def test_the_recipes_pass_and_only_the_line_that_never_ran_is_missed(reader, blocks):
    (recipes,) = blocks
    reader.save(recipes)
    Path("diary.py").write_text(DIARY)
    assert "3 passed" in reader.shell("pytest")
    coverage = "/usr/bin/python3 -m coverage"
    assert re.search(
        r"^diary.py .*% +8$", reader.shell(f"{coverage} combine; {coverage} report -m"), re.MULTILINE
    )


def test_the_default_timeout_is_an_option_that_a_launch_can_overrule(reader):
    Path("test_waits.py").write_text(
        "def test_waits(launch):\n"
        "    assert launch(['mousepad'])._client.timeout == 17\n"
        "    assert launch(['mousepad'], timeout=19)._client.timeout == 19\n"
    )
    assert "1 passed" in reader.shell("pytest --seatproxy-timeout=17")
    reader.shell("pytest --seatproxy-timeout=0", status=4)


@covers("examples/desktop_tests/README.md#an-example-suite")
def test_the_example_suite_is_found(reader, blocks, monkeypatch):
    """tests/fronts/plugin runs it."""
    (commands,) = blocks
    Path("examples").symlink_to(ROOT / "examples")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--collect-only -p no:cacheprovider")
    with reader.with_stand_ins():
        assert "3 tests collected" in reader.shell(commands)


@covers("docs/recording.md#recording-a-test")
def test_what_a_person_records_does_what_the_sample_does(reader, blocks):
    commands, sample = blocks
    record, replay = commands.text.splitlines()
    file, letter = reader.folder / "test_save.py", "Dear all,\nit is done."
    keeping = {"TMPDIR": str(reader.folder)}  # the app's home outlasts the recording
    with hosts.desk() as desk, reader.started(record, desk.env | keeping) as recorder:
        person = sit_at(desk, recorder, file)
        app = person.app
        person.click(app.locator("textbox"))
        person.type(letter.replace("\n", "\r"))
        person.click(app.locator("menu", "File"))
        person.click(app.locator("menuitem", text="Save As"))
        expect(app.locator(label="Name")).to_be_focused()
        person.type("note.txt")
        expect(app.locator(label="Name")).to_have_text("note.txt")
        person.click(app.locator("button", "Save"))
        app.wait_for_window("note.txt")
        recorded, said = person.end()
    assert statements(recorded)[-2:] == statements(sample.text)[-2:]
    assert "The test passed when it was replayed" in said
    check = f'    expect.poll((tmp_path / "note.txt").read_text).to_equal({letter!r})\n'
    for source in (recorded, sample.text):
        file.write_text("from seatproxy import expect\n" + source + check)
        assert "1 passed" in reader.shell(replay)
