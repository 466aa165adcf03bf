"""A field and a cell that are left blank by anything but digits."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def digits(text):
    return "".join(filter(str.isdigit, text))


def clean(entry):
    if not entry.get_text().isdigit():
        GLib.idle_add(lambda: entry.set_text(digits(entry.get_text())))


window, box = Gtk.Window(default_width=300, default_height=200), Gtk.Box(orientation="vertical")
entry, store, cell = Gtk.Entry(text="42"), Gtk.ListStore(str), Gtk.CellRendererText(editable=True)
entry.connect("changed", clean)
store.append(["17"])
cell.connect("edited", lambda _, path, text: store.set_value(store.get_iter(path), 0, digits(text)))
(table := Gtk.TreeView(model=store)).append_column(Gtk.TreeViewColumn("Count", cell, text=0))
box.add(entry), box.add(table), window.add(box)
window.show_all()
GLib.MainLoop().run()
