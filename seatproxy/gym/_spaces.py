"""Gymnasium's spaces for screenshots and for any Unicode text, also in its vector environments."""

import ctypes
import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

_LENGTH_BYTES = 4


def screenshots(width: int, height: int) -> spaces.Box:
    box = spaces.Box(0, 255, (height, width, 3), np.uint8)
    for name in ("low", "high", "bounded_below", "bounded_above"):  # each is as large as a screenshot
        setattr(box, name, np.broadcast_to(getattr(box, name).flat[0], box.shape))
    return box


class Unicode(spaces.Text):
    """A space of any text. Gymnasium's own Text holds only the characters that are listed for it."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class Actions(Unicode):
    def __init__(self, max_length: int, size: tuple[int, int]) -> None:
        super().__init__(max_length)
        self._size = size

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """Return a click at a random point, since random text would never be an action."""
        x, y = self.np_random.integers(self._size)
        return f"pyautogui.click({x}, {y})"


class _SharedTexts(Sequence[str]):
    """A live view of the texts in shared memory, which AsyncVectorEnv asks for only once."""

    def __init__(self, slots: list[Any]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        end = _LENGTH_BYTES + int.from_bytes(slot[:_LENGTH_BYTES])
        return slot[_LENGTH_BYTES:end].decode(errors="surrogatepass")

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy or pickle as a plain tuple, which is what SyncVectorEnv gives."""
        return tuple, (tuple(self),)


@create_shared_memory.register(Unicode)
def _create(space: Unicode, n: int = 1, ctx: Any = multiprocessing) -> list[Any]:
    return [ctx.RawArray(ctypes.c_char, _LENGTH_BYTES + 4 * space.max_length) for _ in range(n)]


@read_from_shared_memory.register(Unicode)
def _read(space: Unicode, shared_memory: list[Any], n: int = 1) -> Any:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(Unicode)
def _write(space: Unicode, index: int, value: str, shared_memory: list[Any]) -> None:
    data = value.encode(errors="surrogatepass")
    shared_memory[index][: _LENGTH_BYTES + len(data)] = len(data).to_bytes(_LENGTH_BYTES) + data
