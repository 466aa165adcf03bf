"""A trace's page in a real Chromium."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from seatproxy.trace import render

MARKUP = "</script><!--<script><img src=x onerror=document.title='run'><b id=made>$style &amp;"


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        yield chromium.new_page(offline=True)


@pytest.fixture
def show(tab, tmp_path):
    """Opens a run's page, far from its folder. The page may raise no error and ask for no other file."""
    alone, unexpected = tmp_path / "alone.html", []
    listeners = {
        "pageerror": lambda error: unexpected.append(error),
        "console": lambda message: unexpected.append(message.text),
        "request": lambda request: request.url.startswith(alone.as_uri()) or unexpected.append(request.url),
    }

    def show(run, width=1280, height=720):
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(render(run, alone).as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert unexpected == []


def shown(page, name):
    """The pixels of the picture under that tab."""
    page.locator("#pictures").get_by_role("tab", name=name).click()
    address = page.locator("#stage").get_by_alt_text(name).get_attribute("src")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB"))


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def marked(page, mark):
    """Its box within the picture. Both are read at once, as the next picture may replace them."""
    within = """selector => {
        const mark = document.querySelector(`.picture ${selector}`);
        if (!mark) return null;
        const [inner, outer] = [mark, mark.closest(".picture")].map((each) => each.getBoundingClientRect());
        return { x: inner.x - outer.x, y: inner.y - outer.y, width: inner.width, height: inner.height };
    }"""
    return page.wait_for_function(within, arg=mark).json_value()


def chosen(page):
    return page.locator("#steps [aria-selected=true]")
