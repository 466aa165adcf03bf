"""However a seat ends, nothing of it is left."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

import seatproxy
from seatproxy.linux import directory, processes
from tests.support.leftovers import Footprint, environment_of, eventually

# With a child that leaves its session, its parent and its environment, and ignores SIGTERM.
STUBBORN = ["sh", "-c", "(setsid sh -c 'trap \"\" TERM; sleep 300' &); exec xterm"]


def test_stop_ends_the_whole_tree_and_can_be_repeated():
    app = seatproxy.launch(STUBBORN)
    footprint = Footprint(app.pid)
    assert all(footprint.pid_of(name) for name in ("sway", "dbus-daemon", "Xwayland", "sleep"))
    app.stop()
    assert footprint.remains() == []
    app.stop()
    with pytest.raises(seatproxy.SeatClosed, match="stopped"):
        app.capture()


def test_an_exception_ends_it_with_sigterm_first(tmp_path):
    script = f"trap 'touch {tmp_path}/saved; exit' TERM; foot & sleep 300 & wait"
    with pytest.raises(ZeroDivisionError), seatproxy.launch(["sh", "-c", script]) as app:
        footprint = Footprint(app.pid)
        raise ZeroDivisionError
    assert footprint.remains() == []
    assert (tmp_path / "saved").exists()


def test_stop_ends_a_child_whose_first_thread_has_exited(tmp_path):
    program = """if True:
        import ctypes, os, pathlib, signal, threading, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        threading.Thread(target=time.sleep, args=[60]).start()
        pathlib.Path("pid").symlink_to(str(os.getpid()))
        ctypes.CDLL(None).pthread_exit(None)
    """
    with seatproxy.launch(["sh", "-c", '"$0" -c "$1" & exec foot', sys.executable, program], cwd=tmp_path):
        assert eventually((tmp_path / "pid").is_symlink)
        pid = os.readlink(tmp_path / "pid")
        assert eventually(lambda: processes.stat(pid).state == "Z")
        (other_thread,) = set(os.listdir(f"/proc/{pid}/task")) - {pid}
    assert not os.path.exists(f"/proc/{pid}/task/{other_thread}")


@pytest.fixture
def harness():
    # Its forked child holds every fd of the harness's, so the seat sees no pipe close.
    program = f"""if True:
        import os, seatproxy, sys
        app = seatproxy.launch({STUBBORN!r})
        if os.fork():
            print(app.pid, flush=True)
        sys.stdin.read()
    """
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        yield process, Footprint(int(process.stdout.readline()))


def test_sigkill_of_the_harness_ends_it(harness):
    process, footprint = harness
    process.kill()
    assert eventually(lambda: not footprint.remains()), footprint.remains()


def test_the_harness_clears_up_after_a_killed_seat_without_being_asked(harness):
    _, footprint = harness
    os.kill(footprint.seat, signal.SIGKILL)
    assert eventually(lambda: not footprint.remains()), footprint.remains()


@pytest.fixture
def own_runtime_directory(tmp_path_factory, monkeypatch):
    """Out of reach of the sweeps of tests that run beside this one."""
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("r")))


def test_the_next_launch_sweeps_what_a_hard_kill_left_and_nothing_else(own_runtime_directory, harness):
    process, footprint = harness
    with seatproxy.launch(["foot"]) as living:
        process.send_signal(signal.SIGSTOP)
        os.kill(footprint.seat, signal.SIGKILL)
        process.kill()
        process.wait()
        assert eventually(lambda: footprint.seat not in footprint.remains())
        assert footprint.directory in footprint.remains()
        seatproxy.launch(["foot"]).stop()
        assert footprint.remains() == []
        assert living.capture().width


def test_stop_waits_for_a_sweep_that_came_first_and_finishes_its_work(own_runtime_directory):
    program = f"""if True:
        import seatproxy
        with seatproxy.launch({STUBBORN!r}) as app:
            print(app.pid, flush=True)
            input()
        print("stopped", flush=True)
    """
    with (
        subprocess.Popen(
            [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as owner,
        ThreadPoolExecutor() as pool,
    ):
        footprint = Footprint(int(owner.stdout.readline()))
        owner.send_signal(signal.SIGSTOP)
        os.waitpid(owner.pid, os.WUNTRACED)
        os.kill(footprint.seat, signal.SIGKILL)
        sweep = directory.open_lock(footprint.directory)
        fcntl.flock(sweep, fcntl.LOCK_EX)
        owner.send_signal(signal.SIGCONT)
        os.write(owner.stdin.fileno(), b"\n")
        left = pool.submit(lambda: (owner.stdout.readline(), footprint.remains()))
        wait([left], timeout=0.5)  # time for a stop that does not wait to return
        os.close(sweep)
        assert left.result() == (b"stopped\n", [])


def test_the_temporary_home_goes_although_the_runtime_directory_went_first(own_runtime_directory):
    with seatproxy.launch(["foot"], home="temporary") as app:
        footprint, home = Footprint(app.pid), Path(environment_of(app.pid)["HOME"])
        shutil.rmtree(os.environ["XDG_RUNTIME_DIR"])
        assert home.is_dir()
    assert not home.exists()
    assert footprint.remains() == []


def test_a_seat_ends_the_process_that_the_harness_started_in_it():
    with seatproxy.Seat(size=(400, 300)) as seat:
        process = subprocess.Popen(["foot"], env=seat.env, stderr=subprocess.DEVNULL)
        app = seat.wait_for_app()
        assert app.pid == process.pid
        assert app.capture().region == pytest.approx((0, 0, 400, 300), abs=15)  # it may round to whole cells
    assert process.poll() is not None
    assert not seat.socket.parent.exists()
