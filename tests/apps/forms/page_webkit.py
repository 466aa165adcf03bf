"""Shows a page in WebKitGTK. The arguments are GTK's version and the page's address."""

import importlib
import sys

import gi

version, address = sys.argv[1:]
binding, binding_version = {"3": ("WebKit2", "4.1"), "4": ("WebKit", "6.0")}[version]
gi.require_versions({"Gtk": f"{version}.0", binding: binding_version})
from gi.repository import GLib, Gtk  # noqa: E402

WebKit = importlib.import_module(f"gi.repository.{binding}")
if version == "3":  # under GTK 4 it is always on
    WebKit.WebContext.get_default().set_sandbox_enabled(True)

window, view = Gtk.Window(title="page", default_width=600, default_height=640), WebKit.WebView(vexpand=True)
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, margin_start=30)
for child in (Gtk.Label(label="Above the page", height_request=40), view):
    (box.add if version == "3" else box.append)(child)
(window.add if version == "3" else window.set_child)(box)
view.load_uri(address)
(window.show_all if version == "3" else window.present)()
GLib.MainLoop().run()
