"""The manual's commands, on one calculator for each page."""

import json
import urllib.request
from pathlib import Path

import pytest

import seatproxy
from tests.apps.manual.pages import covers
from tests.apps.manual.reader import has_outline, shows, words_in


@covers("README.md#if-you-build-an-agent")
def test_the_readme_works_the_calculator_and_leaves_no_seat(reader, blocks):
    commands, _adding_the_server = blocks  # which test_agents.py runs
    *_, tree, _stopped = reader.results(commands)
    assert 'textbox value="42"' in tree["tree"] and "42" in words_in("shot.png")
    assert reader.results("seatproxy list") == [{"seats": []}]


@covers(
    "docs/cli.md#the-command-line",
    "docs/cli.md#naming-a-widget",
    "docs/cli.md#the-tree",
    "docs/locators.md#the-tree",
    "docs/cli.md#batches",
    "docs/cli.md#observe-and-act",
)
def test_the_command_lines_page_is_followed_from_top_to_bottom(reader, blocks):
    launch, by_name, tree, sample, steps, batch, guarded = blocks
    reader.shell(launch)
    assert "42" in words_in("shot.png")
    with seatproxy.connect("calc") as app:
        filled, _, read = reader.results(by_name)
        assert filled["verified"] and json.dumps(read) in by_name.text
        assert 'textbox value="42" focused [e' in reader.shell(tree)
        has_outline(app, sample)
        assert reader.results(steps)[0]["delivered"] == 2
        assert reader.results(batch)[0]["delivered"] == 3
        shows("0.125")(app)
        reader.shell(guarded)
        shows("7")(app)


@covers("SKILL.md#using-a-desktop-app-with-seatproxy")
def test_the_skill_saves_a_letter(reader, blocks):
    (commands,) = blocks
    assert "letter.txt" in reader.shell(commands)
    assert [path.read_text() for path in Path.cwd().parent.rglob("letter.txt")] == ["Dear Ann"]
    assert "Search" in words_in("now.png")


@covers("docs/inspector.md#the-inspector")
def test_each_way_to_the_inspector_serves_its_page(reader, blocks):
    (commands,) = blocks
    reader.shell("seatproxy launch --name calc -- foot")
    Path("test_it.py").write_text("def test_it(launch):\n    assert not launch(['foot'])\n")
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for line in commands.text.splitlines():
        with reader.started(line) as inspector:
            said = next(each for each in inspector.stdout if "http://" in each)
            with browser.open(json.loads(said)["url"] if said[0] == "{" else said.strip()) as page:
                assert b"inspector" in page.read()
    assert [seat["seat"] for seat in reader.results("seatproxy list")[0]["seats"]] == ["calc"]


def test_a_command_that_fails_in_the_middle_of_a_block_fails_it(reader):
    with pytest.raises(AssertionError, match="No such option"):
        reader.shell("seatproxy list --all | cat\nseatproxy list")
