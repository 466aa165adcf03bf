"""A window with a menu bar, and a second one whose title is also the name of a button. Logs what happens."""

import sys

from PyQt6 import QtWidgets as Qt


def note(text):
    with open(sys.argv[1], "a") as log:
        print(text, file=log)


class Second(Qt.QWidget):
    def closeEvent(self, event):
        note("closed")


app = Qt.QApplication([])
main = Qt.QMainWindow(windowTitle="main")
main.menuBar().addMenu("&File").addAction("Export", lambda: note("export"))
main.setCentralWidget(body := Qt.QWidget())
field = Qt.QLineEdit(body, accessibleName="Field")
# The second window's title bar covers the middle of this one.
Qt.QPushButton("Under", body, clicked=lambda: note("under")).setGeometry(250, 130, 100, 60)
main.show()
field.setFocus()
second = Second(windowTitle="Publish")
Qt.QPushButton("Publish", second, clicked=lambda: note("publish")).setGeometry(90, 30, 120, 40)
second.resize(300, 100)
second.show()
app.exec()
