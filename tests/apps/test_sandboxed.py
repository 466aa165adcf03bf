"""The sandbox round a browser, and from each front end."""

import functools
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright

import seatproxy.browser
from seatproxy import Sandbox
from seatproxy.linux import processes
from tests.fronts.agents.mcp_client import serve
from tests.fronts.cli.shell import new_shell
from tests.support.probe import Probe


def test_a_browser_with_no_network_has_its_own_sandbox_and_its_devtools(tmp_path):
    (page := tmp_path / "page.html").write_text("<title>Boxed</title><input aria-label=Name>")
    sandbox = Sandbox(read_only=[page])
    with seatproxy.browser.launch(page.as_uri(), sandbox=sandbox, timeout=60) as browser:
        assert "--no-sandbox" not in processes.command_of(browser.pid)
        browser.locator(role="textbox", name="Name").fill("Ada")
        with sync_playwright() as playwright:
            (tab,) = playwright.chromium.connect_over_cdp(browser.cdp_url).contexts[0].pages
            assert tab.input_value("input") == "Ada"


def test_a_browser_with_the_network_loads_a_page_from_this_machines_loopback(tmp_path):
    (tmp_path / "index.html").write_text("<title>Served</title>")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, sandbox = f"http://localhost:{server.server_port}/", Sandbox(network=True)
        with seatproxy.browser.launch(url, sandbox=sandbox, timeout=60) as browser:
            browser.wait_for_window("Served")
            with sync_playwright() as playwright:
                (tab,) = playwright.chromium.connect_over_cdp(browser.cdp_url).contexts[0].pages
                assert tab.title() == "Served"
        server.shutdown()


def test_the_command_line_mcp_and_pytest_each_ask_for_it(tmp_path):
    for name in ("seen", "unseen"):
        (tmp_path / name).mkdir()
    shows = ["sh", "-c", f'exec foot --title="sees $(ls {tmp_path}) only"']
    options = ["--sandbox", "--read-only", str(tmp_path / "seen")]
    with new_shell() as shell:
        assert shell.run("launch", *options[1:], "--", *shows).status == 2
        shell.ok("launch", *options, "--", *shows)
        assert "sees seen only" in shell.run("windows").stdout
    line = f"sh -c '{shows[2]}'"
    with Probe("foot", tmp_path / "unseen") as probe, serve(probe, *options, line) as server:
        server.call("launch", program=line)
        assert "sees seen only" in server.call("windows").text
    (tmp_path / "test_it.py").write_text(
        f"def test(launch): assert 'seen' not in launch({shows!r}).windows[0].title\n"
        "def test_own(launch, tmp_path):\n"
        "    launch(['sh', '-c', 'touch $0/made; exec foot', tmp_path])\n"
        "    assert (tmp_path / 'made').exists()"
    )
    command = [sys.executable, "-m", "pytest", "-pno:anyio", "-pno:hypothesispytest", "--seatproxy-sandbox"]
    subprocess.run([*command, f"--basetemp={tmp_path / 'tmp'}"], cwd=tmp_path, check=True)
