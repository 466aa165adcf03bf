"""Many buttons, of which keys change some. Usage: changing.py gtk|qt. changing.html is the same as a page.

A click writes the button's first name into the label "Last: ". The keys are in test_changes_between_calls.py.
"""

import sys

COUNT, COLUMNS, WIDTH, HEIGHT = 400, 20, 60, 36


def place(n):
    return n % COLUMNS * WIDTH, (1 + n // COLUMNS) * HEIGHT


def change(key, buttons, rename, move, add):
    match key:
        case "r":
            rename(buttons[1], "Renamed")
        case "s":
            rename(buttons[399], "B2")
        case "a":
            add("B3", (600, 0))
        case "m":
            move(buttons[4], place(44))
            move(buttons[44], place(4))
        case "h":
            buttons[6].hide()
        case "c":
            move(buttons[398], place(8))


def qt():
    from PyQt6.QtGui import QShortcut
    from PyQt6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

    def add(name, at):
        button = QPushButton(name, window, clicked=lambda: label.setText(f"Last: {name}"))
        button.setGeometry(*at, WIDTH, HEIGHT)
        button.show()
        return button

    app, window = QApplication(["changing"]), QWidget()
    (label := QLabel("Last: none", window)).resize(200, HEIGHT)
    buttons = [add(f"B{n}", place(n)) for n in range(COUNT)]
    ways = buttons, QPushButton.setAccessibleName, lambda button, to: button.move(*to), add
    for key in "rsamhc":
        QShortcut(key, window, activated=lambda key=key: change(key, *ways))
    window.show()
    app.exec()


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    def add(name, at):
        button = Gtk.Button(label=name, visible=True, width_request=WIDTH, height_request=HEIGHT)
        button.get_style_context().add_class("image-button")  # which has less padding
        button.connect("clicked", lambda _: label.set_label(f"Last: {name}"))
        area.put(button, *at)
        return button

    Gtk.Settings.get_default().props.gtk_enable_animations = False
    window = Gtk.Window(child=(area := Gtk.Fixed()))
    area.put(label := Gtk.Label(label="Last: none"), 0, 0)
    buttons = [add(f"B{n}", place(n)) for n in range(COUNT)]
    ways = buttons, lambda n, name: n.get_accessible().set_name(name), lambda n, to: area.move(n, *to), add
    window.connect("key-press-event", lambda _, event: change(event.string, *ways))
    window.show_all()
    Gtk.main()


{"gtk": gtk, "qt": qt}[sys.argv[1]]()
