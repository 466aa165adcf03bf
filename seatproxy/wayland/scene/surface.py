"""A surface's state, as pending, cached and current, and its tree of subsurfaces."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from seatproxy.geometry import NOWHERE, Rect

from ..wire.link import Resource
from .buffer import Buffer

# Rectangles in the order they were added (True) or subtracted (False)
Region = tuple[tuple[bool, Rect], ...]

EVERYWHERE = Rect(0, 0, 2**31, 2**31)


@dataclass
class State:
    buffer: Buffer | None = None
    scale: int = 1
    transform: int = 0
    crop: tuple[float, float, float, float] | None = None
    stretch_to: tuple[int, int] | None = None
    input_region: Region | None = None
    geometry: Rect | None = None
    # Bottom to top, with offsets. None is the surface itself. Replaced on change, never edited.
    stack: dict[Surface | None, tuple[int, int]] = field(default_factory=lambda: {None: (0, 0)})
    damage: Rect = NOWHERE
    buffer_damage: Rect = NOWHERE

    @property
    def upright_size(self) -> tuple[int, int]:
        """The buffer's size once its transform is undone."""
        if not self.buffer:
            return 0, 0
        width, height = self.buffer.width, self.buffer.height
        return (height, width) if self.transform % 2 else (width, height)

    @property
    def source(self) -> tuple[float, float, float, float]:
        """The part of the upright buffer that is shown, in buffer pixels."""
        if not self.crop:
            return 0, 0, *self.upright_size
        x, y, width, height = (value * self.scale for value in self.crop)
        return x, y, width, height

    @property
    def size(self) -> tuple[int, int]:
        """The surface's size in its own coordinates."""
        if not self.buffer:
            return 0, 0
        _, _, width, height = self.source
        return self.stretch_to or (max(1, int(width / self.scale)), max(1, int(height / self.scale)))


class Surface:
    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.pending = State()
        self.current = State()
        self.parent: Surface | None = None
        self.shell: object = None  # the window or popup whose root it is
        self.synchronized = False
        self.version = 0
        self.cached: State | None = None
        self._damage_log: deque[Rect] = deque(maxlen=32)

    @property
    def root(self) -> Surface:
        return self.parent.root if self.parent else self

    @property
    def waits_for_parent(self) -> bool:
        return self.synchronized or bool(self.parent and self.parent.waits_for_parent)

    def commit(self) -> list[Surface]:
        """Commit the pending state, and return the surfaces whose current state changed."""
        state = State(**vars(self.pending))
        self.pending.damage = self.pending.buffer_damage = NOWHERE
        if state.buffer:
            state.buffer.hold()
        if earlier := self.cached:
            state.damage = state.damage.union(earlier.damage)
            state.buffer_damage = state.buffer_damage.union(earlier.buffer_damage)
            _let_go(earlier)
        self.cached = state
        return self.apply_unless_synchronized()

    def apply_unless_synchronized(self) -> list[Surface]:
        return [] if self.waits_for_parent else self.apply_cached()

    def apply_cached(self) -> list[Surface]:
        if not self.cached:
            return []
        _let_go(self.current)
        self.current, self.cached = self.cached, None
        self.version += 1
        self._damage_log.append(_damage_in_buffer(self.current))
        changed = [self]
        for child in self.current.stack:
            if child:
                changed += child.apply_cached()
        return changed

    def damage_since(self, version: int) -> Rect:
        """Return the area of the buffer that has been drawn in since that version."""
        commits = self.version - version
        if commits > len(self._damage_log):
            return EVERYWHERE
        damage = NOWHERE
        for back in range(1, commits + 1):
            damage = damage.union(self._damage_log[-back])
        return damage

    def accepts_input(self, x: float, y: float) -> bool:
        if self.current.input_region is None:
            return True
        return next(
            (added for added, rect in reversed(self.current.input_region) if rect.contains(x, y)), False
        )

    def tree(self, x: int = 0, y: int = 0) -> Iterator[tuple[Surface, Rect]]:
        """Yield this surface and its mapped subsurfaces, bottom to top, each with its place."""
        if self.current.buffer:
            for child, (dx, dy) in self.current.stack.items():
                if child:
                    yield from child.tree(x + dx, y + dy)
                else:
                    yield self, Rect(x, y, *self.current.size)

    def adopt(self, child: Surface) -> None:
        child.parent, child.synchronized = self, True
        self.place(child, 0, 0)

    def place(self, child: Surface, x: int, y: int) -> None:
        self.pending.stack = {**self.pending.stack, child: (x, y)}

    def restack(self, child: Surface, sibling: Surface, above: bool) -> None:
        stack = self.pending.stack
        order = [surface for surface in stack if surface is not child]
        order.insert(order.index(None if sibling is self else sibling) + above, child)
        self.pending.stack = {surface: stack[surface] for surface in order}

    def leave_parent(self) -> None:
        if parent := self.parent:
            for state in filter(None, (parent.pending, parent.cached, parent.current)):
                state.stack = {other: at for other, at in state.stack.items() if other is not self}
        self.parent, self.synchronized = None, False

    def destroy(self) -> None:
        self.leave_parent()
        for child in filter(None, self.pending.stack):
            child.parent, child.synchronized = None, False
        _let_go(self.current)
        if self.cached:
            _let_go(self.cached)
        self.pending, self.current, self.cached = State(), State(), None


def _let_go(state: State) -> None:
    if state.buffer:
        state.buffer.let_go()


def _damage_in_buffer(state: State) -> Rect:
    if state.damage.empty or not state.buffer:
        return state.buffer_damage
    if state.transform or state.crop:
        return EVERYWHERE
    if state.scale == 1 and not state.stretch_to:
        return state.buffer_damage.union(state.damage)
    width, height = state.size
    return state.buffer_damage.union(
        scaled_outward(state.damage, state.buffer.width / width, state.buffer.height / height)
    )


def scaled_outward(rect: Rect, across: float, down: float) -> Rect:
    x, y = math.floor(rect.x * across), math.floor(rect.y * down)
    return Rect(x, y, math.ceil(rect.right * across) - x, math.ceil(rect.bottom * down) - y)
