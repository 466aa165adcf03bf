"""Finds the parts of a screenshot that show a secret, or a folder's path, which is another in each run."""

import os
from collections.abc import Callable, Sequence

from ...geometry import Rect
from .events import Pane, Reading

SHORTEST_SECRET = 4  # to be looked for in other text
_TITLE_BAR = 40  # logical pixels, for an app that describes no widget


def for_paths(reading: Reading, area: Rect, folders: Sequence[str]) -> list[Rect]:
    """Return the rows of the area that show one of the folders. A longer path moves what is beside it."""
    names = [name for folder in folders if len(folder) > 1 for name in (folder, *random_name_of(folder))]
    return _rows_with(reading, area, lambda text: any(name in text for name in names))


def for_secrets(reading: Reading, area: Rect, secrets: Sequence[str]) -> list[Rect]:
    """Return the rows of the area that show one of the secrets. A short one counts only on its own."""

    def shows_a_secret(text: str) -> bool:
        return any(each in text if len(each) >= SHORTEST_SECRET else each == text for each in secrets)

    return _rows_with(reading, area, shows_a_secret)


def painted_over(rgb: bytes, area: Rect, masks: Sequence[Rect]) -> bytes:
    """Return the area's pixels with black in the place of the masks, which are whole rows of it."""
    pixels, row = bytearray(rgb), 3 * area.width
    for mask in masks:
        pixels[(mask.y - area.y) * row : (mask.bottom - area.y) * row] = bytes(mask.height * row)
    return bytes(pixels)


def _rows_with(reading: Reading, area: Rect, is_sought: Callable[[str], bool]) -> list[Rect]:
    showing = [each for each in reading.nodes if each.parent and any(map(is_sought, {each.name, each.words}))]
    places = [each.bounds for each in showing]
    for pane in reading.snapshots[1].panes:
        if not pane.is_popup and is_sought(pane.title):
            places.append(_above_the_widgets(reading, pane))
    inside = (each.intersection(area) for each in places)
    return [*dict.fromkeys(each._replace(x=area.x, width=area.width) for each in inside if not each.empty)]


def random_name_of(folder: str) -> list[str]:
    """Return the folder's own name, if it is one that we made up. An app may show that without the path."""
    return [name] if (name := os.path.basename(folder)).startswith("seatproxy-home-") else []


def _above_the_widgets(reading: Reading, pane: Pane) -> Rect:
    """Return the top of a window down to its first widget. A title bar that is not described lies there."""
    leaves = (each for each in reading.nodes if each.parent and not each.children and pane.shows(each))
    tops = [each.bounds.y - pane.bounds.y for each in leaves if not each.bounds.empty]
    return pane.bounds._replace(height=min(tops, default=_TITLE_BAR))
