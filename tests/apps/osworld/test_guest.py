"""The endpoints of one guest, called as OSWorld calls them."""

import contextlib
import io
import socket
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from xml.etree import ElementTree

import pytest
import requests
from PIL import Image

from seatproxy.osworld import Unsupported, _endpoints, _guest, _needs, _ports
from seatproxy.osworld._guest import Guest
from tests.apps.osworld.checkout import LIGHT, step, task
from tests.support.leftovers import eventually
from tests.support.ports import as_another_user, first_answer

pytestmark = pytest.mark.xdist_group("osworld-guest")


class Caller:
    def __init__(self, guest, address):
        self.guest = guest
        self.server, self.chrome, _, self.vlc = map(int, address.split(":")[1:])

    def __call__(self, path, **body):
        return requests.post(f"http://127.0.0.1:{self.server}{path}", **body)

    def shell(self, script):
        return self("/execute", json={"command": script, "shell": True}).json()["output"]

    def act(self, code):
        done = self("/execute", json={"command": ["python", "-c", f"import pyautogui; {code}"]}).json()
        assert not done["returncode"], done["error"]


@pytest.fixture(scope="module")
def call():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(LIGHT)
        guest = Guest((1920, 1080), network=True, trace=None)
    with guest.closing:
        yield Caller(guest, guest.closing.enter_context(_endpoints.serving(guest)))


def test_files_go_in_and_out_as_they_are(call):
    content, path = bytes(range(256)) * 999 + b"\r\n--\r\n", "/home/user/Desktop/new/Größe 'a'.bin"
    call("/setup/upload", data={"file_path": path}, files={"file_data": ("a", content)}).raise_for_status()
    assert call("/file", data={"file_path": path}).content == content
    assert call("/file", data={"file_path": "~/nothing"}).status_code == 404
    desktop = call("/desktop_path").json()["desktop_path"]
    (folder,) = call("/list_directory", json={"path": desktop}).json()["directory_tree"]["children"]
    assert folder == {
        "type": "directory",
        "name": "new",
        "children": [{"type": "file", "name": "Größe 'a'.bin"}],
    }
    assert call.shell("whoami; pwd; echo ~") == "user\n/home/user\n/home/user\n"


def test_pyautogui_opens_a_terminal_and_types_there(call):
    assert call("/screen_size").json() == {"width": 1920, "height": 1080}
    assert call("/terminal").json()["output"] is None
    call("/start_recording").raise_for_status()
    call("/screenshot")
    call.act("pyautogui.hotkey('ctrl', 'alt', 't')")
    assert eventually(lambda: (call("/terminal").json()["output"] or "").endswith("$"), timeout=60)
    call.act("pyautogui.write('echo $((6*7)) $(which python)\\n')")
    assert eventually(lambda: "\n42 /home/user/.local/bin/python\n" in call("/terminal").json()["output"])
    tree = ElementTree.fromstring(call("/accessibility").json()["AT"])
    terminal = tree.find("application[@name='gnome-terminal-server']//terminal")
    assert terminal.get("{https://accessibility.ubuntu.example.org/ns/state}focused") == "true"
    assert call("/window_size", data={"app_class_name": "gnome-terminal"}).json()["width"] > 400
    assert Image.open(io.BytesIO(call("/screenshot").content)).size == (1920, 1080)
    call("/setup/close_window", json={"window_name": "user@seat"}).raise_for_status()
    assert eventually(lambda: not call.guest.find_window("user@seat"))
    assert call("/end_recording").content.startswith(b"\x1aE\xdf\xa3")
    call.guest.raise_faults()


def test_windows_are_found_by_their_names_in_the_virtual_machine(call):
    show = """
from Xlib.display import Display
window = (display := Display()).screen().root.create_window(0, 0, 99, 99, 0, 0)
window.set_wm_name("New Tab - Chromium")
window.set_wm_class("Mail", "thunderbird-default")
window.map()
display.sync()
while True:
    display.next_event()
"""
    call("/setup/launch", json={"command": ["python", "-c", show]}).raise_for_status()
    assert eventually(lambda: call("/setup/activate_window", json={"window_name": "Google Chrome"}).ok)
    by_class = {"strict": True, "by_class": True}
    assert call("/setup/close_window", json={"window_name": "Mail.thunder"} | by_class).status_code == 404
    call("/setup/close_window", json={"window_name": "Mail.thunderbird"} | by_class).raise_for_status()
    assert eventually(lambda: not call.guest.find_window("New Tab"))


def test_an_action_waits_for_work_that_outlasts_a_screenshot(call, monkeypatch):
    show = """
import time
from Xlib import X, display
screen = (connection := display.Display()).screen()
window = screen.root.create_window(0, 0, 999, 999, 0, 0, background_pixel=0xFF0000, event_mask=X.KeyPressMask)
window.set_wm_name("Slow")
window.map()
while connection.sync() or connection.next_event().type != X.KeyPress:
    pass
end = time.process_time() + 1
while time.process_time() < end:
    pass
window.change_attributes(background_pixel=0x00FF00)
window.clear_area()
connection.sync()
while connection.next_event():
    pass
"""
    call("/setup/launch", json={"command": ["python", "-c", show]}).raise_for_status()
    call("/setup/activate_window", json={"window_name": "Slow"}).raise_for_status()
    monkeypatch.setattr(_guest, "_PICTURE_SECONDS", 0.1)
    call.act("pyautogui.press('a')")
    picture = Image.open(io.BytesIO(call("/screenshot").content)).convert("RGB")
    call("/setup/close_window", json={"window_name": "Slow"}).raise_for_status()
    assert picture.getpixel((960, 540)) == (0, 255, 0)


def test_chromium_is_started_and_ended_as_chrome(call):
    call("/setup/launch", json={"command": ["google-chrome"]}).raise_for_status()
    assert eventually(lambda: call.guest.find_window("Google Chrome"), timeout=60)
    call("/setup/launch", json={"command": ["pkill", "chrome"]}).raise_for_status()
    assert eventually(lambda: not call.guest.find_window("Google Chrome"), timeout=60)


def test_nothing_outside_the_guest_is_reached(call, tmp_path, monkeypatch):
    (secret := tmp_path / "secret").write_text("the person's")
    with subprocess.Popen(["sleep", "600"]) as outside:
        call.shell(f"ln -s {secret} link; kill {outside.pid}; rm -f {secret}")
        assert outside.poll() is None and secret.exists()
        outside.kill()
    assert call("/file", data={"file_path": "link"}).status_code == 404
    call("/setup/upload", data={"file_path": "link"}, files={"file_data": ("a", b"changed")})
    assert secret.read_text() == "the person's"
    call.guest.faults.clear()

    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}/secret"
        fetch = f"""python -c 'import urllib.request as u; print(u.urlopen("{address}").read())' 2>&1"""
        assert "refused" in call.shell(fetch)
        assert eventually(lambda: "403" in call.shell(f"no_proxy= {fetch}"))
        monkeypatch.setattr(_ports, "is_on_the_internet", lambda _: True)
        assert "the person's" in call.shell(f"no_proxy= {fetch}")
        site.shutdown()


def test_every_port_refuses_another_user_and_a_web_page(call):
    request = b"GET /platform HTTP/1.1\r\nHost: localhost\r\n%b\r\n"
    for inside in (9222, 8080):
        call.guest.execute(["sh", "-c", f"python -m http.server {inside} >/dev/null 2>&1 &"])
    for port in (call.server, call.chrome, call.vlc):
        with as_another_user():  # only to make the socket, as the servers are threads of this process
            stranger = socket.socket()
        with stranger, contextlib.suppress(ConnectionError):
            stranger.connect(("127.0.0.1", port))
            stranger.sendall(request % b"")
            assert stranger.recv(1) == b""
        assert b" 403 " in first_answer(port, request % b"Origin: https://example.test\r\n")
        assert eventually(lambda: first_answer(port, request % b"")[9:12] in (b"200", b"404"))  # noqa: B023


@pytest.mark.parametrize(
    ("wanted", "reason"),
    [
        (task("a", [step("launch", command=["code", "x"])]), "VS Code"),
        (task("a", command="gsettings get a b"), "GNOME"),
        (task("a", [step("execute", command="echo p | sudo -S useradd ann")]), "root"),
        (task("a", [step("execute", command="sudo apt-get -y install no-such-package")]), "no-such-package"),
        (task("a", [step("chrome_open_tabs", urls_to_open=["https://example.test"])]), "internet"),
        (task("a", [step("googledrive")]), "Google"),
    ],
)
def test_what_a_seat_cannot_serve_is_known_from_the_task(wanted, reason):
    with pytest.raises(Unsupported, match=reason):
        _needs.check_task(wanted, network=False)
