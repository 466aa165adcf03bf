"""A window that the agent opens gets none of the person's keys until they choose it."""

import time

import pytest

from seatproxy import expect
from tests.support.driven import drive
from tests.support.input_method import InputMethod
from tests.support.leftovers import eventually
from tests.support.recording import order_form, recording


def type_into(person, title, *keys):
    assert eventually(lambda: person.desk.focused_title() == title)
    person.do("key", *keys)


@pytest.mark.parametrize("toolkit", ["qt6", "gtk3-x11"])
def test_a_launched_window_takes_keys_only_after_a_click(person, toolkit, tmp_path):
    with person.own_terminal(tmp_path), drive(toolkit, tmp_path, host=person.desk) as driven:
        type_into(person, "probe", "p", "w", "Return")
        person.click("tip")
        person.do("key", "a")
        driven.probe.wait_for_text("a")
        assert [event["key"] for event in driven.probe.events("key_down")] == ["a"]


def test_switching_to_the_window_chooses_it_for_keys_and_the_input_method(person, tmp_path):
    with (
        InputMethod(person.desk.socket) as method,
        person.own_terminal(tmp_path),
        drive("gtk3", tmp_path, host=person.desk) as driven,
    ):
        type_into(person, "probe", "p")
        method.commit("密")
        time.sleep(1.2)  # a switch that comes sooner could be the desktop's answer to the new window
        assert driven.app.person_used_at is None
        person.desk.focus("theirs")
        person.desk.focus("probe")
        type_into(person, "probe", "a")
        driven.probe.wait_for_text("a")


def test_a_dialog_takes_their_keys_if_they_opened_it_and_not_if_the_agent_did(person, tmp_path):
    with drive("gtk3", tmp_path, host=person.desk) as driven:
        probe = driven.probe
        person.click("opener")
        type_into(person, "dialog", "Escape")
        probe.wait_for("dialog_closed")
        type_into(person, "probe", "a")
        probe.wait_for_text("a")

        driven.click("opener")
        type_into(person, "dialog", "Escape")
        driven.click("dialog_ok")
        probe.wait_for("dialog_ok")
        type_into(person, "probe", "b")  # they are back in the window that they chose
        probe.wait_for_text("ab")


def test_an_app_that_they_record_takes_their_keys_at_once(person, tmp_path):
    with recording(person.desk, tmp_path / "test_typed.py", order_form("gtk3")) as sitting:
        sitting.type("Ada")
        expect(sitting.app.locator(label="Name")).to_have_text("Ada")
