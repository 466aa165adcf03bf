"""Films the app as WebM. A frame is added when the app draws, so a still app costs nothing."""

from __future__ import annotations

import concurrent.futures
import contextlib
import os
import threading
import time
from collections.abc import Iterator
from fractions import Fraction

from ..errors import Error, MissingProgram
from ..linux import atomic
from ..protocol.requests import Capture
from .client import Client
from .connection import Cancellation
from .frame import Frame

_RATE = 25
_LAST_FRAME_SECONDS = 0.5
_FOR_EVER_SECONDS = 1e9


class _Unwritable(Error):
    pass


@contextlib.contextmanager
def record(client: Client, path: str | os.PathLike[str]) -> Iterator[None]:
    film = _Film(path, client.capture(Capture())[0])
    stopping, cancellation = threading.Event(), Cancellation()

    def follow() -> None:
        Cancellation.current.set(cancellation)
        try:
            for frame in client.frames(_FOR_EVER_SECONDS, settle=False):
                film.add(frame)
                if stopping.wait(1 / _RATE):
                    return
        except _Unwritable:
            raise
        except Error:  # cancelled, or the app has gone: the film ends here
            return

    with contextlib.closing(film), concurrent.futures.ThreadPoolExecutor(1) as pool:
        following = pool.submit(follow)
        try:
            yield
        finally:
            stopping.set()
            cancellation.cancel()
            following.result()
            with contextlib.suppress(Error):
                film.latest = client.capture(Capture(wait_for_window=False))[0]
            film.add(film.latest)
            film.add(film.latest, _LAST_FRAME_SECONDS)


class _Film:
    def __init__(self, path: str | os.PathLike[str], first: Frame) -> None:
        try:
            import av
        except ImportError:
            raise MissingProgram("Video needs PyAV. Install it: pip install 'seatproxy[av]'") from None
        self._path = path
        self._started = time.monotonic()
        self._millisecond = -1
        self._size = first.width + first.width % 2, first.height + first.height % 2
        with self._writing(), contextlib.ExitStack() as opened:
            file = opened.enter_context(atomic.replacing(path))  # by us: FFmpeg takes a name for a URL
            self._container = opened.enter_context(av.open(file, "w", format="webm"))
            options = {"deadline": "realtime", "cpu-used": "8", "crf": "10", "b": "4M"}
            self._stream = self._container.add_stream("libvpx", _RATE, options)
            codec = self._stream.codec_context
            codec.width, codec.height = self._size
            codec.time_base = Fraction(1, 1000)
            self.add(first)
            file.flush()  # so that a full disk shows before the block runs
            self._opened = opened.pop_all()

    def add(self, frame: Frame, delay: float = 0) -> None:
        """Add a frame to the film. One that is larger than the first is shrunk to fit."""
        import av
        from PIL import Image

        self.latest = frame
        picture, page = frame.image, Image.new("RGB", self._size)
        picture.thumbnail(self._size)
        page.paste(picture)
        shot = av.VideoFrame.from_image(page)  # type: ignore[no-untyped-call, unused-ignore]  # by PyAV version
        elapsed = 0 if self._millisecond < 0 else time.monotonic() + delay - self._started
        shot.pts = self._millisecond = max(self._millisecond + 1, round(elapsed * 1000))
        with self._writing():
            self._container.mux(self._stream.encode(shot))

    def close(self) -> None:
        with self._writing(), self._opened:
            self._container.mux(self._stream.encode())

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        import av

        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise _Unwritable(
                f"The video {self._path} cannot be written: {error.strerror}. Give a path with room for it."
            ) from None
