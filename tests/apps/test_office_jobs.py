"""The jobs in examples/jobs on LibreOffice and Swing, each judged by the file it leaves."""

import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import seatproxy
from tests.apps import office

JOBS = Path(__file__).parents[2] / "examples/jobs"


def run(job, out):
    """The job is given the folder, and is to leave that file there."""
    subprocess.run([sys.executable, JOBS / job, out.parent], check=True)
    return out


def test_calc_enters_a_formula_and_saves_an_xlsx(tmp_path):
    with zipfile.ZipFile(run("calc_formula.py", tmp_path / "sum.xlsx")) as book:
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    cells = {c.get("r"): (c.findtext("{*}f"), c.findtext("{*}v")) for c in sheet.iterfind(".//{*}c")}
    assert cells == {"A1": (None, "19"), "A2": (None, "23"), "A3": ("SUM(A1:A2)", "42")}


def test_writer_styles_a_heading_and_exports_a_pdf(tmp_path):
    command = ["pdftohtml", "-xml", "-stdout", run("writer_pdf.py", tmp_path / "minutes.pdf")]
    pdf = ElementTree.fromstring(subprocess.check_output(command))
    heading, body = lines = pdf.findall("page/text")
    assert ["".join(line.itertext()) for line in lines] == ["Minutes", "All were present."]
    assert int(heading.get("height")) > int(body.get("height"))
    assert [item.text for item in pdf.iterfind("outline/item")] == ["Minutes"]  # only a heading gets there


def test_writer_asks_before_it_quits_and_finishes_its_save_before_it_is_stopped(tmp_path):
    path = office.write_text(tmp_path / "long.fodt")
    path.write_text(
        path.read_text().replace("</office:text>", "<text:p>More</text:p>" * 8000 + "</office:text>")
    )
    with office.launch(path) as app:
        app.type_text("Marker")
        with pytest.raises(seatproxy.NotDelivered, match="Save Document"):
            app.quit()
        app.locator("button", "Cancel").click()
        app.capture()
        app.press_key("ctrl+s")
    assert "Marker" in path.read_text()


def test_a_swing_form_is_filled_and_saved(tmp_path):
    assert run("swing_form.py", tmp_path / "order.txt").read_text().splitlines() == [
        "customer=Café Zoë",
        "paper=A4",
        "copies=42",
        "quality=80",
        "stapled=true",
        "pages=12",
    ]
