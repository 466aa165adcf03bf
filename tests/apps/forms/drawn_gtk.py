"""A window that draws a whole interface by itself, and describes none of it. A click submits."""

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

window, area = Gtk.Window(title="page", default_width=400, default_height=300), Gtk.EventBox()
lines = ["Hello page", "Submit"]


def draw(_, context):
    context.set_font_size(18)
    for number, line in enumerate(lines):
        context.move_to(20, 40 + 50 * number)
        context.show_text(line)


def submit(*_):
    lines[1] = "Sent"
    area.queue_draw()


area.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
area.connect_after("draw", draw)
area.connect("button-press-event", submit)
window.add(area)
window.show_all()
Gtk.main()
