"""Reading an agent's action. tests/fronts/gym compares the calls with the real pyautogui's."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatproxy import UsageError
from seatproxy.actions import Click, Key, Scroll, Text, Wait
from seatproxy.gym._actions import Reader
from seatproxy.gym._keys import KEYSYMS
from seatproxy.gym._steps import Copy, InputState, Settle
from seatproxy.wayland.input.keynames import parse_chord

CLICK = {"type": "click", "x": 1, "y": 2}


def read(action):
    steps, ending = Reader((800, 600), max_sleep=30).read(action, InputState((400, 300)))
    return [*steps, ending] if ending else steps


def down_and_up(*keys):
    """A shortcut as OSWorld's Claude agent writes it."""
    calls = [*(f"keyDown({key!r})" for key in keys), *(f"keyUp({key!r})" for key in reversed(keys))]
    return "".join(f"pyautogui.{call}\n" for call in calls)


@pytest.mark.parametrize(
    ("action", "steps"),
    [
        (" DONE\n", ["done"]),
        ("```FAIL```", ["fail"]),
        ("WAIT", [Wait(1)]),
        ("```python\r\n# It is saved.\r\nDONE\r\n```", ["done"]),
        ("import pyautogui, os, platform; print('Now', 1); pyautogui.click(1, 2)", [Click(1, 2)]),
        (
            "for i, word in enumerate('a b'.split()):\n if i % 2 == 1: pyautogui.press('tab')\n"
            " pyautogui.write(word.upper())",
            [Text("A"), Key("Tab"), Text("B")],
        ),
        ("for a, b in zip('ab', ['cd']): pyautogui.write('-'.join([a, b[:1]]))", [Text("a-c")]),
        ("if __name__ == '__main__': pyautogui.click(min(1, 5), max(abs(-2), 0))", [Click(1, 2)]),
        ("try: pyautogui.click(1, 2)\nexcept Exception as e: pyautogui.write('no')", [Click(1, 2)]),
        ("```python\npyautogui.click(1, 2)\n```", [Click(1, 2)]),
        ("\n    import time\n    time.sleep(2)\n    pyautogui.sleep(.5)", [Wait(2), Wait(0.5)]),
        ('[{"type": "click", "x": 1, "y": 2}]', [Click(1, 2)]),
        ({"schema_version": 1, "actions": [CLICK]}, [Click(1, 2)]),
        (CLICK, [Click(1, 2)]),
        ([Click(1, 2), CLICK], [Click(1, 2)] * 2),
        (
            "import pyperclip\npyperclip.copy('é')\npyautogui.hotkey('ctrl', 'v')",
            [Copy("é"), Key("Control_L+v")],
        ),
        ("pyautogui.write('DONE; C:\\d', interval=99)", [Text("DONE; C:\\d")]),
        ("w, h = pyautogui.size(); pyautogui.click(w // 2, h - 1)", [Click(400, 599)]),
        ("pyautogui.click(1, 2, clicks=12)", [Click(1, 2, count=10), Settle(), Click(1, 2, count=2)]),
        ("pyautogui.click(1, 2, 2, interval=1)", [Click(1, 2), Settle(), Click(1, 2)]),
        (
            "pyautogui.click(1, 2); time.sleep(1); pyautogui.click()",
            [Click(1, 2), Wait(1), Settle(), Click(1, 2)],
        ),
        ("pyautogui.hotkey('alt', 'f4')", [Key("Alt_L+F4")]),
        (down_and_up("alt"), [Key("Alt_L", "down"), Key("Alt_L", "up")]),
        ("pyautogui.hotkey('shift', 'tab')", [Key("Shift_L+Tab")]),
        (
            "with pyautogui.hold('alt'): pyautogui.press(['f', 'tab'])",
            [Key("Alt_L", "down"), Key("f"), Key("Tab"), Key("Alt_L", "up")],
        ),
        (["pyautogui.click(1, 2)", "pyautogui.click()"], [Click(1, 2), Settle(), Click(1, 2)]),
        (["WAIT", "pyautogui.press('a')", "DONE", "not read"], [Wait(1), Settle(), Key("a"), "done"]),
        ('["FAIL"]', ["fail"]),
        ([{"action_type": "tool_use", "command": "pyautogui.click(1, 2)\n", "id": "1"}], [Click(1, 2)]),
        ({"action_type": "DONE", "raw_response": "It is saved."}, ["done"]),
        (
            "import base64\n_t = base64.b64decode('R3LDvMOfZQ==').decode('utf-8')\npyperclip.copy(_t)",
            [Copy("Grüße")],
        ),
        ("pyautogui.scroll(-1500, 1, 2)", [Scroll(1, 2, dy=1000), Settle(), Scroll(1, 2, dy=500)]),
        ("pyautogui.hscroll(-2000, 1, 2)", [Scroll(1, 2, dx=-1000), Settle(), Scroll(1, 2, dx=-1000)]),
        pytest.param("pyautogui.press('a')\n" * 10_000, [Key("a")] * 10_000, id="a press for each character"),
        ("pyautogui.hotkey('ctrl', 'alt', 'tab')", [Key("Control_L+Alt_L+Tab")]),
    ],
)
def test_what_an_action_comes_to(action, steps):
    assert read(action) == steps


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (None, "not NoneType"),
        ("", "does nothing"),
        ("import pyautogui  # and then?", "does nothing"),
        ("[]", "empty"),
        ("done", "`done` is not supported"),
        ("I will click the button.", "not valid Python"),
        ("pyautogui.click(1, 2)\n\0", "not valid Python"),
        ("import os; os.system('true')", "os cannot be imported"),
        ("from os import system", "os cannot be imported"),
        ("try: pyautogui.click(800, 2)\nexcept Exception: pass", "outside"),
        ("pyautogui.write('{0.__class__}'.format(1))", "not supported"),
        ("pyautogui.write('%999999999d' % 1)", "only numbers"),
        ("a = 'x' * 60000; zip(*[a] * 60000)", "longer than"),
        ("a = 'x' * 60000; a.join([a] * 60000)", "longer than"),
        ("a = b = []\nfor _ in range(99): a, b = [a, a], [b, b]\nif a == b: pass", "can be compared"),
        ("a = ['a'] * 60000\nfor _ in range(70): pyautogui.press(a, 0)", "too much"),
        ("__import__('os')", "not defined"),
        ("pyautogui.click.__globals__", "not supported"),
        ("x = pyautogui.click.__self__", "not supported"),
        ("pyautogui.click = 1", "not supported"),
        ("pyautogui.locateOnScreen('a.png')", "not available"),
        ("\npyautogui.doubleclick(1, 2)", "Line 2: .* Did you mean doubleClick"),
        ("pyautogui.click(1, 2, buton='left')", "click\\(\\): .* 'buton'"),
        ("pyautogui.scroll()", "missing a required argument: 'clicks'"),
        ("pyautogui.click('a.png')", "two numbers"),
        ("pyautogui.click(800, 0)", "outside the 800x600 screen"),
        ("pyautogui.moveRel(-401, 0)", "outside"),
        ("pyautogui.click(1e999, 0)", "too large"),
        ("pyautogui.click(1, 2, button=1)", "button must be"),
        ("pyautogui.press('entr')", "Did you mean 'enter'"),
        ("pyautogui.hotkey('ctrl+s')", "each key by itself"),
        ("pyautogui.write(5)", "takes a string"),
        ("pyperclip.copy('\\ud800')", "surrogate"),
        ("time.sleep(-1)", "not negative"),
        ("time.sleep(20); time.sleep(20)", "40 seconds of sleep"),
        ([{"type": "wait", "seconds": 31}], "31 seconds of sleep"),
        ("#" * 600_000, "600,000 characters"),
        ("pyautogui.press('a', presses=10000000)", "presses must be"),
        ("for _ in range(30): pyautogui.press('a', 1000)", "more than 20,000 inputs"),
        ("for _ in range(3): pyautogui.scroll(-50000)", "150000 notches"),
        ("pyautogui.scroll(10000000)", "at most 100,000 notches"),
        (["pyautogui.click(1, 2)", "nonsense()", "DONE"], "not defined"),
        (["pyautogui.click(1, 2)", CLICK], "Bad JSON batch"),
        (["for _ in range(30000): pass"] * 999, "too much"),
        ("pyautogui.write(base64.b64decode('/w==').decode())", "UnicodeDecodeError"),
        ("pyautogui.write(base64.b64decode('YQ==').decode('punycode'))", "in UTF-8"),
        ("for _ in range(2): pyautogui.write('a' * 60000)", "120000 characters"),
        ("while True: pass", "not supported"),
        ("for a in range(9999):\n for b in range(9999): pass", "too much"),
        ("a = 'x' * 999999999999", "longer than"),
        ("a = 'x'\nfor _ in range(99): a += a", "longer than"),
        ("a = 9\nfor _ in range(99): a *= a", "too large"),
        ("a = []\nfor _ in range(99): a = [a, a]\npyautogui.write(f'{a}')", "made into text"),
        ("a = " + "-" * 60_000 + "1", "nested too deeply"),
        ("a = " + "1+" * 900 + "1", "Recursion"),
        ("[" * 60_000, "Bad JSON"),
        ('[{"type": "click", "x": NaN, "y": 1}]', "Bad JSON"),
        ([{"type": "click", "x": 1}], "missing required field `y`"),
        ([{"type": "drop_files", "paths": ["/etc/passwd"], "x": 1, "y": 1}], "outside the episode"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_action_is_explained(action, cause):
    with pytest.raises(UsageError, match=cause):
        read(action)


def test_each_key_name_is_a_key_of_the_seat():
    for keysym in KEYSYMS.values():
        assert len(parse_chord(keysym)) == 1


_NAMES = (
    "click doubleClick mouseDown mouseUp moveTo move dragTo drag scroll press write hotkey hold keyDown sleep"
)
_ATOMS = ["0", "7", "-3", "2.5", "None", "True", "'a'", "'ctrl'", "''", "pyautogui", "range", "time.sleep"]
_VALUES = st.recursive(
    st.sampled_from(_ATOMS),
    lambda inner: st.builds(
        str.format, st.sampled_from(["[{}, {}]", "{} * {}", "{}[{}]", "{}({})", "({} / {})"]), inner, inner
    ),
    max_leaves=4,
)
_CALLS = st.builds(
    "pyautogui.{}({})".format, st.sampled_from(_NAMES.split()), st.lists(_VALUES, max_size=5).map(", ".join)
)


@given(st.lists(_CALLS | _CALLS.map("with {}: pass".format), max_size=3).map("\n".join) | st.text())
def test_any_action_is_read_or_refused(action):
    with contextlib.suppress(UsageError):
        assert isinstance(read(action), list)
