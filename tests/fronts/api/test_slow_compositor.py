"""A compositor that stalls, as a busy desktop's does, delays frames and spoils none."""

import signal
import socket
import subprocess
import threading

import pytest

import seatproxy
from seatproxy.actions import Key, Wait
from tests.support.driven import drive, on_host

OPENGL = {"GSK_RENDERER": "gl"}


def test_nothing_settles_until_the_compositor_answers(sway, tmp_path):
    with drive("gtk3", tmp_path, host=sway) as driven:
        driven.check_typing("a")
        sway.process.send_signal(signal.SIGSTOP)
        driven.app.press_key("F2")
        assert not driven.app.capture().settled
        with pytest.raises(seatproxy.CompositorError, match="frozen"):
            driven.app.wait_idle(timeout=0.5)
        sway.process.send_signal(signal.SIGCONT)
        assert driven.lamp()


def test_a_hung_app_is_blamed_though_the_compositor_is_slow_to_answer(sway, tmp_path):
    with drive("gtk3", tmp_path, host=sway, timeout=5) as driven:
        sway.process.send_signal(signal.SIGSTOP)
        threading.Timer(8, sway.process.send_signal, [signal.SIGCONT]).start()
        with pytest.raises(seatproxy.AppHung):
            driven.app.press_key("F6")


@pytest.mark.parametrize(("toolkit", "env"), [("qt6", {}), ("chromium", {}), ("gtk4", OPENGL)])
def test_no_frame_is_stale_in_an_app_with_few_buffers(toolkit, env, sway, tmp_path):
    with drive(toolkit, tmp_path, host=sway, env=env) as driven:
        sway.process.send_signal(signal.SIGSTOP)
        threading.Timer(1.5, sway.process.send_signal, [signal.SIGCONT]).start()
        for lit in (True, False) * 4:
            driven.app.press_key("F2")
            driven.app.wait_idle()
            assert driven.lamp() == lit


def test_a_capture_outlasts_a_stall_that_is_longer_than_its_usual_bound(sway, tmp_path):
    with drive("gtk3", tmp_path, host=sway) as driven:
        driven.check_typing("a")  # the first keys have a wait of their own
        sway.process.send_signal(signal.SIGSTOP)
        threading.Timer(3, sway.process.send_signal, [signal.SIGCONT]).start()
        driven.app.press_key("F2")
        frame = driven.app.capture()
        assert (frame.unsettled_because, driven.lamp(frame)) == (None, True)


def test_an_animation_is_not_driven_until_it_has_no_buffer_left(sway, tmp_path):
    with drive("gtk4", tmp_path, host=sway, env=OPENGL) as driven:
        driven.app.press_key("F4")
        sway.process.send_signal(signal.SIGSTOP)
        driven.app.batch([Key("a"), Wait(0.05)] * 10)
        sway.process.send_signal(signal.SIGCONT)
        driven.probe.wait_for_text("a" * 10)


def test_a_late_answer_about_a_size_is_not_taken_for_a_refusal(sway, tmp_path):
    with drive("tk", tmp_path, host=sway) as driven:
        sway.window_rect("probe")
        driven.app.wait_idle()
        sway.process.send_signal(signal.SIGSTOP)
        threading.Timer(2, sway.process.send_signal, [signal.SIGCONT]).start()
        driven.app.windows[0].fullscreen()
        assert driven.app.windows[0].size == (1920, 1080)


def test_a_launch_waits_while_the_compositor_has_no_room_for_another_connection(sway):
    sway.process.send_signal(signal.SIGSTOP)
    with pytest.raises(BlockingIOError):
        while True:
            with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as caller:
                caller.connect(str(sway.socket))
    with on_host(sway), seatproxy.Seat() as seat:
        with pytest.raises(seatproxy.CompositorError, match="frozen"):
            seat.wait_for_app(timeout=0.1)
        sway.process.send_signal(signal.SIGCONT)
        terminal = subprocess.Popen(["xterm", "-e", "cat"], env=seat.env)
        assert seat.wait_for_app().capture().width
    terminal.wait()
