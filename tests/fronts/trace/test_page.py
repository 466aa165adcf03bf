import io
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import seatproxy
from seatproxy.trace import render
from tests.fronts.plugin.conftest import Project
from tests.fronts.trace.browsing import MARKUP, chosen, marked, middle, shown
from tests.fronts.trace.reading import PARROT, lines, picture, steps
from tests.support import pixels
from tests.unit.test_trace_pictures import Run, edited

# Written by the first release. It must open in every later one, so it is never regenerated.
VERSION_1 = Path(__file__).parent / "version_1"
RELEASED = sorted(Path(__file__).parents[2].glob("packaging/released/*/trace"))


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "run"))


FAILING_TEST = """
import pytest
from seatproxy import expect
from tests.toolkits.widgets.form import Form

def test_form(launch, assert_screenshot, tmp_path):
    with Form("gtk3", tmp_path) as form:
        app = launch(form.command, env=form.env)
        app.locator("checkbox", "Subscribe").check()
        assert_screenshot(app.capture())
        app.locator("textbox", "Name").fill("<b id=made>Ada")
        app.locator("button", "Save").click(modifiers="shift")
        assert_screenshot(app, timeout=0.1)
"""


@pytest.fixture(scope="module")
def failed_test(tmp_path_factory, pytestconfig):
    """Its second screenshot differs from the baseline that its first has written."""
    project = Project(tmp_path_factory.mktemp("project"))
    project.write(FAILING_TEST)
    project.run("--seatproxy-update", status=1, PYTHONPATH=str(pytestconfig.rootpath))
    (log,) = project.results.rglob("trace.jsonl")
    return log.parent


def test_a_failed_screenshot_assertion_is_chosen_and_has_its_three_pictures(failed_test, show):
    page, results = show(failed_test), failed_test.parent
    expect(chosen(page)).to_contain_text("6assert_screenshot")
    expect(page.locator("#verdict")).to_have_text("Failed")
    expect(page.locator("h1")).to_have_text("test_it.py::test_form")
    expect(page.locator(".error")).to_contain_text("pixels differ")
    expect(page.locator(".called")).to_have_text("test_it.py:13assert_screenshot(app, timeout=0.1)")
    files = {
        "Expected": next(results.parents[1].glob("baselines/*/*.png")),
        "Actual": next(results.glob("*.actual.png")),
        "Difference": next(results.glob("*.diff.png")),
    }
    for name, file in files.items():
        assert np.array_equal(shown(page, name), Image.open(file))


def test_a_step_shows_its_pictures_their_difference_its_widget_and_its_log(failed_test, show):
    page, (_, check, *_) = show(failed_test), steps(failed_test)
    page.get_by_role("option", name="2 check").click()
    expect(page.locator("#log")).to_contain_text('found checkbox "Subscribe"')
    expect(page.locator("#tree [aria-selected=true]")).to_contain_text('checkbox"Subscribe"')
    page.keyboard.press("z")
    assert list(marked(page, ".target").values()) == pytest.approx(check["target"], abs=0.1)
    changed = (shown(page, "Before") != shown(page, "After")).any(axis=2)
    assert np.array_equal(shown(page, "After"), picture(failed_test, check["after"])) and changed.any()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text(f"{changed.sum():,} pixels changed")


def test_the_tree_and_the_picture_point_at_each_other_and_the_source_leads_to_a_step(failed_test, show):
    page, (*_, save, _, _) = show(failed_test), steps(failed_test)
    page.keyboard.press("s")
    page.locator("#source").get_by_text('"Save").click(').click()
    expect(chosen(page)).to_contain_text("clickbutton 'Save' modifiers=“shift”")
    page.locator("#stage").get_by_alt_text("Action").wait_for()
    target = page.locator(".box.target").bounding_box()
    page.mouse.move(target["x"] + 3, target["y"] + 3)
    expect(page.locator("#tree .hovered")).to_contain_text('button"Save"')
    page.locator("#filter").fill("ada")
    expect(page.get_by_role("treeitem").last).to_contain_text("<b id=made>Ada")
    expect(page.locator("#made")).to_have_count(0)
    row = page.get_by_role("treeitem").last.element_handle()
    page.mouse.move(*middle(row.bounding_box()))
    assert row.evaluate("row => row.matches(':hover')"), "the row was replaced under the pointer"
    assert marked(page, ".hovered")["width"] not in (0, save["target"][2])


def test_the_page_fits_900_pixels_and_is_light_or_dark(failed_test, show):
    page = show(failed_test, 900, 600)
    page.keyboard.press("d")  # or it is zoomed to the difference
    for part in ("#timeline", "#steps", "#stage .picture", "#call", "#tree", "#film img >> nth=0"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 900
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        brightness = np.asarray(Image.open(io.BytesIO(page.locator("nav").screenshot()))).mean()
        assert (brightness < 128) == (scheme == "dark")


def test_the_mark_is_on_what_was_clicked_in_a_run_that_is_still_going(traced, show):
    traced.click("target")
    traced.probe.wait_for("target")
    page = show(traced.app.trace_path)
    expect(page.locator("#verdict")).to_have_text("Running")
    page.get_by_role("option", name="click").click()
    page.locator("#stage").get_by_alt_text("Action").click()  # to full size
    centre = middle(marked(page, ".point"))
    assert centre == pytest.approx(pixels.find(shown(page, "Action"), "target").centre, abs=1)


def test_titles_arguments_output_and_errors_stay_text(show, tmp_path):
    with seatproxy.launch([*PARROT, MARKUP], trace=tmp_path) as app:
        app.wait_for_window("ready")
        app.press_key("Enter")
        app.wait_for_window("said")
        app.wait_for_window(MARKUP)
        with pytest.raises(seatproxy.Timeout):
            app.wait_for_window("absent", timeout=0.01)
        with pytest.raises(seatproxy.AppExited):
            app.type_text("q\n")
            app.wait_for_window("never")
    page = show(app.trace_path)
    expect(page.locator("#notices")).to_contain_text("The app has exited")
    page.get_by_role("tab", name="After").click()
    expect(page.locator("#stage")).to_contain_text("The app has exited")
    page.keyboard.press("F")
    for place in ("h1", "nav", "#caption", ".error", "#output"):
        expect(page.locator(place)).to_contain_text(MARKUP[:40])
    expect(page.locator("#output")).to_contain_text(MARKUP)
    expect(page.locator("#made, img[src=x]")).to_have_count(0)
    assert page.title().startswith("Trace of foot")


def test_a_long_trace_is_searched_and_walked_by_keys_with_its_output_in_step(show, tmp_path):
    records = [{"record": "run", "time": 0, "version": 2, "command": ["app"]}]
    for n in range(1, 2001):
        error = {"error": {"type": "Timeout", "message": "too late"}} if n in (700, 1500) else {}
        records += [
            {"record": "step", "time": n, "id": str(n), "kind": "key", "details": {"key": f"k{n}."}},
            {"record": "outcome", "time": n + 0.5, "id": str(n), **error},
            {"record": "output", "time": n + 0.7, "stream": "stdout", "text": f"heard {n}!\n"},
        ]
    (tmp_path / "trace.jsonl").write_text("\n".join(map(json.dumps, records)))
    page = show(tmp_path)

    def expect_step(number):
        expect(chosen(page)).to_contain_text(f"k{number}.")
        expect(chosen(page)).to_be_in_viewport()
        expect(page.locator("#output .current")).to_contain_text([f"heard {number}!"])
        expect(page.locator("#output .current")).to_be_in_viewport()

    expect_step(1500)
    assert page.locator("#steps .row").count() < 100
    for key, number in [("f", 700), ("ArrowDown", 701), ("PageUp", 681), ("End", 2000), ("Home", 1)]:
        page.keyboard.press(key)
        expect_step(number)
    page.keyboard.type("/120")  # which is also a part of what step 1120 says
    expect_step(120)
    page.keyboard.press("Escape")
    page.keyboard.type("/heard 1234!")
    expect(page.get_by_role("option")).to_have_count(1)
    expect_step(1234)
    page.keyboard.type("x")
    expect(page.locator("#steps")).to_have_text("No step matches")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Failed").click()
    expect(page.get_by_role("option")).to_have_count(2)
    page.keyboard.press("Escape")

    width = page.viewport_size["width"]
    y = page.locator("#timeline").bounding_box()["y"] + 50
    page.mouse.move(width / 2, y)
    page.mouse.down()
    page.mouse.move(width / 2 + 16, y)
    page.mouse.up()  # which leaves 25 s in view, from 1000.35 s
    page.mouse.click(width * 10 / 25, y)
    expect_step(1010)


def test_a_trace_with_no_steps_says_so(show, stored):
    (stored / "trace.jsonl").write_text(json.dumps(lines(VERSION_1)[0]))
    page = show(stored)
    for key in ("ArrowDown", "f", "ArrowRight", "s", "o"):
        page.keyboard.press(key)
    expect(page.locator("#stage")).to_contain_text("Nothing was done")


def test_a_version_1_trace_opens_at_its_failure(show):
    page = show(VERSION_1)
    expect(page.locator("nav b")).to_have_text(["launch", "click", "type_text", "type_text", "drag", "click"])
    expect(page.locator(".error")).to_contain_text("OutsideFrame: (900, 10) is outside")
    expect(page.locator("#output")).to_contain_text("starting")
    expect(page.locator("#film img").last).to_have_js_property("naturalWidth", 240)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#call h2")).to_contain_text("5. drag")
    expect(page.locator("svg line")).to_have_count(1)
    assert np.array_equal(shown(page, "After"), picture(VERSION_1, steps(VERSION_1)[4]["after"]))


@pytest.mark.parametrize("run", RELEASED, ids=lambda run: run.parent.name)
def test_every_step_of_a_released_trace_is_on_its_page(show, run):
    page = show(run)
    expect(page.locator("nav b")).to_have_text([re.compile(step["kind"]) for step in steps(run)])
    page.keyboard.press("End")
    assert np.array_equal(shown(page, "Before"), picture(run, steps(run)[-1]["before"]))


def test_pictures_that_are_stored_as_changes_are_shown_exactly(show, tmp_path):
    run = Run(tmp_path)
    *others, last = edited(1, 9)
    scrolled = [np.roll(last, down, axis=0) for down in (0, 13, -5)]
    pictures = {run.add(each): each for each in (*others, *scrolled)}
    assert any(b'"move"' in path.read_bytes()[:200] for path in (tmp_path / "frames").iterdir())
    (tmp_path / "frames" / "ff.frame").write_text('{"parts":[],"base":"ff.frame"}\n')
    records = [{"record": "run", "time": 0, "version": 3, "command": ["app"]}]
    for time, name in enumerate(["ff.frame", *pictures]):
        view = {"frame": name, "width": 301, "height": 203, "title": name}
        records.append(
            {"record": "step", "time": time, "id": name, "kind": "key", "details": {}, "before": view}
        )
    (tmp_path / "trace.jsonl").write_text("\n".join(map(json.dumps, records)))
    page = show(tmp_path)
    for name in reversed(pictures):
        expect(page.locator("#caption")).to_contain_text(name)
        assert np.array_equal(shown(page, "Before"), pictures[name])
        page.keyboard.press("k")
    expect(page.locator("#stage")).to_contain_text("Its file is damaged")


def test_a_step_has_the_name_that_was_called(show, stored):
    called = {
        "press_key": ("key", {"actions": [{"type": "key", "key": "a", "state": "press"}]}),
        "key_down": ("key", {"actions": [{"type": "key", "key": "a", "state": "down"}]}),
        "mouse_up": ("button", {"actions": [{"type": "button", "button": "left", "state": "up"}]}),
        "uncheck": ("set_checked", {"checked": False}),
        "expand": ("set_expanded", {"expanded": True}),
    }
    run, first = lines(VERSION_1)[0], lines(VERSION_1, "step")[0]
    made = (
        first | {"id": name, "kind": kind, "details": details} for name, (kind, details) in called.items()
    )
    (stored / "trace.jsonl").write_text("".join(json.dumps(each) + "\n" for each in (run, *made)))
    expect(show(stored).locator("nav b")).to_have_text(list(called))


def test_a_trace_cut_in_mid_line_shows_the_step_that_was_under_way(show, stored):
    log = (stored / "trace.jsonl").read_bytes()
    (stored / "trace.jsonl").write_bytes(log[: log.index(b"OutsideFrame")])
    (stored / "frames" / lines(VERSION_1, "step")[-1]["before"]["frame"]).unlink()
    page = show(stored)
    expect(page.locator(".error")).to_contain_text("under way")
    expect(page.locator("#notices")).to_contain_text("cut short. 1 unreadable line")
    expect(page.locator("#stage")).to_contain_text("No picture")


def test_a_trace_renders_wherever_it_was_cut(stored):
    log = (stored / "trace.jsonl").read_bytes()
    for length in range(log.index(b"\n"), len(log), 29):
        (stored / "trace.jsonl").write_bytes(log[:length])
        assert render(stored) == stored / "trace.html"


def test_a_trace_can_neither_pull_another_file_into_its_page_nor_overwrite_one(stored, tmp_path):
    (tmp_path / "private.png").write_bytes(b"private")
    (stored / "frames" / "abc.png").symlink_to(tmp_path / "private.png")
    (stored / "trace.html").symlink_to(tmp_path / "private.png")
    with open(stored / "trace.jsonl", "a") as log:
        for frame in ("../../private.png", str(tmp_path / "private.png"), "abc.png"):
            step = lines(VERSION_1, "step")[0]
            print(json.dumps(step | {"before": step["before"] | {"frame": frame}}), file=log)
    assert "cHJpdmF0ZQ" not in render(stored).read_text("utf-8")
    assert (tmp_path / "private.png").read_bytes() == b"private"


def test_what_cannot_be_rendered_gets_the_cause_and_the_cure(stored, tmp_path):
    def refusal(*arguments):
        with pytest.raises(seatproxy.UsageError) as failure:
            render(*arguments)
        return str(failure.value)

    assert f"such as the newest, {stored}" in refusal(tmp_path)
    assert "No such file" in refusal(tmp_path / "absent")
    assert "cannot be written" in refusal(stored, tmp_path / "absent" / "page.html")
    assert "is the trace itself" in refusal(stored, stored / "trace.jsonl")
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal(stored, tmp_path / "pipe")
    for first_line, cure in [('{"version": 4}', "Upgrade"), ("", "does not start"), ("[]", "does not start")]:
        (stored / "trace.jsonl").write_text(first_line)
        assert cure in refusal(stored)
