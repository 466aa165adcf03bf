"""Popups are placed as xdg_positioner says, on a screen of 800x600."""

import random

import pytest

from seatproxy.geometry import Rect
from seatproxy.wayland.scene.placement import DIRECTIONS, Rules

SCREEN = Rect(0, 0, 800, 600)
SLIDE_X, SLIDE_Y, FLIP_X, FLIP_Y, RESIZE_X, RESIZE_Y = 1, 2, 4, 8, 16, 32


@pytest.mark.parametrize(
    ("y", "height", "adjustments", "expected"),
    [
        pytest.param(100, 200, FLIP_Y | SLIDE_Y | RESIZE_Y, (120, 200), id="fits"),
        pytest.param(500, 200, FLIP_X | SLIDE_X | RESIZE_X, (520, 200), id="may not be moved"),
        pytest.param(500, 200, FLIP_Y | SLIDE_Y, (300, 200), id="flips before it slides"),
        pytest.param(500, 200, SLIDE_Y | RESIZE_Y, (400, 200), id="slides before it shrinks"),
        pytest.param(500, 200, RESIZE_Y, (520, 80), id="shrinks"),
        pytest.param(400, 500, FLIP_Y, (420, 500), id="does not flip in vain"),
        pytest.param(500, 9000, SLIDE_Y | RESIZE_Y, (0, 600), id="fills the screen"),
        pytest.param(580, 9000, FLIP_Y | RESIZE_Y, (0, 580), id="takes the side with room"),
    ],
)
def test_a_list_under_a_button(y, height, adjustments, expected):
    rules = Rules((100, height), Rect(50, y, 100, 20), (-1, 1), (1, 1), adjustments=adjustments)
    assert rules.place(SCREEN) == (50, expected[0], 100, expected[1])


def test_a_popup_without_anchor_or_gravity_is_centred_and_then_offset():
    assert Rules((40, 20), Rect(100, 100, 60, 60), offset=(3, -4)).place(SCREEN) == (113, 116, 40, 20)


def test_a_popup_that_may_slide_and_shrink_is_on_the_screen_and_as_large_as_fits():
    chance = random.Random(1)
    for _ in range(2000):
        size = chance.randint(1, 1200), chance.randint(1, 1200)
        anchor_rect = Rect(*(chance.randint(least, 900) for least in (-900, -900, 0, 0)))
        adjustments = SLIDE_X | SLIDE_Y | RESIZE_X | RESIZE_Y | chance.choice((0, FLIP_X | FLIP_Y))
        place = Rules(size, anchor_rect, *chance.choices(DIRECTIONS, k=2), (0, 0), adjustments).place(SCREEN)
        assert place.intersection(SCREEN) == place
        assert place[2:] == (min(size[0], 800), min(size[1], 600))
