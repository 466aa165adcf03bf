"""The HTTP side: routes each request to its session, and ends sessions that are idle or left over."""

import asyncio
import socket
import uuid
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from typing import Any, TypeVar

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from ..client.launch import launch
from ..errors import Error, UsageError
from ..linux import loopback
from . import _commands
from ._capabilities import NewSession, Permissions
from ._errors import Failure, unsupported
from ._session import Session

T = TypeVar("T")
Fields = dict[str, Any]
Handler = Callable[[Fields], Awaitable[object]]

MAX_BODY_BYTES = 16 << 20


class _Running:
    """A session, with the thread that runs its commands one at a time."""

    def __init__(self, idle_seconds: float, when_idle: Callable[[], object]) -> None:
        self.session: Session | None = None
        self._thread = ThreadPoolExecutor(1)
        self._idle_seconds, self._when_idle = idle_seconds, when_idle
        self._timer: asyncio.TimerHandle | None = None
        self._commands = 0

    async def run(self, work: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()
        self._stop_timer()
        self._commands += 1
        try:
            return await loop.run_in_executor(self._thread, work)
        finally:
            self._commands -= 1
            if self._idle_seconds and not self._commands:
                self._timer = loop.call_later(self._idle_seconds, self._when_idle)

    async def end(self) -> None:
        """Stop the app, which also ends a command that is waiting."""
        self._idle_seconds = 0
        self._stop_timer()
        if self.session:
            await asyncio.to_thread(self.session.app.stop)
        self._thread.shutdown(wait=False)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()


class _Sessions:
    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions
        self._running: dict[str, _Running] = {}
        self._ended: set[str] = set()
        self._ending: set[asyncio.Task[None]] = set()

    async def status(self, _: Fields) -> object:
        return {
            "ready": True,
            "message": "seatproxy is ready.",
            "build": {"version": metadata.version("seatproxy")},
        }

    async def new(self, fields: Fields) -> object:
        wanted, name = msgspec.convert(fields, NewSession).matching(), str(uuid.uuid4())
        running = _Running(wanted.new_command_timeout, lambda: self._end(name))
        try:
            app = await running.run(lambda: launch(self._permissions.launch_for(wanted)))
        except Error as error:
            await running.end()
            raise Failure("session not created", str(Failure.of(error))) from None
        running.session, self._running[name] = Session(app, wanted.timeouts), running
        capabilities = {
            "platformName": "linux",
            "setWindowRect": True,
            "timeouts": wanted.timeouts,
            "appium:app": wanted.app,
            "appium:automationName": "seatproxy",
            "appium:newCommandTimeout": wanted.new_command_timeout,
            "seatproxy:pid": app.pid,
            "seatproxy:trace": app.trace_path and str(app.trace_path),
        }
        return {"sessionId": name, "capabilities": capabilities}

    async def delete(self, fields: Fields) -> None:
        if (name := fields["sessionId"]) not in self._ended:  # clients quit after closing the last window
            self._find(fields)
            await asyncio.shield(self._end(name))

    def serving(self, command: Callable[..., object]) -> Handler:
        async def serve(fields: Fields) -> object:
            running = self._find(fields)
            session = running.session
            assert session
            value = await running.run(lambda: _commands.call(command, session, fields))
            if command is _commands.close_window and not value:  # the last window takes the session along
                await self.delete(fields)
            return value

        return serve

    async def end_all(self) -> None:
        for name in list(self._running):
            self._end(name)
        await asyncio.gather(*self._ending)

    def _find(self, fields: Fields) -> _Running:
        if (name := fields["sessionId"]) not in self._running:
            raise Failure(
                "invalid session id",
                f"There is no session {name!r:.80}. One ends by itself once it has had no command for "
                "appium:newCommandTimeout seconds.",
            )
        return self._running[name]

    def _end(self, name: str) -> asyncio.Task[None]:
        self._ended.add(name)
        self._ending.add(task := asyncio.create_task(self._running.pop(name).end()))
        task.add_done_callback(self._ending.discard)
        return task


class _Server(uvicorn.Server):
    def __init__(self, app: Starlette, sessions: _Sessions) -> None:
        # Only asyncio's own loop calls the listener's `accept`, which is what turns other users away.
        config = uvicorn.Config(app, loop="asyncio", ws="none", lifespan="off", log_level="critical")
        config.timeout_keep_alive = 3600  # some clients fail on a connection that closes as they reuse it
        config.timeout_graceful_shutdown = 1
        super().__init__(config)
        self._sessions = sessions

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._sessions.end_all()  # first, so that a command under way gets its error
        await super().shutdown(sockets)


def run(permissions: Permissions, port: int, on_listening: Callable[[str], object]) -> None:
    sessions = _Sessions(permissions)
    routes = [
        _route("GET", "/status", sessions.status),
        _route("POST", "/session", sessions.new),
        _route("DELETE", "/session/{sessionId}", sessions.delete),
        *(
            _route(method, "/session/{sessionId}" + path, sessions.serving(command))
            for (method, path), command in _commands.COMMANDS.items()
        ),
    ]
    app = Starlette(
        routes=[*routes, Mount("/wd/hub", routes=routes)],  # where older Appium clients look
        exception_handlers={HTTPException: _no_route},
    )
    app.router.redirect_slashes = False
    with loopback.Listener(port) as listener:
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )  # or a body waits 40 ms behind its head
        on_listening(f"http://{loopback.HOST}:{listener.port}")
        _Server(app, sessions).run([listener])


def _route(method: str, path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        if loopback.is_from_a_web_page(request.headers.items()):
            return _failure(Failure("unknown error", "A web page may not use this server."), 403)
        try:
            return _reply(await handler(await _body(request) | request.path_params))
        except msgspec.DecodeError as error:
            return _failure(Failure("invalid argument", str(error)))
        except Exception as error:
            return _failure(Failure.of(error))

    return Route(path, endpoint, methods=[method])


async def _body(request: Request) -> Fields:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise UsageError(f"The request is over the limit of {MAX_BODY_BYTES >> 20} MiB.")
    return msgspec.json.decode(body, type=Fields) if body and request.method == "POST" else {}


async def _no_route(request: Request, error: Exception) -> Response:
    what = f"{request.method} {request.url.path:.200}"
    if _commands.UNSUPPORTED.fullmatch(request.url.path):
        return _failure(unsupported(what))
    is_known = isinstance(error, HTTPException) and error.status_code == 405
    return _failure(Failure("unknown method" if is_known else "unknown command", f"There is no {what}."))


def _failure(failure: Failure, status: int | None = None) -> Response:
    return _reply(
        {"error": failure.code, "message": str(failure), "stacktrace": ""}, status or failure.status
    )


def _reply(value: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-cache"}
    return Response(msgspec.json.encode({"value": value}), status, headers, "application/json; charset=utf-8")
