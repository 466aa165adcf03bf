"""From what people call a key, or the text they want, to keysyms."""

import re
import sys
import unicodedata

from seatproxy.errors import UnknownKey, UsageError
from seatproxy.linux import xkb

from .keymap import foreign

# Names from browsers, pyautogui and keycaps, in lower case and without separators
_ALIASES = {
    "Control_L": "ctrl control ctl controlleft ctrlleft controlormeta",
    "Control_R": "controlright ctrlright",
    "Shift_L": "shift shiftleft",
    "Shift_R": "shiftright",
    "Alt_L": "alt option altleft",
    "Alt_R": "altright",
    "Super_L": "super meta cmd command win windows logo metaleft",
    "Super_R": "metaright",
    "ISO_Level3_Shift": "altgr altgraph",
    "Return": "enter",
    "Escape": "esc",
    "BackSpace": "backspace",
    "Delete": "del",
    "Insert": "ins",
    "space": "spacebar",
    "Left": "arrowleft",
    "Right": "arrowright",
    "Up": "arrowup",
    "Down": "arrowdown",
    "Page_Up": "pageup pgup",
    "Page_Down": "pagedown pgdn pgdown",
    "Caps_Lock": "capslock",
    "Num_Lock": "numlock",
    "Scroll_Lock": "scrolllock",
    "Print": "printscreen prtsc",
    "Menu": "contextmenu",
    "KP_Enter": "numpadenter",
    "grave": "backquote backtick",
    "apostrophe": "quote",
}
_KEYSYM_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_CONTROL_KEYSYMS = {"\n": 0xFF0D, "\r": 0xFF0D, "\t": 0xFF09}
_MOST_KEYS = 32
_LAST_KEYSYM = 0x1FFFFFFF  # libxkbcommon 1.5 takes any 32-bit number for a name
_MODIFIER_KEYSYMS = frozenset({0xFFE1, 0xFFE2, 0xFFE3, 0xFFE4, *range(0xFFE7, 0xFFEF), 0xFE03})
_TYPING_MODIFIERS = frozenset({0xFFE1, 0xFFE2, 0xFE03})  # both Shifts, and AltGr


def keysym_of(character: str) -> int:
    code = ord(character)
    return _CONTROL_KEYSYMS.get(character) or (code if code < 0x100 else 0x1000000 + code)


def parse_chord(chord: str) -> list[int]:
    """The keysyms of "ctrl+shift+t", in the order they go down."""
    names = re.findall(r"\s*(\+|[^+]+?)\s*(?:\+(?=.)|$)", chord) if len(chord) > 1 else [chord]
    if not chord or "".join("+".join(names).split()) != "".join(chord.split()):
        raise UnknownKey(f"{chord!r} is not a key combination. Write it like 'ctrl+a', or 'ctrl++' for plus.")
    # In a chord a capital names the keycap: Ctrl+A is ctrl+a. Alone, it is the capital letter.
    keysyms = [_parse_key(name.lower() if len(name) == 1 < len(names) else name) for name in names]
    if len(keysyms) > _MOST_KEYS:
        raise UnknownKey(f"{chord!r} has more than {_MOST_KEYS} keys.")
    if len(keysyms) > 1:
        _check_modifiers_exist(chord, keysyms)
    return keysyms


def character_of(chord: str) -> str:
    """Return the character that a chord such as "a" or "shift+a" types. Empty for any other chord."""
    try:
        *held, keysym = parse_chord(chord)
    except UnknownKey:
        return ""
    character = xkb.text_of(keysym)
    if not (character.isprintable() and _TYPING_MODIFIERS.issuperset(held)):
        return ""
    return character.upper() if held else character


def parse_modifiers(chord: str) -> list[int]:
    keysyms = parse_chord(chord) if chord else []
    if not _MODIFIER_KEYSYMS.issuperset(keysyms):
        raise UnknownKey(
            f"{chord!r} is not a set of modifiers. Use ctrl, shift, alt and super, joined by '+'."
        )
    _check_modifiers_exist(chord, keysyms)
    return keysyms


def _check_modifiers_exist(chord: str, keysyms: list[int]) -> None:
    """Such a key could be lent a place like any symbol, but would modify nothing there."""
    if _MODIFIER_KEYSYMS.intersection(foreign(keysyms)):
        raise UnknownKey(f"The keyboard lacks a modifier of {chord!r}. Use ctrl, shift, alt and super.")


def _parse_key(name: str) -> int:
    if len(name) == 1 and _is_typable(name):
        return keysym_of(name)
    plain = re.sub(r"[-_ ]", "", name.lower())
    known = _KEYSYM_NAMES.get(plain) or re.sub(r"^(?:key|digit)(.)$", r"\1", plain)
    if name.isascii() and name.isprintable():
        for spelling, any_case in ((name, False), (known, False), (name, True), (known, True)):
            if 0 < (keysym := xkb.keysym_named(spelling, any_case)) <= _LAST_KEYSYM:
                if keysym >> 24 == 1:  # a code point, as in "U20AC"
                    if (code := keysym & 0xFFFFFF) <= sys.maxunicode and _is_typable(chr(code)):
                        return keysym_of(chr(code))
                    break
                character = xkb.text_of(keysym) if 0x100 <= keysym < 0xFE00 else None
                return keysym_of(character) if character else keysym
    raise UnknownKey(
        f"There is no key named {name!r}. Use one character, a name such as 'Enter', 'ArrowLeft' or 'F5', "
        "or an XKB keysym name. A string is typed as text, not pressed."
    )


def _is_typable(character: str) -> bool:
    is_noncharacter = ord(character) & 0xFFFE == 0xFFFE or "\ufdd0" <= character <= "\ufdef"
    is_text = unicodedata.category(character) not in ("Cc", "Cs") and not is_noncharacter
    return is_text or character in _CONTROL_KEYSYMS


def check_text(text: str) -> str:
    """The text with one kind of line end. Refuses what no key press can produce."""
    if refused := [character for character in set(text) if not _is_typable(character)]:
        index = min(map(text.index, refused))
        raise UsageError(
            f"The text cannot be typed: U+{ord(text[index]):04X} at index {index} is a control code or not a "
            "character. Nothing was sent. Remove it. Keys such as Escape are pressed, not typed."
        )
    return re.sub(r"\r\n?", "\n", text)
