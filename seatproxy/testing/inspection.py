"""`--seatproxy-inspect`: the inspector on the apps of a test that has just failed."""

import contextlib
import threading

import pytest

from ..client.app import App
from ..client.handles import client_of
from ..errors import Error
from ..inspector import InspectedApp, inspecting, opened_in_browser
from ..protocol.windows import Describe
from .results import Results

_LONGEST_FAILURE = 2000


def inspect(test: pytest.Item, results: Results | None, failure: pytest.ExceptionInfo[BaseException]) -> None:
    """Serve the inspector on a failed test's apps until the person resumes.

    The apps are those of `launch`, and any that a fixture gave.
    """
    given = [*(results.apps if results else []), *(getattr(test, "funcargs", None) or {}).values()]
    apps = dict.fromkeys(each for each in given if isinstance(each, App))
    if not apps:
        return
    say, finished = test.config.get_terminal_writer(), threading.Event()
    told = f"{test.nodeid} failed: {failure.exconly().removeprefix('seatproxy.errors.'):.{_LONGEST_FAILURE}}"
    say.line()
    say.sep("-", "seatproxy inspector")
    if not (running := [app for app in apps if _is_running(app)]):
        return say.line(f"{test.nodeid} failed, and has no running app to inspect.")
    output = (results or Results(test)).folder / "recorded.py"
    with contextlib.ExitStack() as pages:
        say.line(f"{test.nodeid} failed. Press Resume in the page to go on, or Ctrl+C to end the run.")
        for app in running:
            url = pages.enter_context(inspecting(InspectedApp(app, output, failure=told, finished=finished)))
            pages.enter_context(opened_in_browser(url))
            say.line(url)
        say.flush()
        finished.wait()


def _is_running(app: App) -> bool:
    try:
        client_of(app).call(Describe())
    except Error:
        return False
    return True
