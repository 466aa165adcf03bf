"""Who listens on a TCP port, and who gets an answer there."""

import contextlib
import encodings.idna  # noqa: F401  which the other user may be unable to load
import os
import socket
from pathlib import Path

import pytest

from seatproxy.linux import processes


def listened_on(pid):
    held = processes.open_files(pid).values()
    tables = [table.read_text() for table in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held]


def first_answer(port, request=b""):
    """Empty if the server hangs up."""
    with socket.create_connection(("127.0.0.1", port), 30) as peer, contextlib.suppress(ConnectionError):
        peer.sendall(request)
        return peer.recv(100)
    return b""


@contextlib.contextmanager
def as_another_user():
    """A socket that is made in the block belongs to `nobody`."""
    if os.geteuid() != 0:
        pytest.skip("only root can be another user")
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)
