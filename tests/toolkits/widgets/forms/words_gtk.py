"""The form that tests/apps/test_relations_and_reads.py describes, in GTK 3 or 4."""

import sys

import gi

FOUR = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from contract import log  # noqa: E402
from gi.repository import Gio, Gtk  # noqa: E402


def box(*children, upright=False):
    holder = Gtk.Box(orientation=Gtk.Orientation(int(upright)), spacing=8)
    for child in children:
        (holder.append if FOUR else holder.add)(child)
    return holder


def holding(holder, child):
    (holder.set_child if FOUR else holder.add)(child)
    return holder


def button(label, name=None):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: log("clicked", name=name or label))
    return made


def entry(name, **properties):
    made = Gtk.Entry(**properties)
    made.connect("changed", lambda _: log("changed", name=name, text=made.get_text()))
    return made


def choice(names):
    if FOUR:
        return Gtk.DropDown.new_from_strings(names)
    made = Gtk.ComboBoxText()
    for name in names:
        made.append_text(name)
    made.set_active(0)
    return made


def menus(app):
    def menu(*names):
        made = Gio.Menu()
        for name in names:
            made.append(name, "app.choose")
        return made

    app.add_action(action := Gio.SimpleAction.new("choose"))
    action.connect("activate", lambda *_: log("clicked", name="item"))
    bar, file = Gio.Menu(), menu("New", "Quit")
    file.insert_submenu(1, "Recent", menu("One", "Two"))
    bar.append_submenu("File", file)
    app.set_menubar(bar)


def start(app):
    menus(app)
    tasks = Gtk.ListBox()
    for name in ("Milk", "Tea"):
        tasks.insert(box(Gtk.Label(label=name, width_chars=6), button("Edit", f"Edit {name}")), -1)
    tabs = Gtk.Notebook()
    for name in ("Front", "Back"):
        tabs.append_page(Gtk.Label(label=f"On {name}"), Gtk.Label(label=name))
    far = box(*(button(f"Row {n}") for n in range(30)), upright=True)
    (slider := Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)).set_value(40)
    content = box(
        box(Gtk.Label(label="From"), entry("from"), Gtk.Label(label="To"), entry("to")),
        box(
            entry("search", placeholder_text="Search"),
            Gtk.CheckButton(label="Agree"),
            Gtk.ToggleButton(label="Bold"),
        ),
        box(choice(["Red", "Green", "Blue"]), choice([f"Size {n}" for n in range(60)])),
        *(tasks, tabs, slider, holding(Gtk.Expander(label="More"), Gtk.Label(label="Details"))),
        holding(Gtk.ScrolledWindow(min_content_height=80), far),
        Gtk.Button(label="Locked", sensitive=False),
        upright=True,
    )
    other = holding(
        Gtk.Window(application=app, title="Other"), box(entry("other"), button("Edit", "Edit other"))
    )
    main = holding(Gtk.ApplicationWindow(application=app, title="Main", show_menubar=True), content)
    for window in (other, main):
        window.present() if FOUR else window.show_all()


application = Gtk.Application()
application.connect("activate", start)
application.run([])
