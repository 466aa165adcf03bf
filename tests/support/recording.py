"""A person at a desktop who records a test with `seatproxy record`, and the replay of that test.

The order forms in tests/probes/orders have the fields Name and Key (which hides its text), the box Gift wrap,
and the menu File with Rename (a dialog with the field Title) and Export > As PDF. Send tells the ledger what
they hold. All but Tk's also have the list Paper, the text Notes, a button with an odd label, and the tabs
Front and Back, whose buttons Keep and Burn are in the same place. F7 opens a second window, "slip", with
the field Note and the button Stamp.
"""

import ast
import contextlib
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import seatproxy
from seatproxy import expect
from seatproxy.client.client import Client
from seatproxy.client.handles import client_of
from seatproxy.protocol.recording import Pick
from seatproxy.protocol.requests import Capture, WaitForApp
from seatproxy.protocol.windows import Describe

ORDERS = Path(__file__).parents[1] / "probes/orders"
PASSWORD = "hunter2!x"


def order_form(toolkit):
    name = toolkit.rstrip("346")
    return ["/usr/bin/python3", "-B", str(ORDERS / f"order_{name}.py"), *toolkit[len(name) :]]


def ledger(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


class Sitting:
    """`app` is only the person's eyes. All input goes through the compositor."""

    def __init__(self, desk, process, app, file):
        self.desk, self.process, self.app, self.file = desk, process, app, file
        self.do = desk.xdotool

    def on_screen(self, locator, across=0.5, down=0.5):
        x, y, width, height = locator.bounds()
        x, y = x + int(width * across), y + int(height * down)
        with contextlib.suppress(seatproxy.NoMatch):  # as long as a person takes: enough to read the widgets
            client_of(self.app).call(Pick((x, y)))
        scene = client_of(self.app).call(Describe())
        top = [place for place in scene.places if place.in_frame.contains(x, y)][-1]
        home = next(each for each in scene.places if each.window_id == top.window_id)
        left, upper, _, _ = self.desk.window_rect(
            next(w.title for w in scene.windows if w.id == top.window_id)
        )
        return left + x - home.in_frame.x, upper + y - home.in_frame.y

    def point(self, locator, *where):
        x, y = self.on_screen(locator, *where)
        self.do("mousemove", x - 1, y, "mousemove", x, y)

    def click(self, locator, *where, button=1, count=1):
        self.point(locator, *where)
        self.do("click", "--repeat", count, "--delay", 20, button)

    def type(self, text):
        self.do("type", "--delay", 15, "--", text)

    def until_written(self, part):
        expect.poll(self.file.read_text).to_contain(part)

    def end(self, interrupt=True):
        """Returns the file, and what was said on the terminal."""
        if interrupt:
            self.process.send_signal(signal.SIGINT)
        _, said = self.process.communicate(timeout=150)
        assert self.process.returncode == (130 if interrupt else 0), said
        return self.file.read_text(), said


def sit_at(desk, process, file):
    """`process` is a `seatproxy record` that has just been started on that desk."""
    assert "Recording to" in (greeting := process.stderr.readline()), greeting
    (socket,) = Path(desk.env["XDG_RUNTIME_DIR"]).glob("seatproxy-*/control")
    client = Client(str(socket.parent), 30, lambda: None, owns=False)
    sitting = Sitting(desk, process, seatproxy.App(client, client.call(WaitForApp())), file)
    sitting.until_written("launch(")
    return sitting


@contextlib.contextmanager
def recording(desk, file, command, *options, env=None):
    arguments = [sys.executable, "-m", "seatproxy", "record", "--no-replay", "-o", file, *options]
    arguments += ["--", *command]
    own = {"LEDGER": str(file.with_name("recorded.jsonl")), "TMPDIR": str(file.parent)}
    env = desk.env | own | (env or {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, env=env, cwd=file.parent, **pipes) as process:
        try:
            yield sit_at(desk, process, file)
        finally:
            process.terminate()


def replay(file, size, monkeypatch, **env):
    """Runs the test headless, with its window at that size. Returns the ledger."""
    folder = file.with_name(f"replay-{time.monotonic_ns()}")
    folder.mkdir()
    for name, value in {"LEDGER": str(folder / "ledger.jsonl"), **env}.items():
        monkeypatch.setenv(name, value)
    names = {"__file__": str(file)}
    exec(compile(file.read_text(), file, "exec"), names)
    apps = []

    def launch(command, **options):
        apps.append(app := running.enter_context(seatproxy.launch(command, display="headless", **options)))
        app.windows[0].resize(*size)
        return app

    with contextlib.ExitStack() as running:
        names[file.stem](launch, folder)
        with contextlib.suppress(seatproxy.AppExited, seatproxy.NoWindow):
            client_of(apps[0]).call(Capture(wait_for_window=False))
    return ledger(folder / "ledger.jsonl")


def statements(source):
    """After the launch, and without comments."""
    function = ast.parse(source).body[-1]
    return [" ".join(ast.get_source_segment(source, each).split()) for each in function.body[1:]]
