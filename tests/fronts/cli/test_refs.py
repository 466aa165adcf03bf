"""A ref from one command's tree works in the next command."""

import re

import pytest


@pytest.fixture(scope="module")
def ref_of(_shell_with_app):
    tree = _shell_with_app[0].ok("tree")["tree"]
    return lambda widget: re.search(rf"{widget}.*?\b(e\d+)\b", tree)[1]


@pytest.mark.parametrize("used", ["semantic", "seat"])
def test_a_widget_is_filled_by_its_ref(shell, seat, ref_of, used):
    outcome = shell.ok("fill", "--ref", ref_of('textbox "editor"'), "--delivery", used, f"by {used} é")
    assert outcome.items() >= {"delivery": used, "verified": True, "value": f"by {used} é"}.items()
    seat.probe.wait_for_text(f"by {used} é")


def test_a_widget_is_clicked_by_its_ref(shell, seat, ref_of):
    lit = seat.lamp()
    assert shell.ok("click", "--ref", ref_of('button "slow"'))["verified"] is False
    seat.await_colour("lamp_off" if lit else "lamp_on")


def test_a_ref_that_no_tree_gave_is_refused(shell, seat):
    assert "e9999" in shell.refused("click", "--ref", "e9999")
    assert "'Save' is not a ref" in shell.refused("fill", "--ref", "Save", "text")
    assert seat.probe.events() == []
