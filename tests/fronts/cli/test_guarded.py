"""`act` runs only while the app is as `observe` saw it."""

import json

import pytest

from seatproxy import Refused, UsageError
from seatproxy.client import named
from seatproxy.protocol.requests import Capture, Perform
from tests.fronts.cli.shell import finish, new_shell
from tests.support.hyprland import desk_on

CLICK = {"type": "click", "x": 40, "y": 60}
DOWN = {"type": "button", "button": "left", "state": "down", "x": 40, "y": 60}
UP = DOWN | {"state": "up"}
MOVE = {"type": "move", "x": 50, "y": 60}
KEY = {"type": "key", "key": "F9"}
GROWING_DIALOG = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
main = Gtk.Window(default_width=600, default_height=400)
dialog = Gtk.Window(title="dialog", transient_for=main, resizable=False, child=Gtk.Button())
dialog.connect("key-press-event", lambda *_: dialog.set_size_request(400, 100))
main.show()
dialog.show_all()
Gtk.main()
"""


def scroll(dx, dy):
    return {"type": "scroll", "x": 50, "y": 60, "dx": dx, "dy": dy}


def wait(seconds):
    return {"type": "wait", "seconds": seconds}


def at(point, kind="click"):
    return {"type": kind, "x": point[0], "y": point[1]}


# The seat decides. These two make the requests of `observe` and `act` without a process for each.
def observe(seat):
    return seat.app._client.capture(Capture(observe=True))[1].observation_id


def act(seat, observation_id, *actions):
    return seat.app._client.call(Perform(list(actions), balanced=True, observation_id=observation_id))


def assert_refused(seat, observation_id, reason, *actions, error=Refused, delivered=(0,)):
    seat.probe.clear()
    with pytest.raises(error, match=reason) as refusal:
        act(seat, observation_id, *actions)
    assert refusal.value.delivered in delivered
    seat.app.wait_idle()
    assert not {event["event"] for event in seat.probe.events()} & {"press", "scroll", "key_down"}


def test_the_target_is_checked_after_the_wait_that_keeps_two_clicks_apart(seat):
    lamp = seat.find("lamp_on" if seat.lamp() else "lamp_off").centre
    seat.app.batch([{"type": "key", "key": "F8"}, wait(0.1), at(lamp)])
    frame, info = seat.app._client.capture(Capture(observe=True, settle=False))
    try:
        act(seat, info.observation_id, at(lamp))
    except Refused as refusal:
        assert "pixels" in str(refusal)
    else:  # on a slow machine, the lamp had changed before it was observed
        assert seat.lamp(frame) == seat.lamp()


def test_an_action_file_runs_once(shell, seat):
    words = shell.act(shell.observe(), DOWN, UP, MOVE, scroll(0, 3))
    assert shell.ok(*words) == {"delivered": 4}
    y = 60 - seat.find("pad").y
    seat.probe.wait_for("press", button="left", x=30, y=y)
    seat.probe.wait_for("release", button="left", x=30, y=y)
    seat.probe.wait_for("motion", x=40, y=y)
    assert "already acted on" in shell.refused(*words)
    assert len(seat.probe.events("press")) == 1
    assert [event["dy"] for event in seat.probe.events("scroll")] == [1, 1, 1]


def test_clicks_drags_keys_text_and_waits_may_change_the_picture_as_they_go(seat):
    seat.start_typing()
    (x, y), (to_x, to_y) = seat.find("drag_source").centre, seat.find("drop_zone").centre
    editor = seat.find("editor")
    actions = [at((editor.x + 5, editor.y + 5)), {"type": "text", "text": "one é"}, wait(0.01)]
    actions += [
        {"type": "key", "key": "BackSpace"},
        {"type": "drag", "x": x, "y": y, "to_x": to_x, "to_y": to_y},
    ]
    assert act(seat, observe(seat), *actions) == 5
    seat.probe.wait_for_text("one ")
    seat.probe.wait_for("dropped", text="payload")


def test_the_action_file_must_name_the_observation(shell, seat):
    shell.observe()
    assert "written for another observation" in shell.refused(*shell.act(observe(seat), CLICK))
    assert 'has no "observation_id"' in shell.refused(*shell.act(None, CLICK))
    assert seat.probe.events() == []


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        ([], "1 to 64 actions, not 0"),
        ([CLICK] * 65, "1 to 64 actions, not 65"),
        ([CLICK, scroll(0, 0)], r"actions\[1\]: dx and dy"),
        ([CLICK, scroll(-21, 0)], "-20 to 20"),
        ([CLICK, scroll(1, 21)], "-20 to 20"),
        ([CLICK, wait(6), wait(6)], "within 12 s"),
        ([KEY, DOWN | {"x": None}, UP], r"actions\[1\]: A button action takes both"),
        ([DOWN], "leaves the left button down"),
        ([CLICK, at((9000, 1))], "outside the"),
    ],
)
def test_a_batch_beyond_the_limits_is_refused_without_using_the_observation_up(seat, actions, reason):
    seen = observe(seat)
    assert_refused(seat, seen, reason, *actions, error=UsageError)
    assert act(seat, seen, KEY) == 1


def test_a_batch_at_the_limits_runs(seat):
    assert act(seat, observe(seat), *[MOVE] * 63, scroll(-20, 20)) == 64
    assert len(seat.probe.events("scroll")) == 40


def test_a_wait_sends_nothing_so_the_observation_stays_unused(seat):
    seen = observe(seat)
    assert act(seat, seen, wait(0)) == 1
    assert act(seat, seen, KEY) == 1


def test_a_change_around_the_first_target_refuses_until_it_is_undone(seat):
    lamp = seat.find("lamp_on" if seat.lamp() else "lamp_off")
    beside = at((lamp.x - 5, lamp.y + 30), "move")
    seen, other = observe(seat), observe(seat)
    seat.app.press_key("F2")
    assert_refused(seat, seen, "pixels around the first target", KEY, beside)
    assert act(seat, other, MOVE, beside) == 2
    seat.app.press_key("F2")
    assert act(seat, seen, KEY, beside) == 2


def test_a_button_without_a_point_has_the_pointer_for_its_target(seat):
    lamp = seat.find("lamp_on" if seat.lamp() else "lamp_off")
    seat.app.batch([at((lamp.x - 5, lamp.y + 30), "move")])
    seen, here = observe(seat), {"x": None, "y": None}
    seat.app.press_key("F2")
    assert_refused(seat, seen, "pixels around the first target", DOWN | here, UP | here)


def test_a_caret_does_not_count_but_a_letter_does(seat):
    seat.start_typing()
    editor = seat.find("editor")
    corner, region = at((editor.x + 5, editor.y + 5), "move"), (editor.x, editor.y, 24, 24)
    seat.app.press_key("ctrl+Tab")
    without_caret, seen, other = seat.app.capture(), observe(seat), observe(seat)
    seat.click("editor")
    seat.app.wait_for_change(region, since=without_caret)
    assert act(seat, seen, corner) == 1
    seat.app.type_text("o")
    assert_refused(seat, other, "pixels around the first target", corner)


@pytest.mark.parametrize(
    ("shift", "reason"),
    [
        ({"wall": 31}, "more than 30 s old"),
        ({"monotonic": 31}, "more than 30 s old"),
        ({"wall": -600}, "set back"),
    ],
    ids=["wall", "monotonic", "set back"],
)
def test_an_observation_expires_by_either_clock(shell, seat, shift, reason):
    seen = observe(seat)
    shell.shift_clocks(**shift)
    assert_refused(seat, seen, reason, CLICK)


def test_an_observation_that_expires_during_a_first_wait_refuses(shell, seat):
    seen = observe(seat)
    shell.shift_clocks(wall=29.7)
    assert_refused(seat, seen, "more than 30 s old", wait(0.4), CLICK, delivered=(0, 1))


def test_editing_the_observation_file_extends_nothing(shell, seat):
    old = shell.observe()
    shell.shift_clocks(wall=31, monotonic=31)
    shell.observe()
    fresh = json.loads((shell.home / "seen.json").read_text())
    shell.write("seen.json", fresh | {"observation_id": old})
    assert "more than 30 s old" in shell.refused(*shell.act(old, CLICK))
    assert seat.probe.events() == []


def test_the_deadline_is_12_seconds(shell, seat):
    running = shell.start(*shell.act(shell.observe(), DOWN, wait(11.9), UP))
    seat.probe.wait_for("press")
    shell.end_wait(seat, 12)
    result = finish(running)
    assert (result.status, result.json) == (1, {"delivered": 1})
    assert "deadline of 12 s" in result.stderr
    seat.probe.wait_for("release")


def test_another_window_refuses(seat):
    seen = observe(seat)
    seat.app.press_key("F7")
    second = seat.app.wait_for_window("second")
    assert_refused(seat, seen, "another has taken its place", CLICK)
    seen = observe(seat)
    second.close()
    assert_refused(seat, seen, "window was closed", CLICK)


def test_a_window_that_opens_in_mid_batch_stops_it(shell, seat):
    running = shell.start(*shell.act(shell.observe(), {"type": "key", "key": "F7"}, wait(6), KEY))
    second = seat.app.wait_for_window("second")
    shell.end_wait(seat, 6)
    result = finish(running)
    second.close()
    assert result.status == 1
    assert "another has taken its place" in result.stderr
    assert result.json["delivered"] in (1, 2)  # the window shows before the wait, or during it
    assert [event["key"] for event in seat.probe.events("key_down")] == ["F7"]


def test_a_dialog_of_a_new_size_refuses(empty_shell):
    shell = empty_shell
    shell.ok("launch", "--name", "growing", "--", "/usr/bin/python3", "-c", GROWING_DIALOG)
    with shell.in_process():
        app = named.connect("growing")
    app.wait_for_window("dialog")
    words, frame = shell.act(shell.observe(), KEY), app.capture()
    app.press_key("a")
    while app.wait_for_window("dialog").size[0] < 300:
        frame = app.wait_for_change(since=frame)
    assert "size has changed" in shell.refused(*words)


def test_a_seat_that_was_replaced_under_the_same_name_refuses(empty_shell):
    shell = empty_shell
    shell.launch("foot")
    words = shell.act(shell.observe(), KEY)
    shell.ok("stop")
    seat = shell.launch("foot")
    assert "a seat that was replaced" in shell.refused(*words)
    assert seat.probe.events("key_down") == []


@pytest.fixture(scope="module")
def _running(host):
    with desk_on(host) as desk, new_shell() as shell:
        yield desk, shell, shell.launch("gtk3", host=desk)


class TestOnADesktop:
    @pytest.fixture
    def desktop(self, _running):
        desk, _, seat = _running
        x, y, *_ = desk.window_rect("probe")
        desk.xdotool("mousemove", x + 149, y + 100, "mousemove", x + 150, y + 100)
        seat.app.wait_idle()
        seat.probe.clear()
        return _running

    def test_the_commands_observe_and_act_once(self, desktop):
        _, shell, seat = desktop
        words = shell.act(shell.observe(), at(seat.find("target").centre))
        assert shell.ok(*words) == {"delivered": 1}
        seat.probe.wait_for("target")
        assert "already acted on" in shell.refused(*words)
        assert len(seat.probe.events("target")) == 1

    @pytest.mark.parametrize(
        ("use", "event"), [("click 1", "release"), ("click 5", "scroll"), ("key F9", "key_up")]
    )
    def test_the_persons_use_refuses(self, desktop, use, event):
        desk, _, seat = desktop
        if event == "key_up":  # their keys reach only a window that they have chosen
            desk.xdotool("click", 1)
            seat.probe.wait_for("release")
        seen = observe(seat)
        desk.xdotool(*use.split())
        seat.probe.wait_for(event)
        assert_refused(seat, seen, "the person has used the window", CLICK)
        assert act(seat, observe(seat), KEY) == 1

    def test_a_button_that_the_person_held_through_the_observation_refuses(self, desktop):
        desk, _, seat = desktop
        desk.xdotool("mousedown", 1)
        seat.probe.wait_for("press")
        seen = observe(seat)
        desk.xdotool("mouseup", 1)
        seat.probe.wait_for("release")
        assert_refused(seat, seen, "the person has used the window", CLICK)

    def test_their_pointer_passing_over_does_not_refuse(self, desktop):
        desk, _, seat = desktop
        seen = observe(seat)
        x, y = desk.pointer()
        desk.xdotool("mousemove", x + 7, y)
        seat.probe.wait_for("motion", x=147)
        assert act(seat, seen, KEY) == 1

    def test_the_person_stops_a_batch_that_is_under_way(self, desktop):
        desk, shell, seat = desktop
        running = shell.start(*shell.act(shell.observe(), KEY, wait(6), CLICK))
        seat.probe.wait_for("key_up")
        seat.app.wait_idle()
        desk.xdotool("click", 5)
        seat.probe.wait_for("scroll")
        shell.end_wait(seat, 6)
        result = finish(running)
        assert (result.status, result.json) == (1, {"delivered": 2})
        assert "the person has used the window" in result.stderr
        assert seat.probe.events("press") == []

    def test_a_new_size_refuses(self, desktop):
        desk, _, seat = desktop
        frame, seen = seat.app.capture(), observe(seat)
        width = frame.width + 40
        desk.resize("probe", width, frame.height)
        while frame.width != width:
            frame = seat.app.wait_for_change(since=frame)
        assert_refused(seat, seen, "size has changed", CLICK)

    def test_a_new_scale_refuses(self, desktop):
        def set_scale(scale):
            frame = seat.app.capture()
            desk.set_scale(scale)
            while frame.scale != scale:
                frame = seat.app.wait_for_change(since=frame)

        desk, _, seat = desktop
        seen = observe(seat)
        set_scale(2)
        assert_refused(seat, seen, "the scale is now 2, not 1", CLICK)
        set_scale(1)
