"""A GTK app that notifies and opens things as GLib has it do. Its title says what came back.

Its arguments are GTK's version, and a file to open.
"""

import importlib
import sys

gi = importlib.import_module("gi")
gi.require_version("Gtk", f"{sys.argv[1]}.0")
gtk, gio, glib = (importlib.import_module(f"gi.repository.{name}") for name in ("Gtk", "Gio", "GLib"))
app = gtk.Application(application_id="org.seatproxy.Probe")
kept = []


def say(text):
    app.get_windows()[0].set_title(text)


def notify():
    notification = gio.Notification.new("Export done")
    notification.set_body("3 pages < 1 MB, 世界")
    notification.add_button("Show", "app.say('shown')")
    notification.set_default_action("app.say('default')")
    app.send_notification("export", notification)


def store():
    gi.require_version("Secret", "1")
    secret = importlib.import_module("gi.repository.Secret")
    schema = secret.Schema.new("org.seatproxy.Probe", 0, {"user": secret.SchemaAttributeType.STRING})
    before = secret.password_lookup_sync(schema, {"user": "ana"}, None)
    secret.password_store_sync(schema, {"user": "ana"}, None, "Ana's token", "s3cret", None)
    say(f"secret was {before}")


def indicate():
    gi.require_version("AyatanaAppIndicator3", "0.1")
    indicators = importlib.import_module("gi.repository.AyatanaAppIndicator3")
    indicator, menu = indicators.Indicator.new("greeter", "mail-unread", 0), gtk.Menu()
    menu.append(item := gtk.MenuItem.new_with_mnemonic("_Greet"))
    item.connect("activate", lambda _: say("greeted"))
    menu.show_all()
    indicator.set_menu(menu)
    indicator.set_title("Greeter")
    indicator.set_status(indicators.IndicatorStatus.ACTIVE)
    kept.append(indicator)


BUTTONS = {
    "Notify": notify,
    "Withdraw": lambda: app.withdraw_notification("export"),
    "Link": lambda: gio.AppInfo.launch_default_for_uri("https://example.invalid/a%20b?c=$d&e='f'"),
    "Mail": lambda: gio.AppInfo.launch_default_for_uri("mailto:ana@example.invalid?subject=Hi"),
    "File": lambda: gio.AppInfo.launch_default_for_uri(gio.File.new_for_path(sys.argv[2]).get_uri()),
    "Store": store,
    "Indicate": indicate,
}


def activate(_):
    window, row = gtk.ApplicationWindow(application=app, title="desktop"), gtk.Box()
    for label, action in BUTTONS.items():
        (row.add if sys.argv[1] == "3" else row.append)(button := gtk.Button(label=label))
        button.connect("clicked", lambda _, action=action: action())
    (window.add if sys.argv[1] == "3" else window.set_child)(row)
    (window.show_all if sys.argv[1] == "3" else window.present)()


app.add_action(saying := gio.SimpleAction.new("say", glib.VariantType("s")))
saying.connect("activate", lambda _, text: say(text.get_string()))
app.connect("activate", activate)
app.run([])
