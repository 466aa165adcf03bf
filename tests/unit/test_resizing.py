"""A frame that is resized in bands looks as if it had been resized whole."""

import numpy as np
import pytest
from PIL import Image

from seatproxy.commands.resizing import resized


@pytest.mark.parametrize(
    ("size", "new_size"),
    [((192, 108), (145, 82)), ((30, 7), (300, 71)), ((900, 50), (40, 3)), ((1, 1), (9, 9))],
)
def test_the_bands_leave_no_seam_and_none_is_kept_once_it_has_changed(size, new_size):
    pixels = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    for row in (0, size[1] // 2, size[1] - 1):
        pixels[row] ^= 255
        image = Image.fromarray(pixels)
        whole = np.asarray(image.resize(new_size, Image.Resampling.LANCZOS), int)
        in_bands = np.frombuffer(resized(image, new_size), np.uint8).reshape(whole.shape)
        assert abs(whole - in_bands).max() <= 1
