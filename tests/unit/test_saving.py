"""A file that is written for a user replaces the older one whole, or not at all."""

import os
import random
import resource
import stat

import pytest
from PIL import Image

import seatproxy
from seatproxy.geometry import Rect

FRAME = seatproxy.Frame(random.Random(1).randbytes(3 * 100 * 100), Rect(0, 0, 100, 100), 1, True)


@pytest.mark.parametrize("name", ["a.png", "a.bmp"])
def test_a_save_that_finds_no_room_leaves_the_older_file(tmp_path, name):
    (path := tmp_path / name).write_text("older")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            FRAME.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == "older" and os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("extension", [".txt", ".psd", ".xbm"], ids=["unknown", "only read", "not for RGB"])
def test_a_format_that_cannot_be_written_is_refused(tmp_path, extension):
    (path := tmp_path / f"a{extension}").write_text("older")
    with pytest.raises(seatproxy.UsageError, match=extension):
        FRAME.save(path)
    assert path.read_text() == "older"


def test_a_link_is_followed_and_the_mode_is_kept(tmp_path):
    real, link, new, plain = (tmp_path / name for name in ("real", "link.JPG", "new.png", "plain"))
    real.touch(0o640)
    plain.touch()
    link.symlink_to(real)
    FRAME.save(link)
    FRAME.save(new)
    with Image.open(real) as image:
        assert image.format == "JPEG" and link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640 and new.stat().st_mode == plain.stat().st_mode


def test_a_pipe_is_written_to_and_a_missing_folder_is_named(tmp_path):
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        with open(writing, "wb"):
            FRAME.save(f"/dev/fd/{writing}")
        assert pipe.read() == FRAME.png()
    with pytest.raises(FileNotFoundError, match=r"missing/a\.png"):
        FRAME.save(tmp_path / "missing/a.png")
