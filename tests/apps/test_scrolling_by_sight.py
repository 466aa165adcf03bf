"""An action on words that are out of view scrolls to them, and changes nothing else."""

import pytest

import seatproxy
from seatproxy import expect

pytestmark = pytest.mark.xdist_group("sight")

# A list, and a form that scrolls under the wheel, with fields that would take the wheel for themselves.
TK = """
option add *font {{DejaVu Sans} -14}
proc note {name text} {set file [open $name w]; puts -nonewline $file $text; close $file}
listbox .list -height 10 -width 16 -exportselection 0 -yscrollcommand {note view [.list nearest 0];#}
for {set n 0} {$n < 43} {incr n} {.list insert end "Parcel $n"}
.list selection set 14
.list yview 10
bind .list <<ListboxSelect>> {note chosen [.list curselection]}
canvas .form -width 220 -height 200 -yscrollincrement 20 -scrollregion {0 0 220 700}
.form create window 0 0 -anchor nw -width 220 -window [frame .form.rows]
note changes ""
for {set n 0} {$n < 24} {incr n} {
    set ::v$n 5
    trace add variable ::v$n write "note changes $n;#"
    set kind [switch [expr {$n % 10}] {7 {list ttk::spinbox} 9 {list ttk::combobox} default {list label}}]
    set options "-textvariable ::v$n -values {4 5 6}"
    if {$kind eq "label"} {set options "-text {Setting $n} -anchor w"}
    pack [$kind .form.rows.w$n {*}$options] -fill x -pady 3
    bind .form.rows.w$n <1> "note chosen {setting $n}"
}
foreach {event units} {<4> -1 <5> 1} {
    bind all $event "if {\\[string match .form* %W\\]} {.form yview scroll $units units}"
}
grid .list .form -padx 6 -pady 6 -sticky n
"""
WX = """
import pathlib, wx
app, frame = wx.App(), wx.Frame(None, title="list", size=(400, 320))
rows = wx.ListCtrl(frame, style=wx.LC_REPORT)
rows.InsertColumn(0, "Name", width=200)
for n in range(40):
    rows.Append([f"Parcel {n}"])
rows.Bind(wx.EVT_LIST_ITEM_SELECTED, lambda event: pathlib.Path("chosen").write_text(event.GetText()))
frame.Show()
app.MainLoop()
"""


def test_a_tk_list_and_form_are_scrolled_and_put_back(tmp_path):
    (tmp_path / "form.tcl").write_text(TK)
    with seatproxy.launch(["wish", "form.tcl"], cwd=tmp_path) as app:
        expect(app.locator(ocr="Parcel 10")).to_be_visible()
        before = app.capture().array.copy()
        with pytest.raises(seatproxy.NoMatch):
            app.locator(ocr="Parcel 77").click(timeout=3)
        assert (tmp_path / "view").read_text() == "10"
        assert (app.capture().array == before).all()
        for words, chosen in [("Parcel 42", "42"), ("Parcel 1", "1"), ("Setting 14", "setting 14")]:
            app.locator(ocr=words).click(timeout=30)
            expect.poll((tmp_path / "chosen").read_text).to_equal(chosen)
        assert (tmp_path / "changes").read_text() == ""


def test_a_list_is_put_back_when_the_time_runs_out_midway(tmp_path):
    (tmp_path / "form.tcl").write_text(TK + "grid forget .form")
    with seatproxy.launch(["wish", "form.tcl"], cwd=tmp_path) as app:
        expect(app.locator(ocr="Parcel 10")).to_be_visible()
        with pytest.raises(seatproxy.NoMatch):
            app.locator(ocr="Parcel 77").click(timeout=2)
        assert (tmp_path / "view").read_text() == "10"


def test_the_wheel_is_not_turned_while_a_menu_is_open(tmp_path):
    menu = """
    menu .menu -tearoff 0
    foreach label {Apple Banana Cherry Damson Elder} {.menu add command -label $label}
    bind .list <3> {tk_popup .menu %X %Y}
    foreach event {<4> <5> <MouseWheel>} {bind all $event {note changes wheel}}
    """
    (tmp_path / "form.tcl").write_text(TK + menu)
    with seatproxy.launch(["wish", "form.tcl"], cwd=tmp_path) as app:
        app.locator(ocr="Parcel 11").click(button="right")
        expect(app.locator(ocr="Cherry")).to_be_visible()
        with pytest.raises(seatproxy.NoMatch, match="a menu or popup is open"):
            app.locator(ocr="Quince").click(timeout=5)
        expect(app.locator(ocr="Cherry")).to_be_visible()
        assert (tmp_path / "changes").read_text() == ""


def test_a_wheel_that_zooms_is_turned_back_after_one_notch(tmp_path):
    zoom = """
    pack propagate . 0; grid propagate . 0; . configure -width 460 -height 230
    bind .list <5> {note changes [lappend ::turns down]; .list configure -font {{DejaVu Sans} -20}; break}
    bind .list <4> {note changes [lappend ::turns up]; .list configure -font {{DejaVu Sans} -14}; break}
    grid forget .list .form; place .list -relwidth 1 -relheight 1
    """
    (tmp_path / "form.tcl").write_text(TK + zoom)
    with seatproxy.launch(["wish", "form.tcl"], cwd=tmp_path) as app:
        expect(app.locator(ocr="Parcel 11")).to_be_visible()
        with pytest.raises(seatproxy.NoMatch, match="did not look like scrolling"):
            app.locator(ocr="Quince").click(timeout=6)
        assert (tmp_path / "changes").read_text() == "down up"


def test_a_wx_list_is_scrolled(tmp_path):
    with seatproxy.launch(["/usr/bin/python3", "-c", WX], cwd=tmp_path) as app:
        app.locator(ocr="Parcel 33").click(timeout=30)
        expect.poll((tmp_path / "chosen").read_text).to_equal("Parcel 33")
        # Its source must not be scrolled back to, or the drag would end on another row.
        with pytest.raises(seatproxy.NoMatch, match="Parcel 33"):
            app.locator(ocr="Parcel 33").drag_to(app.locator(ocr="Parcel 12"), timeout=6)


@pytest.mark.parametrize("terminal", [["foot"], ["xterm", "-fa", "DejaVu Sans Mono", "-fs", "11", "-e"]])
def test_a_terminal_is_scrolled_back(terminal):
    script = "echo Needle here; seq -f 'Line %g' 70; sleep 100"
    with seatproxy.launch([*terminal, "sh", "-c", script], home="temporary") as app:
        app.locator(ocr="Needle").click(count=2, timeout=30)
        expect.poll(lambda: app.get_clipboard(primary=True)).to_equal("Needle")
