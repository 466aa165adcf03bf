"""Programs and files made for a release keep working. Each folder in released/ was written by that commit."""

import base64
import json
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from PIL import Image

from seatproxy.cli import formats
from seatproxy.evaluation.results import Results
from seatproxy.testing.screenshots import _read_baseline
from seatproxy.trace import picture, reader, records, render
from seatproxy.trace.page import _bands
from tests.packaging import surface

RELEASES = sorted(Path(__file__).with_name("released").iterdir())
EVALS = [release / "eval" for release in RELEASES if (release / "eval").exists()]


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def private_copy(path, tmp_path):
    (copy := tmp_path / path.name).touch(0o600)
    copy.write_bytes(path.read_bytes())
    return str(copy)


def test_the_released_surface_still_holds(release):
    broken = []
    for part, entries in json.loads((release / "surface.json").read_text()).items():
        now = surface.current()[part]
        for name, entry in entries.items():
            reasons = surface.breaks(entry, now[name]) if name in now else ["is gone"]
            broken += [f"{part}: {name}: {reason}" for reason in reasons]
    assert broken == []


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        (["x", "y=1", "*z=2"], True),
        (["x=0", "y=1", "w=0", "z=2", "*more=3"], True),
        (["x", "w=0", "y=1", "*z=2"], False),
        (["x", "y=2", "*z=2"], False),
        (["x", "*y=1", "*z=2"], False),
        (["x", "y=1"], False),
        (["x", "y=1", "*z=2", "*more"], False),
    ],
)
def test_a_signature_may_only_grow(now, holds):
    assert (not list(surface.breaks({"parameters": ["x", "y=1", "*z=2"]}, {"parameters": now}))) == holds


def test_a_released_trace_opens_whole(release, tmp_path):
    stored = [json.loads(line) for line in (release / "trace/trace.jsonl").read_text().splitlines()]
    trace = reader.read(release / "trace")
    assert json.loads(msgspec.json.encode([trace.run, *trace.entries])) == stored
    page = render(release / "trace", tmp_path / "page.html").read_bytes()
    frames = list((release / "trace/frames").iterdir())
    bands = [band for frame in frames for band in _bands(frame.read_bytes())]
    assert bands and all(base64.b64encode(band) in page for band in bands)
    for frame in frames:
        with Image.open(frame) as stored_picture:
            assert picture(release / "trace", frame.name).tobytes() == stored_picture.convert("RGB").tobytes()
    for tree in (entry for entry in trace.entries if isinstance(entry, records.Tree)):
        widgets = msgspec.json.decode(trace.widgets(tree), type=list[records.Widget])
        assert json.loads(msgspec.json.encode(widgets)) == json.loads(
            (release / "trace/trees" / tree.file).read_text()
        )


def test_a_released_batch_and_observation_open_whole(release, tmp_path):
    stored = json.loads((release / "batch.json").read_text())["actions"]
    batch = formats.read_batch(private_copy(release / "batch.json", tmp_path))
    read = json.loads(msgspec.json.encode(batch.actions))
    assert all(then.items() <= now.items() for then, now in zip(stored, read, strict=True))
    seen = formats.read_observation(private_copy(release / "observation.json", tmp_path))
    assert msgspec.to_builtins(seen).items() <= json.loads((release / "observation.json").read_text()).items()


def test_a_released_baseline_opens_whole(release):
    pixels = _read_baseline(release / "baseline.png", updating=False)
    assert pixels.shape == (60, 120, 3) and (pixels == (0x20, 0x40, 0x80)).all()


@pytest.mark.parametrize("run", EVALS, ids=lambda path: path.parent.name)
def test_released_eval_results_open_whole_and_their_run_resumes(run, tmp_path):
    path = shutil.copytree(run, tmp_path / "run") / "results.jsonl"
    before = path.read_text()
    stored = [json.loads(line) for line in before.splitlines()]
    with Results(path, stored[0]["settings"]) as results:
        read = msgspec.to_builtins(list(results.all.values()))
    assert all(then.items() <= now.items() for then, now in zip(stored, read, strict=True))
    (trace,) = (reader.read(path.parent / line["trace"]) for line in stored if line["trace"])
    assert trace.entries and not trace.unreadable_lines

    command = [sys.executable, "-Pm", "seatproxy", "eval", "mine.py", "--tasks=mine.py", "--size=160x80"]
    table = subprocess.check_output([*command, "--only=right", "--repeat=2"], cwd=path.parent, text=True)
    added = json.loads(path.read_text().removeprefix(before))
    assert (added["task"], added["repeat"], added["reward"]) == ("right", 2, 1) and "2/2" in table
