"""On a screen, a window that draws no frame gets a title bar, which takes the pointer."""

import numpy as np
import pytest

from seatproxy.geometry import Rect
from seatproxy.wayland.input.keynames import parse_chord
from seatproxy.wayland.input.pointer import BUTTONS
from seatproxy.wayland.protocols.connection import Proxy
from seatproxy.wayland.scene.canvas import Canvas
from seatproxy.wayland.scene.layout import Layout
from tests.support.in_memory import Services, WiredClient
from tests.support.raw_client import noise

WIDTH, HEIGHT = 400, 300
LEFT = BUTTONS["left"]


class Screen:
    """A main window that fills the screen, and a dialog of 200x100 at (100, 100)."""

    def __init__(self):
        self.client = WiredClient(Proxy(Services(), headless=True, screen=(WIDTH, HEIGHT)))
        self.scene, self.agent = self.client.proxy.scene, self.client.proxy.agent
        self.main_role, self.main = self.open("main", WIDTH, HEIGHT)
        self.alone = self.picture()
        self.role, self.dialog = self.open("dialog", 200, 100, self.main_role)

    def open(self, title, width, height, parent=None, framed=True):
        surface, _, toplevel = self.client.window(title, parent)
        if framed:
            self.client.bind("zxdg_decoration_manager_v1").get_toplevel_decoration(toplevel)
        self.client.draw(surface, noise(width, height))
        return toplevel, self.scene.windows[-1]

    def layout(self):
        return Layout(self.scene, self.scene.active)

    def picture(self, layout=None):
        (canvas := Canvas()).update(layout or self.layout())
        return np.frombuffer(canvas.crop(canvas.bounds), np.uint8).reshape(HEIGHT, WIDTH, 3)

    def drag(self, start, end):
        self.agent.move(*start)
        self.agent.button_down(LEFT)
        self.agent.move(*end)
        self.agent.button_up(LEFT)
        self.client.roundtrip()

    def click(self, *point):
        self.drag(point, point)

    def press(self, chord):
        for keysym in parse_chord(chord):
            self.agent.key_down(keysym)
        for keysym in reversed(parse_chord(chord)):
            self.agent.key_up(keysym)
        self.client.roundtrip()

    def told(self, name):
        return [args for target, event, args in self.client.events if (target, event) == (self.role, name)]


@pytest.fixture
def screen():
    return Screen()


def test_a_window_that_fills_the_screen_keeps_its_pixels_and_a_frame_lies_outside_its_window(screen):
    assert (screen.alone == noise(WIDTH, HEIGHT)[..., :3]).all()
    picture = screen.picture()
    assert (picture[100:200, 100:300] == noise(200, 100)[..., :3]).all()
    rows, columns = np.nonzero((picture != screen.alone).any(axis=2))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (99, 72, 300, 200)
    assert screen.layout().outlines == {screen.dialog: Rect(99, 72, 202, 129)}


def test_a_window_with_a_frame_of_its_own_gets_none(screen):
    _, window = screen.open("own", 80, 80, framed=False)
    assert window not in screen.layout().outlines


@pytest.mark.parametrize("title", ["Save", "<b>%s {0}</b>\n\x1b[2J\u202e", "W" * 3000])
def test_a_title_is_drawn_as_one_line_that_leaves_the_buttons_alone(screen, title):
    screen.role.set_title("")
    untitled = screen.picture()
    screen.role.set_title(title)
    rows, columns = np.nonzero((screen.picture() != untitled).any(axis=2))
    assert rows.min() > 72 and rows.max() < 100 and columns.min() > 100 and columns.max() < 237
    assert len(np.unique(screen.picture(screen.layout().without_titles())[72:100, 99:301])) == 3


def test_a_dragged_window_follows_the_pointer_but_stays_on_the_screen(screen):
    screen.drag((150, 80), (110, 130))
    assert screen.layout().places[screen.dialog] == (60, 150, 200, 100)
    screen.drag((100, 130), (0, 0))
    assert screen.layout().places[screen.dialog] == (0, 28, 200, 100)


def test_a_window_is_dragged_by_a_title_bar_of_its_own(screen):
    role, window = screen.open("own", 80, 80, framed=False)
    screen.agent.move(200, 120)
    screen.agent.button_down(LEFT)
    screen.agent.move(190, 120)
    role.move(screen.client.bind("wl_seat"), 1)
    screen.agent.move(100, 100)
    screen.agent.button_up(LEFT)
    screen.agent.move(0, 0)
    assert screen.layout().places[window] == (60, 90, 80, 80)


def test_the_close_button_acts_only_if_it_is_both_pressed_and_let_go_there(screen):
    screen.drag((285, 85), (150, 150))
    screen.drag((20, 20), (285, 85))
    assert not screen.told("close")
    screen.click(285, 85)
    assert screen.told("close")


def test_a_double_click_maximizes_but_two_slow_ones_do_not(screen):
    screen.click(150, 85)
    screen.client.proxy.services.pass_time(0.55)
    screen.click(150, 85)
    assert not screen.dialog.is_maximized
    screen.click(150, 85)
    assert screen.told("configure")[-1][:2] == [WIDTH, HEIGHT - 28]


def test_alt_tab_reaches_every_window_in_turn(screen):
    screen.open("other", 80, 80)
    visited = []
    for _ in range(6):
        screen.press("alt+Tab")
        visited.append(screen.scene.active.title)
    assert visited == ["main", "dialog", "other"] * 2


def test_alt_f4_closes_the_active_window_and_other_chords_do_not(screen):
    for chord in "F4", "ctrl+alt+F4", "alt+shift+F4":
        screen.press(chord)
    assert not screen.told("close")
    screen.press("alt+F4")
    assert screen.told("close")
