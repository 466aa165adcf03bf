"""The files in `recorded/`: what one app answered over AT-SPI, with the seat's scene and frame.

Each is JSON, compressed with xz. record.py makes them, and player.py runs the widget layer on them.
"""

import base64
import functools
import io
import lzma
from pathlib import Path

import msgspec
from PIL import Image

from seatproxy.protocol.windows import SceneInfo
from seatproxy.server.widgets.sight import Picture

FOLDER = Path(__file__).parent / "recorded"
VERSION = 1
_SUFFIX = ".json.xz"


class View(msgspec.Struct):
    """The scene and the frame while one window is the active one."""

    scene: SceneInfo
    webp: str  # lossless, in base 64

    @classmethod
    def of(cls, scene, image):
        packed = io.BytesIO()
        image.convert("RGB").save(packed, "WEBP", lossless=True)
        return cls(scene, base64.b64encode(packed.getvalue()).decode())

    def picture(self):
        return _picture(self.webp, self.scene.scale)


class Recording(msgspec.Struct):
    version: int
    source: str
    """The name in scenes.py that records it."""
    view: View
    other_views: dict[int, View]
    """By the id of each window that is not in the frame."""
    libraries: list[str]
    """The names of the files that the app had loaded."""
    answers: dict[str, dict[str, str]]
    """By widget and then by question, each as a Python literal. "None" is an error."""


def names():
    return sorted(path.name.removesuffix(_SUFFIX) for path in FOLDER.glob(f"*{_SUFFIX}"))


def save(name, recording):
    FOLDER.mkdir(exist_ok=True)
    packed = lzma.compress(msgspec.json.encode(recording), preset=9 | lzma.PRESET_EXTREME)
    (FOLDER / f"{name}{_SUFFIX}").write_bytes(packed)


def unpacked(name):
    return lzma.decompress((FOLDER / f"{name}{_SUFFIX}").read_bytes())


@functools.cache
def load(name):
    recording = msgspec.json.decode(unpacked(name), type=Recording)
    assert recording.version == VERSION, f"{name} has format {recording.version}. Record it anew."
    return recording


def widget_key(address):
    return " ".join(address)


def question_key(method):
    """Return the question in short, such as `Accessible.Name` or `Component.GetExtents(1)`."""
    if method.member == "Get":
        interface, name = method.arguments
        return f"{interface.rpartition('.')[2]}.{name}"
    return f"{method.interface.rpartition('.')[2]}.{method.member}({', '.join(map(repr, method.arguments))})"


@functools.lru_cache(8)
def _picture(webp, scale):
    image = Image.open(io.BytesIO(base64.b64decode(webp))).convert("RGB")
    return Picture(image.tobytes(), image.width, image.height, scale)
