"""On a screen, a step settles by the app that it acts on."""

import pytest

import seatproxy
from tests.support.pixels import find, shows
from tests.support.probe import Probe

FLICKERING = """
import itertools, tkinter
root = tkinter.Tk()
for level in itertools.cycle(range(256)):
    root.configure(background="#" + f"{level:02x}" * 3)
    root.update()
    root.after(15)
"""


@pytest.mark.parametrize("toolkit", ["gtk3", "tk"])
def test_an_app_that_animates_unsettles_only_its_own_steps(tmp_path, toolkit):
    with (
        Probe(toolkit, tmp_path) as probe,
        seatproxy.launch(["/usr/bin/python3", "-c", FLICKERING], env=probe.env, screen=(700, 560)) as app,
    ):
        app.spawn(probe.command)
        app.wait_idle()
        app.click(*find(app.capture().array, "slow").centre)
        app.wait_idle()
        assert shows(app.capture(settle=False).array, "lamp_on")
        app.press_key("alt+Tab")
        with pytest.raises(seatproxy.Timeout):
            app.wait_idle(0.3)
