"""The command that compares an app's tree with its pixels."""

import sys

import click
from msgspec import structs

from .common import attach, complain, emit, seat_option, seconds_option
from .running import png_name

_FAULTS, _INCOMPLETE = 3, 4  # exit statuses


@click.command()
@seat_option
@click.option("--tab", is_flag=True, help="Also press Tab round the window, which moves the focus.")
@click.option(
    "--screenshot",
    metavar="FILE.png",
    callback=png_name,
    help="Save a picture with the findings marked.",
)
@seconds_option("--timeout", help="The time limit.  [default: the launch's]")
def audit(seat: str | None, tab: bool, screenshot: str | None, timeout: float | None) -> None:
    """Test the accessibility of the active window.

    The exit status is 3 if there are faults, and 4 if there are none but something could not be checked.
    """
    findings = attach(seat).audit(tab=tab, screenshot=screenshot, timeout=timeout)
    emit({"findings": [{"number": n, **structs.asdict(each)} for n, each in enumerate(findings, 1)]})
    for number, finding in enumerate(findings, 1):
        complain(f"{number}. {finding}")
    if findings:
        sys.exit(_INCOMPLETE if all(each.kind == "not-checked" for each in findings) else _FAULTS)
