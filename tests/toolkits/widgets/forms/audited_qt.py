"""A form to audit, in Qt. Usage: audited_qt.py 5|6. test_audit.py says what it has."""

import importlib
import sys

QtCore, QtGui, Qt = (
    importlib.import_module(f"PyQt{sys.argv[1]}.Qt{name}") for name in ("Core", "Gui", "Widgets")
)


class Painted(Qt.QWidget):
    def paintEvent(self, _):
        QtGui.QPainter(self).drawText(4, 20, "Painted words")


app, window = Qt.QApplication([]), Qt.QWidget(windowTitle="audited")
form = Qt.QFormLayout(window)
form.addRow("&Name:", Qt.QLineEdit())
form.addRow("&Copies:", Qt.QSpinBox())
form.addRow(Qt.QCheckBox("Subscribe"))
form.addRow(save := Qt.QPushButton("Save"))
form.addRow(Qt.QPushButton("Locked", enabled=False))


def add_faults():
    form.addRow(Qt.QPushButton())
    form.addRow(Qt.QLineEdit())
    form.addRow(city := Qt.QLabel("City:"))
    form.addRow(Qt.QLabel("Street:"), street := Qt.QLineEdit())
    city.setBuddy(street)
    form.addRow(Painted(minimumHeight=30))
    form.addRow(Qt.QPushButton("Publish", accessibleName="Discard"))
    form.addRow(Qt.QPushButton("Skipped", focusPolicy=QtCore.Qt.FocusPolicy.NoFocus))


save.clicked.connect(add_faults)
window.resize(360, 440)
window.show()
app.exec()
