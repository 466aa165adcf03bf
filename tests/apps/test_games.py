"""Games ask once a frame what is held, and lock the pointer."""

import contextlib
from pathlib import Path

import pytest

import seatproxy
from tests.support.leftovers import eventually


@contextlib.contextmanager
def game(tmp_path, driver, *mode):
    log = tmp_path / "log"
    command = ["/usr/bin/python3", "-B", Path(__file__).with_name("game.py"), log, *mode]
    env = {"HOME": tmp_path, "SDL_VIDEODRIVER": driver, "SDL_VIDEO_WAYLAND_ALLOW_LIBDECOR": "0"}
    with seatproxy.launch(command, env=env, transport="xwayland" if driver == "x11" else "wayland") as app:
        yield app, lambda: log.read_text().split()


@pytest.mark.parametrize(("driver", "mode"), [("x11", "still"), ("wayland", "drawing")])
def test_a_game_that_polls_sees_every_click_and_key(tmp_path, driver, mode):
    with game(tmp_path, driver, mode) as (app, seen):
        for x in (20, 40, 60):
            app.click(x, 50)
        app.click(100, 50, count=2)
        app.press_key("w")
        app.press_key("w")
        app.type_text("assd")
        expected = ["click"] * 5 + list("wwassd")
        eventually(lambda: seen() == expected, 2)
        assert seen() == expected


@pytest.mark.parametrize("driver", ["x11", "wayland"])
def test_a_locked_pointer_moves_by_the_distance_between_the_agents_points(tmp_path, driver):
    with game(tmp_path, driver, "locked") as (app, seen):
        app.move(50, 100)
        app.press_key("w")
        for step in range(1, 6):
            app.move(50 + 20 * step, 100 - 3 * step)
        app.press_key("s")
        assert eventually(lambda: "s" in seen())
        moves = [move.split(",") for move in seen()[seen().index("w") + 1 : seen().index("s")]]
        assert [sum(int(move[axis]) for move in moves) for axis in (0, 1)] == [100, -15], seen()


GLFW_GAME = """
import glfw, sys, time
glfw.init()
glfw.make_context_current(window := glfw.create_window(400, 300, "game", None, None))
log, before = open(sys.argv[1], "w", buffering=1), False
while True:
    glfw.poll_events()
    if (held := glfw.get_mouse_button(window, 0)) and not before:
        print("click", file=log)
    before = held
    glfw.swap_buffers(window)
    time.sleep(1 / 30)
"""


def test_a_game_of_any_toolkit_is_known_by_its_drawing(tmp_path):
    log = tmp_path / "log"
    with seatproxy.launch(["/usr/bin/python3", "-c", GLFW_GAME, log], transport="xwayland") as app:
        for step in range(1, 6):
            app.click(20 * step, 50)
        assert log.read_text().split() == ["click"] * 5
