"""By default an app has the person's home and theme, and settings of its own, which are kept."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import seatproxy
from seatproxy.server.confine.commands import Invocation
from seatproxy.server.launch import kept
from tests.support.leftovers import environment_of
from tests.support.person_home import files_of, write

APPS = ".local/share/seatproxy/apps-1"


def run(seat, *command):
    return subprocess.check_output(command, env=seat.env, text=True, stderr=subprocess.DEVNULL).strip()


def config_of(app):
    return Path(environment_of(app.pid)["XDG_CONFIG_HOME"])


def test_what_the_app_saves_is_kept_and_the_persons_settings_stay_as_they_were(persons_home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(persons_home / ".config"))
    write(persons_home, {".config/saved": "theirs", ".config/gtk-3.0/settings.ini": "theirs"})
    before = files_of(persons_home)
    folders = "$XDG_CONFIG_HOME $XDG_DATA_HOME $XDG_STATE_HOME $XDG_CACHE_HOME $TMPDIR"
    with seatproxy.Seat(env=dict(os.environ)) as seat:
        assert seat.env["HOME"] == str(persons_home)
        run(seat, "sh", "-ec", f"for each in {folders}; do echo own >> $each/saved; done")
        run(seat, "sh", "-ec", "echo own > $XDG_CONFIG_HOME/gtk-3.0/settings.ini")
    with seatproxy.Seat() as seat:
        assert (
            run(seat, "sh", "-ec", f"for each in {folders}; do cat $each/saved; done").split() == ["own"] * 5
        )
        assert run(seat, "sh", "-ec", "cat $XDG_CONFIG_HOME/gtk-3.0/settings.ini") == "own"
    assert files_of(persons_home) == before
    with seatproxy.Seat(home="yours") as seat:
        assert run(seat, "sh", "-ec", "cat $XDG_CONFIG_HOME/saved") == "theirs"


def test_each_running_app_has_a_folder_to_itself_and_finds_it_again(persons_home):
    with seatproxy.launch(["foot", "cat"]) as first, seatproxy.launch(["env", "foot", "cat"]) as second:
        assert config_of(first) == persons_home / APPS / "foot/config"
        assert config_of(second) == persons_home / APPS / "foot@2/config"
        first.windows[0].close()
        with pytest.raises(seatproxy.AppExited):
            first.wait_for_window("never")
        with seatproxy.launch(["foot", "cat"]) as third:  # though the first seat has not been stopped
            assert config_of(third) == persons_home / APPS / "foot/config"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["mousepad", "a.txt"], "mousepad"),
        (["/usr/bin/env", "A=b", "timeout", "9", "/usr/bin/mousepad"], "mousepad"),
        (["sh", "-ec", "cd /; true; exec mousepad b.txt"], "mousepad"),
        (["./Notes-1.2.AppImage"], "Notes"),
        (["gimp-2.10"], "gimp"),
        (["python3.11", "-u", "src/paint.py", "a.png"], "python-paint.py"),
        (["python3", "-m", "idlelib"], "python-idlelib"),
        (["java", "-jar", "/opt/my app.jar"], "java-my_app.jar"),
        (["electron", "."], "electron-project"),
        (["flatpak", "run", "--branch=stable", "org.gnome.Maps"], "org.gnome.Maps"),
        (["chromium", "--user-data-dir=x"], "chromium-other-profile"),
        (["/x/.."], "app"),
        (["日" * 200], "日" * 60),
    ],
)
def test_the_folder_is_named_for_the_app(command, name):
    assert kept.name_of(Invocation(command, {"PATH": os.defpath}, "/src/project")) == name


def test_it_has_the_persons_trash_fonts_folders_and_default_apps(persons_home):
    write(
        persons_home,
        {
            "old.txt": "old",
            ".config/user-dirs.dirs": 'XDG_DOCUMENTS_DIR="$HOME/Papers"\n',
            ".config/mimeapps.list": "[Default Applications]\ntext/plain=theirs.desktop\n",
            ".local/share/applications/theirs.desktop": "[Desktop Entry]\nType=Application\nExec=true\n",
            ".config/fontconfig/conf.d/1-alias.conf": "<fontconfig><alias><family>Theirs</family>"
            "<prefer><family>DejaVu Serif</family></prefer></alias></fontconfig>",
        },
    )
    (fonts := persons_home / ".local/share/fonts").mkdir()
    shutil.copy("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", fonts / "theirs.ttf")
    documents = "from gi.repository import GLib; print(GLib.get_user_special_dir(GLib.UserDirectory(1)))"
    with seatproxy.Seat() as seat:
        run(seat, "gio", "trash", str(persons_home / "old.txt"))
        assert "theirs.ttf" in run(seat, "fc-list")
        assert "DejaVu Serif" in run(seat, "fc-match", "Theirs")
        assert run(seat, "gio", "mime", "text/plain").splitlines()[0].endswith("theirs.desktop")
        assert run(seat, "/usr/bin/python3", "-c", documents) == str(persons_home / "Papers")
    shutil.rmtree(persons_home / APPS)
    assert (persons_home / ".local/share/Trash/files/old.txt").read_text() == "old"
    assert (fonts / "theirs.ttf").exists()


def test_the_theme_follows_the_persons_from_one_launch_to_the_next(persons_home):
    write(persons_home, {"dotfiles/gtk.css": "dark", ".config/gtk-3.0/settings.ini": "one"})
    (persons_home / ".config/gtk-3.0/gtk.css").symlink_to(persons_home / "dotfiles/gtk.css")
    with seatproxy.Seat() as seat:
        own = Path(seat.env["XDG_CONFIG_HOME"], "gtk-3.0")
        assert files_of(own) == {"gtk.css": b"dark", "settings.ini": b"one"}
        assert not (own / "gtk.css").is_symlink()
    (persons_home / ".config/gtk-3.0/gtk.css").unlink()
    write(persons_home, {".config/gtk-3.0/settings.ini": "two"})
    with seatproxy.Seat():
        assert files_of(own) == {"settings.ini": b"two"}


def test_dconf_is_read_from_the_persons_and_written_to_its_own(persons_home, monkeypatch):
    def gsettings(seat, verb, key, *value):
        return run(seat, "gsettings", verb, "org.gnome.desktop.interface", key, *value)

    with seatproxy.Seat(home=persons_home) as desktop:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", desktop.env["DBUS_SESSION_BUS_ADDRESS"])
        gsettings(desktop, "set", "gtk-theme", "Theirs")
        before = files_of(persons_home)
        for bus in ("private", "desktop"):
            with seatproxy.Seat(bus=bus) as seat:
                gsettings(seat, "set", "cursor-size", "31")
            with seatproxy.Seat(bus=bus) as seat:
                assert gsettings(seat, "get", "cursor-size") == "31"
                assert bus == "desktop" or gsettings(seat, "get", "gtk-theme") == "'Theirs'"
        assert files_of(persons_home) == before


def test_only_temporary_files_that_have_long_been_unused_are_removed(persons_home):
    write(tmp := persons_home / APPS / "seat/tmp", dict.fromkeys(["old", "gone/old", "used/new", "new"], ""))
    for name in ("old", "gone/old", "gone", "used"):
        os.utime(tmp / name, (time.time() - 31 * 86400,) * 2)
    with seatproxy.Seat():
        assert set(files_of(tmp)) == {"used/new", "new"}


def test_a_home_given_in_env_holds_the_settings(persons_home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(persons_home / ".config"))
    with seatproxy.Seat(env={"HOME": str(tmp_path)}) as seat:
        assert "XDG_CONFIG_HOME" not in seat.env
    assert not (persons_home / APPS).exists()


def test_with_no_home_at_all_the_settings_go_with_the_seat(persons_home, monkeypatch):
    monkeypatch.setenv("HOME", str(persons_home / "missing"))
    with seatproxy.Seat() as seat:
        assert (config := Path(seat.env["XDG_CONFIG_HOME"])).is_dir()
    assert not config.exists() and not (persons_home / "missing").exists()


def test_settings_that_cannot_be_kept_are_an_error(persons_home):
    write(persons_home, {".local/share/seatproxy": "a file"})
    with pytest.raises(seatproxy.UsageError, match=r"cannot be kept.*share/seatproxy.*home='temporary'"):
        seatproxy.Seat()


def test_a_sandbox_is_not_given_the_persons_home():
    with pytest.raises(seatproxy.UsageError, match="home='yours'"):
        seatproxy.launch(["foot"], home="yours", sandbox=True)


def test_a_tilde_in_any_path_option_is_the_persons_home(persons_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(persons_home, {"read/a": "seen", "work/b": ""})
    sandbox = seatproxy.Sandbox(read_only=["~/read"], writable=[Path("~/work")])
    command = ["sh", "-c", "cp ../read/a . && cp a ~ && exec foot cat"]
    seatproxy.launch(command, home="~/h", cwd="~/work", trace=Path("~/traces"), sandbox=sandbox).stop()
    assert (persons_home / "work/a").read_text() == (persons_home / "h/a").read_text() == "seen"
    assert list(persons_home.glob("traces/*/trace.jsonl")) and not (tmp_path / "~").exists()


def test_what_an_editor_set_for_the_harness_does_not_reach_the_app(monkeypatch):
    names = {"ELECTRON_RUN_AS_NODE", "VSCODE_IPC_HOOK_CLI", "NVIM", "TMUX"}
    for name in names:
        monkeypatch.setenv(name, "1")
    with seatproxy.Seat(env=dict(os.environ) | {"NVIM": "chosen"}) as seat:
        assert {name: seat.env[name] for name in names & set(seat.env)} == {"NVIM": "chosen"}


@pytest.mark.parametrize("is_chosen", [False, True])
def test_no_graphics_loader_opens_nvidias_driver(is_chosen, tmp_path, monkeypatch):
    """The real loaders are given manifests of NVIDIA's, and the dynamic linker tells what they look for."""
    driver = {"library_path": "libGLX_nvidia.so.0", "api_version": "1.3.0"}
    manifest = json.dumps({"file_format_version": "1.0.0", "ICD": driver})
    write(tmp_path, {"egl/10_nvidia.json": manifest, "vulkan/icd.d/nvidia_icd.json": manifest})
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_DIRS", f"{tmp_path}/egl:/usr/share/glvnd/egl_vendor.d")
    monkeypatch.setenv("XDG_DATA_DIRS", f"{tmp_path}:/usr/share")
    if is_chosen:
        monkeypatch.setenv("__GLX_VENDOR_LIBRARY_NAME", "nvidia")
        monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", f"{tmp_path}/egl/10_nvidia.json")
        monkeypatch.setenv("VK_ICD_FILENAMES", f"{tmp_path}/vulkan/icd.d/nvidia_icd.json")
        monkeypatch.setenv("VK_LOADER_DRIVERS_SELECT", "nvidia*")
    program = """if True:
        from ctypes import CDLL, byref, c_uint
        CDLL("libGLX.so.0")
        CDLL("libEGL.so.1").eglQueryString(None, 0x3055)
        CDLL("libvulkan.so.1").vkEnumerateInstanceExtensionProperties(None, byref(c_uint()), None)
    """

    def loaded(env):
        command = ["/usr/bin/python3", "-c", program]
        return subprocess.run(command, env={**env, "LD_DEBUG": "files"}, capture_output=True).stderr

    assert loaded(os.environ).count(b"file=libGLX_nvidia") >= 2 + is_chosen
    with seatproxy.Seat(env=dict(os.environ)) as seat:
        said = loaded(seat.env)
    assert b"file=libGLX_nvidia" not in said and b"file=libEGL_mesa" in said
