"""Locators by sight, on frames of real apps with their widget trees as the truth.

With SIGHT_FRAMES set to a folder, the frames are captured into it once, and misses are listed on stderr.
"""

import io
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

import seatproxy
from seatproxy.geometry import Rect
from seatproxy.server.widgets.sight import Finder, Picture
from tests.support import hosts
from tests.support.driven import on_host

from .measuring import FULL_HD, Row, faster, median_time, ms, scratch


class Tour(NamedTuple):
    command: str
    stops: dict[str, str]  # keys to press, and what the tree then holds
    dark: bool = False
    scale: int = 1


_CHROMIUM = "chromium --no-sandbox --no-first-run --force-renderer-accessibility"
_TOURS = {
    "mousepad": Tour("mousepad", {"": "Search", "alt+f": "Save As", "Escape ctrl+r": "Match case"}),
    "thunar": Tour("thunar /usr/share/fonts", {"": "Bookmarks", "alt+v": "Zoom In"}, dark=True),
    "kate": Tour(
        "kate", {"": "New File", "alt+f": "Close All", "Escape Escape ctrl+shift+comma": "Editor font"}
    ),
    "inkscape": Tour(
        "inkscape /usr/share/inkscape/templates/default.svg",
        {"": "Extensions", "alt+f": "Revert", "Escape ctrl+shift+d": "Checkerboard"},
        dark=True,
    ),
    "calc": Tour("soffice --calc --nologo", {"": "Sheet", "Escape alt+o": "Merge Cells"}),
    "gtk3-widgets": Tour("gtk3-widget-factory", {"": "togglebutton"}),
    "featherpad": Tour(
        "featherpad", {"": "Options", "alt+o": "Wrap Lines", "Escape Escape ctrl+shift+p": "Window"}, scale=2
    ),
    "sqlitebrowser": Tour("sqlitebrowser", {"": "New Database", "alt+f": "Compact|Import|Attach"}),
    "calculator": Tour("gnome-calculator -m financial", {"": "Undo"}, dark=True, scale=2),
    "geany": Tour("geany", {"": "Symbols", "alt+d": "Line Wrapping", "Escape ctrl+alt+p": "Startup"}),
    "chromium": Tour(_CHROMIUM, {"": "Reload", "ctrl+h": "History", "alt+f": "New window"}),
    "firefox": Tour("firefox-esr about:preferences", {"": "Privacy"}, dark=True),
}
# Names of icons, items of closed lists and a name cut short, that `_is_label` lets through. Model-labelled.
_NOT_DRAWN = {
    "inkscape": ["New", "Cut", "Up", "Layer 1"],
    "calc": ["Add", "New", "Cut", "Row"],
    "featherpad": ["New", "West", "East"],
    "geany": ["New"],
}
_LABELLED = [
    "button",
    "cell",
    "checkbox",
    "columnheader",
    "heading",
    "link",
    "listitem",
    "menu",
    "menuitem",
    "radio",
    "tab",
    "text",
    "treeitem",
]
_ALIKE = dict(
    zip(
        "aceohnilt035689",
        ["o", "eo", "ac", "ace", "bn", "hm", "l", "i1", "f", "O8", "8", "6S", "58", "03", "8"],
        strict=True,
    )
)
_WIDGET = re.compile(
    r' *(\w+)(?: ("(?:[^"\\]|\\.)*"))?(?: value=("(?:[^"\\]|\\.)*"))?.* \((\d+),(\d+) (\d+)x(\d+)\)'
)


def _capture(name: str, tour: Tour, folder: Path) -> None:
    """A frame and a tree for each stop."""
    with scratch() as home, hosts.sway() as sway, on_host(sway):
        sway.swaymsg(f"output * mode {1920 * tour.scale}x{1080 * tour.scale} scale {tour.scale}")
        (home / "ada").mkdir()
        env = {"HOME": str(home / "ada"), "LC_ALL": "C.UTF-8", "SAL_USE_VCLPLUGIN": "gtk3"}
        env |= {"GTK_THEME": "Adwaita:dark"} if tour.dark else {}
        with seatproxy.launch(tour.command.split(), env=env, timeout=90) as app:
            for index, (keys, expected) in enumerate(tour.stops.items()):
                for key in keys.split():
                    app.press_key(key)
                    app.capture()
                deadline = time.monotonic() + 30
                before = ""
                while (tree := re.sub(r" \[e\d+\]", "", app.tree())) != before or not re.search(
                    expected, tree
                ):
                    assert time.monotonic() < deadline, f"{name} never showed {expected!r}:\n{tree}"
                    before, frame = tree, app.capture()
                assert frame.scale == tour.scale
                frame.save(folder / f"{name}.{index}.png")
                (folder / f"{name}.{index}.txt").write_text(tree)


class Widget(NamedTuple):
    role: str
    name: str
    value: str
    bounds: Rect


class Scene(NamedTuple):
    name: str
    picture: Picture
    widgets: list[Widget]  # those that this stop brought up, which nothing covers
    labels: list[Widget]


def _scenes(name: str, tour: Tour, folder: Path) -> Iterator[Scene]:
    if not (folder / f"{name}.{len(tour.stops) - 1}.txt").exists():
        _capture(name, tour, folder)
    earlier: set[Widget] = set()
    for index in range(len(tour.stops)):
        image = Image.open(folder / f"{name}.{index}.png").convert("RGB")
        lines = (folder / f"{name}.{index}.txt").read_text().splitlines()
        widgets = [
            widget for widget in dict.fromkeys(map(_widget, lines)) if widget and widget not in earlier
        ]
        earlier.update(widgets)
        labels = [
            widget
            for widget in widgets
            if _is_label(widget, image, tour.scale) and widget.name not in _NOT_DRAWN.get(name, ())
        ]
        yield Scene(f"{name}.{index}", Picture(image.tobytes(), *image.size, tour.scale), widgets, labels)


def _widget(line: str) -> Widget | None:
    if not (match := _WIDGET.fullmatch(line)):
        return None
    role, name, value, *bounds = match.groups('""')
    # Chromium adds to a tab's name what it does not draw, and to an item's the shortcut in the next column.
    name, _, shortcut = json.loads(name).strip().split(" - Memory usage")[0].partition(" Ctrl+")
    value = '"100%"' if name == "Zoom" else value  # which it draws and does not tell
    return Widget(role, name, f"Ctrl+{shortcut}" if shortcut else json.loads(value), Rect(*map(int, bounds)))


def _is_label(widget: Widget, image: Image.Image, scale: int) -> bool:
    """Whether the widget draws its name, as far as can be told without reading. An icon has a name too."""
    name, box = widget.name, widget.bounds
    if widget.role not in _LABELLED or not re.fullmatch(r"(?=.*[A-Za-z0-9])[ -~…]+", name):
        return False
    if box.height < 12 * scale or box.width < 5 * scale * len(name):
        return False
    if widget.role in ("button", "radio", "checkbox") and len(name) > 3 and box.width < 1.6 * box.height:
        return False
    darkest, lightest = (
        image.crop((box.x + 3, box.y + 3, max(box.x + 4, box.right - 3), box.bottom - 3))
        .convert("L")
        .getextrema()
    )
    return darkest != lightest


def _middle_in(sighting: Rect, box: Rect) -> bool:
    return box.contains(sighting.x + sighting.width / 2, sighting.y + sighting.height / 2)


def _decoys(labels: list[Widget]) -> Iterator[str]:
    """Each word with a slip in it, and phrases that run from one label into another."""
    for word in {word for label in labels for word in re.findall(r"[A-Za-z0-9]{2,}", label.name)}:
        yield from (word + "d", word + "s", word.swapcase(), word.lower(), word.title())
        for at, letter in enumerate(word):
            yield word[:at] + word[at + 1 :]
            yield from (word[:at] + other + word[at + 1 :] for other in _ALIKE.get(letter, ""))
    for one, other in itertools.permutations(labels, 2):
        if abs(other.bounds.x - one.bounds.right) < 40 or 0 <= other.bounds.y - one.bounds.bottom < 10:
            yield f"{one.name.split()[-1]} {other.name.split()[0]}"


def _is_wrong(wanted: str, sighting: Rect, scene: Scene) -> bool:
    """It is on a label or an icon, and no widget there has those words."""
    there = [widget for widget in scene.widgets if _middle_in(sighting, widget.bounds)]
    said = " ".join(f"{widget.name} {widget.value}" for widget in there).replace("…", "...")
    words = re.escape(" ".join(wanted.replace("…", "...").split()))
    on_a_name = any(widget.name and widget.role in _LABELLED for widget in there)
    return on_a_name and not re.search(rf"(?<!\w){words}(?!\w)", " ".join(said.split()))


def _score(scenes: list[Scene], vocabulary: set[str], tell: bool) -> Counter[str]:
    tally: Counter[str] = Counter()

    def note(what: str, *details: object) -> None:
        tally[what] += 1
        if tell:
            print(what, scene.name, *details, file=sys.stderr)

    for scene in scenes:
        eyes, picture = Finder(), scene.picture
        for label in scene.labels:
            tally["labels"] += 1
            if not any(_middle_in(each.bounds, label.bounds) for each in eyes.find_text(picture, label.name)):
                note("missed", label, eyes.nearest_text(picture, label.name)[:1])
                if not any(
                    _middle_in(each.bounds, label.bounds) for each in eyes.doubtful_text(picture, label.name)
                ):
                    note("undoubted", label.name)
        for wanted in sorted(vocabulary | set(_decoys(scene.labels))):
            kind = "letters" if len(wanted) == 1 else "words"
            tally[kind] += 1
            found = eyes.find_text(picture, wanted)
            if wrong := [each for each in found if _is_wrong(wanted, each.bounds, scene)]:
                note(f"wrong {kind}", repr(wanted), wrong)
            if wanted in vocabulary and not found:
                tally["absent"] += 1
                if doubts := eyes.doubtful_text(picture, wanted):
                    note("doubted", repr(wanted), doubts)
    return tally


def _accuracy(folder: Path, tell: bool) -> Iterator[Row]:
    scenes = [scene for name, tour in _TOURS.items() for scene in _scenes(name, tour, folder)]
    tally = _score(scenes, {label.name for scene in scenes for label in scene.labels}, tell)

    def share(work: str, part: int, whole: int, target: str, met: bool) -> Row:
        return Row(work, f"{part:,} of {whole:,}", "", f"{part / whole:.1%}", target, met)

    def none(work: str, part: str, whole: str) -> Row:
        return share(work, tally[part], tally[whole], "0", not tally[part])

    found = tally["labels"] - tally["missed"]
    enough = found >= 0.97 * tally["labels"]
    yield share(f"`ocr=`: labels found in {len(_TOURS)} apps", found, tally["labels"], "97%", enough)
    yield none("Searches for words that match a wrong place", "wrong words", "words")
    yield none("The same for one character", "wrong letters", "letters")
    yield none("Labels on show that would pass for hidden", "undoubted", "labels")
    doubted, absent = tally["doubted"], tally["absent"]
    yield share(
        "Labels with no match that would not pass for hidden", doubted, absent, "1%", doubted <= 0.01 * absent
    )


def _within(work: str, seconds: float, target: float) -> Row:
    return Row(work, ms(seconds), "", "", ms(target), seconds <= target)


def _speed(folder: Path) -> Iterator[Row]:
    """On the busiest frame, at 1920x1080, in processor time."""
    frame = Image.new("RGB", FULL_HD)
    frame.paste(Image.open(folder / "inkscape.2.png"))
    eyes, pictures, changes = Finder(), [], itertools.count()

    def capture(change: bool) -> None:
        if change:
            ImageDraw.Draw(frame).rectangle((100, 500, 300, 530), "white")
            ImageDraw.Draw(frame).text((110, 505), f"Change {next(changes)}", "black", font_size=14)
        pictures[:] = [Picture(frame.tobytes(), *FULL_HD, 1)]

    def timed(work: Callable[[], object], change: bool) -> float:
        return median_time(work, 11, lambda: capture(change), time.process_time)

    def look() -> None:
        assert eyes.find_text(pictures[0], "Checkerboard")

    def find(image: Image.Image) -> float:
        image.save(file := io.BytesIO(), "PNG")
        assert eyes.find_image(pictures[0], file.getvalue())
        return timed(lambda: eyes.find_image(pictures[0], file.getvalue()), change=True)

    capture(False)
    began = time.process_time()
    look()
    first = time.process_time() - began
    changed = timed(look, change=True)
    yield faster("A look at 1920x1080 after one line changed", changed, "the first look", first, 10)
    yield _within("A look at an unchanged frame, once it is captured", timed(look, change=False), 0.005)
    icon = frame.crop((8, 200, 40, 232))
    yield _within("`image=`: a 32x32 icon in 1920x1080", find(icon), 0.1)
    ImageDraw.Draw(disc := Image.new("L", icon.size)).ellipse((0, 0, *icon.size), 255)
    icon.putalpha(disc)
    yield _within("The same with transparent corners", find(icon), 0.1)


_FIRST_LOOK = """
import sys, time
from PIL import Image
from seatproxy.server.widgets.sight import Finder, Picture, languages
frame = Image.new("RGB", (1920, 1080))
frame.paste(Image.open(sys.argv[1]))
picture, began = Picture(frame.tobytes(), *frame.size, 1), time.perf_counter()
if sys.argv[2] == "ours":
    assert Finder().find_text(picture, "Checkerboard")
else:
    import tesserocr
    assert tesserocr.image_to_text(frame, psm=tesserocr.PSM.SPARSE_TEXT, path=languages.folder())
print(time.perf_counter() - began)
"""


def first_look() -> Iterator[Row]:
    """On the busiest frame, each time in a new process, so with the loading of libraries and the model."""
    with scratch() as folder:
        _capture("inkscape", _TOURS["inkscape"], folder)
        command = [sys.executable, "-c", _FIRST_LOOK, str(folder / "inkscape.2.png")]
        turns = [
            [float(subprocess.check_output([*command, who])) for who in ("ours", "peer")] for _ in range(5)
        ]
    ours, peer = map(statistics.median, zip(*turns, strict=True))
    name, result = f"Tesseract on the whole frame {ms(peer)}", f"{ours / peer:.2f}x"
    yield Row("The first look by `ocr=` at 1920x1080", ms(ours), name, result, "500 ms", ours <= 0.5)


def _through_the_api() -> Row:
    with seatproxy.launch(["mousepad"], home="temporary", size=FULL_HD) as app:
        assert app.capture().array.shape[1::-1] == FULL_HD
        menu = app.locator(ocr="Document")
        menu.wait_for()
        return _within(
            "`locator(ocr=...).count()` on an unchanged 1920x1080 window", median_time(menu.count, 41), 0.005
        )


def rows() -> Iterator[Row]:
    with scratch() as temporary:
        kept = os.environ.get("SIGHT_FRAMES")
        yield from _accuracy(folder := Path(kept or temporary), tell=bool(kept))
        yield from _speed(folder)
    yield _through_the_api()
