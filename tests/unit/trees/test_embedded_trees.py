"""Trees that are embedded in a window of another toolkit."""

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.reading.walk import Depth
from tests.unit.trees.player import Player


@pytest.mark.parametrize(("name", "toolkit"), [("webkit-form", "WebKit"), ("flutter-form", "Flutter")])
def test_an_embedded_tree_has_its_own_toolkit_and_its_widgets_lie_on_their_ink(name, toolkit):
    app = Player(name)
    toolkits = [type(app.node("button", each).toolkit).__name__ for each in ("Close", "Save")]
    assert toolkits == ["Gtk3", toolkit]
    with app.reader() as reader:
        regions = reader.read(Depth.IN_VIEW).undescribed
    assert sum(region.has_words for region in regions) == (toolkit == "Flutter")  # Flet leaves out one field


def test_nothing_is_absent_from_a_page_that_does_not_answer():
    app = Player("webkit-form")
    app.answer(app.node("document"), methods.STATE, None)
    with pytest.raises(seatproxy.ExpectationFailed, match="could not be told"):
        expect(app.locator("button", "Far")).to_be_hidden()
