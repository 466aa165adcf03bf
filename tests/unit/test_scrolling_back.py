"""A view that lacks the words is put back exactly, after whichever notch the time runs out."""

import contextlib
from types import SimpleNamespace

import pytest

from seatproxy.geometry import Rect
from seatproxy.server.widgets import seeking


class Listbox(seeking._Wheel):
    """Shows ten rows, and moves by five for a notch, or by fewer at an end."""

    def __init__(self, top, last_top):
        seat = SimpleNamespace(cleaning_up=contextlib.nullcontext, perform=self.perform)
        reader = SimpleNamespace(seat=seat, ticks=lambda _: [True])
        search = SimpleNamespace(reader=reader, look=lambda: SimpleNamespace(targets=[]))
        super().__init__(search, SimpleNamespace(value="absent"), [], Rect(0, 0, 100, 200))
        self.top, self.last_top, self.turns = top, last_top, 0

    def perform(self, scroll):
        self.top = min(max(0, self.top + 5 * scroll.dy), self.last_top)
        self.turns += 1

    def _rows(self):
        return frozenset((f"Row {self.top + n}", 20 * n) for n in range(10))

    _word_heights = _rows

    def _safe_point(self):
        return 50, 50

    def _page(self):
        return None


@pytest.fixture
def seek(monkeypatch):
    def seek(view, turns):
        monkeypatch.setattr(seeking, "time", SimpleNamespace(monotonic=lambda: view.turns))
        assert not view.seek(end=turns)

    monkeypatch.setattr(seeking, "log", lambda _: None)
    monkeypatch.setattr(seeking, "_rows", lambda _: frozenset())
    return seek


@pytest.mark.parametrize("top", [0, 5, 10, 30, 3, 13, 28, 33])
def test_a_list_is_put_back_whenever_the_time_runs_out(seek, top):
    for turns in range(20):
        seek(view := Listbox(top, 33), turns)
        assert view.top == top, turns


def test_a_far_end_is_not_gone_to(seek):
    seek(view := Listbox(5000, 5003), 3)
    assert view.top == 4998 and view.turns < 60
