"""The order form in Qt 6. tests/support/recording.py says what it holds."""

from ledger import ODD_LABEL, tell
from PyQt6 import QtGui
from PyQt6 import QtWidgets as Qt


def button(label, then=None):
    return Qt.QPushButton(label, clicked=lambda: then() if then else tell(label))


def rename():
    dialog, title = Qt.QDialog(window, windowTitle="Rename"), Qt.QLineEdit("Untitled")
    title.selectAll()
    title.returnPressed.connect(lambda: (tell("Title", title.text()), dialog.accept()))
    Qt.QFormLayout(dialog).addRow("Title:", title)
    dialog.exec()


def open_slip():
    rows = Qt.QFormLayout(slip)
    rows.addRow("Note:", note := Qt.QLineEdit())
    rows.addRow(button("Stamp", lambda: tell("Stamp", note.text())))
    slip.show()


def send():
    tell("Send", name.text(), key.text(), gift.isChecked(), paper.currentText(), notes.toPlainText())


app = Qt.QApplication(["order"])
window = Qt.QMainWindow(windowTitle="order")
file = window.menuBar().addMenu("&File")
file.addAction("&Rename", rename)
file.addMenu("E&xport").addAction("As &PDF…", lambda: tell("PDF"))
name, key = Qt.QLineEdit(), Qt.QLineEdit(echoMode=Qt.QLineEdit.EchoMode.Password)
gift, paper, notes, pages = Qt.QCheckBox("Gift wrap"), Qt.QComboBox(), Qt.QPlainTextEdit(), Qt.QTabWidget()
paper.addItems(["Letter", "Legal", "Tabloid"])
for page, label in {"Front": "Keep", "Back": "Burn"}.items():
    pages.addTab(button(label), page)
window.setCentralWidget(body := Qt.QWidget())
form = Qt.QFormLayout(body)
for row in {"Name:": name, "Key:": key, "Paper:": paper, "Notes:": notes}.items():
    form.addRow(*row)
form.addRow(gift)
form.addRow(pages)
form.addRow(button(ODD_LABEL), button("Send", send))
slip = Qt.QWidget(windowTitle="slip")
QtGui.QShortcut(QtGui.QKeySequence("F7"), window, open_slip)
window.resize(420, 360)
window.show()
app.exec()
