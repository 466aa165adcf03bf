"""The page on a seat of the command line's."""

import http.client
import json
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.fronts.cli.shell import finish, new_shell
from tests.fronts.inspector.browsing import MARKUP, address, opened
from tests.support.probe import APPS
from tests.support.signals import send_to_a_side_thread

pytestmark = pytest.mark.xdist_group("inspector")

COLOURS = json.loads((APPS / "colours.json").read_text())


@pytest.fixture(scope="module")
def shell():
    with new_shell() as shell:
        yield shell


@pytest.fixture(scope="module")
def seat(shell):
    return shell.launch("gtk3")


@pytest.fixture(scope="module")
def url(shell, seat):
    return address(shell.start("inspect", "--seat", "probe"))


@pytest.fixture
def inspector(chromium, url, seat):
    seat.probe.clear()
    with opened(chromium, url) as inspector:
        yield inspector


def test_the_frame_and_the_tree_follow_the_app_and_lead_to_locators(inspector, seat):
    page, editor = inspector.page, seat.app.locator("textbox")
    lamp, lit = seat.find("lamp_off"), COLOURS["lamp_on"]
    seat.start_typing()
    seat.app.type_text(MARKUP)
    seat.app.press_key("F2")
    inspector.await_pixel(*map(int, lamp.centre), lit)
    expect(inspector.row("textbox")).to_contain_text(MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") == 900

    # Hovering either marks the other.
    page.mouse.move(*inspector.over(editor.bounds()))
    expect(page.locator(".row.hovered")).to_contain_text("textbox")
    inspector.row("slider").hover()
    assert inspector.bounds_of(page.locator("#hover-box")) == seat.app.locator("slider").bounds()

    # A click gives a locator, and the app gets none of it.
    page.mouse.click(*inspector.over(seat.find("pad")))
    page.mouse.click(*inspector.over(editor.bounds()))
    expect(inspector.matches).to_contain_text(MARKUP)
    expect(inspector.field).not_to_be_empty()
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("textbox")
    inspector.press("Copy locator")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert eval(copied, {"app": seat.app}).text() == MARKUP
    assert not seat.probe.events("press")
    expect(page.locator("#made, img")).to_have_count(0)

    inspector.field.fill('app.locator("button")')
    expect(page.locator(".box.match")).to_have_count(seat.app.locator("button").count())
    inspector.field.fill('locator("window").locator("slider").first')
    expect(inspector.matches).to_contain_text("roleslider")
    assert inspector.bounds_of(page.locator(".box.match")) == seat.app.locator("slider").bounds()
    inspector.field.fill('locator("textbox", text="later")')
    expect(inspector.matches).to_contain_text("No match")
    seat.app.type_text("later")
    expect(inspector.matches).to_contain_text("roletextbox")
    inspector.field.fill('locator("knob")')
    expect(inspector.matches).to_contain_text("'knob' is not a role")
    expect(page.locator(".box.match")).to_have_count(0)

    inspector.search.fill("ONERROR textbox")
    expect(page.get_by_role("treeitem")).to_contain_text(["window", "textbox"])
    expect(inspector.row("slider")).to_have_count(0)
    inspector.search.fill("(absent")
    expect(page.get_by_text("Nothing found")).to_be_visible()


def test_the_app_gets_the_persons_clicks_keys_wheel_and_drags(inspector, seat):
    page, probe, pad = inspector.page, seat.probe, seat.find("pad")
    seat.start_typing()
    inspector.press("Drive")
    page.keyboard.type("no")
    page.keyboard.press("Control+a")
    page.keyboard.type("Hi ")
    page.keyboard.insert_text("wörld 世界!")
    page.keyboard.press("Backspace")
    probe.wait_for_text("Hi wörld 世界")

    page.mouse.dblclick(*inspector.at(pad.x + 30, pad.y + 40))
    press = probe.wait_for("press", count=2)
    assert (press["x"], press["y"]) == pytest.approx((30, 40), abs=1.5)
    page.keyboard.down("Shift")
    page.mouse.click(*inspector.over(pad), button="right")
    page.keyboard.up("Shift")
    probe.wait_for("press", button="right", modifiers=["shift"])
    page.mouse.wheel(0, 200)
    probe.wait_for("scroll", dy=1)

    start, end = (inspector.over(seat.find(colour)) for colour in ("drag_source", "drop_zone"))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.mouse.up()
    probe.wait_for("dropped", text="payload")


def test_another_window_is_chosen_and_the_frame_shown_at_its_size(inspector, seat):
    page = inspector.page
    seat.app.press_key("F7")
    second = seat.app.wait_for_window("second")
    expect(page.get_by_role("heading")).to_have_text("second")
    page.get_by_role("combobox", name="Active window").select_option(label="probe")
    expect(page.get_by_role("heading")).to_have_text("probe")
    second.close()
    expect(page.get_by_role("combobox")).to_be_hidden()
    width = seat.app.capture().width
    assert inspector.frame.bounding_box()["width"] < width
    inspector.press("Actual size")
    assert inspector.frame.bounding_box()["width"] == width


def hold_a_key_and_a_button(inspector, seat):
    inspector.press("Drive")
    inspector.page.mouse.move(*inspector.over(seat.find("pad")))
    inspector.page.keyboard.down("Control")
    inspector.page.mouse.down()
    seat.probe.wait_for("press", modifiers=["ctrl"])


def assert_both_are_let_go(seat):
    seat.probe.wait_for("release", button="left")
    seat.probe.wait_for("key_up")


def test_a_page_that_goes_away_leaves_nothing_held(inspector, seat):
    hold_a_key_and_a_button(inspector, seat)
    inspector.page.close()
    assert_both_are_let_go(seat)


def test_an_inspector_that_is_ended_leaves_nothing_held_and_the_seat_running(chromium, shell, seat):
    process = shell.start("inspect", "probe")
    with opened(chromium, address(process)) as inspector:
        hold_a_key_and_a_button(inspector, seat)
        send_to_a_side_thread(process.pid, signal.SIGTERM)
        result = finish(process)
        assert (result.status, result.stderr) == (0, "")
        assert_both_are_let_go(seat)
        expect(inspector.status).to_have_text("Finished")
    assert seat.app.windows


def test_only_its_own_page_with_the_token_is_served(url):
    own = urlsplit(url)
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="

    def status(path, **headers):
        connection = http.client.HTTPConnection(own.hostname, own.port)
        connection.request("GET", path, headers=headers | (upgrade if path.endswith("socket") else {}))
        with connection.getresponse() as response:
            connection.close()
            return response.status

    origin, socket = f"http://{own.netloc}", f"{own.path}socket"
    assert status(own.path) == status(own.path, Host=f"localhost:{own.port}") == 200
    assert status(socket, Origin=origin) == 101
    for path in ("/", "/page.js", f"{own.path[:-2]}/", "/%C3%A9/", "/socket", "//socket"):
        assert status(path, Origin=origin) == 403
    assert status(own.path, Host=f"rebound.test:{own.port}") == 403
    assert status(socket, Host="rebound.test", Origin="http://rebound.test") == 403
    for other in ("http://other.test", "null", "http://127.0.0.1:1"):
        assert status(own.path, Origin=other) == status(socket, Origin=other) == 403
    assert status(socket) == 403
    assert status(f"{own.path}site.py") == status(f"{own.path}../inspector/page.js") == 404
    sockets = [
        line.split() for name in ("tcp", "tcp6") for line in Path("/proc/net", name).read_text().splitlines()
    ]
    listening = [each[1] for each in sockets if each[1].endswith(f":{own.port:04X}") and each[3] == "0A"]
    assert listening == [f"0100007F:{own.port:04X}"]


def test_a_taken_port_and_an_existing_file_are_refused(shell, url):
    assert "cannot listen on port" in shell.refused("inspect", "--port", urlsplit(url).port)
    assert "--force" in shell.refused("inspect", "-o", shell.write("test_mine.py", "mine"))


def test_other_commands_and_the_plugin_do_not_load_the_server_library():
    code = "import sys, seatproxy.cli.group, seatproxy.testing.plugin; sys.exit('websockets' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
