"""A `seatproxy webdriver` process, and clients of it."""

import contextlib
import http.client
import json
import shlex
import subprocess
import sys
from dataclasses import dataclass

from appium import webdriver
from appium.options.common.base import AppiumOptions


@dataclass
class Server:
    process: subprocess.Popen
    url: str

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def session(self, app, **capabilities):
        options = AppiumOptions().load_capabilities({"app": app if isinstance(app, str) else shlex.join(app)})
        return webdriver.Remote(self.url, options=options.load_capabilities(capabilities))

    def ask(self, method, path, body=None, **headers):
        """The status and the value of one plain request."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, body if isinstance(body, str) else json.dumps(body), headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply)["value"]


@contextlib.contextmanager
def serving(*arguments, **options):
    command = [sys.executable, "-m", "seatproxy", "webdriver", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            yield Server(process, json.loads(process.stdout.readline())["url"])
        finally:
            process.terminate()
