"""The replay of a new recording says whether it passes, and touches nothing of the person's."""

import os
import socket

import pytest

from seatproxy.protocol.recording import Script
from seatproxy.replay import Replay

APP = """
import contextlib, socket, sys, tkinter, neighbour
with contextlib.suppress(OSError):
    open(sys.argv[1], "w").write("changed")
with contextlib.suppress(OSError):
    socket.create_connection(("127.0.0.1", int(sys.argv[2])))
tkinter.Tk().mainloop()
"""


@pytest.fixture
def project(tmp_path):
    files = {"app.py": APP, "neighbour.py": "", "mine.txt": "mine", "conftest.py": "raise SystemExit"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def replayed(project, step, options="home=tmp_path, cwd=Path(__file__).parent", port=0):
    source = (
        "import os; from pathlib import Path\ndef test_it(launch, tmp_path):\n"
        f"    app = launch(['/usr/bin/python3', 'app.py', 'mine.txt', '{port}'], {options})\n    {step}\n"
    )
    replay = Replay(Script(source, [], 1, os.fsencode(project / "test_it.py"), False, ""))
    replay.wait()
    return replay.verdict


def test_a_test_that_passes_changes_no_file_and_reaches_no_port(project):
    before = sorted(project.iterdir())
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        shares = (
            "cwd=Path(__file__).parent, sandbox=__import__('seatproxy').Sandbox(network=True, writable=[%r])"
        )
        verdict = replayed(project, "app.press_key('a')", shares % str(project), server.getsockname()[1])
        assert verdict.outcome == "passed", verdict
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (project / "mine.txt").read_text() == "mine" and sorted(project.iterdir()) == before


def test_a_failure_names_its_line_and_no_password(project, monkeypatch):
    monkeypatch.setenv("PASSWORD", "hunter2")
    verdict = replayed(project, 'app.wait_for_window(os.environ["PASSWORD"], timeout=0.1)')
    assert verdict.outcome == "failed", verdict
    assert "line 4" in verdict.message and "No window had '[secret]'" in verdict.message


def test_it_says_why_a_test_is_not_replayed(project, monkeypatch):
    monkeypatch.delenv("PASSWORD", raising=False)
    assert "needs PASSWORD" in replayed(project, 'app.type_text(os.environ["PASSWORD"])').message
    assert "would change the home" in replayed(project, "pass", f"home={str(project)!r}").message
    os.mkfifo(project / "commands")
    assert "could reach another program" in replayed(project, "pass").message
