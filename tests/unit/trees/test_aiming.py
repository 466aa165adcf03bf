"""The point that is pressed reaches the widget, or nothing is pressed."""

import pytest

import seatproxy
from seatproxy.actions import Button, Click, Key, Move, Scroll
from seatproxy.server.widgets.atspi.methods import State
from tests.unit.trees.player import Player


@pytest.mark.parametrize(
    ("name", "role", "called", "point"),
    [
        ("gtk3-form", "button", "Save", (200, 187)),
        ("gtk4-form", "button", "Save", (200, 191)),
        ("qt6-form", "button", "Save", (200, 112)),
        ("chromium-form", "button", "Save", (110, 138)),
        ("firefox-form", "button", "Save", (110, 223)),
        ("qt6-form", "checkbox", "Subscribe", (20, 93)),  # its box, and not the blank after its label
        ("qt6-hazards", "spinbutton", "Count", (22, 78)),  # away from its arrows
        ("gtk3-popup", None, "Alpha", (51, 549)),
        ("gtk4-popup", None, "Alpha", (200, 573)),
        ("qt6-popup", None, "Alpha", (71, 367)),
        ("swing-menu", None, "Alpha", (221, 213)),
        ("quick-list", "listitem", "Row 6", (130, 187)),  # the part that is not clipped
        ("chromium-hazards", "treeitem", "Fruit", (412, 17)),  # its own line, above its children
    ],
)
def test_a_click_goes_through_the_seat_to_the_widgets_own_part(name, role, called, point):
    app = Player(name)
    assert app.locator(role, called).click().delivery == "seat"
    assert (app.input, app.commands, app.holds_input) == ([Click(*point)], [], False)


@pytest.mark.parametrize(
    ("name", "called", "reason"),
    [
        ("gtk3-form", "Locked", "disabled"),
        ("gtk3-rows", "Save", "behind a modal dialog"),
        ("gtk4-rows", "Save", "behind a modal dialog"),
        ("qt6-rows", "Save", "behind a modal dialog"),
        ("quick-dialog", "Apply", "behind a modal dialog"),
        ("gtk3-controls", "Under", "covered by a text"),
        ("qt5-x11-controls", "Under", "covered by a text"),
        ("chromium-controls", "Under", "covered by a status"),
    ],
)
def test_a_button_that_a_person_could_not_press_gets_no_input(name, called, reason):
    app = Player(name)
    with pytest.raises(seatproxy.Timeout, match=f"was still {reason} after"):
        app.locator("button", called).click()
    assert (app.input, app.commands, app.holds_input) == ([], [], False)


def test_an_action_lets_other_input_through_while_it_waits_and_holds_it_to_press():
    app = Player("gtk3-form")
    locked, held = app.node("button", "Locked"), []
    app.meanwhile = lambda: (held.append(app.holds_input), app.set_state(locked, State.SENSITIVE))
    app.react = lambda _: held.append(app.holds_input)
    app.locator("button", "Locked").click()
    assert (app.input, held) == ([Click(200, 413)], [False, True])


def test_a_row_that_is_clipped_is_scrolled_to_and_never_pressed_where_it_claims_to_be():
    app = Player("quick-list")
    with pytest.raises(seatproxy.Timeout, match="still scrolled out of view"):
        app.locator("listitem", "Row 7").click(timeout=0.02)
    assert set(app.input) == {Scroll(246, 103, 0, 1)}


def test_a_menu_that_would_take_the_click_is_closed_first():
    app = Player("gtk3-popup")
    with pytest.raises(seatproxy.Timeout, match="still outside an open menu"):
        app.locator("button", "Save").click(timeout=0.02)
    assert set(app.input) == {Key("Escape")}


def test_a_widget_that_moves_after_it_was_found_is_pressed_where_it_comes_to_rest():
    app = Player("gtk3-form")
    save, steps = app.node("button", "Save"), [-10]
    app.is_settled = False
    app.meanwhile = lambda: steps and app.move(save, steps.pop(), 0)
    app.locator("button", "Save").click(timeout=1)
    assert app.input == [Click(195, 187)]


@pytest.mark.parametrize(
    ("name", "role", "called"), [("gtk3-rows", "cell", "row 3"), ("quick-list", "listitem", "Row 3")]
)
def test_a_row_that_keeps_moving_is_not_pressed(name, role, called):
    app = Player(name)
    row = app.node(role, called)
    app.is_settled = False
    app.meanwhile = lambda: app.move(row, 0, 1)
    with pytest.raises(seatproxy.Timeout, match="still moving"):
        app.locator(role, called).click()
    assert app.input == []


def test_a_widget_that_claims_a_place_outside_its_parent_is_pressed_only_if_it_is_drawn_there():
    app = Player("gtk3-controls")
    app.move(app.node("menu", "File"), 400, 300)
    with pytest.raises(seatproxy.Timeout, match="said to be outside the menubar"):
        app.locator("menu", "File").click()
    assert {type(action) for action in app.input} == {Move}
    app.install_ocr("File")
    app.locator("menu", "File").click()
    assert app.input[-1] == Click(420, 350)


def test_a_position_outside_the_widget_is_refused():
    with pytest.raises(seatproxy.UsageError, match="outside the widget's 400x32"):
        Player("gtk3-form").locator("button", "Save").click(position=(10, 32))


@pytest.mark.parametrize(
    ("name", "called", "point"),
    [
        ("quick-dialog", "OK", (66, 338)),
        ("quick-list", "Delete all", (130, 227)),
    ],  # which clipped rows claim too
)
def test_a_button_that_may_be_disabled_must_answer_its_click(name, called, point):
    app = Player(name)
    with pytest.raises(seatproxy.NotDelivered, match="it may be disabled"):
        app.locator("button", called).click()
    app = Player(name)
    button = app.node("button", called)
    app.react = lambda action: isinstance(action, Button) and app.set_state(button, State.FOCUSED)
    app.locator("button", called).click()
    assert app.input[-2:] == [Button("left", "down", *point), Button("left", "up")]
