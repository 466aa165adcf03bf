"""A trace's pictures, each stored as what changed."""

import numpy as np
import pytest

import seatproxy
import seatproxy.trace
from seatproxy.trace import patches

WIDTH, HEIGHT = 301, 203  # no whole number of tiles


class Run:
    def __init__(self, folder):
        self.folder, self.count, self.is_full = folder, 0, False
        (folder / "frames").mkdir()
        self._encoder = patches.Encoder(self._store)

    def _store(self, name, content):
        if self.is_full:
            raise OSError("full")
        (self.folder / "frames" / name).write_bytes(content)

    def add(self, pixels):
        name = f"{self.count:06}.frame"
        self._encoder.add(name, pixels.tobytes(), pixels.shape[1], pixels.shape[0])
        self.count += 1
        return name

    def read(self, name):
        return np.asarray(seatproxy.trace.picture(self.folder, name))

    def size(self, name):
        return (self.folder / "frames" / name).stat().st_size


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def noise(seed, height=HEIGHT, width=WIDTH):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def edited(seed, count):
    """Yield pictures with specks, boxes, scrolls, returns to an earlier one, and other sizes."""
    random, pictures = np.random.default_rng(seed), [noise(seed)]
    for _ in range(count):
        picture, kind = pictures[-1].copy(), random.integers(12)
        height, width, _ = picture.shape
        x, y = random.integers(width), random.integers(height)
        if kind < 3:
            picture[y : y + random.integers(1, 90), x : x + random.integers(1, 90)] = random.integers(256)
        elif kind < 6:
            specks = random.integers(1, 80)
            picture[random.integers(height, size=specks), random.integers(width, size=specks), 1] ^= 1
        elif kind < 10:
            view = np.s_[y // 4 :, x // 4 : width - 9]
            picture[view] = np.roll(picture[view], random.integers(-40, 40), axis=0)
        elif kind == 10:
            picture = pictures[random.integers(len(pictures))]
        else:
            picture = noise(x, *random.choice([(HEIGHT, WIDTH), (WIDTH, HEIGHT)]))
        pictures.append(picture)
    yield from pictures


@pytest.mark.parametrize("seed", range(3))
def test_every_picture_reads_back_exactly(run, seed):
    pictures = {run.add(picture): picture for picture in edited(seed, 30)}
    assert [name for name, picture in pictures.items() if not np.array_equal(run.read(name), picture)] == []


def test_a_small_change_a_scroll_and_a_return_each_cost_little(run):
    page = noise(0, 2 * HEIGHT)
    first = run.size(run.add(page[:HEIGHT]))
    typed = page[:HEIGHT].copy()
    typed[50:60, 50:55] = typed[190:200, 280:290] = 0
    assert run.size(run.add(typed)) < first / 50
    assert run.size(run.add(page[8 : HEIGHT + 8])) < first / 10
    assert run.size(run.add(page[HEIGHT:])) > first / 2
    assert run.size(run.add(typed)) < 100


def test_no_picture_takes_more_files_than_a_reader_follows(run, monkeypatch):
    monkeypatch.setattr(patches, "LONGEST_CHAIN", 4)
    picture = noise(0)
    for step in range(14):
        picture[0, step // 2] = 0  # each comes twice
        assert np.array_equal(run.read(run.add(picture)), picture)


def test_a_picture_that_the_disk_refused_is_no_base(run):
    picture = noise(0)
    run.add(picture)
    picture[0, 0] ^= 1
    run.is_full = True
    with pytest.raises(OSError, match="full"):
        run.add(picture)
    run.is_full = False
    assert np.array_equal(run.read(run.add(picture)), picture)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{"parts":[],"base":"00.frame"}\n', "too many others"),
        (b'{"parts":[],"base":"../frames/00.frame"}\n', "there is no file"),
        (b'{"parts":[[0,0,9]]}\ncut', "its parts are not those"),
        (b'{"parts":[[0,0,3]]}\nabc', "cannot identify"),
        (b"", "cannot be read"),
    ],
)
def test_a_damaged_picture_is_refused_with_the_reason(run, content, reason):
    (run.folder / "frames" / "00.frame").write_bytes(content)
    with pytest.raises(seatproxy.UsageError, match=reason):
        run.read("00.frame")
