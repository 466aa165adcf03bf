"""A form of GTK 3 that is too long for its window, with labels that are related to nothing."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

window, grid, view = Gtk.Window(title="Form"), Gtk.Grid(), Gtk.ScrolledWindow()
for row, label in enumerate(["Name", *(f"Line {number}" for number in range(30)), "Name", "Website"]):
    entry = Gtk.Entry()
    entry.connect("changed", lambda entry, row=row: window.set_title(f"{row}: {entry.get_text()}"))
    grid.attach(Gtk.Label(label=f"{label}:"), 0, row, 1, 1)
    grid.attach(entry, 1, row, 1, 1)


def ask(*_):
    dialog, scale = Gtk.Dialog(transient_for=window, modal=True), Gtk.Scale.new_with_range(0, 0, 100, 1)
    scale.set_value(50), scale.set_size_request(400, 300)
    dialog.get_content_area().add(scale)
    dialog.show_all()


entry.connect("activate", ask)
view.add(grid)
window.add(view)
window.show_all()
Gtk.main()
