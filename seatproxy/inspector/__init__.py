"""A local page that shows an app's frame and widgets, picks locators, drives the app and records a test.

Only `seatproxy inspect` and `pytest --seatproxy-inspect` import this, and with it the server library.
"""

import asyncio
import contextlib
import os
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path

from websockets.asyncio.server import ServerConnection

from . import site
from .calls import PageConnection
from .inspected import InspectedApp

__all__ = ["InspectedApp", "inspecting", "opened_in_browser"]


@contextlib.contextmanager
def inspecting(inspected: InspectedApp, port: int = 0) -> Iterator[str]:
    """Serve the page for the length of the block, and yield its address.

    The loop has a thread of its own, since a test may have one running in this thread.
    """
    address: Future[str] = Future()
    ended: Future[None] = Future()
    pages: set[PageConnection] = set()

    async def serve_page(socket: ServerConnection) -> None:
        pages.add(page := PageConnection(inspected, socket))
        try:
            await page.run()
        finally:
            pages.remove(page)

    async def serve() -> None:
        try:
            async with site.serving(serve_page, port) as url:
                address.set_result(url)
                await asyncio.wrap_future(ended)
                await asyncio.gather(*(page.say_goodbye() for page in pages))
        except Exception as error:
            address.set_exception(error)

    thread = threading.Thread(target=asyncio.run, args=(serve(),), daemon=True)
    thread.start()
    try:
        yield address.result()
    finally:
        try:
            inspected.leave()
        finally:
            ended.set_result(None)
            thread.join()


@contextlib.contextmanager
def opened_in_browser(url: str) -> Iterator[None]:
    """Open the page in the browser, if there is a person at a terminal on a desktop.

    The browser is given a private file that leads there, since any user can read a command line.
    """
    if not (os.isatty(2) and (os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY"))):
        yield
        return
    with tempfile.NamedTemporaryFile("w", prefix="seatproxy-inspector-", suffix=".html") as file:
        print(f'<!doctype html><meta http-equiv="refresh" content="0; url={url}">', file=file, flush=True)
        threading.Thread(target=webbrowser.open, args=(Path(file.name).as_uri(),), daemon=True).start()
        yield
