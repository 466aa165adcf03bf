"""Puts guests behind OSWorld's DesktopEnv, and raises what that would only log."""

import functools
import importlib
import json
import os
import re
import time
from collections.abc import Callable
from typing import Any

from ..errors import Error, MissingProgram
from . import _endpoints, _needs
from ._guest import Guest

# An app writes its settings this long after they were changed, and gives no sign meanwhile.
_SECONDS_TO_WRITE_SETTINGS = {"chrome": 11.0, "": 2.5}
# The second is how OSWorld fails as it words that error.
_FAILED_DOWNLOAD = re.compile(r"Failed to download|history_setup - .*local variable 'e'")
_READ_NO_SETTINGS = {"vm_file", "vm_terminal_output", "accessibility_tree", "active_url_from_accessTree"}


class _Provider:
    """OSWorld's provider of one virtual machine, and its manager too."""

    def __init__(self, start: Callable[[tuple[int, int]], Guest]) -> None:
        self.guest: Guest | None = None
        self._start = start
        self._size = 1920, 1080
        self._address = ""

    def get_vm_path(self, screen_size: tuple[int, int] | None = None, **_: object) -> str:
        self._size = screen_size or self._size
        return "seat"

    def start_emulator(self, *_: object) -> None:
        self.stop_emulator()
        self.guest = self._start(self._size)
        self._address = self.guest.closing.enter_context(_endpoints.serving(self.guest))

    def get_ip_address(self, _: str) -> str:
        return self._address

    def revert_to_snapshot(self, *_: object) -> None:
        self.stop_emulator()

    def save_state(self, *_: object) -> None:
        raise Error("A seat has no snapshots. Each reset starts a new one.")

    def stop_emulator(self, *_: object) -> None:
        guest, self.guest = self.guest, None
        if guest:
            guest.stop()


@functools.cache
def osworld() -> Any:
    """Return OSWorld's module, whose factory of providers takes one of ours in the place of a region."""
    try:
        module: Any = importlib.import_module("desktop_env.desktop_env")
    except ImportError as error:
        raise MissingProgram(
            f"OSWorld cannot be imported ({error}). Run in its checkout, with its requirements installed, or "
            "install desktop-env."
        ) from error
    factory = module.create_vm_manager_and_provider

    def create(name: str, region: object, *more: object, **options: object) -> Any:
        return (region, region) if isinstance(region, _Provider) else factory(name, region, *more, **options)

    module.create_vm_manager_and_provider = create
    return module


def on_seats(network: bool, trace: str | os.PathLike[str] | None) -> Any:
    """Return a subclass of DesktopEnv that takes no notice of the provider which it is asked for."""
    base: Any = osworld().DesktopEnv

    class DesktopEnv(base):  # type: ignore[misc]
        is_environment_used: bool

        def __init__(self, *_provider: object, **options: Any) -> None:
            if _provider[4:]:
                raise TypeError("Give DesktopEnv its action_space and later arguments by name.")
            self._task: _needs.Task | None = None
            self._acted_at = 0.0
            provider = _Provider(lambda size: Guest(size, network, trace))
            # Docker's is the provider whose machines are clean when they start.
            super().__init__(**options | {"provider_name": "docker", "region": provider, "path_to_vm": None})
            self.region = None

        @property
        def app(self) -> Any:
            """The guest's screen, as a seatproxy.App."""
            return self._guest.app

        @property
        def _guest(self) -> Guest:
            if not (guest := self.provider.guest):
                raise Error("The environment has been closed. Call reset() first.")
            return guest  # type: ignore[no-any-return]

        def reset(self, task_config: _needs.Task | None = None, *more: Any, **options: Any) -> Any:
            if task_config:
                _needs.check_task(task_config, network=network)
            if self._task is not None or self.is_environment_used or not self.provider.guest:
                self._start_emulator()
            self._task, self.is_environment_used = task_config or {}, False
            self._guest.is_being_set_up = True
            try:
                return self._loudly(super().reset, task_config, *more, **options)
            finally:
                self._guest.is_being_set_up = False

        def step(self, *arguments: Any, **options: Any) -> Any:
            count, self._guest.action_error = len(self.action_history), None
            *result, info = self._loudly(super().step, *arguments, **options)
            if self.action_history[count:] not in (["DONE"], ["FAIL"], ["WAIT"]):
                self._acted_at = time.monotonic()
            return *result, info | {"error": error} if (error := self._guest.action_error) else info

        def evaluate(self) -> Any:
            self._guest.rest()
            time.sleep(max(0, self._acted_at + _seconds_to_write(self._task or {}) - time.monotonic()))
            return self._loudly(super().evaluate)

        def _start_emulator(self) -> None:
            super()._start_emulator()
            self.controller.retry_interval = 0  # a guest that says "no such file" will not think again

        def _loudly(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
            guest = self._guest
            try:
                return call(*arguments, **options)
            except Exception as error:
                if _FAILED_DOWNLOAD.search(str(error)):
                    raise _needs.Unsupported("The task needs a file that could not be downloaded.") from error
                raise
            finally:
                guest.raise_faults()

    return DesktopEnv


def _seconds_to_write(task: _needs.Task) -> float:
    """Return how long after the agent's last action the task can be scored."""
    results = _needs.getters(task, "result") if task else []
    if all(
        each["type"] in _READ_NO_SETTINGS and "/." not in json.dumps(each.get("path")) for each in results
    ):
        return 0
    apps = " ".join(task.get("related_apps", [])).lower()
    return next(seconds for app, seconds in _SECONDS_TO_WRITE_SETTINGS.items() if app in apps)
