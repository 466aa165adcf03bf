"""A text view whose title shows only a user's edits. Next leads to a page with no width."""

import sys

import gi

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import GLib, Gtk  # noqa: E402

window, view = Gtk.Window(default_width=400, default_height=300), Gtk.TextView(vexpand=True)
view.get_buffer().connect("end-user-action", lambda buffer: window.set_title(repr(buffer.props.text)))
if sys.argv[1] == "3":
    window.add(view)
    window.show_all()
else:
    stack, first, onward = Gtk.Stack(), Gtk.Box(orientation="vertical"), Gtk.Button(label="Next")
    second, overlay = Gtk.Box(halign="center"), Gtk.Overlay()
    overlay.add_overlay(Gtk.Button(label="Press", halign="center", valign="center", width_request=100))
    onward.connect("clicked", lambda _: stack.set_visible_child(second))
    first.append(view), first.append(onward), second.append(overlay)
    stack.add_child(first), stack.add_child(second)
    window.set_child(stack)
    window.present()
GLib.MainLoop().run()
