"""The one-shot commands, judged by what a real app received and drew."""

import stat

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from seatproxy.cli.group import group
from tests.support import pixels


def test_a_click_has_its_button_count_and_modifiers(shell, seat):
    options = "--button", "middle", "--count", 2, "--modifiers", "ctrl+shift"
    pad = seat.find("pad")
    assert shell.ok("click", pad.x + 30, pad.y + 50, *options)["delivered"] == 1
    seat.probe.wait_for("press", x=30, y=50, button="middle", count=2, modifiers=["ctrl", "shift"])


def test_scrolling_goes_both_ways(shell, seat):
    shell.ok("scroll", 40, 60, "--dy", -2, "--dx", 1)
    turns = [(event["dx"], event["dy"]) for event in seat.probe.events("scroll")]
    assert turns == [(0, -1), (0, -1), (1, 0)]


def test_a_drag_drops(shell, seat):
    shell.ok("drag", *seat.find("drag_source").centre, *seat.find("drop_zone").centre)
    seat.probe.wait_for("dropped", text="payload")


def test_text_is_typed_exactly_from_an_argument_or_standard_input(shell, seat):
    seat.start_typing()
    shell.ok("type", "--", "-é $你 ")
    shell.ok("type", "--stdin", stdin="\ufeff👍\r\nend".encode())
    seat.probe.wait_for_text("-é $你 👍\nend")


def test_a_screenshot_is_private_and_shows_what_the_last_key_did(shell, seat):
    lamp = "lamp_off" if seat.lamp() else "lamp_on"
    shell.ok("key", "--seat", "probe", "F2")
    described = shell.ok("screenshot", "shot.png")
    path = shell.home / "shot.png"
    with Image.open(path) as image:
        assert pixels.find(np.asarray(image), lamp)[2:] == (60, 60)
        size = {"width": image.width, "height": image.height}
    assert described == {"screenshot": str(path), **size, "scale": 1, "settled": True}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_screenshot_of_a_region_has_only_that(shell, seat):
    shell.ok("screenshot", "--region", *seat.find("target"), "part.png")
    with Image.open(shell.home / "part.png") as image:
        assert image.getcolors() == [(100, pixels.COLOURS["target"])]


def test_windows_are_listed_activated_resized_and_closed(shell, seat):
    def titles(listing):
        return [(window["title"], window["active"]) for window in listing["windows"]]

    seat.app.press_key("F7")
    second = seat.app.wait_for_window("second")
    listing = shell.ok("windows")
    assert titles(listing) == [("probe", False), ("second", True)]
    assert titles(shell.ok("windows", "--activate", listing["windows"][0]["id"]))[0] == ("probe", True)
    resized = shell.ok("windows", "--resize", second.id, 410, 310)["windows"][1]
    assert (resized["width"], resized["height"]) == (410, 310)
    shell.ok("windows", "--close", second.id)
    seat.probe.wait_for("closed", title="second")
    assert f"No window has the id {second.id}" in shell.refused("windows", "--close", second.id)


@pytest.mark.parametrize(
    ("words", "stdin", "reason"),
    [
        ("click -5 60", b"", "(-5, 60) is outside the"),
        ("drag 40 60 40 9000", b"", "(40, 9000) is outside the"),
        ("key ctrl+nothing", b"", "no key named 'nothing'"),
        ("type --stdin", b"caf\xe9", "Byte 3 of standard input is not UTF-8"),
        ("click --seat other 40 60", b"", "No seat is named 'other'"),
        ("screenshot nowhere/a.png", b"", "Could not write nowhere/a.png"),
    ],
    ids=["negative", "beyond", "key", "stdin", "seat", "folder"],
)
def test_a_refusal_exits_with_1_says_why_and_sends_nothing(shell, seat, words, stdin, reason):
    assert reason in shell.refused(*words.split(), stdin=stdin)
    assert seat.probe.events() == []


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("jump", "No such command"),
        ("click 40", "either x and y, or a widget"),
        ("click 40 60 --ref e1", "either x and y, or a widget"),
        ("click 40 60 --delivery semantic", "needs a widget"),
        ("click 40 north", "'north' is not a valid float"),
        ("click 40 60 --buton right", "--buton"),
        ("scroll 40 60", "how far to scroll"),
        ("type", "either TEXT or --stdin"),
        ("screenshot a.jpg", "must end in .png"),
        ("observe --screenshot a.png --output ./a.png", "the same file"),
        ("act --observation - --actions -", "Only one of"),
        ("windows --activate 1 --close 1", "not both"),
        ("launch", "Missing argument"),
        ("launch --size 800 foot", "like 800x600"),
        ("launch --idle-timeout nan foot", "not above 0"),
        ("mcp", "Name the programs"),
    ],
)
def test_bad_syntax_exits_with_2(words, reason, tmp_path):
    result = CliRunner().invoke(group, words.split(), env={"XDG_RUNTIME_DIR": str(tmp_path)})
    assert result.exit_code == 2
    assert reason in result.output


def test_help_explains_every_command_and_option(shell):
    overview = shell.run("--help")
    assert overview.status == 0
    for name, command in group.commands.items():
        assert f"\n  {name} " in overview.stdout
        assert command.get_short_help_str(limit=66).endswith(".")
        assert not command.get_short_help_str(limit=66).endswith("...")
        assert all(each.help or each.hidden for each in command.params if each.param_type_name == "option")


def test_a_one_shot_command_loads_nothing_heavy(shell):
    result = shell.run("screenshot", "shot.png", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.status == 0
    assert "seatproxy.client.app" in loaded
    assert not loaded & {
        "numpy",
        "PIL",
        "trio",
        "pywayland",
        "jeepney",
        "seatproxy.linux.xkb",
        "seatproxy.client.process",
    }
