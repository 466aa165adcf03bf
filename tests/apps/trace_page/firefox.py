"""A headless Firefox, driven by WebDriver BiDi."""

import base64
import contextlib
import itertools
import json
import os
import subprocess

from websockets.sync.client import connect

from tests.support.leftovers import eventually

ARROW_DOWN, ARROW_RIGHT, ESCAPE = "\ue015", "\ue014", "\ue00c"


@contextlib.contextmanager
def firefox(home):
    command = ["firefox-esr", "--headless", "--no-remote", "--profile", home, "--remote-debugging-port=0"]
    env = os.environ | {"HOME": str(home)}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
            with connect(f"{address}/session", max_size=None, open_timeout=60, proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.complaints = []  # what the page has logged or raised
        self._socket, self._ids = socket, itertools.count()
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self._call("session.subscribe", events=["log.entryAdded"], contexts=[self._context])

    def open(self, page, width=1280, height=720):
        viewport = {"width": width, "height": height}
        self._call("browsingContext.setViewport", context=self._context, viewport=viewport)
        self._call("browsingContext.navigate", context=self._context, url=page.as_uri(), wait="complete")

    def reload(self):
        self._call("browsingContext.reload", context=self._context, wait="complete")

    def evaluate(self, code):
        target = {"context": self._context}
        reply = self._call("script.evaluate", expression=code, target=target, awaitPromise=True)
        return reply.get("result", {}).get("value")

    def wait_for(self, code):
        assert eventually(lambda: self.evaluate(code)), (code, self.complaints)

    def wait_for_text(self, selector, text):
        self.wait_for(f"document.querySelector({selector!r})?.textContent.includes({text!r})")

    def press(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._act({"type": "key", "id": "keys", "actions": actions})

    def click(self, selector):
        box = json.loads(
            self.evaluate(f"JSON.stringify(document.querySelector({selector!r}).getBoundingClientRect())")
        )
        move = {
            "type": "pointerMove",
            "x": int(box["x"] + box["width"] / 2),
            "y": int(box["y"] + box["height"] / 2),
        }
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act({"type": "pointer", "id": "mouse", "actions": [move, *presses]})

    def screenshot(self):
        return base64.b64decode(
            self._call("browsingContext.captureScreenshot", context=self._context)["data"]
        )

    def _act(self, source):
        self._call("input.performActions", context=self._context, actions=[source])

    def _call(self, method, **parameters):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(120))).get("id") != number:
            self.complaints.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
