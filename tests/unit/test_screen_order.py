"""On a screen, windows lie in the order in which they opened. A window and its dialog do so anywhere."""

import itertools

import pytest

from seatproxy.wayland.protocols.connection import Proxy
from seatproxy.wayland.scene.layout import Layout
from tests.support.in_memory import Services, WiredClient
from tests.support.raw_client import noise


@pytest.mark.parametrize("drawn", ["".join(order) for order in itertools.permutations("abc")])
def test_whichever_of_them_is_drawn_first(drawn):
    client = WiredClient(Proxy(Services(), screen=(40, 30)))
    surfaces = {title: client.window(title)[0] for title in "abc"}
    for title in drawn:
        client.draw(surfaces[title], noise(40, 30))
    scene = client.proxy.scene
    assert [window.title for window in scene.windows] == ["a", "b", "c"]
    assert [window.title for window in Layout(scene, scene.active).places] == ["a", "b", "c"]


def test_without_a_screen_a_dialog_stays_active_when_its_parent_is_drawn_after_it():
    client = WiredClient(Proxy(Services()))
    main, _, toplevel = client.window("main")
    client.draw(client.window("dialog", toplevel)[0], noise(20, 10))
    client.draw(main, noise(40, 30))
    scene = client.proxy.scene
    assert [window.title for window in scene.windows] == ["main", "dialog"]
    assert scene.active.title == "dialog"
