"""Whether typed text came to show in the pixels. Sure enough to write it down."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher

from ..widgets.sight import Picture
from . import likeness
from .sighting import Eyes

_MASK_READINGS = set("38acefhkoprsx")  # what OCR makes of bullets and asterisks
_MOST_IN_A_MASK = 3  # different ones
_LONG_RUN = 12  # letters. The rest of the text may have scrolled out of its field


def shows_anew(eyes: Eyes, text: str, before: Picture, after: Picture, least: int = 1) -> bool:
    """Whether it is in the later frame more often than in the earlier, by at least so many."""
    wanted = _folded(text)
    before, after = likeness.without_block_cursors(before, after)
    is_tall = likeness.gained_tall_letters(before, after, len(text))
    if len(text) <= 2 and least == 1 and is_tall:
        return True  # too few for OCR to be sure of
    if not wanted or (len(set(wanted)) == 1 and _may_be_a_mask(wanted) and not is_tall):
        return False
    old, new = (Counter(map(_folded, eyes.guess_rows(each))) for each in (before, after))
    for count in (str.count, _nearly_has):
        then, now = (sum(count(row, wanted) for row in rows.elements()) for rows in (old, new))
        if now >= then + least:
            return True
    return least == 1 and any(_is_misread(_gain(row, old - new), wanted) for row in new - old)


def may_pass_for(other: str, text: str) -> bool:
    """Whether seeing the one could be taken for seeing the text."""
    seen, wanted = _folded(other), _folded(text)
    is_near = bool(wanted) and (wanted in seen or _nearly_has(seen, wanted) or _is_misread(seen, wanted))
    return is_near or text in other


def _nearly_has(row: str, wanted: str) -> bool:
    blocks = SequenceMatcher(None, wanted, row, False).get_matching_blocks()
    runs = [wanted[start : start + size] for start, _, size in blocks if size > 1]
    is_most = sum(map(len, runs)) >= 0.8 * len(wanted) or any(len(run) >= _LONG_RUN for run in runs)
    return is_most and not _may_be_a_mask("".join(runs))


def _may_be_a_mask(seen: str) -> bool:
    return set(seen) <= _MASK_READINGS and len(set(seen)) <= _MOST_IN_A_MASK


def _gain(row: str, gone: Counter[str]) -> str:
    """Without the label or the prompt that was there already."""
    start = max((at for each in gone for at in range(len(each) + 1) if row.startswith(each[:at])), default=0)
    return row[start:]


def _is_misread(seen: str, wanted: str) -> bool:
    """A caret that touches the last letter, or a small font, makes another of it."""
    same = [one for one, other in zip(seen, wanted, strict=False) if one == other]
    return len(seen) == len(wanted) == len(same) + 1 >= 3 and not _may_be_a_mask("".join(same))


def _folded(text: str) -> str:
    """With one spelling for what OCR mixes up."""
    plain = unicodedata.normalize("NFKD", text).lower()
    return re.sub("[^a-z0-9]", "", plain).translate(str.maketrans("i10", "llo"))
