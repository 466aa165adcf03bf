"""How large a trace and its page are, against the same run with a whole PNG for each picture.

TRACE_STEPS sets the number of steps. The first picture and the page's script weigh more in a short run.
"""

import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import seatproxy
import seatproxy.trace
from seatproxy import png

from .measuring import Row, scratch

_PROSE = Path("/usr/share/common-licenses/GPL-3")
_PAGE = slice(6000, 8000)  # about as much as the window shows


def record(folder: Path, steps: int) -> Path:
    """Type prose at the end of a full page, so that each step has a picture of its own and lines scroll."""
    text = _PROSE.read_text()
    (document := folder / "prose.txt").write_text(text[_PAGE])
    keys = ({" ": "space", "\n": "Enter"}.get(each, each) for each in itertools.cycle(text[_PAGE.stop :]))
    with seatproxy.launch(["mousepad", document], home="temporary", size=(1280, 800), trace=folder) as app:
        for key in itertools.islice(itertools.chain(["ctrl+End"], keys), steps - 1):
            app.press_key(key)
            app.capture()
    assert app.trace_path
    return app.trace_path


def with_whole_pictures(run: Path) -> Path:
    """Return a copy of the run as version 2 stored it, where equal pictures are links to one file."""
    copy = Path(shutil.copytree(run, run.with_name("whole"), ignore=shutil.ignore_patterns("*.frame")))
    stored: dict[int, Path] = {}
    for frame in (run / "frames").glob("*.frame"):
        image, path = seatproxy.trace.picture(run, frame.name), copy / "frames" / f"{frame.stem}.png"
        content = png.encode(image.tobytes(), *image.size)
        if (same := stored.setdefault(hash(content), path)) is path:
            path.write_bytes(content)
        else:
            path.hardlink_to(same)
    log = copy / "trace.jsonl"
    log.write_text(log.read_text().replace('.frame"', '.png"'))
    return copy


def _on_disk(run: Path) -> int:
    return sum({(found := path.stat()).st_ino: 512 * found.st_blocks for path in run.rglob("*")}.values())


def _row(work: str, ours: int, peer: int) -> Row:
    sizes = f"{ours / 1e6:.3g} MB", f"whole pictures {peer / 1e6:.4g} MB"
    return Row(work, *sizes, f"{peer / ours:.1f}x smaller", "10x", peer >= 10 * ours)


def rows() -> Iterator[Row]:
    steps = int(os.environ.get("TRACE_STEPS", "280"))
    with scratch() as folder:
        run = record(folder, steps)
        runs = run, with_whole_pictures(run)
        yield _row(f"A trace of {steps:,} steps at 1280x800, on disk", *map(_on_disk, runs))
        yield _row("Its page", *(seatproxy.trace.render(each).stat().st_size for each in runs))
