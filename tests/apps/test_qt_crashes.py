"""Faults of Qt 6.4 that a person hardly meets, and that would lose an agent its app."""

import subprocess
import time

import pytest

import seatproxy
from seatproxy import expect
from tests.support.probe import APPS

EDITOR = """
from PyQt6.QtWidgets import *
app, window = QApplication([]), QMainWindow()
window.setCentralWidget(QTextEdit())
menu = window.menuBar().addMenu("&File")
menu.addAction("New"), menu.addAction("Open")
menu.addAction("Clear", "F5", app.clipboard().clear)
window.show()
app.exec()
"""


@pytest.mark.parametrize("transport", ["wayland", "xwayland"])
def test_a_paste_from_an_empty_clipboard_does_nothing(transport):
    with seatproxy.launch(["/usr/bin/python3", "-c", EDITOR], home="temporary", transport=transport) as app:
        area = app.locator("textbox")
        app.press_key("ctrl+v")
        app.type_text("unsaved")
        area.click(button="middle")
        if transport == "wayland":  # on X11 the seat keeps what an app gives up
            for key in ("ctrl+a", "ctrl+c", "End", "F5", "ctrl+v"):
                app.press_key(key)
        app.type_text(" work")
        expect(area).to_have_text("unsaved work")
        assert (app.get_clipboard(), app.clipboard_types()) == ("", [])


def test_a_menu_is_not_closed_while_a_frame_callback_is_handled(tmp_path):
    library, source = tmp_path / "slow.so", APPS / "slow_frame_thread.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-Wall", "-Werror", "-o", library, source], check=True)
    spoil_freed_memory = "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"
    env = {"LD_PRELOAD": str(library), "GLIBC_TUNABLES": spoil_freed_memory}
    with seatproxy.launch(["/usr/bin/python3", "-c", EDITOR], home="temporary", env=env) as app:
        for milliseconds in range(0, 60, 3):  # so that Escape meets the callback of the last repaint
            app.press_key("alt+f")
            expect(app.locator("menuitem", "Open")).to_be_visible()
            app.press_key("Down")
            time.sleep(milliseconds / 1000)
            app.press_key("Escape")
            app.press_key("Escape")
        app.type_text("alive")
        expect(app.locator("textbox")).to_have_text("alive")
