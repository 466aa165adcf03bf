"""The apps that a server has launched or was given, by the numbers that the model knows them by."""

import itertools

from ...client.attaching import attach
from ...client.config import LaunchOptions, configure
from ...client.handles import client_of
from ...client.launch import launch
from ...client.named import connect
from ...commands.report import GONE
from ...commands.screen import Screen
from ...errors import UsageError
from ...protocol.windows import Describe
from .._programs import Programs

MAX_APPS = 8


class Apps:
    def __init__(self, programs: Programs, options: LaunchOptions) -> None:
        self._programs = programs
        self._options = options
        self.config = configure(["any"], options)
        """How each app is launched. Making it tells the user of a bad value at once."""
        self._numbers = itertools.count(1)
        self._running: dict[int, tuple[str, Screen]] = {}

    def launch(self, program: str) -> tuple[int, Screen]:
        command = self._programs.command(program)
        self._require_room()
        return self._add(program, Screen(launch(command, **self._options)))

    def attach(self, title: str) -> tuple[int, Screen]:
        if title not in self._programs.titles:
            raise UsageError(
                f"{title!r} may not be attached. Give one of {self._programs.titles} exactly, or ask the "
                "user to add it to the server's command line, with --attach."
            )
        self._require_room()
        return self._add(title, Screen(attach(title)))

    def connect(self, seat: str) -> None:
        self._add(f"seat {seat}", Screen(connect(seat)))

    def spawn(self, screen: Screen, program: str) -> None:
        screen.app.spawn(self._programs.command(program))

    def find(self, number: int | None) -> tuple[int, Screen]:
        if not self._running:
            raise UsageError("No app is running. Call launch first.")
        if number is None and len(self._running) == 1:
            (number,) = self._running
        if number is None or number not in self._running:
            raise UsageError(f"Set app to the number of a running app: {self._listing()}.")
        return number, self._running[number][1]

    def stop(self, number: int) -> None:
        self._running.pop(number)[1].app.stop()

    def close(self) -> None:
        while self._running:
            _, (_, screen) = self._running.popitem()
            client_of(screen.app).leave()

    def _require_room(self) -> None:
        self.forget_exited()
        if len(self._running) >= MAX_APPS:
            raise UsageError(f"At most {MAX_APPS} apps run at once. Stop one of these: {self._listing()}.")

    def _add(self, name: str, screen: Screen) -> tuple[int, Screen]:
        number = next(self._numbers)
        self._running[number] = name, screen
        return number, screen

    def forget_exited(self) -> None:
        for number, (_, screen) in list(self._running.items()):
            try:
                client_of(screen.app).call(Describe())
            except GONE:
                self.stop(number)

    def _listing(self) -> str:
        return ", ".join(f"{number} ({program})" for number, (program, _) in self._running.items())
