"""Typed text is in a trace only on evidence that it is no secret."""

import subprocess
import sys

import pytest

import seatproxy
from seatproxy.server.tracing.typed import reads_back
from seatproxy.trace import reader, records
from seatproxy.trace.secrets import MASK, Censor
from tests.fronts.trace.reading import PARROT, everything_in, output, steps
from tests.support.leftovers import eventually
from tests.toolkits.widgets.form import open_form


def typed(run):
    """What each step typed or pressed, as the page has it."""
    details = [each.details for each in reader.read(run).entries if isinstance(each, records.Step)]
    actions = [action for each in details for action in each.get("actions", [each])]
    return [words for action in actions if (words := action.get("text") or action.get("key"))]


@pytest.mark.parametrize("toolkit", ["gtk4", "gtk3"])
def test_text_and_keys_are_kept_only_for_a_field_that_shows_them(toolkit, tmp_path):
    with open_form(toolkit, tmp_path, trace=tmp_path / "traces") as form:
        app, name, password = form.app, form.app.locator(name="Name"), form.app.locator(name="Password")
        password.click()
        app.type_text("hunter2")
        app.press_key("ctrl+a")
        app.press_key("BackSpace")
        app.press_key("ж")
        app.press_key("shift+q")
        password.press("ф")
        form.probe.wait_for("changed", name="Password", text="жQф")
        name.click()
        app.type_text("Ada Lovelace")
        app.press_key("é")
        name.press("!")
    run = app.trace_path
    assert typed(run) == [MASK, "ctrl+a", "BackSpace", MASK, MASK, MASK, "Ada Lovelace", "é", "!"]
    written = everything_in(run / "trees") + (run / "trace.jsonl").read_bytes()
    assert not any(each.encode() in written for each in ("hunter", "ж", "shift+q", "ф"))
    assert 'app.type_text("Ada Lovelace")' in [step["calls"][0]["text"] for step in steps(run)]


def test_what_is_typed_at_a_terminals_prompt_stays_out_with_the_apps_repeats_of_it(tmp_path):
    with seatproxy.launch(PARROT, trace=tmp_path) as app:
        app.wait_for_window("ready")
        app.type_text("hunter2\n")
        for key in ("z", "w", "e", "i", "Enter"):
            app.press_key(key)
        assert eventually(lambda: output(app.trace_path, "stdout") == f"out {MASK}\n" * 2)
    assert typed(app.trace_path) == [MASK] * 5 + ["Enter"]
    log = (app.trace_path / "trace.jsonl").read_text()
    assert not any(each in log for each in ("hunter", "zwei", "key z"))


FAILING = """
import os
def check(app, stop):
    app.type_text(secret := os.environ["SECRET"], secret=True)
    stop and app.stop()
    assert secret == secret[:-3] + "end"
def test_running(launch):
    check(launch(["foot", "cat"]), False)
def test_stopped(launch):
    check(launch(["foot", "cat"]), True)
"""


def test_the_part_of_a_secret_that_pytest_shows_stays_out(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", secret := "QWZX" * 20)
    monkeypatch.delenv("CI", raising=False)  # there pytest shortens nothing
    (tmp_path / "test_it.py").write_text(FAILING)
    ran = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 failed" in ran.stdout and f"'{secret[:12]}..." in ran.stdout
    logs = [each.read_text() for each in tmp_path.rglob("trace.jsonl")]
    assert len(logs) == 2 and all("AssertionError" in log for log in logs)
    assert not any(secret[at : at + 4] in log for log in logs for at in range(4))


def test_a_secret_that_is_cut_short_is_masked_and_other_words_are_not():
    censor = Censor()
    censor.scrub({"secret": True, "text": "correct horse"})
    assert censor.mask("'as cor...rse' in Save As…") == f"'as {MASK}...{MASK}' in Save As…"
    assert censor.mask_message("- rect hor\n+ a directory") == f"- {MASK}\n+ a directory"


def field(value, *states, role="textbox"):
    return records.Widget(0, role, value=value, states=list(states))


@pytest.mark.parametrize(
    ("text", "widgets", "is_plain"),
    [
        ("one\ntwo\n", [field("one\ntwo\n", "focused")], True),
        ("Ada\tKing", [field("Ada"), field("King", "focused")], True),
        ("ls -l\n", [field("$ ls -l\ntotal 0\n$ ", "focused", role="terminal")], True),
        ("admin", [field("admin"), field("", "focused")], False),
        ("admin\tadmin\tx", [field("admin"), field(""), field("x", "focused")], False),
        ("root\n", [field("$ whoami\nroot\n$ su\nPassword: ", "focused", role="terminal")], False),
    ],
)
def test_text_reads_back_only_where_it_was_typed(text, widgets, is_plain):
    assert reads_back(text, widgets) == is_plain
