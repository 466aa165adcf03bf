"""Gymnasium episodes: against the app alone, against the API, and against Xvfb with openbox and pyautogui."""

import contextlib
import functools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium

import seatproxy
from seatproxy.gym import AppEnv, Task
from seatproxy.gym.tasks import TASKS
from seatproxy.linux import processes
from tests.support import hosts

from .footprint import mebibytes
from .measuring import Row, directly, median_time, ms, scratch

SIZE = (1280, 800)
EDITOR = "mousepad-add-line"
RESETS = {EDITOR: 7, "gnumeric-sum": 5, "calc-sort": 3}  # and how many of each
WARM_UP = 2  # resets, after which the server is loaded
STEPS = 50
AT_ONCE = 40

_ONE_ENVIRONMENT = """
import sys, gymnasium
print(flush=True), input()
from seatproxy.gym import AppEnv
from seatproxy.gym.tasks import TASKS
with AppEnv(TASKS[sys.argv[1]]) as env:
    for _ in range(2):
        env.reset()
        for _ in range(3):
            observation = env.step("pyautogui.press('a')")[0]
    print(env.app.pid, flush=True)
    sys.stdin.read()
"""


def rows() -> Iterator[Row]:
    ours, api = step()
    yield within("A step: one key and its screenshot", ours, "the API", api, 1.2)
    before, after = one_environment()
    yield small("What a lone environment adds to a Python with Gymnasium, the app aside", after - before)
    yield from beside_xvfb(ours, after)
    yield from at_once()


def small(work: str, memory: float) -> Row:
    return Row(work, f"{memory:.0f} MiB PSS", "", "", "60 MiB", memory < 60)


def within(work: str, ours: float, peer_name: str, peer: float, target: float | None) -> Row:
    verdict = (f"{target}x", ours <= peer * target) if target else ("", True)
    return Row(work, ms(ours), f"{peer_name} {ms(peer)}", f"{ours / peer:.2f}x", *verdict)


def timed(work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def resets() -> Iterator[Row]:
    with hosts.sway() as sway:
        for name, rounds in RESETS.items():
            with AppEnv(TASKS[name], SIZE) as env:
                times = [(*episode(env), cold_start(env.task, sway)) for _ in range(WARM_UP + rounds)]
            ours, end, direct = map(statistics.median, zip(*times[WARM_UP:], strict=True))
            yield within(f"Reset to a settled screenshot, {name}", ours, "the app's first frame", direct, 1.3)
            yield Row("The step that ends that episode", ms(end), "", "", "", True)
            with AppEnv(TASKS[name], SIZE, prepare_next=True) as env:
                ours = median_time(env.reset, 3, functools.partial(play, env, seconds=3 * ours))
            yield within("That reset with `prepare_next`", ours, "the app's first frame", direct, 1.3)


def play(env: AppEnv, seconds: float) -> None:
    """Let an episode last that long, as while a model thinks, and end it."""
    with contextlib.suppress(gymnasium.error.ResetNeeded):
        env.step("pyautogui.press('shift')")
        time.sleep(seconds)
        env.step("FAIL")


def episode(env: AppEnv) -> tuple[float, float]:
    """Time a reset after an episode that has ended, as in a training loop, and the step that ends it."""
    return timed(env.reset), timed(lambda: env.step("FAIL"))


@contextlib.contextmanager
def home_for(task: Task) -> Iterator[Path]:
    with scratch() as home, contextlib.chdir(home):
        for name, content in task.files.items():
            (home / name).write_bytes(content.encode() if isinstance(content, str) else content)
        yield home


def cold_start(task: Task, sway: hosts.Sway) -> float:
    """Time the app's first window in a new home, on a running compositor, with no sandbox or bus."""
    watch = ["swaymsg", "--raw", "--monitor", "--type", "subscribe", '["window", "tick"]']
    with home_for(task) as home, subprocess.Popen(watch, env=sway.env, stdout=subprocess.PIPE) as events:
        assert events.stdout
        events.stdout.readline()
        began = time.perf_counter()
        with directly(task.command, sway, {"HOME": str(home)}) as app:
            while b'"change": "new"' not in events.stdout.readline():
                pass
            seconds = time.perf_counter() - began
            events.terminate()
            family = processes.families([app.pid])
            processes.end(lambda: {pid for pid in family if (found := processes.stat(pid)) and found.alive})
    return seconds


def step() -> tuple[float, float]:
    """Time one key and its screenshot through the environment and through the API, in turns on one app."""

    def through_the_api(app: seatproxy.App) -> None:
        app.press_key("a")
        assert app.capture().array.size

    with AppEnv(TASKS[EDITOR], SIZE, max_steps=STEPS + 1) as env:
        env.reset()
        ways = (
            functools.partial(env.step, "pyautogui.press('a')"),
            functools.partial(through_the_api, env.app),
        )
        times = [[timed(way) for way in ways] for _ in range(STEPS)]
    ours, api = map(statistics.median, zip(*times, strict=True))
    return ours, api


def one_environment() -> tuple[float, float]:
    """Measure the memory of Python alone, and then with one environment's processes, the app aside."""
    command = [sys.executable, "-c", _ONE_ENVIRONMENT, EDITOR]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as harness:
        assert harness.stdin and harness.stdout
        harness.stdout.readline()
        before = mebibytes([harness.pid])
        os.write(harness.stdin.fileno(), b"\n")
        app = int(harness.stdout.readline())
        return before, mebibytes(processes.families([harness.pid], without=[app]))


def beside_xvfb(our_step: float, our_memory: float) -> Iterator[Row]:
    task = TASKS[EDITOR]
    with AppEnv(task, SIZE) as env:
        our_reset = statistics.median(episode(env)[0] for _ in range(RESETS[EDITOR]))
    runs = [on_xvfb(task) for _ in range(3)]
    peer = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    name = "Xvfb, openbox and pyautogui"
    yield within("That reset", our_reset, name, peer["reset"], None)
    yield within("That step", our_step, name, peer["step"], None)
    stale = f"with no pause, and {peer['stale']:.0%} of screenshots stale,"
    yield within("That step", our_step, stale, peer["hasty step"], None)
    memory = (
        f"{our_memory:.0f} MiB PSS",
        f"{name} {peer['memory']:.0f} MiB",
        f"{our_memory / peer['memory']:.2f}x",
    )
    yield Row("That environment with its Python", *memory, "", True)


def on_xvfb(task: Task) -> dict[str, float]:
    program = [sys.executable, Path(__file__).with_name("xvfb_episode.py"), *map(str, SIZE), *task.command]
    quiet = {"NO_AT_BRIDGE": "1", "DBUS_SESSION_BUS_ADDRESS": f"unix:path={os.devnull}"}
    with home_for(task) as home:
        env = {**os.environ, **quiet, "HOME": str(home), "XAUTHORITY": os.devnull, "GDK_BACKEND": "x11"}
        with subprocess.Popen(program, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as harness:
            assert harness.stdout
            found = json.loads(next(line for line in harness.stdout if line.startswith(b"{")))
            return found | {"memory": mebibytes(processes.families([harness.pid], without=[found["app"]]))}


def at_once() -> Iterator[Row]:
    task = TASKS[EDITOR]

    def solve(env: AppEnv) -> float:
        return [env.step(action)[1] for action in task.solution][-1]

    with contextlib.ExitStack() as stack, ThreadPoolExecutor(AT_ONCE) as threads:
        envs = [stack.enter_context(AppEnv(task, SIZE)) for _ in range(AT_ONCE)]
        began = time.perf_counter()
        list(threads.map(AppEnv.reset, envs))
        others = processes.families([os.getpid()], without=[env.app.pid for env in envs])
        memory = mebibytes({os.getpid(), *others}) / AT_ONCE
        solved = sum(threads.map(solve, envs))
        seconds = time.perf_counter() - began
    work, result = f"{AT_ONCE} editor episodes at once, from reset to reward", f"{solved:.0f} solved"
    yield Row(work, ms(seconds), "", result, str(AT_ONCE), solved == AT_ONCE)
    yield small("The memory of each, the app aside", memory)
