"""Apps that the person started, reached by their widgets on desktops of the tests' own."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import threading
from dataclasses import dataclass

import pytest

import seatproxy
from seatproxy import aio, expect
from tests.apps import office
from tests.fronts.agents import mcp_client
from tests.support.own_desktop import ACCESSIBLE, own_desktop
from tests.support.probe import Probe
from tests.toolkits.widgets.form import Form

SOON = 0.3  # for a call that must fail


@pytest.fixture(
    scope="module",
    params=[pytest.param(kind, marks=pytest.mark.xdist_group(f"attach-{kind}")) for kind in ("sway", "xvfb")],
)
def shared_desktop(request):
    with own_desktop(request.param) as desktop:
        yield desktop


@pytest.fixture
def desktop(shared_desktop):
    with shared_desktop.entered():
        yield shared_desktop


on_one_desktop = pytest.mark.parametrize(
    "shared_desktop", [pytest.param("xvfb", marks=pytest.mark.xdist_group("attach-xvfb"))], indirect=True
)


@dataclass
class Opened:
    probe: Form
    title: str
    pid: int


def window_titled(desktop, title):
    return desktop.wait(lambda: [each for each in seatproxy.attachable() if title in each.title], title)[0]


@contextlib.contextmanager
def opened(desktop, toolkit, kind, folder):
    """A form that the person has started."""
    with Form(toolkit, folder, kind) as form:
        env = form.env | ACCESSIBLE | {"MOZ_ENABLE_WAYLAND": str(int(desktop.is_wayland))}
        with desktop.running(form.command, env):
            window = window_titled(desktop, kind)
            yield Opened(form, window.title, window.pid)


@contextlib.contextmanager
def typing(desktop, folder):
    """Have the person type in a terminal all the while. Afterwards it must have every key, and the focus."""
    typed, done = [], threading.Event()

    def type_on():
        while not (done.wait(0.02) and typed):
            typed.append(digits := f"{len(typed) % 100:02}")
            desktop.xdotool("type", digits)

    with (
        Probe("foot" if desktop.is_wayland else "xterm", folder) as terminal,
        desktop.running(terminal.command, terminal.env),
    ):
        terminal.wait_for("ready")
        desktop.focus("probe")
        pointer = desktop.xdotool("getmouselocation").split()[:2]
        (person := threading.Thread(target=type_on)).start()
        try:
            yield
        finally:
            done.set()
            person.join()
        desktop.xdotool("type", "9")
        terminal.wait_for_text("".join(typed) + "9")
        assert desktop.xdotool("getmouselocation").split()[:2] == pointer


def refused(call, *arguments, **options):
    with pytest.raises((seatproxy.NotDelivered, seatproxy.UsageError), match="launch"):
        call(*arguments, **options)


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6", "firefox"])
def test_the_toolkit_acts_while_the_person_types_elsewhere(desktop, toolkit, tmp_path):
    with opened(desktop, toolkit, "controls", tmp_path) as form, seatproxy.attach("controls") as app:
        apply, paper = app.locator("button", "Apply"), app.locator("combobox", label="Paper:")
        title, bold = app.locator(label="Title:"), app.locator("checkbox", "Bold")
        apply.wait_for()
        with typing(desktop, tmp_path):
            assert not apply.click().verified
            form.probe.wait_for("set", name="Apply")
            assert app.locator("slider").set_value(40).verified
            form.probe.wait_for("set", name="Volume", value=40)
            if toolkit == "firefox":
                refused(title.fill, "Zoë")
            else:
                assert title.fill("Zoë").verified
                expect(title).to_have_value("Zoë")
                assert app.locator(label="Width:").fill("12").verified
                form.probe.wait_for("set", name="Width", value=12)
            if toolkit != "gtk4":
                assert bold.check().verified
                expect(bold).to_be_checked()
                assert paper.options()[:2] == ["Letter", "A4"]
            if toolkit == "gtk3":
                assert paper.select_option("A4").verified
                form.probe.wait_for("set", name="Paper", value="A4")
            if toolkit in ("gtk3", "qt6"):
                assert app.menu_items("File", marked=True)[:2] == ["New", "Export >"]
                app.menu("File", "Export", "As PDF")
                form.probe.wait_for("set", name="menu", value="PDF")
                with pytest.raises(seatproxy.NotDelivered, match="disabled"):
                    app.menu("File", "Locked")
                refused(app.locator(name="File").click)
                assert app.locator("tree").select_option("Fruit").verified
            if toolkit != "qt6":
                assert app.locator("cell" if toolkit == "gtk3" else "button", "Fruit").expand().verified
            refused(paper.click)
            with pytest.raises(seatproxy.Timeout, match="covered"):
                app.locator("button", "Under").click(timeout=SOON)
        assert "Under" not in [each["name"] for each in form.probe.events("set")]


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_a_modal_dialog_stops_an_action_and_a_password_is_never_read(desktop, toolkit, tmp_path):
    with opened(desktop, toolkit, "form", tmp_path) as form, seatproxy.attach("form") as app:
        password, save = app.locator("textbox", "Password"), app.locator("button", "Save")
        assert password.fill("hunter2").value is None
        form.probe.wait_for("changed", text="hunter2")
        with pytest.raises(seatproxy.Refused):
            password.text()
        assert "hunter2" not in app.tree()

        assert app.locator("tab", "Back").click().verified
        app.locator("button", "Open").click()
        app.wait_for_window("dialog")
        for blocked in (save.click, lambda timeout: password.fill("other", timeout=timeout)):
            with pytest.raises(seatproxy.Timeout, match="behind a modal dialog"):
                blocked(timeout=SOON)
        ok = app.ref(app.locator("button", "OK").tree().split("[")[1].split("]")[0])
        ok.click()
        expect(ok).to_be_hidden()
        save.click()
        form.probe.wait_for("clicked", name="Save")
        assert [each["name"] for each in form.probe.events("clicked")] == ["Open", "OK", "Save"]


@on_one_desktop
def test_a_browsers_alert_stops_an_action(desktop, tmp_path):
    page = tmp_path / "asks.html"
    page.write_text('<title>asks</title><button onclick="alert(1)">Ask</button><input type="checkbox">')
    with Form("firefox", tmp_path, "form") as form:
        env = form.env | ACCESSIBLE | {"MOZ_ENABLE_WAYLAND": "0"}
        with desktop.running([*form.command[:-1], page.as_uri()], env):
            window_titled(desktop, "asks")
            with seatproxy.attach("asks") as app:
                app.locator("button", "Ask").click()
                app.locator("dialog").locator("button", "OK").wait_for()
                with pytest.raises(seatproxy.Timeout, match="behind a modal dialog"):
                    app.locator("checkbox").check(timeout=SOON)
                app.locator("button", "OK").click()
                assert app.locator("checkbox").check().verified


def test_libreoffice_is_read_and_changed_while_the_person_types(desktop, tmp_path):
    path = office.write_sheet(tmp_path / "costs.fods")
    env = {"SAL_USE_VCLPLUGIN": "gtk3", "HOME": str(tmp_path)}
    with desktop.running(["soffice", "--nologo", str(path)], env):
        window_titled(desktop, path.name)
        with seatproxy.attach(path.name, timeout=60) as app:
            bold = app.locator("button", "Bold")
            bold.wait_for()
            with typing(desktop, tmp_path):
                assert app.locator("document").cells("A1:B2") == [["Item", "Cost"], ["Tea", "3"]]
                assert bold.check().verified
                refused(app.locator("table").cell("B2").fill, "7")
            app.menu("Sheet", "Rename Sheet")
            app.locator("dialog").locator("textbox").fill("Mine")
            with pytest.raises(seatproxy.Timeout, match="behind a modal dialog"):
                bold.uncheck(timeout=SOON)
            app.locator("button", "OK").click()
            expect(app.locator("tab", "Mine")).to_be_visible()


@on_one_desktop
def test_what_needs_a_seat_is_refused_and_the_app_is_left_running(desktop, tmp_path):
    with opened(desktop, "gtk3", "form", tmp_path) as form:
        with seatproxy.attach("form") as app:
            save, window = app.locator("button", "Save"), app.windows[0]
            assert (app.pid, app.transport) == (form.pid, "attached")
            for call in (app.capture, app.quit, app.get_clipboard, app.audit, window.close, window.maximize):
                refused(call)
            for call in (save.hover, save.focus, save.screenshot, app.locator(ocr="Save").click):
                refused(call)
            refused(app.click, 5, 5)
            refused(app.type_text, "x")
            refused(app.spawn, ["true"])
            refused(save.press, "Enter")
            refused(save.click, count=2)
            refused(save.click, delivery="seat")
            with typing(desktop, tmp_path):
                refused(app.locator("button", "Menu").click)
            app.stop()

        async def save_again():
            async with aio.attach("form") as app:
                await app.locator("button", "Save").click()
            return await aio.attachable()

        assert [each.pid for each in asyncio.run(save_again())] == [form.pid]
        form.probe.wait_for("clicked", name="Save")
        assert len(form.probe.events("clicked")) == 1


@on_one_desktop
def test_nothing_is_called_absent_that_may_be_undescribed(desktop, tmp_path):
    with opened(desktop, "gtk3", "audited", tmp_path), seatproxy.attach("audited") as app:
        expect(app.locator("button", "Publish")).to_be_hidden()
        assert app.locator("checkbox").count() == 1
        app.locator("button", "Save").click()  # it now paints these words, and that button's
        app.locator("button", "Skipped").wait_for()
        for drawn in (app.locator(text="Painted words"), app.locator("button", "Publish")):
            with pytest.raises(seatproxy.ExpectationFailed, match="could not be told"):
                expect(drawn).to_be_hidden(timeout=SOON)


@on_one_desktop
def test_it_sees_one_app_and_a_title_must_mean_one_window(desktop, tmp_path):
    with (
        opened(desktop, "gtk3", "form", tmp_path) as other,
        opened(desktop, "gtk3", "audited", tmp_path) as first,
        desktop.running(first.probe.command, first.probe.env) as twin,
    ):
        desktop.wait(lambda: len(seatproxy.attachable()) == 3, "the twin")
        with pytest.raises(seatproxy.AmbiguousMatch, match=f"pid {twin.pid}") as ambiguous:
            seatproxy.attach("audit")
        with pytest.raises(seatproxy.NoWindow) as missing:
            seatproxy.attach("notes")
        assert other.title not in f"{ambiguous.value}{missing.value}"
        for bad in ("", " ", None):
            with pytest.raises(seatproxy.UsageError, match="title"):
                seatproxy.attach(bad)

        with seatproxy.attach("audit", pid=twin.pid) as app:
            app.locator("checkbox").check()
            assert [window.title for window in app.windows] == ["audited"] and "Twin" not in app.tree()
            with seatproxy.attach("audit", pid=first.pid) as untouched:
                assert not untouched.locator("checkbox").is_checked()
            os.kill(other.pid, signal.SIGSTOP)  # an app that hangs holds up no other
            assert app.locator("checkbox").is_checked()
            twin.terminate()
            twin.wait()
            with pytest.raises(seatproxy.AppExited):
                app.locator("checkbox").wait_for()
        with pytest.raises(seatproxy.AppHung, match=str(other.pid)):
            seatproxy.attach("audit")


@on_one_desktop
def test_another_window_is_reached_only_when_it_is_named(desktop, tmp_path):
    with Form("gtk3", tmp_path, "words") as form, desktop.running(form.command, form.env):
        window_titled(desktop, "Main")
        with seatproxy.attach("Other") as app:
            assert "Agree" not in app.tree()
            app.locator("button", "Edit").click()
            form.wait_for("clicked", name="Edit other")
            assert app.wait_for_window("Main").locator("checkbox", "Agree").check().verified
            desktop.xdotool("search", "--onlyvisible", "--name", "^Main$", "windowactivate", "--sync")
            desktop.xdotool("key", "alt+F4")
            desktop.wait(lambda: len(app.windows) == 1, "one window")
            with pytest.raises(seatproxy.NoMatch):
                app.locator("button", "Edit").click(timeout=SOON)


@on_one_desktop
def test_where_accessibility_is_off_it_says_how_to_turn_it_on(desktop, tmp_path, monkeypatch):
    def status():
        call = "/org/a11y/bus", "org.freedesktop.DBus.Properties.GetAll", "string:org.a11y.Status"
        return desktop.run("dbus-send", "--print-reply=literal", "--dest=org.a11y.Bus", *call)

    with (
        Form("gtk3", tmp_path, "form") as form,
        desktop.running(form.command, form.env | {"NO_AT_BRIDGE": "1"}),
    ):
        desktop.xdotool("search", "--sync", "--onlyvisible", "--name", "form")
        with pytest.raises(seatproxy.NoWindow, match="NO_AT_BRIDGE"):
            seatproxy.attach("form")
    assert "false" in status() and "true" not in status()
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/none")
    with pytest.raises(seatproxy.Error, match="cannot be reached"):
        seatproxy.attachable()


@on_one_desktop
def test_the_command_line_attaches_and_lets_go(desktop, tmp_path):
    def run(*words):
        return json.loads(desktop.run(sys.executable, "-m", "seatproxy", *words))

    with opened(desktop, "gtk3", "form", tmp_path) as form:
        assert [each["pid"] for each in run("attach")["windows"]] == [form.pid]
        assert run("attach", "form", "--name", "theirs")["pid"] == form.pid
        try:
            with pytest.raises(RuntimeError, match="Nothing was filled"):
                run("fill", "--name", "Name", "--enter", "Bo")
            assert run("fill", "--name", "Name", "Ada")["verified"]
            assert "Saved Ada" in str(run("click", "--name", "Save")["changed"])
            with pytest.raises(RuntimeError, match="launch"):
                run("screenshot", tmp_path / "shot.png")
        finally:
            run("stop")
        assert [each["text"] for each in form.probe.events("changed")] == ["Ada"]
        assert window_titled(desktop, "form").pid == form.pid


@on_one_desktop
def test_a_model_attaches_only_to_what_was_named(desktop, tmp_path):
    with opened(desktop, "gtk3", "form", tmp_path) as form, opened(desktop, "gtk3", "audited", tmp_path):
        form.probe.env |= desktop.env
        with mcp_client.serve(form.probe, "--attach", "form") as server:
            assert server.tools()["attach"].input_schema["properties"]["title"]["enum"] == ["form"]
            assert "may not be attached" in server.refusal("attach", title="audited")
            server.call("attach", title="form")
            assert 'button "Save"' in server.call("tree").text
            steps = [{"type": "fill", "name": "Name", "text": "Ada"}, {"type": "click", "name": "Save"}]
            answer = server.call("batch", actions=steps)
            assert "Saved Ada" in answer.text and answer.picture is None
            assert "launch" in server.refusal("screenshot") and "launch" in server.refusal("quit")
            assert "still running" in server.call("stop").text
        assert window_titled(desktop, "form").pid == form.pid
