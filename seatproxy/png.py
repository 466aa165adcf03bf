"""A fast PNG encoder.

A picture is cut into bands of rows. Each is filtered and deflated with no reference to any other, and
ends on a whole byte, so bands can be made on two cores and kept from one picture to the next.

The deflate is our own: on screenshots isal is a tenth slower and a tenth larger, and zlib-ng more so.
"""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import _pixels

if TYPE_CHECKING:
    from typing_extensions import Buffer

_BAND_BYTES = 256 << 10  # filtered and deflated while it is still in the processor's cache
_ZLIB_HEADER, _EMPTY_LAST_BLOCK = b"\x78\x01", b"\x03\x00"
_ADLER_MODULUS = 65521


class _Band(NamedTuple):
    chunk: bytes
    length: int  # of its scanlines
    adler: int


class _Encoded(NamedTuple):
    size: tuple[int, int]
    rgb: memoryview
    stamps: Sequence[int]
    bands: list[_Band]


class Encoder:
    """Encodes pictures, and deflates only the bands that differ from the last. Any thread may use it.

    It keeps that picture to compare with, if it is read-only: such pixels must never change.
    """

    def __init__(self, most_threads: int = 2) -> None:
        self._uses_second_thread = most_threads > 1
        self._last: _Encoded | None = None

    def encode(self, rgb: Buffer, width: int, height: int, stamps: Sequence[int] = ()) -> bytes:
        """Encode RGB pixels. Each of `stamps` stands for an equal strip of rows, and changes when it does."""
        pixels, last = memoryview(rgb), self._last
        if last and last.size == (width, height):
            earlier, kept, rows = last.rgb, last.bands, _changed_rows(last.stamps, stamps, height)
        else:
            earlier, kept, rows = memoryview(b""), [], (0, height)
        band_rows = max(1, min(height, _BAND_BYTES // (3 * width)))
        changed = _pixels.deflate_bands(
            pixels, width, height, band_rows, earlier, rows, self._uses_second_thread
        )
        bands = [
            _Band(_chunk(b"IDAT", new[0]), new[1], new[2]) if new else kept[index]
            for index, new in enumerate(changed)
        ]
        self._last = _Encoded((width, height), pixels, stamps, bands) if pixels.readonly else None
        return _assemble(bands, width, height)


def encode(rgb: Buffer, width: int, height: int) -> bytes:
    return Encoder().encode(rgb, width, height)


def _changed_rows(old: Sequence[int], new: Sequence[int], height: int) -> tuple[int, int]:
    if not new or len(old) != len(new):
        return 0, height
    strips = [index for index, stamp in enumerate(new) if stamp != old[index]]
    if not strips:
        return 0, 0
    return strips[0] * height // len(new), math.ceil((strips[-1] + 1) * height / len(new))


def _assemble(bands: list[_Band], width: int, height: int) -> bytes:
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)),  # 8 bits a channel, RGB
            _chunk(b"IDAT", _ZLIB_HEADER),
            *(band.chunk for band in bands),
            _chunk(b"IDAT", _EMPTY_LAST_BLOCK + _adler_of_all(bands)),
            _chunk(b"IEND", b""),
        ]
    )


def _adler_of_all(bands: list[_Band]) -> bytes:
    """Combine the bands' Adler-32 checksums.

    Each is two sums: one plus all the bytes, and the total of that sum after each byte.
    """
    first, second = 1, 0
    for _, length, adler in bands:
        second += (adler >> 16) + (first - 1) * length
        first += (adler & 0xFFFF) - 1
    return struct.pack(">HH", second % _ADLER_MODULUS, first % _ADLER_MODULUS)


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = zlib.crc32(data, zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)])
