"""A dialog that counts on a person's pace, in each way that real ones do. F2 opens it.

The one argument is a file, which gets the dialog's answer and then the main window's text.
"""

import sys
import time
from pathlib import Path

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk  # noqa: E402


class Dialog(Gtk.Window):
    def __init__(self):
        super().__init__(title="dialog", transient_for=main, modal=True)
        self.entry = Gtk.Entry(sensitive=False)
        self.checked = None
        self.entry.connect("changed", lambda entry: GLib.timeout_add(150, self.check, entry.get_text()))
        self.entry.connect("activate", self.confirm)
        self.connect("key-press-event", self.reload)
        self.add(self.entry)
        self.show_all()
        GLib.idle_add(self.load, time.process_time() + 0.2)

    def load(self, until):
        if time.process_time() < until:
            return True
        self.entry.set_sensitive(True)
        self.entry.grab_focus()

    def reload(self, _, event):
        """Ctrl+L empties the field, but only once some work is done."""

        def work(until):
            return time.process_time() < until or self.entry.set_text("")

        if event.keyval == Gdk.KEY_l and event.state & Gdk.ModifierType.CONTROL_MASK:
            GLib.idle_add(work, time.process_time() + 0.1)

    def check(self, text):
        self.checked = text

    def confirm(self, entry):
        if self.checked == entry.get_text():
            text.set_text(f"{text.get_text()}[{self.checked}]")
            GLib.timeout_add(150, self.destroy)


main, text = Gtk.Window(title="main"), Gtk.Entry()
text.connect("changed", lambda _: Path(sys.argv[1]).write_text(text.get_text()))
text.connect("focus-in-event", lambda *_: text.set_position(-1))
main.connect("key-press-event", lambda _, event: event.keyval == Gdk.KEY_F2 and bool(Dialog()))
main.add(text)
main.show_all()
Gtk.main()
