"""Scoring an agent on a set of tasks."""

from __future__ import annotations

import contextlib
import fnmatch
import itertools
import os
import signal
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import UsageError
from .common import complain, harmless, seconds_option
from .launch_options import read_size

if TYPE_CHECKING:
    from ..evaluation.results import Result, Results

_LONGEST_CAUSE = 70


@click.command("eval")
@click.option(
    "--tasks",
    metavar="FILE.py[:NAME]",
    help="A mapping of names to Tasks, in a file or module. NAME is TASKS.  [default: those built in]",
)
@click.option("--osworld", metavar="FOLDER", help="Run OSWorld's tasks instead, from its checkout.")
@click.option("--network", is_flag=True, help="Let OSWorld's guests reach the web.")
@click.option(
    "--only", multiple=True, metavar="PATTERN", help="Run the tasks so named, such as 'mousepad-*'."
)
@click.option(
    "-o",
    "--output",
    default="results.jsonl",
    show_default=True,
    metavar="FILE",
    help="Where each episode gets a line. Those that have one are not run again.",
)
@click.option("-j", "--jobs", type=click.IntRange(1), help="Episodes at once.  [default: one a processor]")
@click.option(
    "--repeat", type=click.IntRange(1, 100_000), default=1, help="Episodes of each task.  [default: 1]"
)
@click.option(
    "--retry-errors", is_flag=True, help="Run again the episodes that have a line but got no score."
)
@click.option("--ray", metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto.")
@click.option(
    "--ray-cpus",
    type=click.FloatRange(0.001, 1000),
    default=1,
    metavar="N",
    help="The processors that each episode asks Ray for.  [default: 1]",
)
@click.option(
    "--size",
    metavar="WxH",
    callback=read_size,
    help="Of the screen.  [default: 1280x800, or OSWorld's 1920x1080]",
)
@click.option("--tree", is_flag=True, help="Put the tree of widgets in each observation.")
@click.option("--max-steps", type=click.IntRange(1), default=50, help="Of one episode.  [default: 50]")
@seconds_option("--timeout", default=1800, help="The longest that one episode may take.  [default: 1800]")
@click.option(
    "--trace",
    type=click.Choice(["failed", "all", "none"]),
    default="failed",
    help="Which episodes leave a trace.  [default: failed]",
)
@click.option(
    "--sandbox/--no-sandbox", default=True, help="Without it, the agent can reach all that you can."
)
@click.argument("agent")
def evaluate(
    agent: str,
    tasks: str | None,
    osworld: str | None,
    network: bool,
    only: tuple[str, ...],
    output: str,
    jobs: int | None,
    repeat: int,
    retry_errors: bool,
    ray: str | None,
    ray_cpus: float,
    **options: Any,
) -> None:
    """Score an agent on a set of tasks.

    AGENT is FILE.py or a module, with :NAME unless that is `agent`. It is called with each observation,
    and returns an action. The word `reference` plays each task's own solution instead.

    The same command resumes a run that was interrupted. The exit status is 1 if an episode got no score.
    """
    from ..client.config import check_size
    from ..evaluation import run
    from ..evaluation.code import Code
    from ..evaluation.player import Rules
    from ..evaluation.results import Job, Results
    from ..evaluation.suites import GymTasks, OSWorldTasks

    if osworld and (tasks or not options["sandbox"]):
        raise click.UsageError("--osworld goes with neither --tasks nor --no-sandbox.")
    if network and not osworld:
        raise click.UsageError("--network goes with --osworld. Other tasks have it in their own options.")
    options["size"] = options["size"] or ((1920, 1080) if osworld else (1280, 800))
    check_size("--size", options["size"])
    code = None if agent == "reference" else Code.named(agent, "agent")
    suite = (
        OSWorldTasks(os.path.abspath(osworld), network)
        if osworld
        else GymTasks(Code.named(tasks or "seatproxy.gym.tasks", "TASKS"))
    )
    rules, names = Rules(agent=code, tasks=suite, **options), _chosen(suite.names(), only)
    wanted = [Job(name, number) for number in range(1, repeat + 1) for name in names]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Results(Path(output), rules.settings) as results:
        if retry_errors:
            results.forget({job for job in wanted if job in results.all and not results.all[job].has_score})
        if left := [job for job in wanted if job not in results.all]:
            try:
                with contextlib.closing(run(rules, left, results, jobs, ray, ray_cpus)) as coming:
                    _show_progress(coming, len(wanted) - len(left), len(wanted))
            except KeyboardInterrupt:
                complain(f"Interrupted. {output} has the episodes that ended. Run the same command to go on.")
                sys.exit(128 + signal.SIGINT)
        else:
            complain(f"{output} has every episode already. To start afresh, remove it or pass --output.")
    ended = [results.all[job] for job in sorted(wanted)]
    click.echo("\n".join(map(harmless, _table(ended, results))))
    if unsupported := sum(result.ended == "unsupported" for result in ended):
        complain(f"{unsupported} cannot be served by a seat, and are left out of the figures.")
    if errors := [result for result in ended if result.ended == "error"]:
        complain(
            f"{len(errors)} got no score, and are left out of the figures. --retry-errors runs them again. "
            f"The first, of {errors[0].task}:\n{errors[0].error}"
        )
        sys.exit(1)


def _chosen(names: Collection[str], patterns: tuple[str, ...]) -> list[str]:
    found = {
        pattern: [pattern] if pattern in names else fnmatch.filter(names, pattern) for pattern in patterns
    }
    for pattern, matches in found.items():
        if not matches:
            raise UsageError(f"No task is named like {pattern!r}. There are: {', '.join(names):.2000}")
    return list(dict.fromkeys(itertools.chain(*found.values())) if patterns else names)


def _show_progress(coming: Iterable[Result], done: int, total: int) -> None:
    """Show a bar on a terminal, and a line for each episode in a log."""
    label = f"Episodes, after {done} from before" if done else "Episodes"
    with click.progressbar(length=total - done, label=label, show_pos=True, file=sys.stderr) as bar:
        for number, result in enumerate(coming, done + 1):
            bar.update(1)
            if not sys.stderr.isatty():
                score = f"{result.reward:g}" if result.has_score else "no score"
                click.echo(harmless(f"{number}/{total} {result.task}: {score} ({result.ended})"), err=True)


def _table(ended: list[Result], results: Results) -> Iterator[str]:
    """Yield a row for each task, and under it one for each further failure."""
    rows = [["Task", "Passed", "Reward", "Failure", "Trace"]]
    for task, group in itertools.groupby(ended, lambda result: result.task):
        episodes = list(group)
        failures = [_failure(each, results) for each in episodes if not each.passed] or [["", ""]]
        rows += [[task, *_score(episodes), *failures[0]], *(["", "", "", *each] for each in failures[1:])]
    rows.append(["All", *_score(ended), "", ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).replace("\n", " ").rstrip()


def _score(episodes: list[Result]) -> list[str]:
    """Return the cells Passed and Reward, which count only the episodes that have a score."""
    scored = [each for each in episodes if each.has_score]
    mean = f"{sum(each.reward for each in scored) / len(scored):.2f}" if scored else "-"
    return [f"{sum(each.passed for each in scored)}/{len(scored)}", mean]


def _failure(result: Result, results: Results) -> list[str]:
    lines = (result.error or "").splitlines()
    if lines and lines[0].startswith("Traceback"):
        lines = [line for line in lines[1:] if not line.startswith(" ")]
    cause, page = ": ".join([result.ended, *lines[:1]]), results.page_of(result)
    return [cause[:_LONGEST_CAUSE], page.as_uri() if page else ""]
