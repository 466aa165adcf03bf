"""Surfaces, regions, subsurfaces and viewports: forwarded, and mirrored into the scene."""

from __future__ import annotations

from typing import Protocol

from seatproxy.geometry import Rect

from ..scene.surface import Surface
from ..wire.errors import NO_MEMORY, ProtocolError
from ..wire.link import FORWARD, KEEP, Resource
from .connection import Object
from .shm import WlBuffer

_MAX_REGION_RECTS = 16384


class Role(Protocol):
    def after_commit(self) -> None: ...
    def surface_destroyed(self) -> None: ...


class WlRegion(Object, interfaces="wl_region"):
    def created(self) -> None:
        self.rects: list[tuple[bool, Rect]] = []

    def request_add(self, x: int, y: int, width: int, height: int) -> None:
        self._append(True, Rect(x, y, width, height))

    def request_subtract(self, x: int, y: int, width: int, height: int) -> None:
        self._append(False, Rect(x, y, width, height))

    def _append(self, added: bool, rect: Rect) -> None:
        if len(self.rects) >= _MAX_REGION_RECTS:
            raise ProtocolError(f"more than {_MAX_REGION_RECTS} rectangles in a region", NO_MEMORY)
        self.rects.append((added, rect))


class _HostFrame(Object):
    surface: WlSurface

    def event_done(self, time: int) -> None:
        self.surface.awaits_host_frame = False
        self.proxy.frames.fire(self.surface)


class WlSurface(Object, interfaces="wl_surface"):
    limit = 2048

    def created(self) -> None:
        self.surface = Surface(self)
        self.role: Role | None = None
        self.awaits_host_frame = False
        self._attached = False
        self._callbacks: list[Resource] = []

    def request_attach(self, buffer: WlBuffer | None, x: int, y: int) -> bool:
        self.surface.pending.buffer = buffer.buffer if buffer else None
        self._attached = True
        return FORWARD

    def request_damage(self, x: int, y: int, width: int, height: int) -> bool:
        pending = self.surface.pending
        pending.damage = pending.damage.union(Rect(x, y, width, height))
        return FORWARD

    def request_damage_buffer(self, x: int, y: int, width: int, height: int) -> bool:
        pending = self.surface.pending
        pending.buffer_damage = pending.buffer_damage.union(Rect(x, y, width, height))
        return FORWARD

    def request_frame(self, callback: Resource) -> bool:
        self._callbacks.append(callback)
        return KEEP

    def request_set_input_region(self, region: WlRegion | None) -> None:
        self.surface.pending.input_region = tuple(region.rects) if region else None

    def request_set_buffer_transform(self, transform: int) -> None:
        if not 0 <= transform < 8:
            raise ProtocolError(f"there is no transform {transform}")
        self.surface.pending.transform = transform

    def request_set_buffer_scale(self, scale: int) -> None:
        if scale < 1:
            raise ProtocolError(f"a buffer scale cannot be {scale}")
        self.surface.pending.scale = scale

    def request_commit(self) -> bool:
        if self._attached and (buffer := self.surface.pending.buffer):
            buffer.released_by_host = False
        self._attached = False
        if self._callbacks:
            self.proxy.frames.add(self, self._callbacks)
            self._callbacks = []
        self.commit_to_host()
        self.report(self.surface.commit())
        return KEEP

    def commit_to_host(self) -> None:
        # One callback at a time: for a hidden window the host would pile them up for ever.
        if self.proxy.frames.has_waiting(self) and not self.awaits_host_frame:
            self.awaits_host_frame = True
            callback = _HostFrame(self.link, "wl_callback", 1)
            callback.surface = self
            self.request("frame", callback)
        self.request("commit")

    def used_as_cursor(self) -> None:
        """Called when the client names this surface in set_cursor."""

    def report(self, changed: list[Surface]) -> None:
        if changed:
            if self.role:
                self.role.after_commit()
            self.seat.forget_unmapped()
            if self.surface.root.shell:
                self.proxy.scene.redrawn(self.surface)

    def destroyed(self) -> None:
        if self.role:
            self.role.surface_destroyed()
        shown = self.surface.root.shell
        self.surface.destroy()
        self.proxy.frames.add(self, self._callbacks)
        self.proxy.frames.fire(self)
        self.seat.forget_unmapped()
        if shown:
            self.proxy.scene.changed()


class Subsurface(Object, interfaces="wl_subsurface"):
    limit = 256  # which also bounds the depth of a tree
    owner: WlSurface | None = None

    def request_set_position(self, x: int, y: int) -> None:
        if self.owner and (parent := self.owner.surface.parent):
            parent.place(self.owner.surface, x, y)

    def request_place_above(self, sibling: WlSurface) -> None:
        self._restack(sibling.surface, above=True)

    def request_place_below(self, sibling: WlSurface) -> None:
        self._restack(sibling.surface, above=False)

    def request_set_sync(self) -> None:
        if self.owner and self.owner.surface.parent:
            self.owner.surface.synchronized = True

    def request_set_desync(self) -> None:
        if self.owner:
            self.owner.surface.synchronized = False
            self.owner.report(self.owner.surface.apply_unless_synchronized())

    def destroyed(self) -> None:
        if self.owner:
            self.owner.surface.leave_parent()
            self.proxy.scene.changed()

    def _restack(self, sibling: Surface, above: bool) -> None:
        if self.owner and (parent := self.owner.surface.parent):
            if sibling is self.owner.surface or parent not in (sibling, sibling.parent):
                raise ProtocolError("a subsurface can only be placed next to its parent or a sibling")
            parent.restack(self.owner.surface, sibling, above)


class Subcompositor(Object, interfaces="wl_subcompositor"):
    def request_get_subsurface(self, subsurface: Subsurface, child: WlSurface, parent: WlSurface) -> None:
        if child.role or child.surface.parent:
            raise ProtocolError(f"{child} already has a role")
        if child.surface is parent.surface.root:
            raise ProtocolError(f"{child} would be its own ancestor")
        subsurface.owner = child
        parent.surface.adopt(child.surface)


class Viewport(Object, interfaces="wp_viewport"):
    surface: Surface | None = None

    def request_set_source(self, x: float, y: float, width: float, height: float) -> None:
        unset = x == y == width == height == -1
        if not unset and (min(x, y) < 0 or min(width, height) <= 0):
            raise ProtocolError("a viewport's source must be a rectangle in the buffer")
        if self.surface:
            self.surface.pending.crop = None if unset else (x, y, width, height)

    def request_set_destination(self, width: int, height: int) -> None:
        unset = width == height == -1
        if not unset and min(width, height) <= 0:
            raise ProtocolError(f"a viewport cannot be {width}x{height}")
        if self.surface:
            self.surface.pending.stretch_to = None if unset else (width, height)

    def destroyed(self) -> None:
        if self.surface:
            self.surface.pending.crop = self.surface.pending.stretch_to = None


class Viewporter(Object, interfaces="wp_viewporter"):
    def request_get_viewport(self, viewport: Viewport, surface: WlSurface) -> None:
        viewport.surface = surface.surface
