import contextvars
from concurrent.futures import ThreadPoolExecutor

import pytest

import seatproxy
from seatproxy.client.connection import Cancellation
from seatproxy.protocol.requests import Paste
from tests.support.toolkits import WITH_WIDGETS, on

TEXT = "copied é 你好"


def select_line(driven):
    driven.app.press_key("shift+Home")


@on(WITH_WIDGETS)
def test_what_the_app_copies_can_be_read(driven):
    driven.check_typing(TEXT)
    select_line(driven)
    driven.app.press_key("ctrl+c")
    assert driven.app.get_clipboard() == TEXT


@on(WITH_WIDGETS)
def test_what_is_set_is_pasted_even_after_the_app_has_copied(driven):
    driven.check_typing("old")
    select_line(driven)
    driven.app.press_key("ctrl+x")
    driven.app.press_key("ctrl+v")
    driven.app.wait_idle()
    driven.app.set_clipboard(TEXT)
    driven.app.press_key("ctrl+v")
    driven.probe.wait_for_text("old" + TEXT)


@on(WITH_WIDGETS, but=["swing"])
def test_the_primary_selection_pastes_on_a_middle_click(driven):
    driven.start_typing()
    driven.app.set_clipboard(TEXT, primary=True)
    driven.click("editor", button="middle")
    driven.probe.wait_for_text(TEXT)


@on(["foot"])
def test_a_terminal_pastes(driven):
    before = driven.start_typing()
    driven.app.set_clipboard(TEXT)
    driven.app.press_key("ctrl+shift+v")
    driven.probe.wait_for_text(before + TEXT)


@on(WITH_WIDGETS)
def test_a_drag_selects_text(driven):
    driven.check_typing("select me")
    editor = driven.find("editor")
    driven.app.drag(editor.x + editor.width - 30, editor.y + 10, editor.x + 1, editor.y + 10)
    assert driven.app.get_clipboard(primary=True) == "select me"


@on(WITH_WIDGETS)
def test_a_drag_completes_drag_and_drop(driven):
    driven.app.drag(*driven.find("drag_source").centre, *driven.find("drop_zone").centre)
    driven.probe.wait_for("dropped", text="payload")
    driven.click("pad")
    driven.probe.wait_for("press")


@on(WITH_WIDGETS)
def test_a_drag_that_nothing_takes_ends_cleanly(driven):
    driven.app.drag(*driven.find("drag_source").centre, *driven.find("slow").centre)
    driven.probe.wait_for("drag_end")
    assert not driven.probe.events("dropped")


@on(WITH_WIDGETS)
def test_a_drag_moves_a_slider(driven):
    slider = driven.find("slider")
    y = slider.centre[1]
    driven.app.drag(slider.x + 12, y, slider.x + slider.width - 1, y)
    driven.probe.wait_for("slid", value=100)


@on(WITH_WIDGETS)
def test_a_paste_of_the_seats_own_leaves_every_type_of_the_clipboard_as_it_was(driven):
    app = driven.app

    def everything():
        return {kind: app.get_clipboard(type=kind) for kind in app.clipboard_types() if "/" in kind}

    driven.check_typing("old")
    select_line(driven)
    app.press_key("ctrl+x")
    types, before = app.clipboard_types(), everything()
    app._client.call(Paste(TEXT))
    driven.probe.wait_for_text(TEXT)
    assert (app.clipboard_types(), everything()) == (types, before)
    app.press_key("ctrl+v")
    driven.probe.wait_for_text(TEXT + "old")


@on(["gtk3"])
def test_a_paste_that_is_cancelled_or_not_read_puts_the_clipboard_back(driven):
    app = driven.app
    app.set_clipboard("kept")
    with pytest.raises(seatproxy.NotDelivered, match="did not read the clipboard"):
        app._client.call(Paste(TEXT, "F2", timeout=1))
    assert app.get_clipboard() == "kept"
    context, cancellation = contextvars.Context(), Cancellation()
    context.run(Cancellation.current.set, cancellation)
    with ThreadPoolExecutor() as pool:
        pasting = pool.submit(context.run, app._client.call, Paste(TEXT, "F9"))
        driven.probe.wait_for("key_down", key="F9")
        cancellation.cancel()
    assert "cancelled" in str(pasting.exception())
    assert app.get_clipboard() == "kept"
