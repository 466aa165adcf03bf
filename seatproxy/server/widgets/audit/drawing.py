"""Compares the tree with the pixels: finds text that the tree lacks, and names that are not drawn."""

import difflib
import re
from collections.abc import Iterator

from seatproxy.errors import MissingProgram, UsageError
from seatproxy.geometry import Rect

from .. import aiming
from ..atspi import roles
from ..atspi.node import Node
from ..outline import place, quoted
from ..reading.snapshot import Snapshot
from ..sight import Finder
from ..sight.page import Line, Page, Trust, box_of
from .faults import Fault, is_part_of_field

_DRAW_THEIR_NAME = {"text", "heading", "button", "link", "menuitem", "tab", *roles.TOGGLES}
_MAY_DRAW_THEIR_NAME = {*roles.ITEMS, *roles.HEADERS}  # an empty cell may be named by its position
_SMALLEST = 8  # logical pixels. A widget under that size is meant only for a screen reader
_FEWEST_LETTERS = 3  # an icon may be read as fewer
_ALIKE = str.maketrans("i1|0", "lllo")


def faults(finder: Finder, snapshot: Snapshot, frame: Rect) -> Iterator[Fault]:
    if not snapshot.settled:
        yield Fault("not-checked", frame, "the app kept drawing, so its tree may not be of the same moment")
    named = [node for node in snapshot.nodes if _should_show_its_name(snapshot, node)]
    try:
        page = finder.read_in_own_language(snapshot.picture)
    except MissingProgram as error:
        page = None
        yield Fault("not-checked", frame, f"no words were read, so no name was compared with them. {error}")
    strays = list(_undescribed(snapshot, page))
    for node in named:
        try:
            letters = "".join(sign if sign.isalpha() else " " for sign in node.name).strip()
            own_page = page and finder.read(snapshot.picture, letters or "a")
        except (MissingProgram, UsageError) as error:
            own_page = None
            yield Fault("not-checked", node, f"its name cannot be read by sight. {error}")
        if not (instead := _drawn_instead(snapshot, own_page, node)):
            continue
        reason = f"its name is {quoted(node.name)}, but its bounds show {instead}"
        if own := next((each for each in strays if _letters(each.words) == _letters(node.name)), None):
            assert isinstance(own.where, Rect)
            strays.remove(own)  # which is the same fault
            reason += f". The name is drawn at {place(own.where)}"
        yield Fault("name-not-drawn", node, reason)
    yield from strays


def _undescribed(snapshot: Snapshot, page: Page | None) -> Iterator[Fault]:
    """Yield the words that no widget accounts for. With no page, yield whatever has the look of words."""
    if page is None:
        for region in snapshot.undescribed:
            if region.has_words:
                yield Fault("undescribed-text", region.bounds, "what looks like text is not in the tree")
        return
    areas = [region.bounds for region in snapshot.undescribed]
    # These are no regions, as their gaps already tell a search that their content is missing.
    areas += [node.bounds for node in snapshot.nodes if node.role == "canvas" and node.gap]
    for phrase in page.phrases:
        words = [word for word in phrase if any(_is_mostly_in(word.bounds, area) for area in areas)]
        if _is_text(words) and not _is_told_nearby(snapshot, words):
            text = _text_of(words)
            yield Fault("undescribed-text", box_of(words), f"{quoted(text)} is not in the tree", text)


def _is_told_nearby(snapshot: Snapshot, words: Line) -> bool:
    """Return whether a widget at that place has those words, as a group has its title."""
    box, letters = box_of(words), _letters(_text_of(words))
    near = (node for node in snapshot.nodes if not node.bounds.intersection(box).empty)
    return any(letters in _letters(node.name + (node.value or "")) for node in near)


def _should_show_its_name(snapshot: Snapshot, node: Node) -> bool:
    """Return whether the widget has a name to show, and all of it is in view with nothing over it."""
    bounds = node.bounds
    if node.role not in _DRAW_THEIR_NAME | _MAY_DRAW_THEIR_NAME or not _letters(node.name):
        return False
    if bounds != node.whole or min(bounds.width, bounds.height) < _SMALLEST * snapshot.picture.scale:
        return False
    if is_part_of_field(node) and not node.is_in_popup:
        return False
    own, places = node.projection.place, snapshot.places
    covers = [each.covers for each in places[places.index(own) + 1 :]] if own in places else []
    covers += [each.bounds for each in snapshot.overlays if each not in node.lineage()]
    return not aiming.behind_modal(snapshot, node) and all(bounds.intersection(n).empty for n in covers)


def _drawn_instead(snapshot: Snapshot, page: Page | None, node: Node) -> str | None:
    """Return what the widget's bounds show, if that is sure not to be its name. An icon may stand for it."""
    area = node.bounds.grown(round(node.toolkit.bounds_error * snapshot.picture.scale))
    if node.role in _DRAW_THEIR_NAME and snapshot.ink.is_blank(area):
        return "nothing"
    words = [word for row in (page.rows if page else []) for word in row if _is_mostly_in(word.bounds, area)]
    told = " ".join(f"{each.name} {each.value or ''}" for each in (node, *node.descendants()))
    if not _is_text(words) or _agree(told, words):
        return None
    return quoted(_text_of(words))


def _agree(told: str, words: Line) -> bool:
    """Return whether one text holds the other, but for slips of reading. Either may be cut short."""
    one, other = _letters(told), _letters(_text_of(words))
    if one in other:
        return True
    numbers = set(re.findall(r"\d+", told))
    drawn = {word.text for word in words if word.trust is Trust.SURE and word.text.isdecimal()}
    if numbers and drawn and not any(each in number for each in drawn for number in numbers):
        return False  # as when the bounds are those of the next row
    blocks = difflib.SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    shortest = min(len(one), len(other))
    return sum(block.size for block in blocks if block.size >= min(2, shortest)) >= 0.6 * shortest


def _is_text(words: Line) -> bool:
    """Return whether enough was read surely to rule out an icon or a pattern."""
    sure = "".join(_letters(word.text) for word in words if word.trust is Trust.SURE)
    return len(set(sure)) > 1 and len(sure.encode()) >= _FEWEST_LETTERS  # one Chinese sign counts as three


def _is_mostly_in(box: Rect, area: Rect) -> bool:
    shared = box.intersection(area)
    return 2 * shared.width * shared.height > box.width * box.height


def _text_of(words: Line) -> str:
    return " ".join(word.text for word in words)


def _letters(text: str) -> str:
    """Return only the letters and digits, in one case, and with one spelling for those that look alike."""
    return "".join(filter(str.isalnum, text.casefold())).translate(_ALIKE)
