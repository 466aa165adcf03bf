"""Launches the apps whose widgets are a tree embedded in a window of GTK's: WebKitGTK's and Flutter's."""

import contextlib
from pathlib import Path

import seatproxy
from tests.support.driven import Driven
from tests.support.probe import Probe
from tests.toolkits.widgets.form import Form

FORMS = Path(__file__).parent / "forms"
_TOOLKITS = Path(__file__).parents[2] / "build" / "toolkits"  # which `make test-apps` installs
PYTHON = str(_TOOLKITS / "bin" / "python")
LIBRARIES = {"LD_LIBRARY_PATH": str(_TOOLKITS / "lib")}


def webkit_command(address, gtk="3"):
    return ["/usr/bin/python3", "-B", str(FORMS / "page_webkit.py"), gtk, address]


@contextlib.contextmanager
def webkit(kind, folder, gtk="3", **options):
    """One of the browsers' forms, with WebKit's own sandbox on."""
    with Form("chromium", folder, kind) as form:
        address = form.command[1].removeprefix("--app=")
        with seatproxy.launch(webkit_command(address, gtk), env=form.env, timeout=30, **options) as app:
            yield Driven(app, form)


@contextlib.contextmanager
def flutter(folder):
    command = [PYTHON, "-B", FORMS / "form_flutter.py"]
    with (
        Probe("gtk3", folder) as probe,  # for its home and its log
        seatproxy.launch(command, env=probe.env | LIBRARIES, timeout=60) as app,
    ):
        app.locator("button", "Save").wait_for()
        yield Driven(app, probe)
