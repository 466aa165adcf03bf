"""What keeps a widget from being used, and where on it to point."""

import time

from ...actions import Point
from ...errors import UsageError
from ...geometry import Rect
from .atspi import acts, atspi, roles, toolkits
from .atspi.atspi import State
from .atspi.node import Node
from .sightings import is_sighting
from .widgets import Snapshot

_SHARES = (1 / 2, 1 / 4, 3 / 4)
_HIT_TEST_SECONDS = 0.15  # Chromium answers with a guess, and asks the page for the next time, unannounced
_MOST_LEVELS = 100
_DRAWN_IN_ORDER = (toolkits.GTK3, toolkits.GTK4, toolkits.QT)
_OPAQUE = {"button", "text", "img", "dialog", "alert", *roles.FIELDS}


def unusable(snapshot: Snapshot, node: Node) -> str | None:
    """A toolkit would carry out an action that a modal dialog keeps a person from."""
    return behind_modal(snapshot, node) or (None if node.enabled else "disabled")


def behind_modal(snapshot: Snapshot, node: Node) -> str | None:
    modal = any(top.has(State.MODAL) for top in _windows_above(snapshot, node))
    if is_sighting(node):
        under = [place for place in snapshot.scene.places if place.in_frame.contains(*centre(node))]
        modal = bool(under) and under[-1].is_blocked
    return "behind a modal dialog" if modal else None


def may_be_blocked(snapshot: Snapshot, node: Node) -> bool:
    """Qt does not say whether a dialog is modal. Seat input leaves that to the app."""
    return node.toolkit is toolkits.QT and any(
        top.role in ("dialog", "alert") for top in _windows_above(snapshot, node)
    )


def unfillable(snapshot: Snapshot, node: Node) -> str | None:
    return unusable(snapshot, node) or ("read-only" if node.role == "textbox" and not node.editable else None)


def outside_open_menu(snapshot: Snapshot, node: Node) -> bool:
    """A click there would close the menu, and do no more."""
    in_popup = node.projection.place and node.projection.place.is_popup
    opens_one = node.role in ("menu", "menuitem", "combobox") or node.has(State.EXPANDED)
    is_open = any(place.is_menu for place in snapshot.scene.places)
    return is_open and not (in_popup or opens_one or is_sighting(node) or node.toolkit.is_browser)


def under_tooltip(snapshot: Snapshot, point: Point) -> bool:
    on_top = [place for place in snapshot.scene.places if place.in_frame.contains(*point)][-1:]
    return any(place.is_popup and not place.is_menu for place in on_top)


def spot(node: Node, position: Point | None) -> Rect:
    """What has to be in view. Beside what was found by sight there may be more, such as its field."""
    whole = node.whole
    if position is None or whole.empty:
        return whole
    if not (is_sighting(node) or Rect(0, 0, whole.width, whole.height).contains(*position)):
        raise UsageError(f"The position {position} is outside the widget's {whole.width}x{whole.height}.")
    return Rect(whole.x + int(position[0]), whole.y + int(position[1]), 1, 1)


def free_point(snapshot: Snapshot, node: Node, position: Point | None = None) -> Point | str:
    """A point at which a click reaches it, or else what is in the way. It must be in view."""
    points = [spot(node, position)[:2]] if position else _points_on(node)
    covers = []
    for point in points:
        if not (cover := _window_over(snapshot, node, point) or _widget_over(snapshot, node, point)):
            return point
        covers.append(cover)
    return f"covered by {covers[0]}"


def overlaid(snapshot: Snapshot, node: Node) -> str | None:
    """By something in its own window. A person could move another window aside."""
    if node.bounds.empty:
        return None
    for point in _points_on(node):
        if not (cover := _widget_over(snapshot, node, point)):
            return None
    return f"covered by {cover}"


def centre(node: Node) -> tuple[int, int]:
    x, y, width, height = node.bounds
    return x + width // 2, y + height // 2


def _points_on(node: Node) -> list[tuple[int, int]]:
    x, y, width, height = node.bounds
    # Only the box and label of Qt's toggles take a click, and a spin button's middle may be on its buttons.
    if node.role == "spinbutton" or (node.toolkit is toolkits.QT and node.role in roles.TOGGLES):
        width = min(width, height)
    return [(x + int(width * across), y + int(height * down)) for down in _SHARES for across in _SHARES]


def _window_over(snapshot: Snapshot, node: Node, point: Point) -> str | None:
    on_top = [place for place in snapshot.scene.places if place.in_frame.contains(*point)][-1:]
    # Chromium draws a page's list of options in a popup, and yet measures them from the page.
    is_option = node.toolkit.is_browser and node.role == "menuitem"
    is_free = is_sighting(node) or is_option or on_top in ([], [node.projection.place])
    return None if is_free else "a dialog or a popup"


def _widget_over(snapshot: Snapshot, node: Node, point: tuple[int, int]) -> str | None:
    if node.toolkit.is_browser:
        return _element_over(snapshot, node, point)
    if node.toolkit not in _DRAWN_IN_ORDER or node.role in (*roles.ITEMS, *roles.HEADERS):
        return None
    for holder in node.lineage():
        siblings = holder.parent.children if holder.parent else []
        for other in siblings[siblings.index(holder) + 1 :] if holder in siblings else ():
            same_window = other.projection.place is node.projection.place
            if same_window and other.role in _OPAQUE and other.bounds.contains(*point):
                return f"a {other.role}"
    return None


def _element_over(snapshot: Snapshot, node: Node, point: tuple[int, int]) -> str | None:
    """A page's order says nothing of what is on top, so the browser is asked."""
    page = next((each for each in node.lineage() if each.role == "document"), None)
    if not page or node.role in ("menuitem", *roles.TOGGLES):  # which may be under its own label
        return None
    bus, hit = snapshot.bus, page.address
    question = atspi.child_at_point(*node.projection.from_frame(*point), atspi.SCREEN)
    if any(
        n.bounds.contains(*point) and not n.children and node not in n.lineage() for n in page.descendants()
    ):
        bus.ask(hit, question)
        time.sleep(_HIT_TEST_SECONDS)
    for _ in range(_MOST_LEVELS):
        if not (inner := atspi.address_in(bus.ask(hit, question))) or inner == hit:
            break
        hit = inner
    related = node.address in acts.lineage(bus, hit) or hit in acts.lineage(bus, node.address)
    return None if related else "another element"


def _windows_above(snapshot: Snapshot, node: Node) -> list[Node]:
    if is_sighting(node) or (node.projection.place and node.projection.place.is_popup):
        return []
    *_, toplevel = node.lineage()
    return snapshot.toplevels[snapshot.toplevels.index(toplevel) + 1 :]
