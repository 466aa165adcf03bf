"""A dialog with words that its tree does not have, a drop-down list, and a table on a page."""

from PyQt5 import QtWidgets

app = QtWidgets.QApplication([])
dialog = QtWidgets.QDialog()
layout = QtWidgets.QVBoxLayout(dialog)
box = QtWidgets.QComboBox()
box.addItems(["Apple", "Pear"])
layout.addWidget(box)
layout.addWidget(QtWidgets.QLineEdit(placeholderText="Enter a search term"))
layout.addWidget(QtWidgets.QCommandLinkButton("Unlimited", "Ends when all words are found"))
layout.addWidget(QtWidgets.QProgressBar(format="Copying files", value=0))
tabs, table = QtWidgets.QTabWidget(), QtWidgets.QTableWidget(3, 2)
table.setItem(0, 0, QtWidgets.QTableWidgetItem("Shortcut"))
tabs.addTab(table, "Keys")
tabs.addTab(QtWidgets.QCheckBox("Decorate"), "Looks")
layout.addWidget(tabs)
dialog.resize(400, 400)
dialog.show()
app.exec()
