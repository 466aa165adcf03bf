"""The commands `observe` and `act`, which acts only while the app looks as it was observed."""

import os
import sys

import click

from ..client.handles import client_of
from ..client.named import choose
from ..errors import Error, Refused, SeatClosed, UsageError
from ..protocol.requests import Capture, Perform
from . import files, signals
from .common import attach, complain, emit, seat_option, to_json
from .looking import describe
from .running import counted, png_name


@click.command()
@seat_option
@click.option("--screenshot", required=True, metavar="FILE.png", callback=png_name, help="For the picture.")
@click.option("--output", required=True, metavar="FILE", help="For the observation, which `act` takes.")
def observe(seat: str | None, screenshot: str, output: str) -> None:
    """Take a screenshot that `act` can be checked against.

    Writes both files with mode 0600, or neither, and prints the observation.
    """
    from .formats import SCHEMA_VERSION

    if os.path.realpath(screenshot) == os.path.realpath(output):
        raise click.UsageError("--screenshot and --output name the same file.")
    name = choose(seat)
    frame, info = client_of(attach(name)).capture(Capture(observe=True))
    observation = {
        "schema_version": SCHEMA_VERSION,
        "observation_id": info.observation_id,
        "seat": name,
        **describe(frame, screenshot),
    }
    files.write_all({screenshot: frame.png(), output: to_json(observation)})
    emit(observation)


@click.command()
@click.option("--observation", required=True, metavar="FILE", help="What `observe --output` wrote.")
@click.option("--actions", required=True, metavar="FILE", help="The action file, or - for standard input.")
@counted()
def act(observation: str, actions: str) -> None:
    """Run a batch, unless the app has changed since `observe`.

    The action file is that of `batch`, with only mouse and keyboard actions, and the observation's id:

    \b
      {"schema_version": 1, "observation_id": "...", "actions": [
        {"type": "click", "x": 40, "y": 60}]}

    It is refused if the observation is over 30 s old or was already acted on, the seat or window
    was replaced, its size or scale changed, the person has used it, or the pixels around the first
    target changed. A batch has up to 64 actions and 12 s, and a scroll up to 20 notches.
    """
    from . import formats

    if observation == actions == "-":
        raise click.UsageError("Only one of --observation and --actions can be standard input.")
    seen, batch = formats.read_observation(observation), formats.read_batch(actions)
    if batch.observation_id is None:
        raise UsageError(f'{files.name_of(actions)} has no "observation_id". Copy it from the observation.')
    if batch.observation_id != seen.observation_id:
        raise Refused(
            f"Refused: {files.name_of(actions)} was written for another observation than "
            f"{files.name_of(observation)}. Choose actions from its screenshot, and give them its id."
        )
    _deliver(seen.seat, Perform(batch.actions, balanced=True, observation_id=seen.observation_id))


def _deliver(seat: str, request: Perform) -> None:
    """Send actions, and print how many were delivered, even if a signal or the seat's end stops them."""
    app = attach(seat)
    received = signals.cancel_requests()
    try:
        emit({"delivered": client_of(app).call(request)})
    except SeatClosed as error:
        emit({"delivered": None})  # the count went with the seat
        complain(str(error))
        sys.exit(1)
    except Error as error:
        if not received:
            raise
        emit({"delivered": error.delivered})
        complain(f"Interrupted by {received[0].name}. What was held has been released.")
        sys.exit(128 + received[0])
