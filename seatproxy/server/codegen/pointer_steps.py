"""Turns clicks, drags and scrolls into steps."""

import math
from dataclasses import replace

from ...actions import Point
from ...geometry import Rect
from ..widgets.atspi import roles
from ..widgets.atspi.methods import State
from . import pixels
from .context import Context, is_vague
from .gestures import Click, Drag, Hover, Located, Scroll
from .steps import Call, Center, Hit, Step, on_app
from .targets import Target, logical, number_in, target_of

_MOST_NOTCHES = 1000
_STRAIGHT = 3  # logical pixels by which a path may stray from a line
_SCROLLED = {*roles.COLLECTIONS, *roles.FIELDS, "canvas", "document", "tablist"}
_HAS_PLACES = {*roles.WITH_TEXT, "slider"}  # it matters where in it a click is
_DRAGGED_WHOLE = {*roles.ITEMS, "button", "img", "link", "tab", "text"}


def click(gesture: Click | Hover, target: Target, context: Context) -> Step:
    node, spot = target.node, gesture.spot
    if spot.pane.is_blocked or (
        node and not node.enabled and (now := context.afterwards(node)) and not now.enabled
    ):
        return Step(warning="A click on something that was disabled is left out.")
    how = _options_of(gesture) if isinstance(gesture, Click) else {}
    is_on_icon = _is_on_an_icon(target)
    # A click on a submenu's item may close it again, if the pointer has rested there first.
    if spot.depth and (isinstance(gesture, Hover) or (node and node.role == "menu" and not how)):
        call = Call(target.locator, "hover") if target.locator else on_app("move", *target.point)
    elif not target.locator:
        call = on_app("click", *target.point, **how)
    elif is_on_icon or not (by_effect := _by_effect(target, context, how)):
        where = {"position": target.position} if is_on_icon or _place_matters(target, context, how) else {}
        call = Call(target.locator, "click", (), how | where)
    else:
        call = by_effect
    opens = not isinstance(gesture, Click) or gesture.opened_menu or bool(node and node.role == "menu")
    # Its submenu may have opened before the click, under the resting pointer.
    opens |= isinstance(context.following, Located) and 0 < spot.depth < context.following.spot.depth
    if "button" in how:
        return replace(target.step(call), hit=Hit(spot.depth, opens=opens))
    hit = Hit(_depth(target), node.role if node else "", _path(target), opens)
    if node and not node.toolkit.places_popups and not spot.depth:  # whose list of options grabs nothing
        is_option = spot.pane.is_popup and node.role == "menuitem" and node.name
        is_box = node.role == "combobox" and not node.editable
        hit = Hit(1, "listitem", (node.name,)) if is_option else hit._replace(opens=opens or is_box)
    if target.words and spot.depth and context.has_tree:  # `menu` forgives a misread capital or dot
        hit = hit._replace(role="menuitem", path=(target.words,))
    return replace(target.step(call), hit=hit, field=None if is_on_icon else target.field)


def drag(gesture: Drag, start: Target, end: Target, context: Context) -> Step:
    how = _options_of(gesture)
    if start.node and start.node.role == "slider" and (call := _by_effect(start, context, how)):
        return start.step(call)
    corners = _corners(gesture.path, _STRAIGHT * gesture.spot.snapshot.picture.scale)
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
    target = Target(gesture.spot, warning="No locators describe this drag, so these are coordinates.")
    return target.step(call)


def scroll(gesture: Scroll, context: Context) -> Step:
    spot, found = gesture.spot, context.widget_at(gesture.spot)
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


def _options_of(gesture: Click | Drag) -> dict[str, object]:
    """Return the gesture's button, count and modifiers as options, without those that are the default."""
    how = {"button": gesture.button, "count": getattr(gesture, "count", 1), "modifiers": gesture.modifiers}
    return {name: value for name, value in how.items() if value not in ("left", 1, "")}


def _by_effect(target: Target, context: Context, how: dict[str, object]) -> Call | None:
    """Return a call that states the gesture's effect, such as `check` or `set_value`, or None."""
    node = target.node
    if not node or target.spot.depth or set(how) - ({"count"} if node.role == "spinbutton" else set()):
        return None
    if node.role == "textbox" and node.value and _is_past_the_text(target):
        return Call(target.locator, "press", ("End" if target.is_one_line else "ctrl+End",))
    if not (now := context.afterwards(node)):
        return None
    if node.role in ("slider", "spinbutton") and now.value != node.value:
        if (number := number_in(now.value, now)) is not None:
            return Call(target.locator, "set_value", (number,))
    elif node.has(State.EXPANDABLE) and now.has(State.EXPANDED) != node.has(State.EXPANDED):
        if node.role in (*roles.ITEMS, "button") and not getattr(context.gesture, "opened_menu", False):
            return Call(target.locator, "expand" if now.has(State.EXPANDED) else "collapse")
    elif node.role in (*roles.TOGGLES, *roles.ITEMS) and now.checked != node.checked:
        return Call(target.locator, "check" if now.checked else "uncheck")
    return None


def _is_past_the_text(target: Target) -> bool:
    """Whether the click was in the blank after a field's text, which puts the caret at the end."""
    assert target.node
    picture, box, (x, y) = target.spot.snapshot.picture, target.node.bounds, map(int, target.spot.point)
    line, edge = round(10 * picture.scale), round(4 * picture.scale)
    right = Rect(x - line, y - line, box.right - x - line, 2 * line)
    below = Rect(box.x + edge, y + line, box.width - 2 * line - edge, box.bottom - y - line - edge)
    return all(pixels.is_blank(picture, area.intersection(box)) for area in (right, below))


def _is_on_an_icon(target: Target) -> bool:
    """Whether the click was on an icon at the end of a field, which may clear it or reveal it."""
    if not (target.node and target.node.role == "textbox" and target.is_one_line):
        return False
    box, picture = target.node.bounds, target.spot.snapshot.picture
    end = Rect(box.right - box.height, box.y + box.height // 4, box.height * 3 // 4, box.height // 2)
    return target.spot.point[0] >= end.x and not pixels.is_blank(picture, end)


def _place_matters(target: Target, context: Context, how: dict[str, object]) -> bool:
    """Whether the click must be replayed at the same place in the target, and not at its middle."""
    if not (node := target.node):  # words may be a text in which it puts the caret
        is_edited = "count" in how or context.leads_to_typing
        return bool(target.field_in_sight) or (is_edited and not target.spot.depth)
    if node.role == "checkbox" and not how:  # the blank after its label may take no click
        return bool(context.outcome and (now := context.outcome.find(node)) and now.checked == node.checked)
    if node.role == "textbox":
        return bool(node.value) and not (target.is_one_line and "button" in how)
    return is_vague(node) or node.role in _HAS_PLACES


def _is_taken_whole(target: Target) -> bool:
    """Whether this end of a drag needs no position. At the edge of a row, a drop goes between two."""
    is_inside = abs(target.spot.point[1] - target.bounds.center[1]) <= target.bounds.height / 4
    return bool(target.node and target.node.role in _DRAGGED_WHOLE and is_inside)


def _depth(target: Target) -> int:
    """Return how deep in menus the target is. The seat does not know of those drawn inside a window."""
    holders = list(target.node.lineage())[1:] if target.node else []
    return target.spot.depth or sum(each.role == "menu" and each.toolkit.is_overlay(each) for each in holders)


def _path(target: Target) -> tuple[str, ...]:
    """Return the names by which `app.menu` would find the target, or none."""
    if not target.found:
        return ()
    node, nodes = target.found.node, target.found.reading.nodes
    name = node.name or node.description
    if depth := _depth(target):
        menus = [each for each in node.lineage() if each.role in ("menu", "menuitem", "menubar")]
        names = tuple(dict.fromkeys(each.name for each in menus[-2::-1] if each.name))
        is_whole = menus and menus[-1].role == "menubar" and len(names) == depth + 1
        return names if is_whole else (name,) if name else ()
    namesakes = [each for each in nodes if each.role == "button" and name == (each.name or each.description)]
    is_in_bar = node.parent and node.parent.role == "menubar"
    return (name,) if name and (is_in_bar or namesakes == [node]) else ()


def _notches(turn: float, across: float) -> int:
    """Round a scroll to whole notches. A little drift across the main direction comes to none."""
    least = bool(turn) and abs(turn) >= abs(across)
    return int(math.copysign(min(_MOST_NOTCHES, max(least, round(abs(turn)))), turn))


def _corners(path: list[Point], slack: float) -> list[Point]:
    """Return the fewest points from which the path strays by `slack` at most (Douglas and Peucker)."""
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
