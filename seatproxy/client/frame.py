"""A captured picture. numpy and Pillow are imported when first needed, to keep start-up short."""

from __future__ import annotations

import io
import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _pixels, png
from ..errors import OutsideFrame, UsageError
from ..geometry import Rect
from ..linux import atomic
from .memory import SharedPixels

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class Frame:
    """A captured picture of the app. It never changes."""

    _rgb: SharedPixels | bytes = field(repr=False)
    region: Rect
    """Which part of the app's whole frame this is."""
    scale: float
    """Pixels of the frame for each logical pixel of the app."""
    settled: bool
    """False if the app was still drawing, or had input that was not waited for."""
    unsettled_because: str | None = None

    @property
    def width(self) -> int:
        return self.region.width

    @property
    def height(self) -> int:
        return self.region.height

    @property
    def array(self) -> NDArray[np.uint8]:
        """The pixels as a read-only array of height x width x 3, in RGB."""
        import numpy as np

        return np.frombuffer(memoryview(self._rgb), np.uint8).reshape(self.height, self.width, 3)

    @property
    def image(self) -> Image:
        """A new Pillow image."""
        from PIL.Image import frombytes

        return frombytes("RGB", (self.width, self.height), memoryview(self._rgb))

    def png(self) -> bytes:
        if isinstance(self._rgb, SharedPixels) and (encoder := self._rgb.encoder()):
            return encoder.encode(self._rgb, self.width, self.height, self._rgb.stamps)
        return png.encode(self._rgb, self.width, self.height)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as PNG, or in another format that Pillow writes if the name ends in its extension.

        If that fails, an older file of that name stays as it was.
        """
        extension = Path(path).suffix.lower()
        atomic.write(path, self.png() if extension in ("", ".png") else self._encoded_as(Path(path)))

    def _encoded_as(self, path: Path) -> bytes:
        file = io.BytesIO()
        file.name = path.name  # from which Pillow takes the format
        try:
            self.image.save(file)
        except (ValueError, KeyError, OSError):
            raise UsageError(
                f"This frame cannot be saved as {path.suffix!r}. End the name in .png, .jpg or .webp."
            ) from None
        return file.getvalue()

    def crop(self, region: Sequence[int]) -> Frame:
        """Return a part. `region` is (x, y, width, height) in the whole frame, like every coordinate."""
        area = checked_region(region, self.region)
        rgb = _pixels.crop(self._rgb, self.width, area.moved(-self.region.x, -self.region.y))
        return Frame(rgb, area, self.scale, self.settled, self.unsettled_because)


def checked_region(region: Sequence[int] | None, bounds: Rect) -> Rect:
    if region is None:
        return bounds
    try:
        area = Rect(*map(operator.index, region))
    except TypeError:
        raise UsageError(f"A region is four integers, (x, y, width, height), not {region!r}.") from None
    if area.empty or area.intersection(bounds) != area:
        raise OutsideFrame(f"The region {tuple(area)} is empty or not inside the frame, {tuple(bounds)}.")
    return area
