"""What each request about widgets does. All of this runs in the call's own thread."""

from typing import Any

from msgspec import structs

from ...protocol import widgets as requests
from ...protocol.audit import Audit
from ...protocol.elements import FindElements, ReadSource
from ...protocol.glance import TakeDigest, WidgetAt
from ...protocol.listing import ListMatches, ListWidgets, ReadWidgets
from ...protocol.messages import Request
from ..tracing.tracer import Step
from . import (
    acting,
    assertions,
    audit,
    cells,
    choosing,
    clicking,
    content,
    excerpts,
    filling,
    filling_by_sight,
    filling_cells,
    glance,
    listing,
    menus,
    options,
    passwords,
    states,
    values,
    windows,
)
from .atspi.node import Node
from .reading.reader import Reader
from .search import Search
from .sight import Sighting

_NEED_ONLY_THEIR_WIDGET = (
    requests.ClickWidget
    | requests.Fill
    | requests.Focus
    | requests.Hover
    | requests.Press
    | requests.SetChecked
)


def serve(reader: Reader, request: Request[Any], step: Step) -> object:
    match request:
        case requests.MayTakeAPassword():
            return passwords.may_take_a_password(reader, request.focus_may_move)
        case requests.ChooseFiles():
            choosing.choose(reader, request.paths)
        case requests.Menu():
            menus.choose(reader, request.path)
        case requests.MenuItems():
            return options.of_menu(reader, request.path, marked=request.marked)
        case requests.Tree():
            return excerpts.of_app(reader, request)
        case TakeDigest():
            return glance.digest(reader)
        case WidgetAt():
            return glance.at(reader, request.point)
        case Audit():
            return audit.run(reader, tab=request.tab)
        case ListWidgets():
            return listing.as_data(reader, reader.tree())
        case ReadWidgets():
            reader.tree()
        case FindElements() | ReadSource():
            from . import elements  # which needs the webdriver extra

            return (
                elements.find(reader, request)
                if isinstance(request, FindElements)
                else elements.source(reader)
            )
        case requests.OnWidget():
            return _read(windows.search_for(reader, request.steps), request, step)
    return None


def _read(search: Search, request: requests.OnWidget[Any], step: Step) -> object:
    if isinstance(request, requests.ReadText | requests.ReadState):
        search.narrow(is_pressed=False)
    match request:
        case requests.Count():
            return search.count()
        case ListMatches():
            return listing.matches(search)
        case requests.ReadText():
            return content.read(search)
        case requests.ReadState():
            return states.read(search, request.state)
        case requests.ReadCells():
            return cells.read(search, request)
        case requests.Subtree():
            return excerpts.of_widget(search.reader, *search.wait(), request.excerpt)
        case requests.WaitForWidget(state="visible"):
            search.narrow(is_pressed=False)
            search.wait()
        case requests.WaitForWidget():
            search.wait_until_gone()
        case requests.Expect():
            assertions.retry(request, search)
        case _:
            # An action that takes no `delivery` has only the seat's way.
            policy: Any = getattr(request, "delivery", "auto") or search.reader.seat.plan.delivery
            search = windows.search_for(search.reader, request.steps, acts=True)
            if isinstance(request, _NEED_ONLY_THEIR_WIDGET):
                search.narrow(is_pressed=True)
            with acting.action(search, policy) as actor:
                result = act(actor, request, step)
            if isinstance(result, requests.Outcome):
                step.result |= structs.asdict(result)
            return result
    return None


def act(actor: acting.Actor, request: requests.OnWidget[Any], step: Step) -> object:
    match request:
        case requests.Bounds():
            return actor.in_view().target.bounds
        case requests.ScrollIntoView():
            actor.in_view()
        case requests.Focus():
            actor.node_of(found := actor.find(), "given the focus without a click")
            actor.focus(found)
        case requests.ReadOptions():
            return options.of_widget(actor)
        case requests.ClickWidget():
            return clicking.click(actor, request.button, request.count, request.modifiers, request.position)
        case requests.Fill():
            return _fill(actor, request, step)
        case requests.FillCells():
            filling_cells.fill(actor, request)
        case requests.SetValue():
            return values.set_value(actor, request.value)
        case requests.SelectOption():
            return menus.select(actor, request.option)
        case requests.SetChecked():
            return clicking.set_checked(actor, request.checked)
        case requests.SetExpanded():
            return clicking.set_expanded(actor, request.expanded)
        case requests.Hover():
            clicking.hover(actor, request.position)
        case requests.Press():
            clicking.press(actor, request.key)
        case requests.DragTo():
            target = actor.on(windows.search_for(actor.reader, request.target, acts=True))
            clicking.drag(actor, target, request.source_position, request.target_position)
    return None


def _fill(actor: acting.Actor, request: requests.Fill, step: Step) -> requests.Outcome:
    """Fill the field, and tell the trace the text and whether to hide it, even if the fill fails."""
    found, outcome = actor.find(filling.unfillable), None
    field = None if isinstance(found.target, Sighting) else filling.field_of(actor, found.target)
    try:
        if field:
            outcome = filling.fill(actor, found, field, request.text)
        else:
            outcome = filling_by_sight.fill(actor, found, request.text)
    finally:
        # Only now is it known whether this is a password: some fields show that once they hold one.
        is_secret = request.secret or _may_be_password(field, outcome)
        step.result |= {"text": request.text, "secret": is_secret}
    return structs.replace(outcome, value=None) if is_secret else outcome


def _may_be_password(field: Node | None, outcome: requests.Outcome | None) -> bool:
    """Return True unless the field was seen to show a text, or its toolkit marks every password field."""
    if field and (field.is_password or field.toolkit.tells_passwords):
        return field.is_password
    return not ((field and field.value) or (outcome and (outcome.verified or outcome.value is not None)))
