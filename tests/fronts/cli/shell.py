"""The command line as a user has it: real processes, with seats that no other test can see."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from seatproxy.client import named
from tests.support.driven import Driven
from tests.support.probe import Probe

_MOVABLE_CLOCKS = Path(__file__).with_name("movable_clocks")


class Shell:
    def __init__(self, home):
        self.home = home
        self._started = []
        self.env = {**os.environ, "XDG_RUNTIME_DIR": str(home)}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # compiling would double each command's time

    def start(self, *words, env=None, prefix=()):
        process = subprocess.Popen(
            [*prefix, sys.executable, "-m", "seatproxy", *map(str, words)],
            env=self.env | (env or {}),
            cwd=self.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._started.append(process)
        return process

    def end_commands(self):
        """One that a failed test left running would keep the next test from the seat."""
        while self._started:
            with self._started.pop() as process:
                process.kill()

    def run(self, *words, stdin=b"", **options):
        return finish(self.start(*words, **options), stdin)

    def ok(self, *words, **options):
        result = self.run(*words, **options)
        assert (result.status, result.stderr) == (0, ""), result
        return result.json

    def refused(self, *words, **options):
        """The reason, having checked that nothing is said to be delivered."""
        result = self.run(*words, **options)
        assert result.status == 1, result
        assert result.stdout in ("", '{"delivered": 0}\n')
        assert result.stderr.startswith("seatproxy: ")
        return result.stderr

    def write(self, name, document):
        path = self.home / name
        path.touch(0o600)
        path.write_text(json.dumps(document))
        return name

    def batch_file(self, *actions, **fields):
        return self.write("actions.json", {"schema_version": 1, **fields, "actions": actions})

    def observe(self):
        return self.ok("observe", "--screenshot", "seen.png", "--output", "seen.json")["observation_id"]

    def act(self, observation_id, *actions):
        """The words of the command."""
        file = self.batch_file(*actions, observation_id=observation_id)
        return "act", "--observation", "seen.json", "--actions", file

    def launch(self, toolkit, *options, name="probe", host=None):
        """The App in the result is a second way in to the seat, to set a scene and to look at it."""
        env = {"WAYLAND_DISPLAY": str(host.socket)} if host else {}
        env |= {"PYTHONPATH": str(_MOVABLE_CLOCKS), "CLOCK_SHIFTS": str(self.home / "clocks")}
        with Probe(toolkit, self.home) as probe:
            words = "--name", name, *options, "--", "env", "-u", "PYTHONPATH", *probe.command
            self.ok("launch", *words, env=env | probe.env)
        probe.wait_for("ready", timeout=60)
        with self.in_process():
            driven = Driven(named.connect(name), probe)
        driven.await_colour("pad")
        return driven

    def shift_clocks(self, wall=0, monotonic=0):
        """Time passes at once for the seats of `launch`. Their timers notice at the next request."""
        shifts = self.home / "clocks"
        so_far = json.loads(shifts.read_text())
        draft = self.home / self.write("clocks.draft", [so_far[0] + wall, so_far[1] + monotonic])
        draft.replace(shifts)

    def end_wait(self, seat, seconds):
        """Once the app has answered for all its input, a running batch is in its wait. Skip through that."""
        seat.app.wait_idle()
        self.shift_clocks(monotonic=seconds)
        seat.app.capture(settle=False)

    def in_process(self):
        return mock.patch.dict(os.environ, {"XDG_RUNTIME_DIR": str(self.home)})


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def finish(process, stdin=b""):
    stdout, stderr = process.communicate(stdin)
    return Result(process.returncode, stdout.decode(), stderr.decode())


@contextlib.contextmanager
def new_shell():
    # Not pytest's tmp_path: a socket's path is limited to 108 bytes.
    with tempfile.TemporaryDirectory(prefix="cli-", dir="/tmp") as home:
        shell = Shell(Path(home))
        shell.write("clocks", [0, 0])
        try:
            yield shell
        finally:
            shell.end_commands()
            with shell.in_process():
                for name in named.running():
                    named.stop(name)
