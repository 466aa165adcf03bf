"""A page in WebKitGTK, which hangs under a widget that claims to be hidden."""

import os

import gi

os.environ["WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS"] = "1"  # which cannot be made in every container
gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
from gi.repository import Gtk, WebKit2  # noqa: E402

window, view = Gtk.Window(title="page", default_width=400, default_height=300), WebKit2.WebView()
view.load_html("<h1>Hello page</h1><button onclick='this.textContent=\"Sent\"'>Submit</button>")
view.connect("load-changed", lambda _, event: event == WebKit2.LoadEvent.FINISHED and window.show_all())
window.add(view)
Gtk.main()
