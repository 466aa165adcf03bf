"""Adwaita's rows, widgets with mnemonics, and a list view of 600 items. Usage: adwaita_gtk.py 4"""

import gi
from contract import log

gi.require_versions({"Gtk": "4.0", "Adw": "1"})
from gi.repository import Adw, Gtk  # noqa: E402


def telling(widget, name, signal, read=lambda _: None):
    widget.connect(signal, lambda *_: log("set", name=name, value=read(widget)))
    return widget


def rows():
    group = Adw.PreferencesGroup(title="Account")
    for kind, title in ((Adw.EntryRow, "Server"), (Adw.PasswordEntryRow, "Secret")):
        group.add(telling(kind(title=title), title, "changed", Gtk.Editable.get_text))
    expander = Adw.ExpanderRow(title="Advanced")
    expander.add_row(Adw.ActionRow(title="Proxy"))
    group.add(telling(expander, "Advanced", "notify::expanded", Adw.ExpanderRow.get_expanded))
    group.add(Adw.ComboRow(title="Place", model=Gtk.StringList.new(["Here", "There"])))
    return group


def items():
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, row: row.set_child(Gtk.Label()))
    factory.connect("bind", lambda _, row: row.get_child().set_label(row.get_item().get_string()))
    model = Gtk.SingleSelection(model=Gtk.StringList.new([f"Item {n}" for n in range(600)]))
    telling(model, "item", "notify::selected", Gtk.SingleSelection.get_selected)
    return Gtk.ScrolledWindow(child=Gtk.ListView(model=model, factory=factory), width_request=150)


def build(app):
    left = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=8, width_request=320)
    left.append(rows())
    rename = Gtk.Button(label="_Rename", use_underline=True, tooltip_text="Give it a name")
    left.append(telling(rename, "Rename", "clicked"))
    left.append(Gtk.CheckButton.new_with_mnemonic("_Keep it"))
    left.append(Gtk.Button(label="snake_case"))
    box = Gtk.Box(spacing=10)
    box.append(left)
    box.append(items())
    Gtk.ApplicationWindow(application=app, child=box, title="adwaita", default_height=500).present()


app = Adw.Application()
app.connect("activate", build)
app.run([])
