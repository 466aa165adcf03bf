"""A picture file is read as a viewer shows it, for `image=` and for baselines alike."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from seatproxy import pictures
from seatproxy.geometry import Rect
from seatproxy.server.widgets.sight.images import Matcher
from seatproxy.server.widgets.sight.picture import Picture
from seatproxy.testing.screenshots import _read_baseline

GREY = np.random.default_rng(1).integers(2, 250, (12, 20), np.uint8)
RGB = np.dstack([GREY] * 3)
DEEP = Image.fromarray(GREY.astype(np.uint16) * 257)


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def on_its_side(image):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), exif=exif)


PNGS = {"16 bits": saved(DEEP), "turned": on_its_side(Image.fromarray(RGB)), "both": on_its_side(DEEP)}
OTHERS = {
    **{mode: saved(Image.fromarray(GREY).convert(mode), "TIFF") for mode in ("LA", "P", "CMYK", "I", "F")},
    "big-endian": saved(Image.fromarray(np.asarray(DEEP).astype(">u2")), "TIFF"),
    "floats to 1": saved(Image.fromarray(GREY / np.float32(255)), "TIFF"),
    "16-bit PGM": saved(DEEP.convert("I"), "PPM"),
}


@pytest.mark.parametrize("name", PNGS | OTHERS)
def test_an_image_is_found_where_it_is_and_not_in_blank_space(name):
    frame = np.full((80, 120, 3), 255, np.uint8)
    frame[5:17, 7:27] = RGB
    found = Matcher().find(Picture(frame.tobytes(), 120, 80, 1), (PNGS | OTHERS)[name])
    assert [place for place, _ in found] == [Rect(7, 5, 20, 12)]


@pytest.mark.parametrize("name", PNGS)
def test_a_baseline_has_the_pixels_that_it_shows(name, tmp_path):
    (tmp_path / "a.png").write_bytes(PNGS[name])
    assert np.array_equal(_read_baseline(tmp_path / "a.png", False), RGB)


def test_a_transparent_level_of_16_bits_stays_transparent():
    picture = pictures.read(saved(DEEP, transparency=int(GREY[0, 0]) * 257))
    assert np.array_equal(np.asarray(picture)[..., 3] == 0, GREY[0, 0] == GREY)


@pytest.mark.parametrize("level", [-1, 1e6, np.nan])
def test_levels_that_are_no_shade_of_grey_are_refused(level):
    with pytest.raises(ValueError, match="grey levels"):
        pictures.read(saved(Image.new("F", (2, 2), level), "TIFF"))
