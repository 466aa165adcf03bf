"""A GTK 3 app that asks the portal for things, and takes each answer for its title."""

import contextlib
import importlib
import os
from pathlib import Path

importlib.import_module("gi").require_version("Gtk", "3.0")
gtk, gio, glib = (importlib.import_module(f"gi.repository.{name}") for name in ("Gtk", "Gio", "GLib"))


def choose(_):
    chooser = gtk.FileChooserNative(title="Which file", transient_for=window)
    chosen = chooser.run() == gtk.ResponseType.ACCEPT
    window.set_title(Path(chooser.get_filename()).read_text() if chosen else "no file")


def follow_a_link(_):
    with contextlib.suppress(glib.Error):
        gio.AppInfo.launch_default_for_uri("nothing:at-all")
    window.set_title(gio.ProxyResolver.get_default().lookup("nothing://localhost")[0])


def leave(button):
    follow_a_link(button)
    os._exit(3)


def check_answer(*signal):
    """GTK takes the list for granted, but crashes without it only now and then."""
    status, results = signal[-1].unpack()
    if status and "uris" not in results:
        os.abort()


bus = gio.bus_get_sync(gio.BusType.SESSION)
bus.signal_subscribe(None, "org.freedesktop.portal.Request", "Response", None, None, 0, check_answer)
window, row = gtk.Window(title="chooser"), gtk.Box()
for label, action in ("Choose", choose), ("Follow a link", follow_a_link), ("Quit", leave):
    row.add(button := gtk.Button(label=label))
    button.connect("clicked", action)
window.add(row)
window.show_all()
gtk.main()
