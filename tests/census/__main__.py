"""Visits the apps that have no result yet, and prints the totals and the suspects."""

import argparse
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ["OMP_THREAD_LIMIT"] = "1"  # before Tesseract is loaded
os.environ["PATH"] += ":/usr/games"

from . import report
from .apps import programs
from .visit import visit


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.census", description=__doc__)
    parser.add_argument("only", nargs="*", help="groups, toolkits or apps. By default, all")
    parser.add_argument("--results", type=Path, default=Path("build/census"))
    parser.add_argument("--again", action="store_true", help="visit them even if they have a result")
    parser.add_argument("--seconds", type=float, default=20, help="to spend on the actions of one app")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    known = {name for each in programs() for name in (each.group, each.toolkit, each.name)}
    if unknown := set(options.only) - known:
        parser.error(f"apps.txt has no group, toolkit or app called {', '.join(sorted(unknown))}")
    chosen = [n for n in programs() if not options.only or {n.group, n.toolkit, n.name} & {*options.only}]

    def run(program):
        folder = options.results.resolve() / program.name
        if options.again or not (folder / "result.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            began = time.monotonic()
            result = visit(program, folder, options.seconds)
            (folder / "result.json").write_text(json.dumps(result, indent=1))
            print(
                f"{program.name}: {len(result['actions'])} actions, {time.monotonic() - began:.0f} s",
                flush=True,
            )

    with ThreadPoolExecutor(options.jobs) as pool:
        for job in [pool.submit(run, program) for program in chosen]:
            job.result()
    print(report.render(chosen, options.results))


main()
