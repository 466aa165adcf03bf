"""What was done with the pointer, as steps."""

import math
from dataclasses import replace

from ...actions import Point
from ...geometry import Rect
from ..widgets.atspi import roles
from ..widgets.atspi.atspi import State
from . import likeness
from .gestures import Aimed, Click, Drag, Hover, Scroll
from .moment import Moment, is_vague
from .steps import Call, Center, Hit, Step, on_app
from .targets import Target, logical, number_in, target_of

_MOST_NOTCHES = 1000
_STRAIGHT = 3  # logical pixels by which a path may stray from a line
_SCROLLED = {*roles.COLLECTIONS, *roles.FIELDS, "canvas", "document", "tablist"}
_HAS_PLACES = {*roles.WITH_TEXT, "slider"}  # it matters where in it a click is
_DRAGGED_WHOLE = {*roles.ITEMS, "button", "img", "link", "tab", "text"}


def click(gesture: Click | Hover, target: Target, moment: Moment) -> Step:
    node, spot = target.node, gesture.spot
    if spot.pane.is_blocked or (
        node and not node.enabled and (now := moment.afterwards(node)) and not now.enabled
    ):
        return Step(warning="A click on something that was disabled is left out.")
    how = _how(gesture) if isinstance(gesture, Click) else {}
    is_on_icon = _is_on_an_icon(target)
    if isinstance(gesture, Hover) and spot.depth:
        call = Call(target.locator, "hover") if target.locator else on_app("move", *target.point)
    elif not target.locator:
        call = on_app("click", *target.point, **how)
    elif is_on_icon or not (by_effect := _by_effect(target, moment, how)):
        where = {"position": target.position} if is_on_icon or _place_matters(target, moment, how) else {}
        call = Call(target.locator, "click", (), how | where)
    else:
        call = by_effect
    opens = not isinstance(gesture, Click) or gesture.opened_menu or bool(node and node.role == "menu")
    # Its submenu may have opened before the click, under the resting pointer.
    opens |= isinstance(moment.following, Aimed) and 0 < spot.depth < moment.following.spot.depth
    if "button" in how:
        return replace(target.step(call), hit=Hit(spot.depth, opens=opens))
    hit = Hit(spot.depth, node.role if node else "", _path(target), opens)
    if node and node.toolkit.is_browser and not spot.depth:  # whose list of options grabs nothing
        is_option = spot.pane.is_popup and node.role == "menuitem" and node.name
        is_box = node.role == "combobox" and not node.editable
        hit = Hit(1, "listitem", (node.name,)) if is_option else hit._replace(opens=opens or is_box)
    if target.words and spot.depth and moment.has_tree:  # `menu` forgives a misread capital or dot
        hit = hit._replace(role="menuitem", path=(target.words,))
    return replace(target.step(call), hit=hit, field=None if is_on_icon else target.field)


def drag(gesture: Drag, start: Target, end: Target, moment: Moment) -> Step:
    how = _how(gesture)
    if start.node and start.node.role == "slider" and (call := _by_effect(start, moment, how)):
        return start.step(call)
    corners = _corners(gesture.path, _STRAIGHT * gesture.spot.view.picture.scale)
    draws = not start.node or is_vague(start.node)
    is_drawn = draws and len(corners) > 2 and (not start.locator or start.locator == end.locator)
    if start.locator and end.locator and not (how or is_drawn):
        within = start.locator == end.locator
        ends = {"source_position": start, "target_position": end}
        options = {name: each.position for name, each in ends.items() if within or not _is_taken_whole(each)}
        step = start.step(Call(start.locator, "drag_to", (end.locator,), dict(options)))
        return replace(step, warning=start.warning or end.warning, field=start.field if within else None)
    points = [logical(gesture.spot, point) for point in corners]
    call = on_app("drag_along", points, **how) if is_drawn else on_app("drag", *points[0], *points[-1], **how)
    return Target(gesture.spot, warning="No locators describe this drag, so these are coordinates.").step(
        call
    )


def scroll(gesture: Scroll, moment: Moment) -> Step:
    spot, found = gesture.spot, moment.widget_at(gesture.spot)
    turns = {"dx": _notches(gesture.dx, gesture.dy), "dy": _notches(gesture.dy, gesture.dx)}
    how = {name: value for name, value in {**turns, "modifiers": gesture.modifiers}.items() if value}
    if not found:
        target = Target(spot, warning="No widget is known here, so these are coordinates.")
        return target.step(on_app("scroll", *target.point, **how))
    if spot.depth:  # choosing an item scrolls to it
        return Step()
    node = next((each for each in found.node.lineage() if each.role in _SCROLLED), found.node)
    target = target_of(spot, found._replace(node=node))
    assert target.locator
    return target.step(on_app("scroll", Center(target.locator), **how))


def _how(gesture: Click | Drag) -> dict[str, object]:
    how = {"button": gesture.button, "count": getattr(gesture, "count", 1), "modifiers": gesture.modifiers}
    return {name: value for name, value in how.items() if value not in ("left", 1, "")}


def _by_effect(target: Target, moment: Moment, how: dict[str, object]) -> Call | None:
    """A call that says what came of it, and checks that."""
    node = target.node
    if not node or target.spot.depth or set(how) - ({"count"} if node.role == "spinbutton" else set()):
        return None
    if node.role == "textbox" and node.value and _is_past_the_text(target):
        return Call(target.locator, "press", ("End" if target.is_one_line else "ctrl+End",))
    if not (now := moment.afterwards(node)):
        return None
    if node.role in ("slider", "spinbutton") and now.value != node.value:
        if (number := number_in(now.value)) is not None:
            return Call(target.locator, "set_value", (number,))
    elif node.has(State.EXPANDABLE) and now.has(State.EXPANDED) != node.has(State.EXPANDED):
        if node.role in (*roles.ITEMS, "button") and not getattr(moment.gesture, "opened_menu", False):
            return Call(target.locator, "expand" if now.has(State.EXPANDED) else "collapse")
    elif node.role in (*roles.TOGGLES, *roles.ITEMS) and now.checked != node.checked:
        return Call(target.locator, "check" if now.checked else "uncheck")
    return None


def _is_past_the_text(target: Target) -> bool:
    """The end of a text is in the same place at any size of the window."""
    assert target.node
    picture, box, (x, y) = target.spot.view.picture, target.node.bounds, map(int, target.spot.point)
    line, edge = round(10 * picture.scale), round(4 * picture.scale)
    right = Rect(x - line, y - line, box.right - x - line, 2 * line)
    below = Rect(box.x + edge, y + line, box.width - 2 * line - edge, box.bottom - y - line - edge)
    return all(likeness.is_blank(picture, area.intersection(box)) for area in (right, below))


def _is_on_an_icon(target: Target) -> bool:
    """At the end of a field, where one may clear it or reveal it."""
    if not (target.node and target.node.role == "textbox" and target.is_one_line):
        return False
    box, picture = target.node.bounds, target.spot.view.picture
    end = Rect(box.right - box.height, box.y + box.height // 4, box.height * 3 // 4, box.height // 2)
    return target.spot.point[0] >= end.x and not likeness.is_blank(picture, end)


def _place_matters(target: Target, moment: Moment, how: dict[str, object]) -> bool:
    """Or else the middle will do."""
    if not (node := target.node):  # words may be a text in which it puts the caret
        is_edited = "count" in how or moment.leads_to_typing
        return bool(target.field_in_sight) or (is_edited and not target.spot.depth)
    if node.role == "checkbox" and not how:  # Qt's takes no click in the blank after its label
        return bool(moment.outcome and (now := moment.outcome.find(node)) and now.checked == node.checked)
    if node.role == "textbox":
        return bool(node.value) and not (target.is_one_line and "button" in how)
    return is_vague(node) or node.role in _HAS_PLACES


def _is_taken_whole(target: Target) -> bool:
    """A drop at the edge of a row goes between two."""
    is_inside = abs(target.spot.point[1] - target.bounds.center[1]) <= target.bounds.height / 4
    return bool(target.node and target.node.role in _DRAGGED_WHOLE and is_inside)


def _path(target: Target) -> tuple[str, ...]:
    """What `menu` knows it by."""
    if not target.found:
        return ()
    node, nodes = target.found.node, target.found.look.nodes
    name = node.name or node.description
    if target.spot.depth:
        menus = [each for each in node.lineage() if each.role in ("menu", "menuitem", "menubar")]
        names = tuple(dict.fromkeys(each.name for each in menus[-2::-1] if each.name))
        is_whole = menus and menus[-1].role == "menubar" and len(names) == target.spot.depth + 1
        return names if is_whole else (name,) * bool(name)
    namesakes = [each for each in nodes if each.role == "button" and name == (each.name or each.description)]
    is_in_bar = node.parent and node.parent.role == "menubar"
    return (name,) if name and (is_in_bar or namesakes == [node]) else ()


def _notches(turn: float, across: float) -> int:
    """Fingers on a touchpad stray a little across their way."""
    least = bool(turn) and abs(turn) >= abs(across)
    return int(math.copysign(min(_MOST_NOTCHES, max(least, round(abs(turn)))), turn))


def _corners(path: list[Point], slack: float) -> list[Point]:
    """The fewest points from which the path strays by no more than that (Douglas and Peucker)."""
    kept, spans = {0, len(path) - 1}, [(0, len(path) - 1)]
    while spans:
        first, last = spans.pop()
        strays = ((_off_line(path[at], path[first], path[last]), at) for at in range(first + 1, last))
        distance, at = max(strays, default=(0, 0))
        if distance > slack:
            kept.add(at)
            spans += [(first, at), (at, last)]
    return [path[at] for at in sorted(kept)]


def _off_line(point: Point, start: Point, end: Point) -> float:
    along, to_point = complex(*end) - complex(*start), complex(*point) - complex(*start)
    share = min(1, max(0, (to_point / along).real)) if along else 0
    return abs(to_point - share * along)
