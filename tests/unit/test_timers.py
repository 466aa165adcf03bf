"""Which of an app's timers count as begun by input, on a mock clock."""

import math
from types import SimpleNamespace

import pytest
import trio
import trio.testing

from seatproxy.linux import workload
from seatproxy.server.capture.timers import Timers
from seatproxy.server.toolkits.base import Signs, Toolkit


@pytest.fixture
def waited_until(monkeypatch):
    """Input comes at time 0. Returns when the wait ends, given the app's timers before and after it."""

    async def wait(before, after, on_ping):
        pending, now = before, trio.current_time
        scene = SimpleNamespace(active=SimpleNamespace(pid=1), version=0)

        async def barrier():
            if pending is after:
                on_ping(scene)

        def wait_of(pid, thread):
            return "poll", min((at - now() for at in pending if at > now()), default=math.inf)

        monkeypatch.setattr(workload, "wait_of", wait_of)
        services, toolkit = SimpleNamespace(now=now), Toolkit(Signs())
        timers = Timers(SimpleNamespace(scene=scene, services=services, toolkit=toolkit, barrier=barrier))
        await timers.before_input()
        pending = after
        timers.after_input()
        while (due := await timers.due(now())) is not None:
            await trio.sleep_until(due + 0.001)
        return now()

    def run(before, after, on_ping=lambda scene: None):
        return trio.run(wait, before, after, on_ping, clock=trio.testing.MockClock(autojump_threshold=0))

    return run


@pytest.mark.parametrize(
    ("before", "after", "end"),
    [
        pytest.param([], [0.3], 0.3, id="a new timer"),
        pytest.param([], [0.05, 0.15], 0.15, id="two of them"),
        pytest.param([], [0.5], 0, id="a tooltip's"),
        pytest.param([0.2], [0.2], 0, id="a caret's that runs on"),
        pytest.param([0.2], [0.1, 0.2], 0.1, id="one before that caret's"),
        pytest.param([0.05], [0.15, 1.2], 0.15, id="one after a caret's that the input put off"),
        pytest.param([], [n / 100 for n in range(1, 99)], 0.02, id="a poll"),
    ],
)
def test_only_a_timer_that_input_began_is_waited_for(waited_until, before, after, end):
    assert waited_until(before, after) == pytest.approx(end, abs=0.004)


def test_an_app_that_draws_while_it_is_asked_is_looked_at_again(waited_until):
    def draw(scene):
        scene.version += 1

    assert waited_until([], [], draw) > 0
