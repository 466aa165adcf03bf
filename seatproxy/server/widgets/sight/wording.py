"""Which of the words that were read are the ones wanted. A match is never fuzzy. A doubt is."""

import difflib
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator

from seatproxy.errors import UsageError

from .. import patterns
from .languages import UNSPACED
from .page import Line, Page, Seen, Trust, box_of
from .picture import Sighting, in_reading_order

_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "—": "-", "–": "-", "−": "-", "…": "..."})
_PLAIN[ord("\N{MICRO SIGN}")] = "\N{GREEK SMALL LETTER MU}"
# A sans-serif font draws these alike.
_STROKES = str.maketrans("I|", "ll")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]").search
TWINS = "cosuvwxz"  # the capital has the same shape
_ALIKE = str.maketrans("ILi|10,", "lllllO.")
_NEAREST = 5
_REMEMBERED = 8  # searches


def plain(text: str) -> str:
    """Return the text with one spelling for each accented letter and kind of quote, dash and ellipsis."""
    return re.sub(r"\.{2,}", "...", unicodedata.normalize("NFC", text).translate(_PLAIN | _FULL_WIDTH))


def signs_in(wanted: str | re.Pattern[str]) -> str:
    """Return what a model must be able to read, in order to find the text."""
    if isinstance(wanted, str):
        if not wanted.strip():
            raise UsageError("ocr= needs some text to look for.")
        return plain(wanted)
    spelled = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), wanted.pattern)
    return "".join(filter(str.isalpha, re.sub(r"\\[a-zA-Z]", "", spelled)))


@functools.lru_cache(_REMEMBERED)
def find(page: Page, wanted: str | re.Pattern[str]) -> list[Sighting]:
    if isinstance(wanted, re.Pattern):
        found = [each for phrase in page.phrases for each in _matches(phrase, wanted, {})]
    else:
        whole = _whole_words(wanted)
        found = [each for words in page.paragraphs for each in _matches(words, whole, _STROKES)]
    # A line that begins with a capital is as likely to be the next label.
    return _sightings([words for words in found if all(part[0].text.islower() for part in _parts(words)[1:])])


@functools.lru_cache(_REMEMBERED)
def doubts(page: Page, wanted: str | re.Pattern[str]) -> list[Sighting]:
    """Words that are no match as they were read, but may be one as they are drawn."""
    runs = [*page.lines, *page.paragraphs]
    if isinstance(wanted, re.Pattern):
        return _sightings([each for words in runs for each in _matches(words, wanted, {})])
    shape_of = _shape if plain(wanted).isascii() else _bare_shape
    shape, whole = shape_of(plain(wanted)), _whole_words(wanted)
    if _HAS_UNSPACED(wanted):
        return _sightings([each for row in page.rows for each in _may_hold(row, shape)])
    spans = ((words, at) for words in runs for at in _spans(words, len(shape)))
    misread = [words[at] for words, at in spans if _may_be(words, at, shape, shape_of)]
    parted = [each for words in page.rows for each in _matches(words, whole, _STROKES)]
    return _sightings(misread + parted)


@functools.lru_cache(_REMEMBERED)
def in_two_scripts(page: Page, english: Page, wanted: str) -> Page:
    """Return the page with English's reading of the wanted Latin words. Other scripts misread them."""
    latin = [word for word in wanted.split() if word.isascii()]
    found = [word for row in english.rows for word in row if difflib.get_close_matches(word.text, latin)]

    def best(word: Seen) -> Seen:
        same = (each for each in found if each.bounds.contains(*word.bounds.center))
        word = next((each for each in same if each.bounds.width <= word.bounds.width + 2), word)
        return word._replace(trust=min(word.trust, Trust.LIKELY))

    return Page([list(map(best, line)) for line in page.lines])


def nearest(page: Page, wanted: str | re.Pattern[str]) -> list[Sighting]:
    text = (wanted if isinstance(wanted, str) else wanted.pattern).lower()
    likeness = difflib.SequenceMatcher(b=text)
    length = len(text.split())

    def distance(phrase: Line) -> float:
        ratios = []
        for start in range(max(1, len(phrase) - length + 1)):
            likeness.set_seq1(" ".join(word.text for word in phrase[start : start + length]).lower())
            ratios.append(likeness.ratio())
        return -max(ratios)

    return [_joined(phrase) for phrase in sorted(page.phrases, key=distance)[:_NEAREST]]


@functools.lru_cache(4096)
def _shape(text: str) -> str:
    """Return the text without spaces, and with one spelling for the signs that look alike."""
    text = re.sub(r"(?<=[a-z])[A-Z]", lambda capital: capital.group().lower(), text.translate(_ALIKE))
    return "".join(text.split())


@functools.lru_cache(4096)
def _bare_shape(text: str) -> str:
    """Return the shape without accents or capitals, which the other models get wrong with confidence."""
    signs = unicodedata.normalize("NFD", text.lower())
    return _shape("".join(sign for sign in signs if not unicodedata.combining(sign)))


def _spans(words: Line, length: int) -> Iterator[slice]:
    """The runs of words that have about so many letters."""
    for start in range(len(words)):
        letters = 0
        for end in range(start, len(words)):
            letters += len(words[end].text)
            if letters >= 0.6 * length:
                yield slice(start, end + 1)
            if letters > length + 2:
                break


def _may_be(words: Line, span: slice, shape: str, shape_of: Callable[[str], str]) -> bool:
    """Return whether that span differs little from the shape, and only in words that are not sure."""
    read = "".join(shape_of(word.text) for word in words[span])
    if shape in (read, read.rstrip(".,:;!?")) or read == shape[0] + shape[1:].replace("-", ""):
        return True
    trusts = [word.trust for word in words[span] for _ in word.text]
    allowed = max(1, len(shape) // (4 if min(trusts) else 3))
    if min(trusts) == Trust.SURE or len(shape) < 2 + min(trusts) or len(set(shape) - set(read)) > allowed:
        return False
    # What is missing at an end would be in the next word, if there is one.
    before, after = words[: span.start][-1:], words[span.stop :][:1]
    ends = {0: [word.trust for word in before], len(read): [word.trust for word in after]}
    slips = 0
    for kind, start, end, first, last in difflib.SequenceMatcher(None, read, shape, False).get_opcodes():
        if kind != "equal":
            if min(trusts[start:end] or ends.get(start) or trusts[max(0, start - 1) : end + 1]) == Trust.SURE:
                return False
            slips += max(end - start, last - first)
    return slips <= allowed


def _may_hold(row: Line, shape: str) -> Iterator[Line]:
    """Yield the parts of a row that may hold some Chinese or Japanese, in which no space ends a word."""
    for word in row:
        read = _bare_shape(word.text)
        same = sum(block.size for block in difflib.SequenceMatcher(None, read, shape).get_matching_blocks())
        is_as_long = bool(_HAS_UNSPACED(read)) and abs(len(read) - len(shape)) <= len(shape) // 3
        has_room = word.bounds.width >= 0.6 * len(shape) * word.bounds.height  # as an icon has not
        if shape in read:
            may_be = True
        elif (
            word.trust is Trust.SURE
        ):  # even then, one sign may have been taken for another that is much like it
            may_be = len(read) == len(shape) > 2 and same == len(shape) - 1
        else:
            may_be = 2 * same >= len(shape) or (is_as_long and has_room and not word.trust)
        if may_be:
            yield [word]
    for pair in itertools.pairwise(row):
        one, other = (_bare_shape(word.text) for word in pair)
        if shape in one + other and shape not in one and shape not in other:
            yield list(pair)


def _whole_words(wanted: str) -> re.Pattern[str]:
    """Punctuation may stand round them, but "5" is not in "-5" or "5.2", nor "notes" in "notes.txt"."""
    words = re.escape(" ".join(plain(wanted).translate(_STROKES).split()))
    words = words.replace(r"\.\.\.", r"\.+")  # Tesseract loses count of dots
    if _HAS_UNSPACED(wanted):  # its spaces are not read, and a mnemonic may follow it, as in "保存(S)"
        return re.compile(
            words.replace("\\ ", " ?").join([r"(?<![^\s(\[「、。])", r"(?![^\s(.,:;!?)\]」、。])"])
        )
    if wanted.strip(" :").lower() in set(TWINS):  # with no other letter to go by, its case does not show
        words = f"(?i:{words})"
    return re.compile(rf"""(?<!\S)[("'\[«]*{words}[.,:;!?)"'\]»]*(?!\S)""")


def _matches(phrase: Line, pattern: re.Pattern[str], folding: dict[int, int]) -> Iterator[Line]:
    """For each match, the words that it touches."""
    text = " ".join(word.text for word in phrase).translate(folding)
    for match in patterns.matches(pattern.pattern, pattern.flags, text):
        if found := match.text.strip():
            first = text.count(" ", 0, text.index(found, match.start))
            yield phrase[first : first + found.count(" ") + 1]


def _sightings(found: list[Line]) -> list[Sighting]:
    return in_reading_order(list(dict.fromkeys(map(_joined, found))))


def _joined(words: Line) -> Sighting:
    """The middle of wrapped text may be on other words, so its bounds are those of its longest part."""
    bounds = max(map(box_of, _parts(words)), key=lambda box: box.width)
    return Sighting(bounds, " ".join(word.text for word in words))


def _parts(words: Line) -> list[Line]:
    """One for each line that they are wrapped over."""
    wraps = [at for at in range(1, len(words)) if words[at].bounds.x <= words[at - 1].bounds.x]
    return [words[start:end] for start, end in itertools.pairwise([0, *wraps, len(words)])]
