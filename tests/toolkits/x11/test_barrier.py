"""Input comes by XTEST, so that the server is known to have it."""

import os
import queue
import signal
import subprocess
import sys

import pytest

from tests.support.probe import Probe

from .rig import TIMEOUT, Rig, tap

KEY_A = 38
# Has no ping. Its handler sleeps in select(), as an idle client does, and another thread never rests.
SLEEPER = """
import hashlib, select, sys, threading, Xlib.display
from Xlib import X
threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha1", b"", b"", 2**31 - 1)).start()
client = Xlib.display.Display()
client.screen().root.create_window(0, 0, 99, 99, 0, 0, event_mask=X.KeyPressMask).map()
with open(sys.argv[1], "a", buffering=1) as log:
    while True:
        if client.next_event().type == X.KeyPress:
            select.select([], [], [], 0.15)
            print("handled", file=log)
"""
# Has no ping. It answers a key with more news than the manager can take in at once, and then closes.
CLOSER = """
import Xlib.display
from Xlib import X
client = Xlib.display.Display()
window = client.screen().root.create_window(0, 0, 99, 99, 0, 0, event_mask=X.KeyPressMask)
window.map()
while True:
    if client.next_event().type == X.KeyPress:
        for number in range(200):
            window.set_wm_name(str(number))
        window.unmap()
        client.sync()
"""


def launch(rig, probe):
    process = rig.spawn(probe.command, rig.env | probe.env)
    probe.wait_for("ready")
    window = rig.window(title="probe")
    rig.call("focus", window.id)
    rig.call("barrier", window.id)
    return process, window.id


@pytest.fixture(scope="module", params=["xterm", "tk", "swing"])
def app(request, host, tmp_path_factory):
    directory = tmp_path_factory.mktemp("app")
    with Rig(host, directory) as rig, Probe(request.param, directory) as probe:
        rig.start()
        yield rig, probe, *launch(rig, probe)


def test_the_keymap_may_be_swapped_after_a_barrier(app):
    rig, probe, _, window_id = app
    client, text = rig.connect(), "你好世界мир" * 5
    expected = probe.text + text
    for character in text:
        client.change_keyboard_mapping(KEY_A, [[0x1000000 + ord(character)] * 2])
        tap(client, KEY_A)
        rig.call("barrier", window_id)
    client.change_keyboard_mapping(KEY_A, [[ord("a"), ord("A")]])
    client.sync()
    probe.wait_for_text(expected)


def test_a_stopped_client_holds_the_barrier(app):
    rig, probe, process, window_id = app
    expected = probe.text + "a"
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    tap(rig.connect(), KEY_A)
    cancelled = queue.Queue()
    rig.manager.barrier(window_id, lambda: cancelled.put(None))()
    passed = rig.begin("barrier", window_id)
    for _ in range(200):  # Each is a turn of the manager's loop and a round trip.
        rig.call("raise_window", window_id)
    held = passed.empty()
    process.send_signal(signal.SIGCONT)
    assert held
    passed.get(timeout=TIMEOUT)
    rig.call("barrier", window_id)
    assert cancelled.empty()
    probe.wait_for_text(expected)


@pytest.mark.parametrize("name", ["tk", "swing", "gtk3", "qt5"])
def test_slow_handlers_hold_the_barrier(rig, tmp_path, name):
    with Probe(name, tmp_path, key_delay_ms=300) as probe:
        _, window_id = launch(rig, probe)
        tap(rig.connect(), KEY_A)
        rig.call("barrier", window_id)
        assert probe.events("key_up")


def test_sleeping_on_something_other_than_x_is_not_idle(rig, tmp_path):
    log = tmp_path / "log"
    rig.spawn([sys.executable, "-c", SLEEPER, log])
    window_id, client = rig.window().id, rig.connect()
    rig.call("focus", window_id)
    tap(client, KEY_A)
    tap(client, KEY_A)
    rig.call("barrier", window_id)
    assert log.read_text().split() == ["handled"] * 2


def test_a_window_that_the_input_closed_is_known_to_be_gone_after_the_barrier(rig):
    rig.spawn([sys.executable, "-c", CLOSER])
    window_id = rig.window().id
    rig.call("focus", window_id)
    tap(rig.connect(), KEY_A)
    rig.call("barrier", window_id)
    assert not rig.windows


@pytest.mark.parametrize("command", [["xterm", "-e", "cat"], ["wish", "/dev/null"]], ids=["xterm", "tk"])
def test_the_death_of_the_client_ends_the_barrier(rig, command):
    process = rig.spawn(command)
    window_id = rig.window().id
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    passed = rig.begin("barrier", window_id)
    rig.call("raise_window", window_id)
    process.kill()
    passed.get(timeout=TIMEOUT)


def test_a_sleep_in_tcl_holds_the_barrier(rig, tmp_path):
    script, handled = tmp_path / "slow.tcl", tmp_path / "handled"
    script.write_text(f"bind . <Key> {{after 200; close [open {handled} w]}}")
    rig.spawn(["wish", script])
    window_id = rig.window().id
    rig.call("focus", window_id)
    tap(rig.connect(), KEY_A)
    rig.call("barrier", window_id)
    assert handled.exists()


def test_a_client_may_start_the_thread_that_reads_events_after_the_barrier_began(rig):
    script = "import os, tkinter; tkinter.Tk().update_idletasks(); os.read(0, 1); tkinter.mainloop()"
    process = rig.spawn(["/usr/bin/python3", "-c", script], stdin=subprocess.PIPE)
    window_id = rig.window().id
    passed = rig.begin("barrier", window_id)
    rig.call("raise_window", window_id)
    process.stdin.close()
    passed.get(timeout=TIMEOUT)
