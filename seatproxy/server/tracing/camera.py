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

_MOMENT_SECONDS = 0.002


class Camera:
    """It holds the app's buffers until then, but never past the next commit, so the app cannot tell."""

    def __init__(self, session: Session, writer: Writer) -> None:
        self.last_took = 0.0
        self._scene = session.scene
        self._writer = writer
        self._canvas = Canvas()
        self._undeveloped: tuple[str, Callable[[], None], list[Buffer]] | None = None
        self._moment = trio.CancelScope()
        session.on_scene_change.append(self.develop)

    def shoot(self) -> View | None:
        self.develop()
        if not (window := self._scene.active):
            return None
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
        name = self._writer.name_a_picture()
        self._undeveloped = name, draw, buffers
        self._moment.deadline = trio.current_time() + _MOMENT_SECONDS
        return View(name, layout.width, layout.height, window.title.encode(errors="replace").decode())

    def develop(self) -> None:
        if self._undeveloped:
            (name, draw, buffers), self._undeveloped = self._undeveloped, None
            began = time.thread_time()
            with contextlib.suppress(OSError, MemoryError):  # which costs a picture, and not the seat
                draw()
                self._writer.picture(name, self._canvas.snapshot())
            self.last_took = time.thread_time() - began
            for buffer in buffers:
                buffer.let_go()

    async def run(self) -> None:
        while True:
            with self._moment:
                await trio.sleep_forever()
            self._moment = trio.CancelScope()
            self.develop()
