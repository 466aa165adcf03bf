"""Resizes a frame for a model. It works in bands, on two cores, and reuses those that are as they were."""

import functools
import itertools
import math
import threading

from PIL import Image

_BANDS = 8
_REACH = 3  # of the Lanczos filter, in pixels of the smaller picture


def resized(image: Image.Image, size: tuple[int, int]) -> bytes:
    """Return the RGB pixels of the image at that size."""
    width, height = size
    edges = sorted({height * index // _BANDS for index in range(_BANDS + 1)})
    bands = dict.fromkeys(itertools.pairwise(edges), b"")
    ratio = image.height / height
    margin = math.ceil(_REACH * max(1, ratio))

    def fill(rows: list[tuple[int, int]]) -> None:
        for top, bottom in rows:
            first = max(0, math.floor(top * ratio) - margin)
            last = min(image.height, math.ceil(bottom * ratio) + margin)
            source = image.crop((0, first, image.width, last)).tobytes()
            box = 0, top * ratio - first, image.width, min(bottom * ratio, last) - first
            bands[top, bottom] = _band(source, (image.width, last - first), box, (width, bottom - top))

    helper = threading.Thread(target=fill, args=[list(bands)[1::2]])
    helper.start()
    fill(list(bands)[::2])
    helper.join()
    return b"".join(bands.values())


@functools.lru_cache(maxsize=2 * _BANDS)
def _band(
    rgb: bytes, size: tuple[int, int], box: tuple[float, float, float, float], new_size: tuple[int, int]
) -> bytes:
    return Image.frombytes("RGB", size, rgb).resize(new_size, Image.Resampling.LANCZOS, box).tobytes()
