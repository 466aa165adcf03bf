"""What each request about an attached app's widgets does. An action is the toolkit's own, or is refused."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ...protocol import widgets as requests
from ...protocol.messages import Request
from ...protocol.widgets import Outcome
from ..tracing.tracer import Step
from ..widgets import acting, aiming, clicking, handlers, options, semantic, windows
from ..widgets.acting import Actor, Effect, Found
from ..widgets.atspi import roles
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.matching import Target
from ..widgets.reading.reader import Reader
from ..widgets.reading.snapshot import Snapshot
from ..widgets.search import Check, Search
from . import access, choosing

ACTIONS = (
    *(requests.ClickWidget, requests.SetChecked, requests.Fill, requests.SetValue, requests.SetExpanded),
    *(requests.SelectOption, requests.ReadOptions, requests.Menu, requests.MenuItems),
)
_EXPANDS = ("expand or contract", "expand", "collapse")


def serve(reader: Reader, request: Request[Any]) -> object:
    if getattr(request, "delivery", None) == "seat":
        raise access.refusal()
    if isinstance(request, requests.Menu | requests.MenuItems):
        with _action(choosing.menu_bar(reader)) as actor:
            if isinstance(request, requests.MenuItems):
                return choosing.items_of_menu(actor, request.path, marked=request.marked)
            choosing.choose_from_menu(actor, request.path)
            return None
    if isinstance(request, requests.OnWidget) and type(request) in ACTIONS:
        with _action(windows.search_for(reader, request.steps, acts=True)) as actor:
            return _act(actor, request)
    return handlers.serve(reader, request, Step())


def _act(actor: "_CarefulActor", request: requests.OnWidget[Any]) -> object:
    match request:
        case requests.SelectOption():
            return choosing.select_option(actor, request.option)
        case requests.ReadOptions():
            box = actor.node_of(Found(*actor.search.wait()), "asked for its options")
            return choosing.options_of(actor, box) if box.role == "combobox" else options.of_widget(actor)
        case requests.SetExpanded():
            return _set_expanded(actor, request.expanded)
        case requests.ClickWidget():
            if (request.button, request.count, request.modifiers, request.position) != ("left", 1, "", None):
                raise access.refusal()
            return _click(actor)
        case requests.SetChecked():
            actor.presses = True
    return handlers.act(actor, request, Step())


def _click(actor: "_CarefulActor") -> Outcome:
    actor.presses = True
    node = actor.node_of(found := actor.find(), "clicked")
    if node.role == "tab" and not semantic.action_names(actor.reader.bus, node):
        return choosing.select(actor, node)
    if node.role in roles.ITEMS and node.toolkit.draws_cells:  # whose action does less than a click, or more
        actor.refuse_seat("is a row or a cell, which only select_option() on its list can select", node)
    actor.found = found
    return clicking.click(actor)


def _set_expanded(actor: "_CarefulActor", expanded: bool) -> Outcome:
    actor.presses = True
    node, state = actor.node_of(actor.find(), "expanded"), "expanded" if expanded else "collapsed"
    if not (node.has(State.EXPANDABLE) or node.has(State.EXPANDED)):
        raise actor.misuse("has nothing to expand", node)
    names = (*_EXPANDS, "activate", "click", "press") if node.role == "button" else _EXPANDS
    if node.has(State.EXPANDED) != expanded and not semantic.click(actor.reader, node, names):
        actor.refuse_seat(f"cannot be {state} by its toolkit", node)
    effect = actor.wait_for(node, lambda: node.has(State.EXPANDED) == expanded, acting.effect_seconds())
    if effect is Effect.NOT_MADE:
        raise actor.failure(f"was not {state}", node)
    return Outcome("semantic", effect is Effect.MADE, state if effect is Effect.MADE else None)


@contextlib.contextmanager
def _action(search: Search) -> Iterator["_CarefulActor"]:
    """Give an actor. Afterwards wait for a tree that trails the app, as there is no repaint to wait for."""
    with acting.action(search, "semantic") as plain:
        yield (actor := _CarefulActor(search, "semantic", plain.undo))
        if actor.seat.has_acted:
            actor.seat.pause(actor.lag_seconds)


class _CarefulActor(Actor):
    """Refuses what would stop a pointer, since a toolkit's own action goes through anything."""

    presses = False
    """The action would open the widget's popup, if it has one."""
    found: Found | None = None
    """A look that was just taken, for the next `find`."""
    lag_seconds = 0.0

    def find(self, check: Check = aiming.unusable) -> Found:
        found, self.found = self.found, None
        found = found or super().find(lambda *each: check(*each) or self._why_covered(*each))
        node = self.node_of(found, "reached without pixels")
        self.lag_seconds = node.toolkit.lag_seconds
        if self.presses and choosing.opens_a_popup(self.reader.bus, node):
            raise self.failure(
                "opens a popup, which would take the person's keyboard. Use menu() or select_option(), "
                "or start the app with launch",
                node,
            )
        return found

    def _why_covered(self, snapshot: Snapshot, node: Target) -> str | None:
        if not isinstance(node, Node):
            return None
        modal = list(filter(_may_block_its_window, node.window.descendants()))
        if modal and modal[-1] not in node.lineage():
            return "behind a modal dialog"
        if not (spot := aiming.spot_of(node)).intersection(node.bounds).empty:
            try:
                aiming.aim(self.reader.bus, snapshot, node, spot)
            except aiming.Covered as cover:
                return str(cover)
        return None


def _may_block_its_window(node: Node) -> bool:
    """Return whether it is a dialog inside a window, and may be modal.

    A page's own dialog says so if it is. A browser's, as for alert(), does not.
    """
    if not (node.role in roles.DIALOGS and node.showing):
        return False
    would_say_so = node.toolkit.tells_modality or any(each.role == "document" for each in node.lineage())
    return node.has(State.MODAL) or (node.role == "dialog" and not would_say_so)
