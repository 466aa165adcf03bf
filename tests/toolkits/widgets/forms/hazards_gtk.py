"""Widgets of GTK whose tree is easy to misread.

Usage: hazards_gtk.py 3|4. Each logs `set` with a name and a value.
"""

import sys

import gi
from contract import log

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import GLib, Gtk  # noqa: E402

grid = Gtk.Grid(column_spacing=8)


def add(name, widget, signal=None, read=None):
    row = len(added)
    added.append(widget)
    grid.attach(Gtk.Label(label=name), 0, row, 1, 1)
    grid.attach(widget, 1, row, 1, 1)
    widget.set_hexpand(True)
    if signal:
        widget.connect(signal, lambda *_: log("set", name=name, value=read(widget)))
    return widget


added = []
add("User", Gtk.Entry(), "changed", Gtk.Entry.get_text)
add("Password", Gtk.Entry(visibility=False), "changed", Gtk.Entry.get_text)
add("Count", Gtk.SpinButton.new_with_range(0, 9_999_999, 1), "value-changed", Gtk.SpinButton.get_value)
add("Price", Gtk.SpinButton.new_with_range(0, 1000, 0.01), "value-changed", Gtk.SpinButton.get_value)
smooth = Gtk.Scale(adjustment=Gtk.Adjustment(upper=100, step_increment=1), draw_value=False, round_digits=-1)
add("Volume", smooth, "value-changed", Gtk.Scale.get_value)
window = Gtk.Window(title="hazards", child=grid, default_width=420)
if sys.argv[1] == "3":
    window.add_accel_group(shortcuts := Gtk.AccelGroup())
    shortcuts.connect(
        *Gtk.accelerator_parse("<Control>a"), 0, lambda *_: log("set", name="all", value=1) or True
    )
    store = Gtk.ListStore(str, str)
    for row in ("folder", "Documents"), ("user-trash", "Trash"):
        store.append(row)
    box = add("Place", Gtk.ComboBox(model=store, active=0))
    for column, (renderer, attribute) in enumerate(
        [(Gtk.CellRendererPixbuf(), "icon-name"), (Gtk.CellRendererText(), "text")]
    ):
        box.pack_start(renderer, bool(column))
        box.add_attribute(renderer, attribute, column)
    box.get_accessible().set_name("Place")
    rows = Gtk.ListStore(str)
    for number in range(5000):
        rows.append([f"row {number}"])
    view = Gtk.TreeView(model=rows, headers_visible=False)
    view.append_column(Gtk.TreeViewColumn("Row", Gtk.CellRendererText(), text=0))
    view.connect("cursor-changed", lambda _: log("set", name="row", value=rows[view.get_cursor()[0]][0]))
    add("Rows", Gtk.ScrolledWindow(child=view, min_content_height=120))
    over = Gtk.Button(label="Inside", margin=8, visible=True)
    over.connect("clicked", lambda _: log("set", name="Inside", value=None))
    opener = add("More", Gtk.MenuButton(label="More"))
    opener.set_popover(Gtk.Popover(child=over, position=Gtk.PositionType.TOP))
    window.show_all()
window.present()
GLib.MainLoop().run()
