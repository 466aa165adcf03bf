"""Resizing, maximizing and going fullscreen."""

import asyncio
import json

import pytest

import seatproxy
import seatproxy.aio
from tests.support.always_tiled import calling_every_window_tiled
from tests.support.driven import drive, on_host
from tests.support.leftovers import eventually

SCREEN = (1920, 1080)
TK = """
wm title . main; wm geometry . 400x300; wm minsize . 200 100
bind . <Key-m> {wm attributes . -zoomed 1}
bind . <Key-f> {wm attributes . -fullscreen [expr {![wm attributes . -fullscreen]}]}
bind . <Key-r> {wm resizable . 0 0}
bind . <Key-s> {bind . <Configure> {if {[winfo width .] != 400} {wm geometry . 400x300}}}
bind . <Key-o> {toplevel .other; wm title .other other; bind .other <Key-b> {focus -force .}}
"""


def size(app):
    """Without settling: the call that changed it must have waited."""
    return app.capture(settle=False).array.shape[1::-1]


def launch_tk(tmp_path, host=None):
    (tmp_path / "app.tcl").write_text(TK)
    with on_host(host):
        return seatproxy.launch(["wish", str(tmp_path / "app.tcl")])


@pytest.mark.parametrize("toolkit", ["gtk4", "xterm"])
def test_headless_sizes_are_exact(tmp_path, toolkit):
    with drive(toolkit, tmp_path) as driven:
        app, (window,) = driven.app, driven.app.windows
        window.resize(901, 703)
        assert size(app) == app.windows[0].size == (901, 703)
        for fill in (window.maximize, window.fullscreen):
            fill()
            assert size(app) == SCREEN
            window.restore()
            assert size(app) == (901, 703)
        window.maximize()
        large = (1900, 1000) if toolkit == "gtk4" else (2000, 1200)  # GTK 4 keeps within the screen
        window.resize(*large)
        assert size(app) == large
        assert app.capture().array[-20, -20].any(), "the new part has not been drawn"


def test_an_x11_app_gets_the_states_and_the_focus_that_it_asks_for(tmp_path):
    with launch_tk(tmp_path) as app:
        for key, expected in ("f", SCREEN), ("f", (400, 300)), ("m", SCREEN):
            app.press_key(key)
            assert app.capture().array.shape[1::-1] == expected
        app.press_key("o")
        app.wait_for_window("other")
        app.press_key("b")
        assert [window.title for window in app.windows if window.active] == ["main"]


def test_aio_sizes_a_window_that_is_not_active_and_the_trace_has_it(tmp_path):
    async def resize():
        (tmp_path / "app.tcl").write_text(TK)
        async with await seatproxy.aio.launch(
            ["wish", tmp_path / "app.tcl"], trace=tmp_path / "trace"
        ) as app:
            main = await app.wait_for_window("main")
            await app.press_key("o")
            await app.wait_for_window("other")
            await main.resize(555, 444)
            return await app.wait_for_window("main")

    main = asyncio.run(resize())
    assert (main.size, main.active) == ((555, 444), False)
    records = map(json.loads, next(tmp_path.rglob("trace.jsonl")).read_text().splitlines())
    assert any("resize" in record.values() and "555" in str(record) for record in records)


def test_what_the_app_will_not_have_raises(tmp_path):
    with launch_tk(tmp_path) as app:
        (window,) = app.windows
        for bad, message in (
            ((199, 300), "at least 200 pixels wide"),
            ((0, 5), "width"),
            ((20000, 5), "16384"),
        ):
            with pytest.raises(seatproxy.UsageError, match=message):
                window.resize(*bad)
        app.press_key("s")
        with pytest.raises(seatproxy.Refused, match="drawn it 400x300"):
            window.resize(700, 500)
        app.press_key("r")
        with pytest.raises(seatproxy.UsageError, match="fixed its size"):
            window.maximize()
        assert size(app) == (400, 300)


@pytest.mark.parametrize("toolkit", ["qt6", "tk"])
def test_a_desktop_grants_what_it_can_and_the_rest_raises(tmp_path, sway, toolkit):
    with drive(toolkit, tmp_path, host=sway) as driven:
        app, (window,) = driven.app, driven.app.windows
        window.resize(901, 703)
        assert eventually(lambda: sway.window_rect("probe")[2:] == (901, 703))
        window.fullscreen()
        assert size(app) == SCREEN and sway.windows()[0]["fullscreen_mode"]
        window.restore()
        assert size(app) == (901, 703)
        with pytest.raises(seatproxy.Refused, match="did not let"):
            window.maximize()
        sway.swaymsg("floating disable")
        assert eventually(lambda: size(app) == SCREEN)
        with pytest.raises(seatproxy.Refused, match="tiled"):
            window.resize(700, 600)
        assert size(app) == SCREEN


@pytest.mark.parametrize("toolkit", ["qt6", "tk"])
def test_a_floating_window_that_the_desktop_calls_tiled_is_resized(tmp_path, sway, toolkit):
    with calling_every_window_tiled(sway, tmp_path) as host, drive(toolkit, tmp_path, host=host) as driven:
        for wanted in (901, 703), (1000, 800):
            driven.app.windows[0].resize(*wanted)
            assert size(driven.app) == sway.window_rect("probe")[2:] == wanted


def test_fullscreen_never_takes_the_focus_from_the_person(tmp_path, sway):
    with launch_tk(tmp_path, sway) as app, drive("foot", tmp_path, host=sway):
        app.wait_idle()
        with pytest.raises(seatproxy.Refused, match="focus"):
            app.windows[0].fullscreen()
        app.press_key("f")
        app.wait_idle()
        assert [window["name"] for window in sway.windows() if window["focused"]] == ["probe"]
