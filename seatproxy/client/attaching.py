"""Reaches an app that is already open on the desktop, by its widgets alone."""

import contextlib
from collections.abc import Iterator

from ..protocol.attaching import Attach, ListOpenWindows, OpenWindow
from ..protocol.requests import Detach, WaitForApp
from . import named
from .app import App
from .client import Client
from .config import SeatConfig, Transport
from .launch import starting
from .process import SeatProcess


def attach(title: str, *, pid: int | None = None, timeout: float = 30) -> App:
    """Return the app of the one open window with that text in its title. An exact match wins.

    It has widgets, but no pixels, pointer or keyboard. `stop()` and the end of a `with` leave it running.
    """
    with _server(SeatConfig(timeout=timeout)) as (_, client):
        client.call(Attach(title, pid))
        return App(client, client.call(WaitForApp()))


def attachable() -> list[OpenWindow]:
    """Return the windows on the desktop that `attach` can reach."""
    with _server(SeatConfig()) as (_, client):
        windows = client.call(ListOpenWindows())
    client.stop()
    return windows


def attach_named(title: str, pid: int | None, timeout: float, name: str, idle_timeout: float) -> OpenWindow:
    """Attach a server that outlives this program, and is found by its name as a seat is."""
    with _server(SeatConfig(timeout=timeout), name) as (process, client):
        window = client.call(Attach(title, pid))
        named.announce(process.path, named.Record([], window.pid, Transport.ATTACHED, None, process.pid))
        client.call(Detach(idle_timeout))
        process.disown()
    client.leave()
    return window


@contextlib.contextmanager
def _server(config: SeatConfig, name: str | None = None) -> Iterator[tuple[SeatProcess, Client]]:
    with starting(process := SeatProcess(config, name, attaches=True), config) as client:
        yield process, client
