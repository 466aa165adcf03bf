"""Locators, against Playwright, against the same input by coordinates, and against dogtail."""

import functools
import itertools
import json
import os
import re
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from playwright import sync_api

import seatproxy
import seatproxy.browser
from seatproxy import expect
from tests.apps import office
from tests.support import hosts

from . import locator_forms
from .measuring import HERE, Row, faster, median_time, ms, scratch

_ROUNDS = 7
_SIZE = (1800, 1000)
_DOGTAIL = HERE.parent / "build" / "dogtail"  # where `make bench` installs it
_LABEL = re.compile("^Clicks")


class _Job(NamedTuple):
    """One call. Each function is given the number of the turn, and every second turn is alike."""

    name: str
    by_locator: Callable[[int], object]
    clicked: Callable[[int], Sequence[seatproxy.Locator]]
    """What a person clicks to do the same."""
    typed: str = ""
    """What a person types in place of the text of the field, which has the focus."""


def chromium_rows() -> Iterator[Row]:
    for count in (500, 5000):
        with scratch() as folder:
            (folder / "page.html").write_text(locator_forms.page(count))
            with seatproxy.browser.launch((folder / "page.html").as_uri(), size=_SIZE, timeout=30) as browser:
                yield from _against_playwright(browser, count)


def qt_rows() -> Iterator[Row]:
    yield from _form_rows("Qt 6, 600 buttons", locator_forms.qt(600))


def gtk_rows(version: int) -> Iterator[Row]:
    command = locator_forms.gtk(version, 500)
    yield from _form_rows(f"GTK {version}, 500 buttons", command, _dogtail(f"gtk{version}", command))


def writer_rows(names: Collection[str]) -> Iterator[Row]:
    """Only the jobs with those names, as each frame after input waits over a second for Writer's timers."""
    with scratch() as folder:
        command = ["soffice", "--nologo", str(office.write_text(folder / "peer.fodt"))]
        peer = _dogtail("writer", command)
        command[-1] = str(office.write_text(folder / "text.fodt"))
        with seatproxy.launch(command, home="temporary", window="text.fodt", size=_SIZE, timeout=20) as app:
            jobs = [job for job in _writer_jobs(app) if job.name in names]
            yield from _rows("LibreOffice Writer", app, jobs, peer, rounds=3)


def _against_playwright(browser: seatproxy.browser.Browser, count: int) -> Iterator[Row]:
    clicks = itertools.count(1)

    def ours(names: Iterator[str]) -> None:
        browser.locator("button", next(names)).click()
        expect(browser.locator("heading")).to_have_text(f"Clicks: {next(clicks)}")

    def theirs(names: Iterator[str]) -> None:
        page.get_by_role("button", name=next(names), exact=True).click()
        sync_api.expect(page.get_by_role("heading")).to_have_text(f"Clicks: {next(clicks)}")

    work = f"Chromium, {count:,} buttons: click one, expect a heading"
    cases = {work: [f"B{n}" for n in range(240, 250)]}
    if count > 500:
        cases["The same, with a scroll before each click"] = [f"B{count - 1}", "B0"]
    rounds = _ROUNDS if count <= 500 else 4
    times = [median_time(functools.partial(ours, itertools.cycle(names)), rounds) for names in cases.values()]
    with sync_api.sync_playwright() as playwright:  # only now, as its scripts stay in the page
        page = playwright.chromium.connect_over_cdp(browser.cdp_url).contexts[0].pages[0]
        for (work, names), seconds in zip(cases.items(), times, strict=True):
            peer = median_time(functools.partial(theirs, itertools.cycle(names)), rounds)
            yield faster(work, seconds, "Playwright", peer, 1)


def _form_rows(title: str, command: list[str], peer: dict[str, float] | None = None) -> Iterator[Row]:
    with seatproxy.launch(command, home="temporary", size=_SIZE, timeout=30) as app:
        yield from _rows(title, app, _form_jobs(app), peer or {})


def _form_jobs(app: seatproxy.App) -> list[_Job]:
    field, box, sizes = app.locator("textbox"), app.locator("combobox"), ("Large", "Small")

    def button(turn: int) -> seatproxy.Locator:
        return app.locator("button", f"B{250 + turn % 2}")

    def click(turn: int) -> None:
        button(turn).click()
        expect(app.locator("text", _LABEL)).to_have_text(f"Clicks: {turn + 1}")

    return [
        _Job("click", click, lambda turn: [button(turn)]),
        _Job("fill", lambda turn: field.fill(f"Ada {turn}"), lambda _: [], "Ada 1"),
        _Job(
            "select_option",
            lambda turn: box.select_option(sizes[turn % 2]),
            lambda turn: [box, app.locator(name=sizes[turn % 2]).last],
        ),
        _Job(
            "menu",
            lambda _: app.menu("Tools", "Count"),
            lambda _: [app.locator(name="Tools").first, app.locator(name="Count").first],
        ),
    ]


def _writer_jobs(app: seatproxy.App) -> list[_Job]:
    toggles, sizes = [app.locator("button", name).first for name in ("Bold", "Italic")], ("10 pt", "12 pt")
    field, box = app.locator("combobox", "Font Name").first, app.locator("combobox", "Font Size").first
    checked = [toggle.is_checked() for toggle in toggles]

    def click(turn: int) -> None:
        toggles[turn % 2].click()
        checked[turn % 2] ^= True
        expect(toggles[turn % 2]).to_be_checked(checked=checked[turn % 2])

    return [
        _Job("click", click, lambda turn: [toggles[turn % 2]]),
        _Job(
            "menu",
            lambda _: app.menu("View", "Formatting Marks"),
            lambda _: [app.locator("menu", "View"), app.locator("menuitem", "Formatting Marks")],
        ),
        _Job(
            "select_option",
            lambda turn: box.select_option(sizes[turn % 2]),
            lambda turn: [box.locator("button"), app.locator("cell", sizes[turn % 2])],
        ),
        _Job("fill", lambda turn: field.fill(f"Ada {turn}"), lambda _: [], "Ada 1"),
    ]


def _rows(
    title: str, app: seatproxy.App, jobs: list[_Job], dogtail: dict[str, float], rounds: int = _ROUNDS
) -> Iterator[Row]:
    for job in jobs:
        (call, ours), theirs = _by_locator(app, job, rounds), _by_coordinates(app, job, rounds)
        work = f"{title}: `{job.name}`" + " and `expect`" * (job.name == "click")
        ratio = ours / theirs
        yield Row(work, ms(ours), f"coordinates {ms(theirs)}", f"{ratio:.1f}x as long", "1.5x", ratio <= 1.5)
        if job.name in dogtail:
            yield faster("The same, without a last frame", call, "dogtail", dogtail[job.name], 2)


def _by_locator(app: seatproxy.App, job: _Job, rounds: int) -> tuple[float, float]:
    """Return the time until the call returns, and that until a settled frame after it."""
    calls, wholes = [], []
    for turn in range(1 + rounds):
        began = time.perf_counter()
        job.by_locator(turn)
        calls.append(time.perf_counter() - began)
        app.capture()
        wholes.append(time.perf_counter() - began)
    return statistics.median(calls[1:]), statistics.median(wholes[1:])


def _by_coordinates(app: seatproxy.App, job: _Job, rounds: int) -> float:
    """Time the clicks and keys, with a settled frame after each click and after the keys."""

    def find_points(turn: int) -> Iterator[tuple[int, int]]:
        for locator in job.clicked(turn):
            yield (point := locator.bounds().center)
            app.click(*point)

    points = itertools.cycle([list(find_points(turn)) for turn in (0, 1)])

    def work() -> None:
        for point in next(points):
            app.click(*point)
            app.capture()
        if job.typed:
            app.press_key("ctrl+a")
            app.type_text(job.typed)
            app.capture()

    return median_time(work, rounds)


def _dogtail(kind: str, command: list[str]) -> dict[str, float]:
    """Return dogtail's seconds for each job. It needs X11 and the desktop's own accessibility daemons."""
    with hosts.xvfb("1920x1080") as display, scratch() as home:
        env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(_DOGTAIL), "DISPLAY": display, "LANG": "C.UTF-8"}
        env |= {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "GSETTINGS_BACKEND": "memory"}
        env |= {"SAL_USE_VCLPLUGIN": "gtk3"}
        peer = [locator_forms.PYTHON, "-P", str(HERE / "dogtail_peer.py"), "3", kind, *command]
        with subprocess.Popen(
            ["dbus-run-session", "--", *peer],
            env=env,
            cwd=home,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as session:
            try:
                assert session.stdout
                return dict(json.loads(next(line for line in session.stdout if line.startswith(b"{"))))
            finally:
                os.killpg(session.pid, signal.SIGKILL)  # its own group, which has the daemons and the app
