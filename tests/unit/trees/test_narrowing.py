"""A reading of only what one search needs gives what a reading of everything does."""

import contextlib

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.actions import Click
from seatproxy.protocol.locators import Query, Words
from seatproxy.server.widgets import aiming, outline
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.node import flattened
from seatproxy.server.widgets.reading import narrowing
from seatproxy.server.widgets.reading.walk import Depth
from seatproxy.server.widgets.search import Search
from tests.unit.trees.player import Player


def facts(reader, matches):
    """All that a call can learn of the matches, and where each would be pressed."""
    lines = [(node.key, outline.line(node, ""), node.whole) for node in flattened(matches.nodes)]
    for node in (node for node in matches.nodes if not node.bounds.empty):
        with contextlib.suppress(aiming.Covered):
            lines.append(aiming.aim(reader.bus, matches.snapshot, node, aiming.spot_of(node)))
        lines.append(aiming.unusable(matches.snapshot, node))
    return lines


@pytest.mark.parametrize("name", ["chromium-controls", "chromium-hazards", "qt5-x11-controls", "qt6-hazards"])
def test_each_role_and_name_matches_and_aims_as_in_the_whole_tree(name):
    with Player(name).reader() as reader:
        whole = reader.read(Depth.IN_VIEW)
        last_names = {node.role: node.name for node in whole.nodes if node.role in narrowing.ROLES}
        narrowed = 0
        for role, called in last_names.items():
            for query in {Query(role), Query(role, Words(called) if called else None)}:
                (search := Search(reader, (query,))).narrow(is_pressed=True)
                found = search.look()
                assert facts(reader, found) == facts(reader, search.match(whole)), query
                narrowed += len(found.snapshot.nodes) < len(whole.nodes)
    assert narrowed >= len(last_names) - 1


@pytest.mark.parametrize("name", ["chromium-form", "qt6-form"])
def test_a_widget_that_was_passed_over_is_seen_once_it_matches_too(name):
    app = Player(name)
    expect(app.locator("button", "Save")).to_be_enabled()
    app.answer(app.node("button", "Far"), methods.NAME, " Save\n")
    with pytest.raises(seatproxy.AmbiguousMatch):
        app.locator("button", "Save").click()
    assert not app.input


def test_a_widget_that_was_passed_over_is_seen_once_it_covers_the_match():
    app = Player("qt6-form")
    save, cover = app.node("button", "Save"), app.node("button", "Open")
    app.locator("button", "Save").click()
    app.answer(cover, methods.extents(methods.SCREEN), tuple(save.told_extents))
    with pytest.raises(seatproxy.Timeout, match="covered by a button"):
        app.locator("button", "Save").click()
    assert app.input == [Click(*save.bounds.center)]


def test_an_error_names_the_nearest_of_all_the_widgets():
    with pytest.raises(seatproxy.NoMatch, match=r'The nearest are:\n  button "Save"'):
        Player("qt6-form").locator("button", "Safe").click()


def test_a_widget_that_does_not_answer_is_not_passed_over():
    app = Player("qt6-form")
    app.answer(app.node("button", "Open"), methods.NAME, None)
    with pytest.raises(seatproxy.Error, match="with an error"):
        app.locator("button", "Twin").last.click()
