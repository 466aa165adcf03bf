"""Shows quick.qml. Usage: quick_qt.py 6. tests/apps/test_claims.py says what it holds."""

from pathlib import Path

from contract import log
from PyQt6 import QtCore, QtGui, QtQml


class Log(QtCore.QObject):
    @QtCore.pyqtSlot(str, "QVariant")
    def tell(self, name, value):
        log("set", name=name, value=value)


app, engine, told = QtGui.QGuiApplication(["quick"]), QtQml.QQmlApplicationEngine(), Log()
engine.rootContext().setContextProperty("log", told)
engine.load(str(Path(__file__).with_name("quick.qml")))
app.exec()
