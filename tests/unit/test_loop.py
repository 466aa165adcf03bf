"""The relay waits in trio's place, and neither starves the other."""

import select
import subprocess
import sys
import time

import pytest
import trio

from seatproxy.server.core.loop import Loop


def run(main, turn):
    async def both():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(loop.share_with, lambda deadline: turn(loop, deadline))
            await main()
            nursery.cancel_scope.cancel()

    loop = Loop()
    trio.run(both, clock=loop, instruments=[loop])


def test_timers_and_threads_end_the_wait():
    endings = set()

    def turn(loop, deadline):
        if (seconds := min(deadline - time.monotonic(), 60)) > 0:
            endings.add("input" if select.select([loop.epoll], [], [], seconds)[0] else "time")

    async def main():
        while "time" not in endings:
            await trio.sleep(0.01)
        while "input" not in endings:
            await trio.to_thread.run_sync(time.sleep, 0.01)

    run(main, turn)


def test_busy_tasks_leave_it_a_turn_that_must_not_wait():
    deadlines = []

    async def main():
        for _ in range(20):
            await trio.lowlevel.checkpoint()

    run(main, lambda _, deadline: deadlines.append(deadline))
    assert len(deadlines) >= 19 and max(deadlines) < time.monotonic()


def test_it_is_told_when_it_has_woken_a_task():
    event, told = trio.Event(), []

    def turn(loop, deadline):
        if deadline > time.monotonic():
            told.append(loop.has_task)
            event.set()
            told.append(loop.has_task)

    run(event.wait, turn)
    assert told == [False, True]


def test_its_fault_ends_the_run():
    with pytest.raises(ExceptionGroup) as raised:
        run(trio.sleep_forever, lambda *_: 1 / 0)
    assert raised.group_contains(ZeroDivisionError)


def test_a_server_that_is_told_to_end_while_trio_starts_ends_without_a_word():
    program = """if True:
        import signal, sys
        from seatproxy.server import assembly

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # as while the seat is set up
        assembly.Loop.start_clock = lambda _: signal.raise_signal(signal.SIGTERM)
        assembly.run(None)
    """
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")
