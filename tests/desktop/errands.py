"""An app that copies, pastes or raises itself when its button is pressed or a file of that name appears.

Usage: errands.py gtk3|gtk4|qt6 FOLDER. What it pastes goes to FOLDER/pasted. It pastes when asked to close.
"""

import sys
from pathlib import Path

TOOLKIT, FOLDER = sys.argv[1], Path(sys.argv[2])


def pasted(text):
    (FOLDER / "pasting").write_text(text or "")
    (FOLDER / "pasting").rename(FOLDER / "pasted")


def run_cued(errands):
    for name, errand in errands.items():
        if (FOLDER / name).exists():
            errand()
            (FOLDER / name).unlink()
    return True


def gtk():
    import gi

    for namespace in ("Gdk", "Gtk"):
        gi.require_version(namespace, f"{TOOLKIT[-1]}.0")
    from gi.repository import Gdk, GLib, Gtk

    window = Gtk.Window(title="errands", default_width=400, default_height=300)
    box, field = Gtk.Box(orientation=Gtk.Orientation.VERTICAL), Gtk.Entry()
    if TOOLKIT == "gtk3":
        clipboard, add, close = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD), box.add, "delete-event"
        errands = {
            "Copy": lambda: clipboard.set_text("the app's", -1),
            "Paste": lambda: clipboard.request_text(lambda _, text: pasted(text)),
        }
    else:
        clipboard, add, close = window.get_clipboard(), box.append, "close-request"
        errands = {
            "Copy": lambda: clipboard.set("the app's"),
            "Paste": lambda: clipboard.read_text_async(
                None, lambda _, result: pasted(clipboard.read_text_finish(result))
            ),
        }
    errands["Raise"] = window.present
    for name, errand in errands.items():
        add(button := Gtk.Button(label=name))
        button.connect("clicked", lambda _, errand=errand: errand())
    field.set_vexpand(True)
    add(field)
    window.connect(close, lambda *_: errands["Paste"]() or True)
    window.props.child = box
    (window.show_all if TOOLKIT == "gtk3" else window.present)()
    GLib.timeout_add(10, run_cued, errands)
    GLib.MainLoop().run()


def qt():
    from PyQt6 import QtCore, QtWidgets

    class Window(QtWidgets.QWidget):
        def closeEvent(self, event):
            errands["Paste"]()
            event.ignore()

    app, window = QtWidgets.QApplication([]), Window(windowTitle="errands")
    errands = {
        "Copy": lambda: app.clipboard().setText("the app's"),
        "Paste": lambda: pasted(app.clipboard().text()),
        "Raise": window.activateWindow,
    }
    box = QtWidgets.QVBoxLayout(window)
    for name, errand in errands.items():
        box.addWidget(QtWidgets.QPushButton(name, clicked=lambda _, errand=errand: errand()))
    box.addWidget(QtWidgets.QPlainTextEdit())
    window.resize(400, 300)
    window.show()
    QtCore.QTimer(window, interval=10, timeout=lambda: run_cued(errands)).start()
    app.exec()


qt() if TOOLKIT == "qt6" else gtk()
