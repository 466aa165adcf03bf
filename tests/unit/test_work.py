"""For how long an app that is being stopped is taken to be at work."""

import math

import pytest

from seatproxy.server.capture.evidence import Effort
from seatproxy.server.capture.work import Evidence, Work

STEP, LIMIT = 0.015, 15
SPINNING, DRAWING = [Effort(STEP, runnable=True, rested=False)], [Effort(STEP / 4)]


def waited(input_at, efforts=(), *, takes_memory=False, writes=False, draws=False):
    work = Work(input_at)
    for look in range(int(LIMIT / STEP)):
        at = look * STEP
        evidence = Evidence(
            at, efforts, 100 * look * takes_memory, 0 if writes else math.inf, at if draws else -9
        )
        if not work.goes_on(evidence):
            return at
    return LIMIT


@pytest.mark.parametrize(
    ("seconds", "found"),
    [
        (0, waited(None, SPINNING, takes_memory=True)),
        (STEP, waited(-5)),
        (STEP, waited(-5, SPINNING)),
        (STEP, waited(-5, SPINNING, takes_memory=True, draws=True)),
        (0.06, waited(0)),
        (0.06, waited(0, DRAWING, takes_memory=True, draws=True)),
        (2.055, waited(0, SPINNING)),
        (LIMIT, waited(-5, SPINNING, takes_memory=True)),
        (LIMIT, waited(None, writes=True)),
    ],
)
def test_progress_is_always_waited_for_and_being_busy_only_soon_after_input(seconds, found):
    assert found == pytest.approx(seconds)
