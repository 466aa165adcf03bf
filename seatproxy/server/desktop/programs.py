"""What the desktop's services need from the rest of the seat."""

import subprocess
from collections.abc import Callable
from typing import NamedTuple

from ...errors import Error


class Programs(NamedTuple):
    bus_folder: str
    is_sandboxed: bool
    start: Callable[[list[str]], subprocess.Popen[bytes]]
    """Starts a program on the seat, and in its sandbox."""
    outer_pid: Callable[[int], int]
    """Translates a pid that the bus gave into one of our own namespace."""
    has_flatpaks: Callable[[], bool]
    flatpak_root: Callable[[str], str | None]
    """The folder that a caller on the bus sees as /, if it is in a Flatpak. This blocks."""
    fail: Callable[[Error], None]
    """Has the next action raise."""
