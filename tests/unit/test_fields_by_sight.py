"""Which field some words in a picture are the label of."""

import pytest

from seatproxy.server.widgets.sight import Sighting
from seatproxy.server.widgets.sight.fields import fields_of
from tests.unit.test_sight import Sheet


@pytest.mark.parametrize(
    ("rows", "label", "expected"),
    [
        (["A [] B []"], "B", [1]),
        (["[] X", "[] Y"], "Y", [1]),
        (["[] X [] Y"], "X", [0, 1]),
        (["[] X: [] Y"], "X:", [1]),
        (["[] עיר [] שם"], "עיר", [0]),
        (["A [] px"], "px", []),
        (["A B []"], "A", []),
        (["_ P Q", "A [] []", "B [] []"], "B", [2, 3]),
        (["_ P Q", "A [] []", "B [] []"], "Q", [1, 3]),
    ],
)
def test_a_label_gives_its_own_field_or_each_that_it_may_mean(rows, label, expected):
    sheet, boxes, words = Sheet(), [], {}
    for y, row in enumerate(rows):
        for x, each in enumerate(row.split()):
            if each == "[]":
                boxes.append(sheet.box(10 + 100 * x, 10 + 32 * y, 90, 24))
            elif each != "_":
                words[each] = Sighting(sheet.write(14 + 100 * x, 14 + 32 * y, each), each)
    found = fields_of(sheet.picture, words[label])
    assert [n for n, box in enumerate(boxes) if any(box.contains(*each.center) for each in found)] == expected
