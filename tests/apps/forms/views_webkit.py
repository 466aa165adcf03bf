"""Three web views: one on each page of a notebook, and one that a button hides."""

import gi

gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
from gi.repository import Gtk, WebKit2  # noqa: E402


def view_of(words):
    view = WebKit2.WebView()
    view.load_html(f"<button>{words}</button>")
    return view


window, box = Gtk.Window(title="views", default_width=400, default_height=400), Gtk.VBox()
notebook, alone, hide = Gtk.Notebook(), view_of("Alone"), Gtk.Button(label="Hide")
for name in ("First", "Second"):
    notebook.append_page(view_of(f"In {name}"), Gtk.Label(label=name))
hide.connect("clicked", lambda _: alone.hide())
for child in (notebook, alone, hide):
    box.add(child)
window.add(box)
window.show_all()
Gtk.main()
