"""A trace as an outsider reads it, with nothing but the documented format."""

import io
import json

import numpy as np
from PIL import Image

# A terminal that repeats each line in its title, and on seatproxy's stdout and stderr. An empty line
# stands for one more word of the command.
_SCRIPT = r"""stty -echo; printf '\033]2;ready\a'
while read -r line; do
  line=${line:-$0}
  printf 'out %s\n' "$line" > /proc/$PPID/fd/1; printf 'err %s\n' "$line" > /proc/$PPID/fd/2
  if [ "$line" = q ]; then exit 3; fi
  printf '\033]2;said %s\a' "$line"
done"""
PARROT = ["foot", "--log-level=error", "sh", "-c", _SCRIPT]


def lines(run, record=None):
    *whole, _being_written = (run / "trace.jsonl").read_bytes().split(b"\n")
    found = map(json.loads, whole)
    return [line for line in found if record in (None, line["record"])]


def steps(run):
    """Each step, with the fields of its last outcome."""
    outcomes = {outcome["id"]: outcome for outcome in lines(run, "outcome")}
    revealed = {each["id"]: each for each in lines(run, "revealed")}
    return [
        step | revealed.get(step["id"], {}) | outcomes.get(step["id"], {}) | {"time": step["time"]}
        for step in lines(run, "step")
    ]


def output(run, stream):
    return "".join(line["text"] for line in lines(run, "output") if line["stream"] == stream)


def tree(run, record):
    return json.loads((run / "trees" / record["file"]).read_bytes())


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def picture(run, view):
    return np.asarray(_image(run / "frames" / view["frame"]))


def _image(path):
    if path.suffix == ".png":
        return Image.open(io.BytesIO(path.read_bytes()))
    with path.open("rb") as file:
        recipe = json.loads(file.readline())
        parts = [(Image.open(io.BytesIO(file.read(length))), (x, y)) for x, y, length in recipe["parts"]]
    image = _image(path.with_name(recipe["base"])) if "base" in recipe else parts[0][0].copy()
    if "move" in recipe:
        x, y, width, height, down = recipe["move"]
        image.paste(image.crop((x, y, x + width, y + height)), (x, y + down))
    for part in parts:
        image.paste(*part)
    return image
