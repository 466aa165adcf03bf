"""Keeps a test's traces and diff images in a folder of its own."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import re
import shutil
import tempfile
import time
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

import pytest

from .. import trace
from ..client.handles import client_of
from ..errors import Error, UsageError
from ..trace import files, records

if TYPE_CHECKING:
    from ..client.app import App

_LONGEST_NAME = 100


def file_name(text: str) -> str:
    """Make a safe file name from any text. Different texts get different names."""
    safe = re.sub(r"[^A-Za-z0-9_.\[\]-]+", "-", text).lstrip(".-")[:_LONGEST_NAME]
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
    return safe if safe == text else f"{safe}-{digest}"


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("seatproxy.")


class Results:
    def __init__(self, test: pytest.Item) -> None:
        config = test.config
        chosen = config.getoption("seatproxy_output")
        self.apps: list[App] = []
        self.traces: str = config.getoption("seatproxy_trace")
        self._test = test
        self._output = config.invocation_params.dir / chosen if chosen else config.rootpath / "test-results"
        self._failed = False
        self._outcome = "passed"

    @functools.cached_property
    def folder(self) -> Path:
        """The test's folder, made on first use. Traces go straight here, to outlast a killed pytest."""
        try:
            self._output.mkdir(parents=True, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix=f"{file_name(self._test.name)}-", dir=self._output))
        except OSError as error:
            raise UsageError(
                f"Results cannot be kept in {self._output}: {error.strerror}. Pass --seatproxy-output=DIR."
            ) from None

    def shorten(self, failure: pytest.ExceptionInfo[BaseException]) -> None:
        """End our error's traceback at the test's call. pytest prints each frame's arguments, secrets too."""
        if isinstance(failure.value, Error) and not self._test.config.getoption("fulltrace"):
            last = failure.tb
            while (inner := last.tb_next) and not _is_ours(inner.tb_frame):
                last = inner
            last.tb_next = None

    def add(self, report: pytest.TestReport, error: BaseException | None) -> None:
        """Take the report of the test's setup, call or teardown. The first failure decides the outcome."""
        if report.skipped and not self._failed:
            self._outcome = "xfailed" if hasattr(report, "wasxfail") else "skipped"
        if report.failed:
            if not self._failed:
                self._outcome = "failed" if report.when == "call" else f"error in {report.when}"
            self._fail(report, error)

    def _fail(self, report: pytest.TestReport, error: BaseException | None) -> None:
        self._failed = True
        for app in self.apps:
            if error:
                client_of(app).blame("test", {"name": self._test.nodeid, "phase": report.when}, error)
        self._write_outcome()
        if pages := self._render():
            # A JUnit report reads those of the teardown's report, which starts with a copy of the test's.
            known = self._test.user_properties
            known += [entry for page in pages if (entry := ("seatproxy_trace", page)) not in known]
            report.user_properties = list(known)
            if add_section := getattr(report.longrepr, "addsection", None):
                add_section("seatproxy trace", "\n".join(pages))
            else:
                report.sections.append(("seatproxy trace", "\n".join(pages)))

    def finish(self) -> None:
        self._write_outcome()
        if self._failed or self.traces == "all":
            self._render()  # now with the last of the apps' output
        elif "folder" in vars(self):
            shutil.rmtree(self.folder, ignore_errors=True)

    def _runs(self) -> list[Path]:
        """Return the traces in the test's folder, also those of launches that failed."""
        logs = self.folder.glob(f"*/{records.LOG}") if "folder" in vars(self) else []
        return sorted(log.parent for log in logs)

    def _write_outcome(self) -> None:
        name = self._test.nodeid.encode(errors="backslashreplace").decode()
        for app in self.apps:
            name = client_of(app).mask(name)  # a parameter may be a password
        for run in {*self._runs(), *filter(None, (app.trace_path for app in self.apps))}:
            with contextlib.suppress(OSError), contextlib.closing(files.Log(run)) as log:
                log.append(records.Test(time.time(), name, self._outcome))

    def _render(self) -> list[str]:
        pages = []
        for run in self._runs():
            try:
                pages.append(str(trace.render(run)))
            except Error as error:  # raised from a hook, it would end the whole session
                pages.append(f"{run} ({error})")
        return pages
