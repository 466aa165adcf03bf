"""A dialog with words that its tree does not have, and a drop-down list."""

from PyQt6 import QtWidgets

app = QtWidgets.QApplication([])
dialog = QtWidgets.QDialog()
layout = QtWidgets.QVBoxLayout(dialog)
box = QtWidgets.QComboBox()
box.addItems(["Apple", "Pear"])
layout.addWidget(box)
layout.addWidget(QtWidgets.QLineEdit(placeholderText="Enter a search term"))
layout.addWidget(QtWidgets.QCommandLinkButton("Unlimited", "Ends when all words are found"))
layout.addWidget(QtWidgets.QProgressBar(format="Copying files", value=0))
dialog.resize(400, 240)
dialog.show()
app.exec()
