"""Calls that wait share their readings of the tree, so that many cost the app no more than one."""

import itertools
import queue
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait

import pytest

from seatproxy.errors import AppHung, Error
from seatproxy.server.core.waits import Deadline
from seatproxy.server.widgets.reading import shared_readings
from seatproxy.server.widgets.reading.shared_readings import SharedReadings
from seatproxy.server.widgets.reading.snapshot import Snapshot

LONG = 20  # seconds, which only a failing test waits


class Calls:
    """Makes calls in threads. The test ends each of their readings, and moves the clock."""

    def __init__(self, threads):
        self._now, self._ticks = 1000.0, itertools.count()
        self._threads, self._shared = threads, SharedReadings()
        self._begun, self._answers, self._checks = queue.Queue(), [], []
        self._has_ended = False

    def monotonic(self):
        return self._now + 1e-6 * next(self._ticks)  # so that no two moments are the same

    def start(self, count=1, *, timeout=100):
        """Return that many calls, once each is reading or waiting."""
        self._checks += (checks := [threading.Event() for _ in range(count)])
        calls = [self._threads.submit(self._call, timeout, event) for event in checks]
        assert all(event.wait(LONG) for event in checks)
        return calls

    def pass_time(self, seconds):
        """Return once each call has decided what to do about it, as it does between two checks."""
        self._now += seconds
        for _ in range(2):
            for event in self._checks:
                event.clear()
            assert all(event.wait(LONG) for event in self._checks)

    def next_reading(self):
        """Return the future that ends it."""
        return self._begun.get(timeout=LONG)

    @property
    def readings(self):
        """For each so far, whether its call was the only one."""
        return [is_alone for is_alone, _ in self._answers]

    def end(self):
        self._has_ended = True

    def _call(self, timeout, has_checked):
        def check():
            has_checked.set()
            assert not self._has_ended

        def read(is_alone):
            self._answers.append((is_alone, answer := Future()))
            self._begun.put(answer)
            while not wait([answer], 0.01).done:
                check()
            return answer.result()

        with Deadline(timeout, renewable=False, now=self.monotonic).applied():
            return self._shared.take(read, check)


@pytest.fixture
def calls(monkeypatch):
    with ThreadPoolExecutor(64) as threads:
        monkeypatch.setattr(shared_readings, "time", calls := Calls(threads))
        yield calls
        calls.end()


def answer(reading, candidates=None):
    snapshot = Snapshot(None, None)
    snapshot.candidates = candidates
    reading.set_result(snapshot)
    return snapshot


def results(calls):
    return {call.result(LONG) for call in calls}


def test_sixty_calls_share_the_next_reading_and_not_one_that_began_before_they_asked(calls):
    first, others = calls.start(), calls.start(60)
    old = answer(calls.next_reading())
    new = answer(calls.next_reading())
    assert (results(first), results(others)) == ({old}, {new})
    assert calls.readings == [True, False]


def test_sixty_calls_that_are_out_of_time_share_one_reading_beside_a_slow_one(calls):
    calls.start()
    calls.next_reading()
    late = calls.start(60, timeout=5)
    calls.pass_time(10)
    assert {answer(calls.next_reading())} == results(late)
    assert len(calls.readings) == 2


def test_one_late_call_finds_a_hung_app_for_all_and_a_call_with_time_left_goes_on(calls):
    calls.start()
    slow = calls.next_reading()
    late, patient = calls.start(60, timeout=5), calls.start()
    calls.pass_time(10)
    calls.next_reading().set_exception(AppHung("It is busy."))
    assert {(type(error := call.exception(LONG)), str(error)) for call in late} == {(AppHung, "It is busy.")}
    answer(slow)
    assert {answer(calls.next_reading())} == results(patient)


@pytest.mark.parametrize(
    "end",
    [lambda reading: reading.set_exception(Error("Cancelled.")), lambda reading: answer(reading, set())],
    ids=["fails", "is of a part"],
)
def test_a_reading_that_serves_no_other_call_is_followed_by_one_that_does(calls, end):
    calls.start()
    others = calls.start(3)
    answer(calls.next_reading())
    end(calls.next_reading())
    whole = answer(calls.next_reading())
    assert [not call.exception(LONG) and call.result() is whole for call in others].count(True) == 2
