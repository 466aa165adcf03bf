"""Which of an attached app's windows count as blocked, when only the app's word is known."""

import pytest

from seatproxy.protocol.attaching import OpenWindow
from seatproxy.server.attached import desktop
from seatproxy.server.attached.app import AttachedApp
from seatproxy.server.toolkits.base import Signs, Toolkit
from seatproxy.server.widgets.atspi.bus import Address
from seatproxy.server.widgets.atspi.methods import State
from seatproxy.server.widgets.atspi.node import Node


def window(title):
    """A star marks the one with the desktop's focus. All but "main" are dialogs."""
    name = title.removesuffix("*")
    role = "window" if name == "main" else "dialog"
    node = Node(Address(":1.1", f"/{name}"), Toolkit(Signs()), role=role, name=name)
    node.set(State.ACTIVE, name != title)
    return node


@pytest.mark.parametrize(
    ("looks", "free"),
    [
        (["main"], ["main"]),
        (["main* first"], ["first"]),
        (["main first", "second main first*"], ["second"]),
        (["main first second"], []),
        (["main first* second"], ["first"]),
        (["main first", "main second", "main first second"], ["first"]),
    ],
)
def test_only_the_dialog_that_is_known_to_be_in_front_is_free(monkeypatch, looks, free):
    app = AttachedApp("", desktop.Listed(OpenWindow("main", "app", 1), window("main").address))
    for titles in looks:
        monkeypatch.setattr(desktop, "windows_of", lambda *_, now=titles: list(map(window, now.split())))
        scene = app.describe(None).info
    title_of = {each.id: each.title for each in scene.windows}
    assert [title_of[place.window_id] for place in scene.places if not place.is_blocked] == free
