"""Once the person has used the app, whatever the agent causes is still the agent's."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import seatproxy
import seatproxy.browser
from seatproxy.protocol.requests import TakeTurn
from tests.support.driven import drive, on_host
from tests.support.leftovers import eventually
from tests.support.pixels import COLOURS
from tests.support.probe import OFFLINE_CHROMIUM


@dataclass
class Errands:
    app: seatproxy.App
    person: object
    folder: Path

    def cue(self, name):
        """Have the app do that from a timer, with no input to name as the cause."""
        (self.folder / name).touch()
        assert eventually(lambda: not (self.folder / name).exists())
        self.app.wait_idle()

    def pasted(self):
        assert eventually((self.folder / "pasted").exists)
        text = (self.folder / "pasted").read_text()
        (self.folder / "pasted").unlink()
        return text

    def person_clicks(self):
        before = self.app.person_used_at or 0

        def field_on_screen():
            """The compositor tells a window's place before it shows the window there."""
            x, y, width, height = self.person.desk.window_rect("errands")
            x, y = x + width // 2, y + height - 40
            return (x, y) if self.person.desk.grim()[y, x].min() > 200 else None

        x, y = eventually(field_on_screen)
        self.person.do("mousemove", x - 1, y, "mousemove", x, y, "click", 1)
        assert eventually(lambda: (self.app.person_used_at or 0) > before + 0.001)
        self.app.wait_idle()


@contextlib.contextmanager
def errands(person, toolkit, folder):
    name, _, x11 = toolkit.partition("-")
    command = ["/usr/bin/python3", "-B", Path(__file__).with_name("errands.py"), name, folder]
    with on_host(person.desk):
        app = seatproxy.launch(command, env={"HOME": folder}, transport="xwayland" if x11 else "wayland")
    with app:
        person.copy("theirs")
        app.set_clipboard("ours")
        yield Errands(app, person, folder)


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6", "qt6-x11"])
def test_after_any_act_of_the_agent_the_app_has_neither_their_clipboard_nor_their_focus(
    person, toolkit, tmp_path
):
    person.desk.obey_activation()
    with errands(person, toolkit, tmp_path) as them:
        app = them.app
        them.person_clicks()
        them.cue("Paste")
        assert them.pasted() == "theirs"
        app.move(30, 240)
        person.desk.close("errands")
        assert them.pasted() == "theirs"
        for name, act in {
            "take turn": lambda: app._client.call(TakeTurn()),
            "move": lambda: app.move(30, 250),
            "resize": lambda: app.windows[0].resize(420, 320),
            "close": lambda: app.windows[0].close() or them.pasted(),
            "spawn": lambda: app.spawn(["true"]),
        }.items():
            app.set_clipboard("ours")
            them.person_clicks()
            act()
            x, y, _, _ = person.desk.window_rect("errands")
            person.do("mousemove", x + 50, y + 200)  # which gives the app a new serial of theirs
            them.cue("Paste")
            assert them.pasted() == "ours", name
            them.cue("Copy")
            assert (app.get_clipboard(), person.paste()) == ("the app's", "theirs"), name

        them.person_clicks()
        with person.own_terminal(tmp_path):
            app._client.call(TakeTurn())
            them.cue("Raise")
            assert person.desk.focused_title() == "theirs"


def test_a_key_that_they_press_meanwhile_does_not_turn_the_agents_paste_into_theirs(person, tmp_path):
    """The probe takes its time over each key, and only then pastes."""
    with drive("gtk3", tmp_path, host=person.desk, key_delay_ms=300) as driven, ThreadPoolExecutor() as pool:
        person.click("editor")
        person.copy("theirs")
        assert eventually(lambda: driven.app.person_used_at)
        driven.app.set_clipboard("ours")
        pasting = pool.submit(driven.app.press_key, "ctrl+v")
        driven.probe.wait_for("key_down")
        person.do("key", "x")
        pasting.result()
        assert eventually(lambda: sorted(driven.probe.text) == sorted("oursx"), 5), driven.probe.text


def test_playwright_has_neither_their_clipboard_nor_their_focus(person, tmp_path):
    person.desk.obey_activation()
    style = f"width: 300px; height: 200px; background: rgb{COLOURS['editor']}"
    (file := tmp_path / "page.html").write_text(f'<textarea style="{style}"></textarea>')
    with on_host(person.desk):
        browser = seatproxy.browser.launch(file.as_uri(), args=OFFLINE_CHROMIUM, env={"HOME": tmp_path})
    with browser, sync_playwright() as playwright:
        page = playwright.chromium.connect_over_cdp(browser.cdp_url).contexts[0].pages[0]
        field = page.locator("textarea")
        person.copy("theirs")
        browser.set_clipboard("ours")
        person.click("editor")
        assert eventually(lambda: browser.person_used_at)
        field.press("Control+v")
        assert eventually(field.input_value) == "ours"

        person.do("key", "ctrl+v")  # while Playwright keeps asking
        assert eventually(lambda: field.input_value() == "ourstheirs"), field.input_value()
        field.press("Control+a")
        field.press("Control+c")
        assert eventually(lambda: browser.get_clipboard() == "ourstheirs")
        assert person.paste() == "theirs"

        person.click("editor")
        with person.own_terminal(tmp_path):
            page.bring_to_front()
            browser.wait_idle()
            assert person.desk.focused_title() == "theirs"


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6"])
def test_a_widgets_own_action_has_neither_their_clipboard_nor_their_focus(person, toolkit, tmp_path):
    person.desk.obey_activation()
    with errands(person, toolkit, tmp_path) as them:
        app = them.app
        them.person_clicks()
        app.locator("button", "Paste").click(delivery="semantic")
        assert them.pasted() == "ours"
        them.person_clicks()
        app.locator("button", "Copy").click(delivery="semantic")
        assert (app.get_clipboard(), person.paste()) == ("the app's", "theirs")
        them.person_clicks()
        with person.own_terminal(tmp_path):
            app.locator("button", "Raise").click(delivery="semantic")
            app.wait_idle()
            assert person.desk.focused_title() == "theirs"
