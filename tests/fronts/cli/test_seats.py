"""A seat outlives the command that launched it, and leaves nothing when it ends."""

import contextlib
import json
import os
import signal
import socket
from pathlib import Path

from tests.fronts.cli.shell import finish
from tests.support.leftovers import Footprint, eventually

QUIET_APP = ("foot", "--log-level=none", "--title=\x9b2J é\u202e", "cat")


def test_seats_are_found_by_name_until_they_are_stopped(empty_shell):
    shell = empty_shell
    assert "No seat is running. Start one with" in shell.refused("key", "a")
    first = shell.launch("foot", name="first")
    second = shell.ok("launch", "--size", "400x300", "--", *QUIET_APP)
    assert second["command"] == list(QUIET_APP)
    assert {each["seat"]: each["pid"] for each in shell.ok("list")["seats"]} == {
        "first": first.app.pid,
        second["seat"]: second["pid"],
    }
    assert "Choose one with --seat" in shell.refused("type", "lost")
    assert "already a seat named 'first'" in shell.refused("launch", "--name", "first", "--", *QUIET_APP)
    shell.ok("type", "--seat", "first", "found")
    first.probe.wait_for_text("found")

    footprint = Footprint(first.app.pid)
    assert shell.ok("stop", "--seat", "first") == {"seat": "first"}
    assert [each for each in footprint.remains() if each != footprint.seat] == []
    assert eventually(lambda: not footprint.remains())
    assert shell.ok("list") == {"seats": [second]}


def test_what_an_app_says_cannot_steer_the_terminal(empty_shell):
    launched = empty_shell.run("launch", "--", *QUIET_APP)
    assert "\\u009b2J é\\u202e" in launched.stdout
    assert launched.json["command"] == list(QUIET_APP)
    failure = empty_shell.refused("launch", "--", "sh", "-c", r"printf '\033[2Jbroken' >&2; exit 3")
    assert "broken" in failure
    assert "\033" not in failure


def test_a_failed_or_interrupted_launch_leaves_nothing(empty_shell):
    shell = empty_shell
    assert "'no-such-app' is not on PATH" in shell.refused("launch", "no-such-app")
    assert "cannot name a seat" in shell.refused("launch", "--name", "../up", "foot")
    assert not list(shell.home.glob("seatproxy-*"))
    launching = shell.start("launch", "--", "sh", "-c", "echo $$ >draft; mv draft pid; exec sleep 600")
    assert eventually((shell.home / "pid").exists)
    footprint = Footprint(int((shell.home / "pid").read_text()))
    launching.terminate()
    assert finish(launching).status == -signal.SIGTERM
    assert eventually(lambda: not footprint.remains())


def test_a_seat_ends_with_its_app(empty_shell):
    footprint = Footprint(empty_shell.ok("launch", "--", *QUIET_APP)["pid"])
    assert empty_shell.ok("key", "ctrl+d")["delivered"] == 1
    assert eventually(lambda: not footprint.remains())


def test_a_frozen_seat_can_be_stopped(empty_shell):
    footprint = Footprint(empty_shell.ok("launch", "--", *QUIET_APP)["pid"])
    os.kill(footprint.seat, signal.SIGSTOP)
    empty_shell.ok("stop")
    assert eventually(lambda: not footprint.remains())


def test_a_seat_ends_when_idle_and_only_a_command_on_it_puts_that_off(empty_shell):
    def idle_for(seconds):
        shell.shift_clocks(monotonic=seconds)
        with socket.socket(socket.AF_UNIX) as knock:  # wakes the seat, and is no request
            knock.connect(str(footprint.directory / "control"))

    shell = empty_shell
    seat = shell.launch("foot", "--idle-timeout", 1000)
    footprint = Footprint(seat.app.pid)
    for letter in "ab":
        idle_for(600)
        shell.ok("key", letter)
    seat.probe.wait_for_text("ab")
    idle_for(600)
    assert len(shell.ok("list")["seats"]) == 1
    with contextlib.suppress(OSError):  # it may have woken by itself, and be gone
        idle_for(600)
    assert eventually(lambda: not footprint.remains())


def test_a_killed_seat_is_cleared_away_and_its_count_is_unknown(empty_shell):
    shell = empty_shell
    seat = shell.launch("foot")
    footprint = Footprint(seat.app.pid)
    running = shell.start(
        "batch", shell.batch_file({"type": "key", "key": "a"}, {"type": "wait", "seconds": 300})
    )
    seat.probe.wait_for_text("a")
    os.kill(footprint.seat, signal.SIGKILL)
    result = finish(running)
    assert (result.status, result.json) == (1, {"delivered": None})
    assert "The seat process has ended" in result.stderr
    assert eventually(lambda: shell.ok("list") == {"seats": []})
    assert eventually(lambda: not footprint.remains())


def test_quit_prints_the_apps_status_and_leaves_no_seat(empty_shell):
    empty_shell.ok("launch", "--", "sh", "-c", "foot cat; exit 5")
    assert empty_shell.ok("quit") == {"status": 5} and empty_shell.ok("list") == {"seats": []}


def test_commands_share_one_trace_that_keeps_secrets_out(empty_shell):
    shell = empty_shell
    seat = shell.launch("gtk3", "--trace", "runs")
    shell.ok("type", "plain")
    shell.ok("type", "--secret", "--stdin", stdin=b"hunter2")
    shell.refused("click", 9000, 1)
    seat.probe.wait_for_text("plainhunter2")
    run = Path(shell.ok("list")["seats"][0]["trace"])
    assert run.parent == shell.home / "runs"
    shell.ok("stop")

    log = (run / "trace.jsonl").read_text()
    records = [json.loads(line) for line in log.splitlines()]
    assert [each["kind"] for each in records if each["record"] == "step"] == [
        "launch",
        "text",
        "text",
        "click",
    ]
    assert records[-1]["record"] == "end"
    page = Path(shell.ok("trace", run)["page"]).read_text()
    for text in (log, page):
        assert "plain" in text
        assert "(9000, 1) is outside" in text
        assert "hunter2" not in text


def test_a_live_view_outlives_the_command_that_asked_for_it(shell):
    with socket.socket(socket.AF_UNIX) as viewer:
        viewer.connect(shell.ok("watch")["address"])
        assert viewer.recv(4) == b"RFB "
