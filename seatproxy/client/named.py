"""Seats that outlive the program that launched them, and are found again by name."""

import contextlib
import json
import os
import signal
from pathlib import Path
from typing import NamedTuple

from ..errors import SeatClosed, UsageError
from ..linux import atomic, directory, processes
from ..protocol.requests import Detach, WaitForApp
from .app import App
from .client import Client, send_stop
from .config import LaunchConfig

# A seat that belongs to a running harness has no such file. The name carries the format's version.
_RECORD = "detached-1.json"
_ANSWER_SECONDS = 10


class Record(NamedTuple):
    """What is known of a named seat. It is on disk, since asking the seat would put off its idle timeout."""

    command: list[str]
    pid: int
    transport: str
    trace: str | None
    seat_pid: int


def launch(config: LaunchConfig, name: str, idle_timeout: float) -> Record:
    """Start a seat that lasts until `stop`, its app's exit, or `idle_timeout` seconds with no request."""
    from .launch import starting  # not above: every one-shot command imports this module
    from .process import SeatProcess

    with starting(process := SeatProcess(config, name), config) as client:
        info = client.call(WaitForApp())
        command = [os.fspath(word) for word in config.command]
        trace = str(client.trace) if client.trace else None
        record = Record(command, info.pid, info.transport, trace, process.pid)
        announce(process.path, record)
        client.call(Detach(idle_timeout))
        process.disown()
    client.leave()
    return record


def announce(path: str, record: Record) -> None:
    """Let other programs find the seat in that directory by its name."""
    atomic.write(Path(path, _RECORD), json.dumps(record._asdict()).encode(), private=True)


def running() -> dict[str, Record]:
    directory.sweep()
    records = {}
    for name in directory.names():
        with contextlib.suppress(FileNotFoundError):
            records[name] = Record(**json.loads(Path(directory.path_of(name), _RECORD).read_bytes()))
    return records


def connect(name: str | None = None) -> App:
    """Return the app on a seat that `seatproxy launch --name NAME` started. A lone seat needs no name.

    Leaving its `with` block only disconnects. `stop()` ends the seat.
    """
    name = choose(name)
    _find(name)
    client = Client(directory.path_of(name), _ANSWER_SECONDS, lambda: _stop_if_running(name), owns=False)
    return App(client, client.call(WaitForApp(needs_window=False)))


def choose(name: str | None) -> str:
    if name is not None:
        return name
    match list(running()):
        case []:
            raise SeatClosed("No seat is running. Start one with: seatproxy launch -- PROGRAM")
        case [only]:
            return only
        case names:
            raise UsageError(
                f"Several seats are running: {', '.join(names)}. Choose one with --seat, or connect(name)."
            )


def _stop_if_running(name: str) -> None:
    with contextlib.suppress(SeatClosed):
        stop(name)


def stop(name: str) -> None:
    """End a named seat, and return once it is gone."""
    seat_pid, path = _find(name).seat_pid, directory.path_of(name)
    try:
        lock = directory.open_lock(path)
    except FileNotFoundError:  # it has just ended by itself
        return
    try:
        if (found := processes.stat(seat_pid)) and found.state == "T":
            with contextlib.suppress(ProcessLookupError):
                os.kill(seat_pid, signal.SIGCONT)
        send_stop(path)
        directory.remove_once_unlocked(path, lock)
    finally:
        os.close(lock)


def _find(name: str) -> Record:
    records = running()
    if name not in records:
        raise SeatClosed(
            f"No seat is named {name!r}. A seat ends when its app exits, and at its idle timeout. "
            f"Running: {', '.join(records) or 'none'}."
        )
    return records[name]
