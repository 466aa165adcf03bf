"""A seat with a screen lives, and gives a picture, while no app is on it."""

import subprocess

import pytest

import seatproxy
from seatproxy import AppExited

SCREEN = (320, 240)


def window_in(colour):
    program = f"import tkinter; tkinter.Tk().configure(background={colour!r}); tkinter.mainloop()"
    return ["/usr/bin/python3", "-c", program]


def is_empty(app):
    frame = app.capture()
    return (frame.width, frame.height) == SCREEN and not frame.array.any() and not app.windows


def middle(app):
    return tuple(app.capture().array[120, 160])


def test_apps_come_and_go_on_a_seat_that_starts_empty():
    with seatproxy.Seat(screen=SCREEN, home="temporary") as seat:
        app = seat.wait_for_app(needs_window=False)
        for colour, shown in ("red", (255, 0, 0)), ("blue", (0, 0, 255)):
            app.click(10, 10)
            assert is_empty(app)
            with subprocess.Popen(window_in(colour), env=seat.env):
                window = app.wait_for_window("tk")
                assert middle(app) == shown
                window.close()
        assert is_empty(app)


def test_a_launched_app_may_end_and_only_calls_that_need_one_say_so():
    with seatproxy.launch(window_in("red"), screen=SCREEN, home="temporary") as app:
        app.windows[0].close()
        for call in (
            lambda: app.wait_for_window("other"),
            lambda: app.type_text("a"),
            app.locator("button").click,
        ):
            with pytest.raises(AppExited, match="exited with status 0"):
                call()
        assert is_empty(app)
        app.spawn(window_in("blue"))
        assert middle(app) == (0, 0, 255)
        assert app.quit() == 0
