"""Who may use the WebDriver server, what it may launch, and when its sessions end."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from selenium.common.exceptions import InvalidSessionIdException, SessionNotCreatedException

from seatproxy.linux import processes
from tests.apps.webdriver.serving import serving
from tests.support.leftovers import eventually
from tests.support.ports import as_another_user, first_answer

TERMINAL = ["foot", "--log-level=error", "--title"]


def has_ended(app):
    return eventually(lambda: not os.path.exists(f"/proc/{app.capabilities['seatproxy:pid']}"))


def test_another_user_gets_no_answer(server):
    request = b"GET /status HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with as_another_user():
        assert first_answer(server.port, request) == b""
    assert first_answer(server.port, request).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://example.test"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "example.test"}],
)
def test_a_web_page_starts_nothing(server, tmp_path, headers):
    wanted = {"capabilities": {"alwaysMatch": {"appium:app": f"touch {tmp_path}/made"}}}
    assert server.ask("POST", "/session", wanted, **headers)[0] == 403
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "error"),
    [
        ("GET", "/nothing", "", 404, "unknown command"),
        ("PUT", "/session", "", 405, "unknown method"),
        ("GET", "/session/1/title", "", 404, "invalid session id"),
        ("POST", "/session/1/url", "{}", 500, "unsupported operation"),
        ("POST", "/session", "{", 400, "invalid argument"),
        ("POST", "/session", "[]", 400, "invalid argument"),
        ("POST", "/session", {"capabilities": {"firstMatch": []}}, 400, "invalid argument"),
        ("POST", "/session", {"capabilities": {"alwaysMatch": {"app": 1}}}, 400, "invalid argument"),
        (
            "POST",
            "/session",
            {"capabilities": {"alwaysMatch": {"app": "no-such"}}},
            500,
            "session not created",
        ),
        ("POST", "/session", {"capabilities": {}}, 500, "session not created"),
    ],
)
def test_a_bad_request_gets_the_standard_error(server, method, path, body, status, error):
    answer = server.ask(method, path, body)
    assert (answer[0], answer[1]["error"]) == (status, error)


def test_only_what_the_command_line_names_is_launched(tmp_path):
    (menu := tmp_path / "applications/org").mkdir(parents=True)
    entry = '\ufeff[Desktop Entry]\r\nName=Named\r\nExec=foot --log-level=error --title "100%% %c" %U\r\n'
    (menu / "term.desktop").write_text(entry)
    env = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    with serving("--home", "temporary", "org-term.desktop", "xterm -title ...", env=env) as server:
        for app, capabilities in [
            ("foot", {}),
            ("xterm", {}),
            ("org-term.desktop", {"appArguments": ["sh"]}),
            ("org-term.desktop", {"environ": {"LD_PRELOAD": "x"}}),
            ("org-term.desktop", {"appWorkingDir": "/"}),
            ("org-term.desktop", {"seatproxy:options": {"home": "yours"}}),
        ]:
            with pytest.raises(SessionNotCreatedException, match=r"may not be launched|only if the server"):
                server.session(app, **capabilities)
        options = {"environ": {"LC_ALL": "C.UTF-8"}, "seatproxy:options": {"screen": [500, 400]}}
        with server.session("org-term.desktop", **options) as app:
            assert app.title == "100% Named"
        with server.session("xterm -title", appArguments=["a <b> 'c'", "-e", "cat"]) as app:
            assert app.title == "a <b> 'c'"


def test_sessions_run_side_by_side_and_end_when_idle_or_with_the_server():
    with (
        serving("--home", "temporary", f"{shlex.join(TERMINAL)} ...") as server,
        ThreadPoolExecutor() as pool,
    ):
        waiting, other = (server.session([*TERMINAL, title, "cat"]) for title in ("one", "two"))
        waiting.implicitly_wait(600)
        wait = pool.submit(waiting.find_element, "name", "Nothing")
        idle = server.session([*TERMINAL, "three", "cat"], newCommandTimeout=0.2)
        assert has_ended(idle)
        with pytest.raises(InvalidSessionIdException):
            idle.get_screenshot_as_png()
        assert other.title == "two" and not wait.done()
        seats = [processes.stat(app.capabilities["seatproxy:pid"]).parent for app in (waiting, other)]
        server.process.terminate()
        server.process.wait()
        assert wait.exception()
    assert has_ended(waiting) and has_ended(other)
    assert eventually(lambda: not any(os.path.exists(f"/proc/{seat}") for seat in seats))
