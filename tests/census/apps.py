"""The apps of the census, and the draw that set 30 of them aside."""

import random
import shlex
from pathlib import Path
from typing import NamedTuple

SEED = 2027
SET_ASIDE = 30


class Program(NamedTuple):
    group: str
    toolkit: str
    packages: str
    command: list[str]

    @property
    def name(self):
        return Path(self.command[-1]).name.lower()


def programs():
    lines = Path(__file__).with_name("apps.txt").read_text().splitlines()
    rows = [shlex.split(line) for line in lines if not line.startswith("#")]
    return [Program(group, toolkit, package, command) for group, toolkit, package, *command in rows]


def draw(listed):
    """Choose the names to set aside, so that each toolkit gives its share.

    Each toolkit's apps are shuffled, the toolkits are laid end to end, and apps are taken at even steps.
    """
    chance = random.Random(SEED)
    ordered = sorted(listed, key=lambda program: (program.toolkit, chance.random()))
    start = chance.random()
    return {ordered[int((start + turn) * len(ordered) / SET_ASIDE)].name for turn in range(SET_ASIDE)}
