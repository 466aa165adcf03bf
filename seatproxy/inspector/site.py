"""Serves the page's files and its WebSocket on loopback, only to whoever has the address.

The token is the first part of the path, so that each relative address in the page carries it. A cookie
would be sent to every other port of this machine too.
"""

import contextlib
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from http import HTTPStatus
from pathlib import Path

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from ..errors import UsageError

_LOOPBACK = "127.0.0.1"
_SOCKET = "socket"
_HERE = Path(__file__).parent
_FILES = {
    "": _HERE / "page.html",
    **{name: _HERE.parent / "trace" / name for name in ("look.css", "elements.js", "tree-view.js")},
    **{path.name: path for path in _HERE.iterdir() if path.suffix in (".css", ".js")},
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_CLOSING_SECONDS = 1


@contextlib.asynccontextmanager
async def serving(serve_page: Callable[[ServerConnection], Awaitable[None]], port: int) -> AsyncIterator[str]:
    """Listen, and yield the page's address. `serve_page` is called for each page that opens."""
    token = secrets.token_urlsafe(24)
    # It would log the token, and a traceback for each spare connection that a browser drops.
    silent = logging.Logger(__name__, logging.CRITICAL)
    try:
        server = await serve(
            serve_page,
            _LOOPBACK,
            port,
            process_request=lambda connection, request: _answer(request, token, connection.local_address[1]),
            compression=None,
            close_timeout=_CLOSING_SECONDS,
            logger=silent,
        )
    except OSError as error:
        raise UsageError(f"The inspector cannot listen on port {port}: {error.strerror}.") from None
    try:
        yield f"http://{_LOOPBACK}:{next(iter(server.sockets)).getsockname()[1]}/{token}/"
    finally:
        pages = server.connections
        server.close()  # its `wait_closed` would wait for those spare connections as well
        for page in pages:
            await page.wait_closed()


def _answer(request: Request, token: str, port: int) -> Response | None:
    """Return the response to an HTTP request, or None to let the WebSocket open."""
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    if hosts not in ([f"{_LOOPBACK}:{port}"], [f"localhost:{port}"]):
        return _refusal(HTTPStatus.FORBIDDEN, f"The inspector answers only as {_LOOPBACK}:{port}.")
    given, slash, name = request.path.partition("?")[0].removeprefix("/").partition("/")
    if not (slash and secrets.compare_digest(ascii(given), ascii(token))):
        return _refusal(HTTPStatus.FORBIDDEN, "Open the whole address that the inspector printed.")
    if origins != [f"http://{hosts[0]}"] and (origins or name == _SOCKET):
        return _refusal(HTTPStatus.FORBIDDEN, "Only the inspector's own page may use it.")
    if name == _SOCKET:
        return None
    if name not in _FILES:
        return _refusal(HTTPStatus.NOT_FOUND, "The inspector has no such file.")
    return _response(HTTPStatus.OK, _TYPES[_FILES[name].suffix], _FILES[name].read_bytes())


def _refusal(status: HTTPStatus, reason: str) -> Response:
    return _response(status, "text/plain", f"{reason}\n".encode())


def _response(status: HTTPStatus, kind: str, body: bytes) -> Response:
    headers = {
        "Content-Type": f"{kind}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Content-Security-Policy": _POLICY,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
        "Connection": "close",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
