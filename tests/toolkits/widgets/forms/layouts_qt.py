"""Forms in Qt that are laid out or edited in less usual ways, one to a tab. Few labels are related.

Usage: layouts_qt.py 5|6. Each widget logs `set` with a name and a value.
"""

import importlib
import sys
import unicodedata

from contract import log

QtCore, Qt = (importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtCore", "QtWidgets"))
Core = QtCore.Qt


def tell(name):
    return lambda value=None: log("set", name=name, value=value)


def entry(name, completions=()):
    widget = Qt.QLineEdit(textChanged=tell(name))
    if completions:
        widget.setCompleter(Qt.QCompleter(completions, widget))
        widget.completer().activated.connect(tell(f"{name} completed"))
    return widget


def combo(name, *items, **properties):
    widget = Qt.QComboBox(**properties)
    widget.addItems(items)
    widget.textActivated.connect(tell(name))
    return widget


def ticks(name):
    widget = Qt.QListWidget(accessibleName=name, maximumHeight=60)
    for text in ("Milk", "Tea"):
        Qt.QListWidgetItem(text, widget).setCheckState(Core.CheckState.Unchecked)
    Qt.QListWidgetItem("Plain", widget)
    widget.itemChanged.connect(lambda item: tell(item.text())(item.checkState() == Core.CheckState.Checked))
    return widget


def table(name, rows, columns):
    widget = Qt.QTableWidget(rows, columns, accessibleName=name)
    widget.setHorizontalHeaderLabels([f"Col {column}" for column in range(columns)])
    for row in range(rows):
        for column in range(columns):
            widget.setItem(row, column, Qt.QTableWidgetItem(f"{row}:{column}"))
    widget.itemClicked.connect(lambda item: tell(name)(item.text()))
    return widget


def moment(name, kind, form, **properties):
    widget = kind(displayFormat=form, keyboardTracking=False, **properties)
    widget.setDateTime(QtCore.QDateTime(2020, 2, 10, 8, 30))
    widget.dateTimeChanged.connect(lambda _: tell(name)(widget.text()))
    return widget


def page(title, *rows, direction=Core.LayoutDirection.LeftToRight):
    grid = Qt.QGridLayout(body := Qt.QWidget(layoutDirection=direction))
    for row, widgets in enumerate(rows):
        for column, each in enumerate(widgets):
            span = -1 if len(widgets) == 1 else 1
            grid.addWidget(Qt.QLabel(each) if isinstance(each, str) else each, row, column, 1, span)
    grid.setRowStretch(len(rows), 1)
    tabs.addTab(body, title)


app = Qt.QApplication(["layouts"])
tabs = Qt.QTabWidget(windowTitle="layouts")
page(
    "Mirrored",
    ["שם", entry("first"), "עיר", entry("city")],
    ["גודל", combo("size", "S", "M", editable=True), "כמות", Qt.QSpinBox(valueChanged=tell("count"))],
    ["עוצמה", Qt.QSlider(Core.Orientation.Horizontal, valueChanged=tell("volume"))],
    [Qt.QCheckBox("Bold", clicked=tell("Bold"))],
    [ticks("Ticks")],
    [table("Narrow", 2, 3)],
    [table("Wide", 60, 30)],
    direction=Core.LayoutDirection.RightToLeft,
)
page("After", [entry("x"), "X", entry("y"), "Y"], [entry("z"), "Z"], [entry("depth"), "Depth"])
page(
    "Grid",
    ["", "Least", "Most"],
    ["Width", entry("least width"), entry("most width")],
    ["Height", entry("least height"), entry("most height")],
)
(old := Qt.QLabel("Old:")).setBuddy(old_width := entry("old width"))
(new := Qt.QLabel("New:")).setBuddy(new_width := entry("new width"))
page(
    "Sizes",
    ["", "Width:", "", "Height:"],
    [old, old_width, "x", entry("old height")],
    [new, new_width, "x", entry("new height")],
)
tabs.addTab(notes := Qt.QWidget(), "Notes")
for widget, box in (
    (entry("source"), (4, 0, 480, 96)),
    (Qt.QLabel("Note"), (6, 112, 90, 18)),
    (Qt.QPushButton("Clear"), (380, 104, 100, 34)),
    (entry("note"), (4, 144, 480, 60)),
):
    widget.setParent(notes)
    widget.setGeometry(*box)
page("Chosen", ["Name", entry("name")], [combo("kind", "Home", "Work"), entry("phone")])
decomposed = unicodedata.normalize("NFD", "Café")
page(
    "Values",
    ["Day", moment("day", Qt.QDateEdit, "yyyy-MM-dd")],
    ["Due", moment("due", Qt.QDateEdit, "d/M/yyyy", calendarPopup=True)],
    ["Start", moment("start", Qt.QDateTimeEdit, "dd MMM yyyy hh:mm")],
    ["Fruit", entry("fruit", ["Apple", "Apple pie", "Apricot"])],
    [decomposed, combo("drink", "Tea", decomposed, "Thé")],
    [Qt.QPushButton(f"{decomposed} noir", clicked=lambda: tell("noir")())],
    [ticks("Ticks")],
)
gapped, holding = table("Gapped", 4, 4), table("Holding", 20, 3)
gapped.hideRow(0)
gapped.hideColumn(1)
holding.setColumnWidth(1, 60)
for row in (0, 1, 19):
    holding.takeItem(row, 1)
holding.setCellWidget(0, 1, combo("in cell", "Red", "Green"))
holding.setCellWidget(19, 1, Qt.QPushButton("Drop"))
page("Tables", [gapped], [holding])
tabs.resize(520, 620)
tabs.show()
app.exec()
