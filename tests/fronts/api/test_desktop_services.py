"""The seat's D-Bus services, called as their specifications have it, and wrongly."""

import os

import pytest
from jeepney import DBusAddress, HeaderFields, MatchRule, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

import seatproxy
from seatproxy import expect
from seatproxy.protocol.desktop import ListTray
from seatproxy.server.confine import profiles
from seatproxy.server.confine.commands import Invocation
from tests.fronts.api.test_profiles import store
from tests.support.leftovers import environment_of

pytestmark = pytest.mark.xdist_group("desktop-services")

NOTIFICATIONS = DBusAddress("/org/freedesktop/Notifications", *["org.freedesktop.Notifications"] * 2)
TRAY = DBusAddress("/StatusNotifierWatcher", *["org.kde.StatusNotifierWatcher"] * 2)
INVALID, NOT_FOUND = "org.freedesktop.DBus.Error.InvalidArgs", "org.freedesktop.portal.Error.NotFound"


def portal(name):
    path, prefix = "/org/freedesktop/portal/desktop", "org.freedesktop.portal"
    return DBusAddress(path, f"{prefix}.Desktop", f"{prefix}.{name}")


class Caller:
    def __init__(self, connection):
        self.connection = connection
        connection.send_and_get_reply(message_bus.AddMatch(MatchRule(type="signal")))
        self._signals = connection.filter(MatchRule(type="signal"), bufsize=1000).queue

    def __call__(self, address, method, *signature_and_body):
        """Return the results, or the name of the error."""
        signature, *body = signature_and_body or [None]
        call = new_method_call(address, method, signature, tuple(body))
        reply = self.connection.send_and_get_reply(call, timeout=30)
        return reply.header.fields.get(HeaderFields.error_name, reply.body)

    def signal(self, name):
        while True:
            signal = self.connection.recv_until_filtered(self._signals, timeout=30)
            if signal.header.fields[HeaderFields.member] == name:
                return signal.body

    def notify(self, title, replaces=0, actions=(), **hints):
        body = "app", replaces, "", title, "", list(actions), hints, -1
        return self(NOTIFICATIONS, "Notify", "susssasa{sv}i", *body)[0]


@pytest.fixture(scope="module")
def app():
    with seatproxy.launch(["foot", "cat"], home="temporary", dark=True) as app:
        yield app


@pytest.fixture
def call(app):
    address = environment_of(app.pid)["DBUS_SESSION_BUS_ADDRESS"]
    with open_dbus_connection(address, enable_fds=True) as connection:
        yield Caller(connection)


def test_a_notification_is_closed_with_the_reason_unless_it_is_resident(app, call):
    first = call.notify("first", actions=["default", "", "k", "Keep"], resident=("b", True))
    assert call.notify("again", first, ["k", "Keep"], resident=("b", True)) == first
    app.wait_for_notification("again").click("Keep")
    assert call.signal("ActionInvoked") == (first, "k")
    with pytest.raises(seatproxy.NotDelivered, match=r"no button 'Lose'. Its buttons are \['Keep'\]"):
        app.notifications[-1].click("Lose")
    assert call(NOTIFICATIONS, "CloseNotification", "u", first) == ()
    assert call.signal("NotificationClosed") == (first, 3)
    assert call(NOTIFICATIONS, "CloseNotification", "u", first) == "org.freedesktop.DBus.Error.Failed"
    second = call.notify("second", actions=["default", ""])
    app.wait_for_notification("second").click()
    assert call.signal("ActionInvoked") == (second, "default")
    assert call.signal("NotificationClosed") == (second, 2)


def test_the_portal_tells_of_a_click_on_an_action_that_is_not_exported(app, call):
    button = {"label": ("s", "Reply"), "action": ("s", "reply"), "target": ("i", 7)}
    fields = {"title": ("s", "Chat"), "body": ("u", 1), "buttons": ("aa{sv}", [button])}
    call(portal("Notification"), "AddNotification", "sa{sv}", "chat", fields)
    app.wait_for_notification("Chat").click("Reply")
    assert call.signal("ActionInvoked") == ("chat", "reply", [("i", 7)])


def test_the_portal_tells_of_the_dark_look(call):
    settings, scheme = portal("Settings"), ("org.freedesktop.appearance", "color-scheme")
    assert call(settings, "ReadOne", "ss", *scheme) == (("u", 1),)
    assert call(settings, "Read", "ss", *scheme) == (("v", ("u", 1)),)
    assert call(settings, "Read", "ss", scheme[0], "other") == NOT_FOUND
    for patterns in ([], [""], ["org.freedesktop.*"], ["a.b", scheme[0]]):
        assert call(settings, "ReadAll", "as", patterns) == ({scheme[0]: {scheme[1]: ("u", 1)}},)
    assert call(settings, "ReadAll", "as", ["org.gnome.*", "org.freedesktop"]) == NOT_FOUND


def test_the_portal_records_mail_and_refuses_a_file_that_is_only_named(app, call, tmp_path):
    before = app.opened_urls
    with open(tmp_path / "a b.txt", "w") as file:
        mail = {"addresses": ("as", ["a@b.invalid", "c@d.invalid"]), "subject": ("s", "Q&A? é")}
        mail |= {"attachment_fds": ("ah", [file]), "handle_token": ("s", "mine")}
        assert call(portal("Email"), "ComposeEmail", "sa{sv}", "", mail)[0].endswith("/mine")
    assert call.signal("Response") == (0, {})
    for no_link in ("file:///etc/passwd", "/etc/passwd", "--help"):
        call(portal("OpenURI"), "OpenURI", "ssa{sv}", "", no_link, {})
        assert call.signal("Response") == (2, {})
    [url] = app.opened_urls[len(before) :]
    assert url.startswith("mailto:a@b.invalid,c@d.invalid?subject=Q%26A%3F%20%C3%A9&attachment=file%3A")
    assert url.endswith("a%2520b.txt")


def test_wrong_calls_get_errors_and_the_seat_goes_on(app, call, tmp_path):
    assert call(NOTIFICATIONS, "Notify", "s", "too few") == INVALID
    assert call(TRAY, "RegisterStatusNotifierItem", "s", "no name/no path") == INVALID
    assert call(portal("Camera"), "AccessCamera", "a{sv}", {}) == "org.freedesktop.DBus.Error.UnknownMethod"
    with open(os.devnull) as file:
        assert call(portal("Notification"), "AddNotification", "sa{sv}", "", {"x": ("h", file)}) == INVALID
    with open(path := os.fsencode(tmp_path) + b"/not UTF-8 \xff", "w") as deleted:
        os.unlink(path)
        assert call(portal("OpenURI"), "OpenFile", "sha{sv}", "", deleted, {}) == INVALID
    with pytest.raises(seatproxy.Refused, match="no other program can see"):
        app.press_key("a")
    call(TRAY, "RegisterStatusNotifierItem", "s", "org.example.Nobody")
    assert app.tray == []
    with pytest.raises(seatproxy.UsageError, match="keyring=True"):
        _ = app.keyring_labels


def test_a_tray_item_that_does_not_answer_is_a_hang_and_goes_with_its_connection(app, call):
    call(TRAY, "RegisterStatusNotifierItem", "s", "/Item")
    question = Properties(TRAY).get("RegisteredStatusNotifierItems")
    assert call.connection.send_and_get_reply(question).body == (
        ("as", [f"{call.connection.unique_name}/Item"]),
    )
    with pytest.raises(seatproxy.AppHung, match="session bus"):
        app._client.call(ListTray(timeout=0.01))
    call.connection.close()
    expect.poll(lambda: app.tray).to_equal([])


def test_the_seats_keyring_never_meets_the_persons_settings(persons_home):
    for options in ({"home": "yours"}, {"home": persons_home}, {"bus": "desktop"}):
        with pytest.raises(seatproxy.UsageError, match="your own"):
            seatproxy.launch(["foot"], keyring=True, **options)
    assert not list(persons_home.rglob("*keyring*"))


def test_a_profile_meets_only_the_keyring_that_encrypted_it(persons_home, tmp_path, monkeypatch):
    env = {"HOME": str(home := tmp_path / "app"), "PATH": os.defpath, "DBUS_SESSION_BUS_ADDRESS": ""}

    def check(*arguments, own):
        profiles.check(Invocation(["chromium", *arguments], env, "/"), lambda pid: False, own)

    store(cookies := home / ".config/chromium/Default/Cookies", b"v11")
    (home / ".config/chromium/Local State").touch()
    with pytest.raises(seatproxy.Refused, match=r"keyring was not started.*Cookies"):
        seatproxy.launch(["foot"], home=home, keyring=True)
    cookies.unlink()
    (home / ".local/share/seatproxy-keyring-1").mkdir()
    check(own=False)  # with no keyring at all, it encrypts nothing
    monkeypatch.setattr(profiles.bus, "has_keyring", lambda address: True)
    with pytest.raises(seatproxy.Refused, match="Pass keyring=True"):  # as with bus="desktop"
        check(own=False)
    store(cookies, b"v11")
    check(own=True)
    check(f"--user-data-dir={tmp_path}/fresh", own=True)
    store(tmp_path / "other/Default/Cookies", b"v11")
    for folder in (tmp_path / "other", persons_home / ".config/chromium"):
        with pytest.raises(seatproxy.Refused, match="does not belong with the seat's keyring"):
            check(f"--user-data-dir={folder}", own=True)
