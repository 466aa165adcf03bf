"""Which apps have a tree, what is said of those with none, and how LibreOffice's reads."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import seatproxy
from seatproxy import expect
from tests.apps import office
from tests.support import pixels
from tests.support.driven import drive
from tests.support.probe import APPS

FORMS = Path(__file__).parent / "forms"
HELP_UNDER_A_POPUP = """
from PyQt6.QtWidgets import *
app, window, panel = QApplication([]), QMainWindow(), QWidget()
window.setCentralWidget(panel)
column = QVBoxLayout(panel)
column.addWidget(button := QPushButton("Turn", clicked=lambda: window.setWindowTitle("Turned")))
column.addWidget(QTextBrowser(html="<h1>Welcome</h1><p>Keep your <b>fingers</b> still."))
def cover():
    popup.setFixedSize(panel.size())
    popup.popup(panel.mapToGlobal(panel.rect().topLeft()))
popup = QMenu(window)
window.menuBar().addMenu("Help").addAction("Commands", cover)
window.show()
app.exec()
"""


def test_qt_tells_the_text_of_a_browser_and_no_panel_passes_for_a_popup_of_its_size():
    with seatproxy.launch(["/usr/bin/python3", "-c", HELP_UNDER_A_POPUP], home="temporary") as app:
        assert app.locator(text="fingers").text() == "Welcome\nKeep your fingers still."
        app.menu("Help", "Commands")
        app.locator("button", "Turn").click()
        app.wait_for_window("Turned")


def test_accesskit_gives_a_tree_for_a_window_with_no_name_or_size():
    env = {"PYTHONPATH": f"{APPS}:{sysconfig.get_path('platlib')}", "PROBE_LOG": os.devnull}
    with seatproxy.launch(["/usr/bin/python3", "-B", FORMS / "form_accesskit.py"], env=env) as app:
        save = app.locator("button", "Save")
        assert save.bounds() == pixels.find(app.capture().array, "pad")
        assert app.tree().startswith('window "form" [')
        save.click()
        expect(app.locator("text")).to_have_text("Saved")
        with pytest.raises(seatproxy.ExpectationFailed, match="calls every button enabled"):
            expect(save).to_be_enabled(timeout=0.1)


def test_a_missing_part_of_a_bridge_is_named(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    for program in ("java", "javac", "sway", "swaymsg", "Xwayland", "xkbcomp", "dbus-daemon", "setpriv"):
        (folder / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder))  # which has no xprop
    with drive("swing", tmp_path) as driven:
        assert re.fullmatch(r"\.\.\. Java describes .*apt install x11-utils\).*", driven.app.tree())
        with pytest.raises(seatproxy.NoMatch, match="apt install x11-utils"):
            driven.app.locator("button").click(timeout=0.1)
    doctor = subprocess.run([sys.executable, "-m", "seatproxy", "doctor"], capture_output=True, text=True)
    assert re.search(r"warning: Java trees: .*apt install x11-utils\)", doctor.stderr)


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    with office.launch(office.write_sheet(tmp_path_factory.mktemp("calc") / "costs.fods")) as app:
        app.locator("cell", "A1").wait_for()
        yield app


@pytest.mark.xdist_group("calc")
class TestCalc:
    def test_the_tree_has_the_cells_in_view_and_says_what_it_left_out(self, calc):
        tree = calc.tree()
        assert tree.count('menu "File"') == 1
        assert re.search(r'table "Sheet Costs" (focused )?\[', tree)
        cells = re.findall(r'cell "(\w+)" value="(.*?)"', tree)
        assert cells[:4] == [("A1", "Item"), ("B1", "Cost"), ("A2", "Tea"), ("B2", "3")]
        assert len(cells) == 7
        assert re.search(
            r"cut: of 1,048,576 rows and [\d,]+ columns, only .* rows 0 to \d\d, columns 0 to", tree
        )
        for line in (
            'combobox "Font Size" value="10 pt"',
            'text "Sheet 1 of 1"',
            'description="Close Document"',
        ):
            assert line in tree

    def test_cells_buttons_and_menus_are_where_they_are_drawn(self, calc):
        drawn = pixels.find(calc.capture().array, "pad")
        assert tuple(calc.locator("cell", "C3").bounds()) == pytest.approx(tuple(drawn), abs=1)  # a grid line
        pixels.assert_lights_up(calc, calc.locator("button", "Italic"))
        calc.locator("menu", "Data").click(delivery="seat")
        pixels.assert_lights_up(calc, calc.locator("menuitem", "Sort Ascending"))
        calc.press_key("Escape")

    def test_the_tabs_and_lists_of_a_dialog_are_where_they_are_drawn(self, calc):
        calc.press_key("ctrl+1")
        dialog = calc.locator("dialog", "Format Cells")
        pixels.assert_lights_up(calc, dialog.locator("button", "Help"))
        for role, name in (("cell", "Currency"), ("tab", "Font Effects")):
            x, y, width, height = dialog.locator(role, name).bounds()
            calc.click(x + width // 2, y + height // 2)
            assert f'{role} "{name}" selected' in calc.tree()
        dialog.locator("button", "Cancel").click()
        dialog.wait_for("hidden")

    def test_a_dialogs_list_is_chosen_from_and_its_number_filled(self, calc):
        calc.menu("Format", "Page Style...")
        calc.locator("tab", "Page").click()
        assert calc.locator(label="Format").select_option("A5").verified
        assert calc.locator(label="Format").text() == "A5"
        assert calc.locator(label="Page layout").text() == "Right and left"
        expect(calc.locator(label="Width")).to_have_text(re.compile(r"5\.83|14\.8"))
        assert calc.locator(label="Width").fill("7").verified
        calc.locator("button", "Cancel").click()

    def test_a_cell_that_is_cleared_reads_as_empty_before_it_is_left(self, calc):
        cell = calc.locator("table").cell(6, "A")
        for text in ("Cake", "12", "=1+1"):
            cell.fill(text)
            cell.click()
            assert cell.text() and 'cell "A7"' in calc.tree()
            calc.press_key("Delete")
            assert cell.text() == "" and 'cell "A7" focused' in calc.tree()
        cell.fill("Cake")
        assert cell.fill("").verified

    def test_a_cleared_cell_does_not_tell_its_old_text_without_the_formula_bar_or_the_focus(self, calc):
        cell, font_size = calc.locator("table").cell(6, "A"), calc.locator("combobox", "Font Size")
        cell.fill("Cake")
        cell.click()
        calc.press_key("Delete")
        font_size.locator("textbox").click()
        assert (cell.text(), calc.locator("table").cell(1, "A").text()) == ("", "Tea")
        calc.menu("View", "Formula Bar")
        with pytest.raises(seatproxy.Error, match="whether the current cell has been cleared"):
            cell.text()
        calc.menu("View", "Formula Bar")

    def test_no_cell_is_filled_while_one_is_being_edited(self, calc):
        cost, other = (calc.locator("table").cell(row, "B") for row in (1, 8))
        bar = calc.locator("toolbar", "Formula Tool Bar")
        for cell, begin in (
            (cost, lambda: calc.press_key("F2")),
            (other, lambda: calc.type_text("=1+")),
            (cost, lambda: bar.click(position=(600, 20))),
        ):
            cell.click()
            begin()
            with pytest.raises(seatproxy.NotDelivered, match="a cell is being edited"):
                cost.fill("55")
            calc.press_key("Escape")
            assert (cost.text(), other.text()) == ("3", "")

    def test_a_code_that_lost_its_zeros_is_not_verified(self, calc):
        cell = calc.locator("table").cell(7, "A")
        assert cell.fill("0.50").verified
        assert not cell.fill("007").verified and cell.text() == "7"
        cell.fill("")

    def test_a_header_in_the_wrong_case_is_not_taken_for_a_far_column(self, calc):
        sheet = calc.locator("table")
        sheet.cell(0, "C").fill("Qty")
        with pytest.raises(seatproxy.NoMatch, match='both a column QTY and a header "Qty"'):
            sheet.cell(1, "QTY").fill("5", timeout=1)
        sheet.cell(0, "C").fill("")

    def test_any_cell_is_reached_and_a_frozen_one_too(self, calc):
        sheet = calc.locator("table")
        assert (sheet.cell(1, "Cost").text(), sheet.cell(4999, "A").text()) == ("3", "Far")
        sheet.cell(4, "B").fill("=1/0")
        with pytest.raises(seatproxy.Error, match="result Calc does not tell"):
            sheet.cell(4, "B").text()
        assert re.search(r'cell "B5".*\n.*result Calc does not tell', sheet.tree())
        calc.menu("View", "Freeze Cells", "Freeze First Row")
        assert sheet.cell(200_000, "ZZ").fill("farther").verified
        assert sheet.cell(0, "ZZ").fill("Last").verified
        assert re.search(r'cell "ZZ1" value="Last" \[e\d+\] \(.*the frozen ones', sheet.tree(), re.DOTALL)
        assert sheet.cell(200_000, "ZZ").text() == "farther"


def test_writers_paragraphs_read_as_text_and_are_where_they_are_drawn(tmp_path):
    with office.launch(office.write_text(tmp_path / "minutes.fodt"), transport="xwayland") as app:
        expect(app.locator("heading")).to_have_text("Minutes")
        bounds, drawn = app.locator(text="Zoë came.").bounds(), pixels.find(app.capture().array, "pad")
        # A paragraph takes in the page's margins, which are even, and the space above it.
        assert bounds.x + bounds.width / 2 == pytest.approx(drawn.x + drawn.width / 2, abs=1)
        assert bounds.bottom == pytest.approx(drawn.y + drawn.height, abs=1)
        # Writer sets its toolbar and ruler to the heading's style some time after it has loaded.
        expect(app.locator("button", "Bold")).to_be_checked()
        app.press_key("ctrl+Home")
        pixels.assert_lights_up(app, app.locator("button", "Italic"))
        assert "... cut: paragraphs far out of view were not read" in app.tree()
        lines = ["Minutes", "Zoë came.", *(f"Line {number}" for number in range(300))]
        assert app.locator("document").text().splitlines() == lines
        for number in (60, 280, 150):
            app.locator("text", f"Line {number}").click()
            expect(app.locator("text", f"Line {number}")).to_be_focused()
        app.locator(text="Zoë came.").click()
        app.menu("Table", "Insert Table...")
        app.locator("button", "Insert").click()
        for text in ("first", "second"):
            assert app.locator("table").cell(1, 1).fill(text).verified
        assert app.locator("document").locator("text", "second").count() == 1


def test_filling_a_paragraph_never_replaces_the_rest_of_its_document(tmp_path):
    with office.launch(office.write_text(tmp_path / "minutes.fodt")) as app:
        document, paragraph = app.locator("document"), app.locator(text="Zoë came.")
        before = document.text()
        with pytest.raises(seatproxy.UsageError, match="is a whole document"):
            document.fill("")
        with pytest.raises(seatproxy.NotDelivered, match="part of a longer text"):
            paragraph.fill("Zoë left.", delivery="seat")
        assert paragraph.fill("Zoë left.").verified
        assert document.text() == before.replace("came", "left")


def test_a_field_on_a_page_is_labelled_by_its_own_paragraph(tmp_path):
    with office.launch(office.write_form(tmp_path / "form.fodt")) as app:
        assert app.locator(label="City").fill("Oslo").verified
        assert [each.text() for each in app.locator("document").locator("textbox").all()] == [
            "",
            "Oslo",
            "",
        ]


def test_no_cell_is_called_absent_from_gnumerics_undescribed_sheet():
    with seatproxy.launch(["gnumeric"], home="temporary") as app:
        app.type_text("Cake\n")
        for locator in (app.locator(text="Cake"), app.locator("cell")):
            with pytest.raises(seatproxy.ExpectationFailed, match="does not describe what this shows"):
                expect(locator).to_be_hidden(timeout=1)
        expect(app.locator("dialog")).to_be_hidden()


def test_an_adwaita_row_tells_its_choice():
    with seatproxy.launch(["gnome-calculator", "--mode=programming"], home="temporary") as app:
        app.menu("Primary menu", "Preferences")
        row = app.locator("combobox", "Word size")
        assert row.text() == "64-bit"
        assert row.select_option("16-bit").verified
        assert row.text() == "16-bit"


def test_an_app_with_no_tree_says_so_and_nothing_passes_for_absent(tmp_path):
    with drive("tk", tmp_path) as driven:
        assert driven.app.tree().startswith("... the app does not describe this window over AT-SPI.")
        with pytest.raises(seatproxy.ExpectationFailed, match="does not describe"):
            expect(driven.app.locator(text="item 0")).to_be_hidden(timeout=0.1)
