"""The form that tests/apps/test_relations_and_reads.py describes, in Qt."""

import importlib
import sys

from contract import log

Qt = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")


def box(*children, upright=False):
    layout = (Qt.QVBoxLayout if upright else Qt.QHBoxLayout)(holder := Qt.QWidget())
    for child in children:
        layout.addWidget(child)
    return holder


def button(label, name=None):
    return Qt.QPushButton(label, clicked=lambda: log("clicked", name=name or label))


def entry(name, **properties):
    return Qt.QLineEdit(textChanged=lambda text: log("changed", name=name, text=text), **properties)


def choice(names):
    (made := Qt.QComboBox()).addItems(names)
    return made


def task(name):
    Qt.QHBoxLayout(group := Qt.QGroupBox("Task")).addWidget(
        box(Qt.QLabel(name), button("Edit", f"Edit {name}"))
    )
    return group


app = Qt.QApplication([])
tabs, far, tree, table = Qt.QTabWidget(), Qt.QScrollArea(), Qt.QTreeWidget(), Qt.QTableWidget(300, 3)
for name in ("Front", "Back"):
    tabs.addTab(Qt.QLabel(f"On {name}"), name)
far.setWidget(box(*(button(f"Row {n}") for n in range(30)), upright=True))
Qt.QTreeWidgetItem(Qt.QTreeWidgetItem(tree, ["More"]), ["Details"])
for row in range(300):
    for column in range(3):
        table.setItem(row, column, Qt.QTableWidgetItem(f"{row}.{column}"))
main = Qt.QMainWindow(windowTitle="Main")
main.setCentralWidget(
    box(
        box(Qt.QLabel("From"), entry("from"), Qt.QLabel("To"), entry("to")),
        box(entry("search", placeholderText="Search"), Qt.QCheckBox("Agree")),
        box(choice(["Red", "Green", "Blue"]), choice([f"Size {n}" for n in range(60)])),
        *(task("Milk"), task("Tea"), box(tabs, Qt.QSlider(value=40), far), box(tree, table)),
        box(Qt.QPushButton("Locked", enabled=False), Qt.QLineEdit(toolTip="Search")),  # no placeholder
        upright=True,
    )
)
file = main.menuBar().addMenu("File")
file.addAction("New")
recent = file.addMenu("Recent")
file.addAction("Quit")
for name in ("One", "Two"):
    recent.addAction(name)
file.triggered.connect(lambda: log("clicked", name="item"))
other = box(entry("other"), button("Edit", "Edit other"))
other.setWindowTitle("Other")
other.show()
main.show()
app.exec()
