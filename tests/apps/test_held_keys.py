"""A key repeats only if the caller holds it, however slow the app is."""

import pytest

from tests.support.driven import drive


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6", "tk"])
def test_a_slow_app_does_not_turn_one_press_into_many(toolkit, tmp_path):
    with drive(toolkit, tmp_path, key_delay_ms=800) as driven:
        driven.app.key_down("k")
        driven.app.key_up("k")
        driven.app.press_key("j")
        driven.probe.wait_for_text("kj")
