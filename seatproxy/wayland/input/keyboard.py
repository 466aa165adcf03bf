"""The keyboard as the app sees it.

Each hand has its own keymap, repeat rate, modifiers and held keys. When the other hand acts, the
app is sent the difference, so that one hand's Shift never changes the other's letters.
"""

import struct
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from ..scene.windows import Window
from ..wire.link import Link, Resource
from .hands import Hand, KeymapFile, Modifiers, Stamps
from .keymap import MODIFIER_KEYS

_XKB_V1 = 1


class Keyboard:
    def __init__(self, stamps: Stamps, hand: Hand, before_enter: Callable[[Link], None]) -> None:
        self.window: Window | None = None
        self._stamps = stamps
        self._before_enter = before_enter
        self._hand = hand
        self._keys: list[int] = []
        self._modifiers = Modifiers()
        self._setups: WeakKeyDictionary[Resource, tuple[KeymapFile, tuple[int, int]]] = WeakKeyDictionary()

    def add(self, keyboard: Resource) -> None:
        self._set_up(keyboard)
        if self.window and self.window.surface.resource.link is keyboard.link:
            self._enter(keyboard, self.window)

    def focus(self, window: Window | None) -> None:
        if window is self.window:
            return
        if old := self.window:
            surface = old.surface.resource
            self._emit("leave", self._serial(), surface)
            for text_input in surface.link.each("zwp_text_input_v3"):
                text_input.emit("leave", surface)
            old.controls.show_activated(False)
        self.window = window
        self._keys = [key for key in self._keys if key in MODIFIER_KEYS]
        if window:
            surface = window.surface.resource
            window.controls.show_activated(True)
            self._before_enter(surface.link)
            for keyboard in self._devices():
                self._set_up(keyboard)
                self._enter(keyboard, window)
            for text_input in surface.link.each("zwp_text_input_v3"):
                text_input.emit("enter", surface)

    def release_in_each(self, keys: dict[Window, int]) -> None:
        """Send each of these windows the release of a key, and put the focus back.

        It is all one burst, so an app that acts on the focus only after a round trip sees no change.
        """
        focused = self.window

        def move_to(window: Window | None) -> None:
            if self.window:
                self._emit("leave", self._serial(), self.window.surface.resource)
            self.window = window
            if window:
                self._before_enter(window.surface.resource.link)  # a leave ends the clipboard's offer
                for keyboard in self._devices():
                    self._set_up(keyboard)
                    self._enter(keyboard, window)

        for window, key in keys.items():
            move_to(window)
            self._emit("key", self._serial(), self._stamps.time(), key, False)
        move_to(focused)

    def show(self, hand: Hand) -> None:
        """Bring the app's view into line with that hand."""
        switching = hand is not self._hand
        for key in reversed(self._keys.copy()):
            if switching or key not in hand.keys:
                self._send_key(key, False)
        self._hand = hand
        # A client forgets its modifiers when it gets a keymap.
        forgotten = sum(self._set_up(keyboard) for keyboard in self._devices())
        if switching:
            for key in hand.keys:
                if key in MODIFIER_KEYS:
                    self._send_key(key, True)
        if forgotten or hand.modifiers != self._modifiers:
            self._modifiers = hand.modifiers
            self._emit("modifiers", self._serial(), *hand.modifiers)

    def key(self, hand: Hand, key: int, pressed: bool) -> None:
        """Record a key going down or up, and pass it on if that hand is the one on show."""
        if pressed == (key in hand.keys):
            return
        if pressed:
            hand.keys.append(key)
        else:
            hand.keys.remove(key)
        if hand is self._hand and pressed != (key in self._keys):
            self._send_key(key, pressed)

    def _send_key(self, key: int, pressed: bool) -> None:
        if pressed:
            self._keys.append(key)
        else:
            self._keys.remove(key)
        self._emit("key", self._serial(), self._stamps.time(), key, pressed)

    def _set_up(self, keyboard: Resource) -> bool:
        """Returns whether a keymap was sent."""
        keymap, repeat = self._setups.get(keyboard, (None, None))
        if keymap != self._hand.keymap:
            keyboard.emit("keymap", _XKB_V1, *self._hand.keymap)
        if repeat != self._hand.repeat:
            keyboard.emit("repeat_info", *self._hand.repeat)
        self._setups[keyboard] = self._hand.keymap, self._hand.repeat
        return keymap != self._hand.keymap

    def _enter(self, keyboard: Resource, window: Window) -> None:
        held = struct.pack(f"{len(self._keys)}I", *self._keys)
        keyboard.emit("enter", self._serial(), window.surface.resource, held)
        keyboard.emit("modifiers", self._serial(), *self._modifiers)

    def _serial(self) -> int:
        return self._stamps.serial(self._hand)

    def _devices(self) -> list[Resource]:
        return self.window.surface.resource.link.each("wl_keyboard") if self.window else []

    def _emit(self, name: str, *args: Any) -> None:
        for keyboard in self._devices():
            keyboard.emit(name, *args)
