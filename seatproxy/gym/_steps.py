"""The steps that an agent's action is made of: the seat's own actions, and a few more."""

from dataclasses import dataclass, field, replace
from typing import Self

from ..actions import Action, Button, ButtonName, Key, points
from ._keys import keysyms_in


@dataclass(frozen=True)
class Copy:
    text: str


@dataclass(frozen=True)
class Settle:
    """Let the app finish drawing, so that a menu is there before it is clicked."""


Step = Action | Copy | Settle


@dataclass(frozen=True)
class InputState:
    """Where earlier actions left the pointer, and which keys and buttons they left down."""

    position: tuple[int, int]
    buttons: frozenset[ButtonName] = field(default_factory=frozenset)
    keys: frozenset[str] = field(default_factory=frozenset)
    caps_lock: bool = False

    def after(self, step: Step) -> Self:
        input_state = self
        if isinstance(step, Action) and (path := points(step)):
            input_state = replace(input_state, position=(int(path[-1][0]), int(path[-1][1])))
        if isinstance(step, Button):
            change = frozenset.union if step.state == "down" else frozenset.difference
            input_state = replace(input_state, buttons=change(input_state.buttons, {step.button}))
        if isinstance(step, Key):
            change = frozenset.union if step.state == "down" else frozenset.difference
            keys = keysyms_in(step.key)
            locks = step.state != "up" and "Caps_Lock" in keys
            input_state = replace(
                input_state, keys=change(input_state.keys, keys), caps_lock=input_state.caps_lock != locks
            )
        return input_state

    def released(self) -> Self:
        return replace(self, buttons=frozenset(), keys=frozenset())
