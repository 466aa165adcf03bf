import QtQuick
import QtQuick.Controls

ApplicationWindow {
    title: "quick"; width: 520; height: 420; visible: true

    // Before the list, so that the order of the tree does not say which is on top.
    Button { text: "Delete all"; x: 10; y: 215; width: 240; onClicked: log.tell("Delete all", null) }
    ListView {
        x: 10; y: 10; width: 240; height: 200; clip: true; model: 200
        delegate: ItemDelegate { text: "Row " + index; width: 240; onClicked: log.tell("row", index) }
    }
    Column {
        x: 270; y: 10; spacing: 8
        Text { text: "Plain words"; font.pixelSize: 15 }
        Slider {
            Accessible.name: "Volume"; from: 0; to: 100; stepSize: 1
            onMoved: log.tell("moved", Math.round(value))
            onPressedChanged: if (!pressed) log.tell("released", Math.round(value))
        }
        TextField { Accessible.name: "Name"; onTextEdited: log.tell("Name", text) }
        ComboBox { Accessible.name: "Size"; model: ["Small", "Medium", "Large"]; onActivated: log.tell("Size", currentText) }
        CheckBox { text: "Bold"; onToggled: log.tell("Bold", checked) }
        Button { text: "Ask"; onClicked: question.open() }
        Button { text: "Apply"; onClicked: log.tell("Apply", null) }
        Button { text: "More"; onClicked: more.open(); Menu { id: more; MenuItem { text: "Rename"; onTriggered: log.tell("menu", text) } } }
    }
    Dialog {
        id: question; title: "Sure?"; modal: true; x: 20; y: 280; standardButtons: Dialog.Ok
        onAccepted: log.tell("accepted", null)
    }
}
