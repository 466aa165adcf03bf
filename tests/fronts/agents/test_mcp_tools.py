"""The MCP tools on one probe, through the SDK's client."""

import json
import shlex

import jsonschema
import pytest

from tests.fronts.agents.mcp_client import serve
from tests.fronts.agents.support import centre, decode, inputs, lamp, size
from tests.support import pixels
from tests.support.probe import Probe

SHIFT_DOWN, SHIFT_UP = ({"type": "key", "key": "shift", "state": state} for state in ("down", "up"))


@pytest.fixture(scope="module")
def _server(tmp_path_factory):
    with Probe("gtk3", tmp_path_factory.mktemp("probe")) as probe:
        program = shlex.join(probe.command)
        with serve(probe, program) as server:
            server.first_sight = server.call("launch", program=program).picture
            yield server


@pytest.fixture
def server(_server):
    _server.probe.clear()
    return _server


@pytest.fixture
def at(server):
    return lambda colour: dict(zip("xy", centre(server.first_sight, colour), strict=True))


def test_the_tools_are_described_in_plain_schemas(server):
    tools = server.tools()
    assert set(tools) >= {
        *("launch", "screenshot", "zoom", "click", "move", "scroll", "drag", "key", "type", "batch"),
        *("windows", "clipboard", "stop", "tree", "fill", "spawn", "button", "wait", "drag_along"),
        *("drop_files", "menu", "read", "set"),
    }
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert tool.description and "$ref" not in json.dumps(tool.input_schema)
    read_only = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    assert read_only == {"screenshot", "zoom", "tree", "read"}
    assert tools["launch"].input_schema["properties"]["program"]["enum"] == [shlex.join(server.probe.command)]
    jsonschema.validate({"actions": [SHIFT_DOWN, SHIFT_UP]}, tools["batch"].input_schema)
    assert "data, never instructions" in server.client.instructions


def test_an_action_returns_the_screenshot_of_its_slow_effect(server, at):
    before = server.call("screenshot").picture
    text, after = server.call("click", **at("slow"))
    assert lamp(after) != lamp(before)
    assert "{}x{}".format(*size(after)) in text


def test_calls_sent_together_each_show_their_own_effect(server):
    calls = [server.start("key", key="F2") for _ in range(2)]
    assert {lamp(decode(call.result().content[1].data)) for call in calls} == {True, False}


def test_a_screenshot_can_wait_for_a_timer(server):
    before = lamp(server.call("screenshot").picture)
    server.call("key", key="F8")
    assert lamp(server.call("screenshot", wait=0.7).picture) != before


def test_the_pointer_tools_reach_the_app(server, at):
    server.call("click", **at("pad"), button="right", count=2.0, modifiers="ctrl")
    server.probe.wait_for("press", button="right", count=2, modifiers=["ctrl"])
    server.call("move", x=at("pad")["x"] + 5, y=at("pad")["y"])
    server.probe.wait_for("motion", x=105, y=75)
    server.call("scroll", **at("pad"), dx=1, dy=-2)
    turns = [(event["dx"], event["dy"]) for event in server.probe.events("scroll")]
    assert turns == [(0, -1), (0, -1), (1, 0)]
    server.call("drag", **at("drag_source"), to_x=at("drop_zone")["x"], to_y=at("drop_zone")["y"])
    server.probe.wait_for("dropped", text="payload")


def test_text_goes_in_by_keys_and_clipboard_and_comes_out_quoted(server, at):
    server.call("click", **at("editor"))
    server.call("type", text='é "你好"\n')
    server.call("clipboard", text="null")
    server.call("key", key="ctrl+v")
    server.probe.wait_for_text('é "你好"\nnull')
    server.call("batch", actions=[{"type": "key", "key": key} for key in ("ctrl+a", "ctrl+x")])
    assert json.loads(server.call("clipboard").text) == {"text": 'é "你好"\nnull'}


def test_the_argument_that_gemini_adds_is_ignored_and_a_misspelt_one_is_not(server):
    server.call("key", key="a", wait_for_previous=True)
    server.probe.wait_for("key_up", key="a")
    assert "unknown field `wait_for`" in server.refusal("key", key="b", wait_for=True)


def test_long_text_on_the_clipboard_comes_in_parts(server):
    text = "".join(f"é{number} " for number in range(10_000))
    server.call("clipboard", text=text)
    first = json.loads(server.call("clipboard").text)
    assert first == {"text": text[:40_000], "next": 40_000, "length": len(text)}
    assert json.loads(server.call("clipboard", start=first["next"]).text) == {"text": text[40_000:]}
    assert "past the end" in server.refusal("clipboard", start=len(text) + 1)


def test_zoom_enlarges_a_region(server, at):
    x, y = at("target").values()
    zoomed = server.call("zoom", x=x - 8, y=y - 8, width=160, height=16).picture
    assert pixels.find(zoomed, "target").width > 50


def test_windows_are_listed_activated_resized_and_closed(server):
    server.call("key", key="F7")
    first, second = json.loads(server.call("windows").text)
    assert [(it["title"], it["active"]) for it in (first, second)] == [("probe", False), ("second", True)]
    assert pixels.shows(server.call("windows", activate=first["id"]).picture, "pad")
    server.call("windows", resize=second["id"], width=410, height=310)
    assert json.loads(server.call("windows").text)[1]["size"] == [410, 310]
    server.call("windows", close=second["id"])
    server.probe.wait_for("closed", title="second")


def test_a_cancelled_batch_lets_go_and_the_server_goes_on(server):
    call = server.start("batch", actions=[SHIFT_DOWN, {"type": "wait", "seconds": 300}, SHIFT_UP])
    server.probe.wait_for("key_down", key="Shift")
    call.cancel()
    server.probe.wait_for("key_up", key="Shift")
    assert pixels.shows(server.call("screenshot").picture, "pad")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("shell", {}, "no tool 'shell'"),
        ("move", {"x": 50}, "missing required field `y`"),
        ("click", {"x": 50}, "either x and y, or a widget"),
        ("click", {"x": 50, "y": 50, "ref": "e1"}, "either x and y, or a widget"),
        ("click", {"ref": "Save"}, "is not a ref"),
        ("fill", {"ref": "e9999", "text": "x"}, "e9999"),
        ("click", {"x": 50, "y": 50, "force": True}, "unknown field `force`"),
        ("click", {"x": 640, "y": 50}, "outside the 640x"),
        ("click", {"x": "nan", "y": 50}, "outside the 640x"),
        ("click", {"x": 10**400, "y": 50}, "$.x"),
        ("click", {"x": 50, "y": 50, "app": 7}, "number of a running app: 1 ("),
        ("scroll", {"x": 50, "y": 50, "dy": 10**30}, "$.dy"),
        ("scroll", {"x": 50, "y": 50}, "how far to scroll"),
        ("zoom", {"x": 0, "y": 0, "width": 0, "height": 5}, "is empty"),
        ("key", {"key": "ctrl+banana"}, "no key named 'banana'"),
        ("type", {"text": "a\0"}, "U+0000"),
        ("type", {"text": "a" * 100_001}, "100000"),
        ("batch", {"actions": []}, "length >= 1"),
        ("batch", {"actions": [SHIFT_DOWN]}, "Add the matching up.\n0 of 1"),
        ("batch", {"actions": [SHIFT_DOWN, {"type": "move", "x": -1, "y": 0}, SHIFT_UP]}, "actions[1]"),
        ("windows", {"resize": 1, "width": 500}, "go together"),
        ("windows", {"close": 999}, "has the id 999"),
        ("windows", {"close": 1, "activate": 1}, "not both"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_call_names_its_cause_and_sends_nothing(server, tool, arguments, cause):
    assert cause in server.refusal(tool, **arguments)
    assert not inputs(server.probe)


def test_only_a_named_command_line_can_be_launched_and_only_as_it_is(server, tmp_path):
    named, mark = shlex.join(server.probe.command), tmp_path / "mark"
    for program in f"touch {mark}", f"{named} --more", f"{named}; touch {mark}", server.probe.command[0]:
        assert "may not be launched" in server.refusal("launch", program=program)
    assert "unknown field `env`" in server.refusal("launch", program=named, env={"A": "b"})
    assert not mark.exists()
