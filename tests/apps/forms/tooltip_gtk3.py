"""A button with a tooltip, in GTK 3."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

window, middle = Gtk.Window(default_width=400, default_height=300), Gtk.Align.CENTER
window.add(Gtk.Button(label="Rename", halign=middle, valign=middle, tooltip_text="Give it a name"))
window.show_all()
Gtk.main()
