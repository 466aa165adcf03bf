"""The agent's hand: single events, aimed in frame pixels. Pacing them is the runtime's job."""

import contextlib
from collections.abc import Iterator, Sequence

from ..scene.decoration import Decoration
from ..scene.layout import Layout
from ..scene.surface import Surface
from ..scene.windows import Popup, Window, window_of
from .keymap import INSERT, MODIFIER_KEYS, Keymap, ModifierTracker, Stroke
from .pointer import BUTTONS
from .seat import Seat
from .window_manager import Point, Shortcut, WindowManager

_ESCAPE, _CAPS_LOCK = 1, 58
_LOCK_MASK = 2
# Apps repeat a held key themselves, at a rate and after a delay in milliseconds that they are told.
_REPEAT, _NO_REPEAT = (25, 600), (0, 0)
_NO_NEW_REPEAT = (25, 60_000)  # while a key repeats, since Qt would then divide by a rate of 0


class Agent:
    def __init__(self, seat: Seat) -> None:
        self.hand = seat.agent
        self.position: tuple[float, float] | None = None
        self.held: dict[int, Stroke] = {}  # by keysym, in the order they went down
        self.repeating: set[int] = set()  # those of them that the app may repeat
        self.addressed: Window | None = None  # the window that got the last key, or the pointer
        self._seat = seat
        self._keymap = Keymap()
        self._modifiers = ModifierTracker()
        self._manager = WindowManager(seat.scene)
        self._pressed_at: Point | None = None
        self._pressed_outside: list[Popup] = []  # what was open at the last press on a title bar

    @property
    def has_the_app_to_itself(self) -> bool:
        """Whether the app has the agent's focus and clipboard, and nothing counts as the person's."""
        seat = self._seat
        return (
            not seat.person_may_be_acting
            and not seat.clipboard.owned_by_other_than(self.hand)
            and seat.keyboard.window is seat.scene.active
        )

    def take_turn(self, pastes_primary: bool = False) -> None:
        self.addressed = None
        self._seat.give_turn(self.hand, pastes_primary)
        self._seat.keyboard.focus(self._seat.scene.active)

    def has_keys_for(self, keysyms: Sequence[int]) -> bool:
        return all(keysym in self._keymap for keysym in keysyms)

    def lend_keys(self, keysyms: Sequence[int]) -> None:
        """Swap the keymap for one with these. The app must have read every key sent so far."""
        self._keymap = Keymap(keysyms)
        self.hand.keymap = self._seat.file_of(self._keymap)

    def is_for_the_screen(self, keysyms: Sequence[int]) -> bool:
        """Whether pressing these keys now would switch or close a window, and not reach the app."""
        keys = [self._keymap.stroke(keysym).key for keysym in keysyms if keysym in self._keymap]
        return bool(keys and self._manager.shortcut(keys[-1], [*self._held_keys(), *keys]))

    def key_down(self, keysym: int, repeats: bool = False) -> None:
        """Press a key. Unless it `repeats`, it counts once, however late the app reads its release."""
        if keysym in self.held:
            return
        stroke = self._keymap.stroke(keysym)
        if shortcut := self._manager.shortcut(stroke.key, self._held_keys()):
            return self._use_shortcut(shortcut)
        self._show_held_modifiers()
        self.held[keysym] = stroke
        if repeats and stroke.key not in MODIFIER_KEYS:
            self.repeating.add(keysym)
            self.hand.repeat = _REPEAT
        else:
            self.hand.repeat = _NO_NEW_REPEAT if self.repeating else _NO_REPEAT
        self.take_turn(pastes_primary=stroke.key == INSERT)
        self.addressed = self._seat.keyboard.window
        if stroke.key == _ESCAPE:
            self._seat.cancel_drag()
        for key in (*stroke.modifiers, stroke.key):
            self._key(key, True)

    def key_up(self, keysym: int) -> None:
        self.repeating.discard(keysym)
        if stroke := self.held.pop(keysym, None):
            needed = {key for other in self.held.values() for key in (other.key, *other.modifiers)}
            for key in (stroke.key, *reversed(stroke.modifiers)):
                if key not in needed:
                    self._key(key, False)

    @contextlib.contextmanager
    def modifiers_lifted(self) -> Iterator[None]:
        """So that text is typed as it is, whatever the agent holds or has locked."""
        lifted = [keysym for keysym, stroke in self.held.items() if stroke.key in MODIFIER_KEYS]
        toggle = (True, False) if self.hand.modifiers.locked & _LOCK_MASK else ()
        for keysym in lifted:
            self.key_up(keysym)
        for pressed in toggle:
            self._key(_CAPS_LOCK, pressed)
        try:
            yield
        finally:
            for pressed in toggle:
                self._key(_CAPS_LOCK, pressed)
            for keysym in lifted:
                self.key_down(keysym)

    def move(self, x: float, y: float) -> None:
        seat = self._seat
        self._keep_turn()
        start, self.position = self.position or (x, y), (x, y)
        if self._manager.has_the_pointer:
            return self._manager.pointer_moved(x, y)
        layer = None
        if seat.scene.has_picture:
            layout = Layout(seat.scene, seat.scene.active)
            layer = layout.layer_at(x, y)
            if layout.decoration_at(x, y):
                if not (self.hand.buttons or seat.drag) and (owner := self._owner_of_an_x11_menu()):
                    # Only its app can close that menu, and a press just past the window hits no widget.
                    return seat.pointer.move(self.hand, owner, *owner.current.size)
            elif not layer and any(popup.dismisses_itself for popup in seat.scene.popups):
                layer = next((each for each in layout.layers if not each.decoration), None)
            # A held button keeps the pointer on its surface, unless it opened a menu to move into.
            in_menu = any(popup.grabbing for popup in seat.scene.popups)
            if seat.pointer.hand is self.hand and seat.pointer.buttons and not (in_menu and layer):
                layer = layout.layer_of(seat.pointer.surface) or layer
        surface, at = (layer.surface, layer.to_surface(x, y)) if layer else (None, (0.0, 0.0))
        self.addressed = window_of(surface) if surface else None
        if seat.drag:
            seat.drag.move(surface, *at)
        else:
            start = layer.to_surface(*start) if layer else at
            seat.pointer.move(self.hand, surface, *at, by=(at[0] - start[0], at[1] - start[1]))

    def aim(self) -> None:
        """Point again at the same place, where another window may be by now."""
        if self.position:
            self.move(*self.position)

    def button_down(self, button: int) -> None:
        seat = self._seat
        self.take_turn(pastes_primary=button == BUTTONS["middle"])
        self._show_held_modifiers()
        self.aim()
        self._pressed_at = self.position
        if self.position and self._decoration_at(self.position):
            self._pressed_outside = list(seat.scene.popups)
        self._activate_window_under_pointer()
        if not (seat.pointer.surface or seat.drag or self._manager.has_the_pointer):
            self._press_outside_the_apps(button)
        if button not in self.hand.buttons:
            self.hand.buttons.append(button)
            seat.pointer.button(button, True)

    def button_up(self, button: int) -> None:
        if button not in self.hand.buttons:
            return
        self._keep_turn()
        self.hand.buttons.remove(button)
        seat = self._seat
        if self._manager.has_the_pointer:
            if self.position and not self.hand.buttons:
                self._manager.release(self.position)
                self.aim()
        elif seat.drag and not self.hand.buttons:
            drag, seat.drag = seat.drag, None
            drag.drop()
            self.aim()
        elif seat.pointer.hand is self.hand:
            seat.pointer.button(button, False)

    def drag_window(self, window: Window) -> None:
        """Start to move a window on a screen, as its app asks when its own title bar is dragged."""
        scene, pointer = self._seat.scene, self._seat.pointer
        is_held = pointer.hand is self.hand and pointer.buttons and window.mapped
        if scene.screen and is_held and self._pressed_at:
            self._manager.begin_move(window, self._pressed_at)
            if self._manager.has_the_pointer:
                pointer.withdraw()
                self.aim()

    def turn_wheel(self, axis: int, direction: int) -> None:
        self.take_turn()
        self.aim()
        self._seat.pointer.turn_wheel(axis, direction)

    def _press_outside_the_apps(self, button: int) -> None:
        scene = self._seat.scene
        if any(popup.grabbing for popup in scene.popups):
            scene.dismiss_menus()
        elif self.position and (under := self._decoration_at(self.position)):
            self._manager.press(under, button, self.position, self._seat.services.now())

    def _decoration_at(self, point: Point) -> Decoration | None:
        scene = self._seat.scene
        return Layout(scene, scene.active).decoration_at(*point) if scene.screen else None

    def _owner_of_an_x11_menu(self) -> Surface | None:
        """Return the window of an open X11 menu. A popup that has outlasted a press outside it is no menu."""
        for popup in self._seat.scene.popups:
            is_menu = popup.dismisses_itself and popup.takes_input and popup not in self._pressed_outside
            if is_menu and (window := window_of(popup.surface)):
                return window.surface
        return None

    def _held_keys(self) -> list[int]:
        return [stroke.key for stroke in self.held.values()]

    def _use_shortcut(self, shortcut: Shortcut) -> None:
        """Carry out a shortcut of the screen. The app loses the focus meanwhile, and its modifiers with it.

        It must not see Alt go up. That would be a tap of Alt alone, which moves the focus to a menu bar.
        """
        seat = self._seat
        self.take_turn()
        seat.keyboard.focus(None)
        for key in MODIFIER_KEYS.intersection(self.hand.keys):
            self._key(key, False)
        self._manager.carry_out(shortcut)
        seat.keyboard.focus(seat.scene.active)

    def _show_held_modifiers(self) -> None:
        """Press again the modifiers that a shortcut took from the app, if they are still held."""
        for key in MODIFIER_KEYS.intersection(self._held_keys()):
            self._key(key, True)

    def _keep_turn(self) -> None:
        """Apps act on a motion or a release too, so neither may arrive in the person's turn."""
        if self._seat.turn is not self.hand:
            self.take_turn()

    def _activate_window_under_pointer(self) -> None:
        seat = self._seat
        window = seat.pointer.surface and window_of(seat.pointer.surface)
        if window and window.mapped and window.wants_focus and not seat.scene.popups:
            seat.scene.activate(window)

    def _key(self, key: int, pressed: bool) -> None:
        if pressed == (key in self.hand.keys):
            return
        self._seat.keyboard.key(self.hand, key, pressed)
        self.hand.modifiers = self._modifiers.update(key, pressed)
        if self._seat.turn is self.hand:
            self._seat.keyboard.show(self.hand)
