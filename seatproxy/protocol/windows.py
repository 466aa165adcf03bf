"""Requests about the app's windows."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..geometry import Rect
from .messages import Request


class WindowInfo(Struct):
    id: int
    title: str
    app_id: str
    size: tuple[int, int]  # in frame pixels
    active: bool
    parent_id: int | None


class Place(Struct):
    """A window or popup in the frame."""

    window_id: int  # for a popup, the window it belongs to
    is_popup: bool
    in_frame: Rect  # its geometry, in frame pixels
    geometry: Rect  # the same in its surface's own units, where x and y are the shadow's width
    surface_size: tuple[int, int]
    scales_itself: bool  # it knows nothing of the frame's scale, and may have chosen a factor of its own
    pid: int = 0  # of the process that draws it, where that is known
    is_menu: bool = False  # a popup that takes the input, as no tooltip does
    is_blocked: bool = False  # by a modal dialog
    outline: Rect | None = None  # round its border and title bar, if a screen draws those

    @property
    def covers(self) -> Rect:
        """The part of the frame in which it hides what lies below."""
        return self.outline or self.in_frame


class SceneInfo(Struct):
    windows: list[WindowInfo]
    places: list[Place]  # bottom to top
    size: tuple[int, int]
    scale: float
    person_used_at: float | None
    floats: list[Place] = []
    """The subsurfaces that lie over a window and take clicks, as a popover does."""


class Describe(Request[SceneInfo]):
    window_id: int | None = None
    """Describe the frame as it would be if this window were the active one."""


class WaitForWindow(Request[WindowInfo]):
    title: str


class ActivateWindow(Request[None]):
    id: int


class ResizeWindow(Request[None]):
    id: int
    width: Annotated[int, Meta(gt=0)]  # in frame pixels
    height: Annotated[int, Meta(gt=0)]


class SetWindowState(Request[None]):
    id: int
    change: Literal["maximize", "fullscreen", "restore"]


class CloseWindow(Request[None]):
    id: int


class DismissMenus(Request[None]):
    """Close the open Wayland menus, as a click outside the app would."""
