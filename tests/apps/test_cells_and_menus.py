"""Writing ranges of cells, quick refusals of menus, and small trees, in LibreOffice."""

import pytest

import seatproxy
from tests.apps import office

NEVER = 3600  # a timeout that the test would not outlive


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    path = office.write_sheet(tmp_path_factory.mktemp("cells") / "costs.fods")
    with office.launch(path) as app:
        yield app, app.locator("document"), path


def test_a_range_is_written_as_given_and_saved(calc):
    app, sheet, path = calc
    lines = 'teh -- i\t12.5\t=B2*2\n"""It"""\t=SUM(B2:C2)\t\nIt'  # typed, Calc would make "the" and "Item"
    held = [["teh -- i", "12.5", "25"], ['"It"', "37.5", ""], ["It", "", ""]]
    assert sheet.fill_cells("A2", lines) == held
    assert sheet.cells_tsv("A2:C4", formulas=True) == lines + "\t\t"
    assert sheet.fill_cells("A1", [[""], ["=1/0"]]) == [[""], ["#UNTOLD"]]
    app.menu("File", "Save")
    seatproxy.expect.poll(path.read_text).to_contain("of:=1/0")
    saved = path.read_text()
    assert 'table:formula="of:=SUM([.B2:.C2])"' in saved and "<text:p>It</text:p>" in saved
    assert "<text:p>Item</text:p>" not in saved


@pytest.mark.parametrize(
    ("start", "rows", "reason"),
    [
        ("E1", [["x"], ["a\nb"]], "a tab or a newline"),
        ("XFD1", "x\ty", "16,384 columns"),
        ("E1", 'x\n"open', "Line 2"),
        ("E1", "", "1 to 5,000 cells"),
        ("E1", ["x"], "list of rows"),
        ("E1", [["x", 1]], "must be a string"),
    ],
)
def test_a_block_that_cannot_be_written_whole_is_not_begun(calc, start, rows, reason):
    _, sheet, _ = calc
    with pytest.raises(seatproxy.Error, match=reason):
        sheet.fill_cells(start, rows)
    assert sheet.cells(start) == [[""]]


def test_a_wrong_or_disabled_item_is_refused_with_the_menus_items(calc):
    app, *_ = calc
    with pytest.raises(seatproxy.NoMatch, match=r'The items are: "Text" >, .*"Cells\.\.\."'):
        app.menu("Format", "Cels", timeout=NEVER)
    with pytest.raises(seatproxy.NoMatch, match='The menu bar has: "File", "Edit"'):
        app.menu("Fromat", timeout=NEVER)
    with pytest.raises(seatproxy.Timeout, match=r'is disabled.*"Redo" \(disabled\)'):
        app.menu("Edit", "Redo", timeout=NEVER)
    assert "menuitem" not in app.tree()
    assert {"Toolbars >", "Status Bar (checked)", "Gallery"} <= set(app.menu_items("View", marked=True))


def test_a_protected_sheet_refuses_the_first_row_and_the_changes_show_its_dialog(calc):
    app, sheet, _ = calc
    app.menu("Tools", "Protect Sheet")
    app.locator("button", "OK").click()
    seatproxy.expect.poll(lambda: len(app.windows) == 1).to_be_truthy()
    app.tree(limit=0)
    with pytest.raises(seatproxy.NotDelivered, match=r"(?s)0 of 2 rows were written.*Protected cells"):
        sheet.fill_cells("G1", "a\nb")
    assert app.tree(changed=True, brief=True).startswith("+ alert")
    assert sheet.cells("G1:G2") == [[""], [""]]


def test_a_centred_line_of_a_slide_is_where_it_is_drawn():
    command = ["soffice", "--nologo", "--impress"]
    with seatproxy.launch(command, home="temporary", window="Impress", size=(1280, 800), timeout=60) as app:
        app.locator("dialog").locator("button", "Close").last.click()
        shape = app.locator(name="PresentationTitle").bounds()
        assert app.locator("text", "Click to add Title").bounds().center[0] == shape.center[0]
