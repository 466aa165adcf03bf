"""A page's text has one mark in place of each element inside it, such as a link or a paragraph."""

from collections.abc import Iterator, Sequence
from typing import Any

from . import atspi, roles
from .calls import Address, Bus, Method

MARK = "\ufffc"
_WORDED = {"group", "heading", "link", "list", "listitem", "text"}  # no field, which may hold a password
_MOST_LEVELS = 20


def spelled_out(bus: Bus, texts: Sequence[tuple[Address, str]], *, blocks: bool, depth: int = 0) -> list[str]:
    """Each with the words of its inline elements. With `blocks` also of the others, each on its own line."""
    calls = [(holder, atspi.link(index)) for holder, text in texts for index in range(text.count(MARK))]
    if not calls or depth == _MOST_LEVELS:
        return [text.replace(MARK, " ") for _, text in texts]
    links = list(map(atspi.address_in, bus.ask_all(calls)))
    elements = {link: atspi.address_in(found) for link, found in _ask(bus, links, atspi.LINKED).items()}
    kinds = _ask(bus, list(elements.values()), atspi.ROLE)
    worded = [element for element, kind in kinds.items() if roles.name_of(kind) in _WORDED]
    is_block = {
        element: not (attributes or {}).get("display", "inline").startswith("inline")
        for element, attributes in _ask(bus, worded, atspi.ATTRIBUTES).items()
    }
    offered = _ask(bus, [each for each in worded if blocks or not is_block[each]], atspi.INTERFACES)
    with_text = [element for element, names in offered.items() if atspi.HAS_TEXT in (names or [])]
    inner = [(element, text or "") for element, text in _ask(bus, with_text, atspi.text_up_to(-1)).items()]
    words = dict(zip(with_text, spelled_out(bus, inner, blocks=blocks, depth=depth + 1), strict=True))
    in_order = (link and elements[link] for link in links)
    parts = iter(
        [(words[each], is_block[each]) if each and each in words else (" ", False) for each in in_order]
    )
    return [_joined(text.split(MARK), parts) for _, text in texts]


def _joined(pieces: list[str], parts: Iterator[tuple[str, bool]]) -> str:
    """The pieces of a text, with the next of the parts between each two. A part may be a block."""
    lines, is_open = [pieces[0]] * bool(pieces[0]), bool(pieces[0])
    for piece in pieces[1:]:
        for words, is_block in filter(any, (next(parts), (piece, False))):
            if is_open and not is_block:
                lines[-1] += words
            else:
                lines.append(words.removesuffix("\n") if is_block else words)  # an empty one holds a <br>
            is_open = not is_block
    return "\n".join(lines)


def _ask(bus: Bus, addresses: Sequence[Address | None], method: Method) -> dict[Address, Any]:
    known = list(filter(None, addresses))
    return dict(zip(known, bus.ask_all([(each, method) for each in known]), strict=True))
