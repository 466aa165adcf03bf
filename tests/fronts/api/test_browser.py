import http.server
import json
import os
import socket
import threading
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import seatproxy
import seatproxy.browser
from seatproxy.linux import processes
from tests.support import pixels, ports
from tests.support.driven import Driven

PAGE = """<!doctype html><meta charset="utf-8"><title>{title}</title>
<button style="width: 120px; height: 60px; border: 0; background: rgb{pad}"
  onclick="this.dataset.trusted = event.isTrusted; document.querySelector('input').focus()"></button>
<input><p style="height: 50px"></p>"""


@pytest.fixture(scope="module")
def offline():
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        yield [
            f"--proxy-server=127.0.0.1:{refusing.getsockname()[1]}",
            "--proxy-bypass-list=rebound.test",
            "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--disable-background-networking",
            "--disable-component-update",
            "--force-color-profile=srgb",
        ]


def page_at(path, title):
    path.write_text(PAGE.format(title=title, pad=pixels.COLOURS["pad"]))
    return path.as_uri()


@pytest.fixture(scope="module")
def browser(offline, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    url = page_at(home / "first page.html", "First")
    with seatproxy.browser.launch(url, args=offline, env={"HOME": str(home)}, timeout=60) as browser:
        yield browser


@pytest.fixture
def context(browser):
    with sync_playwright() as playwright:
        yield playwright.chromium.connect_over_cdp(browser.cdp_url).contexts[0]


def test_playwright_and_the_seat_drive_the_same_page(browser, context):
    (page,) = (page for page in context.pages if page.url.endswith("first%20page.html"))
    page.bring_to_front()
    driven = Driven(browser, None)
    browser.click(*driven.await_colour("pad").centre)
    expect(page.locator("button")).to_have_attribute("data-trusted", "true")
    browser.type_text("from the seat é")
    expect(page.locator("input")).to_have_value("from the seat é")
    page.evaluate(f"document.querySelector('p').style.background = 'rgb{pixels.COLOURS['lamp_on']}'")
    driven.await_colour("lamp_on")


def test_open_shows_exactly_that_url_in_a_new_tab(browser, context, tmp_path):
    url = page_at(tmp_path / "second #1 é.html", "Second") + "?a=1&b=%26+c#part"
    with context.expect_page() as opened:
        browser.open(url)
    browser.wait_for_window("Second")
    expect(opened.value).to_have_url(url)
    opened.value.close()


def ask(browser, path, method="GET"):
    request = urllib.request.Request(f"{browser.cdp_url}/json/{path}", method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply) if reply.headers.get_content_subtype() == "json" else reply.read()


def call(websocket, method, **params):
    websocket.send(json.dumps({"id": 1, "method": method, "params": params}))
    return json.loads(websocket.recv(30))


def test_the_only_port_is_the_seats_on_loopback_and_for_our_user(browser):
    port = urllib.parse.urlsplit(browser.cdp_url).port
    assert browser.cdp_url == f"http://127.0.0.1:{port}"
    assert [each for pid in processes.families([browser.pid]) for each in ports.listened_on(pid)] == []
    assert ports.listened_on(processes.stat(browser.pid).parent) == [f"0100007F:{port:04X}"]
    request = b"GET /json/version HTTP/1.1\r\nHost: localhost\r\n\r\n"
    assert ports.first_answer(port, request).startswith(b"HTTP/1.1 200")
    with ports.as_another_user():
        assert ports.first_answer(port, request) == b""


def test_clients_at_once_each_get_their_own_replies_and_events(browser, context):
    assert ask(browser, "version")["Browser"] == f"Chrome/{context.browser.version}"
    with context.expect_page() as opened:
        tab = ask(browser, "new?about:blank%23own", "PUT")
    assert [each["url"] for each in ask(browser, "list") if each["id"] == tab["id"]] == ["about:blank#own"]
    url = tab["webSocketDebuggerUrl"]
    with connect(url, proxy=None, max_size=None) as first, connect(url, proxy=None) as second:
        assert call(first, "Console.enable") == {"id": 1, "result": {}}
        long = "é" * 2_000_000
        assert call(first, "Runtime.evaluate", expression=f"'{long}\\ud83d'")["result"]["result"] == {
            "type": "string",
            "value": f"{long}\ud83d",
        }
        reply = call(second, "Runtime.evaluate", expression="console.log(window.seen = 7), 2")
        assert reply == {"id": 1, "result": {"result": {"type": "number", "value": 2, "description": "2"}}}
        assert json.loads(first.recv(30))["method"] == "Console.messageAdded"
        assert opened.value.evaluate("seen") == 7
        for bad in ("{", "[]", "{}", '{"id": 1, "method": "Page.enable", "sessionId": "none"}', '{"id": 1}'):
            second.send(bad)
            assert "error" in json.loads(second.recv(30))
        ask(browser, f"close/{tab['id']}")
        with pytest.raises(ConnectionClosed):
            while True:
                second.recv(30)


def test_what_a_client_set_up_ends_when_it_leaves(browser):
    url = ask(browser, "version")["webSocketDebuggerUrl"]
    with connect(url, proxy=None) as staying:

        def contexts():
            return call(staying, "Target.getBrowserContexts")["result"]["browserContextIds"]

        with connect(url, proxy=None) as leaving:
            made = call(leaving, "Target.createBrowserContext", disposeOnDetach=True)
            assert contexts() == [made["result"]["browserContextId"]]
        seatproxy.expect.poll(contexts).to_equal([])


def test_a_web_page_cannot_use_the_port(browser, context):
    victim = ask(browser, "new", "PUT")
    close = f"{browser.cdp_url}/json/close/{victim['id']}"

    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/redirect":
                return self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {close}\r\n\r\n".encode())
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>A site")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as site, context.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        assert page.goto(f"http://127.0.0.1:{site.server_port}/redirect").status == 403
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        page.evaluate("url => fetch(url, {mode: 'no-cors'}).then(() => 0)", close)
        page.evaluate("url => fetch(url, {mode: 'no-cors', method: 'POST'}).then(() => 0)", close)
        page.evaluate("src => new Promise(onerror => Object.assign(new Image, {onerror, src}))", close)
        opens = "url => new Promise(say => Object.assign(new WebSocket(url), {onopen: () => say(true), "
        assert not page.evaluate(opens + "onerror: () => say(false)}))", victim["webSocketDebuggerUrl"])
        assert page.goto(close.replace("127.0.0.1", "rebound.test")).status == 403
    assert ask(browser, f"close/{victim['id']}") == b"Target is closing"


def test_the_sandbox_is_off_for_root_only(browser):
    assert (b"--no-sandbox" in Path(f"/proc/{browser.pid}/cmdline").read_bytes()) == (os.geteuid() == 0)


def test_the_profile_and_the_port_go_with_the_seat(offline, tmp_path):
    env = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": None}
    with seatproxy.browser.launch(args=offline, env=env, timeout=60) as browser:
        profile = Path(browser._client.path, "profile")
        singleton = (profile / "SingletonSocket").readlink()
        assert (profile / "Default").is_dir()
    assert not profile.exists()
    assert not singleton.parent.exists()
    assert not list(tmp_path.rglob("Default"))
    with pytest.raises(seatproxy.SeatClosed):
        browser.open("about:blank")


@pytest.mark.parametrize("url", ["example.com", "localhost:8000", "--headless", "/tmp/page.html", "", None])
def test_what_is_not_a_url_is_refused(browser, url):
    for call in (seatproxy.browser.launch, browser.open):
        with pytest.raises(seatproxy.UsageError, match="is not a URL"):
            call(url)


@pytest.mark.parametrize("args", ["--lang=de", ["de"], ["--user-data-dir=x"], ["--remote-debugging-port=1"]])
def test_flags_that_would_undo_the_helper_are_refused(args):
    with pytest.raises(seatproxy.UsageError):
        seatproxy.browser.launch(args=args)


def test_a_browser_is_found_by_argument_then_setting_then_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SEATPROXY_BROWSER", raising=False)
    with pytest.raises(seatproxy.MissingProgram, match="apt install chromium"):
        seatproxy.browser.find()
    for name in ("google-chrome", "set", "given"):
        (tmp_path / name).touch(0o700)
    assert seatproxy.browser.find() == tmp_path / "google-chrome"
    monkeypatch.setenv("SEATPROXY_BROWSER", str(tmp_path / "set"))
    assert seatproxy.browser.find() == tmp_path / "set"
    assert seatproxy.browser.find("given") == tmp_path / "given"
    monkeypatch.setenv("SEATPROXY_BROWSER", "misspelt")
    with pytest.raises(seatproxy.MissingProgram, match="SEATPROXY_BROWSER='misspelt'"):
        seatproxy.browser.find()


def test_a_program_that_is_no_browser_is_stopped_and_blamed(tmp_path):
    impostor = tmp_path / "impostor"
    impostor.write_text(f'#!/bin/sh\necho "$SEATPROXY_SEAT" > "{tmp_path}/seat"\nexec foot cat\n')
    impostor.chmod(0o700)
    with pytest.raises(seatproxy.Timeout, match="impostor did not answer on its DevTools pipe"):
        seatproxy.browser.launch(executable=impostor, timeout=6)
    assert not Path((tmp_path / "seat").read_text().strip()).exists()
