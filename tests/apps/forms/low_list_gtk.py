"""A drop-down list so near the screen's bottom edge that its menu is cut short, and gets scroll arrows."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

box = Gtk.ComboBoxText(halign=Gtk.Align.CENTER, valign=Gtk.Align.END)
for name in ("LF", "CR+LF", "CR"):
    box.append_text(name)
box.set_active(0)
Gtk.Window(child=box, default_width=300, default_height=1000).show_all()
Gtk.main()
