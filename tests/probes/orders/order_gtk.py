"""The order form in GTK. Usage: order_gtk.py 3|4. tests/support/recording.py says what it holds."""

import importlib
import sys

import gi
from ledger import ODD_LABEL, tell

F7 = 0xFFC4
GTK4 = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
Gio, GLib, Gtk = (importlib.import_module(f"gi.repository.{name}") for name in ("Gio", "GLib", "Gtk"))


def show(window):
    window.present() if GTK4 else window.show_all()


def grid(*rows):
    laid_out = Gtk.Grid(row_spacing=4, column_spacing=8)
    for row, widgets in enumerate(rows):
        for column, widget in enumerate(widgets):
            widget.set_hexpand(column == len(widgets) - 1)
            laid_out.attach(widget, column, row, 2 // len(widgets), 1)
    return laid_out


def button(label, then=None):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: then() if then else tell(label))
    return widget


def menu_bar():
    actions, bar, file, export = Gio.SimpleActionGroup(), Gio.Menu(), Gio.Menu(), Gio.Menu()
    for name, then in {"PDF": lambda *_: tell("PDF"), "Rename": lambda *_: rename()}.items():
        actions.add_action(action := Gio.SimpleAction.new(name))
        action.connect("activate", then)
    window.insert_action_group("do", actions)
    export.append("As _PDF…", "do.PDF")
    file.append("_Rename", "do.Rename")
    file.append_submenu("E_xport", export)
    bar.append_submenu("_File", file)
    return (Gtk.PopoverMenuBar if GTK4 else Gtk.MenuBar).new_from_model(bar)


def rename():
    title = Gtk.Entry(text="Untitled")
    title.connect("activate", lambda _: (tell("Title", title.get_text()), dialog.destroy()))
    child = grid([Gtk.Label(label="Title:"), title])
    dialog = Gtk.Window(title="Rename", transient_for=window, modal=True, child=child)
    show(dialog)


def open_slip():
    stamp = button("Stamp", lambda: tell("Stamp", note.get_text()))
    show(Gtk.Window(title="slip", child=grid([Gtk.Label(label="Note:"), note := Gtk.Entry()], [stamp])))


def send():
    chosen = paper.get_selected_item().get_string() if GTK4 else paper.get_active_text()
    lines = notes.get_buffer().props.text
    tell("Send", name.get_text(), key.get_text(), gift.get_active(), chosen, lines)


window = Gtk.Window(title="order", default_width=420)
name, key, gift = Gtk.Entry(), Gtk.Entry(visibility=False), Gtk.CheckButton(label="Gift wrap")
notes, pages = Gtk.TextView(height_request=60), Gtk.Notebook()
if GTK4:
    paper = Gtk.DropDown.new_from_strings(["Letter", "Legal", "Tabloid"])
else:
    paper = Gtk.ComboBoxText()
    for size in ("Letter", "Legal", "Tabloid"):
        paper.append_text(size)
    paper.set_active(0)
for page, label in {"Front": "Keep", "Back": "Burn"}.items():
    pages.append_page(button(label), Gtk.Label(label=page))
fields = {"Name:": name, "Key:": key, "Paper:": paper, "Notes:": notes}
rows = [[menu_bar()], *([Gtk.Label(label=text), field] for text, field in fields.items())]
window.set_property("child", grid(*rows, [gift], [pages], [button(ODD_LABEL), button("Send", send)]))
keys = Gtk.EventControllerKey() if GTK4 else Gtk.EventControllerKey.new(window)
keys.set_propagation_phase(Gtk.PropagationPhase.CAPTURE)
keys.connect("key-pressed", lambda _, key, *__: key == F7 and open_slip())
if GTK4:
    window.add_controller(keys)
show(window)
GLib.MainLoop().run()
