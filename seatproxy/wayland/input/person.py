"""The person's hand: what the compositor's seat reports, fed into ours."""

from collections import deque
from collections.abc import Callable

from ..scene.surface import Surface
from ..scene.windows import Window, window_of
from .chosen_window import ChosenWindow
from .hands import Modifiers
from .keymap import INSERT, MODIFIER_KEYS
from .pointer import BUTTONS, Pointer
from .seat import Seat

_LONGEST_DELAY_SECONDS = 1.0


class Person:
    def __init__(self, seat: Seat, headless: bool) -> None:
        self.hand = seat.person
        self.last_used: float | None = None  # when they last pressed or scrolled in the app
        self.window: Window | None = None  # where the compositor has their keyboard
        self.surface: Surface | None = None  # and their pointer
        self.chosen = ChosenWindow(seat, headless)
        self._position = (0.0, 0.0)
        self._seat = seat
        self._delayed: deque[Callable[[], None]] | None = None
        self._delayed_since = 0.0

    @property
    def is_delayed(self) -> bool:
        return self._delayed is not None

    @property
    def means_to_type_here(self) -> bool:
        return self.chosen.includes(self.window)

    def delay(self) -> None:
        """Keep their input back until `resume`, but none of it for more than a second.

        Otherwise they could take the turn in the middle of an action of the agent, and the app would
        finish that action with their clipboard.
        """
        if self._delayed and self._seat.services.now() > self._delayed_since + _LONGEST_DELAY_SECONDS / 2:
            self.resume()  # now, and not in the middle of the action that is about to begin
        if self._delayed is None:
            self._delayed = deque()

    def resume(self) -> None:
        delayed, self._delayed = self._delayed, None
        while delayed:
            delayed.popleft()()

    def receive(self, event: Callable[[], None]) -> None:
        """Handle an event of the compositor's seat: now or, during a delay, after it."""
        delayed = self._delayed
        if delayed is None:
            return event()
        if not delayed:
            self._delayed_since = self._seat.services.now()
            self._seat.services.after(_LONGEST_DELAY_SECONDS, lambda: self.resume() if delayed else None)
        delayed.append(event)

    def focus(self, window: Window | None, by_choice: bool = False) -> None:
        seat = self._seat
        self.window = window if window in seat.scene.windows else None
        if not window:
            self.hand.keys.clear()
            self.set_modifiers(self.hand.modifiers._replace(depressed=0, latched=0))
            return
        if by_choice:
            self.chosen.window = window
        if self.window and seat.turn is self.hand:
            seat.keyboard.focus(self.window)

    def confirm_focus_left(self) -> None:
        """The compositor's leave was not just the first half of a move to one of the app's menus."""
        if not self.window:
            self.chosen.window = None
            if self._seat.turn is self.hand:
                self._seat.keyboard.focus(None)

    def key(self, key: int, pressed: bool) -> None:
        if pressed and self.means_to_type_here:
            self.take_turn(pastes_primary=key == INSERT)
        elif pressed and key not in MODIFIER_KEYS:  # those may be for the click that chooses the window
            return
        self._seat.keyboard.key(self.hand, key, pressed)
        self._seat.observer.key(key, pressed)

    def set_modifiers(self, modifiers: Modifiers) -> None:
        self.hand.modifiers = modifiers
        if self._seat.turn is self.hand:
            self._seat.keyboard.show(self.hand)

    def move(self, surface: Surface, x: float, y: float) -> None:
        self.surface, self._position = surface, (x, y)
        self._seat.observer.pointed(surface, x, y)
        if not (self._seat.agent_is_acting or self._seat.agent.buttons):
            self._take_pointer()

    def leave(self) -> None:
        self.surface = None
        self.hand.buttons.clear()
        if self._seat.pointer.hand is self.hand:
            self._seat.pointer.withdraw()

    def button(self, button: int, pressed: bool) -> None:
        self._seat.observer.button(button, pressed)
        if pressed:
            self.chosen.window = window_of(self.surface) if self.surface else None
            self.hand.buttons.append(button)
            self.take_turn(pastes_primary=button == BUTTONS["middle"])
            self._take_pointer()
        elif button in self.hand.buttons:
            self.hand.buttons.remove(button)
        if self._seat.pointer.hand is self.hand:
            self._seat.pointer.button(button, pressed)

    def scrolling(self) -> Pointer:
        self.take_turn()
        self._take_pointer()
        return self._seat.pointer

    def end_frame(self) -> None:
        if self._seat.pointer.hand is self.hand:
            self._seat.pointer.emit("frame")

    def take_turn(self, pastes_primary: bool = False) -> None:
        seat = self._seat
        self.last_used = seat.services.now()
        seat.give_turn(self.hand, pastes_primary)
        if self.window in seat.scene.windows:
            seat.keyboard.focus(self.window)
        elif seat.scene.backdrop:  # which the compositor focuses as a whole
            seat.keyboard.focus(seat.scene.active)

    def _take_pointer(self) -> None:
        seat = self._seat
        seat.cancel_drag()
        seat.agent.buttons.clear()
        mapped = self.surface if self.surface and self.surface.current.buffer else None
        seat.pointer.move(self.hand, mapped, *self._position)
