"""A TCP port on 127.0.0.1 that admits only our own user, and no web page.

Any local user can connect to a loopback port, so `Listener` asks the kernel who owns the other end of each
connection. The person's own browser passes that test, and any page can make it send a request. A server
that speaks HTTP must therefore also ask `is_from_a_web_page` of each request, before it acts.
"""

import os
import re
import socket
import struct
from collections.abc import Iterable

from ..errors import Error, UsageError

HOST = "127.0.0.1"

# With any port, since a tunnel has one of its own.
_OWN_NAMES = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)

# A question to the kernel about one TCP socket, and its answer: see sock_diag(7) and linux/inet_diag.h.
_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST, _ANY_COOKIE = 4, 20, 1, -1
_QUESTION = struct.Struct("=IHH8xBB6x2s2s16s16s4xq")
_ANSWER = struct.Struct("=4xH16x2s56xII")

Address = tuple[str, int]


class Listener(socket.socket):
    """A listening socket whose `accept` turns other users away. asyncio and socketserver can serve on it."""

    def __init__(self, port: int = 0) -> None:
        """Listen on that port, or on any free one for 0."""
        super().__init__()
        try:
            self.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self.bind((HOST, port))
            self.listen()
        except OSError as error:
            self.close()
            raise UsageError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another, or 0 for any."
            ) from None
        self.port: int = self.getsockname()[1]
        if _owner((HOST, self.port), ("0.0.0.0", 0)) != os.geteuid():
            self.close()
            raise Error("No port was opened: this kernel does not tell who connects. It needs tcp_diag.")

    def accept(self) -> tuple[socket.socket, Address]:
        """Accept a connection. Another user's is closed, and raises ConnectionAbortedError."""
        peer, address = super().accept()
        if _owner(address, (HOST, self.port)) != os.geteuid():
            peer.close()
            raise ConnectionAbortedError("The connection was not our own user's.")
        return peer, address


def is_from_a_web_page(headers: Iterable[tuple[str, str]]) -> bool:
    """Say whether a page may have caused the HTTP request that has these headers.

    A page can neither set nor remove the three that tell. `Origin` comes with a WebSocket, a POST and any
    request whose answer it may read. `Sec-Fetch-Site` comes with the rest, such as an image or a link. Even
    its value "none", for an address that the person typed, survives a site's redirect. `Host` shows a site's
    name that resolves to us.
    """
    fields = [(name.lower(), value) for name, value in headers]
    hosts = [value for name, value in fields if name == "host"]
    if len(hosts) != 1 or not _OWN_NAMES.fullmatch(hosts[0]):
        return True
    if ("user-agent", "chromedriver") in fields:  # it is built on Chromium's network code, but has no pages
        fields = [field for field in fields if field != ("sec-fetch-site", "none")]
    return any(name in ("origin", "sec-fetch-site") for name, _ in fields)


def _owner(local: Address, remote: Address) -> int | None:
    """Return the uid of the open TCP socket that has these two ends, or None if there is none."""
    ports = [port.to_bytes(2) for _, port in (local, remote)]
    hosts = [socket.inet_aton(host) for host, _ in (local, remote)]
    question = _QUESTION.pack(
        _QUESTION.size, _BY_FAMILY, _REQUEST, socket.AF_INET, socket.IPPROTO_TCP, *ports, *hosts, _ANY_COOKIE
    )
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(question)
            answer = kernel.recv(1024)
    except OSError:
        return None
    kind, remote_port, uid, inode = _ANSWER.unpack_from(answer.ljust(_ANSWER.size, b"\0"))
    # A socket that was closed has no inode, and seems to be root's. In place of one that has gone, the
    # kernel describes any listener on its port.
    return int(uid) if kind == _BY_FAMILY and inode and remote_port == ports[1] else None
