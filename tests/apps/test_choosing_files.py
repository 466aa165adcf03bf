"""choose_files answers each toolkit's file dialog, as proved by what the app then got or saved."""

import asyncio
import contextlib
import functools
import shlex
from pathlib import Path

import pytest

import seatproxy
from seatproxy import NotDelivered, Timeout, UsageError, aio, expect
from seatproxy.trace import reader, records
from tests.fronts.agents.mcp_client import serve
from tests.fronts.cli.shell import new_shell
from tests.support.probe import Probe

APPS = Path(__file__).parent / "choosers"
PYTHON = "/usr/bin/python3"
CHOOSERS = {
    "gtk3": ([PYTHON, APPS / "choose_gtk.py", "3"], {}),
    "gtk4": ([PYTHON, APPS / "choose_gtk.py", "4"], {}),
    "portal": ([PYTHON, APPS / "choose_gtk.py", "3"], {"GTK_USE_PORTAL": "1"}),
    "qt": ([PYTHON, APPS / "choose_qt.py", "6"], {}),
    "kde": ([PYTHON, APPS / "choose_qt.py", "5"], {"QT_QPA_PLATFORMTHEME": "kde"}),
    "quick": ([PYTHON, APPS / "choose_quick.py"], {}),
    "tk": ([PYTHON, APPS / "choose_tk.py"], {}),
    "swing": (["java", "-XX:TieredStopAtLevel=1", APPS / "Choose.java"], {}),
}
KEYS = {"open": "F1", "several": "F2", "save": "F3", "folder": "F4"}


@pytest.fixture
def folder(tmp_path):
    """Each file holds its own name."""
    (folder := tmp_path / "some docs").mkdir()
    for name in "a.txt", "ab.txt", "b c.txt", "é.md":
        (folder / name).write_text(name)
    return folder


class Chooser:
    """One of the small apps that ask for files, and log each answer."""

    def __init__(self, toolkit, folder):
        self.folder, self.log = folder, folder.parent / "answers"
        self.log.touch()
        self.command, env = CHOOSERS[toolkit]
        self.env = {"ANSWERS": str(self.log), "LC_ALL": "C.UTF-8", **env}

    @contextlib.contextmanager
    def running(self, **options):
        with seatproxy.launch(self.command, env=self.env, home="temporary", **options) as self.app:
            yield self

    def takes(self, kind, *names):
        """Open that kind of dialog, or with None use the one that is open."""
        if kind:
            self.app.press_key(KEYS[kind])
        self.app.choose_files([self.folder / name for name in names])
        self.has_got(*names)

    def refuses(self, kind, *names, saying):
        self.app.press_key(KEYS[kind])
        with pytest.raises(NotDelivered, match=saying):
            self.app.choose_files([self.folder / name for name in names])
        assert not self.log.read_text()

    def has_got(self, *names):
        wanted = sorted(str(self.folder / name) for name in names)
        expect.poll(lambda: sorted(self.log.read_text().removesuffix("\n").split("\t"))).to_equal(wanted)
        self.log.write_text("")


@pytest.mark.parametrize("toolkit", ["gtk3", "qt", "kde", "tk", "swing"])
def test_a_dialog_takes_its_answer_or_the_call_raises(toolkit, folder):
    with Chooser(toolkit, folder).running() as chooser:
        if toolkit != "kde":  # which objects in a window of its own
            chooser.refuses("open", "a.txt", "ab.txt", saying="does not take 2 files")
            chooser.takes(None, "b c.txt")
        chooser.takes("several", "a.txt", "b c.txt")
        chooser.takes("save", "é")  # and not the file that begins so
        chooser.takes("folder", ".")
        if toolkit in ("gtk3", "swing"):
            chooser.refuses("open", "missing.txt", saying="There is no file")
        else:
            chooser.refuses("save", "a.txt", saying="already exists|a question")
            assert (folder / "a.txt").read_text() == "a.txt"


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_path_that_is_typed_into_gtks_dialog_arrives_whole(transport, folder):
    """Its slash brings up the field, which then completes each folder's name and selects that part."""
    with Chooser("gtk3", folder).running(transport=transport) as chooser:
        path = str(folder / "b c.txt")
        for pieces in [path], path:
            chooser.app.press_key(KEYS["open"])
            chooser.app.wait_for_window("Pick")
            for piece in pieces:
                chooser.app.type_text(piece)
            chooser.app.press_key("Enter")
            chooser.has_got("b c.txt")


def test_gtk_4_saves_under_the_name(folder):
    with Chooser("gtk4", folder).running() as chooser:
        chooser.takes("save", "new.txt")


def test_several_files_are_found_in_a_long_list_that_gtk_4_does_not_describe(folder):
    for number in range(30):
        (folder / f"c{number}").touch()
    with Chooser("gtk4", folder).running() as chooser:
        chooser.takes("several", "ab.txt", "é.md")


def test_qt_quick_takes_one_file_or_a_folder_that_has_others_in_it(folder):
    (folder / "inner").mkdir()
    with Chooser("quick", folder).running() as chooser:
        chooser.refuses("several", "a.txt", "ab.txt", saying="does not take 2 files")
        chooser.takes(None, "b c.txt")
        chooser.takes("folder", ".")


def test_a_question_of_the_portals_dialog_is_quoted_and_left_to_be_answered(folder):
    with Chooser("portal", folder).running() as chooser:
        chooser.refuses("save", "a.txt", saying='“a.txt” already exists.*"Cancel", "Replace"')
        chooser.app.locator("button", "Replace").click()
        chooser.has_got("a.txt")


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_page_gets_the_file_that_was_chosen(browser, folder):
    with Probe(browser, folder.parent) as probe:
        page = (APPS / "choose.html").as_uri()
        command = [
            f"--app={page}" if "--app=" in word else page if "http://" in word else word
            for word in probe.command
        ]
        with seatproxy.launch(command, env=probe.env, window="chooser") as app:
            app.locator("button", text="One").click()
            app.choose_files([folder / "b c.txt"])
            app.wait_for_window("got b c.txt")


def test_libreoffice_saves_under_the_name(folder):
    with seatproxy.launch(["soffice", "--writer", "--nologo"], home="temporary", timeout=90) as app:
        app.press_key("ctrl+s")
        app.choose_files([folder / "minutes.odt"])
        expect.poll((folder / "minutes.odt").exists).to_equal(True)


def test_nothing_is_typed_without_a_dialog_or_for_paths_that_none_could_take(folder):
    with Chooser("qt", folder).running(trace=folder.parent / "traces") as chooser:
        choose = functools.partial(chooser.app.choose_files, timeout=0.2)
        with pytest.raises(Timeout, match="'chooser', is none"):
            choose([folder / "a.txt"])
        for names, saying in [
            ([], "paths"),
            (["a.txt", "missing"], "There is no file"),
            (["missing/a.txt"], "There is no folder"),
            (["a.txt", "../answers"], "in one folder"),
            (["a.txt", "a.txt"], "twice"),
            (["a\nb"], "control character"),
        ]:
            with pytest.raises(UsageError, match=saying):
                choose([folder / name for name in names])
        expect(chooser.app.locator("textbox")).to_have_value("")
        chooser.takes("open", "a.txt")
    steps = [each for each in reader.read(chooser.app.trace_path).entries if isinstance(each, records.Step)]
    choices = [step.details for step in steps if step.kind == "choose_files"]
    assert choices[-1] == {"paths": [str(folder / "a.txt")]}


def test_aio_the_cli_and_mcp_each_answer_a_dialog(folder):
    chooser = Chooser("tk", folder)
    command = ["env", *(f"{name}={value}" for name, value in chooser.env.items()), *map(str, chooser.command)]

    async def by_aio():
        async with aio.launch(command, home="temporary") as app:
            await app.press_key("F1")
            await app.choose_files([folder / "a.txt"])
            chooser.has_got("a.txt")

    asyncio.run(by_aio())
    with new_shell() as shell:
        shell.ok("launch", "--", *command)
        shell.ok("key", "F1")
        shell.ok("choose-files", folder / "ab.txt")
        chooser.has_got("ab.txt")
    with Probe("tk", folder.parent) as probe, serve(probe, program := shlex.join(command)) as server:
        server.call("launch", program=program)
        server.call("key", key="F1")
        server.call("choose_files", paths=[str(folder / "é.md")])
        chooser.has_got("é.md")
