"""The agent and the person at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import seatproxy
from tests.support.driven import drive, on_host
from tests.support.raw_client import RawClient, noise

TOOLKITS = ["gtk3", "gtk4", "qt5", "qt6", "chromium", "firefox", "qt6-x11"]


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_the_agent_leaves_their_pointer_focus_and_typing_alone(person, toolkit, tmp_path):
    theirs, ours = "their own words " * 4, "the agent's WORDS é " * 20
    with drive(toolkit, tmp_path, host=person.desk) as driven, person.own_terminal(tmp_path) as terminal:
        person.do("mousemove", 50, 50)
        terminal.clear()
        with ThreadPoolExecutor() as pool:
            typing = pool.submit(person.do, "type", "--delay", 15, theirs)
            driven.check_typing(ours)
            driven.click("menu", button="right")  # a menu that grabbed their seat would take their keys
            driven.app.wait_idle()
            typing.result()
        person.do("type", ".")
        terminal.wait_for_text(theirs + ".")
        assert person.desk.focused_title() == "theirs"
        assert person.desk.pointer() == (50, 50)
        assert driven.app.person_used_at is None


@pytest.mark.parametrize("toolkit", [*TOOLKITS, "sdl2"])
def test_a_held_modifier_stays_with_its_hand(person, toolkit, tmp_path):
    with drive(toolkit, tmp_path, host=person.desk) as driven:
        app, probe = driven.app, driven.probe
        person.click("pad" if toolkit == "sdl2" else "editor")
        person.do("keydown", "shift", "key", 38)
        probe.wait_for_text("A")
        app.press_key("b")
        person.do("key", 54)
        probe.wait_for_text("AbC")
        person.do("keyup", "shift")
        app.key_down("shift")
        app.press_key("d")
        person.do("key", 26)
        probe.wait_for_text("AbCDe")
        app.press_key("f")
        app.key_up("shift")
        app.press_key("g")
        probe.wait_for_text("AbCDeFg")


@pytest.mark.parametrize("toolkit", [*TOOLKITS, "swing"])
def test_each_hand_has_its_own_clipboard(person, toolkit, tmp_path):
    with drive(toolkit, tmp_path, host=person.desk) as driven:
        app, probe = driven.app, driven.probe
        person.look_for("pad")
        person.copy("desk")
        person.copy("their selection", "--primary")
        driven.check_typing("agent")
        if "qt6" not in toolkit:  # Qt 6.4 crashes when it pastes an empty clipboard, on any desktop
            app.press_key("ctrl+v")
        assert app.get_clipboard() == ""
        app.press_key("ctrl+a")
        app.press_key("ctrl+x")
        assert app.get_clipboard() == "agent"
        assert (person.paste(), person.paste("--primary")) == ("desk", "their selection")

        person.click("editor")
        person.do("key", "ctrl+v")
        probe.wait_for_text("desk")
        person.do("type", "2")
        probe.wait_for_text("desk2")
        person.do("key", "ctrl+a", "ctrl+x")
        probe.wait_for_text("")
        app.wait_idle()
        assert person.paste() == "desk2"

        app.press_key("ctrl+v")
        probe.wait_for_text("agent")
        assert (person.paste(), app.get_clipboard()) == ("desk2", "agent")
        person.do("key", "ctrl+v")
        probe.wait_for_text("agentdesk2")


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_each_hand_has_its_own_primary_selection(person, toolkit, tmp_path):
    with drive(toolkit, tmp_path, host=person.desk) as driven:
        person.click("editor")
        person.do("type", "theirs")
        person.do("key", "shift+Home")
        driven.probe.wait_for("key_up", key="Home")
        assert person.paste("--primary") == "theirs"
        driven.app.set_clipboard("ours", primary=True)
        driven.click("editor", button="middle")
        driven.probe.wait_for_text("theirsours")
        assert person.paste("--primary") == "theirs"


def test_only_the_person_can_move_the_window_by_its_title_bar(person, tmp_path):
    with drive("gtk3", tmp_path, host=person.desk) as driven:
        x, y, _, _ = place = person.desk.window_rect("probe")
        person.do("mousemove", x + 100, y + 15)
        driven.app.drag(100, 15, 300, 200)
        person.do("mousemove", x + 150, y + 15)
        driven.app.wait_idle()
        assert person.desk.window_rect("probe") == place
        person.do("mousedown", 1)
        for step in range(1, 6):
            person.do("mousemove", x + 150 + 20 * step, y + 15)
            driven.app.wait_idle()
        person.do("mouseup", 1)
        assert person.desk.window_rect("probe")[0] > x


def test_the_agent_cannot_lock_the_pointer_or_raise_the_window(person, tmp_path):
    person.desk.obey_activation()
    with on_host(person.desk), seatproxy.Seat() as seat, RawClient(seat.socket) as client:
        wl_seat = client.bind("wl_seat")
        pointer, activation = wl_seat.get_pointer(), client.bind("xdg_activation_v1")
        surface, xdg, _ = client.window()
        client.draw(surface, noise(200, 200))
        xdg.ack_configure(*client.wait_for(xdg, "configure"))
        client.draw(surface, noise(200, 200))
        x, y, _, _ = person.desk.window_rect("raw")
        person.do("mousemove", x + 50, y + 50)
        client.wait_for(pointer, "enter")

        def try_both(by_agent):
            serial = client.wait_for(pointer, "button")[0]
            client.wait_for(pointer, "button")
            lock = client.bind("zwp_pointer_constraints_v1").lock_pointer(surface, pointer, None, 1)
            surface.commit()
            token = activation.get_activation_token()
            token.set_serial(serial, wl_seat)
            token.set_surface(surface)
            token.commit()
            (name,) = client.wait_for(token, "done")
            if by_agent:  # the compositor reports their motion, which it would not under a lock
                client.wait_for(lock, "locked")
                person.do("mousemove", x + 60, y + 50)
                client.wait_for(lock, "unlocked")
            locked = any(event[:2] == (lock, "locked") for event in client.events)
            lock.destroy()
            with person.own_terminal(tmp_path):
                activation.activate(name, surface)
                client.roundtrip()
                return locked, person.desk.focused_title() == "raw"

        clicking = threading.Thread(target=seat.wait_for_app().click, args=(10, 10))
        clicking.start()
        while clicking.is_alive():
            client.roundtrip()
        assert try_both(by_agent=True) == (False, False)
        person.do("click", 1)
        assert try_both(by_agent=False) == (True, True)
