"""Runs a test that has just been recorded, to tell the person whether it passes.

It runs in a pytest of its own, with the plugin `testing/replaying.py`, which keeps the app in a sandbox.
"""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Literal

import msgspec

from .protocol.recording import Script

VERDICT_FILE = "verdict.json"  # beside the copy of the test


class Verdict(msgspec.Struct):
    outcome: Literal["running", "passed", "failed", "skipped"]
    message: str

    @classmethod
    def skipped(cls, why: str) -> "Verdict":
        return cls("skipped", f"The test was not replayed: {why}")


class Replay:
    """One replay, which runs in the background."""

    def __init__(self, script: Script, *, obstacle: str | None = None) -> None:
        """With an `obstacle`, the test is skipped for that reason."""
        self.verdict = Verdict("running", "Replaying the test headless, in a sandbox.")
        self._is_cancelled, self._done = threading.Event(), threading.Event()
        threading.Thread(target=self._run, args=(script, obstacle), daemon=True).start()

    def wait(self, seconds: float | None = None) -> bool:
        """Return whether the replay has ended."""
        return self._done.wait(seconds)

    def cancel(self) -> None:
        self._is_cancelled.set()
        self._done.wait()

    def _run(self, script: Script, obstacle: str | None) -> None:
        try:
            why = obstacle or _obstacle(script)
            verdict = Verdict.skipped(why) if why else self._run_pytest(script)
            for secret in filter(None, map(os.getenv, _variables_in(script))):
                verdict.message = verdict.message.replace(secret, "[secret]")
            self.verdict = verdict
        except OSError as error:
            self.verdict = Verdict.skipped(f"{error}.")
        finally:
            self._done.set()

    def _run_pytest(self, script: Script) -> Verdict:
        """Run a copy, so that neither the project's conftest.py nor an edit of the file is run unasked."""
        file = Path(os.fsdecode(script.path or b""))
        with tempfile.TemporaryDirectory(prefix="seatproxy-replay-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / "test_copy.py").write_text(f"{script.source}__file__ = {str(file)!a}\n", "utf-8")
            (folder / "pytest.ini").touch()
            (folder / "baselines").mkdir()
            (folder / "baselines/test_copy").symlink_to(file.parent / "baselines" / file.stem)
            command = [sys.executable, "-m", "pytest", "-pseatproxy.testing.plugin"]
            command += ["-pseatproxy.testing.replaying", "--seatproxy-trace=none", "--basetemp=run"]
            env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
            with (
                open(folder / "output", "wb") as output,
                subprocess.Popen(
                    [*command, "--import-mode=importlib", "test_copy.py"],
                    cwd=folder,
                    env=env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,  # the Ctrl+C that ends a recording is not meant for it
                ) as pytest,
            ):
                while pytest.poll() is None:
                    if self._is_cancelled.wait(0.1):
                        pytest.terminate()
                        return Verdict.skipped("it was cancelled.")
            if (folder / VERDICT_FILE).exists():
                return msgspec.json.decode((folder / VERDICT_FILE).read_bytes(), type=Verdict)
            said = (folder / "output").read_text(errors="replace").strip()
            return Verdict.skipped(f"pytest did not run it.\n{said[-1000:]}")


def _variables_in(script: Script) -> set[str]:
    return set(re.findall(r'os\.environ\["(\w+)"\]', script.source))


def _obstacle(script: Script) -> str | None:
    """Return why the test cannot be run here, or None."""
    if not (script.path and script.steps):
        return "there is no file with any steps."
    if not importlib.util.find_spec("pytest"):
        return "pytest is not installed beside seatproxy."
    if missing := sorted(_variables_in(script) - os.environ.keys()):
        return f"it needs {' and '.join(missing)} to be set."
    return None
