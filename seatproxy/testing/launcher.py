"""The `launch` fixture."""

import dataclasses
import os
from typing import Unpack, cast

import pytest

from ..client.app import App
from ..client.config import Command, LaunchConfig, LaunchOptions, Sandbox, configure
from ..client.launch import launch
from .results import Results


class Launcher:
    def __init__(
        self,
        results: Results,
        temporary: pytest.TempPathFactory,
        headed: bool,
        sandbox: Sandbox | bool = False,
        timeout: float | None = None,
    ) -> None:
        self._results = results
        self._temporary = temporary
        self._headed = headed
        self._sandbox = sandbox
        self._timeout = timeout

    def __call__(  # type: ignore[misc]  # `home` is among the options too
        self,
        command: Command | LaunchConfig,
        *,
        home: str | os.PathLike[str] | None = None,
        **options: Unpack[LaunchOptions],
    ) -> App:
        """Launch an app as seatproxy.launch does. Its default `home` is a new folder of pytest's."""
        __tracebackhide__ = True
        if self._timeout and not isinstance(command, LaunchConfig):
            options.setdefault("timeout", self._timeout)
        config = configure(command, cast(LaunchOptions, options))
        traced = config.trace is None and self._results.traces != "none"
        may_show = not (config.display == "headless" or config.screen or config.scale)
        config = dataclasses.replace(
            config,
            home=home or config.home or self._temporary.mktemp("home"),
            display="desktop" if self._headed and may_show else "headless",
            sandbox=config.sandbox or self._sandbox,
            trace=self._results.folder if traced else config.trace,
        )
        app = launch(config)
        self._results.apps.append(app)
        return app
