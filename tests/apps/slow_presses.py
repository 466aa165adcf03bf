"""A window that keeps drawing, as a game does, and takes 0.7 s over its first press.

The argument is the toolkit. Its title counts the double clicks. GTK's has a combo box in its top left corner.
"""

import functools
import itertools
import sys
import time

work_once = functools.cache(lambda: time.sleep(0.7))
ticks, doubles = itertools.count(), itertools.count(1)


def gtk3():
    import gi

    gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
    from gi.repository import Gdk, GLib, Gtk

    def handle(event):
        if event.type == Gdk.EventType.BUTTON_PRESS:
            work_once()
        elif event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS:
            window.set_title(f"double {next(doubles)}")
        Gtk.main_do_event(event)

    window, box = Gtk.Window(decorated=False), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    combo, label = Gtk.ComboBoxText(), Gtk.Label(vexpand=True)
    for item in ("one", "two"):
        combo.append_text(item)
    combo.set_active(0)
    combo.connect("changed", lambda _: window.set_title(f"chose {combo.get_active_text()}"))
    box.add(combo)
    box.add(Gtk.EventBox(child=label))
    window.add(box)
    window.set_default_size(300, 300)
    window.show_all()
    Gdk.event_handler_set(handle)
    GLib.timeout_add(16, lambda: label.set_text(str(next(ticks))) or True)
    Gtk.main()


def qt6():
    from PyQt6.QtCore import QTimer
    from PyQt6.QtWidgets import QApplication, QLabel

    app, label = QApplication([]), QLabel()
    label.mousePressEvent = lambda _: work_once()
    label.mouseDoubleClickEvent = lambda _: label.setWindowTitle(f"double {next(doubles)}")
    label.resize(300, 300)
    label.show()
    timer = QTimer(interval=16, timeout=lambda: label.setNum(next(ticks)))
    timer.start()
    app.exec()


def tk():
    import tkinter

    def tick():
        label["text"] = next(ticks)
        window.after(16, tick)

    window = tkinter.Tk()
    window.geometry("300x300")
    (label := tkinter.Label(window)).pack(fill="both", expand=True)
    label.bind("<Button-1>", lambda _: work_once())
    label.bind("<Double-Button-1>", lambda _: window.title(f"double {next(doubles)}"))
    tick()
    window.mainloop()


{"gtk3": gtk3, "qt6": qt6, "tk": tk}[sys.argv[1]]()
