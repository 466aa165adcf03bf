"""Which file a dialog is taken to have chosen, and what the test then does with it."""

import os
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from seatproxy.server.codegen import script
from seatproxy.server.codegen.file_dialogs import Answer, with_choice
from seatproxy.server.codegen.originals import Originals
from seatproxy.server.codegen.steps import FilePath, Step, on_app
from tests.unit.recorder.sitting import OPENING

CLICK = Step(on_app("click", 1, 1))


@pytest.fixture
def mine(tmp_path):
    (file := tmp_path / "mine é.txt").write_text("precious")
    os.utime(file, (0, 0))
    return file


@pytest.fixture
def opening(tmp_path):
    return replace(OPENING, originals=Originals(tmp_path / "test_it.py"), app_data=str(tmp_path))


def answer(name="", folder=None, **more):
    return Answer(1, name, folder, time.monotonic(), is_typed=False, step_count=1, **more)


def use(*files):
    now = datetime.now(UTC).isoformat()
    marks = "".join(f'<bookmark href="{file.as_uri()}" modified="{now}"/>' for file in files)
    (files[0].parent / "recently-used.xbel").write_text(f"<xbel>{marks}</xbel>")


def change(file):
    file.write_text("changed")
    os.utime(file, (0, time.time() + 1))


def is_warned_of(steps):
    return steps[:-1] == [CLICK] and "on each run" in steps[-1].warning


def test_the_only_new_one_among_the_recently_used_is_the_choice(mine, opening):
    use(mine)
    assert with_choice([CLICK], answer(), opening) == [
        Step(on_app("choose_files", [FilePath(str(mine), False)]))
    ]
    assert is_warned_of(with_choice([CLICK], answer("export.png"), opening))
    assert is_warned_of(with_choice([CLICK], answer(), replace(opening, app_data=None)))
    use(mine, mine.parent)
    assert is_warned_of(with_choice([CLICK], answer(), opening))


def test_a_replaced_file_is_saved_in_the_tests_folder_or_warned_of(mine, opening):
    replacing = answer(mine.name, str(mine.parent), was_questioned=True)
    assert is_warned_of(with_choice([CLICK], replacing, opening))  # as the app has not written it yet
    opened = replace(opening, originals=Originals(None))
    assert not opened.originals.has_changed(str(mine))
    change(mine)
    assert with_choice([CLICK], replacing, opening) == [
        Step(on_app("choose_files", [FilePath(str(mine), True)]))
    ]
    assert is_warned_of(with_choice([CLICK], replacing, opened))  # as its copy is in the way


def test_a_confined_app_cannot_have_a_file_copied_that_it_may_not_write(mine, opening, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (link := shared / "link").symlink_to(mine)
    confined = replace(opening, originals=Originals(tmp_path / "test_it.py", [str(shared)]))
    steps = [Step(on_app("type_text", str(each))) for each in (mine, link)]
    script.test_file(confined, steps)
    change(mine)
    assert "shutil" not in script.test_file(confined, steps) and not (tmp_path / "files").exists()
