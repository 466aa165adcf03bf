"""`seatproxy eval` on the tasks of echoes.py, as a user runs it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from seatproxy.linux import processes
from tests.support.leftovers import eventually


class Run:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results.jsonl"
        shutil.copy(Path(__file__).with_name("echoes.py"), folder)
        (folder / "started").touch()

    def start(self, *words, agent="echoes.py", before=(), **options):
        command = [
            *before,
            sys.executable,
            "-Pm",
            "seatproxy",
            "eval",
            agent,
            "--tasks=echoes.py",
            "--size=320x200",
        ]
        env = os.environ | {"BOARD": str(self.folder), "TMPDIR": str(self.folder)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*command, *words], cwd=self.folder, env=env, text=True, **pipes | options)

    def finish(self, *words, status=0, **options):
        """Returns what it printed, and what it said on stderr."""
        with self.start(*words, **options) as process:
            said = process.communicate()
        assert process.returncode == status, said
        return said

    def lines(self):
        lines = self.results.read_text().split("\n")[:-1] if self.results.exists() else []
        return [json.loads(line) for line in lines]

    def started(self):
        """Of each episode that began: its task, and the pids of its agent, app and seat."""
        lines = (line.rsplit(" ", 3) for line in (self.folder / "started").read_text().splitlines())
        return [(task.strip("'"), [int(pid) for pid in pids]) for task, *pids in lines]

    def go(self):
        (self.folder / "go").touch()

    def leaves_no_process(self):
        pids = [pid for _, each in self.started() for pid in each]
        return pids and eventually(lambda: not processes.families(pids))
