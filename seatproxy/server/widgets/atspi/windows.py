"""Pairs the app's accessible windows and popups with those that the seat has in the frame."""

from seatproxy.geometry import NOWHERE, Rect
from seatproxy.protocol.windows import Place, SceneInfo

from . import office, placing, roles, toolkits
from .atspi import State
from .node import Node

_POPUP_ROLES = {"menu", "window", "dialog", "tooltip", "list", "listbox"}


class Windows:
    def __init__(self, scene: SceneInfo) -> None:
        self._scene = scene
        self._frame = Rect(0, 0, *scene.size)
        self._titles = {window.id: window.title for window in scene.windows}
        self.unclaimed = list(scene.places)

    def place_toplevels(self, nodes: list[Node]) -> list[Node]:
        """Those that are in the frame, from bottom to top."""
        waiting, placed = list(nodes), []
        for place in list(self.unclaimed):
            best = max(waiting, key=lambda node: self._likeness(node, place), default=None)
            if best and self._likeness(best, place)[0]:
                self._claim(best, place)
                best.name = best.name or self._title(place)
                waiting.remove(best)
                placed.append(best)
        # Chromium's bubbles and alerts are drawn into a window. With one window, it is clear which.
        if placed and len(self._titles) == 1:
            for node in waiting:
                if node.toolkit.is_browser:
                    node.projection, node.clip = placed[0].projection, self._frame
                    placed.append(node)
        for node in placed:
            node.role = "window" if node.role == "group" else node.role
        return placed

    def place_child(self, node: Node, parent: Node) -> None:
        node.projection, node.clip, node.scrolls = parent.projection, parent.clip, parent.scrolls
        if _scrolls(parent):
            node.scrolls = True
            if not parent.extents.empty:
                node.clip = parent.bounds
        if (node.toolkit is toolkits.OFFICE) != (parent.toolkit is toolkits.OFFICE):
            node.projection = office.projection(node, parent)
        if (
            node.toolkit in (toolkits.GTK2, toolkits.GTK3)
            and node.role in ("menuitem", "menu")
            and parent.role in ("menu", "button")
        ):
            self._place_in_implied_menu(node, parent)
        elif node.toolkit is toolkits.SWING and (node.role == "menu" or parent.role == "menu"):
            self._place_by_position(node)
        elif node.toolkit.is_browser and node.role == "document":
            node.projection = placing.of_page(node.extents, parent.extents, parent.projection)
        elif node.showing and _may_be_popup(node):
            if place := next((p for p in self.unclaimed if p.is_popup and self._fit(node, p)), None):
                self._claim(node, place)
            elif node.role == "menu" and parent.role == "menuitem" and node.toolkit is toolkits.GTK4:
                self._place_at_corner(node)
            elif node.role == "menu" and node.toolkit.is_browser:
                node.clip, node.scrolls = self._frame, False

    def _place_in_implied_menu(self, item: Node, parent: Node) -> None:
        """GTK 3 lists a menu's items under whatever opens it, and measures them from the menu's surface."""
        if parent.number == roles.MENU and not (
            parent.parent and parent.parent.role in ("menu", "menubar", "button")
        ):
            return  # the parent is the menu itself
        if (sibling := parent.children[0]) is not item:
            item.projection, item.clip, item.scrolls = sibling.projection, sibling.clip, False
        elif place := next((place for place in self.unclaimed if place.is_popup), None):
            self.unclaimed.remove(place)
            item.projection = placing.of_surface(place, self._scene.scale, parent.projection.scale)
            item.clip, item.scrolls = place.in_frame, False
        elif parent.role == "menu":  # it is about to open
            item.clip, item.scrolls = NOWHERE, False

    def _place_at_corner(self, menu: Node) -> None:
        """GTK 4.8 gives a submenu a size that is not its popup's."""
        if not menu.extents.empty and (place := next((p for p in self.unclaimed if p.is_popup), None)):
            self._claim(menu, place)
            (x, y, _, _), scale = place.in_frame, menu.projection.scale
            menu.projection = menu.projection._replace(
                x=x - menu.extents.x * scale, y=y - menu.extents.y * scale
            )
        else:  # it is about to open
            menu.clip, menu.scrolls = NOWHERE, False

    def _place_by_position(self, node: Node) -> None:
        """Swing draws a menu in its window if it fits there, and measures it on the screen either way."""
        x, y, width, height = node.whole
        under = [
            place for place in self._scene.places if place.in_frame.contains(x + width // 2, y + height // 2)
        ]
        if under and under[-1].is_popup and node.parent and node.parent.role != "menubar":
            node.projection = node.projection._replace(place=under[-1])
            node.clip, node.scrolls = under[-1].in_frame, False

    def _title(self, place: Place) -> str:
        return "" if place.is_popup else self._titles.get(place.window_id, "")

    def _likeness(self, node: Node, place: Place) -> tuple[bool, bool, bool, bool]:
        """The first says whether it can be that window at all."""
        titled = bool(node.name) and node.name == self._title(place)
        fits = bool(self._fit(node, place)) or (_is_sizeless(node) and not place.is_popup)
        # Qt 6.11 names a menu after the app, which may be a window's title too.
        is_a_title = bool(node.name) and node.name in self._titles.values() and node.role != "menu"
        elsewhere = is_a_title and not titled
        return (titled or fits) and not elsewhere, titled, fits, node.has(State.ACTIVE)

    def _fit(self, node: Node, place: Place) -> placing.Projection | None:
        fit = node.extents, place, self._scene.scale
        is_popover = node.toolkit is toolkits.GTK4 and place.is_popup
        if node.toolkit is toolkits.QT and node.parent and node.parent.role == "combobox":
            return placing.inset(*fit)
        return placing.exact(*fit) or (placing.padded(*fit) if is_popover else None)

    def _claim(self, node: Node, place: Place) -> None:
        if _is_sizeless(node):
            node.extents = Rect(0, 0, *(round(side * self._scene.scale) for side in place.surface_size))
        node.projection = self._fit(node, place) or placing.framed(node.extents, place, self._scene.scale)
        if place.is_popup:  # a click elsewhere closes it, though LibreOffice calls its lists modal
            node.states &= ~(1 << State.MODAL)
        node.clip = place.in_frame
        node.scrolls = False
        self.unclaimed.remove(place)


def _is_sizeless(node: Node) -> bool:
    """AccessKit knows a window's size only if the app tells it. It measures the surface, in pixels."""
    return node.toolkit is toolkits.OTHER and not node.parent and node.extents.empty


def _may_be_popup(node: Node) -> bool:
    is_container = node.number == roles.FILLER or (node.toolkit is toolkits.GTK4 and node.role == "group")
    return is_container or node.role in _POPUP_ROLES


def _scrolls(node: Node) -> bool:
    if node.toolkit.is_browser:  # whose other containers need not hold their children in
        return node.role == "document"
    plain = node.toolkit is toolkits.QT and node.number == roles.FILLER
    return plain or node.number in (roles.SCROLL_PANE, roles.VIEWPORT) or node.role in roles.COLLECTIONS
