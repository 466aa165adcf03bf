"""The same work through each interface, against the Python API. `episodes` has the gym."""

import asyncio
import contextlib
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

import seatproxy

from .measuring import Row, later, median_time, ms, scratch

_ROUNDS = 5
_SEATPROXY = [sys.executable, "-m", "seatproxy"]
_ALLOWED = {"aio": 0.005, "MCP": 0.03, "CLI": 0.15}  # seconds more than Python
_TESTS = 6


class Work(NamedTuple):
    name: str
    python: Callable[[Any], Any]
    """Takes the App of either API."""
    words: list[str]
    tool: str
    arguments: dict[str, Any]
    acts: bool = False
    """The CLI and MCP then also take a picture and say what changed, so the APIs do that too."""


def _on_widget(name: str, python: Callable[[Any], Any], words: list[str], tool: str, **fields: Any) -> Work:
    flags = [word for field in ("role", "name") if field in fields for word in (f"--{field}", fields[field])]
    return Work(name, python, [*words, *flags, "--nth", "0"], tool, {**fields, "nth": 0}, tool != "read")


_ANY_APP = [
    Work("A screenshot", lambda app: app.capture(), ["screenshot", "shot.png"], "screenshot", {}),
    Work("A key", lambda app: app.press_key("7"), ["key", "7"], "key", {"key": "7"}, acts=True),
    Work("The tree", lambda app: app.tree(), ["tree"], "tree", {}),
    _on_widget("`text`", lambda app: app.locator("textbox").first.text(), ["text"], "read", role="textbox"),
]
_FILL = _on_widget(
    "`fill`",
    lambda app: app.locator("textbox").first.fill("12"),
    ["fill", "12"],
    "fill",
    role="textbox",
    text="12",
)
_MENU = ["Edit", "Select All"]
_APPS = {
    "GNOME Calculator": (["--", "gnome-calculator"], [*_ANY_APP, _FILL]),
    "FeatherPad at 1920x1080": (
        ["--size", "1920x1080", "--", "featherpad", "long.txt"],
        [
            *_ANY_APP,
            Work("`menu`", lambda app: app.menu(*_MENU), ["menu", *_MENU], "menu", {"path": _MENU}, True),
        ],
    ),
}


def rows() -> Iterator[Row]:
    with scratch() as home, contextlib.chdir(home), _as_installed(home):
        Path("long.txt").write_text("".join(f"Line {n} of a long text. " * 8 + "\n" for n in range(150)))
        for name, (launch, works) in _APPS.items():
            _command(
                "launch",
                "--name",
                "timed",
                "--agent",
                "--display",
                "headless",
                "--home",
                "temporary",
                *launch,
            )
            try:
                yield from _compare(name, works)
            finally:
                _command("stop")
        yield _pytest()


@contextlib.contextmanager
def _as_installed(home: Path) -> Iterator[None]:
    """Keep the seats apart from any others, and cache bytecode, as an installed package has it."""
    before = dict(os.environ)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["XDG_RUNTIME_DIR"] = str(home)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{home}/bytecode")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _command(*words: str) -> None:
    subprocess.run([*_SEATPROXY, *words], stdout=subprocess.DEVNULL, check=True)


def _compare(name: str, works: list[Work]) -> Iterator[Row]:
    server = StdioServerParameters(
        command=sys.executable, args=[*_SEATPROXY[1:], "mcp", "--seat", "timed"], env=dict(os.environ)
    )
    with (
        seatproxy.connect() as app,
        asyncio.Runner() as runner,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, sys.__stderr__))) as client,
    ):
        async_app = runner.run(_awaited(seatproxy.aio.connect()))

        def through_api(work: Work, app: Any, finish: Callable[[Any], Any]) -> None:
            result = finish(work.python(app))
            if work.acts:
                result = finish(app.capture())
                finish(app.tree(changed=True, brief=True))
            if isinstance(result, seatproxy.Frame):
                result.png()

        def through_mcp(work: Work) -> None:
            result = portal.call(client.call_tool, work.tool, work.arguments)
            assert not result.is_error, result.content

        ways: dict[str, Callable[[Work], None]] = {
            "Python": lambda work: through_api(work, app, lambda result: result),
            "aio": lambda work: through_api(work, async_app, lambda call: runner.run(_awaited(call))),
            "MCP": through_mcp,
            "CLI": lambda work: _command(*work.words, *(["--screenshot", "shot.png"] if work.acts else [])),
        }
        for work in works:
            rounds = [{way: _timed(do, work) for way, do in ways.items()} for _ in range(1 + _ROUNDS)]
            times = {way: statistics.median(each[way] for each in rounds[1:]) for way in ways}
            python = times.pop("Python")
            yield Row(
                f"{work.name}, {name}",
                ", ".join(f"{way} {ms(seconds)}" for way, seconds in times.items()),
                f"Python {ms(python)}",
                ", ".join(f"{(seconds - python) * 1000:+.0f}" for seconds in times.values()) + " ms",
                ", ".join(f"+{seconds * 1000:.0f}" for seconds in _ALLOWED.values()) + " ms",
                all(times[way] - python <= allowed for way, allowed in _ALLOWED.items()),
            )


def _timed(do: Callable[[Work], None], work: Work) -> float:
    began = time.perf_counter()
    do(work)
    return time.perf_counter() - began


async def _awaited(call: Any) -> Any:
    return await call


def _pytest() -> Row:
    """Time a test that launches an editor and checks its text, with its set-up and teardown."""
    body = "app.type_text('hello'); seatproxy.expect(app.locator('textbox')).to_have_text('hello')"
    Path("test_editor.py").write_text(
        f"import pytest, seatproxy\n@pytest.mark.parametrize('_', range({_TESTS}))\n"
        f"def test_it(launch, _):\n    app = launch(['mousepad']); {body}\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--durations=0", "--durations-min=0", "test_editor.py"]
    said = subprocess.check_output(command, text=True)
    phases = re.findall(r"([\d.]+)s \w+ +test_editor.py::test_it\[(\d)\]", said)
    tests = sorted(sum(float(took) for took, test in phases if int(test) == n) for n in range(_TESTS))

    def directly() -> None:
        with seatproxy.launch(["mousepad"], home="temporary", display="headless") as app:
            app.type_text("hello")
            seatproxy.expect(app.locator("textbox")).to_have_text("hello")

    python = median_time(directly, _TESTS)
    return later("A whole pytest test in Mousepad, traced", tests[_TESTS // 2], "Python", python, 0.15)
