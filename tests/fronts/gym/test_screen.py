"""Every window is on the one screen, and a click lands on what is shown."""

import pytest

from seatproxy import expect
from seatproxy.gym import AppEnv, Task
from tests.support.pixels import find, shows


def see(env, action):
    observation, _, terminated, _, info = env.step(action)
    assert (terminated, info["error"]) == (False, None)
    assert observation in env.observation_space
    return observation["screenshot"]


def click(picture, colour):
    return "pyautogui.click({}, {})".format(*find(picture, colour).centre)


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6", "tk"])
def test_dialogs_and_further_windows_are_shown_in_place_and_take_their_clicks(probe_env, toolkit):
    env, probe = probe_env(toolkit)
    first = env.reset()[0]["screenshot"]
    pad = find(first, "pad")

    picture = see(env, click(first, "opener"))
    assert find(picture, "pad")[:2] == pad[:2]
    see(env, click(picture, "dialog_ok"))
    probe.wait_for("dialog_ok")

    picture = see(env, "pyautogui.press('f7')")
    assert find(picture, "pad") == pad
    assert find(picture, "second").centre == pytest.approx((450, 320), abs=25)
    see(env, click(picture, "second"))
    probe.wait_for("second_press")

    picture = see(env, f"pyautogui.click({pad.x + 30}, {pad.y + 40})\npyautogui.press('f2')")
    probe.wait_for("press", x=30, y=40)
    assert shows(picture, "lamp_on") and not shows(picture, "second")
    assert shows(see(env, "pyautogui.hotkey('alt', 'tab')"), "second")
    held = (
        "pyautogui.keyDown('alt'); pyautogui.keyDown('{0}'); pyautogui.keyUp('{0}'); pyautogui.keyUp('alt')"
    )
    assert not shows(see(env, held.format("tab")), "second")
    assert shows(see(env, '[{"type": "key", "key": "alt+Tab"}]'), "second")
    assert not shows(see(env, held.format("f4")), "second")
    probe.wait_for("closed", title="second")


@pytest.mark.parametrize("toolkit", ["qt6", "tk"])
def test_a_menu_stays_on_a_small_screen_and_is_there_for_the_next_call(probe_env, toolkit):
    env, probe = probe_env(toolkit, size=(700, 530))
    opening = click(env.reset()[0]["screenshot"], "combo")
    picture = see(env, opening)
    assert picture.shape == (530, 700, 3)
    see(env, "pyautogui.press('esc')")
    see(env, f"{opening}\npyautogui.click(60, 400)")
    assert probe.wait_for("selected")["index"] > 0


def test_a_drag_may_be_spread_over_calls_and_steps(probe_env):
    env, probe = probe_env("gtk3")
    picture = env.reset()[0]["screenshot"]
    source, zone = find(picture, "drag_source").centre, find(picture, "drop_zone").centre
    see(env, f"pyautogui.mouseDown({source})")
    see(env, f"pyautogui.moveTo({zone}, duration=1); pyautogui.mouseUp()")
    probe.wait_for("dropped", text="payload")


def test_twin_windows_do_not_hide_each_other_and_one_that_is_too_large_is_shrunk():
    program = """
import tkinter
root = tkinter.Tk()
root.update()
for width, height, colour in (2000, 150, "blue"), (100, 100, "red"), (100, 100, "red"):
    tkinter.Toplevel(width=width, height=height, background=colour).update()
root.mainloop()
"""
    with AppEnv(Task("", ["/usr/bin/python3", "-c", program], reward=print), (401, 301)) as env:
        env.reset()
        sizes = [(401, 301), (401, 150), (100, 100), (100, 100)]
        expect.poll(lambda: [window.size for window in env.app.windows]).to_equal(sizes)
        red = (see(env, "pyautogui.screenshot()") == (255, 0, 0)).all(axis=2)
    assert red.sum() == 2 * 100**2 - 69 * 96  # the upper one hides that much, with its frame
