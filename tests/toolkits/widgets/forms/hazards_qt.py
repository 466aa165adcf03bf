"""Widgets of Qt whose tree is easy to misread.

Usage: hazards_qt.py 6. Each logs `set` with a name and a value.
"""

from contract import log
from PyQt6 import QtCore, QtGui
from PyQt6 import QtWidgets as Qt


def tell(name):
    return lambda value=None: log("set", name=name, value=value)


def named(name, widget):
    widget.setAccessibleName(name)
    layout.addWidget(widget)
    return widget


def slider(name, orientation, **properties):
    widget = named(name, Qt.QSlider(orientation, **properties))
    widget.sliderReleased.connect(lambda: tell(f"{name} released")(widget.sliderPosition()))
    widget.valueChanged.connect(tell(name))


def open_second():
    second.show()


app = Qt.QApplication(["hazards"])
layout = Qt.QVBoxLayout(window := Qt.QWidget(windowTitle="hazards", minimumWidth=400))
named("User", Qt.QLineEdit()).textEdited.connect(tell("User"))
named("Password", Qt.QLineEdit(echoMode=Qt.QLineEdit.EchoMode.Password)).textEdited.connect(tell("Password"))
named(
    "Count",
    Qt.QSpinBox(
        maximum=9_999_999, showGroupSeparator=True, keyboardTracking=False, valueChanged=tell("Count")
    ),
)
named("Price", Qt.QDoubleSpinBox(maximum=1000, keyboardTracking=False, valueChanged=tell("Price")))
named("Notes", Qt.QTextEdit(maximumHeight=50)).setHtml("<p>one</p><p>two<br>three</p>")
slider("Volume", QtCore.Qt.Orientation.Horizontal, maximum=5000)
slider("Lazy", QtCore.Qt.Orientation.Horizontal, maximum=100, tracking=False, invertedAppearance=True)
slider("Height", QtCore.Qt.Orientation.Vertical, maximum=50, minimumHeight=80)
tree = named(
    "Shelves", Qt.QTreeWidget(headerHidden=True, maximumHeight=50, focusPolicy=QtCore.Qt.FocusPolicy.NoFocus)
)
Qt.QTreeWidgetItem(Qt.QTreeWidgetItem(tree, ["Fruit"]), ["Apple"])
rows = named("Rows", Qt.QListWidget(maximumHeight=80, uniformItemSizes=True))
rows.addItems(f"row {number}" for number in range(5000))
rows.itemClicked.connect(lambda item: tell("row")(item.text()))
layout.addWidget(group := Qt.QGroupBox("Folder", checkable=True, toggled=tell("Folder")))
Qt.QVBoxLayout(group).addWidget(custom := Qt.QWidget(accessibleName="Path", minimumHeight=40))
custom.setFocusPolicy(QtCore.Qt.FocusPolicy.StrongFocus)
custom.paintEvent = lambda _: QtGui.QPainter(custom).drawText(4, 20, "drawn words")
layout.addWidget(Qt.QPushButton("Second", clicked=open_second))
second = Qt.QLabel("Elsewhere", windowTitle="second", minimumWidth=200)
window.show()
app.exec()
