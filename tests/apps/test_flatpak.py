"""Real Flatpaks, for a person whose desktop is on wayland-0."""

import contextlib
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap

import pytest

import seatproxy
from seatproxy import expect
from seatproxy.linux import processes
from tests.apps import flatpaks
from tests.apps.flatpaks import CHROMIUM, MOUSEPAD, PROBE
from tests.apps.test_desktop import home_with_a_note, lives_in_the_tray, notifies_and_opens_links
from tests.fronts.api.test_profiles import store
from tests.support.driven import Driven
from tests.support.leftovers import environment_of, eventually
from tests.support.probe import OFFLINE_CHROMIUM, Probe

pytestmark = pytest.mark.xdist_group("flatpak")

TEXT = "Grüße, 世界 🙂"
X11_ONLY = ("--nosocket=wayland", "--nosocket=fallback-x11", "--socket=x11")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    flatpaks.install(home := tmp_path_factory.mktemp("person"))
    return home


@pytest.fixture(autouse=True)
def home(installed, monkeypatch):
    """The person's, with nothing in their runtime folder but a wayland-0 that nobody may connect to."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime, socket.socket(socket.AF_UNIX) as desktop:
        desktop.bind(f"{runtime}/wayland-0")
        desktop.listen()
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "FLATPAK_USER_DIR"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HOME", str(installed))
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        yield installed
        assert not select.select([desktop], [], [], 0)[0]
    shutil.rmtree(installed / ".var", ignore_errors=True)


@contextlib.contextmanager
def desktop_bus(monkeypatch, tmp_path, *services):
    """The person's bus, which says that it could start those services."""
    for name in services:
        (tmp_path / f"{name}.service").write_text(f"[D-BUS Service]\nName={name}\nExec=/bin/false\n")
    (tmp_path / "bus.conf").write_text(
        f"<busconfig><listen>unix:dir={os.environ['XDG_RUNTIME_DIR']}</listen><servicedir>.</servicedir>"
        '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>'
        "</policy></busconfig>"
    )
    command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={tmp_path}/bus.conf"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
            yield
        finally:
            daemon.kill()


def run(*words):
    return ["flatpak", "run", *words]


def launcher(home, name):
    return str(home / ".local/share/flatpak/exports/bin" / name)


def inside(app):
    """The processes of the Flatpaks on its seat."""
    family = processes.families([processes.stat(app.pid).parent])
    return {pid: processes.stat(pid).started for pid in family if processes.flatpak_of(pid)}


def remaining(before):
    now = {pid: processes.stat(pid) for pid in before}
    return [pid for pid, found in now.items() if found and found.alive and found.started == before[pid]]


@pytest.mark.parametrize(
    ("toolkit", "permissions", "transport", "taken"),
    [
        ("gtk3", X11_ONLY, "auto", "xwayland"),
        ("gtk4", (), "xwayland", "xwayland"),  # through fallback-x11
        ("qt5", ("--nosocket=fallback-x11", "--talk-name=org.a11y.Bus"), "auto", "wayland"),
    ],
)
def test_input_pixels_widgets_and_clipboard_pass_the_sandbox(
    toolkit, permissions, transport, taken, tmp_path
):
    probe = Probe(toolkit, tmp_path)
    command = run(
        *permissions, f"--filesystem={probe.home}", PROBE, f"/app/probes/probe_{toolkit[:-1]}.py", toolkit[-1]
    )
    env = {"PROBE_LOG": str(probe.log), "PROBE_KEY_DELAY_MS": "0"}
    with seatproxy.launch(command, env=env, transport=transport, timeout=60) as app:
        driven = Driven(app, probe)
        assert app.transport == taken
        driven.await_colour("pad")
        driven.click("target")
        probe.wait_for("target")
        driven.check_typing(TEXT)
        app.press_key("ctrl+a")
        app.press_key("ctrl+c")
        expect.poll(app.get_clipboard).to_equal(TEXT)
        app.set_clipboard("from outside")
        app.press_key("ctrl+v")
        probe.wait_for_text("from outside")
        assert 'value="from outside"' in app.tree()
        app.locator(role="textbox").fill("by its role")
        probe.wait_for_text("by its role")
        assert 'value="by its role"' in app.tree()
        driven.click("slow")
        assert driven.lamp()
        started = inside(app)
        (given,) = (environment_of(pid) for pid in started if processes.name_of(pid) == "python3")
        assert given.items() >= {("LIBGL_ALWAYS_SOFTWARE", "1"), ("GDK_DEBUG", "no-portals")}
    assert started and not remaining(started)


def test_one_that_needs_x11_gets_it_as_its_fallback_and_not_the_desktops_wayland_0(desktop, tmp_path):
    probe = Probe("tk", tmp_path)
    command = run(f"--filesystem={probe.home}", PROBE, "/app/probes/probe_tk.py")
    with seatproxy.launch(command, env={"PROBE_LOG": str(probe.log)}, display="headless", timeout=60) as app:
        assert app.transport == "xwayland"
        Driven(app, probe).await_colour("pad")
        assert desktop.windows() == []


@pytest.fixture
def desktop(sway, monkeypatch):
    os.link(sway.socket, sway.socket.with_name("wayland-0"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(sway.socket.parent))
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    return sway


def test_mousepad_saves_a_file_on_a_desktop_which_sees_only_the_seat(home, desktop):
    with seatproxy.launch(["env", "A=b", launcher(home, MOUSEPAD)], timeout=60) as app:
        app.locator(role="textbox").fill(TEXT)
        app.menu("File", "Save As...")
        app.wait_for_window("Save As")
        app.locator(role="textbox", label="Name:").fill(f"{home}/saved.txt")
        app.press_key("Enter")
        expect.poll((home / "saved.txt").read_text).to_equal(TEXT)
        assert {window["pid"] for window in desktop.windows()} == {processes.stat(app.pid).parent}


def test_a_desktop_files_command_opens_its_file_or_is_refused(home, tmp_path):
    for folder in home, tmp_path:
        (folder / "é 1.txt").write_text(TEXT)
    hidden, command = tmp_path / "é 1.txt", ["--command=mousepad", "--file-forwarding", MOUSEPAD]
    for words in ["@@u", hidden.as_uri(), "@@"], ["@@", hidden.name, "@@"]:
        with pytest.raises(seatproxy.Refused, match=f"does not show {hidden}.*--filesystem={tmp_path}"):
            seatproxy.launch(run(*command, *words), cwd=tmp_path)
    for options, file in ([], home / hidden.name), ([f"--filesystem={tmp_path}"], hidden):
        words = run(*options, *command, "@@u", file.as_uri(), "@@")
        with seatproxy.launch(words, timeout=60) as app:
            expect(app.locator(role="textbox")).to_have_text(TEXT)


def test_an_argument_that_it_cannot_see_is_refused_and_one_that_it_can_is_saved(home, tmp_path):
    (old := tmp_path / "old é").write_text("old")
    (home / "link").symlink_to(old)
    for options, word in (
        *(([], word) for word in (str(old), old.name, old.as_uri(), f"--open={old}", f"{home}/link")),
        *(([], word) for word in ("new.txt", f"{tmp_path}/new", ".")),
        ([f"--filesystem={tmp_path}/other"], str(old)),
        (["--nofilesystem=home"], f"{home}/new.txt"),
    ):
        with pytest.raises(seatproxy.Refused, match=r"does not show .*--filesystem="):
            seatproxy.launch(run(*options, MOUSEPAD, word), cwd=tmp_path)
    harmless = f"flatpak run --command=true {MOUSEPAD} example.com https://a.test/b /bin/sh > {tmp_path}/log"
    with pytest.raises(seatproxy.AppExited, match="status 0"):
        seatproxy.launch(["sh", "-c", harmless], cwd=tmp_path, transport="wayland", timeout=60)
    command = run(f"--filesystem={tmp_path}", MOUSEPAD, "new.txt")
    with seatproxy.launch(command, cwd=tmp_path, timeout=60) as app:
        app.type_text(TEXT)
        app.press_key("ctrl+s")
        expect.poll((tmp_path / "new.txt").read_text).to_equal(TEXT)
        with pytest.raises(seatproxy.Refused, match="does not show"):
            app.spawn(run(MOUSEPAD, str(old)))


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_file_that_it_cannot_see_is_not_dropped_on_it(home, tmp_path, transport):
    for folder in home, tmp_path:
        (folder / "dropped.txt").write_text(TEXT)
    (link := home / f"link-{transport}").symlink_to(tmp_path / "dropped.txt")
    with seatproxy.launch(run(MOUSEPAD), transport=transport, timeout=60) as app:
        for hidden in tmp_path / "dropped.txt", link:
            with pytest.raises(seatproxy.Refused, match=f"does not show {tmp_path}/dropped.txt"):
                app.drop_files([hidden], 200, 200)
        app.drop_files([home / "dropped.txt"], 200, 200)
        app.wait_for_window("dropped.txt")


def test_one_that_would_see_a_seat_is_refused():
    runtime = os.environ["XDG_RUNTIME_DIR"]
    with pytest.raises(seatproxy.Refused, match=f"may see {runtime}.*--nofilesystem={runtime}"):
        seatproxy.launch(run("--filesystem=/tmp", MOUSEPAD))
    cured = run(f"--filesystem={runtime}", f"--nofilesystem={runtime}", "--command=true", MOUSEPAD)
    with pytest.raises(seatproxy.AppExited, match="status 0"):
        seatproxy.launch(cured, transport="wayland", timeout=60)


def test_a_temporary_home_has_the_users_apps_and_none_of_their_settings(home, tmp_path):
    (wrapper := tmp_path / "editor").write_text(f'#!/bin/sh\nflatpak run --user {MOUSEPAD} "$@"\n')
    wrapper.chmod(0o755)
    with seatproxy.launch(["foot", "cat"], home="temporary", timeout=60) as app:
        app.set_clipboard(TEXT)
        app.spawn([str(wrapper)])
        app.press_key("ctrl+v")
        expect(app.locator(role="textbox")).to_have_text(TEXT)
    assert not (home / ".var").exists()


def test_an_ordinary_user_and_a_harness_that_starts_the_app_itself():
    program = textwrap.dedent(f"""
        import seatproxy, subprocess
        with seatproxy.Seat(home="temporary", timeout=60) as seat:
            process = subprocess.Popen({run(MOUSEPAD)}, env=seat.env)
            app = seat.wait_for_app()
            app.type_text({TEXT!r})
            seatproxy.expect(app.locator(role="textbox")).to_have_text({TEXT!r})
        process.wait(30)
    """)
    as_nobody = ["unshare", "--user", "--map-user=65534", "--map-group=65534"]
    subprocess.run([*as_nobody, sys.executable, "-c", program], check=True)


def test_a_portals_file_dialog_opens_on_the_seat_and_gives_only_what_the_app_can_see(monkeypatch, tmp_path):
    for name in ("granted", "hidden"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "é.txt").write_text(f"{name} text")

    def choose(path):
        app.locator(role="button", name="Choose").click(delivery="semantic")  # which its dialog blocks
        app.wait_for_window("Which file")
        expect(app.locator(role="button", name="Cancel")).to_be_visible()
        app.press_key("ctrl+l")
        app.type_text(f"{path}\n")

    command = run(f"--filesystem={tmp_path}/granted", PROBE, "/app/probes/chooser.py")
    with (
        desktop_bus(monkeypatch, tmp_path, "org.freedesktop.portal.Desktop"),
        seatproxy.launch(command, timeout=60) as app,
    ):
        choose(tmp_path / "granted/é.txt")
        app.wait_for_window("granted text")
        # The app asks in its own time, so it is the first call after that which raises.
        with pytest.raises(seatproxy.Refused, match=r"hidden/é.txt was chosen.*--filesystem"):
            choose(tmp_path / "hidden/é.txt")
            app.wait_for_window("no file")
            app.press_key("Tab")
        app.wait_for_window("no file")
        app.locator(role="button", name="Follow a link").click()
        app.wait_for_window("direct://")
        app.locator(role="button", name="Quit").click()  # which follows a link first
        with pytest.raises(seatproxy.AppExited, match="exited with status 3"):
            app.wait_for_window("one that never comes")
        assert app.opened_urls == ["nothing:at-all"] * 2


def test_notifications_links_files_and_secrets_go_through_the_portal(home, tmp_path):
    note = home_with_a_note(tmp_path, "org.xfce.mousepad")
    command = run(f"--filesystem={note}", PROBE, "/app/probes/desktop_gtk.py", "4", str(note))
    with seatproxy.launch(command, home=tmp_path, keyring=True, timeout=60) as app:
        notifies_and_opens_links(app)
        for secret in (None, "s3cret"):
            app.locator("button", "Store").click()
            app.wait_for_window(f"secret was {secret}")
        note.chmod(0o755)
        with pytest.raises(seatproxy.Refused, match="which is a program"):
            app.locator("button", "File").click()
            eventually(lambda: app.press_key("shift"))  # the first call after the app has asked raises
        note.chmod(0o644)
        app.locator("button", "File").click()
        app.wait_for_window("a nöte.txt")


def test_the_portal_makes_a_browser_dark():
    with seatproxy.launch(run(CHROMIUM, *OFFLINE_CHROMIUM, "about:blank"), dark=True, timeout=60) as app:
        assert eventually(lambda: app.capture().array[:80].mean() < 100)


def test_it_lives_in_the_tray_if_it_may_talk_to_that():
    grants = "--talk-name=org.kde.StatusNotifierWatcher", "--talk-name=org.freedesktop.Notifications"
    command = run(*grants, "--own-name=org.kde.*", PROBE, "/app/probes/desktop_qt.py", "6", "hidden")
    with seatproxy.launch(command, timeout=60) as app:
        lives_in_the_tray(app)


def test_the_desktops_bus_is_refused_where_it_would_lead_to_the_desktop(monkeypatch, tmp_path):
    with desktop_bus(monkeypatch, tmp_path, "org.freedesktop.portal.Desktop"):
        with pytest.raises(seatproxy.Refused, match=r"org.xfce.mousepad was not started.*file dialogs"):
            seatproxy.launch(run(MOUSEPAD), bus="desktop")
        allowed = {"bus": "desktop", "env": {"GTK_USE_PORTAL": "1"}, "timeout": 60}
        with seatproxy.launch(run(MOUSEPAD), **allowed) as theirs:
            theirs.type_text("a")
            theirs.wait_for_window("*Untitled")
            with pytest.raises(seatproxy.AlreadyRunning, match=r"owns org.xfce.mousepad"):
                seatproxy.launch(run(MOUSEPAD), **allowed)
            with seatproxy.launch(run(MOUSEPAD), timeout=60) as ours:
                assert len(ours.windows) == len(theirs.windows) == 1


def test_a_command_that_leads_to_the_desktop_is_refused(home):
    runtime, editor = os.environ["XDG_RUNTIME_DIR"], launcher(home, MOUSEPAD)
    for command, transport, display in (
        (["env", f"WAYLAND_DISPLAY={runtime}/wayland-0", editor], "auto", "wayland-0"),
        (["env", f"XDG_RUNTIME_DIR={runtime}", *run(MOUSEPAD)], "xwayland", "wayland-0"),
        (["env", "-i", f"XDG_RUNTIME_DIR={runtime}", editor], "auto", "wayland-0"),
        (
            ["sh", "-c", f"unset WAYLAND_DISPLAY; export XDG_RUNTIME_DIR={runtime}; {editor}"],
            "auto",
            "land-0",
        ),
        (["sh", "-c", f"DISPLAY=:4999 {editor}"], "auto", ":4999"),
    ):
        with pytest.raises(
            seatproxy.Refused, match=f"{MOUSEPAD} was not started: it would open on .*{display}"
        ):
            seatproxy.launch(command, transport=transport)
    with pytest.raises(seatproxy.UsageError, match="cannot run inside"):
        seatproxy.launch(run(MOUSEPAD), sandbox=True)
    assert not (home / ".var").exists()


@pytest.mark.parametrize(("key", "status"), [("x", -6), ("e", 1)])
def test_a_crash_is_told_with_its_status(key, status):
    with seatproxy.launch(run(PROBE, "/app/probes/starting.py", "plain"), timeout=60) as app:
        with pytest.raises(seatproxy.AppExited, match="crashed") as raised:
            app.press_key(key)
        assert raised.value.returncode == status


def test_an_app_that_is_not_installed_is_named():
    with pytest.raises(seatproxy.AppExited, match=r"org.seatproxy.Absent.* not installed"):
        seatproxy.launch(run("org.seatproxy.Absent"))


def test_one_that_ends_without_a_window_is_not_waited_for_while_its_services_stay():
    with pytest.raises(seatproxy.AppExited, match="status 0 before it showed a window"):
        seatproxy.launch(run("--command=true", PROBE), timeout=60)


def test_what_it_starts_through_flatpaks_services_is_on_the_seat_and_ends_with_it():
    script = textwrap.dedent("""
        import os
        from gi.repository import Gio, GLib
        bus = Gio.bus_get_sync(Gio.BusType.SESSION)
        def call(name, path, method, types, *arguments):
            bus.call_sync(name, path, *method.rsplit(".", 1), GLib.Variant(types, arguments), None, 0, -1)
        def foot(title):
            return b"/\\0", [b"foot\\0", b"--title=%b\\0" % title, b"cat\\0"], {}, {}, 0
        portal, helper = "org.freedesktop.portal.Flatpak", "org.freedesktop.Flatpak"
        call(portal, "/org/freedesktop/portal/Flatpak", f"{portal}.Spawn",
             "(ayaaya{uh}a{ss}ua{sv})", *foot(b"beside"), {})
        call(helper, "/org/freedesktop/Flatpak/Development", f"{helper}.Development.HostCommand",
             "(ayaaya{uh}a{ss}u)", *foot(b"outside"))
        GLib.MainLoop().run()
    """)
    command = run("--talk-name=org.freedesktop.Flatpak", PROBE, "-c", script)
    with seatproxy.launch(command, home="temporary", timeout=60) as app:
        app.wait_for_window("beside")
        app.wait_for_window("outside")
        family = processes.families([processes.stat(app.pid).parent])
        started = {pid: found.started for pid in family if (found := processes.stat(pid))}
    assert eventually(lambda: not remaining(started))


def test_java_is_not_told_to_load_a_bridge_that_it_cannot_see(tmp_path):
    (tmp_path / "W.java").write_text(
        'class W { public static void main(String[] a) { var w = new java.awt.Frame(System.getProperty("t"));'
        "w.setSize(300, 200); w.setVisible(true); } }"
    )
    command = run(*X11_ONLY, f"--filesystem={tmp_path}", "--command=java", PROBE, f"{tmp_path}/W.java")
    with seatproxy.launch(command, env={"JAVA_TOOL_OPTIONS": "-Dt=kept"}, timeout=60) as app:
        app.wait_for_window("kept")


def test_a_browsers_profile_is_kept_from_a_second_instance_and_from_a_bus_with_no_keyring(home):
    profile = home / ".var/app" / CHROMIUM / "config/chromium"
    command = [launcher(home, CHROMIUM), *OFFLINE_CHROMIUM, "data:text/html,<input aria-label=Name>"]
    profile.mkdir(parents=True)
    (profile / "Local State").write_text("{}")
    (profile / "SingletonLock").symlink_to(f"{socket.gethostname()}-1")  # as a crash leaves it
    with seatproxy.launch(command, home="yours", timeout=90) as browser:
        browser.locator(role="textbox", name="Name").fill(TEXT)
        with pytest.raises(seatproxy.AlreadyRunning, match="SingletonLock"):
            seatproxy.launch(command, home="yours")
    store(cookies := profile / "Work/Cookies", b"v11")
    before = cookies.read_bytes()
    for words in (command, run("--command=browser", f"app/{CHROMIUM}//master")):
        with pytest.raises(seatproxy.Refused, match=r"was not started.*Work/Cookies.*GTK_USE_PORTAL"):
            seatproxy.launch(words, home="yours")
    unreadable = [sys.executable, "-c", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])", *command]
    with pytest.raises(seatproxy.Refused, match=r"was ended as it started.*Work/Cookies"):
        seatproxy.launch(unreadable, home="yours", timeout=90)
    assert cookies.read_bytes() == before
