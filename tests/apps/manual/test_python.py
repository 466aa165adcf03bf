"""The manual's Python, judged by what the app showed, saved or was sent."""

import dataclasses
import json
import os
import re
import socket
from pathlib import Path

import av
import pytest

import seatproxy
from seatproxy import expect
from seatproxy.client.locator import steps_of
from seatproxy.inspector.parsing import parse
from tests.apps import office
from tests.apps.manual.pages import covers, pages
from tests.apps.manual.reader import has_outline, shows, words_in
from tests.toolkits.widgets.form import open_form

BUSY_AFTER_F5 = """
import hashlib, threading, tkinter
job = threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha256", b"", b"", 10**9))
window = tkinter.Tk()
window.bind("<F5>", lambda event: job.start())
window.mainloop()
"""


@covers("README.md#install python")
def test_the_first_example_saves_a_picture_of_the_answer(reader, blocks):
    (example,) = blocks
    reader.python(example)
    assert "42" in words_in("answer.png")


@covers("README.md#install python")
def test_an_example_that_runs_and_does_the_wrong_thing_fails(reader, blocks):
    broken = [dataclasses.replace(each, text=each.text.replace('name="3"', 'name="4"')) for each in blocks]
    with pytest.raises(AssertionError):
        test_the_first_example_saves_a_picture_of_the_answer(reader, broken)
    assert "43" in words_in("answer.png")


@covers("README.md#if-you-run-a-harness")
def test_a_harness_gets_a_screen(reader, blocks):
    (example,) = blocks
    assert reader.python(example, at_the_end=shows("Grüße")) == example.promised


@covers("docs/api.md#python-api", "docs/sight.md#images")
def test_the_calculator_is_clicked_at_a_point_and_on_a_picture(reader, blocks):
    example, by_image = blocks

    def go_on(app):
        shows("7")(app)
        app.type_text("*3")
        app.locator("button", "=").screenshot().save("equals.png")
        reader.python(by_image, app=app)
        shows("21")(app)

    reader.python(example, at_the_end=go_on)
    assert "42" in words_in("answer.png")


@covers("docs/api.md#asyncio-and-trio")
def test_calls_are_awaited(reader, blocks):
    (example,) = blocks
    reader.python(example)
    assert "42" in words_in("answer.png")


@covers("docs/browsers.md#browsers")
def test_playwright_and_the_seat_share_a_page(reader, blocks):
    (example,) = blocks
    reader.python(example, at_the_end=lambda browser: browser.wait_for_window("Second"))
    assert words_in("browser.png")


@covers("docs/launching.md#which-window")
def test_a_launch_waits_for_the_named_window(reader, blocks):
    (example,) = blocks
    assert reader.python(example) == example.promised


@covers("docs/launching.md#starting-the-process-yourself")
def test_a_seat_takes_a_process_that_was_started_by_hand(reader, blocks):
    (example,) = blocks
    reader.python(example)  # which has an assertion of its own


@covers("docs/locators.md#locators", "docs/locators.md#assertions", "docs/inspector.md#trying-a-locator")
def test_locators_find_their_widgets_in_the_save_dialog(reader, blocks):
    example, outline, typed = blocks

    def open_the_dialog_again(app):
        app.wait_for_window("note.txt")
        app.menu("File", "Save As...")
        reader.python(outline, app=app, expect=expect)
        for line in typed.text.splitlines():
            locator = eval(line, {"app": app, "re": re})
            assert parse(app, line) == steps_of(locator)
            expect(locator).to_be_visible()

    printed = reader.python(example, at_the_end=open_the_dialog_again)
    assert any(line.startswith('dialog "Save As"') for line in printed)
    assert Path("note.txt").read_text() == "hello"


@covers("docs/toolkits.md#libreoffice")
def test_a_sheet_is_outlined_as_the_sample_is(reader, blocks):
    (sample,) = blocks
    with office.launch(office.write_sheet(reader.folder / "costs.fods")) as app:
        has_outline(app, sample)


@covers("docs/recording.md#passwords")
def test_a_recorded_password_comes_from_the_environment(reader, blocks, monkeypatch):
    (line,) = blocks
    monkeypatch.setenv("PASSWORD", "hunter2")
    with open_form("gtk3", reader.folder) as form:
        reader.python(line, app=form.app, os=os)
        form.probe.wait_for("changed", name="Password", text="hunter2")


@covers("docs/sandbox.md#the-sandbox")
def test_a_sandboxed_app_saves_in_its_home(reader, blocks):
    (example,) = blocks
    reader.python(example)
    assert Path("work/notes.txt").read_text() == "hello"


@covers("docs/sandbox.md#giving-it-more")
def test_a_sandboxed_app_copies_from_one_shared_folder_to_another(reader, blocks):
    (example,) = blocks
    reader.shell("mkdir samples results; echo Dear all >samples/letter.txt")
    reader.python(example)
    assert Path("results/copy.txt").read_text() == "Dear all\n"


@covers("docs/sight.md#finding-by-sight")
def test_a_tk_form_is_filled_in_by_sight(reader, blocks):
    (example,) = blocks
    reader.python(example)
    assert reader.shell("git -C scratch config --local user.name") == "Build Robot\n"


@covers("docs/traces.md#traces-video-and-a-live-view")
def test_a_trace_becomes_a_page(reader, blocks):
    (example,) = blocks
    (page,) = reader.python(example, at_the_end=shows("42"))
    assert "*6=" in Path(page).read_text()


@covers("docs/traces.md#secrets")
def test_a_secret_stays_out_of_the_trace(reader, blocks):
    (example,) = blocks
    reader.python(example)
    (log,) = Path("traces").glob("*/trace.jsonl")
    steps = [record for record in map(json.loads, log.read_text().splitlines()) if "details" in record]
    assert "[secret]" in str(steps[-1]["details"]) and "horse" not in log.read_text()


@covers("docs/traces.md#video")
def test_typing_is_filmed(reader, blocks):
    (example,) = blocks
    reader.python(example, at_the_end=shows("42"))
    with av.open("typing.webm") as film:
        first, *_, last = (frame.to_ndarray() for frame in film.decode(video=0))
    assert (first != last).any()


@covers("docs/traces.md#live-view")
def test_the_live_view_answers_on_its_port(reader, blocks):
    (example,) = blocks

    def look(_app):
        host, port = printed[-1].split(":")
        with socket.create_connection((host, port)) as viewer:
            assert viewer.recv(3) == b"RFB"

    printed = []
    reader.python(example, at_the_end=look, print=printed.append)
    assert printed[0].startswith("/") and printed[1].startswith("127.0.0.1:")


@covers("docs/waiting.md#waiting")
def test_an_unsettled_frame_says_why(reader, blocks):
    (example,) = blocks
    with seatproxy.launch(["/usr/bin/python3", "-c", BUSY_AFTER_F5]) as app:
        (reason,) = reader.python(example, app=app)
    assert f"| {reason} |" in pages()[example.page].text


@covers("docs/windows.md#windows")
def test_a_window_is_resized_and_takes_a_dropped_file(reader, blocks):
    (example,) = blocks
    assert reader.python(example, at_the_end=shows("Buy milk")) == example.promised


@covers("docs/services.md#notifications-the-tray-links-and-secrets")
def test_a_notification_is_clicked_and_its_link_is_recorded(reader, blocks):
    (example,) = blocks
    reader.python(example, at_the_end=lambda app: expect.poll(lambda: app.notifications).to_equal([]))
