"""A browser's DevTools endpoint, served on a port that only our own user can use.

Chromium's own port admits everyone, so it is started with `--remote-debugging-pipe`, and the seat answers
in its place. The pipe is a single connection. Each WebSocket client gets a session of its own on it, and
so sees what it would see of Chromium's port: its own replies and events, and nobody else's.
"""

import contextlib
import email.parser
import itertools
import json
import socket
import urllib.parse
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

import trio
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from ..errors import Error
from ..linux import loopback
from .core.accepting import next_connection
from .core.waits import Deadline
from .input import handover
from .session import Session

Message = dict[str, Any]

_MOST_MESSAGE_BYTES = 99 << 20  # at 100 MiB Chromium closes the pipe, and exits
_MOST_HEAD_BYTES = 4 << 20  # a URL to open may be 2 MiB long
_MOST_UNREAD_MESSAGES = 100_000
_INVALID_REQUEST = -32600


class _Client:
    """One WebSocket connection, and the session that stands for it on the pipe."""

    def __init__(self, session: str) -> None:
        self.session = session
        self._sender, self.unread = trio.open_memory_channel[Message](_MOST_UNREAD_MESSAGES)

    def tell(self, message: Message) -> None:
        """Queue a message. A client that has stopped reading is dropped, so that it delays no other."""
        if message.get("sessionId") == self.session:
            del message["sessionId"]
        try:
            self._sender.send_nowait(message)
        except (trio.WouldBlock, trio.ClosedResourceError):
            self.close()

    def close(self) -> None:
        self._sender.close()


class DevTools:
    def __init__(self, pipe: socket.socket, seat: Session) -> None:
        self._seat = seat
        self._pipe = trio.SocketStream(trio.socket.from_stdlib_socket(pipe))
        self._writing = trio.StrictFIFOLock()
        self._ids = itertools.count(1)
        self._latest_id = 0
        self._on_reply: dict[int, Callable[[Message], None]] = {}
        self._clients: dict[str, _Client] = {}  # by each session that a client has

    async def serve(self, listener: loopback.Listener) -> None:
        """Answer on the port until the browser closes the pipe, and then close the port."""
        with listener:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._accept, listener, nursery)
                await self._read_pipe()
                nursery.cancel_scope.cancel()

    async def call(self, method: str, **params: object) -> Message:
        """Make a call of our own, and return its result."""
        sender, receiver = trio.open_memory_channel[Message](1)
        await self._send({"method": method, "params": params}, sender.send_nowait)
        reply = await receiver.receive()
        if "error" in reply:
            raise Error(reply["error"]["message"])
        return dict(reply["result"])

    # The pipe

    async def _send(self, message: Message, on_reply: Callable[[Message], None]) -> None:
        number = next(self._ids)
        data = json.dumps(message | {"id": number}).encode()
        if len(data) > _MOST_MESSAGE_BYTES:
            return on_reply(_error(f"A message is at most {_MOST_MESSAGE_BYTES >> 20} MiB."))
        try:
            await self._take_turn()
        except Error as error:
            return on_reply(_error(str(error)))
        self._on_reply[number], self._latest_id = on_reply, number
        async with self._writing:
            # Half a message would spoil the next one. If the browser has gone, `serve` is about to end.
            with trio.CancelScope(shield=True), contextlib.suppress(trio.BrokenResourceError):
                await self._pipe.send_all(data + b"\0")

    async def _take_turn(self) -> None:
        """Any call may paste, copy or raise a window, which must not happen as the person.

        It does not wait for other input, which may itself be waiting for this call.
        """
        seat = self._seat
        with Deadline(seat.setup.plan.timeout, renewable=False, now=seat.services.now).applied():
            await handover.take_turn(seat)

    async def _read_pipe(self) -> None:
        unfinished = bytearray()
        with contextlib.suppress(trio.BrokenResourceError, ValueError):
            async for chunk in self._pipe:
                unfinished += chunk
                if b"\0" in chunk:
                    *messages, unfinished = unfinished.split(b"\0")
                    for message in messages:
                        self._route(json.loads(message.decode(errors="replace")))

    def _route(self, message: Message) -> None:
        """Give a reply to whoever asked, and an event to the client whose session it is of."""
        if on_reply := self._on_reply.pop(message.get("id", 0), None):
            if message["id"] == self._latest_id and not self._seat.input_lock.is_held:
                self._seat.proxy.person.resume()
            return on_reply(message)
        client, method = self._clients.get(message.get("sessionId", "")), message.get("method")
        if method == "Target.attachedToTarget" and client:
            self._clients[message["params"]["sessionId"]] = client
        elif method == "Target.detachedFromTarget":
            session = message["params"]["sessionId"]
            if (owner := self._clients.pop(session, None)) and owner.session == session:
                owner.close()
        if client:
            client.tell(message)

    # HTTP

    async def _accept(self, listener: loopback.Listener, nursery: trio.Nursery) -> None:
        while True:
            peer = trio.socket.from_stdlib_socket(await next_connection(listener))
            nursery.start_soon(self._serve_connection, trio.SocketStream(peer))

    async def _serve_connection(self, stream: trio.SocketStream) -> None:
        with stream.socket, contextlib.suppress(trio.BrokenResourceError):
            head = b""
            while b"\r\n\r\n" not in head:
                if len(head) > _MOST_HEAD_BYTES or not (chunk := await stream.receive_some()):
                    return
                head += chunk
            first_line, _, rest = head.decode("latin-1").partition("\r\n")
            headers = email.parser.HeaderParser().parsestr(rest)
            if loopback.is_from_a_web_page(headers.items()):
                return await _respond(stream, HTTPStatus.FORBIDDEN, "A web page may not use this port.")
            method, _, target = first_line.rpartition(" ")[0].partition(" ")
            path, _, query = target.partition("?")
            try:
                match path.strip("/").split("/"):
                    case ["devtools", "browser", *_]:
                        await self._serve_client(
                            stream, head, await self.call("Target.attachToBrowserTarget")
                        )
                    case ["devtools", "page", page]:
                        attached = await self.call("Target.attachToTarget", targetId=page, flatten=True)
                        await self._serve_client(stream, head, attached)
                    case words:
                        await _respond(stream, *await self._answer(method, words, query, headers["Host"]))
            except Error as error:
                await _respond(stream, HTTPStatus.NOT_FOUND, str(error))

    async def _answer(self, method: str, path: list[str], query: str, host: str) -> tuple[HTTPStatus, object]:
        """Answer a request under /json as Chromium would."""
        match path:
            case ["json", "version"]:
                return HTTPStatus.OK, _describe_browser(await self.call("Browser.getVersion"), host)
            case ["json"] | ["json", "list"]:
                targets = (await self.call("Target.getTargets"))["targetInfos"]
                return HTTPStatus.OK, [_describe_target(target, host) for target in targets]
            case ["json", "new"] if method != "PUT":
                return HTTPStatus.METHOD_NOT_ALLOWED, "/json/new takes only PUT."
            case ["json", "new"]:
                made = await self.call(
                    "Target.createTarget", url=urllib.parse.unquote(query) or "about:blank"
                )
                found = await self.call("Target.getTargetInfo", **made)
                return HTTPStatus.OK, _describe_target(found["targetInfo"], host)
            case ["json", "activate", target]:
                await self.call("Target.activateTarget", targetId=target)
                return HTTPStatus.OK, "Target activated"
            case ["json", "close", target]:
                await self.call("Target.closeTarget", targetId=target)
                return HTTPStatus.OK, "Target is closing"
        return (
            HTTPStatus.NOT_FOUND,
            "This port has /json/version, list, new, activate and close, and no more.",
        )

    # WebSocket

    async def _serve_client(self, stream: trio.SocketStream, head: bytes, attached: Message) -> None:
        """Carry messages between a WebSocket and a new session, until one of the two ends."""
        client = self._clients[attached["sessionId"]] = _Client(attached["sessionId"])
        websocket = _WebSocket(stream)

        async def pass_on_requests() -> None:
            with contextlib.suppress(trio.BrokenResourceError):
                await websocket.serve(head, lambda data: self._forward(client, data))
            client.close()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(pass_on_requests)
            with contextlib.suppress(trio.BrokenResourceError):
                async for message in client.unread:
                    await websocket.send(json.dumps(message).encode())
            nursery.cancel_scope.cancel()
        self._clients = {session: each for session, each in self._clients.items() if each is not client}
        with contextlib.suppress(Error):  # the page has closed
            await self.call("Target.detachFromTarget", sessionId=client.session)

    async def _forward(self, client: _Client, data: bytes) -> None:
        """Send a client's call to the browser. Clients choose the same ids, so it goes under one of ours."""
        try:
            message = json.loads(data)
            own_id = {"id": message["id"]}
        except (ValueError, LookupError, TypeError, RecursionError):
            return client.tell(_error("A message must be a JSON object with an id."))
        message["sessionId"] = message.get("sessionId") or client.session
        await self._send(message, lambda reply: client.tell(reply | own_id))


class _WebSocket:
    """The server's end of a WebSocket, on a trio stream."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream = stream
        self._protocol = ServerProtocol(max_size=_MOST_MESSAGE_BYTES)
        self._writing = trio.StrictFIFOLock()

    async def serve(self, data: bytes, on_message: Callable[[bytes], Awaitable[None]]) -> None:
        """Accept the request in `data`, and then hand over each message until the connection closes."""
        message = bytearray()
        while data:
            self._protocol.receive_data(data)
            for event in self._protocol.events_received():
                if isinstance(event, Request):
                    self._protocol.send_response(self._protocol.accept(event))
                elif isinstance(event, Frame) and event.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                    message += event.data
                    if event.fin:
                        await on_message(bytes(message))
                        message.clear()
            await self._flush()
            if self._protocol.state is not State.OPEN:
                return
            data = bytes(await self._stream.receive_some())

    async def send(self, text: bytes) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_text(text)
            await self._flush()

    async def _flush(self) -> None:
        if data := b"".join(self._protocol.data_to_send()):
            async with self._writing:
                await self._stream.send_all(data)


async def _respond(stream: trio.SocketStream, status: HTTPStatus, value: object) -> None:
    kind, text = ("text/plain", value) if isinstance(value, str) else ("application/json", json.dumps(value))
    body = text.encode(errors="replace")
    head = (
        f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: {kind}; charset=UTF-8\r\n"
        f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    )
    await stream.send_all(head.encode() + body)


def _error(reason: str) -> Message:
    return {"error": {"code": _INVALID_REQUEST, "message": reason}}


def _describe_browser(version: Message, host: str) -> Message:
    return {
        "Browser": version["product"],
        "Protocol-Version": version["protocolVersion"],
        "User-Agent": version["userAgent"],
        "V8-Version": version["jsVersion"],
        "WebKit-Version": f"537.36 ({version['revision']})",  # Blink has kept this number since it forked
        "webSocketDebuggerUrl": f"ws://{host}/devtools/browser",
    }


def _describe_target(target: Message, host: str) -> Message:
    return {
        "id": target["targetId"],
        "description": "",
        **{name: target[name] for name in ("type", "title", "url")},
        "webSocketDebuggerUrl": f"ws://{host}/devtools/page/{target['targetId']}",
    }
