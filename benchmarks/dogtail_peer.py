"""Times dogtail, with its delays at zero, and prints the median seconds of each job as JSON.

Usage: dogtail_peer.py ROUNDS KIND COMMAND..., with the system's Python, on an X server and a bus of its own.
Only its tree search and its widgets' actions are used, so no input reaches the app and no frame is awaited.
"""

import itertools
import json
import signal
import statistics
import subprocess
import sys
import time

from dogtail.config import config

config.check_for_a11y = False
config.action_delay = config.default_delay = config.typing_delay = config.search_back_off_delay = 0.0
config.search_cut_off_limit = config.search_warning_threshold = 100_000

from dogtail.tree import root  # noqa: E402  it reads the settings as it loads


def until(condition):
    while not condition():
        time.sleep(0.001)


def form_jobs(app, kind):
    clicks = itertools.count(1)

    def counted():
        label = app.find_child(lambda node: node.role_name == "label" and node.name.startswith("Clicks"))
        wanted = f"Clicks: {next(clicks)}"
        until(lambda: label.name == wanted)

    def click(turn):
        app.child(f"B{250 + turn % 2}", "push button").do_action(0)
        counted()

    def fill(turn):
        field = app.find_child(lambda node: node.role_name in ("text", "entry"))
        field.text = f"Ada {turn}"
        until(lambda: field.text == f"Ada {turn}")

    def select_option(turn):
        box, size = app.child(role_name="combo box"), ("Large", "Small")[turn % 2]
        box.child(size, "menu item").do_action(0)
        until(lambda: box.name == size)

    def menu(_):
        app.child("Tools", "menu").do_action(0)
        app.child("Count", "menu item").do_action(0)

    # GTK 4 offers no action on the items of its menus and lists.
    return (click, fill) if kind == "gtk4" else (click, fill, select_option, menu)


def writer_jobs(app):
    def click(_):
        was = (bold := app.child("Bold", "toggle button")).checked
        bold.do_action(0)
        until(lambda: app.child("Bold", "toggle button").checked != was)

    def fill(turn):
        field = app.child("Font Name", "panel").child(role_name="text")
        field.text = f"Ada {turn}"
        until(lambda: field.text == f"Ada {turn}")

    def menu(_):
        (view := app.child("View", "menu")).do_action(0)
        view.child("Formatting Marks").do_action(0)

    return click, fill, menu


def main(rounds, kind, *command):
    signal.alarm(25)  # its searches are set to go on without end
    medians = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            app = root.child(role_name="menu bar").get_application()
            for job in writer_jobs(app) if kind == "writer" else form_jobs(app, kind):
                times = []
                for turn in range(1 + int(rounds)):
                    began = time.perf_counter()
                    job(turn)
                    times.append(time.perf_counter() - began)
                medians[job.__name__] = statistics.median(times[1:])
        finally:
            process.terminate()
    print(json.dumps(medians))


main(*sys.argv[1:])
