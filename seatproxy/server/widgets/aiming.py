"""Chooses the point at which to press a widget, and checks it against all else that is known of that point.

A widget's bounds are only what the app says. So the point must also lie in the seat's own window for that
widget, inside the widget's ancestors, and clear of other widgets that claim it. Where that leaves doubt, the
point comes with the doubt, and the pixels must settle it.
"""

from typing import NamedTuple

from ...actions import Point
from ...errors import UsageError
from ...geometry import Rect
from ...protocol.windows import Place
from ..toolkits.base import Stacking
from .atspi import roles
from .atspi.bus import Bus
from .atspi.methods import State
from .atspi.node import Node
from .reading.snapshot import Snapshot
from .sight import Sighting

_SHARES = (1 / 2, 1 / 4, 3 / 4)  # of a widget's width and height, at which to try
_OVERHANG = 12  # logical pixels by which a widget may stick out of its parent
_CONTROLS = {"button", "link", *roles.FIELDS, *roles.TOGGLES}
_SOLID = {"text", "img", "tab", "menuitem", "menu", "tooltip", *_CONTROLS, *roles.ITEMS, *roles.DIALOGS}
_ROWS = ("treeitem", "listitem", "row")
_OPEN_THEIR_CHILDREN = ("menu", "menuitem", "combobox", "tab", "treeitem")  # which so lie outside them


class Aim(NamedTuple):
    point: tuple[int, int]
    doubt: str | None = None
    """Why the widget may not be at that point, as a phrase such as "covered by a button"."""


class Covered(Exception):
    """No point reaches the widget. Says what is in the way."""


def unusable(snapshot: Snapshot, target: Node | Sighting) -> str | None:
    """Return what would keep a person from using it."""
    is_disabled = isinstance(target, Node) and not target.enabled
    return behind_modal(snapshot, target) or ("disabled" if is_disabled else None)


def behind_modal(snapshot: Snapshot, target: Node | Sighting) -> str | None:
    """Return "behind a modal dialog" if the seat or the tree knows of one that blocks the target."""
    if isinstance(target, Sighting):
        place = place_at(snapshot, target.bounds.center)
        is_blocked = bool(place and place.is_blocked)
    elif target.is_in_popup and target.projection.place not in snapshot.scene.floats:
        is_blocked = False
    else:
        place, windows_above = target.projection.place, _after(snapshot.toplevels, target.window)
        is_blocked = (
            bool(place and place.is_blocked)
            or any(window.has(State.MODAL) for window in windows_above)
            or any(map(_blocks, dialogs_over(snapshot, target)))
        )
    return "behind a modal dialog" if is_blocked else None


def dialogs_over(snapshot: Snapshot, node: Node) -> list[Node]:
    """Return the dialogs that are drawn inside the widget's window, above it."""
    overlays = [each for each in snapshot.overlays if each.window is node.window]
    own = next((each for each in node.lineage() if each in overlays), None)
    return [each for each in (_after(overlays, own) if own else overlays) if each.role == "dialog"]


def is_outside_open_menu(snapshot: Snapshot, node: Node) -> bool:
    """Return whether a click on it would close a menu, and do no more."""
    is_in_one = node.is_in_popup or any(each in snapshot.overlays for each in node.lineage())
    opens_one = node.role in ("menu", "menuitem", "combobox") or node.has(State.EXPANDED)
    return snapshot.has_open_menu and node.toolkit.places_popups and not (is_in_one or opens_one)


def place_at(snapshot: Snapshot, point: Point) -> Place | None:
    """Return the window or popup that the seat has on top at that point."""
    return next((each for each in reversed(snapshot.places) if each.covers.contains(*point)), None)


def spot_of(node: Node, position: Point | None = None) -> Rect:
    """Return the part of the widget to press, in view or not.

    Empty if the toolkit does not say where it is.
    """
    whole = node.whole
    if whole.empty:
        return whole
    if position is not None:
        if not Rect(0, 0, whole.width, whole.height).contains(*position):
            raise UsageError(f"The position {position} is outside the widget's {whole.width}x{whole.height}.")
        return Rect(whole.x + int(position[0]), whole.y + int(position[1]), 1, 1)
    spot = node.toolkit.clickable_part(node)
    if node.role in _ROWS:  # whose bounds may hold the rows under it
        tops = [n.whole.y for n in node.descendants() if n.role in _ROWS and not n.whole.empty]
        spot = spot._replace(height=min([spot.bottom, *(top for top in tops if top > spot.y + 4)]) - spot.y)
    return spot


def aim(bus: Bus, snapshot: Snapshot, node: Node, spot: Rect) -> Aim:
    """Return a point in the spot at which a click reaches the widget. Some of the spot must be in view."""
    x, y, width, height = spot.intersection(node.bounds)
    points = list(dict.fromkeys((x + int(width * a), y + int(height * b)) for b in _SHARES for a in _SHARES))
    if node.role in (*roles.ITEMS, "tab", "textbox"):  # where a button or a link in it would take the click
        controls = [each.bounds for each in node.descendants() if each.role in _CONTROLS]
        points.sort(key=lambda point: any(box.contains(*point) for box in controls))
    if not node.toolkit.tells_clipping and node.name:  # a part where nothing is drawn may be clipped
        points.sort(key=lambda point: snapshot.ink.is_flat(Rect(x, point[1], width, 1).grown(1)))
    doubtful, covers = [], []
    for point in points:
        try:
            if not (doubt := _doubt_at(bus, snapshot, node, point)):
                return Aim(point)
            doubtful.append(Aim(point, doubt))
        except Covered as cover:
            covers.append(cover)
    if not doubtful:
        raise covers[0]
    return doubtful[0]


def aim_at_sighting(sighting: Sighting, position: Point | None) -> Aim:
    """Return the middle of what was seen, or the point at that position from its corner."""
    x, y, _, _ = sighting.bounds
    return Aim((x + int(position[0]), y + int(position[1])) if position else sighting.bounds.center)


def _doubt_at(bus: Bus, snapshot: Snapshot, node: Node, point: tuple[int, int]) -> str | None:
    """Return why the widget may not be at that point. Raises Covered if it is sure not to be."""
    toolkit, on_top = node.toolkit, place_at(snapshot, point)
    is_unplaced_option = node.role == "menuitem" and not toolkit.places_popups
    if on_top not in (None, node.projection.place) and not is_unplaced_option:
        raise Covered("covered by a dialog or a popup")
    rivals = rivals_of(snapshot, node, point)
    stacking = toolkit.stacking(bus, node, point, rivals)
    cover = f"covered by a {rivals[-1].role}" if rivals else "covered by another element"
    if stacking is Stacking.COVERED:
        raise Covered(cover)
    if stacking is Stacking.UNKNOWN:
        return cover
    if toolkit.places_popups and any(_floats_over(place, node, point) for place in snapshot.scene.floats):
        return "covered by a popup that the app does not describe"
    if toolkit.holds_children_in and (holder := _holder_elsewhere(node, point)):
        return f"said to be outside the {holder.role} that holds it"
    may_be_clipped = not toolkit.tells_clipping and node.name and node.role not in roles.FIELDS
    with_outline = node.bounds.grown(2).intersection(Rect(0, 0, *snapshot.scene.size))
    if may_be_clipped and snapshot.ink.is_flat(with_outline):
        return "not drawn where it is said to be"
    return None


def rivals_of(snapshot: Snapshot, node: Node, point: tuple[int, int]) -> list[Node]:
    """Return the widgets of its window that claim the point, and are neither inside it nor around it.

    A cell that was asked for by its position may be listed by its table too, as another node.
    """
    around = set(node.lineage())
    return [
        other
        for other in snapshot.nodes
        if (other.role in _SOLID or (node.toolkit.nests_text and not other.children)) and other not in around
        if other.projection.place is node.projection.place and other.bounds.contains(*point)
        if node not in other.lineage() and not (node.slot and node.parent in [*other.lineage()])
    ]


def _floats_over(place: Place, node: Node, point: tuple[int, int]) -> bool:
    """Return whether that subsurface has the point, and is not where the widget draws or lies."""
    is_its_own = (
        node.is_in_popup or node.bounds.grown(_OVERHANG).intersection(place.in_frame) == place.in_frame
    )
    return place.in_frame.contains(*point) and place.window_id == _window_id(node) and not is_its_own


def _window_id(node: Node) -> int | None:
    return node.projection.place.window_id if node.projection.place else None


def _holder_elsewhere(node: Node, point: tuple[int, int]) -> Node | None:
    """Return the nearest ancestor in the same window that does not contain the point."""
    for holder in list(node.lineage())[1:]:
        if holder.projection.place is not node.projection.place or holder.role in _OPEN_THEIR_CHILDREN:
            break
        overhang = round((_OVERHANG + holder.toolkit.bounds_error) * holder.projection.scale)
        if not holder.whole.empty and not holder.whole.grown(overhang).contains(*point) and holder.parent:
            return holder
    return None


def _blocks(dialog: Node) -> bool:
    """Return whether the dialog is modal. Not every toolkit says, so one that has the focus counts."""
    has_focus = any(each.has(State.FOCUSED) for each in (dialog, *dialog.descendants()))
    return dialog.has(State.MODAL) or (has_focus and not dialog.toolkit.tells_modality)


def _after(nodes: list[Node], node: Node) -> list[Node]:
    """Return those that come after that one. Empty if it is not among them."""
    return nodes[nodes.index(node) + 1 :] if node in nodes else []
