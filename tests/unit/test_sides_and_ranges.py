"""Which box is the nearest on a side, and which cells an address means."""

import pytest

from seatproxy import Rect, UsageError
from seatproxy.client.cells import corners
from seatproxy.server.widgets import beside

LABEL = Rect(100, 100, 50, 20)


def nearest(side, *boxes):
    placed = {box: placing for box in boxes if (placing := beside.placing(side, LABEL, box))}
    reach = beside.reach(list(placed.values()), 1)
    return [box for box, placing in placed.items() if placing.distance <= reach]


def test_a_nearer_box_in_another_row_or_on_another_side_does_not_count():
    far = Rect(400, 95, 80, 30)
    assert nearest("right_of", Rect(160, 118, 80, 30), Rect(10, 100, 80, 20), far, Rect(500, 95, 9, 30)) == [
        far
    ]


def test_a_box_that_holds_the_anchor_is_on_no_side():
    assert not any(
        nearest(side, Rect(90, 90, 500, 300)) for side in ("right_of", "left_of", "above", "below")
    )


@pytest.mark.parametrize(
    ("side", "boxes"),
    [
        ("below", [Rect(80, 130, 44, 20), Rect(126, 132, 44, 20)]),
        ("right_of", [Rect(160, 113, 80, 30), Rect(300, 100, 80, 20)]),
    ],
)
def test_a_tie_and_a_nearer_box_that_is_half_in_line_are_not_decided(side, boxes):
    assert nearest(side, *boxes) == boxes


def test_a_range_is_read_as_a_spreadsheet_writes_it():
    assert corners("AA20:$c$1") == ((0, 2), (19, 26))


@pytest.mark.parametrize("area", ["", "A0", "A:C", "A1:", "A1:B2:C3", "A1:ZZ99999", 3])
def test_a_faulty_or_huge_range_is_refused(area):
    with pytest.raises(UsageError):
        corners(area)
