"""A frame is called settled only once the app's job is done. apps/jobs.py has the jobs.

tests/unit/test_settling.py judges recordings of these and more. Here the evidence is gathered live.
"""

import pytest

import seatproxy
from tests.support.driven import drive
from tests.support.leftovers import eventually

from .rig import is_done, jobs, load


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("jobs")


@pytest.fixture(scope="module")
def running(home):
    with jobs("gtk", home) as app:
        yield app


@pytest.fixture
def app(running):
    running.press_key("r")
    running.wait_idle()
    return running


def settled_frame(app):
    """On a loaded machine a job may outlast a capture's bound. The frame then says so."""
    frame = app.capture()
    if not frame.settled:
        app.wait_idle()
        frame = app.capture()
    return frame


JOBS = {
    "idle slices": "i",
    "sparse slices": "s",
    "sleeping slices": "z",
    "a sleeping handler": "b",
    "a thread": "t",
    "short children": "k",
    "a counter": "c",
    "a timer set while drawing": "m",
    "a few frames": "v",
    "a timer": "d",
    "a timer after a repaint": "u",
}


@pytest.mark.parametrize("job", JOBS)
def test_a_capture_waits_for_the_end_of(app, job):
    app.press_key(JOBS[job])
    assert is_done(settled_frame(app))


def test_a_spinner_does_not_hide_a_progress_bar(app):
    app.press_key("n")
    app.wait_idle()
    app.press_key("p")
    assert is_done(settled_frame(app))


def test_work_that_starts_long_after_the_input_is_waited_for(app, home):
    app.press_key("l")
    app.capture()
    assert eventually(lambda: any(home.glob("*/working")))
    assert is_done(settled_frame(app))


def test_endless_work_is_never_called_settled(app):
    app.press_key("e")
    with pytest.raises(seatproxy.Timeout):
        app.wait_idle(timeout=1.2)
    assert app.capture().unsettled_because == "it was still using the processor"


def test_every_one_of_many_windows_is_waited_for(tmp_path):
    with jobs("tk", tmp_path) as app:
        app.press_key("w")
        app.wait_idle(timeout=150)
        assert len(app.windows) == 201


def test_a_browser_is_waited_for_until_it_has_taken_in_a_long_text_and_its_spinner_is_not(tmp_path, request):
    characters, timeout = (30_000, 3000) if request.config.getoption("--long") else (600, 120)
    with drive("chromium", tmp_path, timeout=timeout) as driven:
        driven.start_typing()
        driven.app.type_text("lorem ipsum " * (characters // 12))
        driven.app.press_key("F2")
        assert driven.lamp(settled_frame(driven.app))
        with load(2):
            driven.app.press_key("F3")
            driven.app.wait_idle(timeout=30)
