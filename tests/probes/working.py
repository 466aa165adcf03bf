"""A GTK 3 app whose key `s` starts the work named by its argument. That ends in the file `saved`.

With `asks` it asks before it closes, until `s` is pressed. With `stays` it outlives its window.
"""

import atexit
import pathlib
import subprocess
import sys
import threading
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

kind, saved = sys.argv[1], pathlib.Path("saved")


def compute(seconds=0.4):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass
    saved.write_text("whole")


def sleep():
    time.sleep(0.4)
    saved.write_text("whole")


def write():
    with saved.open("wb", buffering=0) as file:
        for letter in b"whole":
            file.write(bytes([letter]))
            time.sleep(0.1)


def in_thread(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


WORK = {
    "computes": lambda: GLib.timeout_add(10, compute),
    "sleeps": lambda: GLib.timeout_add(10, sleep),
    "writes": lambda: in_thread(write),
    "animates": lambda: in_thread(compute),
    "delegates": lambda: subprocess.Popen(["sh", "-c", "seq 20000000 >/dev/null; printf whole >saved"]),
    "spins": lambda: in_thread(compute, 1000),
    "asks": saved.touch,
}


def on_key(window, event):
    if event.string == "s":
        WORK[kind]()


def on_close(window, event):
    if kind == "asks" and not saved.exists():
        question = Gtk.Dialog(title="Save changes?", transient_for=window, modal=True)
        question.connect("response", lambda *_: question.destroy())
        question.show()
        return True
    if kind != "stays":
        Gtk.main_quit()
    return False


window = Gtk.Window(title="Working")
box, bar, menu = Gtk.Box(), Gtk.MenuBar(), Gtk.Menu()
menu.append(Gtk.MenuItem(label="Item"))
bar.append(Gtk.MenuItem(label="File", submenu=menu))
box.add(bar)
box.add(Gtk.Spinner(active=kind == "animates"))
window.add(box)
window.connect("key-press-event", on_key)
window.connect("delete-event", on_close)
window.show_all()
atexit.register(pathlib.Path("exited").touch)
Gtk.main()
sys.exit(3)
