"""Runs other projects' suites under `seatproxy run`, and under Xvfb with openbox as the control.

    python -m tests.suites FOLDER [TEXT...]

FOLDER is what fetch.sh made. With TEXT, only the parts whose name has it are run. Some suites call `killall`,
so both sides run in a sandbox, each part in a new one. Exits with 1 if a test passes only on the control.
"""

import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import seatproxy

SCREEN = "-screen 0 1280x1024x24 -noreset"
PYTEST = '../venv/bin/python -m pytest -p no:cacheprovider --timeout 30 --junitxml "$REPORT"'
PART_SECONDS = 600
TRIES = 3  # these suites wait by sleeping, and fail now and then on either side
# xdotool's tests use two names that minitest no longer has.
OLD_MINITEST = """require "minitest/autorun"
Minitest::Test.alias_method :assert_not_equal, :refute_equal
Minitest::Unit::AssertionFailedError = Minitest::Assertion
load ARGV.shift"""
WITH_OPENBOX = """openbox >/dev/null 2>&1 &
until xprop -root _NET_WORKAREA | grep -q =; do sleep 0.05; done; sleep 0.5; exec "$@" """


class Part(NamedTuple):
    name: str
    folder: str
    script: str


def parts(root):
    for path in sorted(root.glob("xdotool/t/test_*.rb")):
        script = f'cd t && timeout 90 sh run.sh ruby -e {shlex.quote(OLD_MINITEST)} {path.name} -v >"$REPORT"'
        yield Part(f"xdotool/{path.name}", "xdotool", script)
    # Its tests of the keyboard type into their own terminal.
    yield Part("pyautogui/test_pyautogui.py", "pyautogui", f"xterm -e {PYTEST} -s tests/test_pyautogui.py")
    # dogtail does not start unless this setting is on. Its hermetic tests start a compositor of their own.
    accessible = "gsettings set org.gnome.desktop.interface toolkit-accessibility true"
    for path in sorted(root.glob("dogtail/tests/test_*.py")):
        if not path.name.startswith(("test_hermetic", "test_gtk_demo")):
            yield Part(f"dogtail/{path.name}", "dogtail", f"{accessible} && {PYTEST} tests/{path.name}")
    yield Part("pyqtgraph/tests", "pyqtgraph", f"PYQTGRAPH_QT_LIB=PyQt5 {PYTEST} tests")


def on_a_seat(root, command):
    flags = ["-s", SCREEN, "--sandbox", "--writable", root]
    done = subprocess.run(
        [sys.executable, "-m", "seatproxy", "run", *flags, "--", *command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    return done.stdout + done.stderr


def on_the_control(root, command):
    """The seat only lends its sandbox: the command gets none of its variables."""
    clean = 'exec env -i PATH="$PATH" HOME="$HOME" LANG="$LANG" SHELL="$SHELL" XDG_SESSION_TYPE=x11 "$@"'
    control = ["xvfb-run", "-s", SCREEN, "dbus-run-session", "sh", "-c", WITH_OPENBOX, "sh"]
    sandbox = seatproxy.Sandbox(writable=[root])
    with seatproxy.Seat(sandbox=sandbox, display="headless", transport="wayland") as seat:
        done = seat.run(["sh", "-c", clean, "sh", *control, *command])
    return done.stdout + done.stderr


def outcomes(report):
    """Whether each test passed, from pytest's XML or from what minitest printed."""
    text = report.read_text(errors="replace") if report.exists() else ""
    if text.startswith("<?xml"):
        cases = ElementTree.fromstring(text).iter("testcase")
        return {f"{case.get('classname')}.{case.get('name')}": not len(case) for case in cases}
    found = re.findall(r"^(\w+#\w+) = .*?[\d.]+ s = (.)$", text, re.MULTILINE | re.DOTALL)
    return {name: mark == "." for name, mark in found}


def run(root, part, side):
    (log := root / "logs" / f"{part.name}.{side.__name__}").parent.mkdir(parents=True, exist_ok=True)
    (report := Path(f"{log}.report")).unlink(missing_ok=True)
    script = f"cd {shlex.quote(str(root / part.folder))} && {part.script}"
    log.write_bytes(
        side(
            root,
            ["env", f"REPORT={report}", "SHELL=/bin/bash", "timeout", str(PART_SECONDS), "sh", "-c", script],
        )
    )
    return outcomes(report)


def compare(root, part):
    """Print how each side did. Return whether every test that passes on the control passes on a seat."""
    with ThreadPoolExecutor() as pool:
        control, seat = pool.map(lambda side: run(root, part, side), (on_the_control, on_a_seat))
    counts = f"{sum(control.values())} pass on the control, and {sum(seat.values())} on a seat"
    print(f"{part.name}: of {len(control | seat)} tests, {counts}", flush=True)
    lost = [name for name, passed in control.items() if passed and not seat.get(name)]
    for attempt in range(2, TRIES + 1):
        if lost:
            seat = run(root, part, on_a_seat)
            for name in filter(seat.get, lost):
                print(f"    passed on a seat at try {attempt}: {name}", flush=True)
            lost = [name for name in lost if not seat.get(name)]
    for name in lost:
        print(f"    only on the control: {name}", flush=True)
    return bool(control) and not lost


def main(folder, *wanted):
    root = Path(folder).resolve()
    chosen = [part for part in parts(root) if not wanted or any(text in part.name for text in wanted)]
    results = [compare(root, part) for part in chosen]
    print(f"The logs are in {root / 'logs'}")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
