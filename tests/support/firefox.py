"""Debian's Firefox, headless, driven through WebDriver BiDi. Playwright needs commands that it lacks."""

import base64
import contextlib
import itertools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from websockets.sync.client import connect

from seatproxy import expect

KEYS = {"Enter": "\ue007", "Control": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c", "ArrowDown": "\ue015"}


@contextlib.contextmanager
def firefox(url, width=900, height=700):
    """Yields the page at that address. It may raise no error."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command = ["firefox-esr", "--headless", "--profile", home, "--remote-debugging-port", "0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=os.environ | {"HOME": home}, **quiet) as process:
            try:
                told = Path(home, "WebDriverBiDiServer.json")
                expect.poll(lambda: json.loads(told.read_text()), timeout=120).to_be_truthy()
                address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(told.read_text()))
                with connect(address, proxy=None, max_size=None, open_timeout=60) as socket:
                    page = Page(socket)
                    page.call("browsingContext.setViewport", viewport={"width": width, "height": height})
                    page.call("browsingContext.navigate", url=url, wait="complete")
                    yield page
                    assert page.errors == []
            finally:
                process.kill()


class Page:
    def __init__(self, socket):
        self.errors, self._socket, self._ids, self._context = [], socket, itertools.count(), None
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self._context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        params |= {"context": self._context} if self._context else {}
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(120)))["type"] == "event":
            self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        options = {"target": {"context": self._context}, "awaitPromise": True}
        answer = self.call("script.evaluate", expression=f"JSON.stringify({expression})", **options)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"].get("value", "null"))

    def expect_text(self, selector, part, timeout=60):
        text = f"document.querySelector({json.dumps(selector)}).innerText"
        expect.poll(lambda: self.evaluate(text), timeout=timeout).to_contain(part)

    def box(self, selector, text=""):
        """Of the first element that matches, shows, has that text and is enabled, once there is one."""
        found = f"""[...document.querySelectorAll({json.dumps(selector)})].find((each) =>
            each.checkVisibility() && !each.disabled && each.textContent.includes({json.dumps(text)})
        )?.getBoundingClientRect()"""
        boxes = []
        expect.poll(lambda: boxes.append(self.evaluate(found)) or boxes[-1], timeout=60).to_be_truthy()
        return boxes[-1]

    def click(self, selector, text=""):
        box = self.box(selector, text)
        self.click_at(box["x"] + min(box["width"] / 2, 100), box["y"] + box["height"] / 2)

    def click_at(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        self._perform(
            "pointer", [move, *({"type": each, "button": 0} for each in ("pointerDown", "pointerUp"))]
        )

    def type(self, text):
        for letter in text:
            self.press(letter)

    def press(self, *keys):
        downs = [{"type": "keyDown", "value": KEYS.get(key, key)} for key in keys]
        self._perform("key", downs + [each | {"type": "keyUp"} for each in reversed(downs)])

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("browsingContext.captureScreenshot")["data"]))

    def _perform(self, device, actions):
        self.call("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])
