"""A GTK form that reads from right to left. Usage: mirrored_gtk.py 3. Each widget logs `set`."""

import gi
from contract import log

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402


def told(widget, signal, name, read):
    widget.connect(signal, lambda *_: log("set", name=name, value=read(widget)))
    return widget


Gtk.Widget.set_default_direction(Gtk.TextDirection.RTL)
size = Gtk.ComboBoxText.new_with_entry()
for each in "SM":
    size.append_text(each)
fields = {
    "שם:": told(Gtk.Entry(), "changed", "first", Gtk.Entry.get_text),
    "City:": told(Gtk.Entry(), "changed", "city", Gtk.Entry.get_text),
    "Size:": told(size, "changed", "size", Gtk.ComboBoxText.get_active_text),
    "Count:": told(
        Gtk.SpinButton.new_with_range(0, 99, 1), "value-changed", "count", Gtk.SpinButton.get_value
    ),
}
grid = Gtk.Grid()
for index, (text, field) in enumerate(fields.items()):
    grid.attach(Gtk.Label(label=text), index % 2 * 2, index // 2, 1, 1)
    grid.attach(field, index % 2 * 2 + 1, index // 2, 1, 1)
grid.attach(Gtk.Expander(label="More", child=Gtk.Label(label="Inside")), 0, 2, 4, 1)
Gtk.Window(title="mirrored", child=grid).show_all()
Gtk.main()
