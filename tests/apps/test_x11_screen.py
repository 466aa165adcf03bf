"""On an X11 screen, tools that were written for X11 and the seat itself see and do the same."""

import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import seatproxy
from seatproxy import expect
from tests.support import pixels
from tests.support.probe import Probe
from tests.toolkits.settling import rig

pytestmark = pytest.mark.xdist_group("x11-screen")

SIZE = 1366, 768  # not a multiple of 8, to which Xwayland rounds the width of a mode
_SAVE = ".save(sys.stdout.buffer, 'ppm')"
GRABBERS = {
    "mss": [
        *(sys.executable, "-c"),
        "import sys, mss, PIL.Image; s = mss.mss(); g = s.grab(s.monitors[0]); "
        f"PIL.Image.frombytes('RGB', g.size, g.rgb){_SAVE}",
    ],
    "pillow": [sys.executable, "-c", f"import sys, PIL.ImageGrab; PIL.ImageGrab.grab(){_SAVE}"],
    "ffmpeg": [
        "sh",
        "-c",
        "ffmpeg -f x11grab -draw_mouse 0 -i $DISPLAY -frames:v 1 -c:v ppm -f image2pipe -",
    ],
}


class Screen:
    def __init__(self, seat, probe):
        self.seat, self.probe = seat, probe
        self.app = seat.wait_for_app(needs_window=False)

    def tool(self, *words):
        done = self.seat.run([str(word) for word in words])
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def find(self, colour):
        return pixels.find(self.app.capture().array, colour)

    def window(self, title):
        return next(each for each in self.app.windows if each.title == title)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with (
        Probe("gtk3", tmp_path_factory.mktemp("probe")) as probe,
        seatproxy.Seat(x11_screen=SIZE, env=probe.env) as seat,
    ):
        seat.start(probe.command)
        seat.wait_for_app()
        probe.wait_for("ready")
        yield Screen(seat, probe)


@pytest.fixture
def screen(shared):
    shared.tool("wmctrl", "-F", "-r", "probe", "-e", "0,100,50,640,480")
    shared.window("probe").activate()
    shared.probe.clear()
    return shared


@pytest.fixture
def xterm(screen):
    """A second app, which has the focus and lies beside the probe."""
    process = screen.seat.start(["xterm", "-T", "other", "-geometry", "40x10+800+300", "-e", "cat"])
    window = screen.app.wait_for_window("other")
    yield window
    process.send_signal(9)
    process.wait()
    expect.poll(lambda: len(screen.app.windows), timeout=60).to_equal(1)


@pytest.mark.parametrize("tool", GRABBERS)
def test_a_tool_reads_the_pixels_that_the_seat_captures(screen, tool):
    screen.tool("xdotool", "mousemove", 0, 0)
    x, y, width, height = screen.find("editor")

    def pixels_that_differ():
        ours = screen.app.capture().array
        theirs = np.array(Image.open(io.BytesIO(screen.seat.run(GRABBERS[tool]).stdout)))
        assert theirs.shape == (SIZE[1], SIZE[0], 3) and pixels.shows(theirs, "pad")
        differs = (ours != theirs).any(axis=2)
        differs[y : y + height, x : x + width] = False  # its caret blinks
        return int(differs.sum())

    expect.poll(pixels_that_differ, timeout=60).to_equal(0)  # GTK fades its widgets as the focus moves


def test_a_tools_click_lands_on_the_seats_pixel_and_the_other_way_round(screen):
    pad = screen.find("pad")
    screen.tool("xdotool", "mousemove", pad.x + 17, pad.y + 23, "click", 1)
    screen.probe.wait_for("press", x=17, y=23)
    screen.app.move(SIZE[0] - 1, SIZE[1] - 1)
    assert screen.tool("xdotool", "getmouselocation").startswith(f"x:{SIZE[0] - 1} y:{SIZE[1] - 1} ")


def test_the_seat_goes_to_its_point_again_after_a_tool_has_moved_the_pointer(screen):
    for _ in range(2):
        screen.app.move(150, 120)
        assert screen.tool("xdotool", "getmouselocation").startswith("x:150 y:120 ")
        screen.tool("xdotool", "mousemove", 300, 200)


def test_a_capture_waits_for_the_repaint_that_a_tools_click_caused(screen):
    slow = screen.find("slow")
    for _ in range(2):
        was_on = pixels.shows(screen.app.capture().array, "lamp_on")
        screen.tool("xdotool", "mousemove", *slow.centre, "mousedown", 1, "mouseup", 1)
        assert pixels.shows(screen.app.capture().array, "lamp_on") != was_on


def test_a_capture_waits_for_a_timer_that_a_tools_key_began():
    with seatproxy.Seat(x11_screen=SIZE, home="temporary", timeout=60) as seat:
        seat.start(["/usr/bin/python3", "-B", rig.APPS / "jobs_gtk.py"])
        app = seat.wait_for_app()
        app.wait_idle()
        seat.run(["xdotool", "key", "d"]).check_returncode()
        app.wait_idle()
        assert rig.is_done(app.capture())


def test_the_seat_and_a_tool_type_into_the_same_field(screen):
    editor = screen.app.locator("textbox")
    editor.fill("Grüße ")
    screen.tool("xdotool", "type", "from X!")
    screen.app.type_text(" ω")
    screen.probe.wait_for_text("Grüße from X! ω")


def test_a_widgets_bounds_are_its_pixels_wherever_a_tool_puts_the_window(screen):
    screen.tool("wmctrl", "-F", "-r", "probe", "-e", "0,433,177,-1,-1")
    bounds = screen.app.locator("textbox").bounds()
    assert bounds == screen.find("editor") and bounds.x > 433


def test_the_seat_and_the_tools_agree_on_the_active_window(screen, xterm):
    def active():
        (title,) = [each.title for each in screen.app.windows if each.active]
        assert screen.tool("xdotool", "getactivewindow", "getwindowname") == title
        return title

    assert active() == "other"
    screen.tool("wmctrl", "-F", "-a", "probe")
    assert active() == "probe"
    xterm.activate()
    assert active() == "other"
    screen.app.click(*screen.find("pad").centre)
    assert active() == "probe"
    screen.app.press_key("alt+Tab")
    assert active() == "other"


def test_alt_tab_does_not_depend_on_when_alt_goes_up(screen, xterm):
    screen.tool("xdotool", "keydown", "alt", "key", "Tab")
    has_switched = screen.window("probe").active
    screen.tool("xdotool", "keyup", "alt")
    assert has_switched


def test_a_key_that_a_tool_holds_stays_down_while_the_focus_moves(screen, xterm):
    screen.tool("xdotool", "keydown", "ctrl")
    screen.tool("wmctrl", "-F", "-a", "probe")
    screen.tool("xdotool", "mousemove", *screen.find("pad").centre, "click", 1, "keyup", "ctrl")
    assert screen.probe.wait_for("press")["modifiers"] == ["ctrl"]


def test_a_window_is_resized_and_maximized_through_the_window_manager(screen):
    screen.window("probe").resize(700, 500)
    assert "700x500" in screen.tool("xdotool", "getactivewindow", "getwindowgeometry")
    screen.window("probe").maximize()
    assert screen.window("probe").size[0] == SIZE[0]
    screen.tool("wmctrl", "-F", "-r", "probe", "-b", "remove,maximized_vert,maximized_horz")
    assert screen.window("probe").size == (700, 500)


def test_a_locator_picks_from_a_menu_that_a_tool_opened(screen):
    screen.tool("xdotool", "mousemove", *screen.find("menu").centre, "click", 3)
    screen.app.locator("menuitem", "Beta").click()
    screen.probe.wait_for("chose", item="Beta")


def test_other_accessibility_tools_find_the_app_and_send_it_input(screen):
    script = """import gi; gi.require_version("Atspi", "2.0"); from gi.repository import Atspi
print([Atspi.get_desktop(0).get_child_at_index(0).get_child_at_index(0).get_name()])
Atspi.generate_keyboard_event(0xFFBF, None, Atspi.KeySynthType.SYM)"""
    assert "'probe'" in screen.tool("/usr/bin/python3", "-c", script)
    screen.probe.wait_for("key_down", key="F2")


def test_files_are_dropped_on_the_window_that_is_at_the_point(screen, tmp_path):
    (file := tmp_path / "dropped.txt").write_text("text")
    editor = screen.seat.start(["mousepad"])
    window = screen.app.wait_for_window("Mousepad")
    with pytest.raises(seatproxy.NotDelivered, match="none of its windows"):
        screen.app.drop_files([file], SIZE[0] - 1, SIZE[1] - 1)
    screen.app.drop_files([file], *window.locator("textbox").bounds().center)
    screen.app.wait_for_window("dropped.txt")
    editor.send_signal(9)
    editor.wait()
    expect.poll(lambda: len(screen.app.windows), timeout=60).to_equal(1)


def test_the_clipboard_is_shared_with_x11_and_wayland_clients(screen):
    screen.app.set_clipboard("from the seat")
    assert screen.tool("xclip", "-o", "-selection", "clipboard") == "from the seat"
    screen.seat.run(["xclip", "-selection", "clipboard"], input=b"from X11")
    expect.poll(screen.app.get_clipboard, timeout=60).to_equal("from X11")


def test_a_wayland_app_shares_the_screen_and_a_click_beside_it_goes_back_to_x11(screen, tmp_path):
    typed = tmp_path / "typed"
    foot = screen.seat.start(
        ["foot", "-T", "native", "-w", "200x100", "sh", "-c", 'read a; read b; echo $a $b >"$0"', typed]
    )
    native = screen.app.wait_for_window("native")
    screen.app.type_text("one\n")
    screen.app.click(*screen.find("pad").centre)
    screen.app.press_key("F2")
    screen.probe.wait_for("key_down", key="F2")
    native.activate()
    screen.app.type_text("two\n")
    assert foot.wait() == 0 and typed.read_text() == "one two\n"


WORKER = """
import os, time, tkinter
root = tkinter.Tk(className="own")
done, tell = os.pipe()
def work(_):
    if not os.fork():
        while time.process_time() < 1.5:
            pass
        os._exit(os.write(tell, b"!"))
root.tk.createfilehandler(done, tkinter.READABLE, lambda *_: os.read(done, 1) and root.config(bg="#b6f71e"))
root.bind("<Key>", work)
root.mainloop()
"""


def test_the_work_of_an_app_that_the_harness_started_is_waited_for(screen):
    if pixels.shows(screen.app.capture().array, "lamp_on"):
        screen.app.press_key("F2")
    with subprocess.Popen(["/usr/bin/python3", "-c", WORKER], env=screen.seat.env) as process:
        window = screen.app.wait_for_window("own")
        screen.app.press_key("a")
        screen.app.wait_idle(timeout=120)
        picture = screen.app.capture(settle=False).array
        window.close()
        assert process.wait() == 0
    assert pixels.shows(picture, "lamp_on")


@pytest.mark.parametrize("toolkit", ["qt5", "gtk4"])
def test_other_toolkits_answer_the_seat_and_have_their_widgets_where_they_are_drawn(toolkit, tmp_path):
    with Probe(toolkit, tmp_path) as probe, seatproxy.Seat(x11_screen=SIZE, env=probe.env) as seat:
        seat.start(probe.command)
        app = seat.wait_for_app()
        editor = app.locator("textbox")
        editor.click()
        seat.run(["xdotool", "type", "from X"])
        probe.wait_for_text("from X")
        app.scroll(*pixels.find(app.capture().array, "pad").centre, dy=2)
        assert sum(event["dy"] for event in probe.events("scroll")) == 2
        assert np.allclose(editor.bounds(), pixels.find(app.capture().array, "editor"), atol=2)
