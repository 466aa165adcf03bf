"""Connecting to a D-Bus socket, also where dbus-daemon knows no name for our uid."""

import contextlib
import socket

from jeepney.auth import BEGIN, NEGOTIATE_UNIX_FD, make_auth_anonymous
from jeepney.bus import get_bus
from jeepney.io.blocking import DBusConnection


def authenticated(address: str, timeout: float, *, passes_fds: bool = False) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        peer = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        peer.settimeout(timeout)
        peer.connect(get_bus(address).encode("latin-1"))  # jeepney makes a character of each escaped byte
        # With no uid claimed, the bus goes by the socket's. In a sandbox that may not be our number.
        for offer in (b"\0AUTH EXTERNAL\r\n", make_auth_anonymous()):
            peer.sendall(offer)
            if (answer := peer.recv(1024)).startswith(b"DATA"):
                peer.sendall(b"DATA\r\n")
                answer = peer.recv(1024)
            if answer.startswith(b"OK "):
                if passes_fds:
                    peer.sendall(NEGOTIATE_UNIX_FD)
                    peer.recv(1024)
                peer.sendall(BEGIN)
                peer.settimeout(None)
                on_failure.pop_all()
                return peer
    raise ConnectionRefusedError(f"the bus at {address} does not let this user in")


def connect(address: str, timeout: float) -> DBusConnection:
    return DBusConnection(authenticated(address, timeout))
