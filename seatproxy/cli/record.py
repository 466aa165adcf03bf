"""Recording a test by hand."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import UsageError
from . import signals
from .common import complain, emit, seconds_option
from .launch_options import sandbox_options, size_option, transport_option, window_option

if TYPE_CHECKING:
    from ..client.client import Client
    from ..protocol.recording import Script
    from ..replay import Verdict

_POLL_SECONDS = 0.2

no_replay_option = click.option("--no-replay", is_flag=True, help="Do not run a recorded test to check it.")


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The test to write.",
)
@click.option("--force", is_flag=True, help="Overwrite FILE if it exists, once a step is recorded.")
@no_replay_option
@click.option("--home", metavar="DIR", help="The app's HOME, here and in the test.  [default: an empty one]")
@window_option(help="The test starts once a window has this text in its title.")
@transport_option
@size_option
@seconds_option("--timeout", default=30, help="How long to wait for the first window.  [default: 30]")
@sandbox_options
@click.argument("command", nargs=-1, required=True, metavar="-- PROGRAM [ARGUMENT]...")
def record(
    output: Path, force: bool, no_replay: bool, home: str | None, command: tuple[str, ...], **options: Any
) -> None:
    """Write what you do in an app as a pytest test.

    It opens on this desktop. Recording ends at Ctrl+C, or when the app exits. What you type into a password
    field is left out. A secret that you type in plain view is written like any other text.
    """
    from ..client.config import LaunchConfig
    from ..client.launch import starting
    from ..client.process import SeatProcess
    from ..protocol.recording import StartRecording
    from ..protocol.requests import StartedByThePerson, WaitForApp

    if not (os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")):
        raise UsageError(
            "Recording by hand needs a desktop, and neither WAYLAND_DISPLAY nor DISPLAY is set. "
            "Without one, record from the page of `seatproxy inspect -- PROGRAM`."
        )
    if os.path.lexists(output) and not force:
        raise UsageError(f"{output} exists. Choose another name, or pass --force to overwrite it.")
    with as_in_a_test(command, {"home": home, **options}) as launch_options:
        config = LaunchConfig(command, display="desktop", **launch_options)
        with starting(SeatProcess(config), config) as client:
            client.call(StartRecording(os.fsencode(output.absolute()), force))
            client.call(StartedByThePerson())
            client.call(WaitForApp())
            received = signals.collect()
            complain(f"Recording to {output}. Close the app, or press Ctrl+C here, to end.")
            script = _wait_for_script(client, received)
            client.stop()
    if not script.path:
        complain(f"{output} could not be written. The test is:\n{script.source}")
        sys.exit(1)
    written = Path(os.fsdecode(script.path))
    file = output if written == output.resolve() else written
    result = {"file": str(file), "steps": script.steps, "warnings": script.warnings}
    if not no_replay and set(received) <= {signal.SIGINT}:
        verdict = _replay(script, received)
        result["replay"] = {"outcome": verdict.outcome, "message": verdict.message}
    emit(result)
    if signal.SIGINT in received:
        sys.exit(signals.INTERRUPTED)


@contextlib.contextmanager
def as_in_a_test(command: tuple[str, ...], options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the launch options, with an empty home like the test's unless they name one.

    That home is kept afterwards if anything was saved in it, unless the options call it temporary.
    """
    from ..protocol.recording import names_a_file

    if options.get("home") not in (None, "temporary"):
        yield options
        return
    home = Path(tempfile.mkdtemp(prefix="seatproxy-home-"))
    try:
        yield options | {"home": str(home), "cwd": None if names_a_file(command, ".") else str(home)}
    finally:
        shutil.rmtree(home / ".cache", ignore_errors=True)
        if options.get("home") == "temporary" or not any(files for _, _, files in os.walk(home)):
            shutil.rmtree(home, ignore_errors=True)
        else:
            complain(f"What the app saved in its home is kept in {home}")


def _replay(script: Script, received: list[int]) -> Verdict:
    """Run the new test, unless one more signal comes, and print how that went."""
    from ..replay import Replay

    earlier, replay = len(received), Replay(script)
    if not replay.wait(_POLL_SECONDS):
        complain(f"{replay.verdict.message} Ctrl+C skips that.")
    while not replay.wait(_POLL_SECONDS):
        if len(received) > earlier:
            replay.cancel()
    complain(replay.verdict.message)
    return replay.verdict


def _wait_for_script(client: Client, received: list[int]) -> Script:
    """Return the script once the app exits or a signal is received. Print its warnings meanwhile."""
    from ..protocol.recording import ReadRecording, StopRecording

    told = 0
    while True:
        script = client.call(StopRecording()) if received else client.call(ReadRecording())
        assert script
        for warning in script.warnings[told:]:
            complain(warning)
        told = len(script.warnings)
        if not script.recording:
            return script
        time.sleep(_POLL_SECONDS)
