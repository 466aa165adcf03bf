"""A click stays a click in an app that is slow to take it, even while that app draws as a game does."""

from pathlib import Path

import pytest

import seatproxy


def launch(toolkit, transport):
    command = ["/usr/bin/python3", "-B", Path(__file__).with_name("slow_presses.py"), toolkit]
    return seatproxy.launch(command, transport=transport, home="temporary")


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_menu_that_is_slow_to_open_stays_open(transport):
    with launch("gtk3", transport) as app:
        app.click(80, 15)
        app.click(80, 48)
        assert app.wait_for_window("chose").title == "chose two"


@pytest.mark.parametrize(
    ("toolkit", "transport"),
    [("gtk3", "wayland"), ("qt6", "wayland"), ("qt6", "xwayland"), ("tk", "xwayland")],
)
def test_a_double_click_is_not_split(toolkit, transport):
    with launch(toolkit, transport) as app:
        app.click(150, 200, count=2)
        assert app.wait_for_window("double").title == "double 1"
