import QtQuick 2.15
import QtQuick.Controls 2.15

ApplicationWindow {
    id: window
    title: "shell"; width: 900; height: 620; visible: true
    function tell(name, value) { log.tell(name, value) }

    menuBar: MenuBar {
        Menu {
            title: "&File"
            MenuItem { text: "&Open"; onTriggered: tell("menu", "Open") }
            Menu {
                title: "Recent"
                MenuItem { text: "a.txt"; onTriggered: tell("menu", "a.txt") }
                MenuItem { text: "b.txt"; onTriggered: tell("menu", "b.txt") }
            }
            MenuItem { text: "Wrap"; checkable: true; onTriggered: tell("Wrap", checked) }
            MenuItem { text: "Print"; enabled: false }
        }
        Menu { title: "Help"; MenuItem { text: "About"; onTriggered: tell("menu", "About") } }
    }

    // Each list has something under it, where its rows claim to be.
    ListView {
        x: 10; y: 10; width: 160; height: 200; clip: true; model: 200
        delegate: ItemDelegate { text: "Row " + index; width: 160; height: 40; onClicked: tell("row", index) }
    }
    Text {
        x: 20; y: 215; font.pixelSize: 15; lineHeight: 1.1; text: Array(19).join("Words under it\n")
        MouseArea { anchors.fill: parent; onClicked: tell("words", 0) }
    }
    ListView {
        x: 180; y: 10; width: 160; height: 200; clip: true; model: 50; cacheBuffer: 0
        delegate: CheckDelegate { text: "Tick " + index; width: 160; height: 40; onClicked: tell("tick", index) }
    }
    ScrollView {
        x: 180; y: 230; width: 160; height: 150; clip: true
        Column {
            spacing: 30
            Label { text: "Settings" }
            Switch { text: "Sound"; onToggled: tell("Sound", checked) }
            Label { text: "Other" }
            TextField { width: 120; Accessible.name: "Nick"; onTextEdited: tell("Nick", text) }
            CheckBox { text: "Deep"; onToggled: tell("Deep", checked) }
            Item { width: 1; height: 400 }
            Button { text: "Far"; onClicked: tell("Far", 0) }
        }
    }
    GridView {
        x: 350; y: 10; width: 240; height: 120; cellWidth: 80; cellHeight: 40; clip: true; model: 90
        delegate: ItemDelegate { text: "G" + index; width: 80; height: 40; onClicked: tell("grid", index) }
    }
    ListView {
        x: 350; y: 470; width: 200; height: 80; clip: true; model: 100
        delegate: Text { text: "Plain " + index; height: 20 }
    }
    Column {
        x: 620; y: 10; spacing: 6
        TabBar {
            width: 240
            TabButton { text: "One"; onClicked: tell("tab", text) }
            TabButton { text: "Two"; onClicked: tell("tab", text) }
        }
        SpinBox { Accessible.name: "Copies"; to: 50; editable: true; onValueModified: tell("Copies", value) }
        SpinBox { Accessible.name: "Pages"; to: 50; onValueModified: tell("Pages", value) }
        Slider { Accessible.name: "Zoom"; to: 10; stepSize: 1; onMoved: tell("Zoom", value) }
        Switch { text: "Dark"; onToggled: tell("Dark", checked) }
        ComboBox { Accessible.name: "Year"; model: Array.from({length: 120}, (_, n) => "Y" + n); onActivated: tell("Year", currentText) }
        Row { spacing: 4
            Button { text: "Modal"; width: 90; onClicked: modal.open() }
            Button { text: "Loose"; width: 90; onClicked: loose.open() }
        }
        Row { spacing: 4
            Button { text: "Drawer"; width: 90; onClicked: drawer.open() }
            Button { text: "Unfocused"; width: 90; onClicked: unfocused.open() }
        }
        Button { text: "Locked"; enabled: false }
        Button { text: "Apply"; onClicked: tell("Apply", 0) }
        Label {
            text: "Target"
            MouseArea { anchors.fill: parent; acceptedButtons: Qt.RightButton; onClicked: context.popup() }
            Menu { id: context; MenuItem { text: "Copy"; onTriggered: tell("menu", "Copy") } }
        }
    }
    Dialog { id: modal; title: "Sure?"; modal: true; focus: true; x: 360; y: 200; standardButtons: Dialog.Ok; onAccepted: tell("accepted", 0) }
    Popup { id: unfocused; modal: true; closePolicy: Popup.NoAutoClose; x: 360; y: 200; Button { text: "Done"; onClicked: unfocused.close() } }
    Dialog { id: loose; title: "Find"; focus: true; closePolicy: Popup.NoAutoClose; x: 360; y: 200; standardButtons: Dialog.Close }
    Drawer {
        id: drawer; width: 200; height: window.height
        Column { ItemDelegate { text: "Inbox"; width: 200; onClicked: { tell("drawer", text); drawer.close() } } ItemDelegate { text: "Sent"; width: 200 } }
    }
}
