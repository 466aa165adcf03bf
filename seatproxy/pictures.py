"""Reads a picture file as a viewer would show it, and blacks out parts of a picture."""

import io
from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from .geometry import Rect


def read(data: bytes, formats: list[str] | None = None) -> Image.Image:
    """Decode a picture to 8-bit RGBA, turned as its EXIF data says. Raises ValueError with the reason."""
    try:
        with Image.open(io.BytesIO(data), formats=formats) as image:
            ImageOps.exif_transpose(image, in_place=True)
            is_deep = image.mode.startswith(("I", "F"))
            return (_to_8_bits(image) if is_deep else image).convert("RGBA")
    except UnidentifiedImageError:
        raise ValueError("its format is unknown") from None
    except Exception as error:  # Pillow's decoders raise many kinds for a damaged file
        raise ValueError(str(error)) from None


def blacked_out(image: Image.Image, areas: Iterable[Rect]) -> Image.Image:
    """Return a copy that is black in those areas."""
    copy = image.copy()
    for area in areas:
        copy.paste("black", area.corners)
    return copy


def _to_8_bits(image: Image.Image) -> Image.Image:
    """Scale grey levels of more than 8 bits down to bytes. Pillow's `convert` would clip them to white."""
    levels = np.asarray(image)
    is_16_bit = image.mode.startswith("I;16") or (image.mode == "I" and image.format in ("PNG", "PPM"))
    # A file of floats or 32-bit integers does not say which level is white.
    whites = [0xFFFF] if is_16_bit else [1, 0xFF, 0xFFFF]
    white = next((each for each in whites if 0 <= levels.min() <= levels.max() <= each), None)
    if white is None:
        raise ValueError("its grey levels are not between 0 and 65,535")
    grey = np.rint(levels * (255 / white))
    alpha = np.where(levels == image.info.get("transparency", -1), 0, 255)
    return Image.fromarray(np.dstack([grey, alpha]).astype(np.uint8))
