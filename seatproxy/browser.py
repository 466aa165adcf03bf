"""Chromium or Chrome in a seat, with a DevTools endpoint for tools such as Playwright."""

import contextlib
import dataclasses
import http.client
import os
import shutil
import time
import urllib.parse
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from .client.app import App
from .client.client import Client
from .client.config import LaunchOptions, configure
from .client.launch import starting
from .client.process import SeatProcess
from .errors import Error, MissingProgram, UsageError
from .linux import directory, packages
from .protocol.requests import AppInfo, ExpectRepaint, Note, ServeDevTools, WaitForApp

__all__ = ["Browser", "find", "launch"]

_SETTING = "SEATPROXY_BROWSER"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SCHEMES = ("http://", "https://", "file://", "about:", "data:", "chrome://")
_PROFILE = "profile"
_OURS = ("--user-data-dir", "--remote-debugging-")
_FLAGS = (
    "--remote-debugging-pipe",  # its own port would admit every local user
    "--ozone-platform-hint=auto",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",  # the seat's bus has no keyring
)
_LONGEST_TMPDIR = 107 - len("/org.chromium.Chromium.XXXXXX/SingletonSocket")


class Browser(App):
    """An App that is a browser, with a DevTools endpoint. `launch` makes one."""

    def __init__(self, client: Client, info: AppInfo, port: int) -> None:
        super().__init__(client, info)
        self._port = port
        self.cdp_url = f"http://127.0.0.1:{port}"
        """For `connect_over_cdp`. It admits only your own user's programs, and no web page."""

    def open(self, url: str) -> None:
        """Open a URL in a new tab, and bring that to the front. Does not wait for the page to load."""
        _check_url(url)
        self._client.call(ExpectRepaint())  # fails if the browser, and with it our port, is gone
        details = {"url": url.encode(errors="backslashreplace").decode()}
        try:
            self._open_tab(url)
        except Error as error:
            self._client.blame("open", details, error)
            raise
        self._client.call(ExpectRepaint())
        self._client.call(Note("open", details))

    def _open_tab(self, url: str) -> None:
        devtools = http.client.HTTPConnection("127.0.0.1", self._port, timeout=self._client.timeout)
        try:
            with contextlib.closing(devtools):
                devtools.request("PUT", f"/json/new?{urllib.parse.quote(os.fsencode(url), safe='')}")
                reply = devtools.getresponse()
                said = reply.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise Error(f"The browser did not answer at {self.cdp_url}: {error}. Launch again.") from None
        if reply.status != http.client.OK:
            raise Error(f"The browser refused to open {url!r:.200}: {said:.200}")


def find(executable: str | os.PathLike[str] | None = None) -> Path:
    """Return the browser to run: `executable`, or SEATPROXY_BROWSER, or a Chromium or Chrome on PATH."""
    chosen = executable or os.environ.get(_SETTING)
    for name in [chosen] if chosen else _NAMES:
        if found := shutil.which(name):
            return Path(found).absolute()
    if chosen:
        source = "executable" if executable else _SETTING
        raise MissingProgram(f"{source}={os.fspath(chosen)!r} is not a program. Correct it, or leave it out.")
    raise MissingProgram(
        f"None of {', '.join(_NAMES)} is on PATH. Install one ({packages.advice('chromium')}), "
        f"or set {_SETTING} to its path."
    )


def launch(
    url: str = "about:blank",
    *,
    executable: str | os.PathLike[str] | None = None,
    args: Sequence[str] = (),
    **options: Unpack[LaunchOptions],
) -> Browser:
    """Start a browser at `url`, with a new profile that goes with the seat."""
    _check_url(url)
    if isinstance(args, str) or not all(isinstance(flag, str) and flag.startswith("--") for flag in args):
        raise UsageError(f"args must be a list of flags, such as ['--lang=de'], not {args!r}.")
    if taken := [flag for flag in args if flag.startswith(_OURS)]:
        raise UsageError(f"{taken[0]} is set for you. To choose it yourself, use seatproxy.launch.")
    name = os.urandom(6).hex()
    seat = directory.path_of(name)
    if len(os.fsencode(seat)) > _LONGEST_TMPDIR:
        raise UsageError(f"{seat} is too long a path for a browser. Set XDG_RUNTIME_DIR to a shorter one.")
    # A sandbox has a /tmp that goes with it, and root is an ordinary user there.
    scratch = "/tmp" if options.get("sandbox") else seat
    flags = [*_FLAGS, f"--user-data-dir={Path(scratch, _PROFILE)}", *args]
    if os.geteuid() == 0 and not options.get("sandbox"):
        flags.append("--no-sandbox")  # it refuses to start as root otherwise
    config = configure([find(executable), *flags, url], options)
    # It leaves a folder in TMPDIR whenever a signal ends it.
    config = dataclasses.replace(config, env={**(config.env or {}), "TMPDIR": scratch})
    end = time.monotonic() + config.timeout
    with starting(SeatProcess(config, name), config) as client:
        info = client.call(WaitForApp())
        return Browser(client, info, client.call(ServeDevTools(timeout=max(end - time.monotonic(), 0.001))))


def _check_url(url: str) -> None:
    """Refuse what is not a URL. That also keeps it from being read as a flag."""
    if not (isinstance(url, str) and url.lower().startswith(_SCHEMES)):
        raise UsageError(
            f"{url!r:.200} is not a URL. Start it with one of {', '.join(_SCHEMES)}. "
            "For a file, use Path.as_uri()."
        )
