"""A browser tells late that a widget has moved. The pixels say when that must be waited for."""

import pytest
from PIL import ImageDraw

from seatproxy.actions import Click
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.sight import Picture
from tests.unit.trees import player
from tests.unit.trees.player import Player


def draw(monkeypatch, app, *boxes):
    """From now on the frame has an outline round each box."""
    image = app.recording.view.picture().image().copy()
    for box in boxes:
        ImageDraw.Draw(image).rectangle(box.corners, outline="black", width=2)
    monkeypatch.setattr(player._Seat, "picture", lambda *_: Picture(image.tobytes(), *image.size, 1))
    monkeypatch.setattr(player._Seat, "drawn_at", app.now)


@pytest.mark.parametrize(
    ("changed", "seconds"),
    [
        (lambda own, pressed: own.grown(-6), 0.65),
        (lambda own, pressed: own.moved(own.width + 30, 0), 0.15),
        (lambda own, pressed: pressed.grown(2), 0),
        (lambda own, pressed: own.moved(0, -200), 0),
    ],
    ids=["in it", "in its row", "round the button before", "far above"],
)
def test_a_change_is_waited_out_where_it_may_be_a_move(monkeypatch, changed, seconds):
    app = Player("chromium-form")
    pressed, button = app.node("button", "Unlock"), app.node("button", "Open")
    app.locator("button", "Unlock").click()
    draw(monkeypatch, app, changed(button.bounds, pressed.bounds))
    began = app.now
    app.locator("button", "Open").click()
    assert app.now - began == pytest.approx(seconds, abs=0.02)


def test_a_button_that_has_given_its_place_to_one_like_it_is_followed(monkeypatch):
    app = Player("chromium-form")
    button, other = app.node("button", "Open"), app.node("button", "Many")
    app.locator("button", "Save").click()
    draw(monkeypatch, app, button.bounds.moved(button.bounds.width + 30, 0))
    page = next(each for each in button.lineage() if each.role == "document")

    def tell_of_the_move():
        for node, to in ((button, other), (other, button)):
            app.answer(node, methods.extents(methods.SCREEN), tuple(to.told_extents))
        for asked in (page, button):
            app.answer(asked, methods.child_at_point(*other.extents.center, methods.SCREEN), button.address)

    app.meanwhile = tell_of_the_move
    app.locator("button", "Open").click(timeout=5)
    assert app.input[-1] == Click(*other.bounds.center)
