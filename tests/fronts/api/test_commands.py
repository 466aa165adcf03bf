"""Commands that a Seat starts."""

import os
import signal
import socket

import pytest
import trio

import seatproxy
from seatproxy.linux import processes
from tests.support.leftovers import eventually

pytestmark = pytest.mark.xdist_group("commands")


@pytest.fixture(scope="module", params=["plain", "sandboxed"])
def seat(request):
    with seatproxy.Seat(display="headless", home="temporary", sandbox=request.param == "sandboxed") as seat:
        yield seat


def test_a_command_has_its_input_output_and_status(seat):
    data = os.urandom(300_000)
    done = seat.run(
        ["sh", "-c", "cat; echo $A$HOME $PWD >&2; exit 7"],
        input=data,
        env={"A": "b", "HOME": None},
        cwd="/usr",
    )
    assert (done.returncode, done.stdout, done.stderr) == (7, data, b"b /usr\n")


def test_run_returns_while_a_child_keeps_its_output_open(seat):
    assert seat.run(["sh", "-c", "sleep 1000 & echo started"]).stdout == b"started\n"


def test_a_started_command_talks_through_a_socket_and_takes_a_signal(seat):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        process = seat.start(["cat"], stdin=theirs, stdout=theirs)
        ours.sendall(b"x")
        assert ours.recv(1) == b"x" and process.poll() is None
        with pytest.raises(seatproxy.Timeout, match="left running"):
            process.wait(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == process.poll() == -signal.SIGTERM


def test_a_command_is_killed_at_its_timeout(seat):
    word = f"1000.{os.getpid()}"
    with pytest.raises(seatproxy.Timeout, match="killed"):
        seat.run(["sh", "-c", f"sleep {word}; true"], timeout=0.1)
    assert eventually(
        lambda: (
            not any(word.encode() in processes.read_proc(f"{pid}/cmdline") for pid in processes.all_pids())
        )
    )


def test_bad_arguments_are_refused(seat):
    with pytest.raises(seatproxy.MissingProgram):
        seat.run(["no-such-program"])
    for options in ({"stdin": "text"}, {"stdout": -1}, {"cwd": "/no/such"}, {"shell": True}):
        with pytest.raises(seatproxy.UsageError):
            seat.start(["true"], **options)


def test_commands_share_one_sandbox_which_ends_with_the_seat(tmp_path):
    (outside := tmp_path / "file").touch()

    async def use():
        async with seatproxy.aio.Seat(display="headless", sandbox=True) as seat:
            sleeper = await seat.start(["sh", "-c", "echo $$ >/tmp/pid; exec sleep 1000"])
            look = "until test -s /tmp/pid; do :; done; kill -0 $(cat /tmp/pid) && ! test -e $0"
            assert (await seat.run(["sh", "-c", look, outside])).returncode == 0
            assert await sleeper.poll() is None
            return sleeper.pid

    assert not os.path.exists(f"/proc/{trio.run(use)}")
