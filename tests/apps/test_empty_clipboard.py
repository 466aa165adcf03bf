"""The agent's clipboard starts empty, which a text area of Qt 6.4 does not survive by itself."""

import pytest

import seatproxy
from seatproxy import expect

EDITOR = """
from PyQt6.QtWidgets import *
app, window = QApplication([]), QMainWindow()
window.setCentralWidget(QTextEdit())
window.show()
app.exec()
"""


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_paste_before_any_copy_does_nothing(transport):
    with seatproxy.launch(["/usr/bin/python3", "-c", EDITOR], home="temporary", transport=transport) as app:
        area = app.locator("textbox")
        app.press_key("ctrl+v")
        app.type_text("unsaved")
        area.click(button="middle")
        app.type_text(" work")
        expect(area).to_have_text("unsaved work")
        assert (app.get_clipboard(), app.clipboard_types()) == ("", [])
