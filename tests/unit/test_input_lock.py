"""A call that holds the input keeps other calls out, and lets its own requests through."""

import trio
import trio.testing

from seatproxy.server.core.input_lock import InputLock
from seatproxy.server.core.router import Caller
from seatproxy.server.core.waits import Deadline


def test_requests_from_the_holders_thread_pass_and_a_cancelled_holder_lets_go():
    lock, sent, first = InputLock(lambda: None), [], trio.CancelScope()

    async def send(what):
        async with lock.held():
            sent.append(what)

    async def call(work):
        Caller.current.set(Caller())
        with Deadline(10, renewable=True, now=trio.current_time).applied():
            await work()

    async def main():
        async def fill():
            with first:
                async with lock.held():
                    nursery.start_soon(call, lambda: send("another call"))
                    await trio.testing.wait_all_tasks_blocked()
                    for key in "ab":
                        await trio.to_thread.run_sync(trio.from_thread.run, send, key)
                    first.cancel()
                    await trio.sleep_forever()

        with trio.fail_after(10):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(call, fill)

    trio.run(main)
    assert sent == ["a", "b", "another call"]
