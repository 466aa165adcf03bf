"""Runs the behaviour tests on each compositor, and writes this system's result into COMPATIBILITY.md.

Usage: matrix.py [HOST...]. Naming hosts runs those alone, and keeps the other columns from the last run.
"""

import pickle
import platform
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

from tests.compatibility import controls, review, tables
from tests.compatibility.running import Result, run_tests
from tests.support import hosts

LAST_RUN = tables.DOCUMENT.with_name("build") / "matrix.pickle"
TESTS = ("tests/toolkits/behaviour", "tests/compatibility/test_large_apps.py")
# The Debian package of each host and app, for its version
HOSTS = {name: name for name in ("sway", "weston", "mutter", "kwin", "cage", "labwc")} | {
    "kwin": "kwin-wayland"
}
APPS = {
    "gtk3": "gir1.2-gtk-3.0",
    "gtk4": "gir1.2-gtk-4.0",
    "qt5": "qtwayland5",
    "qt6": "qt6-wayland",
    "chromium": "chromium",
    "firefox": "firefox-esr",
    "sdl2": "libsdl2-dev",
    "foot": "foot",
    "opengl": "libgl1-mesa-dri",
    "vulkan": "mesa-vulkan-drivers",
    "libreoffice": "libreoffice-writer",
    "tk": "python3-tk",
    "swing": "default-jdk",
    "xterm": "xterm",
    "gtk3-x11": "gir1.2-gtk-3.0",
    "qt6-x11": "qt6-wayland",
    "chromium-x11": "chromium",
}


class Column(NamedTuple):
    results: list[Result]
    proofs: dict[str, str]
    """By test, for the failures that are not ours."""
    unreviewed: list[str]

    def our_faults(self) -> list[Result]:
        return [result for result in self.results if not (result.passed or result.name in self.proofs)]


def run_on(host: str) -> Column:
    with hosts.HOSTS[host]() as running:
        unreviewed = review.unreviewed(review.offered_at(running.socket))
    results = run_tests(*TESTS, f"--host={host}")
    proofs = {each.name: controls.proof(each, app_of(each), host) for each in results if not each.passed}
    return Column(results, {name: proof for name, proof in proofs.items() if proof}, unreviewed)


def labelled(name: str, package: str) -> str:
    version = subprocess.check_output(["dpkg-query", "-W", "-f", "${Version}", package], text=True)
    number = re.findall(r"^(?:\d+:)?(\d+(?:\.\d+)?)", version)[0]
    return name if name in ("tk", "swing") else f"{name} {number}"  # theirs are a wrapper's numbers


def app_of(result: Result) -> str:
    return re.findall("|".join(sorted(APPS, key=len, reverse=True)), result.name.partition("[")[2])[0]


def cell(column: Column, app: str) -> str:
    passed = [result.passed for result in column.results if app_of(result) == app]
    count = f"{sum(passed)}/{len(passed)}"
    if any(app_of(result) == app for result in column.our_faults()):
        return f"**{count}**"
    return count if all(passed) else f"{count} †"


def notes(columns: dict[str, Column]) -> list[str]:
    lines = []
    for host, column in columns.items():
        lines += [f"- `{result.name}` failed on {host}." for result in sorted(column.our_faults())]
        lines += [
            f"- † `{name}` failed on {host}, where {proof}, with seatproxy and without."
            for name, proof in sorted(column.proofs.items())
        ]
        lines += [f"- {host} offers {each}, which nobody has reviewed." for each in column.unreviewed]
    return lines


def table(columns: dict[str, Column]) -> str:
    rows = [["", *(labelled(host, HOSTS[host]) for host in columns)], ["---"] * (1 + len(columns))]
    for app, package in APPS.items():
        rows.append([labelled(app, package), *(cell(column, app) for column in columns.values())])
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *notes(columns)]).strip()


def main(named: list[str]) -> None:
    every = [host for host in HOSTS if host != "labwc" or shutil.which(host)]
    if unknown := set(named) - set(every):
        sys.exit(f"the hosts here are {', '.join(every)}, and not {', '.join(unknown)}")
    done = pickle.loads(LAST_RUN.read_bytes()) if named and LAST_RUN.exists() else {}
    LAST_RUN.parent.mkdir(exist_ok=True)
    for host in named or every:
        done[host] = run_on(host)
        LAST_RUN.write_bytes(pickle.dumps(done))
    columns = {host: done[host] for host in every if host in done}
    print(written := table(columns))
    if len(columns) == len(every):
        system = platform.freedesktop_os_release()
        tables.save(f"{system['ID']}-{system.get('VERSION_ID', 'unstable')}", written)
    sys.exit(any(column.our_faults() for column in columns.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
