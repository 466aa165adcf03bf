"""An action is verified only by what is read back, and a failed one leaves nothing half done."""

import pytest

import seatproxy
from seatproxy.actions import Button, Click, Key, Move, Text
from seatproxy.protocol.requests import Release
from seatproxy.protocol.widgets import Menu
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.methods import State
from tests.unit.trees.player import Cancelled, Player


def told(outcome):
    return outcome.delivery, outcome.verified, outcome.value


def editable(app, field, shows=lambda text: text):
    """Make the field take the focus when it is clicked, and show what `shows` makes of a typed text."""

    def react(action):
        if isinstance(action, Click):
            app.set_state(field, State.FOCUSED)
        elif isinstance(action, Text):
            app.set_text(field, shows(action.text))

    app.react = react


def test_a_check_box_is_verified_by_its_state():
    app = Player("qt6-form")
    box = app.locator("checkbox")
    with pytest.raises(seatproxy.NotDelivered, match="was clicked, and did not become checked"):
        box.check()
    assert told(box.click()) == ("seat", False, "unchecked")
    node = app.node("checkbox")
    app.react = lambda _: app.set_state(node, State.CHECKED)
    assert told(box.check()) == ("seat", True, "checked")
    app.input.clear()
    assert box.check().verified and app.input == []


def test_a_cell_without_a_check_box_cannot_be_unchecked():
    app = Player("gtk3-rows")
    with pytest.raises(seatproxy.UsageError, match="has no check box"):
        app.locator("cell").filter(visible=True).first.uncheck()
    assert app.input == []


def test_a_field_is_clicked_typed_into_and_read_back():
    app = Player("qt6-hazards")
    editable(app, app.node("textbox", "User"))
    assert told(app.locator("textbox", "User").fill("Ada")) == ("seat", True, "Ada")
    assert app.input == [Click(200, 22), Key("ctrl+a"), Text("Ada")]
    assert (app.step.result["text"], app.step.result["secret"]) == ("Ada", False)


def test_a_field_that_changes_the_text_says_what_it_made_of_it():
    app = Player("qt6-hazards")
    editable(app, app.node("textbox", "User"), str.upper)
    assert told(app.locator("textbox", "User").fill("Ada")) == ("seat", False, "ADA")


def test_a_field_that_goes_as_it_is_filled_does_not_give_its_old_text_as_read_back():
    app = Player("qt6-hazards")
    notes = app.node("textbox", "Notes")
    app.set_state(notes, State.FOCUSED)
    app.react = lambda _: app.answer(notes, methods.STATE, None)
    assert told(app.locator("textbox", "Notes").fill("Ada", delivery="seat")) == ("seat", False, None)


def test_an_error_in_place_of_a_fields_text_does_not_verify_that_it_was_emptied():
    app = Player("qt6-hazards")
    notes = app.node("textbox", "Notes")
    app.set_state(notes, State.FOCUSED)
    app.react = lambda _: app.answer(notes, methods.text_up_to(13), None)
    assert told(app.locator("textbox", "Notes").fill("", delivery="seat")) == ("seat", False, None)


@pytest.mark.parametrize(("name", "called"), [("qt6-hazards", "User"), ("gtk3-form", "Code")])
def test_no_text_goes_to_a_field_that_did_not_take_the_focus(name, called):
    app = Player(name)
    with pytest.raises(seatproxy.NotDelivered, match="did not take the focus"):
        app.locator("textbox", called).fill("Ada")
    assert ([type(action) for action in app.input], app.commands) == ([Click], [])


def test_a_password_is_in_no_outcome_and_is_marked_secret_for_the_trace():
    app = Player("qt6-hazards")
    editable(app, app.node("textbox", "Password"))
    assert told(app.locator("textbox", "Password").fill("hunter2")) == ("seat", False, None)
    assert (app.step.result["secret"], app.step.result["value"]) == (True, None)


def test_a_failed_fill_is_secret_where_an_empty_password_field_looks_like_any_other():
    app = Player("gtk4-form")
    with pytest.raises(seatproxy.NotDelivered, match="did not take the focus"):
        app.locator("textbox", "Password").fill("hunter2")
    assert app.step.result["secret"]


@pytest.mark.parametrize(("text", "shown"), [("1,234", "1234"), ("1234", "1,234"), ("12", "12.00 px")])
def test_a_spin_button_is_verified_by_its_number(text, shown):
    app = Player("qt6-hazards")
    editable(app, app.node("spinbutton", "Count"), lambda _: shown)
    assert told(app.locator("spinbutton", "Count").fill(text)) == ("seat", True, shown)


@pytest.mark.parametrize(
    ("text", "shown"), [("10000000", "9999999"), ("1,000", "1"), ("20260115", "20260101")]
)
def test_a_spin_button_that_makes_another_number_is_put_back(text, shown):
    app = Player("qt6-hazards")
    editable(app, app.node("spinbutton", "Count"), lambda typed: shown if typed == text else typed)
    with pytest.raises(seatproxy.NotDelivered, match=f"It made '{shown}' of it, and is as it was"):
        app.locator("spinbutton", "Count").fill(text)
    assert app.input[-3:] == [Key("ctrl+a"), Text("0"), Key("Tab")]


def test_a_fraction_is_typed_with_the_decimal_sign_that_the_field_shows():
    app = Player("qt6-hazards")
    app.set_text(price := app.node("spinbutton", "Price"), "0,00")
    editable(app, price)
    assert app.locator("spinbutton", "Price").set_value(12.5).value == "12,5"


def follows_the_pointer(app, slider, value_at):
    def react(action):
        if isinstance(action, Move):
            app.answer(slider, methods.NUMBER, value_at(action.x))

    app.react = react


def test_a_slider_is_dragged_to_its_value_and_let_go():
    app = Player("quick-list")
    follows_the_pointer(app, app.node("slider"), lambda x: round((x - 276) / 1.48))
    assert told(app.locator("slider").set_value(37)) == ("seat", True, "37")
    assert (app.input[0], app.input[-1]) == (Button("left", "down", 350, 42), Button("left", "up"))


def test_a_slider_that_stops_telling_its_value_is_let_go_with_an_error():
    app = Player("quick-list")
    follows_the_pointer(app, app.node("slider"), lambda _: None)
    with pytest.raises(seatproxy.NotDelivered, match="does not tell its value"):
        app.locator("slider").set_value(37)
    assert app.input[-1] == Release()


def test_no_further_arrow_is_pressed_once_one_has_moved_the_focus_off_a_slider():
    app = Player("quick-list")
    app.set_state(slider := app.node("slider"), State.FOCUSED)
    app.react = lambda action: isinstance(action, Key) and app.set_state(slider, State.FOCUSED, False)
    with pytest.raises(seatproxy.NotDelivered, match="no key was sent"):
        app.locator("slider").set_value(37)
    assert [action for action in app.input if isinstance(action, Key)] == [Key("Right")]


def test_a_slider_that_cannot_be_asked_to_take_the_focus_is_clicked_on_its_thumb():
    app = Player("gtk4-hazards")
    app.answer(slider := app.node("slider"), methods.GRAB_FOCUS, None)
    editable(app, slider)
    app.locator("slider").press("Right")
    assert app.input == [Click(97, 190), Key("Right")]


# Cancelling


def cancel_at(app, is_the_moment):
    earlier = app.react

    def react(action):
        earlier(action)
        app.is_cancelled |= is_the_moment(action)

    app.react = react


def test_a_cancelled_drag_lets_go_of_the_button_and_the_input():
    app = Player("quick-list")
    cancel_at(app, lambda action: isinstance(action, Move))
    with pytest.raises(Cancelled):
        app.locator("slider").set_value(37)
    assert ([type(action) for action in app.input], app.holds_input) == ([Button, Move, Release], False)


def test_a_cancelled_menu_call_closes_the_menu():
    app, closed = Player("gtk3-popup"), Player("gtk3-form").scene
    app.react = lambda action: setattr(app, "scene", closed if action == Key("Escape") else app.scene)
    cancel_at(app, lambda action: isinstance(action, Click))
    with pytest.raises(Cancelled):
        app.call(Menu(["Alpha"]))
    assert app.input == [Click(51, 549), Key("Escape")]


@pytest.mark.parametrize(("moment", "last"), [(Key("Delete"), Key("Escape")), (Key("Enter"), Key("Enter"))])
def test_a_cancelled_cell_fill_presses_escape_only_while_the_editor_is_open(moment, last):
    app = Player("qt5-x11-controls")
    app.set_state(table := app.node("table"), State.FOCUSED)
    app.react = lambda action: action == Key("F2") and app.set_state(table, State.FOCUSED, False)
    cancel_at(app, lambda action: action == moment)
    with pytest.raises(Cancelled):
        app.locator("table").cell(1, 1).fill("x")
    assert app.input[-1] == last
