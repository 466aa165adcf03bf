"""A sandboxed app is driven, watched and ended as any other, and a sandbox that cannot be had is refused."""

import asyncio
import os
import shutil
import signal
import subprocess

import pytest

import seatproxy
from seatproxy import Sandbox, aio, expect
from seatproxy.linux import processes
from tests.fronts.cli.shell import new_shell
from tests.support.leftovers import Footprint, environment_of, eventually

STUBBORN = "(setsid env -i sh -c 'trap \"\" TERM HUP; exec sleep 300' &)"


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_input_the_tree_and_the_clipboard(transport, tmp_path):
    (tmp_path / "a.txt").touch()
    with seatproxy.launch(["mousepad", "a.txt"], sandbox=True, home=tmp_path, transport=transport) as app:
        assert (app.transport, processes.name_of(app.pid)) == (transport, "mousepad")
        app.set_clipboard("pasted, ")
        app.press_key("ctrl+v")
        expect(app.locator(role="textbox")).to_have_text("pasted, ")
        app.type_text("typed é")
        app.menu("File", "Save")
        expect.poll((tmp_path / "a.txt").read_text).to_equal("pasted, typed é")
        app.press_key("ctrl+a")
        app.press_key("ctrl+c")
        assert app.get_clipboard() == "pasted, typed é"
        os.kill(app.pid, signal.SIGSEGV)
        with pytest.raises(seatproxy.AppExited) as crash:
            app.wait_for_window("never")
        assert crash.value.returncode == -signal.SIGSEGV


def test_the_asynchronous_api_confines_it_too(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")

    async def look():
        async with await aio.launch(["foot", "sh"], sandbox=True, home=tmp_path / "home") as app:
            await app.type_text(f"cat {secret} > got 2>&1; exit\n")
            with pytest.raises(seatproxy.AppExited):
                await app.wait_for_window("never")

    asyncio.run(look())
    assert (got := (tmp_path / "home/got").read_text()).startswith("cat: "), got


def test_an_apps_own_sandbox_finds_the_folders_of_sys_that_webkit_shares_and_they_name_no_device(tmp_path):
    shares = " ".join(f"--ro-bind /sys/{name} /sys/{name}" for name in ("block", "bus", "class", "dev"))
    script = f"bwrap --ro-bind / / {shares} find /sys -maxdepth 2 -path '/sys/*/*' > seen 2>&1; exec foot"
    with seatproxy.launch(["sh", "-c", script], sandbox=True, home=tmp_path):
        assert (tmp_path / "seen").read_text() == "/sys/devices/system\n"


def test_an_orphan_is_the_app_and_is_asked_to_end_before_all_is_gone(tmp_path):
    script = f"{STUBBORN}; (trap exit TERM; trap ': > saved' EXIT; xterm & wait) &"
    with seatproxy.launch(["sh", "-c", script], sandbox=True, home=tmp_path) as app:
        app.type_text("touch typed\n")
        assert eventually((tmp_path / "typed").exists)
        footprint = Footprint(app.spawn(["foot"]))
        assert all(footprint.pid_of(name) for name in ("bwrap", "Xwayland", "xterm", "foot", "sleep"))
        os.kill(footprint.pid_of("sleep"), signal.SIGKILL)  # which saves waiting for it
    assert footprint.remains() == []
    assert (tmp_path / "saved").exists()


def test_sigkill_of_the_seat_ends_it_and_its_temporary_home_goes():
    with seatproxy.launch(["sh", "-c", f"{STUBBORN}; exec foot"], sandbox=True) as app:
        footprint, home = Footprint(app.pid), environment_of(app.pid)["HOME"]
        assert os.readlink(f"/proc/{app.pid}/cwd") == home != os.environ["HOME"]
        os.kill(footprint.seat, signal.SIGKILL)
        assert eventually(lambda: not footprint.remains() and not os.path.exists(home))


@pytest.mark.parametrize("lacking", ["bubblewrap", "user namespaces"])
def test_without_the_means_nothing_is_run_and_the_cure_is_named(lacking, tmp_path):
    for name in ("sway", "dbus-daemon", "touch", *["bwrap"] * (lacking != "bubblewrap")):
        (tmp_path / name).symlink_to(shutil.which(name))
    no_more = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--unshare-user", "--disable-userns"]
    cure = "apt install bubblewrap" if lacking == "bubblewrap" else "user.max_user_namespaces"
    with new_shell() as shell:
        options = {"prefix": [*no_more, "--uid", "4321"], "env": {"PATH": str(tmp_path)}}
        words = "--sandbox", "--writable", tmp_path, "--", "touch", tmp_path / "ran"
        assert cure in shell.refused("launch", *words, **options)
        assert cure in shell.run("doctor", **options).stderr
        assert not (tmp_path / "ran").exists() and not list(shell.home.glob("seatproxy-*"))


def test_what_would_open_it_or_cannot_be_found_in_it_is_refused(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "planted").symlink_to(tmp_path)
    (program := tmp_path / "program").write_text("#!/bin/sh\n")
    program.chmod(0o755)
    for options, cause in [
        ({"sandbox": Sandbox(read_only=["/tmp"])}, "leads to the desktop"),
        ({"sandbox": Sandbox(writable=[tmp_path / "absent"])}, "does not exist"),
        ({"sandbox": Sandbox(read_only=[home / "planted"]), "home": home}, "a link out of"),
        ({"sandbox": True, "cwd": tmp_path}, "not a directory in the sandbox"),
        ({"sandbox": True, "bus": "desktop"}, "lead out of the sandbox"),
        ({"sandbox": "no"}, "sandbox must be"),
        ({"sandbox": True}, "not a program in the sandbox.*read_only"),
    ]:
        with pytest.raises((seatproxy.UsageError, seatproxy.MissingProgram), match=cause):
            seatproxy.launch([program], **options)
    with pytest.raises(seatproxy.UsageError, match="list of paths"):
        Sandbox(writable="/srv")
    with (
        seatproxy.Seat(sandbox=True) as seat,
        pytest.raises(seatproxy.UsageError, match="outside the sandbox"),
    ):
        subprocess.run(["true"], env=seat.env)
