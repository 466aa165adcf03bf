"""The apps of the locators' rows. In each, a click on a button writes "Clicks: N" into one label."""

PYTHON = "/usr/bin/python3"  # which has the toolkits' bindings

_GTK = """
import gi, itertools
gi.require_version("Gtk", "{version}.0")
from gi.repository import Gio, Gtk
def add(box, *widgets):
    for widget in widgets:
        box.append(widget) if {version} == 4 else box.add(widget)
    return box
def show(app):
    clicks, label, entry = itertools.count(1), Gtk.Label(label="Clicks: 0"), Gtk.Entry()
    if {version} == 4:
        sizes = Gtk.DropDown.new_from_strings(["Small", "Medium", "Large"])
    else:
        sizes = Gtk.ComboBoxText()
        for size in ("Small", "Medium", "Large"):
            sizes.append_text(size)
        sizes.set_active(0)
    rows = add(Gtk.Box(orientation="vertical"), add(Gtk.Box(spacing=20), entry, sizes, label))
    for n in range({count}):
        if not n % 20:
            add(rows, row := Gtk.Box())
        add(row, button := Gtk.Button(label=f"B{{n}}", width_request=84))
        button.connect("clicked", lambda _: label.set_label(f"Clicks: {{next(clicks)}}"))
    app.add_action(action := Gio.SimpleAction(name="count"))
    action.connect("activate", lambda *_: label.set_label(f"Clicks: {{next(clicks)}}"))
    (items := Gio.Menu()).append("Count", "app.count")
    (bar := Gio.Menu()).append_submenu("Tools", items)
    app.set_menubar(bar)
    window = Gtk.ApplicationWindow(application=app, child=rows, show_menubar=True)
    window.present() if {version} == 4 else window.show_all()
app = Gtk.Application()
app.connect("activate", show)
app.run()
"""
_QT = """
import itertools
from PyQt6.QtWidgets import *
app, clicks = QApplication(["form"]), itertools.count(1)
window, label, sizes = QMainWindow(), QLabel("Clicks: 0"), QComboBox()
def count():
    label.setText(f"Clicks: {{next(clicks)}}")
window.menuBar().addMenu("Tools").addAction("Count", count)
sizes.addItems(["Small", "Medium", "Large"])
grid = QGridLayout(page := QWidget())
grid.setSpacing(0)
for column, widget in enumerate((QLineEdit(), sizes, label)):
    grid.addWidget(widget, 0, 3 * column, 1, 3)
for n in range({count}):
    grid.addWidget(QPushButton(f"B{{n}}", clicked=count), 1 + n // 20, n % 20)
window.setCentralWidget(page)
window.show()
app.exec()
"""
_PAGE = """<!doctype html><title>Buttons</title><h1>Clicks: 0</h1><script>
let clicks = 0
onclick = event => {
  if (event.target.matches("button")) document.querySelector("h1").textContent = `Clicks: ${++clicks}`
}
</script>"""


def gtk(version: int, count: int) -> list[str]:
    return [PYTHON, "-c", _GTK.format(version=version, count=count)]


def qt(count: int) -> list[str]:
    return [PYTHON, "-c", _QT.format(count=count)]


def page(count: int) -> str:
    return _PAGE + "".join(f"<button>B{n}</button>" for n in range(count))
