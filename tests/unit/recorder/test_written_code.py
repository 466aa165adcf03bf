import ast
import os
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatproxy.protocol.startup import Plan
from seatproxy.server.codegen import locators, script
from seatproxy.server.codegen.opening import opening
from seatproxy.server.codegen.steps import Call, FilePath, Locator, Secret, Step, on_app
from tests.unit.recorder.sitting import OPENING, field, tree, widget


@given(st.text(st.one_of(st.sampled_from("\"'\\\n\r#{} \u2028\u202e\0"), st.characters())))
def test_text_from_the_app_stays_text(text):
    source = script.test_file(OPENING, [Step(on_app("menu", text))])
    _, statement = ast.parse(source.encode()).body[0].body
    assert [argument.value for argument in statement.value.args] == [text]
    assert all(each.isprintable() or each == "\n" for each in source)


def test_the_home_of_the_recording_becomes_that_of_the_test():
    opening = script.Opening("test_it", OPENING.launch, ("/tmp/h",))
    source = script.test_file(opening, [Step(on_app("type_text", "/tmp/h/a.txt"))])
    assert 'launch(["app"], home=tmp_path)' in source
    assert 'app.type_text(str(tmp_path) + "/a.txt")' in source


def test_the_test_gets_the_sandbox_that_the_app_had():
    shared = {"network": True, "read_only": ["/project/data", "/srv/app"], "writable": [], "home_at": None}
    given = {"command": ["app"], "transport": "auto", "bus": "private", "sandbox": shared}
    start = opening(
        Plan(**dict.fromkeys(Plan._fields) | given), {"HOME": "/tmp/seatproxy-home-1"}, Path("/project/t.py")
    )
    source = script.test_file(start, [])
    assert "from seatproxy import Sandbox" in source and "cwd=tmp_path" in source and not start.warnings
    assert 'Sandbox(network=True, read_only=[Path(__file__).parent / "data", "/srv/app"])' in source


def plan(**given):
    usual = {"command": ["app"], "transport": "auto", "bus": "private"}
    return Plan(**dict.fromkeys(Plan._fields) | usual | given)


def test_a_home_with_a_fixed_path_keeps_that_path():
    sandbox = {"network": False, "read_only": [], "writable": [], "home_at": "/home/user"}
    start = opening(plan(home="temporary", sandbox=sandbox), {"HOME": "/home/user"}, None)
    source = script.test_file(start, [Step(on_app("wait_for_window", "/home/user/a.txt"))])
    assert 'home=tmp_path, sandbox=Sandbox(home_at="/home/user"))' in source
    assert 'wait_for_window("/home/user/a.txt")' in source


def test_no_folder_of_another_run_of_pytest_is_written():
    home, document = "/tmp/pytest-1/home0", "/tmp/pytest-1/test_a0/a.txt"
    start = opening(plan(command=["app", document], home=home), {"HOME": home}, None, scratch="/tmp/pytest-1")
    source = script.test_file(start, [Step(on_app("type_text", f"{home}/b"))])
    assert "pytest-1" not in source and "Make them in tmp_path" in start.warnings[0]
    assert 'launch(["app", str(tmp_path) + "/a.txt"], home=tmp_path, cwd=tmp_path)' in source


def test_a_file_that_was_saved_elsewhere_is_saved_in_the_tests_own_folder():
    steps = [
        Step(on_app("choose_files", [FilePath("/data/old.txt", is_saved=False)])),
        Step(on_app("choose_files", [FilePath("/data/new.txt", is_saved=True)])),
        Step(on_app("wait_for_window", "/data/new.txt")),
    ]
    lines = script.test_file(opening(plan(home="/mine"), {"HOME": "/mine"}, None), steps).splitlines()
    assert [line.strip() for line in lines[1:]] == [
        'app = launch(["app"], home="/mine")',
        'app.choose_files(["/data/old.txt"])',
        'app.choose_files([tmp_path / "new.txt"])',
        'app.wait_for_window(str(tmp_path / "new.txt"))',
    ]


def test_a_file_of_the_persons_that_the_app_changed_is_copied_as_it_was(tmp_path):
    named, typed, opened, _ = files = [tmp_path / f"{name}.txt" for name in "abcd"]
    for file in files:
        file.write_text("before")
        os.utime(file, (0, 0))
    start = opening(plan(command=["app", "a.txt", "d.txt"], cwd=str(tmp_path)), {}, tmp_path / "t.py")
    steps = [Step(on_app("choose_files", [FilePath(str(opened), is_saved=False)]))]
    assert "shutil" not in script.test_file(start, steps)
    for file in (named, typed, opened):
        file.write_text("after")
        os.utime(file, (0, time.time() + 1))
    steps += [Step(on_app("type_text", str(typed))), Step(on_app("wait_for_window", f"{named} - Editor"))]
    source = script.test_file(start, steps)
    assert "import shutil" in source
    assert '"app", shutil.copy(Path(__file__).parent / "files/t/a.txt", tmp_path), "d.txt"' in source
    assert 'choose_files([shutil.copy(Path(__file__).parent / "files/t/c.txt", tmp_path)])' in source
    assert {each.name: each.read_text() for each in tmp_path.glob("files/t/*")} == {
        "a.txt": "before",
        "c.txt": "before",
    }
    assert f'shutil.copy("{typed}", tmp_path)' in source  # which was not known before it changed
    assert "has your changes" in start.originals.warnings[str(typed)]
    assert 'wait_for_window(str(tmp_path / "a.txt") + " - Editor")' in source


@pytest.mark.parametrize("secret", ["correcthorsebattery", "correct horse battery", "key_0123456789abcdef"])
def test_a_long_name_is_not_cut_in_the_middle_of_a_secret(secret):
    notice = widget("text", f"The login was refused: {secret} is wrong. {'Try again. ' * 8}", 0)
    locator = Locator(locators.locator_of(notice, tree(notice, widget("text", "Other", 1))))
    steps = [Step(on_app("type_text", Secret(secret, True))), Step(Call(locator, "click"))]
    assert 'text="The login was refused: " + os.environ["PASSWORD"])' in script.test_file(OPENING, steps)


@pytest.mark.parametrize("clock", ["14:32", "14\u200e\u223632"])
def test_a_name_with_a_time_is_passed_over(clock):
    rows = [widget("button", f"Wake up {clock}", 0), widget("button", "Add", 1)]
    assert "32" not in script.locator(locators.locator_of(rows[0], tree(*rows)))


def test_twins_are_told_apart_by_the_text_beside_them():
    texts = [widget("text", name, row) for row, name in enumerate(("Al", "Bo"))]
    buttons = [widget("button", "Edit", row) for row in range(2)]
    for button in buttons:
        button.extents = button.extents._replace(x=210, width=50)
    assert script.locator(locators.locator_of(buttons[1], tree(*texts, *buttons))) == (
        'app.locator(role="button", name="Edit").right_of(app.locator(role="text", name="Bo"))'
    )


def test_the_locator_is_the_shortest_that_is_unique_and_lasts():
    cases = {
        'locator(role="button", name="Open")': widget("button", "Open"),
        'locator(role="dialog").locator(role="button", name="Save")': (save := widget("button", "Save")),
        'locator(role="button", description="Bold")': widget("button", description="Bold"),
        'locator(id="quit")': widget("button", id="quit"),
        'locator(role="button", name="Twin").nth(1)': widget("button", "Twin", id="button-4711"),
        'locator(role="text", text="Saved at")': widget("text", "Saved at 10:42"),
        'locator(role="combobox")': widget("combobox", "A4", value="A4"),
        'locator(role="textbox")': field("Warning: you are using the root account here", 0),
        'locator(role="row", text="Bo").locator(role="button", name="Edit")': (
            edit := widget("button", "Edit")
        ),
        'locator(role="table").cell(1, "Done")': (cell := widget("cell", "no")),
    }
    rows = [widget("row", "", 0, widget("text", "Al"), widget("button", "Edit"))]
    rows += [widget("row", "", 1, widget("text", "Bo"), edit)]
    table = widget("table", "", 0, widget("columnheader", "Done"), widget("cell", "no"), cell)
    loose = [node for node in cases.values() if node not in (save, edit, cell)]
    nodes = tree(
        widget("button", "Twin"),
        widget("button", "Save"),
        *loose,
        *rows,
        table,
        widget("dialog", "Save As", 0, save),
    )
    assert [script.locator(locators.locator_of(node, nodes)) for node in cases.values()] == [
        f"app.{each}" for each in cases
    ]
