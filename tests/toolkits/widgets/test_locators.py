"""Waiting, strictness, refs and delivery policies."""

import asyncio
import contextlib
import re
import subprocess
import sys

import pytest
import trio

import seatproxy
import seatproxy.browser
from seatproxy import expect
from seatproxy.client import named
from tests.toolkits.widgets.form import Form, clicks, open_form

BRIEFLY = 0.05


def ref_of(app, line):
    return re.search(rf"{line}.*\[(e\d+)\]", app.tree())[1]


def test_a_click_waits_until_its_button_is_enabled(gtk):
    locked = gtk.app.locator("button", "Locked")
    with pytest.raises(seatproxy.Timeout, match="still disabled"):
        locked.click(timeout=BRIEFLY)
    gtk.app.locator("button", "Unlock").click()
    locked.click()
    assert clicks(gtk) == ["Unlock", "Locked"]


def test_two_matches_are_an_error_that_lists_usable_refs(gtk):
    with pytest.raises(seatproxy.AmbiguousMatch, match="matches 2 widgets") as error:
        gtk.app.locator("button", "Twin").click()
    first, second = re.findall(r'button "Twin".* \[(e\d+)\]', str(error.value))
    twins = gtk.app.locator(name=re.compile("^Tw"))
    assert [gtk.app.ref(first).bounds(), gtk.app.ref(second).bounds()] == [
        twins.nth(0).bounds(),
        twins.nth(-1).bounds(),
    ]
    assert (twins.count(), twins.nth(2).count(), twins.nth(-3).count()) == (2, 0, 0)
    assert clicks(gtk) == []


def test_no_match_is_an_error_that_lists_the_nearest_first(gtk):
    with pytest.raises(seatproxy.NoMatch, match=r'nearest are:\n  button "Save"'):
        gtk.app.locator("button", "save").click(timeout=BRIEFLY)


def test_a_modal_dialog_blocks_its_window_and_its_refs_end_with_it(gtk):
    gtk.app.locator("button", "Open").click()
    gtk.app.locator(name="dialog", role="window").locator("button", "OK").wait_for()
    with pytest.raises(seatproxy.Timeout, match="behind a modal dialog"):
        gtk.app.locator("button", "Save").click(timeout=BRIEFLY)
    assert gtk.app.locator("button", re.compile("^(Save|OK)$")).text() == "OK"
    ok = gtk.app.ref(ref_of(gtk.app, 'button "OK"'))
    ok.click()
    expect(ok).to_be_hidden()
    with pytest.raises(seatproxy.StaleRef, match=r'was button "OK".*nearest are:\n  button'):
        ok.click()
    with pytest.raises(seatproxy.StaleRef, match="No tree of this app"):
        gtk.app.ref("e99999").click()
    assert clicks(gtk) == ["Open", "OK"]


def test_semantic_only_fails_closed_where_auto_takes_the_seat(gtk):
    code = gtk.app.locator("textbox", "Code")
    gtk.app.locator("textbox", "Name").click()
    with pytest.raises(seatproxy.NotDelivered, match="rules out seat input"):
        code.click(delivery="semantic")
    expect(gtk.app.locator("textbox", "Name")).to_be_focused()
    assert code.click() == seatproxy.Outcome("seat", verified=False)
    expect(code).to_be_focused()


def test_a_fill_that_the_app_alters_is_not_verified(gtk):
    code = gtk.app.locator("textbox", "Code")
    assert code.fill("abcdef") == seatproxy.Outcome("semantic", verified=False)
    gtk.probe.wait_for("changed", name="Code", text="abc")
    with pytest.raises(seatproxy.NotDelivered, match="Nothing was typed"):
        code.fill("a\tb", delivery="seat")
    assert code.text() == "abc"


def test_a_value_cannot_pass_for_a_line_of_the_tree(gtk):
    forged = 'x"\n  button "Forged" [e1]\u0085\x1b[2J'
    before = len(gtk.app.tree().splitlines())
    gtk.app.locator("textbox", "Name").fill(forged)
    assert len(gtk.app.tree().splitlines()) == before
    assert r'value="x\"\n  button \"Forged\" [e1]\u0085\u001b[2J"' in gtk.app.tree()


def test_assertions_hold_or_say_what_was_there(gtk):
    box, save = gtk.app.locator("checkbox"), gtk.app.locator("button", "Save")
    expect(box).to_be_checked(False)
    assert box.click(delivery="semantic") == seatproxy.Outcome("semantic", verified=True)
    expect(box).to_be_checked()
    expect(save).to_be_enabled()
    expect(save).to_contain_text("av")
    expect(gtk.app.locator("textbox")).to_have_count(3)
    for method, arguments in {
        "to_be_hidden": (),
        "to_be_disabled": (),
        "to_be_checked": (),
        "to_be_focused": (),
        "to_have_text": ("av",),
        "to_contain_text": ("Load",),
        "to_have_count": (2,),
    }.items():
        with pytest.raises(AssertionError, match='matched 1:\n  button "Save"'):
            getattr(expect(save), method)(*arguments, timeout=BRIEFLY)
    with pytest.raises(seatproxy.ExpectationFailed, match="nothing matched"):
        expect(gtk.app.locator(name="Load")).to_be_visible(timeout=BRIEFLY)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda app: app.locator(), "at least one"),
        (lambda app: app.locator("push button"), "not a role.*textbox"),
        (lambda app: app.locator(name=7), "name must be a string"),
        (lambda app: app.ref("Save"), "not a ref"),
        (lambda app: app.locator(name="Save").nth("1"), "whole number"),
        (lambda app: app.locator(name="Save").click(delivery="mouse"), "delivery must be"),
        (lambda app: app.locator(name="Save").click("right", delivery="semantic"), "single left click"),
        (lambda app: app.locator(name="Save").click(timeout=-1), "timeout must be"),
        (lambda app: app.locator(name="Save").fill("x"), "not a field"),
        (lambda app: app.locator(name="Save").wait_for("gone"), "state must be"),
        (lambda app: app.locator(name="Name").fill("a\0"), "NUL"),
        (lambda app: app.locator(name="Name").fill(7), "must be a string"),
        (lambda app: expect("Save"), "expect takes"),
    ],
)
def test_bad_input_names_its_cause(gtk, call, cause):
    with pytest.raises(seatproxy.UsageError, match=cause):
        call(gtk.app)


def test_a_habit_from_playwright_is_answered_with_the_call_to_use(gtk):
    with pytest.raises(AttributeError, match=r"'input_value'\. Use text\(\)"):
        gtk.app.locator(name="Name").input_value()


@pytest.mark.parametrize("run", [trio.run, lambda main: asyncio.run(main())], ids=["trio", "asyncio"])
def test_locators_can_be_awaited(gtk, run):
    async def main():
        app = seatproxy.aio.App(gtk.app)
        await app.locator("textbox", "Name").fill("async")
        await app.ref(ref_of(gtk.app, 'button "Save"')).click()
        await seatproxy.aio.expect(app.locator("text", text="Saved")).to_have_text("Saved async")
        assert "Saved async" in await app.tree()

    run(main)
    assert clicks(gtk) == ["Save"]


def test_a_cancelled_wait_ends(gtk):
    async def main():
        with trio.move_on_after(BRIEFLY) as scope:
            await seatproxy.aio.App(gtk.app).locator(name="Absent").click(timeout=1000)
        return scope.cancelled_caught

    assert trio.run(main)


def test_aio_offers_every_call_of_a_locator(gtk):
    blocking, awaited = gtk.app.locator("button"), seatproxy.aio.App(gtk.app).locator("button")
    for ours, theirs in ((blocking, awaited), (expect(blocking), seatproxy.aio.expect(awaited))):
        assert {name for name in dir(ours) if not name.startswith("_")} <= set(dir(theirs))


def test_a_ref_is_good_in_another_process_and_only_for_its_own_app(gtk, tmp_path):
    script = "import sys, seatproxy; seatproxy.connect(sys.argv[1]).ref(sys.argv[2]).click()"
    name = f"refs-{gtk.app.pid}"
    with Form("qt6", tmp_path) as form:
        named.launch(seatproxy.LaunchConfig(form.command, env=form.env), name, 60)
        with contextlib.ExitStack() as running:
            running.callback((app := seatproxy.connect(name)).stop)
            assert app.locator("window").count() == 1
            subprocess.run([sys.executable, "-c", script, name, ref_of(app, 'button "Unlock"')], check=True)
            form.wait_for("clicked", name="Unlock")
        with pytest.raises(seatproxy.SeatClosed):
            app.tree()
    assert clicks(gtk) == []


def test_a_trace_has_the_steps_and_no_password(tmp_path):
    # In GTK 4 an empty password field cannot be told from any other.
    with open_form("gtk4", tmp_path, trace=tmp_path / "traces") as form:
        form.app.locator(name="Password").fill("hunter2")
        form.probe.wait_for("changed", name="Password", text="hunter2")
        form.app.locator(name="Code").fill("9q7", secret=True)
        form.app.locator(name="Name").fill("Ada")
        with pytest.raises(seatproxy.NotDelivered):
            form.app.locator("checkbox").click(delivery="semantic")
    log = (form.app.trace_path / "trace.jsonl").read_text()
    assert log.count('"kind":"fill"') == 3
    assert all(words in log for words in ('"text":"Ada"', '"delivery":"semantic"', "NotDelivered"))
    assert "hunter2" not in log and "9q7" not in log


@pytest.mark.parametrize("toolkit", ["gtk3", "chromium"])
def test_a_password_that_is_typed_stays_out_of_the_trace(toolkit, tmp_path):
    with open_form(toolkit, tmp_path, trace=tmp_path / "traces") as form:
        form.app.locator(name="Name").click()
        form.app.type_text("Ada")
        form.app.batch([{"type": "key", "key": "Tab"}, {"type": "text", "text": "hunter"}])
        form.app.type_text("zwei")
        form.probe.wait_for("changed", name="Password", text="hunterzwei")
    log = (form.app.trace_path / "trace.jsonl").read_text()
    assert '"text":"Ada"' in log
    assert "hunter" not in log and "zwei" not in log


def test_a_browser_is_not_taken_to_be_loading_for_its_spare_windows_or_its_dialog():
    page = "data:text/html,<input readonly value=fixed><input disabled value=off>"
    page += '<button onclick="confirm(1)">Ask</button>'
    with seatproxy.browser.launch(page, args=["--force-renderer-accessibility"]) as browser:
        ask = browser.locator("button", "Ask")
        ask.wait_for()
        assert browser.locator("window").count() == 1
        assert 'value="fixed" readonly' in (before := browser.tree())
        assert 'value="off" disabled' in before
        ask.click()
        browser.locator("button", "Cancel").wait_for()
        assert "loading" not in before + browser.tree()
