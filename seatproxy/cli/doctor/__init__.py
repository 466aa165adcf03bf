"""`seatproxy doctor`."""

import os
import sys
from typing import TYPE_CHECKING

import click

from ..common import complain, emit, harmless

if TYPE_CHECKING:
    from .finding import Finding
    from .installing import Plan

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command()
@click.option("--self-test", is_flag=True, help="Also open a small window of our own, and drive it.")
@click.option("--osworld", is_flag=True, help="Also check what OSWorld needs, as is done beside it.")
def doctor(self_test: bool, osworld: bool) -> None:
    """Check this machine, and name the cure for each problem.

    A warning costs one feature. An error stops apps from running, and makes the exit status 1.
    The report is text on a terminal, and JSON anywhere else.
    To report on a compositor, run it there with --self-test and send the output.
    """
    from importlib.metadata import version
    from importlib.util import find_spec

    from . import bus, installing, machine, sandbox, trial

    findings = [*machine.examine(), *bus.examine(), *sandbox.examine(), *(trial.run() if self_test else [])]
    if osworld or find_spec("desktop_env") or os.path.isdir("desktop_env"):
        findings += machine.for_osworld()
    ok = all(finding.status != "error" for finding in findings)
    install = installing.plan([package for finding in findings for package in finding.packages])
    if sys.stdout.isatty():
        _print_text(version("seatproxy"), ok, findings, install)
    else:
        _print_json(version("seatproxy"), ok, findings, install)
    sys.exit(0 if ok else 1)


def _print_text(version: str, ok: bool, findings: "list[Finding]", install: "Plan") -> None:
    """Print a line for each check. The problems come last, where a person looks first."""
    click.echo(f"seatproxy {version}\n")
    for finding in sorted(findings, key=lambda each: list(_COLOURS).index(each.status)):
        status = click.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
        click.echo(status + harmless(f"{finding.name}: {finding.detail}"))
        if finding.cure:
            click.echo(" " * 8 + harmless(finding.cure))
    click.echo(
        "\nseatproxy can run apps here." if ok else "\nseatproxy cannot run apps until each error is cured."
    )
    if install.command:
        click.echo(f"To install what is missing:\n\n    {install.command}\n\n{install.tested}")


def _print_json(version: str, ok: bool, findings: "list[Finding]", install: "Plan") -> None:
    """Print the whole report as JSON, and the problems in words on stderr."""
    checks = [finding.report() for finding in findings]
    emit({"version": version, "ok": ok, "checks": checks, "install": install._asdict()}, indent=2)
    for finding in findings:
        if finding.status != "ok":
            complain(f"{finding.status}: {finding.name}: {finding.detail} {finding.cure}")
    if install.command:
        complain(f"To install what is missing: {install.command}")
        complain(install.tested)
