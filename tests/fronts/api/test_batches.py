"""A batch is checked whole, runs in order, counts what was delivered, and never leaves anything held."""

import math
import signal
import threading

import pytest

import seatproxy
from seatproxy.actions import Button, Click, Drag, Key, Move, Scroll, Text, Wait
from tests.support.driven import drive

PRESSES = [
    Key("shift", "down"),
    Button("left", "down", 40, 60),
    Key("ctrl", "down"),
    Button("middle", "down"),
]
UPS = [Key("shift", "up"), Button("left", "up"), Key("ctrl", "up"), Button("middle", "up")]
REVERSED = ["middle", "Control", "left", "Shift"]


@pytest.fixture(scope="module")
def _running(tmp_path_factory):
    with drive("gtk3", tmp_path_factory.mktemp("probe")) as driven:
        yield driven


@pytest.fixture
def driven(_running):
    _running.app.capture()
    _running.probe.clear()
    return _running


def releases(probe):
    probe.wait_for("key_up", key="Shift")
    events = [event for event in probe.events() if event["event"] in ("release", "key_up")]
    return [event.get("button") or event["key"] for event in events]


def test_objects_and_plain_data_run_in_order(driven):
    batch = [Click(40, 60), {"type": "key", "key": "F9"}, Wait(0.01), Scroll(40, 60, dy=1)]
    assert driven.app.batch(iter(batch)) == 4
    kinds = [event["event"] for event in driven.probe.events() if event["event"] != "motion"]
    assert kinds == ["press", "release", "key_down", "key_up", "scroll"]
    assert driven.app.batch([]) == 0


@pytest.mark.parametrize(
    ("rest", "error", "reason"),
    [
        ([{"type": "jump"}], seatproxy.UsageError, r"'jump' - at `actions\[1\]"),
        ([{"type": "move", "x": 1}], seatproxy.UsageError, "missing required field `y`"),
        ([{"type": "move", "x": 1, "y": 1, "z": 1}], seatproxy.UsageError, "unknown field `z`"),
        ([Click("1", 1)], seatproxy.UsageError, r"got `str` - at `actions\[1\].x"),
        ([Wait(-1)], seatproxy.UsageError, r"actions\[1\].seconds"),
        ([Key("ctrl+nothing")], seatproxy.UnknownKey, r"actions\[1\]: There is no key named 'nothing'"),
        ([Click(1, 1, modifiers="a")], seatproxy.UnknownKey, "not a set of modifiers"),
        ([Text("a\x1b")], seatproxy.UsageError, r"U\+001B at index 1"),
        ([Move(-1, 1)], seatproxy.OutsideFrame, r"actions\[1\]: \(-1, 1\) is outside"),
        ([Drag(1, 1, 1, 9000)], seatproxy.OutsideFrame, r"\(1, 9000\) is outside"),
        ([Move(math.nan, 1)], seatproxy.UsageError, "must be finite"),
        ([Button("left", "down", x=1)], seatproxy.UsageError, "both x and y, or neither"),
        (PRESSES[:2], seatproxy.UsageError, "leaves the key 'shift' and the left button down"),
        ([Key("F9", "up")], seatproxy.UsageError, "The key 'F9' is already up"),
        ([Button("left", "up")], seatproxy.UsageError, "The left button is already up"),
        ([Key("ctrl", "down"), Key("Control", "down")], seatproxy.UsageError, "already down"),
        (
            [PRESSES[1], Click(1, 1), UPS[1]],
            seatproxy.UsageError,
            r"actions\[2\]: The left button is already",
        ),
    ],
)
def test_one_bad_action_keeps_the_whole_batch_from_the_app(driven, rest, error, reason):
    with pytest.raises(error, match=reason) as refusal:
        driven.app.batch([Click(40, 60), *rest])
    assert refusal.value.delivered == 0
    driven.app.press_key("F9")
    assert [event["event"] for event in driven.probe.events()] == ["key_down", "key_up"]


def test_keyboard_interrupt_releases_in_reverse_order_and_carries_the_count(driven):
    def interrupt():
        driven.probe.wait_for("press", button="middle")
        driven.app.wait_idle()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as interruption:
        threading.Thread(target=interrupt).start()
        driven.app.batch([*PRESSES, Wait(100), *UPS])
    assert interruption.value.delivered == 4
    assert releases(driven.probe) == REVERSED


def test_a_deadline_stops_the_batch_and_releases_in_reverse_order(driven):
    with pytest.raises(seatproxy.Timeout, match="deadline of 2 s") as failure:
        driven.app.batch([*PRESSES, Wait(100), Key("F9"), *UPS], timeout=2)
    assert failure.value.delivered == 4
    assert releases(driven.probe) == REVERSED


def test_a_failure_stops_the_batch_and_releases_in_reverse_order(tmp_path):
    with drive("gtk3", tmp_path) as driven:
        # F7 opens a smaller window, and the corner is in the frame only until then.
        until_it_opens = [Key("F7"), *[Move(600, 400), Wait(0.05)] * 1000]
        with pytest.raises(seatproxy.OutsideFrame) as failure:
            driven.app.batch([*PRESSES[1::2], *until_it_opens, Key("F9"), *UPS[1::2]])
        assert failure.value.delivered % 2 == 1  # the next was a Move
        driven.probe.wait_for("release", button="middle")
        driven.probe.wait_for("release", button="left")
        assert [event["key"] for event in driven.probe.events("key_down")] == ["F7"]


def test_an_app_that_exits_in_mid_batch_ends_it_with_the_count():
    with seatproxy.launch(["foot", "cat"]) as app, pytest.raises(seatproxy.AppExited) as failure:
        app.batch([Key("Enter"), Key("ctrl+d"), Wait(100), Key("a")])
    assert failure.value.delivered == 2
