"""What the WebDriver server adds to a call."""

import contextlib
import http.client
import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import seatproxy
from tests.support.recording import order_form

from .measuring import Row, later, median_time

_ROUNDS = 200


def rows() -> Iterator[Row]:
    command = order_form("gtk3")
    with seatproxy.launch(command, home="temporary") as app, _session(shlex.join(command)) as ask:
        (element,) = ask("POST", "/element", {"using": "name", "value": "Send"}).values()
        button = app.locator("button", "Send")
        key = {"type": "key", "actions": [{"type": each, "value": "\ue031"} for each in ("keyDown", "keyUp")]}
        for work, ours, direct in [
            ("an element's text", lambda: ask("GET", f"/element/{element}/text"), button.text),
            ("a key", lambda: ask("POST", "/actions", {"actions": [key]}), lambda: app.press_key("F1")),
            ("a screenshot", lambda: ask("GET", "/screenshot"), lambda: app.capture().png()),
        ]:
            times = median_time(ours, _ROUNDS), median_time(direct, _ROUNDS)
            yield later(f"WebDriver: {work}", times[0], "the Python call", times[1], 0.005)


@contextlib.contextmanager
def _session(app: str) -> Iterator[Any]:
    serve = [sys.executable, "-m", "seatproxy", "webdriver", "--port", "0", "--home", "temporary", app]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        assert server.stdout
        connection = http.client.HTTPConnection(json.loads(server.stdout.readline())["url"].split("/")[2])

        def ask(method: str, path: str, body: object = None) -> Any:
            connection.request(method, f"/session{path}", body and json.dumps(body).encode())
            reply = connection.getresponse()
            assert reply.status == 200, reply.read()
            return json.load(reply)["value"]

        try:
            session = ask("POST", "", {"capabilities": {"alwaysMatch": {"appium:app": app}}})["sessionId"]
            yield lambda method, path, body=None: ask(method, f"/{session}{path}", body)
        finally:
            server.terminate()
