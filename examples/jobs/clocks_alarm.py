"""Set an alarm in GNOME Clocks, a libadwaita app. The folder becomes its home, and so gets its settings."""

import sys
from pathlib import Path

import seatproxy
from seatproxy import expect


def run(folder: Path) -> None:
    with seatproxy.launch(["gnome-clocks"], home=folder, env={"GSETTINGS_BACKEND": "keyfile"}) as app:
        app.locator("tab", "Alarms").click()
        app.locator("button", "Add Alarm").first.click()
        dialog = app.locator("dialog", "New Alarm")
        dialog.locator("spinbutton").nth(1).set_value(45)
        dialog.locator("textbox", "Name").fill("Run")
        dialog.locator("combobox", "Ring Duration").select_option("10 minutes")
        dialog.locator("button", "Add").click()
        expect(app.locator("text", "Run")).to_be_visible()


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
