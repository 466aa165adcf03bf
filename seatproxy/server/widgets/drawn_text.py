"""Finds words that a described widget draws but does not tell, such as a menu item's shortcut."""

import functools
import re

from msgspec import structs

from ...errors import MissingProgram, UsageError
from ...geometry import Rect
from ...protocol.locators import Query
from . import patterns, query
from .reading.reader import Reader
from .reading.snapshot import Snapshot

_FEWEST_LETTERS = 3  # an icon is often read as one or two
_MARGIN = 8  # logical pixels round what is given to OCR


def untold(reader: Reader, snapshot: Snapshot, sought: Query, within: list[Rect] | None) -> Rect | None:
    """Return where the query's text is drawn though no widget there has it. None too if OCR cannot look."""
    text = sought.text
    if not (text and snapshot.scene.places) or (text.flags is None and len(text.source) < _FEWEST_LETTERS):
        return None
    areas = [place.in_frame for place in snapshot.places] if within is None else within
    if len(sought.given()) > 1:
        others = structs.replace(sought, text=None)
        holders = [node.bounds for node in snapshot.nodes if query.matches(others, node)]
        areas = [area.intersection(holder) for area in areas for holder in holders]
    if not (areas := [area for area in areas if not area.empty]):
        return None
    picture = snapshot.picture
    margin = round(_MARGIN * picture.scale)
    part = (
        functools.reduce(Rect.union, areas)
        .grown(margin)
        .intersection(Rect(0, 0, picture.width, picture.height))
    )
    pattern = re.compile(re.escape(text.source)) if text.flags is None else text.value
    try:
        sightings = reader.shared.finder.find_text(picture.part(part), pattern)
    except (MissingProgram, UsageError):
        return None
    for sighting in sightings:
        box = sighting.bounds.moved(part.x, part.y)
        if len(sighting.text) < _FEWEST_LETTERS or not any(area.contains(*box.center) for area in areas):
            continue
        row = box._replace(x=0, width=picture.width).grown(margin)  # a check box's name may be beside it
        near = [node for node in snapshot.nodes if not node.bounds.intersection(row).empty]
        if not any(patterns.found_in(text, node.words) or sighting.text in node.words for node in near):
            return box
    return None
