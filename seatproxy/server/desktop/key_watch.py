"""Asks the seat's AT-SPI registry which keys reach an app. `key_reports.py` is the registry's side."""

import time
from collections.abc import Iterable
from typing import Any

from jeepney import DBusAddress, MessageType, message_bus, new_method_call

from ...linux import dbus, processes
from .registry import ASKERS, NAME, ROOT, STAND_IN, WATCH_KEYS

_REGISTRY = DBusAddress(ROOT, STAND_IN, NAME)
_JOINING_SECONDS, _ANSWER_SECONDS = 1.0, 60.0


class KeyWatch:
    """Watches the keys of one process. Its methods block, and raise OSError if the bus or the app fails."""

    def __init__(self, bus_address: str, pid: int) -> None:
        self._bus = dbus.connect(bus_address, _ANSWER_SECONDS)
        self._pid = pid
        self._apps: list[str] = []

    def start(self) -> bool:
        """Ask the process to report its keys. Return False if it does not use AT-SPI."""
        if not self._of_the_process(self._ask_registry(ASKERS)):
            return False
        give_up_at = time.monotonic() + _JOINING_SECONDS  # it can show a window before it has registered
        while time.monotonic() < give_up_at:
            self._apps = self._of_the_process(name for name, _ in self._ask_registry("GetChildren"))
            if self._apps:
                break
            time.sleep(0.01)
        self._wait_for_the_app()
        self._ask_registry(WATCH_KEYS, "as", (self._apps,))
        self._wait_for_the_app()
        return bool(self._apps)

    def finish(self) -> list[int]:
        """Stop the reports. Return the markers that reached a window, once the app has handled them."""
        self._wait_for_the_app()
        markers: list[int] = self._ask_registry(WATCH_KEYS, "as", ([],))
        self._wait_for_the_app()
        return markers

    def close(self) -> None:
        with self._bus:
            self._bus.send(new_method_call(_REGISTRY, WATCH_KEYS, "as", ([],)))

    def _ask_registry(self, method: str, *signature_and_body: Any) -> Any:
        call = new_method_call(_REGISTRY, method, *signature_and_body)
        return self._bus.send_and_get_reply(call, timeout=_ANSWER_SECONDS).body[0]

    def _of_the_process(self, names: Iterable[str]) -> list[str]:
        """Return those of these connections that the process has made."""
        own_pids = processes.aliases(self._pid)  # a sandbox's bus knows it by its pid in the sandbox
        found = []
        for name in names:
            question = message_bus.GetConnectionUnixProcessID(name)
            reply = self._bus.send_and_get_reply(question, timeout=_ANSWER_SECONDS)
            if reply.header.message_type is MessageType.method_return and reply.body[0] in own_pids:
                found.append(name)
        return found

    def _wait_for_the_app(self) -> None:
        """An app answers a call after it has handled the signals before it, and sent its reports."""
        for app in self._apps:
            root = DBusAddress(ROOT, app, "org.a11y.atspi.Accessible")
            self._bus.send_and_get_reply(new_method_call(root, "GetRole"), timeout=_ANSWER_SECONDS)
