"""Check two colours in Kontrast, a Kirigami app, and write what it says into contrast.txt."""

import sys
from pathlib import Path

import seatproxy
from seatproxy import expect


def run(folder: Path) -> None:
    with seatproxy.launch(["kontrast"], home=folder, size=(900, 650)) as app:
        text, background = app.locator("textbox").first, app.locator("textbox").last
        text.fill("#000000")
        background.fill("#ffffff")
        app.locator("button", "Invert").click()  # which is out of view
        expect(text).to_have_text("#ffffff")
        (folder / "contrast.txt").write_text(app.locator(text="Contrast ratio:").text())


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
