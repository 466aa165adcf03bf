"""Fill in the form of a Tauri app, tauri_app.py, and save it as FOLDER/ticket.txt."""

import sys
from pathlib import Path

import seatproxy


def run(folder: Path, python: str = sys.executable) -> None:
    with seatproxy.launch([python, Path(__file__).resolve().with_name("tauri_app.py")], home=folder) as app:
        app.locator(label="Subject").fill("Café printer")
        app.locator(label="Priority").select_option("High")
        app.locator(label="Details").fill("No paper.\nNo ink.")
        app.locator(label="Notify me").check()
        app.locator(role="button", name="Save").click()
        seatproxy.expect(app.locator(role="status")).to_have_text("Saved")


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
