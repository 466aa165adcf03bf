"""`tree()` of 500 widgets and of 10,000: each read after one change."""

import itertools
from collections.abc import Iterator

import seatproxy
import seatproxy.browser

from .measuring import Row, median_time, ms

_ROUNDS = 11
_PYTHON = "/usr/bin/python3"  # which has the toolkits' bindings

# In each, a key gives one button the number of keys so far as its label.
GTK = """
import gi, itertools
gi.require_version("Gtk", "{version}.0")
from gi.repository import GLib, Gtk
grid, keys = Gtk.Grid(), itertools.count(1)
for n in range({count}):
    row = grid.get_child_at(0, n // {columns}) or Gtk.Box()
    if not n % {columns}:
        grid.attach(row, 0, n // {columns}, 1, 1)
    getattr(row, "append", None) or setattr(row, "append", row.add)
    row.append(last := Gtk.Button(label=str(n), width_request=80))
window = Gtk.Window(child=grid)
def pressed(*_):
    last.set_label(f"k{{next(keys)}}")
if {version} == 3:
    window.connect("key-press-event", pressed)
else:
    window.add_controller(controller := Gtk.EventControllerKey())
    controller.connect("key-pressed", pressed)
getattr(window, "show_all", window.present)()
GLib.MainLoop().run()
"""
_QT = """
import itertools
from PyQt6.QtCore import QStringListModel
from PyQt6.QtGui import QShortcut
from PyQt6.QtWidgets import *
app = QApplication(["tree"])
{}
window.show()
app.exec()
"""
_QT_BUTTONS = """
rows, keys = QVBoxLayout(window := QWidget()), itertools.count(1)
rows.setSpacing(0)
for n in range({count}):
    if not n % {columns}:
        row = QHBoxLayout(holder := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        rows.addWidget(holder)
    row.addWidget(last := QPushButton(str(n)))
    last.setFixedWidth(60)
QShortcut("F2", window, activated=lambda: last.setText(f"k{{next(keys)}}"))
"""
_QT_ROWS = """
window = QListView(uniformItemSizes=True)
window.setModel(QStringListModel([str(n) for n in range(100_000)], window))
"""
_PAGE = """data:text/html,<body onkeydown="document.querySelector('button').textContent='k'+(++keys)">
<script>keys=0</script>"""


def rows() -> Iterator[Row]:
    usual, large = {"count": 500, "columns": 20}, {"count": 10_000, "columns": 100}
    for name, script in {
        "GTK 3": GTK.format(version=3, **usual),
        "GTK 4": GTK.format(version=4, **usual),
        "Qt 6": _QT.format(_QT_BUTTONS.format(**usual)),
    }.items():
        with seatproxy.launch([_PYTHON, "-c", script], size=(1800, 1000)) as app:
            yield _row(f"{name}, 500 buttons", small := _time(app))
    page = _PAGE + "".join(f"<button>{n}</button>" for n in range(500))
    with seatproxy.browser.launch(page, size=(1800, 1000)) as browser:
        yield _row("Chromium, 500 buttons", _time(browser))
    with seatproxy.launch([_PYTHON, "-c", _QT.format(_QT_BUTTONS.format(**large))], timeout=60) as app:
        ratio = (seconds := _time(app, 3)) / small
        yield Row(
            "`tree()`, Qt 6, 10,000 buttons", ms(seconds), "500 buttons", f"{ratio:.0f}x", "20x", ratio <= 20
        )
    with seatproxy.launch([_PYTHON, "-c", _QT.format(_QT_ROWS)], size=(1800, 1000)) as app:
        assert "of 100,000" in app.tree()
        yield _row("Qt 6, a list of 100,000 rows", median_time(app.tree, _ROUNDS))


def _row(name: str, seconds: float) -> Row:
    return Row(f"`tree()`, {name}", ms(seconds), "", "", "30 ms", seconds < 0.03)


def _time(app: seatproxy.App, rounds: int = _ROUNDS) -> float:
    keys = itertools.count(1)

    def change() -> None:
        app.press_key("F2")
        app.capture()

    def changed_tree() -> None:
        assert f'button "k{next(keys)}"' in app.tree()

    assert 'button "498"' in app.tree()
    return median_time(changed_tree, rounds, change)
