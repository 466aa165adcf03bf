import contextlib
import os
import pty
import shutil
import subprocess
import sys
import threading

import click
import pytest
from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

from tests.support import hosts

PORTALS = {
    "org.freedesktop.portal.ScreenCast": {"version": 5, "AvailableSourceTypes": 3, "AvailableCursorModes": 0},
    "org.freedesktop.portal.RemoteDesktop": {"version": 2, "AvailableDeviceTypes": 5},
}
# With no service folders, so that this bus can start no real portal.
BUS_CONFIG = """<busconfig><listen>{}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


def checks(result):
    return {check["name"]: check for check in result.json["checks"]}


@pytest.fixture
def bus(empty_shell):
    address, config = f"unix:path={empty_shell.home}/desktop-bus", empty_shell.home / "bus.conf"
    config.write_text(BUS_CONFIG.format(address))
    command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as daemon:
        try:
            daemon.stdout.readline()
            yield address
        finally:
            daemon.terminate()


def serve_portal(address):
    """Returns the list of the calls that it gets. It ends with the bus."""

    def serve():
        with connection, contextlib.suppress(OSError):
            while call := connection.receive():
                if call.header.message_type is MessageType.method_call:
                    calls.append((call.header.fields[HeaderFields.member], *call.body))
                    properties = {name: ("u", value) for name, value in PORTALS[call.body[0]].items()}
                    connection.send(new_method_return(call, "a{sv}", (properties,)))

    calls, connection = [], open_dbus_connection(address)
    connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.portal.Desktop"))
    threading.Thread(target=serve, daemon=True).start()
    return calls


def test_portals_are_read_and_never_asked_for_anything(empty_shell, bus):
    calls = serve_portal(bus)
    result = empty_shell.run("doctor", env={"DBUS_SESSION_BUS_ADDRESS": bus})
    assert (result.status, result.stderr) == (0, "")
    assert checks(result)["ScreenCast portal"]["detail"] == (
        "version 5; AvailableSourceTypes 3 (monitor, window); AvailableCursorModes 0 (none)"
    )
    assert checks(result)["RemoteDesktop portal"]["detail"] == (
        "version 2; AvailableDeviceTypes 5 (keyboard, touchscreen)"
    )
    assert calls == [("GetAll", name) for name in PORTALS]


def test_a_desktop_without_portals_is_healthy(empty_shell, bus):
    result = empty_shell.run("doctor", env={"DBUS_SESSION_BUS_ADDRESS": bus})
    assert (result.status, result.stderr) == (0, "")
    assert checks(result)["ScreenCast portal"]["detail"].startswith("Not available")
    assert result.json["install"]["command"] is None


def test_each_missing_or_broken_program_comes_with_its_cure(empty_shell, tmp_path):
    shutil.copy(shutil.which("false"), tmp_path / "dbus-daemon")
    result = empty_shell.run("doctor", "--self-test", env={"PATH": str(tmp_path)})
    assert (result.status, result.json["ok"]) == (1, False)
    assert {name: check["status"] for name, check in checks(result).items() if check["cure"]} == {
        "sway": "error",
        "Xwayland": "warning",
        "dbus-daemon": "error",
        "sandbox": "warning",
        "self-test launch": "error",
    }
    assert "does not run" in checks(result)["dbus-daemon"]["detail"]
    for package in ("sway", "xwayland", "dbus-daemon", "bubblewrap"):
        assert f"apt install {package}" in result.stderr


@pytest.mark.parametrize(
    ("present", "line", "tested"),
    [
        ("apt", "apt install sway xwayland dbus-daemon bubblewrap", "We have run apt's"),
        ("dnf", "dnf install sway xorg-x11-server-Xwayland dbus-daemon bubblewrap", "We have not run dnf's"),
        ("pacman", "pacman -S sway xorg-xwayland dbus bubblewrap", "We have not run pacman's"),
    ],
)
def test_one_line_installs_all_that_is_missing(empty_shell, tmp_path, present, line, tested):
    shutil.copy(shutil.which("false"), tmp_path / present)
    result = empty_shell.run("doctor", env={"PATH": str(tmp_path)})
    install = result.json["install"]
    assert (install["manager"], install["command"].removeprefix("sudo ")) == (present, line)
    assert install["tested"].startswith(tested)
    assert result.stderr.endswith(f"{line}\nseatproxy: {install['tested']}\n")
    assert f"{present} {line.split()[1]} sway" in checks(result)["sway"]["cure"]


def test_a_terminal_gets_text_that_ends_with_what_to_do(empty_shell, tmp_path):
    shutil.copy(shutil.which("false"), tmp_path / "apt")
    terminal, its_other_end = pty.openpty()
    command, env = [sys.executable, "-m", "seatproxy", "doctor"], empty_shell.env | {"PATH": str(tmp_path)}
    with subprocess.Popen(command, env=env, stdout=its_other_end, stderr=its_other_end) as doctor:
        os.close(its_other_end)
        shown = b""
        with open(terminal, "rb", buffering=0) as screen, contextlib.suppress(OSError):  # EIO is its end
            while part := screen.read(4096):
                shown += part
    text = click.unstyle(shown.decode())
    assert doctor.returncode == 1 and '"checks"' not in text
    steps = [
        "\nok ",
        "\nwarning Xwayland: ",
        "\nerror   sway: ",
        "cannot run apps",
        "sway xwayland dbus-daemon",
    ]
    places = [text.index(step) for step in steps]
    assert places == sorted(places) and text.count("sway: ") == 1


def test_a_keyboard_without_its_layouts_comes_with_its_cure(empty_shell, tmp_path):
    result = empty_shell.run("doctor", env={"XKB_CONFIG_ROOT": str(tmp_path)})
    assert result.status == 1
    assert result.json["install"]["command"].endswith("apt install xkb-data")


def test_a_dead_compositor_and_a_dead_bus_come_with_their_cures(empty_shell):
    env = {"WAYLAND_DISPLAY": "gone", "DBUS_SESSION_BUS_ADDRESS": f"unix:path={empty_shell.home}/gone"}
    result = empty_shell.run("doctor", env=env)
    assert result.status == 1
    assert "--display headless" in checks(result)["compositor"]["cure"]
    assert "unset DBUS_SESSION_BUS_ADDRESS" in checks(result)["session bus"]["cure"]


@pytest.mark.parametrize("host", [contextlib.nullcontext, hosts.weston], ids=["headless", "weston"])
def test_the_self_test_passes_and_leaves_nothing(empty_shell, host):
    with host() as desktop:
        env = {"WAYLAND_DISPLAY": str(desktop.socket)} if desktop else {}
        result = empty_shell.run("doctor", "--self-test", env=env)
    assert (result.status, result.stderr) == (0, "")
    steps = [f"self-test {step}" for step in ("launch", "frame", "click", "key", "text", "popup")]
    assert {checks(result)[name]["status"] for name in ("sway", "Xwayland", "AT-SPI", "sandbox", *steps)} == {
        "ok"
    }
    assert not list(empty_shell.home.glob("seatproxy-*"))
    if desktop:
        assert checks(result)["compositor"]["detail"].startswith("weston answers")
        assert "xdg_wm_base" in checks(result)["globals"]["detail"]
