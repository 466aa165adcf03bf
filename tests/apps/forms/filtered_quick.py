"""A Qt Quick list that keeps the rows that its filter takes away. Its argument is Qt's version.

The title names the row that was last clicked.
"""

import importlib
import sys

gui, qml = (importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtGui", "QtQml"))
app = gui.QGuiApplication([])
engine = qml.QQmlApplicationEngine()
engine.loadData(b"""
import QtQuick 2.15
import QtQuick.Controls 2.15

ApplicationWindow {
    id: window
    title: "none"; width: 300; height: 500; visible: true
    property var fruits: ["Apple", "Apricot", "Banana", "Cherry", "Lemon", "Melon", "Peach", "11"]
    header: TextField {
        onTextChanged: {
            for (let at = shown.count - 1; at >= 0; at--)
                if (!shown.get(at).name.includes(text)) shown.remove(at)
            fruits.filter(name => name.includes(text)).forEach((name, at) => {
                if (at >= shown.count || shown.get(at).name !== name) shown.insert(at, {name})
            })
        }
    }
    ListView {
        anchors.fill: parent; reuseItems: true
        model: ListModel { id: shown; Component.onCompleted: fruits.forEach(name => append({name})) }
        delegate: ItemDelegate {
            text: name; width: window.width; hoverEnabled: true; highlighted: hovered
            onClicked: window.title = name
        }
    }
}
""")
app.exec()
