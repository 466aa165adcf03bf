import re

import pytest

import seatproxy
from tests.support.driven import drive
from tests.support.leftovers import eventually
from tests.support.toolkits import ALL, TERMINALS, WITH_WIDGETS, on

SCRIPTS = (
    "é starts it. Ünïcödé, 你好世界, 한국어, привет, שלום, مرحبا, e\u0301 o\u0308, "
    "👍🏽 👨\u200d👩\u200d👧 ❤\ufe0f 𝔘, €£¥ «»"
)
ASCII = "".join(map(chr, range(0x20, 0x7F)))
HUNDREDS = "".join(map(chr, range(0x4E00, 0x4E00 + 400)))


@on(ALL)
def test_any_text_arrives_exactly(driven):
    driven.check_typing(SCRIPTS + ASCII)


@on(ALL)
def test_hundreds_of_distinct_characters_arrive_in_one_call(driven):
    driven.check_typing(HUNDREDS)


@on(ALL, but=["sdl2"])
def test_newline_and_tab_are_typed(driven):
    driven.check_typing("one\ttwo\nthree\n\n你\t好")


@on(["gtk4", "qt6", "chromium", "xterm"])
def test_text_ignores_what_the_agent_holds_or_has_locked(driven):
    before = driven.start_typing()
    driven.app.press_key("CapsLock")
    driven.app.key_down("shift")
    driven.app.type_text("aBé1")
    driven.app.press_key("1")
    driven.app.key_up("shift")
    driven.app.press_key("b")
    driven.app.press_key("CapsLock")
    driven.probe.wait_for_text(before + "aBé1!B")


@on(["gtk3"])
@pytest.mark.parametrize("text", ["ab\0c", "ab\ud800c", "ab\x1bc"], ids=["NUL", "surrogate", "escape"])
def test_text_that_cannot_be_typed_is_refused_whole(driven, text):
    driven.start_typing()
    with pytest.raises(seatproxy.UsageError, match="index 2"):
        driven.app.type_text(text)
    driven.app.type_text("ok")
    driven.probe.wait_for_text("ok")


@pytest.mark.parametrize("toolkit", ["gtk4", "xterm"])
def test_thousands_of_characters_reach_a_slow_app(toolkit, tmp_path, host, request):
    with drive(toolkit, tmp_path, host=host, key_delay_ms=1) as driven:
        driven.check_typing("slow brown fox, é 你\n" * (500 if request.config.getoption("--long") else 100))


@on(ALL, but=TERMINALS)
def test_keys_and_chords_arrive_under_any_of_their_names(driven):
    driven.start_typing()
    for name, key, modifiers in (
        ("ctrl+a", "a", ["ctrl"]),
        ("Ctrl+A", "a", ["ctrl"]),
        ("ArrowLeft", "Left", []),
        ("shift+Page_Down", "Page_Down", ["shift"]),
        ("enter", "Return", []),
        ("F5", "F5", []),
    ):
        driven.app.press_key(name)
        assert driven.probe.wait_for("key_down", key=key)["modifiers"] == modifiers


@on(WITH_WIDGETS)
def test_a_held_key_repeats_until_another_is_pressed(driven):
    driven.start_typing()
    driven.app.key_down("k")
    for _ in range(4):
        driven.probe.wait_for("key_down", key="k")
    driven.app.press_key("j")
    driven.app.key_up("k")
    driven.app.type_text(".")
    assert eventually(lambda: driven.probe.text.endswith("."))
    assert re.fullmatch(r"k{4,}j\.", driven.probe.text)
