"""Appium's, Selenium's and WebdriverIO's clients, judged by what the app received."""

import io
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import selenium.webdriver
from appium.webdriver.common.appiumby import AppiumBy
from PIL import Image
from selenium.common import exceptions
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.options import ArgOptions
from selenium.webdriver.support import expected_conditions
from selenium.webdriver.support.wait import WebDriverWait

from tests.apps.webdriver.serving import serving
from tests.fronts.trace.reading import everything_in, steps
from tests.probes.orders.ledger import ODD_LABEL
from tests.support import pixels
from tests.support.leftovers import eventually
from tests.support.probe import Probe
from tests.support.recording import PASSWORD, ledger, order_form

WAIT = {"implicit": 30_000}


def picture(png):
    return Image.open(io.BytesIO(png))


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_appium_fills_in_a_form(server, tmp_path, toolkit):
    told, options = tmp_path / "ledger", {"seatproxy:options": {"trace": str(tmp_path / "traces")}}
    with server.session(order_form(toolkit), environ={"LEDGER": str(told)}, timeouts=WAIT, **options) as app:
        name, key, gift = (app.find_element("label", each) for each in ("Name", "Key", "Gift wrap"))
        name.send_keys("wrong")
        name.clear()
        name.send_keys("Ad")
        key.send_keys(PASSWORD)
        name.send_keys("a 😀x", Keys.BACKSPACE)  # after its text, although the focus was elsewhere
        assert name.text == name.get_attribute("value") == "Ada 😀"
        assert app.switch_to.active_element == name
        assert not gift.is_selected() and gift.is_enabled() and gift.is_displayed()
        gift.click()
        assert gift.is_selected() and gift.get_attribute("checked") == "true"
        assert (gift.tag_name, gift.aria_role, gift.accessible_name) == ("check_box", "checkbox", "Gift wrap")

        name.send_keys(Keys.CONTROL, "a", "c")
        assert app.get_clipboard_text() == "Ada 😀"
        app.set_clipboard_text("Größe")
        app.find_element("label", "Notes").send_keys(Keys.CONTROL, "v", Keys.NULL, "!")
        send = app.find_element(AppiumBy.XPATH, "//push_button[@name='Send']")
        assert picture(send.screenshot_as_png).size == (send.size["width"], send.size["height"])
        send.click()
        app.find_element(AppiumBy.CLASS_NAME, f"[push button | {ODD_LABEL}]").click()
        assert ledger(told) == [["Send", "Ada 😀", PASSWORD, True, "Letter", "Größe!"], [ODD_LABEL]]

        source = app.page_source
        assert ODD_LABEL in {each.get("name") for each in ElementTree.fromstring(source).iter("button")}
        assert PASSWORD not in source and key.get_attribute("value") is None
        run = Path(app.capabilities["seatproxy:trace"])
    assert [step["kind"] for step in steps(run)].count("click") == 3
    assert PASSWORD.encode() not in everything_in(run)


def test_selenium_finds_inside_an_element_and_gets_the_standard_errors(server, tmp_path):
    options = ArgOptions()
    options.set_capability("appium:app", order_form("qt6")[0])
    options.set_capability("appium:appArguments", order_form("qt6")[1:])
    options.set_capability("appium:environ", {"LEDGER": str(tmp_path / "ledger")})
    with selenium.webdriver.Remote(f"{server.url}/wd/hub", options=options) as app:
        wait = WebDriverWait(app, 30)
        send = wait.until(expected_conditions.element_to_be_clickable((By.NAME, "Send")))
        assert send.get_attribute("name") == "Send" and app.title == "order"
        tabs = app.find_element(By.CLASS_NAME, "tablist")
        assert [tab.text for tab in tabs.find_elements(By.CLASS_NAME, "tab")] == ["Front", "Back"]
        assert [tab.is_selected() for tab in tabs.find_elements(By.XPATH, "./page_tab")] == [True, False]
        assert tabs.find_elements(By.NAME, "Send") == tabs.find_elements(By.TAG_NAME, "check_box") == []

        first = app.current_window_handle
        app.find_element(By.NAME, "File").click()
        app.find_element(By.NAME, "Rename").click()
        wait.until(expected_conditions.number_of_windows_to_be(2))
        title = app.find_element("label", "Title")
        assert app.title == "Rename" and app.current_window_handle != first
        title.send_keys("Plan", Keys.ENTER)
        wait.until(expected_conditions.staleness_of(title))
        assert ledger(tmp_path / "ledger") == [["Title", "Plan"]] and app.window_handles == [first]

        app.set_window_size(600, 500)
        assert app.get_window_rect() == {"x": 0, "y": 0, "width": 600, "height": 500}
        assert picture(app.get_screenshot_as_png()).size == (600, 500)
        app.find_element(AppiumBy.IMAGE, send.screenshot_as_base64).click()
        app.find_element("ocr", "Keep").click()
        assert [line[0] for line in ledger(tmp_path / "ledger")[1:]] == ["Send", "Keep"]

        for error, call in [
            (exceptions.NoSuchElementException, lambda: app.find_element(By.NAME, "Nothing")),
            (exceptions.NoSuchElementException, lambda: app.create_web_element("e1").click()),
            (exceptions.StaleElementReferenceException, title.click),
            (exceptions.InvalidSelectorException, lambda: app.find_element(By.XPATH, "//[")),
            (exceptions.InvalidSelectorException, lambda: app.find_element(By.XPATH, "//@name")),
            (exceptions.InvalidSelectorException, lambda: app.find_element(By.CSS_SELECTOR, "a > b")),
            (exceptions.InvalidElementStateException, send.clear),
            (exceptions.NoSuchWindowException, lambda: app.switch_to.window("99")),
            (exceptions.MoveTargetOutOfBoundsException, ActionChains(app).move_by_offset(900, 0).perform),
        ]:
            with pytest.raises(error):
                call()
        for call in (app.refresh, lambda: app.execute_script("1"), lambda: app.set_window_position(5, 5)):
            with pytest.raises(exceptions.WebDriverException, match="not supported"):
                call()
        session = f"/session/{app.session_id}"
        app.close()
        assert eventually(lambda: server.ask("GET", f"{session}/title")[0] == 404)


def test_actions_reach_the_app_as_clicks_drags_notches_and_keys(server, tmp_path):
    with Probe("gtk3", tmp_path) as probe, server.session(probe.command, environ=probe.env) as app:
        probe.wait_for("ready", timeout=60)
        assert eventually(lambda: pixels.shows(np.asarray(picture(app.get_screenshot_as_png())), "pad"))
        array = np.asarray(picture(app.get_screenshot_as_png()))

        def at(colour):
            builder = ActionBuilder(app)
            builder.pointer_action.move_to_location(*pixels.find(array, colour).centre)
            return builder

        (double := at("pad")).pointer_action.double_click()
        double.perform()
        probe.wait_for("press", button="left", count=2)
        ActionChains(app).key_down(Keys.SHIFT).click().perform()
        probe.wait_for("press", modifiers=["shift"])
        ActionChains(app).reset_actions()
        pad = ScrollOrigin.from_viewport(*map(int, pixels.find(array, "pad").centre))
        ActionChains(app).scroll_from_origin(pad, 0, -200).perform()
        assert [probe.wait_for("scroll")["dy"] for _ in range(2)] == [-1, -1]
        drag = at("drag_source")
        drag.pointer_action.pointer_down().move_to_location(
            *pixels.find(array, "drop_zone").centre
        ).pointer_up()
        drag.perform()
        probe.wait_for("dropped", text="payload")
        editor = app.find_element("role", "textbox")
        ActionChains(app).click(editor).send_keys("aB+ é", Keys.DIVIDE, Keys.HOME, "1").perform()
        probe.wait_for_text("1aB+ é/")


def test_the_typescript_example_runs(tmp_path):
    example, shot = Path(__file__).parents[3] / "examples/webdriverio", tmp_path / "shot.png"
    with serving("--home", "temporary", "gnome-calculator") as server:
        env = os.environ | {"PORT": str(server.port), "PICTURE": str(shot), "HOME": str(tmp_path)}
        done = subprocess.run(["npm", "test"], cwd=example, env=env, capture_output=True, text=True)
    assert "Calculator says 42" in done.stdout, done.stdout + done.stderr
    assert picture(shot.read_bytes()).width > 300
