"""A link at the start of a wide label, which sets the title, and a spin box with a unit."""

from PyQt6 import QtWidgets as Qt

app = Qt.QApplication(["wide"])
window = Qt.QWidget(windowTitle="wide", minimumWidth=600)
link = Qt.QLabel("<a href='followed'>More</a>", linkActivated=window.setWindowTitle)
form = Qt.QFormLayout(window)
form.addRow(link)
width = Qt.QDoubleSpinBox(suffix=" cm")
width.valueChanged.connect(lambda number: width.setValue(number))  # which adds the digits at once
form.addRow("Width:", width)
window.show()
app.exec()
