"""From the launch to the first frame, against starting the app directly and against Xvfb."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import seatproxy
from tests.support import hosts
from tests.support.driven import on_host
from tests.support.probe import Probe

from .measuring import Row, directly, ms, scratch
from .own_xvfb import shown_on_xvfb

ROUNDS = 7
BARE_STARTS = 5
_NTH_LAUNCH = """
import seatproxy, sys, time
for _ in range(int(sys.argv[1])):
    began = time.perf_counter()
    with seatproxy.launch(sys.argv[2:]):
        took = time.perf_counter() - began
print(took)
"""


def rows() -> Iterator[Row]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with scratch() as home:
        with hosts.sway() as sway, on_host(sway):
            seatproxy.launch(["foot"]).stop()  # so that the round that does not count has the second launch
            for name in ("foot", "gtk4"):
                with Probe(name, home) as probe:
                    yield from over_direct(name, probe, "direct", lambda: on_sway(probe, sway))
            with hosts.xvfb() as display, Probe("tk", home) as probe:
                yield from over_direct("Tk through Xwayland", probe, "on Xvfb", lambda: on_x(probe, display))
        for name in ("gtk3", "tk"):
            with Probe(name, home) as probe:
                ours, peer = in_turns(lambda: headless(probe), lambda: with_xvfb(probe))
            work, ratio = f"From no display to a first capture, {name}", ours / peer
            yield Row(work, ms(ours), f"Xvfb + mss {ms(peer)}", f"{ratio:.2f}x", "1x", ratio <= 1)


def over_direct(name: str, probe: Probe, peer_name: str, peer: Callable[[], float]) -> Iterator[Row]:
    *launches, direct, bare = in_turns(
        lambda: seated(probe), lambda: nth_launch(probe, 1), lambda: nth_launch(probe, 2), peer, bare_python
    )
    works = f"Launch to first frame, {name}", "The first launch of a process", "Its second"
    for work, ours in zip(works, launches, strict=True):
        starts = (ours - direct) / bare
        yield Row(
            work,
            ms(ours),
            f"{peer_name} {ms(direct)}, bare Python {ms(bare)}",
            f"{starts:+.1f} starts",
            f"+{BARE_STARTS}",
            starts <= BARE_STARTS,
        )


def in_turns(*timings: Callable[[], float]) -> list[float]:
    """The median of each, after one round that does not count."""
    rounds = [[timing() for timing in timings] for _ in range(1 + ROUNDS)]
    return [statistics.median(each) for each in zip(*rounds[1:], strict=True)]


def bare_python() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return time.perf_counter() - began


def seated(probe: Probe) -> float:
    began = time.perf_counter()
    with seatproxy.launch(probe.command, env=probe.env):
        return time.perf_counter() - began


def nth_launch(probe: Probe, number: int) -> float:
    """Of a new process. The first loads the client and a server, and the second the warm parent's server."""
    command = [sys.executable, "-c", _NTH_LAUNCH, str(number), *probe.command]
    return float(subprocess.check_output(command, env={**os.environ, **probe.env}))


def headless(probe: Probe) -> float:
    began = time.perf_counter()
    with seatproxy.launch(probe.command, env=probe.env, display="headless") as app:
        app.capture(settle=False)
        return time.perf_counter() - began


def with_xvfb(probe: Probe) -> float:
    began = time.perf_counter()
    with shown_on_xvfb(probe):
        return time.perf_counter() - began


def on_sway(probe: Probe, sway: hosts.Sway) -> float:
    """Until sway reports the window, which it does at the first frame."""
    watch = ["swaymsg", "--raw", "--monitor", "--type", "subscribe", '["window", "tick"]']
    with subprocess.Popen(watch, env=sway.env, stdout=subprocess.PIPE) as events:
        assert events.stdout
        events.stdout.readline()  # the tick that says we are subscribed
        began = time.perf_counter()
        with directly(probe.command, sway, probe.env):
            while b'"change": "new"' not in events.stdout.readline():
                pass
            events.terminate()
            return time.perf_counter() - began


def on_x(probe: Probe, display: str) -> float:
    probe.clear()
    began = time.perf_counter()
    with subprocess.Popen(probe.command, env={**os.environ, **probe.env, "DISPLAY": display}) as app:
        probe.wait_for("ready")
        app.terminate()
        return time.perf_counter() - began
