"""An audit finds nothing in a clean form, and just the planted faults in a faulty one.

The form has the fields Name and Copies, a check box, and the buttons Save and Locked, which is disabled. A
click on Save adds one fault of each kind.
"""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image

import seatproxy
from seatproxy import expect
from tests.toolkits.widgets.form import launched

PLANTED = [
    ("name-not-drawn", "button", "Publish"),
    ("no-label", "textbox", "no label"),
    ("no-name", "button", "no name"),
    ("undescribed-text", None, "Painted words"),
    ("unreachable", "button", "Tab"),
    ("wrong-label", "textbox", "Street:"),
]


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6", "chromium", "firefox"])
def test_only_the_planted_faults_are_found(toolkit, tmp_path):
    with launched(toolkit, tmp_path, "audited", timeout=60) as driven:
        app = driven.app
        expect(app.locator("button", "Save")).to_be_visible()
        assert list(map(str, app.audit(tab=True))) == []
        app.locator("button", "Save").click()
        expect(app.locator("button", "Skipped")).to_be_visible()
        findings = sorted(app.audit(tab=True, screenshot=tmp_path / "marked.png"), key=lambda each: each.kind)
        assert [(each.kind, each.role) for each in findings] == [each[:2] for each in PLANTED], findings
        assert all(words in each.reason for each, (*_, words) in zip(findings, PLANTED, strict=True))
        assert app.ref(findings[4].ref).text() == "Skipped"
        x, y, _, height = findings[3].bounds
        assert Image.open(tmp_path / "marked.png").getpixel((x - 1, y + height))[:3] == (0xE0, 0, 0x30)


def test_without_ocr_it_says_what_it_could_not_check(tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with launched("gtk3", tmp_path, "audited") as driven:
        [finding] = driven.app.audit()
        assert finding.kind == "not-checked" and "tesseract-ocr-eng" in finding.reason
        driven.app.locator("button", "Save").click()
        expect(driven.app.locator("button", "Skipped")).to_be_visible()
        assert "undescribed-text" in {each.kind for each in driven.app.audit()}


def test_tab_is_not_typed_into_an_editor(tmp_path):
    (note := tmp_path / "note.txt").write_text("Buy apples")
    with seatproxy.launch(["mousepad", note], home="temporary", timeout=60) as app:
        app.audit(tab=True)
        assert app.locator("textbox").text() == "Buy apples"


@pytest.mark.parametrize(
    ("command", "status", "kinds"),
    [
        (["foot", "sleep", "100"], 4, {"not-checked"}),
        (["foot", "sh", "-c", "echo Some words; sleep 100"], 3, {"not-checked", "undescribed-text"}),
    ],
)
def test_the_exit_status_tells_faults_from_what_was_not_checked(command, status, kinds, tmp_path):
    seat = f"audited-{os.getpid()}"

    def run(verb, *arguments):
        words = [sys.executable, "-m", "seatproxy", verb, "--name" if verb == "launch" else "--seat", seat]
        words += arguments
        return subprocess.run(words, capture_output=True, text=True)

    assert run("launch", "--home", "temporary", "--", *command).returncode == 0
    try:
        with seatproxy.connect(seat) as app:
            expect(app.locator(ocr="Some words")).to_have_count(int(status == 3))
        done = run("audit", "--screenshot", tmp_path / "marked.png")
    finally:
        run("stop")
    assert {each["kind"] for each in json.loads(done.stdout)["findings"]} == kinds
    assert done.returncode == status and "no widget was checked" in done.stderr
    assert (tmp_path / "marked.png").exists()


def test_the_words_in_a_view_that_describes_none_of_its_items_are_found(tmp_path):
    (tmp_path / "Invoices").mkdir()
    with seatproxy.launch(["thunar", tmp_path], home="temporary", timeout=60) as app:
        expect(app.locator(ocr="Invoices")).to_be_visible()
        assert "Invoices" in [each.text for each in app.audit() if each.kind == "undescribed-text"]
