"""F1 to F4 ask for a file, several, a file to save and a folder. Each answer is a line of $ANSWERS."""

import importlib
import os
import sys

Qt, gui = (importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtWidgets", "QtGui"))
Shortcut = getattr(gui, "QShortcut", None) or Qt.QShortcut
ASK = {
    "F1": lambda: [Qt.QFileDialog.getOpenFileName(window, "Pick")[0]],
    "F2": lambda: Qt.QFileDialog.getOpenFileNames(window, "Pick")[0],
    "F3": lambda: [Qt.QFileDialog.getSaveFileName(window, "Pick", "untitled.txt")[0]],
    "F4": lambda: [Qt.QFileDialog.getExistingDirectory(window, "Pick")],
}


def note(paths):
    with open(os.environ["ANSWERS"], "a") as log:
        print(*paths, sep="\t", file=log)


app = Qt.QApplication(["chooser"])
window = Qt.QPlainTextEdit(windowTitle="chooser")
for key, ask in ASK.items():
    Shortcut(gui.QKeySequence(key), window).activated.connect(lambda ask=ask: note(ask()))
window.show()
app.exec()
