"""A form to audit, in GTK. Usage: audited_gtk.py 3|4. test_audit.py says what it has."""

import importlib
import sys

import gi

GTK4 = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
GLib, Gtk = (importlib.import_module(f"gi.repository.{name}") for name in ("GLib", "Gtk"))
window, grid = Gtk.Window(title="audited"), Gtk.Grid(row_spacing=6, column_spacing=6)
rows = iter(range(99))


def add(widget, label=None):
    grid.attach(widget, 1, row := next(rows), 1, 1)
    if label:
        grid.attach(text := Gtk.Label(label=label), 0, row, 1, 1)
        return text, widget


def relate(label, field):
    label.set_mnemonic_widget(field)


def painted(words):
    def paint(_area, cairo, *_size):
        cairo.set_font_size(15)
        cairo.move_to(4, 20)
        cairo.show_text(words)

    area = Gtk.DrawingArea(width_request=160, height_request=30)
    area.set_draw_func(paint) if GTK4 else area.connect("draw", paint)
    return area


def named(widget, name):
    if GTK4:
        widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
    else:
        widget.get_accessible().set_name(name)
    return widget


relate(*add(Gtk.Entry(), "Name:"))
relate(*add(Gtk.SpinButton.new_with_range(0, 9, 1), "Copies:"))
add(Gtk.CheckButton(label="Subscribe"))
add(save := Gtk.Button(label="Save"))
add(Gtk.Button(label="Locked", sensitive=False))


def add_faults(_button):
    add(Gtk.Button())
    add(Gtk.Entry())
    city, _ = add(Gtk.Label(label=""), "City:")
    relate(city, add(Gtk.Entry(), "Street:")[1])
    add(painted("Painted words"))
    add(named(Gtk.Button(child=painted("Publish")), "Discard"))
    add(Gtk.Button(label="Skipped", can_focus=False))
    GTK4 or window.show_all()


save.connect("clicked", add_faults)
window.set_child(grid) if GTK4 else (window.add(grid), window.show_all())
window.present()
GLib.MainLoop().run()
