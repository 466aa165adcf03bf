"""The app's widgets at one moment, with what is known to be missing from them."""

import copy
import functools
from collections.abc import Callable, Collection

from seatproxy.geometry import Rect
from seatproxy.protocol.locators import Query
from seatproxy.protocol.windows import Place, SceneInfo

from .. import outline
from ..atspi.bus import Address, Bus
from ..atspi.node import Node, by_toolkit, flattened
from ..sight import Picture
from .narrowing import Sought
from .tidy import tidy
from .undescribed import Ink, Region
from .walk import Depth, Walk

NO_TREE = "the app does not describe this window over AT-SPI"
_BY_SIGHT = "Use locator(ocr=...), locator(image=...) or coordinates"
_LISTED_REGIONS = 4


class Snapshot:
    """It starts with the scene alone, which is all that a search by sight needs."""

    def __init__(
        self, scene: SceneInfo, take_picture: Callable[[], Picture], *, settled: bool = True
    ) -> None:
        self.scene = scene
        self.settled = settled
        """Whether the app had stopped drawing before it was read."""
        self.toplevels: list[Node] = []
        self.nodes: list[Node] = []
        self.no_tree: str | None = None
        """Why the app has no tree and will have none."""
        self.take_picture = take_picture
        self.untidied: list[Node] = []
        self.candidates: set[Address] | None = None
        """If only what matters to one search was read, the widgets that could match it."""

    def read(
        self,
        bus: Bus,
        depth: Depth,
        libraries: bytes,
        without: Collection[Address] = (),
        sought: Sought | None = None,
    ) -> None:
        toplevels = (walk := Walk(bus, self.scene, depth)).toplevels(libraries, without, sought)
        self.candidates = walk.narrowing.candidates if walk.narrowing else None
        for toolkit, nodes in by_toolkit(flattened(toplevels)):
            toolkit.correct_tree(bus, nodes, lambda area, others: self.ink.box_within(area, others))
        self.untidied = flattened(toplevels)
        self.toplevels = tidy(toplevels)
        self.nodes = flattened(self.toplevels)

    def for_another_call(self, take_picture: Callable[[], Picture]) -> "Snapshot":
        """Return a copy with the same nodes, which takes its picture through that call."""
        other = copy.copy(self)
        other.take_picture = take_picture
        return other

    @functools.cached_property
    def picture(self) -> Picture:
        return self.take_picture()

    @functools.cached_property
    def ink(self) -> Ink:
        return Ink(self.picture)

    @functools.cached_property
    def undescribed(self) -> list[Region]:
        """The parts of the frame that show something which no widget accounts for."""
        return self.ink.undescribed(self.places, self.untidied) if self.scene.places else []

    @functools.cached_property
    def places(self) -> list[Place]:
        """The windows and popups from bottom to top, with the floating subsurfaces that hold widgets."""
        used = {id(node.projection.place) for node in self.untidied}
        places = list(self.scene.places)
        for floating in (place for place in self.scene.floats if id(place) in used):
            own = (
                n
                for n, place in enumerate(places)
                if place.window_id == floating.window_id and not place.is_popup
            )
            places.insert(next(own) + 1, floating)
        return places

    @functools.cached_property
    def overlays(self) -> list[Node]:
        """The dialogs and menus that are drawn inside a window, from bottom to top."""
        return [
            node
            for node in self.nodes
            if node.parent and node.toolkit.is_overlay(node)
            if not node.is_in_popup or node.projection.place in self.scene.floats
        ]

    @property
    def has_open_menu(self) -> bool:
        return any(place.is_menu for place in self.scene.places) or any(
            n.role == "menu" for n in self.overlays
        )

    @property
    def is_loading(self) -> bool:
        """Whether the app has yet to describe its window, or a browser its page."""
        if not self.toplevels:
            return bool(self.scene.places) and not self.no_tree
        return any(toolkit.is_loading(nodes) for toolkit, nodes in by_toolkit(self.nodes))

    @functools.cached_property
    def bare_windows(self) -> list[Place]:
        """The windows in the frame of which nothing is described."""
        described = {id(node.projection.place) for node in self.nodes}
        return [place for place in self.scene.places if not (place.is_popup or id(place) in described)]

    def why_it_may_miss(self, sought: Query) -> str | None:
        """Return why such a widget may be neither in the tree nor in `undescribed`. Pixels rule that out."""
        return None

    def why_undescribed(self, area: Rect) -> str:
        """Return, for the tree or an error, what is wrong with that part of the frame."""
        if any(place.in_frame.contains(*area.center) for place in self.bare_windows):
            return self.no_tree or NO_TREE
        return f"the app does not describe what this shows: {outline.place(area)}"

    def remarks(self) -> list[str]:
        """Return the notes on what is not among the nodes."""
        if not self.scene.windows:
            return ["the app has no window"]
        framed = {place.window_id for place in self.scene.places}
        remarks = [
            f"window {outline.quoted(window.title)} (id {window.id}) is not in the frame until activated"
            for window in self.scene.windows
            if window.id not in framed
        ]
        if self.bare_windows:
            return [*remarks, f"{self.no_tree or NO_TREE}. {_BY_SIGHT}"]
        if self.is_loading:
            return [*remarks, "the page is still loading"]
        return [*remarks, *self.remarks_on_pixels(Rect(0, 0, *self.scene.size))]

    def remarks_on_pixels(self, area: Rect) -> list[str]:
        """Return a note on any words in that part of the frame that no widget accounts for."""
        words = [n.bounds for n in self.undescribed if n.has_words and area.contains(*n.bounds.center)]
        places = ", ".join(map(outline.place, words[:_LISTED_REGIONS]))
        more = f" and {len(words) - _LISTED_REGIONS} more places" if words[_LISTED_REGIONS:] else ""
        return [f"the app does not describe what is drawn at {places}{more}. {_BY_SIGHT}"] if words else []
