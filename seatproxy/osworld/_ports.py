"""Ways between the guest's network and this machine's: its ports out here, and the web in there."""

import contextlib
import http.client
import io
import ipaddress
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from ..errors import Error
from ..linux import loopback

_LONGEST_HEAD = 1 << 16
_CONNECT_SECONDS = 30


@contextlib.contextmanager
def serving(listener: socket.socket, serve: Callable[[socket.socket], object]) -> Iterator[None]:
    """Serve each connection in a thread of its own, until the block ends."""

    def serve_one(peer: socket.socket) -> None:
        with peer, contextlib.suppress(OSError, Error, ValueError, http.client.HTTPException):
            serve(peer)

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                with contextlib.suppress(ConnectionAbortedError):
                    threading.Thread(target=serve_one, args=[listener.accept()[0]], daemon=True).start()

    with listener:
        (thread := threading.Thread(target=accept, daemon=True)).start()
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)  # which ends the `accept`
            thread.join()


@contextlib.contextmanager
def forwarded(connect: Callable[[], socket.socket]) -> Iterator[int]:
    """Yield a port that leads to an HTTP server of the guest, for our user alone and no web page."""

    def forward(peer: socket.socket) -> None:
        head = _head(peer)
        if loopback.is_from_a_web_page(
            http.client.parse_headers(io.BytesIO(head.partition(b"\n")[2])).items()
        ):
            return peer.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        _join(peer, connect(), head)

    with serving(listener := loopback.Listener(), forward):
        yield listener.port


@contextlib.contextmanager
def web_proxy() -> Iterator[str]:
    """Yield the path of a socket on which an HTTP proxy listens.

    A guest that had this machine's network would open its own ports to everybody, and share them with others.
    """
    with tempfile.TemporaryDirectory(prefix="osworld-", dir="/tmp") as folder:
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(path := f"{folder}/proxy")
        listener.listen()
        with serving(listener, _proxy):
            yield path


def _proxy(peer: socket.socket) -> None:
    first, _, rest = _head(peer).partition(b"\r\n")
    method, target, version = first.decode().split()
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    address = socket.gethostbyname(url.hostname or "")
    if not is_on_the_internet(address):
        return peer.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
    server = socket.create_connection((address, url.port or 80), _CONNECT_SECONDS)
    server.settimeout(None)
    if method == "CONNECT":
        peer.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return _join(peer, server, rest.partition(b"\r\n\r\n")[2])
    # The client's next request may be for another host, so this connection must end with this one.
    path = url._replace(scheme="", netloc="").geturl() or "/"
    _join(peer, server, f"{method} {path} {version}\r\nConnection: close\r\n".encode() + rest)


def is_on_the_internet(address: str) -> bool:
    """Return False for this machine, its local network, and a cloud's metadata service."""
    return ipaddress.ip_address(address).is_global


def _head(peer: socket.socket) -> bytes:
    """Read at least the head of an HTTP request."""
    data = b""
    while b"\r\n\r\n" not in data:
        if not (more := peer.recv(_LONGEST_HEAD)) or len(data) > _LONGEST_HEAD:
            raise ConnectionError("There was no HTTP request.")
        data += more
    return data


def _join(client: socket.socket, server: socket.socket, sent_so_far: bytes) -> None:
    def copy(source: socket.socket, sink: socket.socket, data: bytes = b"") -> None:
        with contextlib.suppress(OSError):
            while data := data or source.recv(1 << 16):
                sink.sendall(data)
                data = b""
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    with server:
        threading.Thread(target=copy, args=[client, server, sent_so_far], daemon=True).start()
        copy(server, client)
