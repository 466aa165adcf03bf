"""The actions that the pointer does: click, hover, drag, check and expand."""

import contextlib
from collections.abc import Callable

from ...actions import Button, ButtonName, Click, Drag, Key, Move, Point
from ...errors import AppExited, NotDelivered, NoWindow, UsageError
from ...geometry import Rect
from ...protocol.requests import Release
from ...protocol.widgets import Outcome, Route
from . import aiming, scrolling, semantic
from .acting import GLANCE_SECONDS, Actor, Effect, Found, effect_seconds
from .atspi import roles
from .atspi.methods import State
from .atspi.node import Node
from .matching import Matches, Target
from .reading.snapshot import Snapshot
from .reading.undescribed import Ink
from .reading.walk import Depth
from .search import Search
from .sight import Sighting

_TICKS = 1 << State.CHECKED | 1 << State.PRESSED | 1 << State.INDETERMINATE
_FRAME = 3  # pixels at a widget's edge, where the mark of the focus may be


class _CheckBoxSearch(Search):
    """Finds the check box of the item that its steps lead to."""

    def match(self, snapshot: Snapshot) -> Matches:
        matches = super().match(snapshot)
        matches.targets = [node.check_box or node for node in matches.nodes]
        return matches


def click(
    actor: Actor,
    button: ButtonName = "left",
    count: int = 1,
    modifiers: str = "",
    position: Point | None = None,
) -> Outcome:
    if (button, count, modifiers, position) != ("left", 1, "", None):
        if actor.policy == "semantic":
            raise UsageError("Only a single left click without modifiers can be delivered semantically.")
        found, point = actor.aim(position=position)
        _press(actor, found, Click(*point, button, count, modifiers))
        return Outcome("seat", False)
    route, node = _click(actor, None, lambda each: _spot_of(actor, each))
    if isinstance(node, Sighting):
        return Outcome(route, False)
    if _is_toggle(node):
        wanted = _is_radio(node) or not node.checked
        effect = actor.wait_for(node, lambda: node.checked == wanted, GLANCE_SECONDS)
        return _outcome(route, effect, _tick_of(node))
    if node.role in (*roles.ITEMS, "tab"):
        effect = actor.wait_for(node, lambda: node.toolkit.is_selected(node), 0)
        return _outcome(route, effect, "selected" if effect is Effect.MADE else "not selected")
    return Outcome(route, False)


def hover(actor: Actor, position: Point | None) -> None:
    _, (x, y) = actor.aim(position=position, check=aiming.behind_modal)
    # A hand never arrives in one motion, and an app may show its first tooltip only after the second.
    actor.seat.perform(Move(abs(x - 1), y))
    actor.seat.settle()
    actor.seat.perform(Move(x, y))


def press(actor: Actor, key: str) -> None:
    actor.focus(actor.find())
    actor.seat.perform(Key(key))


def drag(source: Actor, target: Actor, start: Point | None, end: Point | None) -> None:
    source.aim(position=start)
    _, to = target.aim(position=end, check=aiming.behind_modal)
    found = source.find()  # scrolling to the target may have moved it
    if isinstance(node := found.target, Node) and not scrolling.is_in_view(node, aiming.spot_of(node, start)):
        raise NotDelivered(
            f"{source.search} is out of view while {target.search} shows. Nothing was dragged. "
            "Make the window larger, or use hover, mouse_down and mouse_up."
        )
    source.seat.perform(Drag(*source.aim(found, position=start)[1], *to))


def set_checked(actor: Actor, checked: bool) -> Outcome:
    def is_so(node: Node) -> bool:
        return node.checked == checked and not (node.check_box or node).has(State.INDETERMINATE)

    def check(snapshot: Snapshot, target: Target) -> str | None:
        return None if isinstance(target, Node) and is_so(target) else aiming.unusable(snapshot, target)

    node = actor.node_of(found := actor.find(check), "checked")
    if node.check_box and not is_so(node):
        search = _CheckBoxSearch(actor.reader, actor.search.steps)
        return set_checked(Actor(search, actor.policy, actor.undo), checked)
    # An item that its list draws need not say that it has a box.
    may_have_box = node.role in ("cell", "menuitem") or (
        node.role in roles.ITEMS and node.toolkit.draws_cells
    )
    has_box = bool(_is_toggle(node) or node.check_box or node.checked)
    if not (_is_toggle(node) or node.check_box or may_have_box):
        raise actor.misuse("cannot be checked", node)
    if is_so(node):
        if not (has_box or node.role == "menuitem" or node.toolkit.hides_empty_boxes):
            raise actor.misuse("has no check box", node)
        return Outcome(_idle_route(actor), has_box, _tick_of(node) if has_box else None)
    if _is_radio(node) and not checked:
        raise UsageError(f"{actor.search} is a radio button, which is unchecked by checking another.")
    for first_look in (found, None):  # one with three states may have to pass through the third
        route, target = _click(
            actor, first_look, lambda each: _drawn_end(actor, each, each.toolkit.check_box_of(each))
        )
        node = actor.node_of(Found(found.snapshot, target), "checked")
        effect = _wait_for_tick(actor, node)
        if effect is Effect.GONE or is_so(node):
            return _outcome(route, effect, _tick_of(node))
        if effect is Effect.NOT_MADE:
            break
    raise actor.failure(f"was clicked, and did not become {'checked' if checked else 'unchecked'}", node)


def set_expanded(actor: Actor, expanded: bool) -> Outcome:
    node = actor.node_of(found := actor.find(), "expanded")
    state = "expanded" if expanded else "collapsed"

    def is_so() -> bool:
        return node.has(State.EXPANDED) == expanded

    if not (node.has(State.EXPANDABLE) or node.has(State.EXPANDED)):
        raise actor.misuse("has nothing to expand", node)
    if is_so():
        return Outcome(_idle_route(actor), True, state)
    found, point = actor.aim(found, spot_of=lambda each: _spot_of(actor, each))
    node = actor.node_of(found, "expanded")
    _press(actor, found, Click(*point))
    if node.role in roles.ITEMS and actor.wait_for(node, is_so, 0) is Effect.NOT_MADE:  # it only selected it
        actor.require_focus(node)
        opening, closing = node.toolkit.expansion_keys
        if not is_so():
            actor.seat.perform(Key(opening if expanded else closing))
    if (effect := actor.wait_for(node, is_so, effect_seconds())) is Effect.NOT_MADE:
        raise actor.failure(f"did not {'expand' if expanded else 'collapse'}", node)
    if effect is Effect.GONE and node.slot:  # the toolkit may have made its rows anew
        now = next(actor.search.again(node, 0))
        effect = Effect.MADE if now and now.has(State.EXPANDED) == expanded else effect
    return _outcome("seat", effect, state)


def _spot_of(actor: Actor, node: Node) -> Rect:
    spot = aiming.spot_of(node)
    if node.role in ("text", "heading") and node.name:
        return _words_in(actor, spot.intersection(node.bounds)) or spot
    return _drawn_end(actor, node, spot) if node.role in (*roles.TOGGLES, "button") else spot


def _words_in(actor: Actor, area: Rect) -> Rect | None:
    """Return where the words are, if not at the area's middle. The blank beside them may take no click."""
    words = Ink(actor.seat.picture()).box_within(area.grown(-_FRAME))
    return None if words.empty or words.contains(*area.center) else words


def _drawn_end(actor: Actor, node: Node, spot: Rect) -> Rect:
    """Return the spot or, if it is blank and the widget's other end is not, the same part of that end.

    A widget that is laid out from right to left has its box or its arrow there, and does not say so.
    """
    other = spot._replace(x=node.whole.right - (spot.right - node.whole.x))
    own, its = (each.grown(-_FRAME).intersection(node.bounds) for each in (spot, other))
    if own.empty or its.empty or not other.intersection(spot).empty:
        return spot
    ink = Ink(actor.seat.picture())
    return other if ink.is_flat(own) and not ink.is_flat(its) else spot


def _click(actor: Actor, found: Found | None, spot_of: Callable[[Node], Rect]) -> tuple[Route, Target]:
    """Click once with the left button, or with the widget's own action if the policy says so."""
    if actor.policy == "semantic":
        found = found or actor.find()
        if isinstance(found.target, Node) and semantic.click(actor.reader, found.target):
            return "semantic", found.target
        actor.refuse_seat("offers no action that is a click", found.target)
    found, point = actor.aim(found, spot_of=spot_of)
    _press(actor, found, Click(*point))
    return "seat", found.target


def _press(actor: Actor, found: Found, click: Click) -> None:
    """Click, and raise if that comes to nothing where the app may not have said why.

    That is so for a widget that may be disabled, and behind a dialog that may be modal.
    """
    snapshot, node = found
    seat = actor.seat
    if isinstance(node, Sighting):
        return seat.perform(click)
    dialogs = aiming.dialogs_over(snapshot, node)
    if not (dialogs or (node.may_be_disabled and node.role in ("button", "link", "menuitem"))):
        return seat.perform(click)
    watched = node.bounds if dialogs else Rect(0, 0, *snapshot.scene.size)
    seat.perform(Move(click.x, click.y))
    idle, words = seat.pixels(watched), _words(actor.reader.look(Depth.CONTROLS))

    def has_answered() -> bool:
        if seat.pixels(watched) != idle or node.has(State.FOCUSED):
            return True
        return not dialogs and _words(actor.reader.look(Depth.CONTROLS)) != words

    is_plain = click == Click(click.x, click.y)
    actor.undo.append(lambda: seat.call(Release()))
    seat.perform(Button("left", "down", click.x, click.y) if is_plain else click)
    try:
        still_open = {each.key for each in actor.reader.look(Depth.CONTROLS).overlays} if dialogs else set()
        if any(dialog.key not in still_open for dialog in dialogs):
            raise actor.failure("is behind a dialog, and the click may only have closed that", node)
        answered_the_press = has_answered()
        if is_plain:
            seat.perform(Button("left", "up"))
        if not answered_the_press and actor.wait_for(node, has_answered, GLANCE_SECONDS) is Effect.NOT_MADE:
            why = "it is behind a dialog, which may be modal" if dialogs else "it may be disabled"
            raise actor.failure(f"did not answer the click: {why}", node)
    except (AppExited, NoWindow):  # which is an answer too
        with contextlib.suppress(AppExited):
            seat.call(Release())
    actor.undo.pop()


def _words(snapshot: Snapshot) -> list[str]:
    return [node.words for node in snapshot.nodes]


def _wait_for_tick(actor: Actor, node: Node) -> Effect:
    before = node.states & _TICKS
    return actor.wait_for(node, lambda: node.states & _TICKS != before, effect_seconds())


def _outcome(route: Route, effect: Effect, state: str) -> Outcome:
    return Outcome(route, effect is Effect.MADE, None if effect is Effect.GONE else state)


def _idle_route(actor: Actor) -> Route:
    """Return the route to report of an action that had nothing to do."""
    return "seat" if actor.policy == "seat" else "semantic"


def _tick_of(node: Node) -> str:
    node = node.check_box or node
    return "mixed" if node.has(State.INDETERMINATE) else "checked" if node.checked else "unchecked"


def _is_toggle(node: Node) -> bool:
    checks = node.number in (roles.TOGGLE, roles.CHECK_ITEM, roles.RADIO_ITEM) or node.has(State.CHECKABLE)
    return checks or node.role in roles.TOGGLES


def _is_radio(node: Node) -> bool:
    return node.role == "radio" or node.number == roles.RADIO_ITEM
