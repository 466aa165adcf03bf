"""The HTTP endpoints that OSWorld calls on a guest."""

import contextlib
import email.parser
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from ..errors import Error, MissingProgram, Timeout
from ..linux import loopback
from . import _ports
from ._guest import HOME, Guest, XWindow
from ._needs import Unsupported

Fields = dict[str, Any]

MAX_BODY_BYTES = 1 << 30
_CHROME_PORT, _VLC_PORT = 9222, 8080


class _NotThere(Exception):
    """The guest has no such file or window, which may well be the agent's doing."""


@contextlib.contextmanager
def serving(guest: Guest) -> Iterator[str]:
    """Yield the guest's address as OSWorld writes it: host, server, Chrome, VNC and VLC."""
    endpoints = _Endpoints(guest)
    with (
        _ports.serving(listener := loopback.Listener(), lambda peer: _Handler(peer, ("", 0), endpoints)),
        _ports.forwarded(lambda: guest.connect(_CHROME_PORT)) as chrome,
        _ports.forwarded(lambda: guest.connect(_VLC_PORT)) as vlc,
        endpoints.filming,
    ):
        yield f"{loopback.HOST}:{listener.port}:{chrome}:0:{vlc}"


class _Endpoints:
    """Each answers with a file's bytes, or with what is sent as JSON."""

    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.filming = contextlib.ExitStack()
        self._film = contextlib.ExitStack()
        self._film_path: Path | None = None
        width, height = guest.size
        self.by_path: dict[str, Callable[[Fields], object]] = {
            "/screenshot": lambda _: guest.screenshot().png(),
            "/accessibility": lambda _: {"AT": guest.ask("tree")},
            "/terminal": self._terminal,
            "/execute": self._execute,
            "/run_python": lambda fields: self._script(["python", "-c", fields["code"]], fields),
            "/run_bash_script": lambda fields: self._script(["bash", "-c", fields["script"]], fields),
            "/file": self._file,
            "/list_directory": self._list_directory,
            "/desktop_path": lambda _: {"desktop_path": f"{HOME}/Desktop"},
            "/platform": lambda _: b"Linux",
            "/screen_size": lambda _: {"width": width, "height": height},
            "/window_size": self._window_size,
            "/wallpaper": self._wallpaper,
            "/start_recording": self._start_recording,
            "/end_recording": self._end_recording,
            "/setup/change_wallpaper": self._wallpaper,
            "/setup/execute": lambda fields: _result(guest.prepare(**_command(fields))),
            "/setup/launch": lambda fields: guest.launch(**_command(fields)),
            "/setup/open_file": lambda fields: guest.open(fields["path"]),
            "/setup/upload": lambda fields: guest.write(fields["file_path"].decode(), fields["file_data"]),
            "/setup/activate_window": lambda fields: guest.activate(self._window(fields)),
            "/setup/close_window": lambda fields: guest.close(self._window(fields)),
        }

    def _execute(self, fields: Fields) -> Fields:
        """Run an agent's action, or a command of a scorer."""
        is_action = fields["command"][:2] == ["python", "-c"]
        try:
            done = self.guest.act(**_command(fields))
        except Timeout as error:  # and no error of HTTP, at which OSWorld would do it again
            self.guest.action_error = str(error)
            return {"status": "error", "output": "", "error": str(error), "returncode": -9}
        if not is_action:
            self.guest.note_missing_program(done)
        elif done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            self.guest.action_error = last_line[:500] or f"The action exited with status {done.returncode}."
        return _result(done)

    def _script(self, words: list[str], fields: Fields) -> Fields:
        folder = fields.get("working_dir") or HOME
        try:
            done = self.guest.act(["env", "--chdir", folder, *words], timeout=fields.get("timeout") or 30)
        except Timeout as error:
            done = subprocess.CompletedProcess(words, -1, b"", str(error).encode())
        result = _result(done) | {"status": "error" if done.returncode else "success"}
        return result | {"message": result["output"] + result["error"], "return_code": done.returncode}

    def _terminal(self, _: Fields) -> Fields:
        is_there = any("terminal" in each.app_id.lower() for each in self.guest.app.windows if each.active)
        return {"status": "success", "output": json.loads(self.guest.ask("terminal")) if is_there else None}

    def _file(self, fields: Fields) -> bytes:
        if (content := self.guest.read(fields["file_path"])) is None:
            raise _NotThere(f"There is no file {fields['file_path']!r}.")
        return content

    def _list_directory(self, fields: Fields) -> Fields:
        if not (tree := json.loads(self.guest.ask("folder", fields["path"]))):
            raise _NotThere(f"There is no folder {fields['path']!r}.")
        return {"directory_tree": tree}

    def _window(self, fields: Fields) -> XWindow:
        self.guest.rest()
        how = {name: bool(fields.get(name)) for name in ("strict", "by_class")}
        if not (window := self.guest.find_window(fields["window_name"], **how)):
            raise _NotThere(f"There is no window {fields['window_name']!r}.")
        return window

    def _window_size(self, fields: Fields) -> Fields:
        window = self._window({"window_name": fields["app_class_name"], "by_class": True})
        return {"width": window.width, "height": window.height}

    def _wallpaper(self, _: Fields) -> None:
        raise Unsupported("The task needs GNOME's own settings, for the wallpaper.")

    def _start_recording(self, _: Fields) -> Fields:
        self.filming.close()
        self._film_path = Path(self.filming.enter_context(tempfile.TemporaryDirectory()), "film.webm")
        self.filming.enter_context(self._film).enter_context(self.guest.app.record_video(self._film_path))
        return {"status": "success"}

    def _end_recording(self, _: Fields) -> bytes:
        path, self._film_path = self._film_path, None
        if not path:
            raise _NotThere("Nothing is being recorded.")
        with self.filming:
            self._film.close()
            return path.read_bytes()


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, peer: Any, address: tuple[str, int], endpoints: _Endpoints) -> None:
        self._endpoints = endpoints
        super().__init__(peer, address, None)  # type: ignore[arg-type]

    def do_GET(self) -> None:
        guest = self._endpoints.guest
        if loopback.is_from_a_web_page(self.headers.items()):
            return self._fail(403, "A web page may not use this server.")
        if not (endpoint := self._endpoints.by_path.get(self.path)):
            guest.faults.append(Unsupported(f"The task needs the endpoint {self.path}, which a seat lacks."))
            return self._fail(404, f"There is no endpoint {self.path}.")
        try:
            self._reply(200, endpoint(self._fields()))
        except _NotThere as error:
            self._fail(404, str(error))
        except MissingProgram as error:
            guest.faults.append(
                error if "recording" in self.path else Unsupported(f"The task needs: {error}")
            )
            self._fail(500, str(error))
        except Error as error:
            guest.faults.append(error)
            self._fail(500, str(error))
        except (KeyError, ValueError, TypeError) as error:
            guest.faults.append(Error(f"The request to {self.path} was not understood: {error!r}"))
            self._fail(400, repr(error))

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _fields(self) -> Fields:
        if not 0 <= (length := int(self.headers.get("Content-Length", 0))) <= MAX_BODY_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BODY_BYTES >> 20} MiB")
        body = self.rfile.read(length)
        match self.headers.get_content_type():
            case "application/json":
                return dict(json.loads(body))
            case "multipart/form-data":
                head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
                parts: Any = email.parser.BytesParser().parsebytes(head + body).get_payload()
                return {
                    part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
                    for part in parts
                }
        return dict(parse_qsl(body.decode()))

    def _fail(self, status: int, message: str) -> None:
        self._reply(status, {"status": "error", "message": message, "error": message})

    def _reply(self, status: int, value: object) -> None:
        is_file = isinstance(value, bytes)
        body = value if isinstance(value, bytes) else json.dumps(value or {"status": "success"}).encode()
        file_type = "image/png" if self.path == "/screenshot" else "application/octet-stream"
        self.send_response(status)
        self.send_header("Content-Type", file_type if is_file else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _command(fields: Fields) -> Fields:
    return {"command": fields["command"], "shell": bool(fields.get("shell"))}


def _result(done: subprocess.CompletedProcess[bytes]) -> Fields:
    output, error = (each.decode(errors="replace") for each in (done.stdout, done.stderr))
    return {"status": "success", "output": output, "error": error, "returncode": done.returncode}
