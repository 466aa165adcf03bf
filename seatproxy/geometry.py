"""Rectangles."""

from __future__ import annotations

from typing import NamedTuple


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def center(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def corners(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, as Pillow takes a box."""
        return self.x, self.y, self.right, self.bottom

    @property
    def empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def moved(self, dx: int, dy: int) -> Rect:
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, by: int) -> Rect:
        """Return it with each side moved outwards. An empty one stays empty."""
        return (
            self if self.empty else Rect(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)
        )

    def intersection(self, other: Rect) -> Rect:
        (x, y, width, height), (left, top, across, down) = self, other
        if left <= x < x + width <= left + across and top <= y < y + height <= top + down:
            return self  # as with most widgets and their clips
        right, bottom = min(x + width, left + across), min(y + height, top + down)
        x, y = max(x, left), max(y, top)
        return Rect(x, y, right - x, bottom - y) if x < right and y < bottom else NOWHERE

    def union(self, other: Rect) -> Rect:
        if self.empty or other.empty:
            return self if other.empty else other
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Rect(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)


NOWHERE = Rect(0, 0, 0, 0)
