"""What the census found in other people's apps, each in a small app of our own."""

from pathlib import Path

import pytest

import seatproxy

FORMS = Path(__file__).parent / "forms"
pytestmark = pytest.mark.xdist_group("census-findings")


@pytest.fixture(scope="module")
def dialog():
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "untold_qt.py"], home="temporary") as app:
        app.locator("combobox").wait_for()
        yield app


def test_a_failed_choice_closes_the_list_and_leaves_its_dialog_open(dialog):
    box = dialog.locator("combobox")
    with pytest.raises(seatproxy.NoMatch):
        box.select_option("Plum", timeout=1)
    assert "listitem" not in dialog.tree()
    assert box.select_option("Pear").verified
