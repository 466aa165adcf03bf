"""Fill in the form of a Flutter app, flutter_app.py, and save it as FOLDER/booking.txt."""

import sys
from pathlib import Path

import seatproxy


def run(folder: Path, python: str = sys.executable) -> None:
    with seatproxy.launch([python, Path(__file__).resolve().with_name("flutter_app.py")], home=folder) as app:
        app.locator(label="Guest").fill("Zoë")
        app.locator(label="Room").select_option("Double")
        app.locator(label="Breakfast").check()
        app.locator(role="button", name="Book").click()
        app.locator(role="button", name="Confirm").click()
        app.locator(text="Booked").wait_for()


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
