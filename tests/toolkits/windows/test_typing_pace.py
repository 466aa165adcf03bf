"""Keys that follow each other at once are not lost to a dialog that opens, loads, checks, or closes."""

from pathlib import Path

import pytest

import seatproxy


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_keys_wait_for_a_dialog_as_a_person_does(tmp_path, transport):
    log = tmp_path / "typed"
    command = ["/usr/bin/python3", Path(__file__).with_name("unhurried.py"), log]
    with seatproxy.launch(command, transport=transport, home="temporary") as app:
        app.press_key("F2")
        app.type_text("one\ntwo")
        assert log.read_text() == "[one]two"
        app.press_key("F2")
        app.press_key("ctrl+l")
        app.type_text("three")
        app.press_key("Enter")
        app.press_key("4")
        assert log.read_text() == "[one]two[three]4"
