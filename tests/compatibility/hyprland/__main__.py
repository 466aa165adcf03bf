"""Runs the desktop tests on Hyprland in a virtual machine, and writes its table into COMPATIBILITY.md."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.compatibility import tables
from tests.compatibility.hyprland import machine, report
from tests.compatibility.hyprland.claims import TESTS

PYTEST = (
    ".venv/bin/pytest -v --tb=short --color=no --disable-warnings --host=hyprland --junitxml=/mnt/report.xml"
)


def version(package: str) -> str:
    query = ["dpkg-query", f"--admindir={given.root}/var/lib/dpkg", "-W", "-f", "${Version}", package]
    return re.findall(r"^\d+\.\d+", subprocess.check_output(query, text=True))[0]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suite")
parser.add_argument("root", type=Path, help="with its image in ROOT.img. Results go to ROOT.results")
parser.add_argument("slowness", type=int, help="each step from 0 halves the machine's speed")
parser.add_argument(
    "tests", nargs=argparse.REMAINDER, help="for pytest. The table keeps the others from the last run"
)
given = parser.parse_args()

results = Path(f"{given.root}.results")
shutil.rmtree(results, ignore_errors=True)
results.mkdir()
script = f"{PYTEST} {shlex.join(given.tests or TESTS)}"
machine.run(given.root, Path(f"{given.root}.img"), results, script, given.slowness)
if not (results / "report.xml").exists():
    sys.exit("The machine stopped before the tests had ended.")
outcomes = report.outcomes(results / "report.xml")
failed = not (outcomes and all(outcomes.values())) if given.tests else report.not_passed(TESTS, outcomes)

last_run = Path(f"{given.root}.json")
if not given.tests or (last_run.exists() and not given.slowness):
    outcomes = (json.loads(last_run.read_text()) if given.tests else {}) | outcomes
    last_run.write_text(json.dumps(outcomes))
    heading = f"Hyprland {version('hyprland')}, Mesa {version('libgl1-mesa-dri')}"
    print(table := report.table(heading, outcomes))
    tables.save(f"hyprland-{given.suite}", table)
sys.exit(bool(failed))
