"""Fields that do not let their text be replaced, a slider with a distant label, and a box with groups."""

from PyQt6 import QtCore, QtGui, QtWidgets


class Lenient(QtWidgets.QLineEdit):
    """Leaves Ctrl+A to the window."""

    def event(self, event):
        return event.type() != QtCore.QEvent.Type.ShortcutOverride and super().event(event)


def add_a_row():
    if title.hasFocus():
        title.setText("New"), other.setFocus()


app, window = QtWidgets.QApplication([]), QtWidgets.QWidget()
form = QtWidgets.QFormLayout(window)
form.addRow("Other", other := QtWidgets.QLineEdit())
form.addRow("Title", title := Lenient("Old"))
form.addRow("Note", Lenient("Old"))
form.addRow("Essay", Lenient("So long that a click puts the caret in the middle of it. " * 3))
QtGui.QShortcut(QtGui.QKeySequence("ctrl+a"), window, add_a_row)
row, group = QtWidgets.QHBoxLayout(), QtWidgets.QGroupBox("Tone")
QtWidgets.QHBoxLayout(group).addWidget(QtWidgets.QLabel("Slide"))
row.addWidget(group), row.addWidget(QtWidgets.QSlider(QtCore.Qt.Orientation.Horizontal, minimumHeight=90))
form.addRow(row)
form.addRow("Voice", box := QtWidgets.QComboBox())
(piano := QtGui.QStandardItem("Piano")).appendRow(QtGui.QStandardItem("Grand"))
(voices := QtGui.QStandardItemModel()).appendRow(piano)
box.setModel(voices), box.setView(QtWidgets.QTreeView(headerHidden=True))
window.show()
app.exec()
