"""However a batch's command ends, the app is left with nothing held."""

import os
import signal

import pytest

from tests.fronts.cli.shell import Result, finish
from tests.support.leftovers import eventually

PRESSES = [
    {"type": "key", "key": "shift", "state": "down"},
    {"type": "button", "button": "left", "state": "down", "x": 40, "y": 60},
    {"type": "key", "key": "ctrl", "state": "down"},
    {"type": "button", "button": "middle", "state": "down"},
]
REVERSED = ["middle", "Control", "left", "Shift"]


def start_holding(shell, seat, *options, **how):
    """Returns once all the presses are counted. The ups are in the order of the downs, and never reached."""
    ups = [action | {"state": "up"} for action in PRESSES]
    file = shell.batch_file(*PRESSES, {"type": "wait", "seconds": 300}, *ups)
    running = shell.start("batch", *options, file, **how)
    seat.probe.wait_for("press", button="middle")
    seat.app.wait_idle()
    return running


def releases(seat):
    seat.probe.wait_for("key_up", key="Shift")
    events = [event for event in seat.probe.events() if event["event"] in ("release", "key_up")]
    return [event.get("button") or event["key"] for event in events]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_releases_in_reverse_order_and_reports_the_count(shell, seat, name):
    running = start_holding(shell, seat, prefix=["env", "--default-signal"])
    running.send_signal(signal.Signals[name])
    result = finish(running)
    assert result.status == 128 + signal.Signals[name]
    assert result.json == {"delivered": 4}
    assert f"Interrupted by {name}" in result.stderr
    assert releases(seat) == REVERSED


def test_a_vanished_caller_releases_in_reverse_order(shell, seat):
    running = start_holding(shell, seat)
    running.kill()
    assert finish(running).status == -signal.SIGKILL
    assert releases(seat) == REVERSED
    assert shell.ok("click", 40, 60)["delivered"] == 1
    seat.probe.wait_for("press", button="left", modifiers=[])


def test_under_nohup_a_hang_up_is_ignored(shell, seat):
    running = start_holding(shell, seat, prefix=["nohup"])
    running.send_signal(signal.SIGHUP)
    running.terminate()
    assert finish(running).status == 128 + signal.SIGTERM
    assert releases(seat) == REVERSED


def test_the_deadline_releases_in_reverse_order(shell, seat):
    running = start_holding(shell, seat, "--timeout", 100)
    shell.end_wait(seat, 100)
    result = finish(running)
    assert (result.status, result.json["delivered"]) == (1, 4)
    assert "deadline of 100 s" in result.stderr
    assert releases(seat) == REVERSED


def test_ctrl_c_gives_130_whatever_a_command_is_waiting_for(shell, seat):
    """Each command goes through one handler, so these few stand for all."""
    started = shell.home / "started"
    launching = "launch", "--", "sh", "-c", f"touch {started}; exec sleep 300"
    running = shell.start(*launching)
    assert eventually(started.exists)
    running.send_signal(signal.SIGINT)
    assert finish(running) == Result(130, "", "")
    assert len(shell.ok("list")["seats"]) == 1

    ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    for words, stdin in [(("mcp", "foot"), ping), (("inspect", "--no-browser"), b"")]:
        running = shell.start(*words)
        os.write(running.stdin.fileno(), stdin)
        assert running.stdout.readline()
        running.send_signal(signal.SIGINT)
        assert running.wait(30) == 130, words
