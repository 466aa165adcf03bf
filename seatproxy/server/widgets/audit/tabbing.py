"""Presses Tab round the active window, and finds the controls that it never reaches."""

from collections.abc import Iterator

from seatproxy.actions import Key

from ...core.waits import deadline
from .. import aiming
from ..atspi import methods, roles
from ..atspi.methods import State
from ..atspi.node import Node
from ..outline import place
from ..reading.reader import Reader
from ..reading.snapshot import Snapshot
from .faults import Fault, is_part_of_field

_STOPS = {"button", "link", "tab", "textbox", "spinbutton", "combobox", "slider", *roles.TOGGLES}
_HAVE_OTHER_KEYS = {"toolbar", "menubar", "menu", "tab", *roles.COLLECTIONS, *roles.HEADERS}
_MOST_PRESSES_IN_PLACE = 8  # a field for a date and time has a stop for each of its parts
_LAG_SECONDS = 0.5  # for which a tree may trail the focus
# Logical pixels
_TITLE_BAR = 56
_TALLEST_LINE = 48

Focus = frozenset[Node]
"""The widgets that say they have the focus. None does while it is on something that is not described."""


class _Stopped(Exception):
    """Tab cannot be taken all the way round. Says why."""


def faults(reader: Reader, snapshot: Snapshot) -> Iterator[Fault]:
    active = {window.id for window in snapshot.scene.windows if window.active}
    nodes = [n for n in snapshot.nodes if n.projection.place and n.projection.place.window_id in active]
    stops = [node for node in nodes if _should_be_reached(snapshot, node)]
    if not stops:
        return
    reached: set[Node] = set()
    try:
        if snapshot.has_open_menu:
            raise _Stopped("a menu is open")
        for focus in _go_round(reader, [node for node in nodes if _can_tell_of_focus(node)]):
            reached.update(focus)
    except _Stopped as why:
        if left := [stop for stop in stops if not _is_reached(stop, reached)]:
            reason = f"Tab was not tried on {len(left)} of {len(stops)} controls: {why}"
            yield Fault("not-checked", stops[0].window.bounds, reason)
        return
    for stop in stops:
        if not _is_reached(stop, reached):
            yield Fault("unreachable", stop, "Tab went round the window, and never reached it")


def _go_round(reader: Reader, nodes: list[Node]) -> Iterator[Focus]:
    """Yield the focus at each stop, until it is back where it began or runs in a circle."""
    first = focus = _focus(reader, nodes)
    moves: set[tuple[Focus, Focus]] = set()
    while True:
        yield focus
        before, focus = focus, _move_on(reader, nodes, focus)
        # What is no control may have the focus more than once in a round.
        is_back = focus == first and any(node.role in _STOPS for node in focus)
        if is_back or (before, focus) in moves:
            return
        moves.add((before, focus))


def _move_on(reader: Reader, nodes: list[Node], focus: Focus) -> Focus:
    """Press Tab until the focus is elsewhere, and return it. No Tab is sent that would be typed."""
    if editor := next(filter(_types_tab, focus), None):
        raise _Stopped(f"it would be typed into the {editor.role} at {place(editor.bounds)}")
    for _ in range(_MOST_PRESSES_IN_PLACE):
        if not deadline().remaining:
            raise _Stopped(f"the {deadline().seconds:g} s ran out. Give a longer timeout")
        reader.seat.perform(Key("Tab"))
        for _ in reader.ticks(_LAG_SECONDS):
            # The old widget may tell of its loss before the new one tells of its gain.
            if (now := _focus(reader, nodes)) and now != focus:
                return now
        if now != focus:
            return now
    holder = next((node for node in reversed(nodes) if node in focus), None)
    if not holder:
        raise _Stopped("no widget says that it has the focus")
    raise _Stopped(f"the focus does not leave the {holder.role} at {place(holder.bounds)}")


def _types_tab(node: Node) -> bool:
    """Return whether the widget may take Tab as text. A text area of a web page does not."""
    has_lines = node.has(State.MULTI_LINE) or node.role == "document"
    # Not every toolkit says that a field has several lines.
    is_tall = node.role == "textbox" and node.whole.height > _TALLEST_LINE * node.projection.scale
    return node.role == "terminal" or (
        node.editable and (has_lines or is_tall) and not node.toolkit.nests_text
    )


def _focus(reader: Reader, nodes: list[Node]) -> Focus:
    answers = reader.bus.ask_all([(node.address, methods.STATE) for node in nodes])
    pairs = zip(nodes, answers, strict=True)
    return frozenset(node for node, states in pairs if methods.has_state(states, State.FOCUSED))


def _can_tell_of_focus(node: Node) -> bool:
    return not (node.role in roles.ITEMS and (node.slot or node.toolkit.calls_current_item_focused))


def _should_be_reached(snapshot: Snapshot, node: Node) -> bool:
    """Return whether a person would expect Tab to stop there, and has no other usual key for it."""
    if node.role not in _STOPS or node.bounds.empty or aiming.unusable(snapshot, node):
        return False
    holders = list(node.lineage())[1:]
    # The content of a page may be listed inside its tab, and so lie outside the tab's bounds.
    around = {each.role for each in holders if each.bounds.contains(*node.bounds.center)}
    return not (is_part_of_field(node) or around & _HAVE_OTHER_KEYS or _is_in_title_bar(node))


def _is_in_title_bar(node: Node) -> bool:
    """Return whether it may be a button that closes or resizes the window. The desktop has keys for that."""
    bounds = node.bounds
    is_at_top = bounds.bottom - node.window.bounds.y <= _TITLE_BAR * node.projection.scale
    return node.role == "button" and is_at_top and bounds.width < 2 * bounds.height


def _is_reached(stop: Node, reached: set[Node]) -> bool:
    """Return whether the focus came to it. Among radio buttons and tabs, arrow keys lead on from one."""
    if stop.role in ("radio", "tab") and stop.parent:
        return any(
            each in reached
            for each in (stop.parent, *(n for n in stop.parent.children if n.role == stop.role))
        )
    return any(each in reached for each in (stop, *stop.descendants()))
