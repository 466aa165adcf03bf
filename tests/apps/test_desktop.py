"""Notifications, the tray, links and the keyring, as real toolkits and programs use them."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import trio

import seatproxy
from seatproxy import expect
from seatproxy.server.confine import chromium
from tests.apps.test_launching import CHROMIUM, log_in, site
from tests.fronts.agents import mcp_client
from tests.fronts.api.test_profiles import program
from tests.fronts.cli.shell import new_shell
from tests.support.leftovers import eventually

FORMS = Path(__file__).with_name("forms").resolve()
LINK, MAIL = "https://example.invalid/a%20b?c=$d&e='f'", "mailto:ana@example.invalid?subject=Hi"


def form(toolkit, version, *arguments):
    return ["/usr/bin/python3", "-B", str(FORMS / f"desktop_{toolkit}.py"), version, *map(str, arguments)]


def home_with_a_note(home, editor):
    (home / ".config").mkdir(parents=True, exist_ok=True)
    (home / ".config/mimeapps.list").write_text(f"[Default Applications]\ntext/plain={editor}.desktop\n")
    (note := home / "a nöte.txt").write_text("hello")
    return note


def press(app, name):
    app.locator("button", name).click()


def notifies_and_opens_links(app):
    """Use the GTK form, wherever it runs."""
    assert (app.notifications, app.opened_urls, app.tray) == ([], [], [])
    for action, title in (("Show", "shown"), (None, "default")):
        press(app, "Notify")
        sent = app.wait_for_notification("Export")
        assert (sent.title, sent.body, sent.actions) == ("Export done", "3 pages < 1 MB, 世界", ["Show"])
        sent.click(action)
        app.wait_for_window(title)
        assert app.notifications == []
    press(app, "Notify")
    sent = app.wait_for_notification("pages")
    press(app, "Withdraw")
    expect.poll(lambda: app.notifications).to_equal([])
    with pytest.raises(seatproxy.NotDelivered, match="is gone"):
        sent.click()
    press(app, "Link")
    expect.poll(lambda: app.opened_urls).to_equal([LINK])
    press(app, "Mail")
    expect.poll(lambda: app.opened_urls).to_equal([LINK, MAIL])
    assert len(app.windows) == 1


@pytest.mark.parametrize(
    ("version", "sandbox", "backend", "editor"),
    [("3", False, "freedesktop", "org.gnome.TextEditor"), ("4", True, "gtk", "org.xfce.mousepad")],
)
def test_a_gtk_app_notifies_opens_links_and_files_and_keeps_a_secret(
    tmp_path, version, sandbox, backend, editor
):
    note = home_with_a_note(tmp_path, editor)  # the bus starts GNOME's editor
    options = {"home": tmp_path, "keyring": True, "sandbox": sandbox and seatproxy.Sandbox(read_only=[FORMS])}
    command = form("gtk", version, note)
    with seatproxy.launch(command, env={"GNOTIFICATION_BACKEND": backend}, **options) as app:
        notifies_and_opens_links(app)
        assert app.keyring_labels == []
        press(app, "Store")
        app.wait_for_window("secret was None")
        assert app.keyring_labels == ["Ana's token"]
        press(app, "File")
        app.wait_for_window("a nöte.txt")
    with seatproxy.launch(command, **options) as app:
        press(app, "Store")
        app.wait_for_window("secret was s3cret")


def test_an_app_indicator_has_only_a_menu():
    with seatproxy.launch(form("gtk", "3"), home="temporary") as app:
        press(app, "Indicate")
        expect.poll(lambda: [item.title for item in app.tray]).to_equal(["Greeter"])
        with pytest.raises(seatproxy.NotDelivered, match="only opens the item's menu"):
            app.tray[0].click()
        app.tray[0].menu("Greet")
        app.wait_for_window("greeted")


def lives_in_the_tray(app):
    """Use the Qt form, wherever it runs. It has no window at first."""
    assert app.windows == []
    [item] = app.tray
    assert (item.title, item.tooltip, item.status) == ("Mailbox", "2 unread", "Active")
    item.click()
    app.wait_for_window("activated 3").close()
    item.menu("Notify")
    app.wait_for_notification("From Ana").click()
    app.wait_for_window("message clicked")
    item.menu("Web site")
    expect.poll(lambda: app.opened_urls).to_equal(["https://example.invalid/qt"])
    item.menu("Quit")
    with pytest.raises(seatproxy.AppExited, match="status 7"):
        app.wait_for_window("never")
    assert app.opened_urls == ["https://example.invalid/qt"]


def test_an_app_that_starts_in_the_tray_is_launched_and_can_be_brought_back():
    sandbox = seatproxy.Sandbox(read_only=[FORMS])
    with seatproxy.launch(form("qt", "5", "hidden", "splash"), sandbox=sandbox) as app:
        lives_in_the_tray(app)


def test_a_tray_menu_is_read_and_used_as_a_person_would():
    with seatproxy.launch(form("qt", "6"), home="temporary") as app:
        expect.poll(lambda: app.tray).to_be_truthy()
        [item] = app.tray
        item.menu("Mute")
        assert item.menu_items(marked=True) == [
            *("Notify", "Web site", "About…", "Send (disabled)", "Mute (checked)", "Recent >"),
            *("Leave the tray", "Quit"),
        ]
        for path, error, message in (
            (["Send"], seatproxy.NotDelivered, "disabled"),
            (["Hidden"], seatproxy.NoMatch, "It has.*Web site"),
            (["Recent"], seatproxy.UsageError, "is a submenu"),
            (["Quit", "Now"], seatproxy.UsageError, "is no submenu"),
        ):
            with pytest.raises(error, match=message):
                item.menu(*path)
        item.menu("Recent", "a_b.txt")  # which is filled as it opens
        app.wait_for_window("recent")
        item.menu("About...")
        app.wait_for_window("About").close()
        item.click("middle")
        app.wait_for_window("activated 4")
        item.menu("Leave the tray")
        expect.poll(lambda: app.tray).to_equal([])
        with pytest.raises(seatproxy.NotDelivered, match="left the tray"):
            item.click()


def test_keepassxc_hides_in_the_tray_and_comes_back_for_async_code(tmp_path):
    (settings := tmp_path / ".config/keepassxc").mkdir(parents=True)
    (settings / "keepassxc.ini").write_text("[GUI]\nShowTrayIcon=true\nMinimizeOnClose=true\n")

    async def main():
        async with seatproxy.aio.launch(["keepassxc"], home=tmp_path, window="KeePassXC") as app:
            await seatproxy.aio.expect.poll(lambda: app.tray).to_be_truthy()
            with pytest.raises(seatproxy.Timeout, match="It is in the tray"):
                await app.quit()
            assert await app.windows == []
            await (await app.tray)[0].click()
            await app.wait_for_window("KeePassXC")

    trio.run(main)


def test_command_line_tools_reach_the_seat_and_the_trace(tmp_path):
    note = home_with_a_note(tmp_path / "home", "org.xfce.mousepad")
    with seatproxy.Seat(home=note.parent, keyring=True, trace=tmp_path / "trace") as seat:

        def run(*command, **options):
            return subprocess.run(command, env=seat.env, check=True, stdout=subprocess.PIPE, **options).stdout

        subprocess.Popen(["xdg-open", note], env=seat.env)
        app = seat.wait_for_app()
        app.wait_for_window("a nöte.txt")

        number = run("notify-send", "--print-id", "--expire-time=1", "Copying").strip()
        run("notify-send", b"--replace-id=" + number, "Copied", "2 files")
        assert [(each.title, each.body) for each in app.notifications] == [("Copied", "2 files")]
        assert app.wait_for_notification("Copying").title == "Copying"  # a test may be slower than the app
        with pytest.raises(seatproxy.Timeout, match=r"There are: \['Copied'\]"):
            app.wait_for_notification("Copying", timeout=0.1)
        with pytest.raises(seatproxy.NotDelivered, match="does nothing"):
            app.notifications[0].click()
        question = ["notify-send", "--action=yes=Delete", "--action=no=Keep", "Sure?"]
        for answer, printed in (("Keep", b"no\n"), (None, b"")):
            with subprocess.Popen(question, env=seat.env, stdout=subprocess.PIPE) as asking:
                asked = app.wait_for_notification("Sure?")
                asked.click(answer) if answer else asked.dismiss()
                assert asking.stdout.read() == printed
        with subprocess.Popen(question, env=seat.env) as asking:
            asked = app.wait_for_notification("Sure?")
            asking.kill()
        with pytest.raises(seatproxy.NotDelivered, match="has exited"):
            asked.click("Delete")

        app.type_text("p@ss word", secret=True)
        run("xdg-open", "zoommtg://join?key=p%40ss+word")
        run("/usr/bin/xdg-open", "http://example.invalid/1")
        run("dbus-run-session", "gio", "open", "http://example.invalid/2")
        run("/usr/bin/python3", "-c", "import webbrowser; webbrowser.open('http://example.invalid/3')")
        run("xdg-email", "--subject", "Hi", "ana@example.invalid")
        links = [f"http://example.invalid/{number}" for number in "123"]
        expect.poll(lambda: sorted(app.opened_urls)).to_equal(
            [*links, MAIL, "zoommtg://join?key=p%40ss+word"]
        )
        run("secret-tool", "store", "--label=Wi-Fi", "ssid", "home", input=b"hunter2")
        assert run("secret-tool", "lookup", "ssid", "home") == b"hunter2"
        assert app.keyring_labels == ["Wi-Fi"]
    text = (app.trace_path / "trace.jsonl").read_text()
    records = [json.loads(line) for line in text.splitlines()]
    notices = {(each["kind"], each["text"]) for each in records if each["record"] == "notice"}
    assert notices >= {("notification", "Copied"), ("link", MAIL), ("secret", "Wi-Fi")}
    assert ("link", "zoommtg://join?key=[secret]") in notices and "hunter2" not in text
    assert "click_notification" in [each["kind"] for each in records if each["record"] == "step"]


def test_a_link_does_not_reach_the_browser_that_the_person_has_chosen(persons_home):
    (apps := persons_home / ".local/share/applications").mkdir(parents=True)
    (apps / "web.desktop").write_text("[Desktop Entry]\nType=Application\nName=Web\nExec=foot -T %u cat\n")
    (config := persons_home / ".config").mkdir()
    (config / "mimeapps.list").write_text("[Default Applications]\nx-scheme-handler/https=web.desktop\n")
    for opener, home in (("gio open", "yours"), ("kde-open5", None)):
        command = ["sh", "-c", f"{opener} https://example.invalid/ & exec foot cat"]
        with seatproxy.launch(command, home=home) as app:
            expect.poll(lambda: app.opened_urls).to_equal(["https://example.invalid/"])
            assert len(app.windows) == 1


def test_a_link_opens_in_a_browser_on_the_seat_if_that_is_asked_for(tmp_path):
    program(browser := tmp_path / "browse", f'#!/bin/sh\nexec {shlex.join(CHROMIUM)} "$@"\n')
    (apps := tmp_path / ".local/share/applications").mkdir(parents=True)
    (apps / "web.desktop").write_text(f"[Desktop Entry]\nType=Application\nName=Web\nExec={browser} %u\n")
    (tmp_path / "xdg").mkdir()
    (tmp_path / "xdg/mimeapps.list").write_text("[Default Applications]\nx-scheme-handler/http=web.desktop\n")
    options = {"home": tmp_path, "env": {"XDG_CONFIG_DIRS": str(tmp_path / "xdg")}, "window": "logged in"}
    with site() as (url, _), seatproxy.launch(["gio", "open", url], open_links=True, **options) as app:
        assert app.opened_urls == [url]


def test_a_browser_keeps_its_login_under_the_seats_keyring_and_is_kept_from_any_other(tmp_path):
    options = {"home": tmp_path, "env": {"XDG_CURRENT_DESKTOP": "GNOME"}}
    with site() as (url, cookies):
        log_in(url, keyring=True, **options)
        assert cookies.get_nowait() is None
        assert chromium.keyring_encrypted_file(f"{tmp_path}/.config/chromium")
        with pytest.raises(seatproxy.Refused, match="Pass keyring=True"):
            seatproxy.launch([*CHROMIUM, url], **options)
        with seatproxy.launch([*CHROMIUM, url], window="logged in", keyring=True, **options):
            assert cookies.get_nowait() == "login=me"


def test_a_script_is_told_of_notices_and_clicks_them():
    with new_shell() as shell:
        shell.ok("launch", "--keyring", "--home", "temporary", "--", *form("gtk", "3"))
        told = shell.ok("click", "--name", "Notify").get("desktop", [])
        [listed] = shell.ok("desktop", "--wait", "Export")["notifications"]
        told += shell.ok("desktop", "--notification", listed["id"], "--button", "Show").get("desktop", [])
        assert told == [
            {
                "kind": "notification",
                "text": "Export done",
                **{key: listed[key] for key in ("id", "body", "actions")},
            }
        ]
        shell.ok("wait", "--window", "shown")
        assert "The ids are []" in shell.refused("desktop", "--notification", listed["id"])
        shell.ok("click", "--name", "Store")
        shell.ok("wait", "--window", "secret was")
        assert shell.ok("desktop")["keyring_labels"] == ["Ana's token"]


def test_a_script_reaches_an_app_that_it_has_closed_to_the_tray():
    with new_shell() as shell:
        shell.ok("launch", "--window", "mailbox", "--home", "temporary", "--", *form("qt", "6"))
        shell.ok("windows", "--close", shell.ok("windows")["windows"][0]["id"])
        assert eventually(lambda: not shell.ok("windows")["windows"])
        shell.ok("desktop", "--tray", shell.ok("desktop")["tray"][0]["id"])
        shell.ok("wait", "--window", "activated")


def test_a_model_is_told_of_the_tray_and_brings_the_app_back():
    command = shlex.join(form("qt", "6", "hidden"))
    with mcp_client.serve(SimpleNamespace(env=dict(os.environ)), "--home", "temporary", command) as server:
        assert 'tray 1: "Mailbox"' in server.call("launch", program=command).text
        assert '"menu":["Notify","Web site"' in server.call("desktop").text
        assert "ab.txt" in server.refusal("desktop", tray=1, menu=["Recent"])
        told = server.call("desktop", tray=1, menu=["Notify"], screenshot=False).text
        server.call("desktop", wait="New mail")
        told += server.call("desktop", tray=1).text
        assert told.count('notification 1: "New mail" "From Ana"') == 1
        server.call("wait", window="activated")
