"""`seatproxy doctor`."""

import os
import sys

import click

from ..common import complain, emit


@click.command()
@click.option("--self-test", is_flag=True, help="Also open a small window of our own, and drive it.")
@click.option("--osworld", is_flag=True, help="Also check what OSWorld needs, as is done beside it.")
def doctor(self_test: bool, osworld: bool) -> None:
    """Check this machine, and name the cure for each problem.

    A warning costs one feature. An error stops apps from running, and makes the exit status 1.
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
    checks = [finding.report() for finding in findings]
    emit(
        {"version": version("seatproxy"), "ok": ok, "checks": checks, "install": install._asdict()}, indent=2
    )
    for finding in findings:
        if finding.status != "ok":
            complain(f"{finding.status}: {finding.name}: {finding.detail} {finding.cure}")
    if install.command:
        complain(f"To install what is missing: {install.command}")
        complain(install.tested)
    sys.exit(0 if ok else 1)
