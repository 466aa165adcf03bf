"""`--seatproxy-inspect`: the inspector on the apps of a test that has just failed."""

import contextlib
import threading
from pathlib import Path

import pytest

from ..client.app import App
from ..client.handles import client_of
from ..errors import Error
from ..inspector import InspectedApp, inspecting, opened_in_browser
from ..linux.waiting import wait_heeding_signals
from ..protocol.windows import Describe
from .results import Results

_LONGEST_FAILURE = 2000


def inspect(test: pytest.Item, results: Results | None, failure: pytest.ExceptionInfo[BaseException]) -> None:
    """Serve the inspector on a failed test's apps until the person resumes.

    The apps are those of `launch`, and any that a fixture gave.
    """
    fixtures = getattr(test, "funcargs", None) or {}
    apps = dict.fromkeys(results.apps if results else [], "")
    apps |= {value: f", the fixture {name}" for name, value in fixtures.items() if isinstance(value, App)}
    if not apps:
        return
    say, finished = test.config.get_terminal_writer(), threading.Event()
    told = f"{test.nodeid} failed: {failure.exconly().removeprefix('seatproxy.errors.'):.{_LONGEST_FAILURE}}"
    say.line()
    say.sep("-", "seatproxy inspector")
    names = {
        app: f"App {number}{fixture}: {name}"
        for number, (app, fixture) in enumerate(apps.items(), 1)
        if (name := _name_of(app))
    }
    if not names:
        return say.line(f"{test.nodeid} failed, and has no running app to inspect.")
    output, scratch = (results or Results(test)).folder / "recorded.py", _scratch_of(test.config)
    headings = {app: f"{name}. {told}" if len(names) > 1 else told for app, name in names.items()}
    inspected = [
        InspectedApp(app, output, failure=heading, finished=finished, scratch=scratch)
        for app, heading in headings.items()
    ]

    def tell(line: str) -> None:
        say.line(line)
        say.flush()

    try:
        with contextlib.ExitStack() as pages:
            tell(f"{test.nodeid} failed. Press Resume in the page to go on, or Ctrl+C to end the run.")
            for each in inspected:
                url = pages.enter_context(inspecting(each))
                pages.enter_context(opened_in_browser(url))
                tell(f"{names[each.app]}\n{url}")
            wait_heeding_signals(finished.wait)
    except BaseException:
        for each in inspected:
            each.cancel_replays()
        raise
    finally:
        for each in inspected:
            each.report(tell)


def _name_of(app: App) -> str | None:
    """Return words that tell the app from the test's others, or None if it has ended."""
    try:
        windows = client_of(app).call(Describe()).windows
    except Error:
        return None
    return next((f"the window {each.title!r:.200}" for each in windows if each.active), "no window")


def _scratch_of(config: pytest.Config) -> Path | None:
    """Return the folder of this run's `tmp_path`s. Outside a fixture, pytest has no public way to it."""
    factory: pytest.TempPathFactory | None = getattr(config, "_tmp_path_factory", None)
    return factory.getbasetemp() if factory else None
