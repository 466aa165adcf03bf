"""Xwayland's surfaces, which have content before they have a role."""

from collections.abc import Callable

from seatproxy.geometry import Rect

from ..protocols.compositor import WlSurface
from ..protocols.shm import WlBuffer
from ..wire.link import KEEP


class XSurface(WlSurface):
    """Holds its commits back until `show`, as xdg-shell forbids a buffer before the first configure."""

    def created(self) -> None:
        super().created()
        self.held = True
        self.before_commit: Callable[[], None] = lambda: None
        self._buffer: WlBuffer | None = None
        self._committed: WlBuffer | None = None

    def request_attach(self, buffer: WlBuffer | None, x: int, y: int) -> bool:
        super().request_attach(buffer, x, y)
        self._buffer = buffer
        return KEEP

    def request_damage(self, x: int, y: int, width: int, height: int) -> bool:
        return self.request_damage_buffer(x, y, width, height)  # its buffers are never scaled

    def request_damage_buffer(self, x: int, y: int, width: int, height: int) -> bool:
        super().request_damage_buffer(x, y, width, height)
        return KEEP

    def commit_to_host(self) -> None:
        self._committed = self._buffer
        self.before_commit()
        if not self.held:
            self._send(self.surface.pending.buffer_damage)
        elif buffer := self.surface.pending.buffer:
            buffer.released_by_host = True  # the host never had it
            self.proxy.frames.opening(self)
            self.proxy.frames.fire(self)  # or Xwayland would never commit the size that we wait for

    def show(self) -> None:
        if self.held:
            self.held = False
            self._send(None)

    def used_as_cursor(self) -> None:
        self.show()

    def destroyed(self) -> None:
        super().destroyed()
        self.proxy.frames.opened(self)

    def _send(self, damage: Rect | None) -> None:
        shown = self._committed if self._committed and self._committed.alive else None
        self.request("attach", shown, 0, 0)
        if shown:
            shown.buffer.released_by_host = False
            whole = Rect(0, 0, shown.buffer.width, shown.buffer.height)
            self.request("damage", *whole.intersection(damage or whole))
        super().commit_to_host()
