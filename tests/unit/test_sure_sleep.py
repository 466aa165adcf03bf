"""What /proc lets us foresee of a real process's sleep."""

import contextlib
import math
import socket
import subprocess
import sys

import pytest

from seatproxy.linux.sleep import Sleepers
from tests.support.leftovers import eventually

START = "import ctypes, os, select, signal, socket, struct, sys, threading, time\n"
THEN_WAIT = "\nprint(flush=True)\nselect.select([], [], [])"
TIMER = """
libc = ctypes.CDLL(None)
libc.timerfd_settime(libc.timerfd_create(1, 0), 0, struct.pack("4q", 0, 0, {seconds}, 0), None)
"""


@contextlib.contextmanager
def running(script):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "-c", START + script], **pipes) as process:
        try:
            assert process.stdout.readline(), process.stderr.read()
            yield process.pid
        finally:
            process.kill()


def sure_sleep(*pids, helpers=()):
    """Once two looks agree."""
    sleepers, looks = Sleepers(), [None]

    def agree():
        looks.append(sleepers.look(pids, helpers))
        return looks[-2] and looks[-2].lasts_into(looks[-1])

    assert eventually(agree)
    return looks[-1].seconds


@pytest.mark.parametrize(
    ("script", "seconds"),
    [
        ("", math.inf),
        ("pair = socket.socketpair(); os.pipe(); os.eventfd(0); file = open(sys.executable)", math.inf),
        (TIMER.format(seconds=0), math.inf),
        (TIMER.format(seconds=1000), 1000),
        ("print(flush=True); select.select([], [], [], 900)", 900),
        ("print(flush=True); select.poll().poll(800_000)", 800),
        ("threading.Thread(target=time.sleep, args=[700]).start()", 700),
        ("threading.Thread(target=threading.Event().wait, args=[600]).start()", 600),
        ("signal.signal(signal.SIGALRM, print)", 0),
        ("ctypes.CDLL('librt.so.1').timer_create(1, None, ctypes.create_string_buffer(8))", 0),
        ("signal.signal(signal.SIGUSR1, print)", math.inf),
        ("ctypes.CDLL(None).inotify_init()", math.inf),
        ("os.mkfifo('fifo'); os.open('fifo', os.O_RDWR)", 0),
        ("listener = socket.create_server('socket', family=socket.AF_UNIX)", math.inf),
        ("import multiprocessing as m; threading.Thread(target=m.Semaphore(0).acquire).start()", 0),
        ("os.openpty()", math.inf),
        ("os.write(os.openpty()[1], b'unread')", 0),
        ("os.close(os.pipe()[1])", 0),
        ("listener = socket.create_server(('127.0.0.1', 0))", 0),
    ],
)
def test_a_sleep_is_sure_until_the_first_answer_that_may_end_it(script, seconds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with running(script + THEN_WAIT) as pid:
        assert sure_sleep(pid) == pytest.approx(seconds, rel=0.1)


def test_a_server_may_answer_at_any_time_unless_it_is_of_the_family_and_sleeps_too(tmp_path):
    path = str(tmp_path / "socket")
    serve = f"s = socket.create_server({path!r}, family={socket.AF_UNIX}); print(flush=True); c = []"
    serve += "\nwhile True: c.append(s.accept())"
    ask = f"s = socket.socket({socket.AF_UNIX}); s.connect({path!r})"
    with running(serve) as server, running(ask + THEN_WAIT) as client:
        assert sure_sleep(client, server, helpers=[server]) == math.inf
        assert sure_sleep(client) == 0
        with running(ask + THEN_WAIT):  # as a harness's mock service is on the app's bus
            assert sure_sleep(client, server, helpers=[server]) == 0


def test_a_thread_that_runs_is_not_asleep():
    with running("print(flush=True)\nwhile True: pass") as pid:
        assert Sleepers().look([pid], ()) is None
