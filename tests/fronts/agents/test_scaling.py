"""Fitting a frame to a model's limits, and mapping its coordinates back."""

import math
import random
from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seatproxy import Frame, OutsideFrame, Rect
from seatproxy.actions import Move
from seatproxy.commands.screen import Picture, Scaling, Screen, largest_fit

sizes = st.tuples(st.integers(1, 16384), st.integers(1, 16384)) | st.tuples(*[st.integers(1, 2000)] * 2)
views = sizes.map(Scaling.of)


def fits(size):
    return max(size) <= 1568 and math.ceil(size[0] / 28) * math.ceil(size[1] / 28) <= 1568


def points(size):
    return st.tuples(st.integers(0, size[0] - 1), st.integers(0, size[1] - 1))


@given(sizes)
def test_screenshots_and_zooms_are_within_the_limits_and_keep_their_shape(size):
    for image in Scaling.of(size).image, largest_fit(size):
        assert fits(image) and min(image) >= 1
        assert all(abs(new - old * max(image) / max(size)) < 1 for new, old in zip(image, size, strict=True))


@given(sizes)
@example((1568, 784))
@example((1568, 785))
def test_a_frame_is_shrunk_only_if_it_must_be_and_no_further(size):
    image = Scaling.of(size).image
    assert (image == size) == fits(size)
    assert image[0] <= size[0] and image[1] <= size[1]
    assert image == size or not fits([math.ceil(side * (max(image) + 1) / max(size)) for side in size])


@given(views, st.data())
def test_a_point_lands_in_the_part_of_the_frame_that_its_pixel_shows(view, data):
    point = data.draw(points(view.image))
    landed = view.point_in_frame(*point)
    assert Rect(0, 0, *view.frame).contains(*landed)
    for at, given_at, frame, image in zip(landed, point, view.frame, view.image, strict=True):
        assert abs(at + 0.5 - (given_at + 0.5) * frame / image) <= 0.5 + 1e-9


@given(views, st.data())
def test_the_pointer_is_reported_where_the_model_put_it(view, data):
    point = data.draw(points(view.image))
    assert view.point_in_image(*view.point_in_frame(*point)) == point


@given(views, st.floats() | st.integers(-2, 1570), st.floats() | st.integers(-2, 1570))
@example(Scaling.of((640, 480)), 640, 0)
@example(Scaling.of((640, 480)), -0.5, 0)
@example(Scaling.of((640, 480)), 10**400, 0)
def test_a_point_outside_the_screenshot_is_refused_and_never_clamped(view, x, y):
    width, height = view.image
    if 0 <= x < width and 0 <= y < height:
        assert Rect(0, 0, *view.frame).contains(*view.point_in_frame(x, y))
    else:
        with pytest.raises(OutsideFrame, match=f"{width}x{height} screenshot"):
            view.point_in_frame(x, y)


@given(views, st.data())
def test_a_zoomed_region_holds_every_point_that_can_be_clicked_in_it(view, data):
    corners = data.draw(points(view.image)), data.draw(points(view.image))
    region = view.region_in_frame(Rect(*corners[0], 1, 1).union(Rect(*corners[1], 1, 1)))
    assert region.intersection(Rect(0, 0, *view.frame)) == region
    assert all(region.contains(*view.point_in_frame(*corner)) for corner in corners)


@given(views, st.data())
def test_a_widgets_bounds_stay_in_the_screenshot_and_hold_the_widget(view, data):
    corners = data.draw(points(view.frame)), data.draw(points(view.frame))
    bounds = view.region_in_image(Rect(*corners[0], 1, 1).union(Rect(*corners[1], 1, 1)))
    assert bounds.intersection(Rect(0, 0, *view.image)) == bounds
    assert all(bounds.contains(*view.point_in_image(*corner)) for corner in corners)


@pytest.mark.parametrize("region", [(0, 0, 0, 0), (5, 5, -2, 2), (-1, 0, 5, 5), (600, 0, 41, 5)])
def test_an_empty_or_overhanging_region_is_refused(region):
    with pytest.raises(OutsideFrame, match="640x480 screenshot"):
        Scaling.of((640, 480)).region_in_frame(Rect(*region))


def test_points_are_mapped_through_the_last_screenshot_and_not_the_frame_as_it_is_now():
    app = mock.Mock()
    screen = Screen(app)

    def resize(width):
        frame = Frame(bytes(3 * width * 100), Rect(0, 0, width, 100), 1, True)
        app.capture.return_value, app._client.capture.return_value = frame, (frame, None)

    resize(3 * 1568)
    screen.screenshot()
    resize(1000)
    screen.zoom(Rect(0, 0, 10, 1))
    screen.act(Move(100, 0))
    screen.screenshot()
    assert screen.pointer == (301, 1)
    screen.act(Move(100, 0))
    assert [call.args[0].actions for call in app._client.call.mock_calls] == [[Move(301, 1)], [Move(100, 0)]]


def test_the_largest_picture_of_noise_is_under_five_mebibytes():
    size = 1568, 784
    frame = Frame(random.Random(0).randbytes(3 * math.prod(size)), Rect(0, 0, *size), 1, True)
    assert len(Picture.of(frame, size).base64) < 5 << 20
