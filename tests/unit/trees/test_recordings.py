"""The recordings themselves, and the player's own promises."""

import re

import pytest

from seatproxy.server.widgets.atspi import methods
from tests.unit.trees import recordings
from tests.unit.trees.player import Player


def test_the_recordings_are_small_and_have_no_path_of_the_machine_that_made_them():
    assert sum(path.stat().st_size for path in recordings.FOLDER.iterdir()) < 2_000_000
    for name in recordings.names():
        assert not re.search(rb"/(tmp|home|root|run)/\w+/", recordings.unpacked(name)), name


def test_a_question_that_was_not_recorded_fails_the_test_and_says_what_to_do():
    app = Player("gtk3-form")
    with pytest.raises(pytest.fail.Exception, match=r"Record it anew: python -m \S+\.record gtk3$"):
        app.ask(app.node("button", "Save").address, methods.row_of(7))


@pytest.mark.parametrize("name", recordings.names())
def test_every_recording_is_read_as_a_window_with_widgets_in_view(name):
    tree = Player(name).tree()
    assert re.match(r'window ".+" .*\[e1\] \(0,0 \d+x\d+\)\n', tree)
    assert re.search(r"\n +\w+ .*\[e\d+\] \(\d+,\d+ ", tree)
    assert "with an error" not in tree
