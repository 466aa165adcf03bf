"""Prints every measurement with its target. docs/performance.md has the ones that matter to a user."""

import argparse
import functools
import os

from . import (
    episodes,
    footprint,
    fronts,
    keystrokes,
    locators,
    osworld,
    pixels,
    recording,
    running,
    sight,
    start_up,
    steps,
    trace_size,
    tracing,
    traffic,
    tree,
    webdriver,
)

GROUPS = {
    "pixels": pixels.rows,
    "steps": steps.rows,
    "staleness": keystrokes.staleness,
    "tracing": tracing.rows,
    "trace-size": trace_size.rows,
    "traffic": traffic.rows,
    "start-up": start_up.rows,
    "run": running.rows,
    "footprint": footprint.rows,
    "fronts": fronts.rows,
    "trees": tree.rows,
    "webdriver": webdriver.rows,
    "locators-chromium": locators.chromium_rows,
    "locators-qt": locators.qt_rows,
    "locators-gtk3": functools.partial(locators.gtk_rows, 3),
    "locators-gtk4": functools.partial(locators.gtk_rows, 4),
    "locators-writer": functools.partial(locators.writer_rows, ("click", "fill")),
    "locators-writer-menus": functools.partial(locators.writer_rows, ("menu", "select_option")),
    "recording": recording.rows,
    "sight": sight.rows,
    "first-look": sight.first_look,
    "resets": episodes.resets,
    "episodes": episodes.rows,
    "osworld": osworld.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--only", choices=GROUPS, action="append")
    chosen = parser.parse_args().only or GROUPS
    os.environ.pop("WAYLAND_DISPLAY", None)  # never on the desktop of whoever runs it
    print("| Work | seatproxy | Peer | Result | Target | |\n|---|---|---|---|---|---|")
    for name in chosen:
        for row in GROUPS[name]():
            verdict = "" if not row.target else "met" if row.met else "**missed**"
            print(f"| {' | '.join(row[:-1])} | {verdict} |", flush=True)


main()
