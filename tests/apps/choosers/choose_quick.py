"""F1 to F4 ask for a file, several, a file to save and a folder. Each answer is a line of $ANSWERS."""

import os

from PyQt6.QtCore import QUrl
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtQml import QQmlApplicationEngine

QML = b"""
import QtQuick
import QtQuick.Controls
import QtQuick.Dialogs
ApplicationWindow {
    visible: true; title: "chooser"; width: 760; height: 560
    signal answered(string urls)
    function ask(mode) { files.fileMode = mode; files.open() }
    FileDialog {
        id: files; title: "Pick"
        onAccepted: answered(selectedFiles.map(encodeURI).join(" ")); onRejected: answered("")
    }
    FolderDialog {
        id: folder; title: "Pick"; onAccepted: answered(encodeURI(selectedFolder)); onRejected: answered("")
    }
    Shortcut { sequence: "F1"; onActivated: ask(FileDialog.OpenFile) }
    Shortcut { sequence: "F2"; onActivated: ask(FileDialog.OpenFiles) }
    Shortcut { sequence: "F3"; onActivated: ask(FileDialog.SaveFile) }
    Shortcut { sequence: "F4"; onActivated: folder.open() }
}
"""


def note(urls):
    with open(os.environ["ANSWERS"], "a") as log:
        print(*(QUrl(url).toLocalFile() for url in urls.split()), sep="\t", file=log)


app = QGuiApplication(["chooser"])
engine = QQmlApplicationEngine()
engine.loadData(QML)
(window := engine.rootObjects()[0]).answered.connect(note)
app.exec()
