"""Find the probes' widgets in a screenshot by their flat colours."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

COLOURS: dict[str, tuple[int, ...]] = {
    name: tuple(bytes.fromhex(colour.removeprefix("#")))
    for name, colour in json.loads((Path(__file__).parents[1] / "probes/colours.json").read_text()).items()
}


_MARGIN = 12


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2


def find(array: np.ndarray, colour_name: str) -> Box:
    """The bounding box of a colour in an H x W x 3 array."""
    patches = _patches(array, colour_name)
    rows, columns = np.flatnonzero(patches.any(axis=1)), np.flatnonzero(patches.any(axis=0))
    if not rows.size:
        visible = [name for name in COLOURS if shows(array, name)]
        height, width = array.shape[:2]
        raise AssertionError(f"no {colour_name!r} in this {width}x{height} picture, which shows {visible}")
    return Box(int(columns[0]), int(rows[0]), int(columns[-1] - columns[0]) + 2, int(rows[-1] - rows[0]) + 2)


def shows(array: np.ndarray, colour_name: str) -> bool:
    return bool(_patches(array, colour_name).any())


def _patches(array: np.ndarray, colour_name: str) -> np.ndarray:
    """Where a 2x2 patch of the colour starts. A lone pixel of antialiased text can match by chance."""
    red, green, blue = COLOURS[colour_name]
    exact = (array[..., 0] == red) & (array[..., 1] == green) & (array[..., 2] == blue)
    return exact[:-1, :-1] & exact[:-1, 1:] & exact[1:, :-1] & exact[1:, 1:]


def assert_lights_up(app, locator, tolerance: int = 1) -> None:
    """For a widget of no known colour: what changes when the pointer comes over it is its bounds."""
    bounds = Box(*locator.bounds())
    app.wait_idle()
    before = app.capture()
    app.move(bounds.centre[0] - 1, bounds.centre[1])
    app.move(*bounds.centre)
    app.wait_for_change(since=before, region=bounds)
    app.wait_idle()
    # A margin shows an offset of any size. Farther off, what the pointer left may change too.
    x, y = max(0, bounds.x - _MARGIN), max(0, bounds.y - _MARGIN)
    near = np.s_[y : bounds.y + bounds.height + _MARGIN, x : bounds.x + bounds.width + _MARGIN]
    changed = (app.capture().array[near] != before.array[near]).any(axis=2)
    rows, columns = np.flatnonzero(changed.any(axis=1)) + y, np.flatnonzero(changed.any(axis=0)) + x
    lit = columns[0], rows[0], columns[-1] + 1, rows[-1] + 1
    edges = bounds.x, bounds.y, bounds.x + bounds.width, bounds.y + bounds.height
    assert np.abs(np.subtract(lit, edges)).max() <= tolerance, (
        f"{locator} is at {edges}, but {np.array(lit)} lit up"
    )
