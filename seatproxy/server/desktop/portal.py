"""What the interfaces of the desktop portal share, and those of them that only answer questions.

The real portal is not used. It would ask the person, and mount files into a Flatpak.
"""

import contextlib
import itertools
import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

import trio

from ...errors import Error
from ..core.waits import Waits
from . import bus
from .connection import Connection, Failed, Interface, Method, Variants, option

PREFIX = "org.freedesktop.portal."
Response = tuple[int, Variants]
SUCCESS: Response = 0, {}
FAILURE: Response = 2, {}

_PREFER_DARK = 1
_NOT_FOUND = f"{PREFIX}Error.NotFound"


def interface(name: str, version: int | None, **methods: Method) -> Interface:
    properties = {} if version is None else {"version": ("u", version)}
    return Interface(bus.PORTAL_PATH, PREFIX + name, methods, {}, lambda: properties)


class Requests:
    """Runs the calls that the portal answers later, by a signal."""

    def __init__(self, connection: Connection, waits: Waits, fail: Callable[[Error], None]) -> None:
        """`fail` has the next action raise."""
        self._connection = connection
        self._waits = waits
        self._fail = fail
        self._numbers = itertools.count(1)

    def start(
        self,
        caller: str,
        options: Variants,
        work: Callable[[str], Awaitable[Response]],
        failure: Response = FAILURE,
    ) -> tuple[str]:
        """Start `work` with the request's path, and return that path as the call's result."""
        given = option(options, "handle_token", "s", "")
        token = given if re.fullmatch(r"\w+", given, re.ASCII) else f"t{next(self._numbers)}"
        path = f"{bus.PORTAL_PATH}/request/{caller[1:].replace('.', '_')}/{token}"
        wanted, served = trio.CancelScope(), contextlib.ExitStack()
        close = Method("", "", lambda caller: wanted.cancel())
        request = Interface(path, f"{PREFIX}Request", {"Close": close}, {"Response": "u a{sv}"})
        served.enter_context(self._connection.serving(request))

        async def respond() -> None:
            with served, wanted:
                try:
                    response = await work(path)
                except Error as error:
                    self._fail(error)
                    response = failure
                self._connection.emit(request, "Response", *response, to=caller)

        self._waits.nursery.start_soon(respond)
        return (path,)


def settings(dark: bool) -> Interface:
    """Serve the colour scheme. Without `dark` none is told, so an app goes by its own settings."""
    values = {"org.freedesktop.appearance": {"color-scheme": ("u", _PREFER_DARK)}} if dark else {}

    def read_one(caller: str, namespace: str, key: str) -> tuple[Any]:
        if key not in values.get(namespace, {}):
            raise Failed(_NOT_FOUND, "The seat has no such setting.")
        return (values[namespace][key],)

    def read(caller: str, namespace: str, key: str) -> tuple[Any]:
        return (("v", *read_one(caller, namespace, key)),)  # apps rely on this second variant

    def read_all(caller: str, patterns: list[str]) -> tuple[Any]:
        def matches(namespace: str, pattern: str) -> bool:
            return pattern in ("", namespace) or (pattern[-1] == "*" and namespace.startswith(pattern[:-1]))

        wanted = [name for name in values if any(matches(name, each) for each in patterns or [""])]
        if not wanted:  # given an empty answer, GTK drops its own defaults and draws text differently
            raise Failed(_NOT_FOUND, "The seat has no such setting.")
        return ({name: values[name] for name in wanted},)

    return interface(
        "Settings",
        2,
        Read=Method("s s", "v", read),
        ReadOne=Method("s s", "v", read_one),
        ReadAll=Method("as", "a{sa{sv}}", read_all),
    )._replace(signals={"SettingChanged": "s s v"})


def proxy_resolver() -> Interface:
    """Serve the proxy for an address. Without an answer, GLib in a Flatpak connects to nothing."""

    def look_up(caller: str, uri: str) -> tuple[list[str]]:
        from urllib.request import getproxies, proxy_bypass  # slow to load

        with contextlib.suppress(ValueError):
            if (proxy := getproxies().get(urlsplit(uri).scheme)) and not proxy_bypass(urlsplit(uri).netloc):
                return ([proxy],)
        return (["direct://"],)

    return interface("ProxyResolver", None, Lookup=Method("s", "as", look_up))
