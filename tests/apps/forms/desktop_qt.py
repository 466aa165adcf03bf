"""A Qt app that hides in the tray when it is closed. With "hidden" it starts there, after any "splash"."""

import importlib
import sys

core, gui, widgets = (
    importlib.import_module(f"PyQt{sys.argv[1]}.Qt{name}") for name in ("Core", "Gui", "Widgets")
)
app = widgets.QApplication(["Mailbox"])
app.setQuitOnLastWindowClosed(not widgets.QSystemTrayIcon.isSystemTrayAvailable())
window = widgets.QWidget(windowTitle="mailbox")


def say(text):
    window.setWindowTitle(text)
    window.show()


def list_recent():
    recent.clear()
    recent.addAction("a_b.txt", lambda: say("recent"))


menu = widgets.QMenu()
menu.addAction(
    "&Notify", lambda: icon.showMessage("New mail", "From Ana", icon.MessageIcon.Critical)
)  # Qt lets no other kind be clicked
menu.addAction("&Web site", lambda: gui.QDesktopServices.openUrl(core.QUrl("https://example.invalid/qt")))
menu.addAction("&About…", lambda: widgets.QMessageBox.about(None, "About", "A modal dialog"))
menu.addAction("Send").setEnabled(False)
menu.addAction("Hidden").setVisible(False)
menu.addAction("Mute").setCheckable(True)
(recent := menu.addMenu("Recent")).aboutToShow.connect(list_recent)
menu.addSeparator()
menu.addAction("Leave the tray", lambda: (say("left"), icon.hide()))
menu.addAction("&Quit", lambda: app.exit(7))

(picture := gui.QPixmap(22, 22)).fill(gui.QColor("red"))
icon = widgets.QSystemTrayIcon(gui.QIcon(picture))
icon.setToolTip("2 unread")
icon.setContextMenu(menu)
icon.activated.connect(lambda reason: say(f"activated {getattr(reason, 'value', reason)}"))
icon.messageClicked.connect(lambda: say("message clicked"))
icon.show()
if "splash" in sys.argv:
    (splash := widgets.QSplashScreen(picture.scaled(200, 100))).setWindowTitle("Loading")
    splash.show()
    core.QTimer.singleShot(300, splash.hide)
if "hidden" not in sys.argv:
    window.show()
sys.exit(app.exec())
