"""Pairs the windows and popups that the app describes with those that the seat has in the frame."""

from seatproxy.geometry import Rect
from seatproxy.protocol.windows import Place, SceneInfo

from . import placing
from .methods import State
from .node import Node


class Pairing:
    """Holds for one walk of the tree."""

    def __init__(self, scene: SceneInfo) -> None:
        self.scene = scene
        self.frame = Rect(0, 0, *scene.size)
        self.unclaimed = list(scene.places)
        self._titles = {window.id: window.title for window in scene.windows}

    @property
    def unclaimed_popups(self) -> list[Place]:
        return [place for place in self.unclaimed if place.is_popup]

    def place_toplevels(self, nodes: list[Node]) -> list[Node]:
        """Return those that are in the frame, from bottom to top."""
        waiting, placed = list(nodes), []
        for place in list(self.unclaimed):
            candidates = [node for node in waiting if self._can_be(node, place)]
            if best := max(candidates, key=lambda node: self._likeness(node, place), default=None):
                self.claim(best, place)
                best.name = best.name or self._title(place)
                waiting.remove(best)
                placed.append(best)
        for node in [each for each in waiting if placed and not each.name]:  # such as a list of completions
            self.claim_float(node)
            if node.projection.place:
                waiting.remove(node)
                placed.append(node)
        # With more than one window, it is not clear which of them such a toplevel is drawn in.
        if placed and len(self._titles) == 1:
            for node in waiting:
                if node.toolkit.draws_toplevels_in_windows:
                    node.projection, node.clip = placed[0].projection, self.frame
                    placed.append(node)
        for node in placed:
            node.role = "window" if node.role == "group" else node.role
        return placed

    def place_child(self, node: Node, parent: Node) -> None:
        """Give a widget its parent's projection and clip, and let its toolkit correct them."""
        node.projection, node.clip, node.scrolls = parent.projection, parent.clip, parent.scrolls
        if parent.toolkit.clips(parent):
            node.scrolls = True
            if not parent.extents.empty:
                node.clip = parent.bounds
        node.toolkit.place(self, node, parent)

    def claim_popup(self, node: Node) -> bool:
        """Place the widget in an open popup that has its size. Returns whether there was one."""
        place = next((each for each in self.unclaimed_popups if self._fit(node, each)), None)
        if place:
            self.claim(node, place)
        return place is not None

    def claim_float(self, node: Node) -> None:
        """Place the widget in a subsurface that floats over its window, if one has its size."""
        for place in self.scene.floats:
            if projection := self._fit(node, place):
                node.projection, node.clip, node.scrolls = projection, place.in_frame, False

    def claim(self, node: Node, place: Place) -> None:
        if _is_sizeless(node):  # its widgets are measured from the surface, in pixels
            node.extents = Rect(0, 0, *(round(side * self.scene.scale) for side in place.surface_size))
        node.projection = self._fit(node, place) or placing.framed(node.extents, place, self.scene.scale)
        node.clip, node.scrolls = place.in_frame, False
        if place.is_popup:  # a click elsewhere closes it, even if the app calls it modal
            node.set(State.MODAL, False)
        self.unclaimed.remove(place)

    def _title(self, place: Place) -> str:
        return "" if place.is_popup else self._titles.get(place.window_id, "")

    def _can_be(self, node: Node, place: Place) -> bool:
        has_title, has_size, _ = self._likeness(node, place)
        # A menu may be named after the app, which may be a window's title too.
        is_another_window = bool(node.name) and node.name in self._titles.values() and node.role != "menu"
        may_fit = has_size or (_is_sizeless(node) and not place.is_popup)
        return has_title or (may_fit and not is_another_window)

    def _likeness(self, node: Node, place: Place) -> tuple[bool, bool, bool]:
        """Return whether it has the window's title, whether it has its size, and whether it is active."""
        has_size = self._fit(node, place) is not None
        return bool(node.name) and node.name == self._title(place), has_size, node.has(State.ACTIVE)

    def _fit(self, node: Node, place: Place) -> placing.Projection | None:
        return node.toolkit.fit(node, place, self.scene.scale)


def _is_sizeless(node: Node) -> bool:
    """Return whether it is a window that tells no size. Some toolkits know it only if the app says."""
    return not node.parent and node.extents.empty
