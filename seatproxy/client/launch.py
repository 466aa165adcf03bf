"""The ways to get an App: launch one, or open a Seat and start it yourself."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Self, Unpack

from ..errors import UsageError
from ..linux import directory
from ..protocol.commands import WaitForScreen
from ..protocol.requests import StartTrace, WaitForApp
from . import commands, notes
from .app import App
from .client import Client
from .commands import CommandOptions, Process, StartOptions
from .config import (
    Command,
    EmptySeatConfig,
    LaunchConfig,
    LaunchOptions,
    SeatConfig,
    SeatOptions,
    configure,
    configure_seat,
)
from .connection import undo_if_cancelled
from .handles import Handle
from .process import SeatProcess


def launch(command: Command | LaunchConfig, **options: Unpack[LaunchOptions]) -> App:
    """Start an app on a seat of its own, and return once its first real window has a frame.

    The options are the fields of LaunchConfig, and win over those of a config that is passed.
    """
    config = configure(command, options)
    with starting(SeatProcess(config), config) as client:
        return App(client, client.call(WaitForApp()))


@contextlib.contextmanager
def starting(process: SeatProcess, config: SeatConfig) -> Iterator[Client]:
    """Yield the client that owns a new seat. If the block fails, stop the seat."""
    client = Client(process.path, config.timeout, process.stop, owns=True)
    try:
        if config.trace is not None:
            run = client.call(StartTrace(os.fsencode(os.path.abspath(config.trace))))
            client.trace = Path(os.fsdecode(run))
            notes.follow(client)
        if isinstance(config, EmptySeatConfig) and config.x11_screen:
            client.call(WaitForScreen())
        yield client
    except BaseException as error:
        if client.trace:
            error.add_note(f"The trace is in {client.trace}")
        client.stop()
        raise
    undo_if_cancelled(client.stop)


class Seat(Handle):
    """A seat with no app yet. Start programs with `start` or `run`, or by yourself with `env`."""

    def __init__(self, **options: Unpack[SeatOptions]) -> None:
        config = configure_seat(options)
        with starting(process := SeatProcess(config), config) as self._client:
            self.socket = Path(process.path, directory.WAYLAND_SOCKET)
            self._env = None if config.sandbox else process.env

    @property
    def env(self) -> dict[str, str]:
        """The environment for a program that you start yourself."""
        if self._env is None:
            raise UsageError("A program that you start yourself would be outside the sandbox. Use start().")
        return self._env

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def wait_for_app(self, timeout: float | None = None, *, needs_window: bool = True) -> App:
        """Return once a window has a frame. With `needs_window=False`, a seat with a screen does not wait."""
        return App(self._client, self._client.call(WaitForApp(needs_window, timeout=timeout)))

    def start(self, command: Command, **options: Unpack[StartOptions]) -> Process:
        """Start a command on the seat, in its sandbox if it has one. It need not show a window."""
        return commands.start(self._client, command, **options)

    def run(
        self,
        command: Command,
        *,
        input: bytes | None = None,
        timeout: float | None = None,
        **options: Unpack[CommandOptions],
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a command as `start` does, and return its status and output. At `timeout` it is killed."""
        return commands.run(self._client, command, input, timeout, options)

    def stop(self) -> None:
        """Remove the seat, and end the processes that were started on it or with its `env`."""
        try:
            notes.ends_with(self._client, sys.exception())
        finally:
            self._client.stop()
