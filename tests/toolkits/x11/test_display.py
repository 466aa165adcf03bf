import os
import socket
import struct
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from xwayland import display
from xwayland.display import Display, release_abandoned

OWNER = """
import pathlib, sys
from xwayland.display import Display
print(flush=True)
sys.stdin.readline()
display = Display.reserve(pathlib.Path(sys.argv[1]))
print(display.name, flush=True)
sys.stdin.read()
display.release()
"""


def files(name):
    return Path(f"/tmp/.X{name[1:]}-lock"), Path(f"/tmp/.X11-unix/X{name[1:]}")


def owners(stack, directories):
    """Processes that all reserve at the same moment, with the names they got."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    commands = ([sys.executable, "-S", "-c", OWNER, directory] for directory in directories)
    root = Path(display.__file__).parents[1]
    processes = [stack.enter_context(subprocess.Popen(command, cwd=root, **pipes)) for command in commands]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    return [(process, process.stdout.readline().strip()) for process in processes]


def admitted(address, cookie):
    scheme = b"MIT-MAGIC-COOKIE-1" if cookie else b""
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address)
        header = struct.pack("<cxHHHHxx", b"l", 11, 0, len(scheme), len(cookie))
        client.sendall(header + (scheme + b"\0\0" + cookie if cookie else b""))
        return client.recv(1) == b"\1"


@pytest.fixture
def quiet_numbers(monkeypatch):
    """Numbers that nobody else takes the moment they are free."""
    first = 10_000 + os.getpid() * 4
    monkeypatch.setattr(display, "NUMBERS", range(first, first + 4))
    return display.NUMBERS


def test_twenty_at_once_get_distinct_displays(tmp_path_factory):
    with ExitStack() as stack:
        names = {name for _, name in owners(stack, [tmp_path_factory.mktemp("x") for _ in range(20)])}
        assert len(names) == 20
        assert all(path.exists() for name in names for path in files(name))


def test_release_removes_the_lock_and_socket(tmp_path, quiet_numbers):
    reserved = Display.reserve(tmp_path)
    assert int(files(reserved.name)[0].read_text()) == os.getpid()
    assert reserved.authority.stat().st_mode & 0o777 == 0o600
    reserved.release()
    reserved.release()
    assert not any(path.exists() for path in files(reserved.name))


def test_what_other_servers_hold_is_left_alone(tmp_path, quiet_numbers):
    display._make_socket_directory()
    lock, path, abstract = (files(f":{n}")[i] for n, i in zip(quiet_numbers, (0, 1, 1), strict=False))
    with ExitStack() as stack:
        lock.write_text("stale")
        stack.callback(lock.unlink)
        stack.enter_context(socket.socket(socket.AF_UNIX)).bind(str(path))
        stack.callback(path.unlink)
        stack.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0{abstract}")
        reserved = Display.reserve(tmp_path)
        reserved.release()
        assert reserved.name == f":{quiet_numbers[3]}"
        assert lock.read_text() == "stale"
        assert path.is_socket()


def test_only_what_a_dead_owner_left_is_released(tmp_path):
    release_abandoned(tmp_path)
    with ExitStack() as stack:
        [(process, name)] = owners(stack, [tmp_path])
        lock, path = files(name)
        release_abandoned(tmp_path)
        assert lock.exists() and path.exists()
        process.kill()
    lock.unlink()
    lock.write_text("another server's")
    release_abandoned(tmp_path)
    assert not path.exists()
    assert lock.read_text() == "another server's"
    lock.unlink()


def test_only_the_cookie_admits_a_client(rig):
    cookie = rig.display.authority.read_bytes()[-16:]
    for listener in rig.display.listeners:
        assert not admitted(listener.getsockname(), b"")
        assert not admitted(listener.getsockname(), bytes(16))
        assert admitted(listener.getsockname(), cookie)
    access = rig.connect().list_hosts()
    assert access.mode and not access.hosts


def test_the_server_has_only_unix_sockets(rig):
    rig.connect()
    process = Path(f"/proc/{rig.server.pid}")
    tables = [path for name in ("tcp", "tcp6", "udp", "udp6") if (path := process / "net" / name).exists()]
    inet = {f"socket:[{line.split()[9]}]" for path in tables for line in path.read_text().splitlines()[1:]}
    assert not inet & {os.readlink(fd) for fd in (process / "fd").iterdir()}
