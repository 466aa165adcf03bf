"""Real apps start, on their own window, and without harm to the person's data."""

import contextlib
import http.server
import queue
import subprocess
import sys
import threading

import pytest

import seatproxy
from tests.support.leftovers import eventually

CHROMIUM = ["chromium", "--no-sandbox", "--no-first-run", "--ozone-platform-hint=auto"]
NO_TIP_OF_THE_DAY = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>"""


@contextlib.contextmanager
def site():
    """Gives each visitor a lasting cookie, and records the one that it came with."""
    cookies = queue.Queue()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/":
                cookies.put(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Set-Cookie", "login=me; Max-Age=100000")
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<title>logged in</title>")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", cookies
        server.shutdown()


@pytest.fixture
def desktop_with_a_keyring(tmp_path, monkeypatch):
    """A seat stands in for the desktop, for the sake of its bus."""
    monkeypatch.delenv("GNOME_KEYRING_CONTROL", raising=False)
    with seatproxy.Seat(home=tmp_path) as desktop:
        for name in (
            "HOME",
            "XDG_CONFIG_HOME",
            "XDG_CACHE_HOME",
            "XDG_DATA_HOME",
            "DBUS_SESSION_BUS_ADDRESS",
        ):
            monkeypatch.setenv(name, desktop.env[name])
        monkeypatch.setenv("XDG_CURRENT_DESKTOP", "GNOME")
        unlock = ["gnome-keyring-daemon", "--unlock", "--components=secrets"]
        subprocess.run(unlock, env=desktop.env, input=b"password", stdout=subprocess.DEVNULL, check=True)
        store = ["secret-tool", "store", "--label=ready", "is", "ready"]
        assert eventually(lambda: subprocess.run(store, env=desktop.env, input=b"yes").returncode == 0)
        yield


def log_in(url, **options):
    with seatproxy.launch([*CHROMIUM, url], window="logged in", **options) as app:
        app.windows[0].close()
        with pytest.raises(seatproxy.AppExited):  # by when it has saved its cookies
            app.wait_for_window("never")


def test_a_login_that_the_keyring_protects_survives(desktop_with_a_keyring):
    with site() as (url, cookies):
        log_in(url, bus="desktop", home="yours")
        assert cookies.get_nowait() is None
        with seatproxy.launch([*CHROMIUM, url], window="logged in"):  # by default, on another profile
            assert cookies.get_nowait() is None
        with pytest.raises(seatproxy.Refused, match=r"not started.*Cookies.*bus='desktop'.*home='temporary'"):
            seatproxy.launch([*CHROMIUM, url], home="yours")
        with pytest.raises(seatproxy.Refused, match="Leave that flag out"):
            seatproxy.launch([*CHROMIUM, "--password-store=basic", url], bus="desktop", home="yours")
        opaque = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
        with pytest.raises(seatproxy.Refused, match=r"ended as it started.*Cookies"):
            seatproxy.launch([*opaque, *CHROMIUM, url], home="yours")
        with seatproxy.Seat(home="yours") as seat:
            subprocess.Popen([*CHROMIUM, url], env=seat.env)
            with pytest.raises(seatproxy.Refused, match="ended as it started"):
                seat.wait_for_app()
        with seatproxy.launch([*CHROMIUM, url], bus="desktop", home="yours", window="logged in"):
            assert cookies.get_nowait() == "login=me"


def test_a_login_that_needs_no_keyring_is_not_refused(tmp_path):
    with site() as (url, cookies):
        log_in(url, home=tmp_path)
        with seatproxy.launch([*CHROMIUM, url], home=tmp_path, window="logged in"):
            assert [cookies.get_nowait(), cookies.get_nowait()] == [None, "login=me"]


def test_the_seat_neither_undoes_the_desktops_settings_nor_loses_its_own(tmp_path, monkeypatch):
    def gsettings(env, verb, key, *value):
        command = ["gsettings", verb, "org.gnome.desktop.interface", key, *value]
        return subprocess.check_output(command, env=env, text=True).strip()

    with seatproxy.Seat(home=tmp_path) as desktop:
        for name in ("HOME", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"):
            monkeypatch.setenv(name, desktop.env[name])
        gsettings(desktop.env, "set", "cursor-size", "31")
        with seatproxy.Seat(home="yours") as seat:
            assert gsettings(seat.env, "get", "cursor-size") == "31"
            gsettings(seat.env, "set", "cursor-blink-time", "1111")
            gsettings(desktop.env, "set", "cursor-size", "32")
            gsettings(seat.env, "set", "cursor-blink-time", "2222")
            assert gsettings(seat.env, "get", "cursor-blink-time") == "2222"
        assert gsettings(desktop.env, "get", "cursor-size") == "32"


def test_libreoffice_takes_its_first_keys_and_is_not_handed_a_second_launch(tmp_path):
    home = tmp_path / "é home"
    (profile := home / ".config/libreoffice/4/user").mkdir(parents=True)
    (profile / "registrymodifications.xcu").write_text(NO_TIP_OF_THE_DAY)
    with seatproxy.launch(["soffice", "--writer"], home=home, timeout=90) as app:
        app.type_text("The first keys arrive")
        app.press_key("ctrl+a")
        app.press_key("ctrl+c")
        assert app.get_clipboard() == "The first keys arrive"
        with pytest.raises(seatproxy.AlreadyRunning, match="UserInstallation"):
            seatproxy.launch(["lowriter"], home=home)


@pytest.mark.parametrize(
    ("program", "title"), [("gimp", "GNU Image Manipulation Program"), ("audacity", "Audacity")]
)
def test_launch_returns_past_the_splash_screen(program, title):
    with seatproxy.launch([program], home="temporary", timeout=90) as app:
        assert title in [window.title for window in app.windows]


@pytest.mark.parametrize("command", [["gvim", "-f"], ["gvim"]])
def test_gvim_takes_its_first_keys(command, tmp_path):
    with seatproxy.launch([*command, "note"], home="temporary", cwd=tmp_path) as app:
        app.type_text("ihello")
        app.press_key("Escape")
        app.type_text(":wq\n")
        with pytest.raises(seatproxy.AppExited, match="status 0"):
            app.wait_for_window("never")
    assert (tmp_path / "note").read_text() == "hello\n"


def test_a_vulkan_app_is_seen():
    with seatproxy.launch(["vkcube"], home="temporary") as app:
        assert eventually(lambda: app.capture(settle=False).array.std() > 10)


@pytest.mark.parametrize(("size", "outcome"), [("64m", "it read: hello"), ("1m", "enlarge it (docker run")])
def test_a_container_with_a_nameless_uid_and_little_shared_memory(size, outcome):
    program = """if True:
        import seatproxy
        with seatproxy.launch(["mousepad"], home="temporary") as app:
            app.type_text("hello")
            print("it read:", "hello" * ("hello" in str(app.tree())))
    """
    as_nobody_known = ["unshare", "--mount", "--map-user=54321", "--map-group=54321", "--keep-caps"]
    script = f"mount -t tmpfs -o size={size} none /dev/shm && unset HOME USER && "
    script += 'exec setpriv --inh-caps=-all --ambient-caps=-all "$@" 2>&1'
    command = [*as_nobody_known, "sh", "-c", script, "sh", sys.executable, "-c", program]
    assert outcome in subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
