"""Works out the text or key name that a key press stands for, on the person's or the agent's keyboard."""

import functools
from collections.abc import Iterable

from ...linux import xkb
from ...wayland.input.hands import Modifiers
from ...wayland.input.keymap import SHIFT, us_strokes
from .events import Stroke

_MASKS = {"ctrl": 4, "alt": 8, "super": 64, "shift": 1}  # Control, Mod1, Mod4 and Shift
_MODIFIER_NAMES = {"Control": "ctrl", "Alt": "alt", "Meta": "alt", "Super": "super", "Shift": "shift"}
_SILENT: tuple[str, ...] = ("Caps_Lock", "Num_Lock", "Shift_Lock", "Mode_switch", "Hyper_", "NoSymbol")
_SILENT += ("ISO_L", "ISO_Next", "ISO_Prev")
_NAMES = {"Return": "Enter", "BackSpace": "Backspace", "ISO_Left_Tab": "Tab", "space": "Space"}
_NAMES |= {"Prior": "PageUp", "Next": "PageDown"} | {
    way: f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")
}


class Layout:
    """The person's keyboard layout. It follows dead keys and the compose key, so give it every key."""

    def __init__(self, keymap: bytes) -> None:
        self._keymap = xkb.Keymap(keymap)
        self._state = xkb.State(self._keymap)
        self._composing = False

    def repeats(self, key: int) -> bool:
        return self._keymap.repeats(key)

    def stroke(self, key: int, modifiers: Modifiers) -> Stroke | None:
        """Return what the key types, or None for a key that only changes the next one."""
        self._state.set_modifiers(*modifiers)
        keysym, held = self._state.keysym(key), held_in(modifiers)
        name = xkb.name_of(keysym)
        if _only_modifies(name):
            return None
        if self._composing or name.startswith(("dead_", "Multi_key")):
            return self._compose(keysym)
        if not _character(keysym).isascii() and set(held) - {"shift"}:  # apps then go by the key's place
            keysym = next((sym for sym, stroke in us_strokes().items() if stroke == (key, ())), keysym)
        return stroke_of(keysym, held)

    def _compose(self, keysym: int) -> Stroke | None:
        text = self._composer.feed(keysym)
        self._composing = text is None
        return Stroke(text) if text else None

    @functools.cached_property
    def _composer(self) -> xkb.Composer:
        return xkb.Composer("en_US.UTF-8")


def held_in(modifiers: Modifiers) -> list[str]:
    return [name for name, mask in _MASKS.items() if (modifiers.depressed | modifiers.latched) & mask]


def modifiers_among(keysyms: Iterable[int]) -> list[str]:
    names = {_MODIFIER_NAMES.get(xkb.name_of(keysym).partition("_")[0]) for keysym in keysyms}
    return [name for name in _MASKS if name in names]


def shifted(keysym: int) -> int:
    """Return the keysym that the same key gives with Shift, on the agent's US keyboard."""
    key = us_strokes()[keysym].key if _character(keysym) and keysym in us_strokes() else None
    return next((each for each, stroke in us_strokes().items() if stroke == (key, (SHIFT,))), keysym)


def stroke_of(keysym: int, held: list[str]) -> Stroke | None:
    """Return what the keysym types with those modifiers held, or None if it is a modifier itself."""
    character, name = _character(keysym), xkb.name_of(keysym)
    if _only_modifies(name):
        return None
    if character and not set(held) - {"shift"}:
        return Stroke(character)
    if character.strip():
        is_shifted_sign = character.lower() == character.upper() and not character.isdigit()
        return Stroke(
            key="+".join([*(n for n in held if n != "shift" or not is_shifted_sign), character.lower()])
        )
    name = name.removeprefix("KP_")
    return Stroke(key="+".join([*held, _NAMES.get(name, name)]))


def _only_modifies(name: str) -> bool:
    return name != "ISO_Left_Tab" and (name.partition("_")[0] in _MODIFIER_NAMES or name.startswith(_SILENT))


def _character(keysym: int) -> str:
    character = xkb.text_of(keysym)
    return character if character.isprintable() or character == "\xa0" else ""
