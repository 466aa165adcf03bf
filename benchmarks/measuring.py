"""What the groups share."""

import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from seatproxy.linux import processes
from seatproxy.server.launch.environment import WAYLAND_HINTS
from tests.support.hosts import Host

HERE = Path(__file__).parent
FULL_HD = (1920, 1080)


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.2f} s"


def faster(work: str, ours: float, peer_name: str, peer: float, target: float) -> Row:
    ratio = peer / ours
    result = f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.1f}x as long"
    return Row(work, ms(ours), f"{peer_name} {ms(peer)}", result, f"{target}x", ratio >= target)


def later(work: str, ours: float, peer_name: str, peer: float, allowed: float) -> Row:
    gap = ours - peer
    return Row(
        work, ms(ours), f"{peer_name} {ms(peer)}", f"{gap * 1000:+.0f} ms", f"+{ms(allowed)}", gap <= allowed
    )


def median_time(
    work: Callable[[], object],
    rounds: int,
    before: Callable[[], object] = lambda: None,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """`before` is not timed, and neither is a first round."""
    times = []
    for _ in range(1 + rounds):
        before()
        began = clock()
        work()
        times.append(clock() - began)
    return statistics.median(times[1:])


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid makes it


def parent_of(pid: int) -> int:
    found = processes.stat(pid)
    assert found
    return found.parent


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as name:
        yield Path(name)


@contextlib.contextmanager
def directly(command: Sequence[str], host: Host, env: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """The app with the hints that a seat would give it, and no seat."""
    hints = {name: value for name, value in WAYLAND_HINTS.items() if value}
    quiet = {"NO_AT_BRIDGE": "1", "GTK_A11Y": "none", "DBUS_SESSION_BUS_ADDRESS": f"unix:path={os.devnull}"}
    with subprocess.Popen(
        command, env={**host.env, **hints, **quiet, **env}, stderr=subprocess.DEVNULL
    ) as app:
        try:
            yield app
        finally:
            app.terminate()


def grim(host: Host) -> bytes:
    return subprocess.check_output(["grim", "-"], env=host.env)
