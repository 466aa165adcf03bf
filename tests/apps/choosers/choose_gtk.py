"""F1 to F4 ask for a file, several, a file to save and a folder. Each answer is a line of $ANSWERS."""

import importlib
import os
import sys

version = sys.argv[1]
importlib.import_module("gi").require_version("Gtk", f"{version}.0")
gtk, gdk, glib = (importlib.import_module(f"gi.repository.{name}") for name in ("Gtk", "Gdk", "GLib"))
ACTIONS = {"F1": "OPEN", "F2": "OPEN", "F3": "SAVE", "F4": "SELECT_FOLDER"}
dialogs = []


def answered(dialog, response):
    files = dialog.get_files() if response == gtk.ResponseType.ACCEPT else []
    with open(os.environ["ANSWERS"], "a") as log:
        print(*(each.get_path() for each in files), sep="\t", file=log)


def ask(_, keyval, *__):
    if action := ACTIONS.get(key := gdk.keyval_name(keyval)):
        dialog = gtk.FileChooserNative(title="Pick", transient_for=window, modal=True)
        dialog.set_action(getattr(gtk.FileChooserAction, action))
        dialog.set_select_multiple(key == "F2")
        if key == "F3":
            dialog.set_current_name("untitled.txt")
        if version == "3":
            dialog.set_do_overwrite_confirmation(True)
        dialog.connect("response", answered)
        dialogs.append(dialog)
        dialog.show()


window = gtk.Window(title="chooser", default_width=400, default_height=300)
keys = gtk.EventControllerKey.new(window) if version == "3" else gtk.EventControllerKey()
keys.connect("key-pressed", ask)
if version == "4":
    window.add_controller(keys)
window.present()
glib.MainLoop().run()
