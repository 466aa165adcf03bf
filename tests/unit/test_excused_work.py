"""The work of answering questions about widgets is no reason to wait for an app. All other work is."""

import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from seatproxy.linux import processes
from seatproxy.server.capture.activity import Activity
from seatproxy.server.capture.repaint import Repaint

_WORKER = """
import sys, time
for _ in sys.stdin:
    end = time.process_time() + 0.02
    while time.process_time() < end:
        pass
    print(flush=True)
"""


@pytest.mark.parametrize(
    ("events", "is_waited_for"),
    [("begin work end", False), ("work begin end", True), ("begin work end work", True)],
)
def test_only_the_work_during_the_questions_is_excused(events, is_waited_for):
    repaint, activity = Repaint.__new__(Repaint), Activity()
    repaint._sampler, repaint._verdict, repaint._has_drawn = SimpleNamespace(activity=activity), None, bool
    with subprocess.Popen(
        [sys.executable, "-c", _WORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as app:

        def work():
            app.stdin.write(b"\n")
            app.stdin.flush()
            app.stdout.readline()
            while processes.stat(app.pid).state != "S":
                time.sleep(0.001)

        work()
        activity.find({app.pid}, (), set())
        activity.sample(thorough=False)
        for event in events.split():
            work() if event == "work" else repaint.note_questions(are_over=event == "end")
        assert repaint._has_been_active() == is_waited_for
