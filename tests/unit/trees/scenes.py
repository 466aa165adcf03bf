"""The apps that are recorded.

Each function launches one, and yields a name for each state that it puts it in. A recording is named
after its key in SCENES, without any "+" and what follows, and that state.
"""

import functools
from pathlib import Path

import seatproxy
from tests.apps import embedded, office
from tests.support.driven import drive
from tests.toolkits.widgets.form import launched, open_form

FORMS = Path(__file__).parents[2] / "apps" / "forms"


def form(toolkit, folder):
    with open_form(toolkit, folder) as driven:
        app = driven.app
        yield app, "form"
        app.locator(name="Menu").click()
        app.locator(name="Alpha").wait_for()
        yield app, "popup"
        app.locator(name="Alpha").click()
        app.locator("button", "Many").click()
        app.locator(name="row 1").first.wait_for()
        yield app, "rows"


def controls(toolkit, folder):
    with launched(toolkit, folder, "controls") as driven:
        driven.app.locator("button", "Apply").wait_for()
        yield driven.app, "controls"


def hazards(toolkit, folder):
    with launched(toolkit, folder, "hazards") as driven:
        app = driven.app
        app.locator("slider").first.wait_for()
        if toolkit == "qt6":
            app.locator("button", "Second").click()
            app.wait_for_window("second")
            app.wait_for_window("hazards").activate()
        yield app, "hazards"


def quick(folder):
    with launched("qt6", folder, "quick") as driven:
        app = driven.app
        yield app, "list"
        app.click(*app.locator("button", "Ask").bounds().center)
        yield app, "dialog"


def swing(folder):
    with drive("swing", folder) as driven:
        driven.app.locator(name="pad").wait_for()
        driven.click("menu", button="right")
        driven.app.locator(name="Alpha").wait_for()
        yield driven.app, "menu"


def webkit(folder):
    with embedded.webkit("form", folder) as driven:
        driven.app.locator("button", "Save").wait_for()
        yield driven.app, "form"


def flutter(folder):
    with embedded.flutter(folder) as driven:
        yield driven.app, "form"


def calc(folder):
    with office.launch(office.write_sheet(folder / "costs.fods")) as app:
        app.locator("cell", "A1").wait_for()
        yield app, "sheet"
        app.press_key("ctrl+1")
        app.locator("dialog", "Format Cells").wait_for()
        yield app, "dialog"


def writer(folder):
    with office.launch(office.write_text(folder / "minutes.fodt")) as app:
        app.locator("heading").wait_for()
        yield app, "text"


def program(command, folder, key=None):
    """As it starts, and with what the key opens."""
    with seatproxy.launch(command, home="temporary", cwd=folder, timeout=90) as app:
        app.tree()
        yield app, "window"
        if key:
            app.press_key(key)
            app.wait_idle()
            yield app, "dialog"


def script(name):
    return functools.partial(program, ["/usr/bin/python3", "-B", str(FORMS / name)])


SCENES = {
    **{name: functools.partial(form, name) for name in ("gtk3", "gtk4", "qt6", "chromium", "firefox")},
    **{
        f"{name}+controls": functools.partial(controls, name)
        for name in ("gtk3", "gtk4", "qt5-x11", "chromium")
    },
    **{f"{name}+hazards": functools.partial(hazards, name) for name in ("gtk3", "gtk4", "qt6", "chromium")},
    "quick": quick,
    "swing": swing,
    "calc": calc,
    "writer": writer,
    "gtk2": functools.partial(program, ["gtk-demo"]),
    "mousepad": functools.partial(program, ["mousepad"], key="ctrl+r"),
    "calculator": functools.partial(program, ["gnome-calculator"]),
    "gnumeric": functools.partial(program, ["gnumeric"], key="ctrl+1"),
    "speedcrunch": functools.partial(program, ["speedcrunch"]),
    "drawn": script("drawn_gtk.py"),
    "webkit": webkit,
    "flutter": flutter,
    "wx": script("list_wx.py"),
}
