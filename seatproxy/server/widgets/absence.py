"""Says why there may be more matches than a search found. Without a reason, nothing else is there.

The tree alone cannot show that. Whatever the frame shows that no widget accounts for must be looked at too.
"""

import functools
import re

from ...errors import MissingProgram, NoWindow, UsageError
from ...geometry import Rect
from ...protocol.locators import Query, Words
from . import drawn_text, outline, query
from .matching import Matches
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.undescribed import Region

_MARGIN = 8  # logical pixels round what is given to OCR
_OF_THEIR_OWN = ("window", "dialog")  # these have no drawn name, and the seat knows of those that are windows


def why_there_may_be_more(reader: Reader, matches: Matches) -> str | None:
    snapshot = matches.snapshot
    if matches.doubt:
        return matches.doubt
    if matches.misread:
        return f"it may be what was read as {outline.sighted(matches.misread[0])}"
    if matches.gaps:
        node, gap = matches.gaps[0]
        cure = "A role, or filter(visible=True)," if gap.is_out_of_view else "A role"
        return f"{node.role} {outline.quoted(node.name)}: {gap.note}. {cure} may rule that part out"
    if matches.searched and snapshot.is_loading and not (snapshot.bare_windows and reader.shared.never_loads):
        return "the page is still loading" if snapshot.toplevels else "the app has yet to describe its window"
    for sought, within in matches.searched:
        if reason := snapshot.why_it_may_miss(sought):
            return reason
        try:
            if reason := _why_pixels_may_show(reader, snapshot, sought, within):
                return reason
            if box := drawn_text.untold(reader, snapshot, sought, within):
                return f"those words are drawn at {outline.place(box)}. Find them with locator(ocr=...)"
        except NoWindow:
            return "the window closed while it was being looked at"
    return None


def _why_pixels_may_show(
    reader: Reader, snapshot: Snapshot, sought: Query, within: list[Rect] | None
) -> str | None:
    role, words = query.role_sought(sought), sought.text or sought.name or sought.label
    if role in _OF_THEIR_OWN and within is None and snapshot.bare_windows:
        return snapshot.why_undescribed(snapshot.bare_windows[0].in_frame)
    regions = [
        region
        for region in snapshot.undescribed
        if within is None or any(area.contains(*region.bounds.center) for area in within)
    ]
    if not words or role in _OF_THEIR_OWN:
        suspect = next((region for region in regions if region.may_hold(role)), None)
        return suspect and snapshot.why_undescribed(suspect.bounds)
    if words.flags is None:
        regions = [region for region in regions if region.has_room_for(words.source)]
    if not regions:
        return None
    try:
        seen = _seen(reader, snapshot, regions, words, is_part=words is sought.text)
    except (MissingProgram, UsageError) as error:
        cure = str(error).removesuffix(".")
        return f"{snapshot.why_undescribed(regions[0].bounds)}, and that cannot be read by sight. {cure}"
    return (
        seen
        and f"{snapshot.why_undescribed(seen)}, and those words are there. Find them with locator(ocr=...)"
    )


def _seen(
    reader: Reader, snapshot: Snapshot, regions: list[Region], words: Words, *, is_part: bool
) -> Rect | None:
    """Return where in those regions the words are, or may be but were misread."""
    picture, finder = snapshot.picture, reader.shared.finder
    area = functools.reduce(Rect.union, (region.bounds for region in regions)).grown(
        round(_MARGIN * picture.scale)
    )
    area = area.intersection(Rect(0, 0, picture.width, picture.height))
    part = picture.part(area)
    forms = (
        [words.value, re.compile(re.escape(words.source))]
        if is_part and words.flags is None
        else [words.value]
    )
    for form in forms:
        for sighting in (*finder.find_text(part, form), *finder.doubtful_text(part, form)):
            box = sighting.bounds.moved(area.x, area.y)
            if any(not box.intersection(region.bounds).empty for region in regions):
                return box
    return None
