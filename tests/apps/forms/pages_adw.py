"""A view stack whose pages are widgets of the app's own class."""

import gi

gi.require_version("Adw", "1")
from gi.repository import Adw, GLib, Gtk  # noqa: E402


class Page(Adw.Bin):
    pass


Adw.init()
stack = Adw.ViewStack(vexpand=True)
for name, side in (("Start", Gtk.Align.START), ("Add", Gtk.Align.END)):
    stack.add_titled(Page(child=Gtk.Button(label=name, halign=side, valign=side)), name, name)
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.append(Adw.ViewSwitcher(stack=stack))
box.append(stack)
Gtk.Window(child=box, default_width=400, default_height=300).present()
GLib.MainLoop().run()
