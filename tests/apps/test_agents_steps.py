"""What a model does by the command line and by MCP: whole steps, short results and pictures that fit."""

import functools
import json
import queue
import re

import numpy as np
import pytest
from PIL import Image

from tests.apps import office
from tests.fronts.agents.mcp_client import FORM, serve
from tests.fronts.agents.support import centre, size
from tests.support import pixels
from tests.support.probe import Probe


def says(shell, *words, stdin=""):
    result = shell.run(*words, stdin=stdin.encode())
    assert (result.status, result.stderr) == (0, "")
    return result.stdout.splitlines()


def test_a_seat_for_a_model_has_its_points_and_bounds_in_the_shrunken_picture(shell, tmp_path):
    with Probe("gtk3", tmp_path) as probe:
        words = "launch", "--agent", "--screenshot", "now.png", "--", "sh", "-c", f"exec {FORM}"
        launched = shell.run(*words, env=probe.env).stdout
    assert 'window: "form \\"<b>\\n"' in launched and "screenshot: 1568x" in launched
    x, y = centre(np.asarray(Image.open(shell.home / "now.png")), "target")

    assert says(shell, "fill", "--role", "textbox", "--name", "Name", "Ada")[0] == 'verified: "Ada"'
    assert re.fullmatch(r'clicked: button "Save" \[e\d+\]', says(shell, "click", x, y)[0])
    probe.wait_for("saved", name="Ada")
    for text in (shell.run("tree").stdout, shell.run("click", "--role", "textbox").stderr):
        box = pixels.Box(*map(int, re.search(r'"Name".*\((\d+),(\d+) (\d+)x(\d+)\)', text).groups()))
        assert box.centre[0] == pytest.approx(x, abs=2)

    secret = says(shell, "steps", stdin="click --name Name\ntype --secret swordfish\n")
    assert "swordfish" not in str(secret)

    for script, status, reason in (
        ("click --name Save\nkey ctrl+nothing", 1, "actions[1]: "),
        (
            "click --name Save\nkey shift --state down\nclick --name Save\nkey shift --state up",
            1,
            "leaves the",
        ),
        ("click --name Save\nclick --role buton", 1, "actions[1]: 'buton' is not a role"),
        ("click --name Save\n\nfill x", 2, "Line 3: Name a widget"),
        ("click --name Save --seat other", 2, "cannot have --seat"),
    ):
        probe.clear()
        refused = shell.run("steps", stdin=script.encode())
        assert refused.status == status and reason in refused.stderr
        assert probe.events("saved") == []
    assert "Could not write" in shell.run("click", "--name", "Save", "--screenshot", "no/a.png").stderr
    assert probe.events("saved") == []

    script = b"click --name Save\nwait 0.1 --window Never\nclick --name Save"
    stopped = shell.run("steps", "--screenshot", "after.png", stdin=script)
    assert stopped.status == 1 and "1 of 3 actions were delivered" in stopped.stderr
    assert len(probe.events("saved")) == 1 and (shell.home / "after.png").exists()
    outside = shell.run("steps", stdin=b"click --name Name\nkey End\nclick 5000 5")
    assert "actions[2]: (5000.0, 5.0) is outside the 1568x" in outside.stderr


def test_a_batch_saves_blindly_and_its_result_tells_of_windows(shell):
    shell.ok("launch", "--home", "home", "--", "mousepad")
    typed = shell.ok("type", "hello")
    assert typed["focus"].startswith('textbox="hello"') and "entered" not in typed
    opened = shell.ok("menu", "Search", "Go to")
    assert opened["opened"] == [opened["window"]] == ["Go To"]
    assert any(line.startswith("+ button") and '"Cancel"' in line for line in opened["changed"])
    assert "still open" in shell.refused("wait", 0.1, "--window", "Go To", "--gone")
    script = b"click --window 'Go To' --name Cancel\nwait --window 'Go To' --gone\ntext --role textbox"
    closed = shell.ok("steps", stdin=script)
    assert closed["closed"] == ["Go To"] and closed["steps"][-1] == {"index": 2, "text": "hello"}

    path = shell.home / "blind.txt"
    keys = [{"type": "key", "key": key} for key in ("ctrl+s", "ctrl+a", "Enter")]
    steps = *keys[:2], {"type": "type", "text": str(path)}, keys[2], {"type": "wait", "window": "blind.txt"}
    assert shell.ok("batch", shell.batch_file(*steps))["opened_and_closed"] == ["Save As"]
    assert path.read_text() == "hello"
    assert shell.ok("key", "--quiet", "End") == {"delivered": 1}


def test_results_in_calc_tell_what_became_of_the_text(shell):
    office.write_sheet(shell.home / "costs.fods")
    options = "--home", "temporary", "--window", "costs.fods", "--size", "1000x700", "--timeout", 60
    shell.ok("launch", *options, "--", "soffice", "--nologo", "costs.fods")

    def steps(*lines):
        return shell.ok("steps", stdin="\n".join(lines).encode())

    typed = steps("click --cells A4", "type 'teh end\t7\n'")
    assert [(each["typed"], each["reads"].lower()) for each in typed["altered"]] == [("teh end", "the end")]
    assert '"B4"="7"' in typed["changed"][0] and len(json.dumps(typed["changed"])) < 400
    assert steps("fill --name 'Font Size' 20")["entered"] is False
    assert "entered" not in steps("fill --name 'Font Size' 9 --enter")

    chart = steps("click --cells A1:B4", "menu Insert Chart", "wait --window 'Chart Type'")
    assert chart["opened"] == ["Chart Type"]
    assert "$A$1:$B$4" in steps("click --name 'Next >'", "text --label 'Data range'")["steps"][-1]["text"]
    # The chart's shape stays in the tree, and Calc would crash or hang if it were asked about that.
    assert "closed" in steps("click --name Cancel", "wait --window 'Data Range' --gone")
    assert says(shell, "cells", "--plain", "A2:B3") == ["Tea\t3", "Milk\t4"]


def test_mcp_says_which_folder_lasts_leaves_out_a_picture_and_sends_progress(tmp_path):
    options = "--sandbox", "--home", str(tmp_path / "home"), "--size", "500x300"
    with Probe("foot", tmp_path) as probe, serve(probe, *options, "mousepad") as server:
        launched = server.call("launch", program="mousepad")
        assert f'last only in "{tmp_path}/home"' in launched.text and size(launched.picture) == (500, 300)
        typed = server.call("type", text="hi", screenshot=False, app=None)
        assert typed.picture is None and 'focus: textbox="hi"' in typed.text
        seconds = queue.Queue()

        async def note(progress, total, message):
            seconds.put(progress)

        call = server.portal.start_task_soon(
            functools.partial(server.client.call_tool, "wait", {"seconds": 300}, progress_callback=note)
        )
        assert seconds.get(timeout=60) == 2
        call.cancel()
