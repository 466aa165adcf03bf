"""The judge of settling, played timelines: recorded from real apps, or written out here."""

import itertools
import math
from typing import NamedTuple

import pytest

from seatproxy.server.capture import judge as reasons
from seatproxy.server.capture.evidence import Change, Effort, Sample, Start
from seatproxy.server.capture.judge import Judge

from . import timelines

LARGE = Change({}, {})
MAIN, OTHER = 1, 2


class Verdict(NamedTuple):
    after: float  # seconds
    because: str | None
    futile: bool


def replay(name):
    """For each wait: when it settled, or None; and when the last large change came, which ends a job."""
    judge, waits = Judge(), []
    for event, at_once in timelines.load(name):
        if isinstance(event, Start):
            judge.give_up() if judge.unsettled_because else None
            judge.begin(event)
            waits.append({"settled": None, "done": 0.0})
            began, last = event.at, None
            continue
        wait = waits[-1]
        # Where this judge would end the wait and the recorded one would not, the app lets it.
        while last and judge.unsettled_because and judge.wants_another_sample and not at_once:
            judge.see(Sample(last.at, {}, answer_took=0.0, delegates=last.delegates))
            wait["settled"] = None if judge.unsettled_because else last.at - began
        if event.change == LARGE:
            wait["done"] = event.at - began
        if wait["settled"] is None:
            judge.see(last := event)
            wait["settled"] = None if judge.unsettled_because else event.at - began
    return waits


@pytest.mark.parametrize(
    "name",
    [
        "gtk-idle-slices",
        "gtk-sparse-slices",
        "gtk-sleeping-handler",
        "gtk-short-children",
        "gtk-progress",
        "gtk-counter",
        "gtk-fade",
        "gtk-spinner-then-thread",
        "gtk-spinner-then-progress",
        "tk-toplevels",
        "tk-arriving-text",
        "tk-counter",
        "chromium-slices-under-load",
        "chromium-counter",
        "chromium-slow-progress",
    ],
)
def test_a_recorded_job_settles_only_after_its_last_paint(name):
    wait = replay(name)[-1]
    assert wait["settled"] >= wait["done"] > 0


@pytest.mark.parametrize("name", ["gtk-spinner", "tk-spinner-under-load", "chromium-spinner-under-load"])
def test_a_recorded_spinner_settles(name):
    assert all(wait["settled"] for wait in replay(name))


def test_a_spinner_that_is_known_settles_sooner():
    first, second = replay("gtk-spinner")
    assert second["settled"] < first["settled"] / 2


def test_recorded_endless_work_never_settles():
    assert [wait["settled"] for wait in replay("gtk-endless-work")] == [None, None]


def wait(app, judge=None, *, start=0.0, bound=2.0, after_input=True, drawn=True, meanwhile=None):
    """Runs a wait on a mock clock. `app(then, now)` gives the fields of the sample that spans that time."""
    judge = judge or Judge()
    judge.begin(Start(start, start, after_input, drawn, meanwhile or {}))
    now = start
    while judge.unsettled_because and not judge.futile:
        if now - start >= bound:
            judge.give_up()
            break
        then, now = now, max(judge.next_sample, now + 0.0002)
        fields = {"efforts": {}, "answer_took": 0.0002} | app(then, now)
        judge.see(Sample(now, **fields)._replace(**{} if judge.wants_ping else {"answer_took": None}))
    return Verdict(now - start, judge.unsettled_because, judge.futile)


def idle(then, now):
    return {}


def working(share, until=math.inf, thread=MAIN):
    return lambda then, now: {"efforts": {thread: Effort(share * (now - then))}} if now < until else {}


def drawing(picture, every=1 / 60, until=math.inf):
    """`picture(n)` is the tiles of frame n."""

    def app(then, now):
        old, new = int(then / every), int(now / every)
        if old == new or now > until:
            return {}
        before, after = picture(old), picture(new)
        tiles = [tile for tile in after if after[tile] != before[tile]]
        change = Change({tile: after[tile] for tile in tiles}, {tile: before[tile] for tile in tiles})
        return {"commits": new - old, "change": change}

    return app


def tile(dark):
    pixels = itertools.product(range(16), repeat=2)
    return b"".join(b"\0\0\0" if dark(x, y) else b"\xff\xff\xff" for y, x in pixels)


def spinner(n):
    return {(0, 0): tile(lambda x, y: x // 2 == n % 8)}


def filling(n):
    return {(0, 0): tile(lambda x, y: 16 * y + x < 2 * n)}


def video(then, now):
    return {"commits": 1, "change": LARGE}


@pytest.mark.parametrize(
    ("drawn", "delegates", "calm"),
    [(True, False, 0.035), (False, False, 0.06), (True, True, 0.09), (False, True, 0.15)],
)
def test_an_idle_app_settles_after_the_calm_and_no_later(drawn, delegates, calm):
    verdict = wait(lambda then, now: {"delegates": delegates}, drawn=drawn)
    assert verdict == (pytest.approx(calm, abs=0.002), None, False)


@pytest.mark.parametrize(
    ("fields", "at_once"),
    [
        ({"sure_sleep": 1.0}, True),
        ({"sure_sleep": 0.03}, False),
        ({"sure_sleep": 1.0, "commits": 1}, False),
        ({"sure_sleep": 1.0, "window_opening": True}, False),
        ({"sure_sleep": 1.0, "host_answered": False}, False),
    ],
)
def test_a_calm_that_is_sure_to_come_is_not_waited_out(fields, at_once):
    assert (wait(lambda then, now: fields).after < 0.001) is at_once


@pytest.mark.parametrize(("fields", "after"), [({}, 0.035), ({"sure_sleep": 1.0}, 0.012)])
def test_no_calm_counts_before_a_timer_has_fired(fields, after):
    judge = Judge()
    now = wait(idle, judge).after
    judge.wait_for_timer(0.3)
    assert judge.unsettled_because == reasons.TIMER
    while judge.unsettled_because:
        now = max(judge.next_sample, now + 0.0002)
        judge.see(Sample(now, {}, answer_took=0.0002 if judge.wants_ping else None, **fields))
    assert now == pytest.approx(0.3 + after, abs=0.002)


def test_without_input_a_browser_gets_the_short_calm():
    assert wait(lambda then, now: {"delegates": True}, after_input=False).after < 0.04


@pytest.mark.parametrize("share", [0.05, 0.3, 1.0])
def test_work_that_no_sample_catches_running_is_waited_out(share):
    verdict = wait(working(share, until=1.0))
    assert verdict.because is None
    assert 1.0 < verdict.after < 1.15


def test_housekeeping_is_not_work():
    assert wait(working(0.01)).after < 0.04


@pytest.mark.parametrize(
    ("app", "because"),
    [
        (video, reasons.CHANGING),
        (drawing(filling), reasons.CHANGING),
        (working(0.5), reasons.WORKING),
        (lambda then, now: {"efforts": {MAIN: Effort(0, runnable=True)}}, reasons.STARVED),
        (lambda then, now: {"held_up": now - then + 0.005, "awaits_frame": True}, reasons.STARVED),
        (lambda then, now: {"answer_took": 0.1}, reasons.BLOCKED),
        (lambda then, now: {"sleeps_in_a_handler": True}, reasons.BLOCKED),
        (lambda then, now: {"window_opening": True}, reasons.OPENING),
        (lambda then, now: {"host_answered": False}, reasons.NO_HOST),
    ],
)
def test_it_says_why_an_app_has_not_settled(app, because):
    assert wait(app).because == because


def test_time_spent_waiting_for_a_processor_is_no_calm():
    def starved(then, now):
        return {"efforts": {MAIN: Effort(0, waited=now - then)}} if now < 0.5 else {}

    judge = Judge()
    assert wait(starved, judge).after > 0.52
    assert judge.time_lost == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("held_up", "lost"), [(0.01, 0.0), (3.0, 3.0)])
def test_a_stall_is_lost_time_even_while_the_whole_picture_changes(held_up, lost):
    judge = Judge()
    judge.begin(Start(0.0, 0.0, after_input=True, drawn=False, efforts={}))
    judge.see(Sample(held_up, {}, commits=1, change=LARGE, held_up=held_up))
    assert judge.time_lost == lost


def test_a_loop_settles_and_one_that_ends_soon_is_waited_out():
    assert wait(drawing(spinner)).because is None
    assert wait(drawing(spinner, until=0.4)).after > 0.4


def test_a_caret_that_fades_is_not_waited_out():
    def caret(n):
        return {(0, 0): tile(lambda x, y: x == 3).replace(b"\0", bytes([n]))}

    assert wait(drawing(caret)).after < 0.2


def test_a_spinner_excuses_no_thread_that_never_sleeps_however_little_it_gets_to_run():
    spins, starved = drawing(spinner), Effort(0.0001, runnable=True, rested=False)
    assert wait(lambda then, now: spins(then, now) | {"efforts": {OTHER: starved}}).because == reasons.WORKING


def test_a_spinner_excuses_no_work_beside_it():
    spins, works = drawing(spinner), working(0.6, until=1.5, thread=OTHER)
    verdict = wait(lambda then, now: spins(then, now) | works(then, now))
    assert verdict.because is None
    assert verdict.after > 1.5


@pytest.mark.parametrize(("new", "because"), [(False, None), (True, reasons.WORKING)])
def test_a_thread_that_the_input_started_is_not_taken_to_draw_the_spinner(new, because):
    spins = drawing(spinner)

    def app(then, now):
        return spins(then, now) | {"efforts": {OTHER: Effort(0.25 * (now - then), new=new)}}

    assert wait(app).because == because


def test_a_spinner_may_cost_more_in_a_large_window():
    spins, works = drawing(spinner), working(0.5)

    def in_window(megapixels):
        return wait(lambda then, now: spins(then, now) | works(then, now) | {"megapixels": megapixels})

    assert in_window(0.1).because == reasons.WORKING
    assert in_window(2.0).because is None


def test_slow_steps_are_given_time_for_the_next():
    steps = drawing(filling, every=0.14, until=1.5)
    assert wait(lambda then, now: steps(then, now) | {"delegates": True}, drawn=False).after > 1.4


def test_a_thread_that_never_rests_uses_up_one_wait_only_even_beside_a_caret():
    judge, busy, blinks = Judge(), working(1.0, thread=OTHER), drawing(filling, every=0.5)

    def app(then, now):
        return busy(then, now) | blinks(then, now)

    assert wait(app, judge).after >= 2
    second = wait(app, judge, start=3.0, meanwhile={OTHER: Effort(1.0)})
    assert second.because == reasons.WORKING
    assert second.after < 0.2


def test_new_work_beside_such_a_thread_is_still_waited_out():
    judge = Judge()
    wait(working(1.0, thread=OTHER), judge)

    def app(then, now):
        return {"efforts": dict.fromkeys([OTHER, MAIN] if now < 4 else [OTHER], Effort(now - then))}

    assert 1.0 < wait(app, judge, start=3.0, meanwhile={OTHER: Effort(1.0)}).after < 1.2


def test_such_a_thread_is_not_forgotten_in_a_wait_that_has_no_calm():
    judge, busy = Judge(), {OTHER: Effort(1.0)}
    wait(working(1.0, thread=OTHER), judge)
    wait(video, judge, start=3.0, meanwhile=busy)
    assert wait(working(1.0, thread=OTHER), judge, start=6.0, meanwhile=busy).after < 0.2


def test_a_thread_that_has_rested_is_waited_for_again():
    judge = Judge()
    wait(working(1.0), judge)
    assert wait(working(1.0, until=11.0), judge, start=10.0, meanwhile={MAIN: Effort(0.1)}).because is None


def test_a_video_is_waited_for_again_only_after_input():
    judge = Judge()
    wait(video, judge)
    assert wait(video, judge, start=3.0, after_input=False).after < 0.02
    assert wait(video, judge, start=4.0).after >= 2
