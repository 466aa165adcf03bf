"""The requests with which the inspector picks locators and records, and what becomes of the file."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.cli.record import as_in_a_test
from seatproxy.client.handles import client_of
from seatproxy.protocol.recording import AddAssertion, Pick, ReadRecording, StartRecording, StopRecording
from tests.support.recording import PASSWORD, order_form, statements


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER", str(tmp_path / "ledger.jsonl"))
    with seatproxy.launch(order_form("gtk3"), home="temporary", size=(500, 450)) as running:
        yield running


def test_actions_and_assertions_make_a_file_that_passes_with_its_baseline(app, tmp_path):
    call, file = client_of(app).call, tmp_path / "test_made.py"
    name, key, box = (app.locator(label=each).bounds().center for each in ("Name", "Key", "Gift wrap"))
    picked = call(Pick(name))
    assert picked.source == 'app.locator(label="Name")' and call(Pick(picked.ref)) == picked
    app.move(*key)
    assert "already in use" not in call(StartRecording(os.fsencode(file))).source
    app.click(*key)
    app.type_text(PASSWORD)
    with pytest.raises(seatproxy.Refused):
        call(AddAssertion("text", key))
    app.move(*name)
    app.mouse_down()
    app.mouse_up()
    app.type_text("Zoë")
    app.press_key("shift+1")
    call(AddAssertion("text", name))
    app.click(*box)
    call(AddAssertion("visible", box))
    assert "assert_screenshot" in call(AddAssertion("screenshot", box)).source
    assert call(StopRecording()).source == file.read_text()
    assert "already in use" in call(StartRecording()).source
    assert statements(file.read_text())[1:3] == [
        'app.locator(label="Name").fill("Zoë!")',
        'expect(app.locator(label="Name")).to_have_text("Zoë!")',
    ]
    pytest_ = [sys.executable, "-m", "pytest", "-q", "--seatproxy-trace=none", file]
    ran = subprocess.run(
        pytest_, cwd=tmp_path, env=os.environ | {"PASSWORD": "x"}, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout


def test_an_empty_recording_replaces_no_test_and_an_edit_is_not_overwritten(app, tmp_path):
    call, file, moved = client_of(app).call, tmp_path / "test_mine.py", tmp_path / "test_mine_2.py"
    file.write_text("mine")
    call(StartRecording(os.fsencode(file), overwrite=True))
    assert "stays as it was" in call(StopRecording()).warnings[-1] and file.read_text() == "mine"

    call(StartRecording(os.fsencode(file), overwrite=True))
    call(AddAssertion("screenshot", app.locator(label="Gift wrap").bounds().center))
    file.write_text(edited := file.read_text() + "    assert mine\n")
    app.press_key("F9")
    script = call(StopRecording())
    assert file.read_text() == edited and "has been edited" in script.warnings[-1]
    assert script.path == os.fsencode(moved) and moved.read_text() == script.source and "F9" in script.source
    assert os.listdir(tmp_path / "baselines/test_mine_2") == os.listdir(tmp_path / "baselines/test_mine")


@pytest.mark.parametrize(
    ("home", "saved", "is_kept"),
    [(None, "a.txt", True), (None, ".notes/a", True), (None, ".cache/a", False), ("temporary", "a", False)],
)
def test_what_was_saved_in_a_recordings_home_is_kept(tmp_path, monkeypatch, capfd, home, saved, is_kept):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with as_in_a_test(("app",), {"home": home}) as options:
        file = Path(options["home"], saved)
        file.parent.mkdir(exist_ok=True)
        file.touch()
    assert (
        file.exists() == bool(os.listdir(tmp_path)) == (options["home"] in capfd.readouterr().err) == is_kept
    )


def test_no_file_is_overwritten_unasked_and_a_crash_loses_no_step(app, tmp_path):
    call, file = client_of(app).call, tmp_path / "test_mine.py"
    file.write_text("mine")
    with pytest.raises(seatproxy.UsageError, match="exists"):
        call(StartRecording(os.fsencode(file)))
    assert file.read_text() == "mine" and call(ReadRecording()) is None
    call(StartRecording(os.fsencode(file), overwrite=True))
    with pytest.raises(seatproxy.UsageError, match="already"):
        call(StartRecording())
    app.locator("checkbox").click(delivery="semantic")
    app.click(*app.locator("button", "Keep").bounds().center)
    expect.poll(file.read_text).to_contain('name="Keep"')
    app.click(*app.locator("button", "Send").bounds().center)
    os.kill(app.pid, signal.SIGKILL)
    expect.poll(lambda: call(ReadRecording()).recording).to_equal(False)
    assert statements(file.read_text())[-1] == 'app.locator(role="button", name="Send").click()'
    bypassed, *_, crashed = call(StopRecording()).warnings
    assert "through the toolkit" in bypassed and "status -9" in crashed and crashed in file.read_text()


@pytest.mark.parametrize(
    ("words", "display", "said"),
    [
        (["-o", "test_mine.py", "--", "true"], "none", "--force"),
        (["-o", "test_new.py", "--", "true"], "", "needs a desktop"),
        (["-o", "test_new.py", "--", "false"], None, "exited"),
        (["-o", "test_mine.py", "--force", "--", "false"], None, "exited"),
    ],
)
def test_a_recording_that_cannot_start_leaves_the_folder_as_it_was(sway, tmp_path, words, display, said):
    (mine := tmp_path / "test_mine.py").write_text("mine")
    env = sway.env | ({} if display is None else {"WAYLAND_DISPLAY": display})
    command = [sys.executable, "-m", "seatproxy", "record", *words]
    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert ran.returncode == 1 and said in ran.stderr, ran.stderr
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"
