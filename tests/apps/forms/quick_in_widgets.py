"""A window of Qt Widgets with a page of Qt Quick in it."""

import sys

from PyQt6 import QtCore, QtQuickWidgets, QtWidgets

app = QtWidgets.QApplication(["embedded"])
window, view = QtWidgets.QWidget(), QtQuickWidgets.QQuickWidget(objectName="sidebar")
view.setSource(QtCore.QUrl.fromLocalFile(sys.argv[1]))
layout = QtWidgets.QVBoxLayout(window)
layout.addWidget(view)
layout.addWidget(QtWidgets.QPushButton("Widget"))
window.show()
app.exec()
