"""Picks the few widgets that the report of an action names: the focus, a click's target, and what changed."""

import time

from ...actions import Point
from ...protocol.glance import Change, Digest, Glance
from . import aiming, brief, outline, refs
from .atspi import roles
from .atspi.methods import State
from .atspi.node import Node
from .changes import Changes, Look, Seen
from .reading.reader import Digested, Reader
from .reading.snapshot import Snapshot

_TAKE_A_LINE = ("textbox", "spinbutton")
_CONTROLS = {"button", "link", "tab", *roles.FIELDS, *roles.TOGGLES}
_TELLING = {"text", "heading", "menuitem", "status", "tooltip", *_CONTROLS, *roles.ITEMS, *roles.DIALOGS}
_BARS = ("toolbar", "menubar")
_LONGEST_TEXT = 80
_MOST_CHANGES = 1000
_MOST_SWITCHED = 4  # when more are enabled or disabled at once, that says nothing of any one


def digest(reader: Reader) -> Digest:
    shared, began, last = reader.shared, time.monotonic(), reader.shared.last_digest
    snapshot = reader.tree()
    before = last.look if last else {}
    changes = Changes(before, snapshot.nodes)
    usable = [node for node in _in_reading_order(snapshot) if not aiming.behind_modal(snapshot, node)]
    focus = _focus_among(usable, before, last.focus if last else None)
    shared.last_digest = Digested(began, snapshot, changes.now, refs.identity(focus) if focus else None)
    shared.last_look = before or changes.now  # so that a tree of changes has all that is left out here

    if opened := [node for node in snapshot.toplevels if node in changes.new and not node.is_in_popup]:
        usable = [node for node in usable if node.window in opened]  # the rest is only its side effect
    altered = _altered([node for node in usable if node in changes.was], before, focus)
    new = _worth_naming([node for node in usable if node in changes.new])
    ranked = sorted([*altered, *new], key=lambda node: _rank(node, node in altered))[:_MOST_CHANGES]
    named = shared.refs.assign(node for node in ranked if _needs_ref(node))
    listed = [
        Change(
            "~" if node in altered else "+",
            node.role,
            _words(node, named.get(node), altered.get(node)),
            node is focus,
        )
        for node in ranked
    ]
    gone = [] if opened else _gone(before, snapshot, changes)
    texts = [node.words for node in dict.fromkeys([focus, *ranked]) if node and not node.is_text_cut]
    return Digest(_glance(reader, focus) if focus else None, [*listed, *gone[:_MOST_CHANGES]], texts)


def _focus_among(nodes: list[Node], before: Look, last_focus: str | None) -> Node | None:
    """Return the widget that has the focus, if that can be told.

    Some widgets claim it for as long as they are the current one of their kind. So of several, believe the
    one that has just gained it, or else the one that had it.
    """
    claims = _innermost([node for node in nodes if node.has(State.FOCUSED)])
    was = {node: before.get(refs.identity(node)) for node in claims}
    for believed in (
        [node for node, seen in was.items() if seen and "focused" not in seen.states],
        [node for node, seen in was.items() if not seen],
        [node for node in claims if refs.identity(node) == last_focus],
        claims,
    ):
        if believed:
            return believed[0] if len(believed) == 1 else None
    return None


def _innermost(nodes: list[Node]) -> list[Node]:
    holders = {holder for node in nodes if node.parent for holder in node.parent.lineage()}
    return [node for node in nodes if node not in holders]


def _altered(nodes: list[Node], before: Look, focus: Node | None) -> dict[Node, list[str]]:
    """Return those of the changed widgets that are worth telling, each with the states that are news."""
    altered = {
        node: states
        for node in nodes
        if not (focus and focus.parent is node and focus.value == node.value)  # a combo box and its entry
        if (states := _news_of(node, before[refs.identity(node)])) is not None
    }
    switched = {node for node, states in altered.items() if states in (["enabled"], ["disabled"])}
    is_wholesale = len(switched) > _MOST_SWITCHED
    return {node: states for node, states in altered.items() if not (is_wholesale and node in switched)}


def _gone(before: Look, snapshot: Snapshot, changes: Changes) -> list[Change]:
    """Return the widgets that went, but not those that were made anew or may only have scrolled away."""
    holders = {
        refs.identity(node)
        for node in snapshot.nodes
        if not any(each.gap or each.role in (*_BARS, "menu") for each in node.lineage())
    }
    remade = {node.name for node in changes.new}
    return [
        Change("-", seen.role, outline.quoted(seen.name, _LONGEST_TEXT))
        for key, seen in before.items()
        if key not in changes.now and seen.parent in holders and seen.role in _TELLING
        if seen.name and seen.name not in remade and not seen.is_filler and seen.role != "menuitem"
    ]


def _in_reading_order(snapshot: Snapshot) -> list[Node]:
    """Return the widgets that a brief tree has, in its order."""
    ordered, waiting = [], snapshot.toplevels[::-1]
    while waiting:
        ordered.append(node := waiting.pop())
        waiting += brief.children(node)[::-1]
    return ordered


def _news_of(node: Node, before: Seen) -> list[str] | None:
    """Return the states that a changed widget gained or lost. None if its change is not worth telling.

    The focus is told by itself. A selection that leaves one widget has come to another, and what a toolbar
    enables follows from nearly every action.
    """
    now, skipped = outline.states(node), {"focused", "disabled" if _is_in(node, _BARS) else ""}
    states = [state for state in now if state not in before.states and state not in skipped]
    lost = [state for state in before.states if state not in now and state not in (*skipped, "selected")]
    states += ["enabled" if state == "disabled" else f"not {state}" for state in lost if state != "collapsed"]
    reads_otherwise = (before.name, before.value) != (node.name, outline.value_of(node))
    states += ["empty"] if before.value and not outline.value_of(node) else []
    return states if node.parent and (states or reads_otherwise) else None


def _worth_naming(nodes: list[Node]) -> list[Node]:
    """Keep the new widgets that are in view and can be used or read, but not a label beside its field."""
    kept: list[Node] = []
    for node in nodes:
        can_be_used = bool(node.parent) and not node.bounds.empty and _is_enabled(node)
        is_item = node.role == "menuitem" or (node.role == "menu" and node.is_in_popup)
        says_something = node.role in _CONTROLS or ((is_item or node.role in _TELLING) and bool(node.words))
        is_in_a_bar = _is_in(node, _BARS) and not is_item
        is_repeated = bool(kept) and node.role == "text" and node.name in (kept[-1].name, kept[-1].value)
        if can_be_used and says_something and not (is_in_a_bar or is_repeated):
            kept.append(node)
    return kept


def _is_enabled(node: Node) -> bool:
    return node.enabled and all(each.enabled for each in node.lineage() if each.role in roles.COLLECTIONS)


def _rank(node: Node, is_altered: bool) -> int:
    """Return a lower number for a change that tells more."""
    if node.is_in_popup or node.role in roles.DIALOGS:
        return 0
    if is_altered:
        return 3 if _is_in(node, (*_BARS, "status")) else 1
    return 4 if _is_in(node, tuple(roles.COLLECTIONS)) and not node.has(State.SELECTED) else 2


def _is_in(node: Node, holders: tuple[str, ...]) -> bool:
    return any(each.role in holders for each in node.lineage())


def _needs_ref(node: Node) -> bool:
    return not node.name and node.role in _CONTROLS


def _words(node: Node, ref: str | None, states: list[str] | None) -> str:
    """Return a widget's name and value, and those states or else all of its own."""
    name, value = node.name or node.description, outline.value_of(node)
    said = ("" if node.name or not name else "description=") + (name and outline.quoted(name, _LONGEST_TEXT))
    said += value and f"={outline.quoted(value, _LONGEST_TEXT)}"
    if states is None:
        states = [state for state in outline.states(node) if state != "focused"]
    return " ".join(filter(None, [said, *states, ref and f"[{ref}]"]))


def at(reader: Reader, point: Point) -> Glance | None:
    """Return the innermost widget at the point. None if two that are not inside each other claim it."""
    last = reader.shared.last_digest
    is_current = last and reader.seat.settle() and reader.seat.drawn_at < last.read_at
    snapshot = last.snapshot if last and is_current else reader.tree()
    place = aiming.place_at(snapshot, point)
    claims = [n for n in snapshot.nodes if n.projection.place is place and n.bounds.contains(*point)]
    if overlays := [node for node in claims if node in snapshot.overlays]:
        claims = [node for node in claims if overlays[-1] in node.lineage()]
    innermost = _innermost([node for node in claims if node.role != "group" or node.name])
    return _glance(reader, innermost[0]) if len(innermost) == 1 else None


def _glance(reader: Reader, node: Node) -> Glance:
    ref = reader.shared.refs.assign([node])[node]
    words = _words(node, ref, None)
    is_one_line = node.role in _TAKE_A_LINE and node.editable and not node.has(State.MULTI_LINE)
    is_in_a_form = _is_in(node, (*roles.DIALOGS, "document"))
    return Glance(
        line=node.role + ("" if words.startswith("=") else " ") + words,
        ref=ref,
        awaits_enter=is_one_line and not is_in_a_form and not node.is_password,
    )
