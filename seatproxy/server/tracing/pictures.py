"""Takes the trace's pictures. The pixels are read a moment later, when the seat is waiting for the app."""

import contextlib
import time
from collections.abc import Callable

import trio

from ...trace.records import View
from ...wayland.scene.buffer import MAX_PIXELS, Buffer
from ...wayland.scene.canvas import Canvas
from ...wayland.scene.layout import Layout
from ..session import Session
from .writer import Writer

_DELAY_SECONDS = 0.002


class Pictures:
    """Holds the app's buffers until their pixels are read. That is before its next commit at the latest."""

    def __init__(self, session: Session, writer: Writer) -> None:
        self.last_took = 0.0
        self._scene = session.scene
        self._writer = writer
        self._canvas = Canvas()
        self._unread: tuple[str, Callable[[], None], list[Buffer]] | None = None
        self._delay = trio.CancelScope()
        session.on_scene_change.append(self.read_pixels)

    def take(self) -> View | None:
        """Name a picture of the frame, whose pixels are read later. None if there is no frame."""
        self.read_pixels()
        if not self._scene.has_picture:
            return None
        window = self._scene.active
        layout = Layout(self._scene, window)
        if layout.width * layout.height > MAX_PIXELS:
            return None
        try:
            draw = self._canvas.update_later(layout)
        except OSError:
            return None
        buffers = [buffer for layer in layout.uncovered_layers if (buffer := layer.surface.current.buffer)]
        for buffer in buffers:
            buffer.hold()
        name = self._writer.new_picture_name()
        self._unread = name, draw, buffers
        self._delay.deadline = trio.current_time() + _DELAY_SECONDS
        title = window.title.encode(errors="replace").decode() if window else ""
        return View(name, layout.width, layout.height, title)

    def read_pixels(self) -> None:
        """Copy the pixels of the last picture, if that is still to do, and hand them to the writer."""
        if self._unread:
            (name, draw, buffers), self._unread = self._unread, None
            began = time.thread_time()
            with contextlib.suppress(OSError, MemoryError):  # which costs a picture, and not the seat
                draw()
                self._writer.picture(name, self._canvas.snapshot())
            self.last_took = time.thread_time() - began
            for buffer in buffers:
                buffer.let_go()

    async def run(self) -> None:
        """Read each picture's pixels shortly after it was taken."""
        while True:
            with self._delay:
                await trio.sleep_forever()
            self._delay = trio.CancelScope()
            self.read_pixels()
