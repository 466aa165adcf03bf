"""Locking and confining the pointer. The person's go to the compositor, and the agent's are served here."""

from __future__ import annotations

from ..scene.surface import Surface
from ..wire.link import FORWARD, KEEP, Resource
from .compositor import WlSurface
from .connection import Object

_ONESHOT = 1


class PointerConstraints(Object, interfaces="zwp_pointer_constraints_v1"):
    def request_lock_pointer(
        self, made: PointerConstraint, surface: WlSurface, pointer: Resource, region: object, lifetime: int
    ) -> bool:
        made.surface, made.is_oneshot = surface.surface, lifetime == _ONESHOT
        made.is_served = self.seat.turn is self.seat.agent
        self.seat.pointer.constraints.append(made)
        made.follow_pointer()
        return KEEP if made.is_served else FORWARD

    request_confine_pointer = request_lock_pointer


class PointerConstraint(Object, interfaces="zwp_locked_pointer_v1 zwp_confined_pointer_v1"):
    limit = 64
    surface: Surface
    is_oneshot = is_served = _is_active = False

    @property
    def locks(self) -> bool:
        return self.interface.name == "zwp_locked_pointer_v1"

    def follow_pointer(self) -> None:
        """Tell the app that a served constraint holds for as long as the agent points at its surface."""
        pointer = self.seat.pointer
        holds = pointer.hand is self.seat.agent and pointer.surface is self.surface
        if self.is_served and holds != self._is_active:
            self._is_active = holds
            self.emit(("" if holds else "un") + ("locked" if self.locks else "confined"))
            if self.is_oneshot and not holds:
                self.destroyed()

    def destroyed(self) -> None:
        if self in self.seat.pointer.constraints:
            self.seat.pointer.constraints.remove(self)
