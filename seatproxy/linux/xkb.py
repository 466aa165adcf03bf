"""The system's libxkbcommon, by ctypes: its binding on PyPI has no wheel. Keys are evdev codes."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from typing import Any

from seatproxy.errors import Error, MissingProgram

from . import packages

KEY_OFFSET = 8  # from an evdev code to XKB's and X11's

_TEXT_V1, _CASE_INSENSITIVE, _COMPOSING = 1, 1, 1
_DEPRESSED, _LATCHED, _LOCKED = 1, 2, 4
_LONGEST_TEXT = 256  # of a name, or of what a key or a compose sequence types

# The type of the result, then of each argument
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "xkb_keysym_from_name": (c_uint32, c_char_p, c_int),
    "xkb_keysym_get_name": (c_int, c_uint32, c_char_p, c_size_t),
    "xkb_keysym_to_utf8": (c_int, c_uint32, c_char_p, c_size_t),
    "xkb_context_new": (c_void_p, c_int),
    "xkb_context_unref": (None, c_void_p),
    "xkb_keymap_new_from_string": (c_void_p, c_void_p, c_char_p, c_int, c_int),
    "xkb_keymap_get_as_string": (c_void_p, c_void_p, c_int),
    "xkb_keymap_key_get_name": (c_char_p, c_void_p, c_uint32),
    "xkb_keymap_key_repeats": (c_int, c_void_p, c_uint32),
    "xkb_keymap_unref": (None, c_void_p),
    "xkb_state_new": (c_void_p, c_void_p),
    "xkb_state_update_key": (c_int, c_void_p, c_uint32, c_int),
    "xkb_state_update_mask": (c_int, c_void_p, *[c_uint32] * 6),
    "xkb_state_serialize_mods": (c_uint32, c_void_p, c_int),
    "xkb_state_key_get_syms": (c_int, c_void_p, c_uint32, POINTER(POINTER(c_uint32))),
    "xkb_state_key_get_one_sym": (c_uint32, c_void_p, c_uint32),
    "xkb_state_key_get_utf8": (c_int, c_void_p, c_uint32, c_char_p, c_size_t),
    "xkb_state_unref": (None, c_void_p),
    "xkb_compose_table_new_from_locale": (c_void_p, c_void_p, c_char_p, c_int),
    "xkb_compose_table_unref": (None, c_void_p),
    "xkb_compose_state_new": (c_void_p, c_void_p, c_int),
    "xkb_compose_state_feed": (c_int, c_void_p, c_uint32),
    "xkb_compose_state_get_status": (c_int, c_void_p),
    "xkb_compose_state_get_utf8": (c_int, c_void_p, c_char_p, c_size_t),
    "xkb_compose_state_unref": (None, c_void_p),
}
_free = ctypes.CFUNCTYPE(None, c_void_p)(("free", ctypes.CDLL(None)))


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL("libxkbcommon.so.0")
    except OSError as error:
        raise MissingProgram(
            f"The keyboard needs libxkbcommon: {error}. Install it ({packages.advice('libxkbcommon0')})."
        ) from None
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def keysym_named(name: str, any_case: bool = False) -> int:
    """Return the keysym that has this name, or 0 if there is none."""
    return int(library().xkb_keysym_from_name(name.encode("ascii"), _CASE_INSENSITIVE if any_case else 0))


def name_of(keysym: int) -> str:
    return _written_by(library().xkb_keysym_get_name, keysym)


def text_of(keysym: int) -> str:
    return _written_by(library().xkb_keysym_to_utf8, keysym)


def _written_by(function: Callable[..., int], *arguments: int) -> str:
    buffer = ctypes.create_string_buffer(_LONGEST_TEXT)
    function(*arguments, buffer, len(buffer))
    return buffer.value.decode()


class _Object:
    """Owns one reference to a libxkbcommon object. In C each holds those that it was made from."""

    _pointer = 0

    def __init__(self, pointer: int | None, unref: Callable[[int], None], failure: str) -> None:
        if not pointer:
            raise Error(f"libxkbcommon could not {failure}.")
        self._pointer, self._unref = pointer, unref

    def __del__(self) -> None:
        if self._pointer:
            self._unref(self._pointer)

    @property
    def _as_parameter_(self) -> c_void_p:
        """The pointer that ctypes passes for this object."""
        return c_void_p(self._pointer)


def _context() -> _Object:
    lib = library()
    return _Object(lib.xkb_context_new(0), lib.xkb_context_unref, "find its keyboard data")


class Keymap(_Object):
    def __init__(self, text: bytes) -> None:
        pointer = library().xkb_keymap_new_from_string(_context(), text, _TEXT_V1, 0)
        super().__init__(pointer, library().xkb_keymap_unref, "compile a keymap")

    def text(self) -> bytes:
        """Return the keymap as text that includes no other file."""
        whole = _Object(library().xkb_keymap_get_as_string(self, _TEXT_V1), _free, "write a keymap")
        return ctypes.string_at(whole._as_parameter_)

    def name_of(self, key: int) -> str:
        return str(library().xkb_keymap_key_get_name(self, key + KEY_OFFSET).decode())

    def repeats(self, key: int) -> bool:
        return bool(library().xkb_keymap_key_repeats(self, key + KEY_OFFSET))


class State(_Object):
    """The modifiers and group in force, and so what each key means."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__(library().xkb_state_new(keymap), library().xkb_state_unref, "make a keyboard")

    def update_key(self, key: int, pressed: bool) -> None:
        library().xkb_state_update_key(self, key + KEY_OFFSET, pressed)

    def set_modifiers(self, depressed: int, latched: int, locked: int, group: int) -> None:
        library().xkb_state_update_mask(self, depressed, latched, locked, 0, 0, group)

    def modifiers(self) -> list[int]:
        """Return the masks of the depressed, latched and locked modifiers."""
        return [library().xkb_state_serialize_mods(self, part) for part in (_DEPRESSED, _LATCHED, _LOCKED)]

    def keysyms(self, key: int) -> list[int]:
        found = POINTER(c_uint32)()
        count = library().xkb_state_key_get_syms(self, key + KEY_OFFSET, found)
        return [found[index] for index in range(count)]

    def keysym(self, key: int) -> int:
        """Return a key's keysym with Caps Lock applied, or 0 unless the key has exactly one."""
        return int(library().xkb_state_key_get_one_sym(self, key + KEY_OFFSET))

    def text(self, key: int) -> str:
        return _written_by(library().xkb_state_key_get_utf8, self._pointer, key + KEY_OFFSET)


class Composer(_Object):
    """Follows dead keys and the compose key."""

    def __init__(self, locale: str) -> None:
        lib, failure = library(), f"load the compose table of {locale}"
        pointer = lib.xkb_compose_table_new_from_locale(_context(), locale.encode(), 0)
        table = _Object(pointer, lib.xkb_compose_table_unref, failure)
        super().__init__(lib.xkb_compose_state_new(table, 0), lib.xkb_compose_state_unref, failure)

    def feed(self, keysym: int) -> str | None:
        """Take a keysym. Return None in the middle of a sequence, and else the text, which may be empty."""
        library().xkb_compose_state_feed(self, keysym)
        if library().xkb_compose_state_get_status(self) == _COMPOSING:
            return None
        return _written_by(library().xkb_compose_state_get_utf8, self._pointer)
