"""Shows shell.qml, which has menus, lists and popups. Usage: shell_qt.py 5|6"""

import importlib
import sys
from pathlib import Path

from contract import log

QtCore, QtGui, QtQml = (importlib.import_module(f"PyQt{sys.argv[1]}.Qt{n}") for n in ("Core", "Gui", "Qml"))


class Log(QtCore.QObject):
    @QtCore.pyqtSlot(str, "QVariant")
    def tell(self, name, value):
        log("set", name=name, value=value)


app, engine, told = QtGui.QGuiApplication(["shell"]), QtQml.QQmlApplicationEngine(), Log()
engine.rootContext().setContextProperty("log", told)
engine.load(str(Path(__file__).with_name("shell.qml")))
app.exec()
