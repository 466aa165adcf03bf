"""The way through a long list that describes only the rows in view."""

from types import SimpleNamespace

import pytest

from seatproxy.geometry import Rect
from seatproxy.server.widgets.atspi.node import Gap
from seatproxy.server.widgets.sweeping import Sweep

ROWS, IN_VIEW, ROWS_A_NOTCH = 600, 18, 3


def pages_from(top):
    """Yield the numbers of the rows in view, before each step of a sweep."""

    def perform(scroll):
        nonlocal top
        top = max(0, min(top + ROWS_A_NOTCH * scroll.dy, ROWS - IN_VIEW))

    sweep, goes_on = Sweep(SimpleNamespace(perform=perform)), True
    holder = SimpleNamespace(gap=Gap("cut", is_made_in_view=True))
    common = {"parent": holder, "clip": None, "toolkit": SimpleNamespace(wheel_gains_speed=False)}
    while goes_on:
        yield range(top, top + IN_VIEW)
        boxes = [Rect(0, 20 * n, 100, 20) for n in range(IN_VIEW)]
        goes_on = sweep.step(
            [
                SimpleNamespace(name=str(top + n), bounds=box, whole=box, **common)
                for n, box in enumerate(boxes)
            ]
        )


def test_a_row_just_above_is_seen_before_the_long_way_down():
    assert next(steps for steps, page in enumerate(pages_from(100)) if 75 in page) <= 4


@pytest.mark.parametrize("top", [0, 2, 20, 45, 100, 300, 570, 582])
def test_every_row_is_seen_wherever_the_sweep_starts(top):
    assert {row for page in pages_from(top) for row in page} == set(range(ROWS))
