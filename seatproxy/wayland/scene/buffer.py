"""A wl_shm buffer, and the rule that keeps frames from tearing."""

import errno
from collections.abc import Callable
from dataclasses import dataclass

from seatproxy import _pixels
from seatproxy.geometry import Rect

from ..wire.fd import Fd

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192

ARGB8888, XRGB8888, ABGR8888, XBGR8888, RGB565 = 0, 1, 0x34324241, 0x34324258, 0x36314752
BYTES_PER_PIXEL = {ARGB8888: 4, XRGB8888: 4, ABGR8888: 4, XBGR8888: 4, RGB565: 2}
OPAQUE_FORMATS = frozenset({XRGB8888, XBGR8888, RGB565})

# Mapping takes as long as drawing, but what stays mapped counts towards our memory. So only a buffer
# that the app redraws in bulk, again and again, stays mapped.
_BULK_PIXELS = 512 * 512
_BULK_READS = 3


@dataclass(eq=False)
class Buffer:
    """A buffer of the app's, whose release is held back while a surface shows it.

    Compositors release a buffer as soon as they have copied it, and the app then draws into it.
    We copy nothing until someone captures, so the release has to wait.
    """

    pool: Fd
    offset: int
    width: int
    height: int
    stride: int
    format: int
    send_release: Callable[[], None]
    report_truncated: Callable[[], None]
    released_by_host: bool = False
    _holds: int = 0
    _lent: bool = False
    _bulk_reads: int = 0
    _version_read: int = -1
    _mapping: _pixels.Mapping | None = None

    @property
    def awaits_release(self) -> bool:
        """Whether the buffer is no longer shown, and only the host has yet to release it."""
        return self._lent and not self._holds

    def map(self, version: int, area: Rect) -> _pixels.Mapping | bytes | None:
        """Map the pool, to draw `area` of that version of a surface. Return None if it is no real file."""
        if self._mapping:
            return self._mapping
        try:
            mapping = _pixels.Mapping(self.pool.number, self.offset + self.stride * self.height, False)
        except OSError as error:
            if error.errno == errno.ENOMEM:
                raise
            self.report_truncated()
            return None
        if version != self._version_read and area.width * area.height >= _BULK_PIXELS:
            self._version_read = version
            self._bulk_reads += 1
            if self._bulk_reads == _BULK_READS:
                self._mapping = mapping
        return mapping

    def hold(self) -> None:
        self._holds += 1
        self._lent = True

    def let_go(self) -> None:
        self._holds -= 1
        self.release_if_free()

    def release_if_free(self) -> None:
        if self.released_by_host and not self._holds:
            self.released_by_host = self._lent = False
            self.send_release()
