"""The last item of a list that is taller than the screen can be reached and chosen with the pointer."""

from pathlib import Path

import numpy as np
import pytest

import seatproxy

SCRIPT, SCREEN, ITEMS = Path(__file__).with_name("long_list.py"), (800, 600), 300


def red_spot(frame):
    rows, columns = np.nonzero((frame.array == (255, 0, 0)).all(axis=2))
    return (int(columns.mean()), int(rows.mean())) if len(rows) > 100 else None


@pytest.mark.parametrize(
    ("toolkit", "transport", "corner", "screen"),
    [
        ("gtk3", "wayland", "top-left", None),
        ("gtk3", "wayland", "bottom-right", SCREEN),
        ("gtk3", "xwayland", "bottom-right", SCREEN),
        ("gtk4", "wayland", "top-left", None),
        ("gtk4", "wayland", "bottom-right", SCREEN),
        ("qt6", "wayland", "bottom-right", SCREEN),
    ],
)
def test_the_last_item_of_a_long_combo_box_is_chosen(toolkit, transport, corner, screen):
    command = ["/usr/bin/python3", str(SCRIPT), toolkit, str(ITEMS), corner]
    with seatproxy.launch(command, transport=transport, screen=screen, home="temporary") as app:
        width, height = app.windows[0].size
        x, y = (80, 15) if corner == "top-left" else (width - 80, height - 15)
        app.click(x, y)
        assert not red_spot(app.capture())
        app.scroll(x, height // 2, dy=700)
        app.click(*red_spot(app.capture()))
        app.wait_for_window(f"chose {ITEMS}")
