"""Who is shown, and who gets the keys, when an app has a dialog open."""

import contextlib
from pathlib import Path

import pytest

import seatproxy
from tests.support.leftovers import eventually

SCRIPT = Path(__file__).with_name("dialogs.py")
BLUE, RED = (0, 0, 255), (255, 0, 0)


@contextlib.contextmanager
def two_windows(tmp_path, toolkit, transport, *options):
    log = tmp_path / "typed"
    command = ["/usr/bin/python3", str(SCRIPT), toolkit, str(log), *options]
    with seatproxy.launch(command, transport=transport, env={"HOME": str(tmp_path)}) as app:
        yield app, log, app.wait_for_window("main"), app.wait_for_window("dialog")


def shows_both(app):
    array = app.capture().array
    return tuple(array[200, 300]) == RED and tuple(array[380, 50]) == BLUE


@pytest.mark.parametrize(
    ("toolkit", "transport", "options"),
    [
        ("qt5", "xwayland", "dialog-first"),
        ("qt6", "xwayland", "dialog-first parentless"),
        ("qt5", "wayland", "dialog-first"),
        ("qt6", "wayland", "dialog-first"),
        ("qt6", "wayland", "main-first"),
        ("qt5", "wayland", "main-first parentless"),
        ("qt6", "wayland", "dialog-first parentless"),
        ("gtk3", "xwayland", "dialog-first"),
        ("gtk3", "wayland", "dialog-first"),
        ("gtk4", "wayland", "dialog-first"),
        ("gtk3", "wayland", "main-first"),
    ],
)
def test_a_modal_dialog_keeps_the_input_from_its_parent(tmp_path, toolkit, transport, options):
    with two_windows(tmp_path, toolkit, transport, "modal", *options.split()) as (app, log, main, dialog):
        assert shows_both(app)
        app.type_text("a")
        main.activate()
        app.click(50, 380)
        app.type_text("b")
        assert shows_both(app)
        assert [window.title for window in app.windows if window.active] == ["dialog"]
        assert log.read_text() == "dialog: ab"
        with pytest.raises(seatproxy.NotDelivered, match="blocks"):
            app.drop_files([log], 50, 380)
        dialog.close()
        assert eventually(lambda: len(app.windows) == 1)
        app.type_text("c")
        assert log.read_text() == "main: c"


@pytest.mark.parametrize(
    ("toolkit", "transport", "order"),
    [
        ("gtk3", "wayland", "main-first"),
        ("qt5", "xwayland", "main-first"),
        ("qt6", "wayland", "main-first"),
        ("qt5", "wayland", "dialog-first"),
    ],
)
def test_a_click_moves_the_keyboard_to_and_from_a_modeless_dialog(tmp_path, toolkit, transport, order):
    with two_windows(tmp_path, toolkit, transport, order) as (app, log, _, _):
        for point, title in ((50, 380), "main"), ((300, 200), "dialog"):
            app.click(*point)
            app.type_text("a")
            assert log.read_text() == f"{title}: a"
            assert shows_both(app)


def test_closing_a_window_that_a_modal_dialog_blocks_is_an_error(tmp_path):
    with (
        two_windows(tmp_path, "gtk3", "wayland", "modal") as (_, _, main, _),
        pytest.raises(seatproxy.NotDelivered, match="modal dialog 'dialog' blocks it"),
    ):
        main.close()


def test_a_sandboxed_qt_dialog_is_known_to_be_modal():
    command = ["/usr/bin/python3", "-c", SCRIPT.read_text(), "qt6", "/dev/null", "modal"]
    with seatproxy.launch(command, sandbox=True) as app:
        app.wait_for_window("dialog")
        app.wait_for_window("main").activate()
        assert [window.title for window in app.windows if window.active] == ["dialog"]


NESTED = """
import importlib, sys
widgets = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")
app, log = widgets.QApplication(sys.argv[:1]), open(sys.argv[2], "w", buffering=1)

class Field(widgets.QLineEdit):
    def keyReleaseEvent(self, event):
        if event.nativeScanCode() > 255:
            print("stray key", file=log)

    def focusInEvent(self, event):
        print("focus", self.window().windowTitle(), file=log)

def show(window, title):
    window.setWindowTitle(title)
    field = Field(window)
    field.returnPressed.connect(lambda: show(widgets.QDialog(window, modal=True), field.text()))
    window.show()
    return window

windows = [show(widgets.QWidget(), title) for title in ("other", "main")]
app.exec()
"""


@pytest.mark.parametrize("version", ["5", "6"])
def test_qt_dialogs_block_each_other_and_unrelated_windows_and_the_app_sees_no_check(tmp_path, version):
    def active_after_activating(window):
        window.activate()
        return next(each.title for each in app.windows if each.active)

    log = tmp_path / "log"
    with seatproxy.launch(["/usr/bin/python3", "-c", NESTED, version, str(log)], home="temporary") as app:
        other, main = app.wait_for_window("other"), app.wait_for_window("main")
        assert [active_after_activating(each) for each in (other, main)] == ["other", "main"]
        app.set_clipboard("second")
        app.type_text("first\n")
        first = app.wait_for_window("first")
        app.press_key("ctrl+v")
        app.press_key("Enter")
        second = app.wait_for_window("second")
        assert {active_after_activating(each) for each in (other, main, first)} == {"second"}
        second.close()
        assert eventually(lambda: len(app.windows) == 3)
        assert active_after_activating(other) == "first"
        app.capture()
        assert log.read_text().split("\n")[-5:] == [
            "focus main",
            "focus first",
            "focus second",
            "focus first",
            "",
        ]
