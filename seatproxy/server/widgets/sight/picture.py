"""What is looked at, and what is seen there."""

from typing import NamedTuple

from PIL import Image

from seatproxy.geometry import Rect


class Picture(NamedTuple):
    rgb: bytes
    width: int
    height: int
    scale: float  # pixels of the frame for each logical pixel of the app

    def image(self, area: Rect | None = None) -> Image.Image:
        whole = Image.frombuffer("RGB", (self.width, self.height), self.rgb)
        return whole.crop(area.corners) if area else whole

    def part(self, area: Rect) -> "Picture":
        return Picture(self.image(area).tobytes(), area.width, area.height, self.scale)


class Sighting(NamedTuple):
    """Words or a picture that were found in the frame."""

    bounds: Rect  # in frame pixels
    text: str  # empty for an image


def in_reading_order(sightings: list[Sighting]) -> list[Sighting]:
    return [sightings[at] for row in in_rows([each.bounds for each in sightings]) for at in row]


def in_rows(boxes: list[Rect]) -> list[list[int]]:
    """Their indices row by row, though the things in one row are seldom quite level."""
    rows: list[list[int]] = []
    for at, box in sorted(enumerate(boxes), key=lambda each: 2 * each[1].y + each[1].height):
        if rows and box.y + box.height / 3 < boxes[rows[-1][0]].bottom:
            rows[-1].append(at)
        else:
            rows.append([at])
    return [sorted(row, key=boxes.__getitem__) for row in rows]
