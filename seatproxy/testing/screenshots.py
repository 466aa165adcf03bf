"""The `assert_screenshot` fixture. A baseline is a plain PNG."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pytest

from .. import pictures, png
from ..client.app import App
from ..client.config import check_timeout
from ..client.frame import Frame, checked_region
from ..client.handles import client_of
from ..errors import Error, UsageError
from ..geometry import Rect
from ..protocol.requests import Note
from ..trace import records
from ..trace.files import store_frame
from .comparison import Comparison, Pixels
from .results import Results, file_name

Area = Sequence[int]

_UPDATE = "run pytest with --seatproxy-update"
_ANYWHERE = Rect(0, 0, 1 << 30, 1 << 30)
_KIND = "assert_screenshot"
_MOST_ENTRIES = 100


class ScreenshotAssertion:
    def __init__(self, test: pytest.Item, results: Results) -> None:
        self._results = results
        self._update: bool = test.config.getoption("seatproxy_update")
        self._folder = test.path.parent / "baselines" / test.path.stem
        self._test_name = test.nodeid.partition("::")[2].replace("::", ".")
        self._used: set[Path] = set()

    def __call__(
        self,
        subject: App | Frame,
        name: str = "",
        *,
        region: Area | None = None,
        masks: Sequence[Area] = (),
        hide: Sequence[Area] = (),
        tolerance: float = 0,
        threshold: int = 8,
        timeout: float = 5,
    ) -> None:
        """Fail unless the subject looks like its baseline. An app is given `timeout` seconds to get there.

        A pixel differs if a channel is off by more than `threshold`, of 255. `tolerance` is the share of
        the pixels outside `masks` that may. The areas in `hide` are black in every picture that is
        compared or stored. `name` tells one test's screenshots apart.
        """
        __tracebackhide__ = True
        _check(subject, name, tolerance, threshold)
        check_timeout(timeout)
        path = self._folder / f"{file_name(f'{self._test_name}.{name}' if name else self._test_name)}.png"
        # A second picture under one name must agree with the first, or an update would hide that it does not.
        updating = self._update and path not in self._used
        self._used.add(path)
        expected = _read_baseline(path, updating)
        step = _TraceStep(subject, self._results, name, path, tolerance, threshold)
        for whole in _frames(subject, timeout if updating or expected is not None else 0):
            frame = _without(hide, whole if region is None else whole.crop(_rect(region)))
            comparison, fault = None, "there is no baseline"
            if expected is not None:
                comparison = Comparison(frame.array, expected, _masks_in(frame, [*masks, *hide]), threshold)
                if comparison.compares_nothing:
                    raise UsageError("The masks cover the whole screenshot, so nothing would be compared.")
                if not (fault := comparison.fault(tolerance)):
                    return step.passed(frame, comparison)
            step.log(fault)
        if updating:
            _write_baseline(path, frame)
            step.log("wrote the baseline")
            return step.passed(frame, None)
        error = AssertionError(self._report(path, frame, comparison, fault))
        step.failed(frame, comparison, error)
        raise error

    def _report(self, baseline: Path, frame: Frame, comparison: Comparison | None, fault: str) -> str:
        actual, diff = (self._results.folder / f"{baseline.stem}.{kind}.png" for kind in ("actual", "diff"))
        frame.save(actual)
        lines = [f"The screenshot does not match: {fault}.", f"baseline: {baseline}", f"actual:   {actual}"]
        if comparison:
            comparison.picture().save(diff)
            lines.append(f"diff:     {diff}")
        return "\n".join([*lines, f"If the actual picture is right, {_UPDATE}."])


def _check(subject: object, name: object, tolerance: float, threshold: int) -> None:
    if not (isinstance(subject, App | Frame) and isinstance(name, str)):
        raise UsageError(f"assert_screenshot takes an App or a Frame and then a name, not {subject!r:.80}.")
    if not (isinstance(tolerance, int | float) and 0 <= tolerance < 1):
        raise UsageError(f"tolerance is a share of the pixels, such as 0.01 for 1%, not {tolerance!r}.")
    if not (isinstance(threshold, int) and 0 <= threshold < 255):
        raise UsageError(f"threshold is a whole number of colour levels, 0 to 254, not {threshold!r}.")


def _rect(area: Area) -> Rect:
    return checked_region(area, _ANYWHERE)


def _masks_in(frame: Frame, masks: Sequence[Area]) -> list[Rect]:
    inside = (_rect(mask).intersection(frame.region) for mask in masks)
    return [mask.moved(-frame.region.x, -frame.region.y) for mask in inside if not mask.empty]


def _without(hidden: Sequence[Area], frame: Frame) -> Frame:
    if not hidden:
        return frame
    rgb = pictures.blacked_out(frame.image, _masks_in(frame, hidden)).tobytes()
    return Frame(rgb, frame.region, frame.scale, frame.settled, frame.unsettled_because)


def _frames(subject: App | Frame, timeout: float) -> Iterator[Frame]:
    """Yield each frame that an app shows in that time. A new baseline is the last, which has loaded."""
    return iter([subject]) if isinstance(subject, Frame) else client_of(subject).frames(timeout, settle=True)


def _read_baseline(path: Path, updating: bool) -> Pixels | None:
    try:
        return np.asarray(pictures.read(path.read_bytes(), formats=["PNG"]))[..., :3]
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        if updating:
            return None
        raise UsageError(
            f"The baseline {path} is not a PNG that can be read ({error}). "
            f"If Git LFS holds it, fetch it. To replace it, {_UPDATE}."
        ) from None


def _write_baseline(path: Path, frame: Frame) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.save(path)


class _TraceStep:
    """Records a screenshot assertion in the trace, with the pictures that it compared."""

    def __init__(
        self,
        subject: App | Frame,
        results: Results,
        name: str,
        baseline: Path,
        tolerance: float,
        threshold: int,
    ) -> None:
        # A frame does not say which app it came from, so its step goes to each app of the test.
        apps = [subject] if isinstance(subject, App) else results.apps
        self._traced = [(client, client.trace) for client in map(client_of, apps) if client.trace]
        self._keeps_all = results.traces == "all"
        shown = str(baseline).encode(errors="backslashreplace").decode()
        self._details = {"name": name, "baseline": shown, "tolerance": tolerance, "threshold": threshold}
        self._began = time.time()
        self._log = [(self._began, "waiting for the picture to match its baseline")]

    def log(self, text: str) -> None:
        if text != self._log[-1][1]:
            self._log[_MOST_ENTRIES:] = [(time.time(), text)]

    def passed(self, frame: Frame, comparison: Comparison | None) -> None:
        """Record a success. Its pictures are stored only if the traces of passing tests are kept."""
        for client, run in self._traced:
            images = _store_images(run, frame, comparison) if self._keeps_all else {}
            with contextlib.suppress(Error):  # a frame may outlive its app
                client.call(Note(_KIND, self._details, None, self._began, self._log, images))

    def failed(self, frame: Frame, comparison: Comparison | None, error: AssertionError) -> None:
        for client, run in self._traced:
            images = _store_images(run, frame, comparison)
            client.blame(_KIND, self._details, error, began=self._began, log=self._log, screenshot=images)


def _store_images(run: Path, frame: Frame, comparison: Comparison | None) -> dict[str, records.View]:
    images: dict[str, Pixels] = {"actual": frame.array}
    if comparison:
        images |= {"expected": comparison.expected, "difference": np.asarray(comparison.picture())}
    views = {}
    with contextlib.suppress(OSError):  # the assertion's own verdict says more
        for kind, pixels in images.items():
            height, width, _ = pixels.shape
            views[kind] = records.View(
                store_frame(run, png.encode(pixels.tobytes(), width, height)), width, height, ""
            )
    return views
