import os
import select
import shutil
import socket
import stat
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import seatproxy
from tests.support import pixels, ports
from tests.support.driven import drive
from tests.support.hosts import HOSTS


class Viewer:
    """Enough of RFB 3.8 to see the screen and click on it."""

    def __init__(self, address):
        host, _, port = address.partition(":")
        with socket.socket(socket.AF_INET if port else socket.AF_UNIX) as connection:
            connection.settimeout(30)
            connection.connect((host, int(port)) if port else address)
            self.stream = connection.makefile("rwb")
        self.send("12s", self.stream.read(12))
        self.stream.read(*self.receive("B"))
        self.send("B", 1)  # no authentication
        assert self.receive("I") == (0,)
        self.send("B", 1)  # share the screen
        self.width, self.height, name_length = self.receive("HH16xI")
        self.stream.read(name_length)
        self.send("B3x4B3H3B3x", 0, 32, 24, 0, 1, 255, 255, 255, 0, 8, 16)  # RGBx
        self.send("BxHi", 2, 1, 0)  # raw pixels
        self.screen = np.zeros((self.height, self.width, 3), np.uint8)

    def send(self, layout, *values):
        self.stream.write(struct.pack(f">{layout}", *values))
        self.stream.flush()

    def receive(self, layout):
        return struct.unpack(f">{layout}", self.stream.read(struct.calcsize(f">{layout}")))

    def refresh(self, incremental=False):
        self.send("BB4H", 3, incremental, 0, 0, self.width, self.height)
        for _ in range(*self.receive("2xH")):
            x, y, width, height = self.receive("4H4x")
            patch = np.frombuffer(self.stream.read(4 * width * height), np.uint8).reshape(height, width, 4)
            self.screen[y : y + height, x : x + width] = patch[..., :3]

    def find(self, colour):
        self.refresh()
        while not pixels.shows(self.screen, colour):
            self.refresh(incremental=True)
        return pixels.find(self.screen, colour)

    def click(self, colour):
        x, y = self.find(colour).centre
        for buttons in (0, 1, 0):
            self.send("BBHH", 5, buttons, x, y)
        self.refresh()  # answered only once the click has been read


def servers(seat):
    marked = seatproxy.linux.processes.marked(str(seat))
    return [pid for pid in marked if seatproxy.linux.processes.read_proc(f"{pid}/comm") == b"wayvnc\n"]


@pytest.fixture
def driven(tmp_path):
    with drive("gtk3", tmp_path) as driven:
        yield driven


def test_a_viewer_sees_the_app_change_through_a_private_socket_that_ends_with_the_seat(driven):
    seat = Path(driven.app._client.path)
    assert servers(seat) == []
    address = driven.app.watch()
    viewer = Viewer(address)
    assert viewer.find("pad")[2:] == driven.find("pad")[2:]
    driven.app.press_key("F2")
    viewer.find("lamp_on")

    assert driven.app.watch() == address
    (server,) = servers(seat)
    assert ports.listened_on(server) == []
    assert Path(address).is_relative_to(seat)
    assert {stat.S_IMODE(os.stat(path).st_mode) for path in (address, seat)} == {0o700}
    driven.app.stop()
    assert servers(seat) == []
    assert not seat.exists()
    with pytest.raises(seatproxy.SeatClosed):
        driven.app.watch()


def test_only_an_interactive_viewer_has_input_and_it_counts_as_the_person(driven):
    Viewer(driven.app.watch()).click("target")
    driven.click("pad", button="middle")
    driven.probe.wait_for("release")
    assert driven.app.person_used_at is None
    Viewer(driven.app.watch(interactive=True)).click("pad")
    driven.probe.wait_for("press", button="left")
    assert driven.probe.events("target") == []
    assert driven.app.person_used_at is not None


def test_a_port_is_on_loopback_for_our_user_only_and_a_taken_one_is_an_error(driven):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(seatproxy.Error, match="in use"):
        driven.app.watch(port=taken.getsockname()[1])
    for port in ("0.0.0.0", 65536, -1, True):
        with pytest.raises(seatproxy.UsageError, match="port must be"):
            driven.app.watch(port=port)
    address = driven.app.watch(port=0)
    Viewer(address).find("pad")
    port = int(address.removeprefix("127.0.0.1:"))
    (server,) = servers(driven.app._client.path)
    seat = seatproxy.linux.processes.stat(server).parent
    assert (ports.listened_on(server), ports.listened_on(seat)) == ([], [f"0100007F:{port:04X}"])
    assert driven.app.watch(port=port, interactive=True) == address
    Viewer(address).click("pad")
    driven.probe.wait_for("press", button="left")
    with ports.as_another_user():
        assert ports.first_answer(port) == b""
    driven.app.watch()
    assert ports.listened_on(seat) == []


def test_without_wayvnc_the_error_says_what_to_install(monkeypatch, tmp_path):
    for name in ("foot", "cat", "sway", "dbus-daemon"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))
    with (
        seatproxy.launch(["foot", "cat"]) as app,
        pytest.raises(seatproxy.MissingProgram, match="apt install wayvnc"),
    ):
        app.watch()


def test_a_desktop_is_never_served(tmp_path):
    with HOSTS["sway"]() as host, drive("foot", tmp_path, host=host) as driven:
        with pytest.raises(seatproxy.UsageError, match="all of that desktop"):
            driven.app.watch()
        assert servers(driven.app._client.path) == []


def test_the_view_ends_when_the_harness_is_killed():
    script = (
        "import seatproxy; app = seatproxy.launch(['foot', 'cat']); print(app.watch(), flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as harness:
        (server,) = servers(Path(harness.stdout.readline().decode()).parents[1])
        with open(os.pidfd_open(server)) as exits:
            harness.kill()
            assert select.select([exits], [], [], 30)[0]
