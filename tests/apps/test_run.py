"""`seatproxy run`, as a script that used xvfb-run calls it."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import av
import pytest
from PIL import Image

import seatproxy
from seatproxy.linux import processes
from tests.fronts.api.test_profiles import store
from tests.support.leftovers import Footprint, environment_of, eventually

SEATPROXY = [sys.executable, "-m", "seatproxy"]
both_ways = pytest.mark.parametrize("flags", [[], ["--sandbox"]], ids=["plain", "sandboxed"])


def run(*words, **options):
    return subprocess.run([*SEATPROXY, "run", *words], capture_output=True, text=True, **options)


@contextlib.contextmanager
def running(*words):
    """Yield the process, and the first line that it prints. Closing its stdin ends a `read`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SEATPROXY, "run", *words], **pipes) as process:
        yield process, process.stdout.readline().strip()


@both_ways
def test_stdio_and_status_pass_through_and_the_screen_is_ready(flags):
    script = "cat; xdotool getdisplaygeometry; wmctrl -d | wc -l; echo said >&2; exit 3"
    done = run(*flags, "-a", "-s", "-screen 0 1280x800x24 +extension GLX", "sh", "-c", script, input="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (3, "in\n1280 800\n1\n", "said\n")


def test_a_closed_stdin_gives_a_sandbox_nothing_of_the_seats():
    command = ["sh", "-c", '"$@" <&-', "sh", *SEATPROXY, "run", "--sandbox", "readlink", "/proc/self/fd/0"]
    assert subprocess.check_output(command) == b"/dev/null\n"


@both_ways
def test_a_signal_reaches_the_command(flags):
    with running(*flags, "sh", "-c", "trap 'echo got' USR1; echo ready; while :; do sleep 0.05; done") as (
        process,
        _,
    ):
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.readline() == "got\n"
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM


@both_ways
def test_ctrl_c_in_a_terminal_interrupts_the_command_and_not_its_screen(flags):
    script = "trap 'xdotool getdisplaygeometry; exit 5' INT; echo ready; while :; do sleep 0.05; done"
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", "--wait", *SEATPROXY, "run", *flags, "sh", "-c", script]
    with (
        open(ours, "wb", 0) as keys,
        subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE) as process,
    ):
        os.close(theirs)
        assert process.stdout.readline() == b"ready\n"
        keys.write(b"\x03")
        assert (process.stdout.read(), process.wait()) == (b"1280 1024\n", 5)


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_nothing_is_left_behind(ending):
    daemon = "env -i setsid sleep 1000" if ending == "exit" else "setsid sleep 1000"
    with running("sh", "-c", f"({daemon} >/dev/null & echo $! $$); read _") as (process, pids):
        daemon, shell = map(int, pids.split())
        family = processes.families([process.pid])
        assert daemon in family
        footprint = Footprint(shell)
        process.kill() if ending == "kill" else process.stdin.close()
        process.wait()
        assert eventually(lambda: not (footprint.remains() or processes.families(family)))


def test_the_environment_is_kept_and_other_commands_reach_the_seat_by_name(tmp_path):
    name, shot = f"run-test-{os.getpid()}", tmp_path / "shot.png"
    with running("--name", name, "sh", "-c", "xterm -T inside -e cat & echo $$; read _") as (_, shell):
        env = environment_of(int(shell))
        assert all(env.get(each) == os.environ.get(each) for each in ("HOME", "XDG_DATA_HOME", "TMPDIR"))
        for words in (["wait", "--window", "inside"], ["screenshot", shot]):
            subprocess.run([*SEATPROXY, *words, "--seat", name], check=True)
        assert Image.open(shot).getextrema() == ((0, 255),) * 3


def test_the_flags_for_the_display_its_cookie_and_its_messages(tmp_path):
    cookies, log = tmp_path / "cookies", tmp_path / "log"
    subprocess.run(["xauth", "-f", cookies, "add", ":1", ".", "ab" * 16], check=True)
    others = cookies.read_bytes()
    script = "xdotool getdisplaygeometry >/dev/null && echo $DISPLAY $XAUTHORITY; read _"
    with running("-a", "-n", "7000", "-f", cookies, "-e", log, "sh", "-c", script) as (_, said):
        display, authority = said.split()
        assert 7000 <= int(display[1:]) < 7100 and Path(authority) == cookies
        taken = run("-n", display[1:], "true")
        assert taken.returncode == 1 and f"{display} is taken" in taken.stderr
    assert cookies.read_bytes() == others and log.exists()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["-l"], "-l"),
        (["-w", "3"], "-w"),
        (["-s", "-screen 0 640x480x8"], "x8"),
        (["-s", "-br -ac"], "'-ac'"),
    ],
)
def test_other_flags_are_refused_by_name(words, named):
    done = run(*words, "echo", "ran")
    assert (done.returncode, done.stdout) == (2, "") and named in done.stderr


@both_ways
def test_a_missing_command_has_a_shells_status(flags):
    done = run(*flags, "no-such-program")
    assert done.returncode == 127 and "no-such-program" in done.stderr


def test_a_browser_does_not_get_to_the_persons_encrypted_profile(persons_home):
    store(persons_home / ".config/chromium/Default/Cookies", b"v11")
    (persons_home / ".config/chromium/Local State").write_text("{}")
    named = run("--home", "yours", "chromium", "--no-sandbox")
    assert named.returncode == 1 and "chromium was not started" in named.stderr
    unnamed = "import os; os.execlp('chromium', 'chromium', '--no-sandbox')"
    hidden = run("--home", "yours", sys.executable, "-c", unnamed, timeout=60)
    assert "was ended as it started" in hidden.stderr


@contextlib.contextmanager
def started_by_another_program(command, title):
    """Run it in a way that no check of the command can see, and wait for its window on that seat."""
    script = "import subprocess, sys; subprocess.Popen(sys.argv[1:]); print(flush=True); sys.stdin.read()"
    name = f"run-test-{os.getpid()}"
    with running("--name", name, sys.executable, "-c", script, *command.split()):
        subprocess.run([*SEATPROXY, "wait", "90", "--window", title, "--seat", name], check=True)
        yield


def test_a_libreoffice_that_the_command_starts_is_not_handed_to_the_persons(persons_home):
    with (
        seatproxy.launch(["soffice", "--nologo"], home="yours", timeout=90) as theirs,
        started_by_another_program("soffice --nologo --writer", "Writer"),
    ):
        assert not any("Writer" in window.title for window in theirs.windows)


@pytest.mark.parametrize(
    ("browser", "title"), [("chromium --no-sandbox", "Chromium"), ("firefox-esr", "Firefox")]
)
def test_a_browser_that_the_command_starts_has_a_profile_of_its_own(persons_home, browser, title):
    """So it cannot hand a link to the person's open browser, which it finds by a lock in their profile."""
    with started_by_another_program(browser, title):
        assert not [*persons_home.rglob("Singleton*"), *persons_home.rglob(".parentlock")]


def test_a_trace_and_a_video_show_what_a_tool_did(tmp_path):
    script = """xterm -T inside -bg red -geometry 80x24+0+0 -e cat &
        xdotool search --sync --onlyvisible --name inside
        xdotool mousemove 70 80 click 1 mousemove 300 200 type hunter2
        for step in xtest_keys window_opened; do
            until grep -q $step "$0"/traces/*/trace.jsonl; do sleep 0.05; done
        done; exit 4"""
    done = run("--trace", tmp_path / "traces", "--video", tmp_path / "run.webm", "sh", "-c", script, tmp_path)
    assert done.returncode == 4
    (trace,) = tmp_path.glob("traces/*/trace.jsonl")
    records = [json.loads(line) for line in trace.read_text().splitlines()]
    assert "ended with status 4" in trace.read_text() and str(trace.parent) in done.stderr
    steps = {each["kind"]: each for each in records if each["record"] == "step"}
    click, keys = steps["xtest_click"], steps["xtest_keys"]
    assert steps["window_opened"]["details"] == {"title": "inside"}
    assert (click["details"], keys["details"]) == ({"x": 70, "y": 80, "button": "left"}, {})
    assert next(each["points"] for each in records if each.get("points")) == [[70, 80]]
    with av.open(str(tmp_path / "run.webm")) as video:
        *_, last = video.decode()
    red, green, _ = last.to_image().getpixel((200, 200))
    assert red > 200 and green < 50
