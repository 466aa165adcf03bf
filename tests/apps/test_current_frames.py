"""What an app brings up to date by a timer is current in the first frame and the first tree after input."""

import re

import pytest

from . import office


@pytest.fixture(scope="module")
def impress(tmp_path_factory):
    with office.launch(office.write_slides(tmp_path_factory.mktemp("slides") / "talk.fodp")) as app:
        app.wait_idle()
        yield app


def slide_in_status_bar(tree):
    return int(re.search(r"Slide (\d) of 3", tree)[1])


def test_a_tree_has_the_slide_that_was_just_chosen(impress):
    impress.press_key("End")
    assert slide_in_status_bar(impress.tree()) == 3
    impress.press_key("Home")
    assert slide_in_status_bar(impress.tree()) == 1


def test_a_settled_frame_shows_the_slide_that_was_just_chosen(impress):
    def status_bar_after(key):
        impress.press_key(key)
        impress.wait_idle()
        return impress.capture(settle=False).array[-20:, :120].tobytes()

    first, last = status_bar_after("Home"), status_bar_after("End")
    assert first != last
    assert status_bar_after("Home") == first
