"""The hooks and fixtures that pytest loads.

Every pytest run in the environment loads this, whatever its version. So the rest of seatproxy is imported
only once a test asks for a fixture, and the hooks use nothing that an old pytest or pluggy lacks.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .launcher import Launcher
    from .results import Results
    from .screenshots import ScreenshotAssertion

_results_of: dict[pytest.Item | pytest.Collector, Results] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("seatproxy", "desktop tests (seatproxy)")
    group.addoption("--seatproxy-headed", action="store_true", help="show the apps on this desktop")
    group.addoption("--seatproxy-sandbox", action="store_true", help="run every app in a sandbox")
    group.addoption(
        "--seatproxy-update", action="store_true", help="write the baselines that are missing or differ"
    )
    group.addoption(
        "--seatproxy-trace",
        choices=["failed", "all", "none"],
        default="failed",
        help="which tests leave a trace (default: failed)",
    )
    group.addoption(
        "--seatproxy-inspect",
        action="store_true",
        help="when a test fails, open the inspector on its app and wait there before teardown",
    )
    group.addoption(
        "--seatproxy-timeout",
        type=float,
        metavar="SECONDS",
        help="how long a call or an assertion waits, unless its launch says otherwise (default: 30)",
    )
    group.addoption(
        "--seatproxy-output",
        metavar="DIR",
        help="where traces and diff images go (default: test-results in the rootdir)",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("seatproxy_headed") and not (os.getenv("WAYLAND_DISPLAY") or os.getenv("DISPLAY")):
        raise pytest.UsageError(
            "--seatproxy-headed needs a desktop, and neither WAYLAND_DISPLAY nor DISPLAY is set. "
            "Leave the flag out, and use app.watch() for a live view."
        )
    if (timeout := config.getoption("seatproxy_timeout")) is not None and not 0 < timeout < float("inf"):
        raise pytest.UsageError(f"--seatproxy-timeout must be a positive number of seconds, not {timeout:g}.")
    if config.getoption("seatproxy_inspect") and config.getoption("numprocesses", None):
        raise pytest.UsageError(
            "--seatproxy-inspect needs the terminal, which xdist's workers lack. Add -n0."
        )


@pytest.hookimpl(hookwrapper=True)  # `wrapper=True` needs pluggy 1.1, and Debian 12 has 1.0
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    results = _results_of.get(item)
    if results and call.excinfo:
        results.shorten(call.excinfo)
    outcome = yield
    if results and not outcome.excinfo:
        results.add(outcome.get_result(), call.excinfo.value if call.excinfo else None)
        if call.when == "teardown":
            _results_of.pop(item).finish()


@pytest.hookimpl(trylast=True)  # after the plugins that stop their timers here
def pytest_exception_interact(node: pytest.Item | pytest.Collector, call: pytest.CallInfo[object]) -> None:
    is_wanted = node.config.getoption("seatproxy_inspect") and call.when != "teardown"
    if is_wanted and isinstance(node, pytest.Item) and call.excinfo:
        from .inspection import inspect

        inspect(node, _results_of.get(node), call.excinfo)


@pytest.fixture
def _seatproxy_results(request: pytest.FixtureRequest) -> Results:
    from .results import Results

    results = _results_of[request.node] = Results(request.node)
    return results


@pytest.fixture
def launch(
    _seatproxy_results: Results, request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Launcher]:
    """seatproxy.launch, but headless, traced, with a throwaway HOME, and stopped after the test."""
    from ..client.config import Sandbox
    from .launcher import Launcher

    sandbox = request.config.getoption("seatproxy_sandbox")
    if sandbox and "tmp_path" in request.fixturenames:
        sandbox = Sandbox(writable=[request.getfixturevalue("tmp_path")])
    headed, timeout = map(request.config.getoption, ("seatproxy_headed", "seatproxy_timeout"))
    yield Launcher(_seatproxy_results, tmp_path_factory, headed, sandbox, timeout)
    with contextlib.ExitStack() as running:
        for app in _seatproxy_results.apps:
            running.push(app)


@pytest.fixture
def assert_screenshot(_seatproxy_results: Results, request: pytest.FixtureRequest) -> ScreenshotAssertion:
    """Compare an app, or a frame, with its stored baseline."""
    from .screenshots import ScreenshotAssertion

    return ScreenshotAssertion(request.node, _seatproxy_results)
