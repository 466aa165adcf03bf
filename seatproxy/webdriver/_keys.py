"""WebDriver's keys, which are characters of Unicode's private use area, as actions."""

import itertools
from collections.abc import Iterator

from ..actions import Action, Key, Text

_RELEASE = "\ue000"
_MOVES = "PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown Insert Delete"
_RUNS = {
    0xE001: "Cancel Help Backspace Tab Clear Enter Enter shift ctrl alt Pause Escape space "
    f"{_MOVES} ; = 0 1 2 3 4 5 6 7 8 9 * + , - . /",
    0xE031: "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 super",
    0xE040: "Zenkaku_Hankaku",
    0xE050: f"Shift_R Control_R Alt_R Super_R {_MOVES}",
}
_NAMES = {chr(code): name for first, run in _RUNS.items() for code, name in enumerate(run.split(), first)}
_MODIFIERS = "\ue008\ue009\ue00a\ue03d\ue050\ue051\ue052\ue053"


def name_of(character: str) -> str:
    return _NAMES.get(character, character)


def is_text(character: str) -> bool:
    return character not in _NAMES and character != _RELEASE


def typing(keys: str) -> Iterator[Action]:
    """Yield what sending those keys to an element does. A modifier is held until NULL, or the end."""
    held: list[str] = []
    for are_text, run in itertools.groupby(keys + _RELEASE, is_text):
        if are_text and not held:
            yield Text("".join(run))
            continue
        for character in run:
            if character == _RELEASE:
                yield from (Key(name, "up") for name in reversed(held))
                held.clear()
            elif character not in _MODIFIERS:
                yield Key(name_of(character))
            elif name_of(character) not in held:
                held.append(name_of(character))
                yield Key(held[-1], "down")
