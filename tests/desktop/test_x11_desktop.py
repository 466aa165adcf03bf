"""On an X11 desktop, a seat that is asked to be visible is a window of that desktop."""

import os
import subprocess

import numpy as np
import pytest
from PIL import ImageGrab

import seatproxy
from tests.support import hosts, pixels
from tests.support.leftovers import eventually
from tests.support.probe import Probe


def test_the_person_sees_and_uses_the_app_with_their_own_layout(tmp_path, monkeypatch):
    def seen():
        return np.array(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]))

    def xdotool(*words):
        return subprocess.check_output(["xdotool", *map(str, words)], text=True)

    with hosts.xvfb() as display, Probe("gtk3", tmp_path) as probe:
        monkeypatch.setenv("DISPLAY", display)
        subprocess.run(["setxkbmap", "de"], check=True)
        with seatproxy.launch(["foot", "cat"]) as unasked:
            unasked.capture()
            assert not seen().any()
        with seatproxy.launch(probe.command, env=probe.env, display="desktop") as app:
            pointer = xdotool("getmouselocation").split()[:2]
            app.type_text("agent ")
            app.click(*pixels.find(app.capture().array, "pad").centre)
            assert xdotool("getmouselocation").split()[:2] == pointer
            assert eventually(lambda: pixels.shows(seen(), "editor"))
            xdotool("mousemove", *pixels.find(seen(), "editor").centre, "click", 1, "type", "zäh")
            probe.wait_for_text("agent zäh")


def test_a_visible_launch_without_a_desktop_is_an_error():
    with pytest.raises(seatproxy.CompositorError, match="no desktop"):
        seatproxy.launch(["foot"], display="desktop")


def test_a_desktop_that_wants_a_cookie_gets_the_persons(tmp_path, monkeypatch):
    with seatproxy.Seat(transport="xwayland") as desktop:
        monkeypatch.setenv("DISPLAY", desktop.env["DISPLAY"])
        monkeypatch.setenv("XAUTHORITY", str(tmp_path / "missing"))
        with pytest.raises(seatproxy.CompositorError, match=f"X11 desktop {desktop.env['DISPLAY']}"):
            seatproxy.launch(["foot", "cat"], display="desktop")
        monkeypatch.setenv("XAUTHORITY", desktop.env["XAUTHORITY"])
        with seatproxy.launch(["foot", "cat"], display="desktop"):
            assert "X11" in desktop.wait_for_app().windows[0].title
