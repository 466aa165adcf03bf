"""The trace page says how a run came out, and why."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from seatproxy.gym import AppEnv, Task
from seatproxy.testing.comparison import Comparison
from tests.fronts.plugin.conftest import Project
from tests.fronts.trace.browsing import MARKUP, chosen, marked, shown

OUTCOMES = """
import pytest, seatproxy
from seatproxy import expect
from tests.toolkits.widgets.form import Form

@pytest.fixture
def breaks(launch):
    yield
    raise OSError("in teardown")

def test_catches(launch):
    with pytest.raises(seatproxy.OutsideFrame):
        launch(["foot", "cat"]).click(9000, 0)

def test_menu(launch, breaks, tmp_path):
    with Form("gtk3", tmp_path, "controls") as form, launch(form.command, env=form.env) as app:
        app.menu("File", "Nothing")
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, pytestconfig):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write(OUTCOMES)
    project.run("--seatproxy-trace=all", status=1, PYTHONPATH=str(pytestconfig.rootpath))
    return {log.parts[-3].partition("-")[0]: log.parent for log in project.results.rglob("trace.jsonl")}


def test_a_test_that_caught_an_error_has_passed(outcomes, show):
    page = show(outcomes["test_catches"])
    expect(page.locator("#verdict")).to_have_text("Passed")
    page.keyboard.press("f")
    expect(page.locator("#call")).to_contain_text("The program caught this error")


INTERRUPTED = """
import os, pathlib, signal, sys, threading, time, seatproxy
def interrupt():
    while not any("never" in log.read_text() for log in pathlib.Path(sys.argv[1]).glob("*/trace.jsonl")):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
with seatproxy.launch(["foot", "cat"], trace=sys.argv[1]) as app:
    threading.Thread(target=interrupt).start()
    app.wait_for_window("nev" + "er")
"""


def test_a_run_that_ctrl_c_ended_opens_at_the_call_that_it_interrupted(show, tmp_path):
    (program := tmp_path / "program.py").write_text(INTERRUPTED)
    subprocess.run([sys.executable, program, tmp_path / "traces"], capture_output=True)
    page = show(*(tmp_path / "traces").iterdir())
    expect(chosen(page)).to_contain_text("wait_for_window")
    expect(page.locator("#call")).not_to_contain_text("caught")


def test_a_test_opens_at_its_own_failure_as_the_app_was_then(outcomes, show):
    page = show(outcomes["test_menu"])
    expect(page.locator("#verdict")).to_have_text("Failed")
    expect(chosen(page)).to_contain_text("menuFile › Nothing")
    expect(page.locator("#pictures [aria-selected=true]")).to_have_text("Failure")
    expect(page.locator("#tree")).to_contain_text("window")
    page.locator("#filter").fill("locked")
    expect(page.get_by_role("treeitem").last).to_contain_text('menuitem"Locked"')
    before, failure = shown(page, "Before"), shown(page, "Failure")
    assert before.shape != failure.shape or (before != failure).any(axis=2).sum() > 500, "the menu is closed"
    expect(page.get_by_role("img", name="New window")).to_have_count(1)
    page.keyboard.press("End")
    expect(chosen(page)).to_contain_text("OSError in teardown")
    assert shown(page, "After").size
    expect(page.locator("#caption")).to_contain_text("before the app was stopped")


def written(folder, *steps, more=()):
    """A run whose steps take a second each. A step is its kind, its details and the fields of its outcome."""
    records = [{"record": "run", "time": 0, "version": 3, "command": ["app"]}, *more]
    for n, (kind, details, outcome) in enumerate(steps, 1):
        records += [
            {"record": "step", "time": n, "id": str(n), "kind": kind, "details": details},
            {"record": "outcome", "time": n + 0.5, "id": str(n), **outcome},
        ]
    (folder / "trace.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return folder


def test_a_few_pixels_of_a_large_screenshot_are_outlined_and_enlarged_in_each_picture(show, tmp_path):
    (tmp_path / "frames").mkdir()
    expected = np.full((1080, 1920, 3), 255, np.uint8)
    actual = expected.copy()
    actual[900:903, 1511:1513] = actual[905, 1600] = 0
    difference = np.asarray(Comparison(actual, expected, [], 8).picture())
    views = {}
    for n, (name, array) in enumerate(
        {"expected": expected, "actual": actual, "difference": difference}.items()
    ):
        Image.fromarray(array).save(tmp_path / "frames" / f"{n}.png")
        views[name] = {"frame": f"{n}.png", "width": 1920, "height": 1080, "title": ""}
    outcome = {"screenshot": views, "error": {"type": "AssertionError", "message": "It differs."}}
    page = show(written(tmp_path, ("assert_screenshot", {}, outcome)))
    for name in ("Difference", "Expected", "Actual"):
        shown(page, name)
        scale = page.locator(".picture").bounding_box()["width"] / 1920
        assert scale >= 2
        assert [each / scale for each in marked(page, ".changed").values()] == pytest.approx(
            [1511, 900, 2, 3], abs=0.1
        )
        expect(page.locator(".changed")).to_have_count(2)
        for outline in page.locator(".changed").all():
            expect(outline).to_be_in_viewport()
    page.keyboard.press("d")
    expect(page.locator(".picture")).to_be_in_viewport(ratio=0.99)


def test_a_dialog_is_found_by_its_text_a_link_survives_a_reload_and_arrows_scroll_a_pane(show, tmp_path):
    (tmp_path / "trees").mkdir()
    window = [{"depth": 0, "role": "window", "name": "Editor"}]
    dialog = [{"depth": 0, "role": "alert"}, {"depth": 1, "role": "text", "name": "Replace it?"}]
    trees = []
    for n, widgets in enumerate([window, window, window + dialog, window + dialog, window, window], 1):
        (tmp_path / "trees" / f"{n}.json").write_text(json.dumps(widgets))
        trees.append({"record": "tree", "time": n + 0.1, "file": f"{n}.json", "step": str(n)})
    log = {"log": [[1, f"line {n}"] for n in range(100)]}
    page = show(written(tmp_path, *[("click", {}, log)] * 6, more=trees))
    page.keyboard.type("/replace it")
    expect(page.locator("#steps .number")).to_have_text(["2", "3", "4"])
    page.keyboard.press("ArrowDown")
    page.wait_for_function("() => location.hash === '#step-3'")
    page.reload()
    expect(page.locator("#call h2")).to_contain_text("3. click")
    page.locator("#log").get_by_text("line 1", exact=True).click()
    page.keyboard.press("ArrowDown")
    page.wait_for_function("() => document.getElementById('call').scrollTop > 0")
    expect(page.locator("#call h2")).to_contain_text("3. click")


def test_an_episode_has_its_task_its_turns_and_its_ending(show, tmp_path):
    task = Task(
        f"Type {MARKUP}", ["foot", "cat"], reward=lambda home, app: app.move(5, 5) or 0, name="typing"
    )
    sent = ["pyautogui.click(50, 50)\npyautogui.write('hello')", "import os", "DONE"]
    with AppEnv(task, (400, 300), trace=tmp_path) as env:
        env.reset()
        *_, (*_, info) = map(env.step, sent)
    page = show(Path(info["trace"]))
    expect(page.locator("h1")).to_have_text("typing")
    expect(page.locator("#verdict.bad")).to_have_text("Reward 0")
    expect(page.locator("#episode dd")).to_have_text([task.instruction, "The agent said DONE."])
    expect(chosen(page)).to_contain_text("ended")
    rows = ["launch", "task", "Turn 1", "batch", "Turn 2", "Turn 3", "move", "ended"]
    expect(page.locator("nav b")).to_have_text(rows)
    expect(page.get_by_role("option", name="move")).to_contain_text("while scoring")
    expect(page.locator(".in-turn b")).to_have_text(["batch"])
    for number, code in enumerate(sent, 1):
        page.get_by_role("option", name=f"Turn {number}").click()
        expect(page.locator(".sent")).to_have_js_property("textContent", code)
        expect(page.locator(".error")).to_have_count(1 if code == "import os" else 0)


def test_an_episode_of_the_last_release_has_its_reward(show):
    page = show(Path(__file__).parents[2] / "packaging/released/521c75f/eval/results-traces/wrong-1")
    expect(page.locator("#verdict")).to_have_text("Reward 0")
    expect(chosen(page)).to_contain_text("ended")
