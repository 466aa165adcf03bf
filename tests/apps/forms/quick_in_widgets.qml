import QtQuick
import QtQuick.Controls

Item {
    width: 300; height: 200
    Button { text: "Item"; onClicked: text = "Clicked" }
    Page { y: 100; width: 300; height: 100; Accessible.name: "Unused" }
}
